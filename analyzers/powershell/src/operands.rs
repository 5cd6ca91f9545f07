//! Reads the operands of an expression and the arguments of a command.

use crapgate_sdk::count::{Event, JumpTarget, LogicalRun, Scan};
use crapgate_sdk::source::Span;

use crate::reader::{Reader, ends_block, is_bareword_byte, is_name_byte};

/// `-and` and `?` are operators in an expression, and ordinary arguments after a command's name.
#[derive(Clone, Copy, PartialEq)]
pub enum ParsingMode {
    Expression,
    Command,
}

impl Reader<'_> {
    /// Reads one token or one pair of brackets, with its postfix operators. A run of logical
    /// operators, `run`, continues inside parentheses.
    pub fn read_operand(&mut self, mode: ParsingMode, run: &mut LogicalRun) {
        if self.try_read_value(mode, run) {
            self.read_postfix_operators();
        } else {
            self.read_plain_token(mode);
        }
    }

    /// Reads a pair of brackets, a variable or a string.
    fn try_read_value(&mut self, mode: ParsingMode, run: &mut LogicalRun) -> bool {
        match (self.peek(0), self.peek(1)) {
            (b'(', _) => {
                self.read_brackets(|reader| reader.read_statements_in_run(run));
            }
            (b'{', _) => {
                let start = self.offset;
                self.read_brackets(Self::read_outlined_statements);
                self.record_target(JumpTarget::Lambda, start);
            }
            (b'$', b'(') | (b'@', b'(' | b'{') => {
                self.take_token(1);
                self.read_brackets(Self::read_statements);
            }
            (b'[', _) if mode == ParsingMode::Expression => self.read_square_brackets(),
            (b'$', _) => self.read_variable(),
            _ => return self.try_read_string(),
        }
        true
    }

    /// Reads a word, a punctuation character or an escape. None of them takes postfix operators.
    fn read_plain_token(&mut self, mode: ParsingMode) {
        match self.peek(0) {
            b',' => {
                self.comma_count += 1;
                self.take_token(1);
                self.skip_spaces_and_newlines();
            }
            b'`' => self.take_token(2),
            _ => {
                let word = self.peek_while(if mode == ParsingMode::Command {
                    is_bareword_byte
                } else {
                    is_name_byte
                });
                self.take_token(word.len().max(1));
            }
        }
    }

    /// Reads a type, an attribute or an index.
    fn read_square_brackets(&mut self) {
        self.read_brackets(|reader| {
            while reader.peek(0) != b']' && !ends_block(reader.peek(0)) {
                if reader.advance_to_token() {
                    reader.read_expression(&mut LogicalRun::default(), b']');
                } else {
                    reader.take_token(1);
                }
                reader.skip_spaces_and_newlines();
            }
        });
    }

    fn read_variable(&mut self) {
        let after_dollar = &self.remaining_text()[1..];
        if let Some(method) = after_dollar.strip_prefix("this.") {
            let length = method.bytes().take_while(|&byte| is_name_byte(byte)).count();
            if method[length..].starts_with('(') {
                self.counter.record_call(&method[..length], true, self.offset as u32);
            }
        }
        let length = match self.peek(1) {
            b'{' => after_dollar.find(['}', '\n']).map_or(after_dollar.len(), |closer| closer + 1),
            b'?' | b'$' | b'^' => 1,
            _ => {
                after_dollar.bytes().take_while(|&byte| is_name_byte(byte) || byte == b':').count()
            }
        };
        let start = self.offset;
        self.take_token(1 + length);
        if after_dollar.starts_with('{') && !after_dollar[..length].ends_with(['}', '\n']) {
            self.record_missing_closer("}", start);
        }
        // The counter ignores every variable except `$true` and `$false`.
        self.counter.truth(Span::from(start..self.offset));
    }

    /// Reads each `.name`, `[0]`, `(...)`, `?.name` and `?[0]`. No space may precede them.
    fn read_postfix_operators(&mut self) {
        loop {
            match (self.peek(0), self.peek(1)) {
                (b'?', b'.' | b'[') => self.count_operator(Event::Shortcut, 1),
                (b'[', _) => self.read_square_brackets(),
                (b'(', _) => {
                    self.read_brackets(Self::read_statements);
                }
                (b'.', next) if is_name_byte(next) => {
                    self.take_token(1);
                    self.take_token(self.peek_while(is_name_byte).len());
                }
                _ => return,
            }
        }
    }
}
