//! Reads expressions, and counts their operators.

use crapgate_sdk::count::{
    Event, Level, LogicalOperator, LogicalRun, Scan, get_comparison_replacements,
};
use crapgate_sdk::source::Span;

use crate::operands::ParsingMode;
use crate::reader::Reader;

/// What ended an expression or a pipeline.
#[derive(PartialEq)]
pub enum Terminator {
    /// `=` or the `in` of a `foreach`. A statement follows it, which the caller must read.
    Assignment,
    Other,
}

/// The part of an expression that one call of `read_term` consumed.
enum Term {
    Operand,
    Operator,
    Ternary,
    Assignment,
    ParamBlock,
}

impl Reader<'_> {
    /// Reads to the end of a pipeline element, to an assignment operator, or to the byte `closer`.
    pub fn read_expression(&mut self, run: &mut LogicalRun, closer: u8) -> Terminator {
        let mut ternary_count = 0;
        let mut terminator = Terminator::Other;
        while terminator == Terminator::Other && self.advance_to_token() && self.peek(0) != closer {
            match self.read_term(run) {
                Term::Operand => continue,
                Term::ParamBlock => break,
                Term::Operator => {}
                Term::Ternary => ternary_count += 1,
                Term::Assignment => terminator = Terminator::Assignment,
            }
            // An operator's right operand may be on the next line.
            self.skip_spaces_and_newlines();
        }
        for _ in 0..ternary_count {
            self.counter.leave(Level::Arms);
        }
        terminator
    }

    fn read_term(&mut self, run: &mut LogicalRun) -> Term {
        match self.peek(0) {
            b'-' if self.peek(1).is_ascii_alphabetic() => self.read_named_operator(run),
            b'?' => self.read_question_mark(run),
            b'!' => self.read_negation(1),
            b'=' => {
                self.take_token(1);
                Term::Assignment
            }
            b',' | b':' => {
                self.read_operand(ParsingMode::Expression, run);
                *run = LogicalRun::default();
                Term::Operator
            }
            // In the header of a `foreach`.
            _ if self.accept_keyword("in") => Term::Assignment,
            _ if self.accept_keyword("param") => {
                self.read_param_block();
                Term::ParamBlock
            }
            _ => {
                self.read_operand(ParsingMode::Expression, run);
                Term::Operand
            }
        }
    }

    /// Reads `??`, or the `?` of a ternary. The caller must leave the ternary's `Level::Arms`.
    fn read_question_mark(&mut self, run: &mut LogicalRun) -> Term {
        if self.peek(1) == b'?' {
            self.count_operator(Event::Shortcut, 2);
            return Term::Operator;
        }
        self.count_operator(Event::If, 1);
        self.counter.enter(Level::Arms);
        *run = LogicalRun::default();
        Term::Ternary
    }

    /// Reads `!` or `-not`, which is `length` bytes long, and its operand.
    fn read_negation(&mut self, length: usize) -> Term {
        self.take_token(length);
        if self.advance_to_token() {
            self.read_operand(ParsingMode::Expression, &mut LogicalRun::default());
        }
        Term::Operand
    }

    /// Reads an operator of the form `-name`.
    fn read_named_operator(&mut self, run: &mut LogicalRun) -> Term {
        let name: String = self.remaining_text()[1..]
            .chars()
            .take_while(char::is_ascii_alphabetic)
            .map(|character| character.to_ascii_lowercase())
            .collect();
        let length = 1 + name.len();
        match name.as_str() {
            "and" => self.take_logical(LogicalOperator::And, length, run),
            "or" => self.take_logical(LogicalOperator::Or, length, run),
            "xor" => self.take_logical(LogicalOperator::Xor, length, run),
            "not" => return self.read_negation(length),
            _ => {
                self.record_comparison(&name);
                self.take_token(length);
            }
        }
        Term::Operator
    }

    /// Counts `event` for the operator at the current offset, and consumes its `length` bytes.
    pub fn count_operator(&mut self, event: Event, length: usize) {
        self.counter.count(event, self.offset as u32);
        self.take_token(length);
    }

    /// Records a mutation site if `-name`, at the current offset, is a comparison. Its replacements
    /// keep the `c` or `i` prefix that selects case sensitivity.
    fn record_comparison(&mut self, name: &str) {
        if !self.counter.needs_details() {
            return;
        }
        let (case_prefix, base_name) = name.split_at(usize::from(name.starts_with(['c', 'i'])));
        let replacements: Vec<_> = get_comparison_replacements(&format!("-{base_name}"))
            .iter()
            .map(|replacement| format!("-{case_prefix}{}", &replacement[1..]))
            .collect();
        self.counter.record_mutation_site(
            Span::from(self.offset..self.offset + 1 + name.len()),
            &replacements,
        );
    }

    /// Reads a `param` block after its keyword.
    fn read_param_block(&mut self) {
        self.skip_spaces_and_newlines();
        match self.peek(0) {
            b'(' if self.in_function_body => self.read_parameters(),
            b'(' => {
                self.read_brackets(Self::read_statements);
            }
            _ => {}
        }
    }
}
