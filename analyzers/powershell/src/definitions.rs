//! Reads functions, classes and methods.

use crapgate_sdk::count::{LogicalRun, Reach, Scan, SelfCall, Signature, reach_if};
use crapgate_sdk::source::Span;

use crate::expressions::Terminator;
use crate::operands::ParsingMode;
use crate::reader::{Reader, is_bareword_byte, is_name_byte};

impl Reader<'_> {
    /// Reads a function after its keyword.
    pub fn read_function(&mut self, start: usize) {
        self.skip_spaces_and_newlines();
        self.read_definition(start, self.peek_while(is_bareword_byte), SelfCall::Bare);
    }

    /// Reads a function or a method from `name`, which is at the current offset, through its body.
    fn read_definition(&mut self, start: usize, name: &str, self_call: SelfCall) {
        let header = Span::from(self.offset..self.offset + name.len());
        self.take_token(name.len());
        self.skip_spaces_and_newlines();
        if name.is_empty() || !matches!(self.peek(0), b'(' | b'{') {
            return self.record_missing_closer("{", start);
        }
        // A scope modifier such as `script:` is not part of the name.
        let name = match name.split_once(':') {
            Some((_, unqualified)) if !unqualified.is_empty() => unqualified,
            _ => name,
        };
        self.function_count += 1;
        self.counter.enter_function(Signature::from_header(name, start as u32, header, self_call));
        let reach = std::mem::replace(&mut self.inherited_reach, Reach::empty());
        self.counter.reach(|| reach);
        if self.peek(0) == b'(' {
            self.read_parameters();
        }
        self.read_until_brace();
        if self.peek(0) == b'{' {
            self.counter.start_body(self.offset as u32);
            self.read_brackets(|reader| {
                reader.in_function_body = true;
                reader.read_outlined_statements();
            });
        } else {
            self.record_missing_closer("{", start);
        }
        self.inherited_reach = reach;
        self.counter.leave_function_at_last_token();
    }

    pub fn read_parameters(&mut self) {
        let start = self.offset;
        let count = self.read_brackets(Self::read_statements);
        self.counter.declare_parameters(Span::from(start..self.offset), count);
    }

    /// Reads a class after its keyword.
    pub fn read_class(&mut self) {
        self.skip_spaces_and_newlines();
        let name_start = self.offset;
        let name = self.peek_while(is_name_byte);
        let outer_reach = self.inherited_reach;
        self.counter.enter_scope(name);
        self.read_until_brace();
        let has_base_class = self.source[name_start..self.offset].contains(':');
        let member_reach = outer_reach | reach_if([(Reach::OVERRIDING, has_base_class)]);
        if self.peek(0) == b'{' {
            self.read_brackets(|reader| {
                while reader.advance_to_statement() {
                    reader.inherited_reach = member_reach;
                    reader.read_member(name);
                }
            });
        }
        self.inherited_reach = outer_reach;
        self.counter.leave_scope();
    }

    /// Reads a property or a method, with its attributes, type and modifiers.
    fn read_member(&mut self, class_name: &str) {
        let mut start = self.offset;
        let previous_function_count = self.function_count;
        loop {
            let word = self.peek_while(is_name_byte);
            if self.peek(0) == b'[' {
                self.read_operand(ParsingMode::Expression, &mut LogicalRun::default());
            } else if word.eq_ignore_ascii_case("hidden") {
                self.inherited_reach -= Reach::PUBLIC | Reach::EXPORTED;
                self.take_token(word.len());
            } else if word.eq_ignore_ascii_case("static") {
                self.take_token(word.len());
            } else {
                break;
            }
            self.skip_spaces_and_newlines();
        }
        // If an attribute defines a function, the method's declaration must not contain it.
        if self.function_count != previous_function_count {
            start = self.offset;
        }
        let name = self.peek_while(is_name_byte);
        if name.is_empty() {
            // A property starts with `$`. Its initial value is another pipeline.
            while self.read_pipeline(&mut LogicalRun::default()) == Terminator::Assignment {}
        } else {
            let is_constructor = name.eq_ignore_ascii_case(class_name);
            self.inherited_reach.set(Reach::ENTRY_POINT, is_constructor);
            self.read_definition(start, name, SelfCall::OnReceiver);
        }
    }
}
