//! Reads command lists, pipelines, simple commands and function definitions.

use crapgate_sdk::count::{
    END_OF_TEXT, JumpKind, JumpTarget, LogicalOperator, LogicalRun, Reach, Scan, SelfCall,
    Signature, StatementList, reach_if,
};
use crapgate_sdk::source::Span;

use crate::reader::{Heredoc, Reader, ends_word};

impl<'a> Reader<'a> {
    pub fn read_script(&mut self) {
        self.read_command_list();
        while self.peek(0) != END_OF_TEXT {
            self.take_unmatched_closer(self.peek_word().len().max(1));
            self.read_command_list();
        }
    }

    /// Reads commands that the outline does not list, such as a condition or a substitution.
    pub fn read_command_list(&mut self) {
        self.guard_recursion(|reader| reader.read_commands(None));
    }

    /// Reads commands, and adds them to the outline as one list of statements.
    pub fn read_statements(&mut self) {
        self.guard_recursion(|reader| reader.read_commands(Some(StatementList::default())));
    }

    /// Reads commands up to the token that terminates the list.
    fn read_commands(&mut self, mut list: Option<StatementList>) {
        let mut run = LogicalRun::default();
        self.skip_spaces_and_newlines();
        let mut statement_start = self.offset;
        while !self.is_at_list_end() {
            self.read_command();
            self.skip_spaces();
            let statement_continues =
                self.try_read_logical_operator(&mut run) || self.accept_any_token(&["|&", "|"]);
            if !statement_continues {
                run = LogicalRun::default();
                self.end_statement(list.as_mut(), statement_start);
                statement_start = self.offset;
            }
            self.skip_spaces_and_newlines();
        }
    }

    fn is_at_list_end(&self) -> bool {
        matches!((self.peek(0), self.peek(1)), (END_OF_TEXT | b')', _) | (b';', b';' | b'&'))
            || matches!(
                self.peek_word(),
                "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}"
            )
    }

    /// Consumes the terminator and the here-documents of the statement at `start`, and adds the
    /// statement to `list`.
    fn end_statement(&mut self, list: Option<&mut StatementList>, start: usize) {
        if self.peek(0) == b'&' || self.peek(0) == b';' && !matches!(self.peek(1), b';' | b'&') {
            self.take_token(1);
        }
        self.skip_spaces_and_newlines();
        // A lone `;` is not a statement, and the counter may append it to the previous one.
        if let Some(list) = list
            && !self.source[start..].starts_with(';')
        {
            let end = self.counter.last_token_end().max(self.last_heredoc_end);
            self.counter.statement(list, Span::new(start as u32, end));
        }
    }

    /// Consumes a `&&` or `||`, and counts it as part of `run`.
    pub fn try_read_logical_operator(&mut self, run: &mut LogicalRun) -> bool {
        let operator = match (self.peek(0), self.peek(1)) {
            (b'&', b'&') => LogicalOperator::And,
            (b'|', b'|') => LogicalOperator::Or,
            _ => return false,
        };
        self.take_logical(operator, 2, run);
        true
    }

    fn read_command(&mut self) {
        while self.accept_any_token(&["!", "time", "-p", "coproc"]) {
            self.skip_spaces();
        }
        if self.try_read_compound() || self.try_read_function() {
            self.skip_spaces();
            while self.try_read_redirection() {
                self.skip_spaces();
            }
        } else {
            self.read_simple_command();
        }
    }

    pub fn read_simple_command(&mut self) {
        let mut command_name = None;
        let mut previous_word = "";
        loop {
            self.skip_spaces();
            if self.try_read_redirection() {
                continue;
            }
            let start = self.offset;
            match self.peek(0) {
                // As in `coproc name ( ... )`.
                b'(' => self.read_subshell(),
                byte if ends_word(byte) => return,
                _ => self.read_word(),
            }
            let word = &self.source[start..self.offset];
            match command_name {
                None if !word.contains('=') => {
                    command_name = Some(word);
                    self.record_command_name(Span::from(start..self.offset));
                }
                Some("[" | "test") => self.record_test_operator(start, previous_word),
                Some("export") if previous_word == "-f" => self.counter.record_export(word),
                _ => {}
            }
            previous_word = word;
        }
    }

    /// Records the command name at `span` as a call, and as a jump or a boolean if it is one.
    fn record_command_name(&mut self, span: Span) {
        let name = span.of(self.source);
        self.counter.record_call(name, false, span.start);
        match name {
            "return" => self.counter.jump(JumpKind::Return, span.start, None),
            "break" => self.counter.jump(JumpKind::Break, span.start, self.peek_loop_count()),
            "continue" => self.counter.jump(JumpKind::Continue, span.start, self.peek_loop_count()),
            "true" | "false" => self.counter.truth(span),
            _ => {}
        }
    }

    /// Returns the first digit of the argument in `break 2` or `continue 2`.
    fn peek_loop_count(&self) -> Option<&'a str> {
        let first = self.remaining_text().trim_start_matches(' ').get(..1)?;
        first.starts_with(char::is_numeric).then_some(first)
    }

    fn try_read_redirection(&mut self) -> bool {
        const OPERATORS: [&str; 11] =
            ["<<<", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"];
        let descriptor_length = self.peek_while(|byte| byte.is_ascii_digit()).len();
        let after_descriptor = &self.remaining_text()[descriptor_length..];
        let Some(operator) =
            OPERATORS.into_iter().find(|operator| after_descriptor.starts_with(operator))
        else {
            return false;
        };
        self.take_token(descriptor_length + operator.len());
        let strips_tabs = operator == "<<" && self.peek(0) == b'-';
        if strips_tabs {
            self.take_token(1);
        }
        self.skip_spaces();
        let start = self.offset;
        match (self.peek(0), self.peek(1)) {
            (b'(', _) => self.read_subshell(),
            (b'<' | b'>', b'(') => {
                self.take_token(1);
                self.read_subshell();
            }
            _ => self.read_word(),
        }
        if operator == "<<" {
            let delimiter = self.source[start..self.offset].replace(['\'', '"', '\\'], "");
            self.pending_heredocs.push(Heredoc { delimiter, strips_tabs });
        }
        true
    }

    /// Reads a function definition. A nested function counts toward the outermost function.
    fn try_read_function(&mut self) -> bool {
        let start = self.offset;
        let has_keyword = self.accept_token("function");
        self.skip_spaces();
        let name = self.peek_word();
        let after_name = self.remaining_text()[name.len()..].trim_start_matches([' ', '\t']);
        let has_parentheses = after_name
            .strip_prefix('(')
            .is_some_and(|contents| contents.trim_start_matches([' ', '\t']).starts_with(')'));
        let is_definition = has_keyword || has_parentheses && !name.contains(['=', '$', '"', '\'']);
        if name.is_empty() || !is_definition {
            return false;
        }
        let header = Span::from(self.offset..self.offset + name.len());
        self.take_token(name.len());
        self.skip_spaces();
        if has_parentheses {
            self.read_subshell();
        }
        self.skip_spaces_and_newlines();
        let is_nested = std::mem::replace(&mut self.in_function, true);
        if !is_nested {
            let signature = Signature::from_header(name, start as u32, header, SelfCall::Bare);
            self.counter.enter_function(signature);
            self.counter.start_body(self.offset as u32);
            let flags =
                [(Reach::PUBLIC, !name.starts_with('_')), (Reach::ENTRY_POINT, name == "main")];
            self.counter.reach(|| reach_if(flags));
        }
        if !self.try_read_compound() {
            self.record_missing_closer("{", start);
        }
        if is_nested {
            self.record_target(JumpTarget::Lambda, start);
        } else {
            self.counter.leave_function_at_last_token();
        }
        self.in_function = is_nested;
        true
    }
}
