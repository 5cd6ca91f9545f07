//! Reads pipelines, and the commands in them.

use crapgate_sdk::count::{END_OF_TEXT, Event, LogicalOperator, LogicalRun, Scan};

use crate::expressions::Terminator;
use crate::operands::ParsingMode;
use crate::reader::{Reader, ends_block, is_bareword_byte, is_name_byte};

impl Reader<'_> {
    /// Reads a pipeline, and any that `&&` or `||` chains to it. `run` is for the `-and` and `-or`
    /// operators in its expressions.
    pub fn read_pipeline(&mut self, run: &mut LogicalRun) -> Terminator {
        let mut chain_run = LogicalRun::default();
        loop {
            self.skip_spaces_and_newlines();
            if self.starts_command() {
                self.read_command();
            } else if self.read_expression(run, END_OF_TEXT) == Terminator::Assignment {
                return Terminator::Assignment;
            }
            match (self.peek(0), self.peek(1)) {
                (b'&', b'&') => self.take_logical(LogicalOperator::And, 2, &mut chain_run),
                (b'|', b'|') => self.take_logical(LogicalOperator::Or, 2, &mut chain_run),
                (b'|', _) => self.take_token(1),
                _ => return Terminator::Other,
            }
        }
    }

    fn starts_command(&self) -> bool {
        match self.peek(0) {
            b'&' => self.peek(1) != b'&',
            b'.' | b'%' | b'?' | b'\\' | b'/' | b'~' => true,
            byte => {
                is_name_byte(byte)
                    && !byte.is_ascii_digit()
                    && !self.peek_short_word().eq_ignore_ascii_case("param")
            }
        }
    }

    /// Skips spaces, and returns whether the current pipeline element has another token.
    pub fn advance_to_token(&mut self) -> bool {
        self.skip_spaces();
        !ends_block(self.peek(0))
            && !matches!((self.peek(0), self.peek(1)), (b'\n' | b';' | b'|', _) | (b'&', b'&'))
    }

    fn read_command(&mut self) {
        match self.peek_while(is_bareword_byte) {
            // The alias of `Where-Object`.
            "?" => self.counter.count(Event::Shortcut, self.offset as u32),
            name => self.counter.record_call(name, false, self.offset as u32),
        }
        while self.advance_to_token() {
            if self.remaining_text().starts_with("--%") {
                // The stop-parsing token makes the rest of the element literal text.
                self.take_token(self.peek_while(|byte| !matches!(byte, b'\n' | b'|')).len());
            } else {
                self.read_operand(ParsingMode::Command, &mut LogicalRun::default());
            }
        }
    }
}
