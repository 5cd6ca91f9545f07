//! Reads the statements of a function. A method that returns an index returns the index after
//! what it read.

use std::ops::Range;

use crapgate_braces::{COLON, Kind, OPEN_BRACE, OPEN_PAREN, SEMICOLON};
use crapgate_sdk::count::{Event, JumpKind, JumpTarget, Level, LogicalRun, StatementList, Wanted};

use crate::header::Header;
use crate::names::is_macro_name;
use crate::reader::Reader;

impl Reader<'_> {
    /// Also used for the contents of `(...)` and `[...]`, because a macro's arguments may be
    /// statements.
    pub fn read_statements(&mut self, range: Range<usize>) {
        let mut index = range.start;
        while index < range.end {
            index = self.read_statement(index, range.end);
        }
    }

    /// Reads the braces at `opener`. Only the statements of a block are added to the outline.
    pub fn read_block_or_initializer(&mut self, opener: usize) {
        let Range { start: mut index, end } = self.tokens.inner_range(opener);
        if !self.counter.is_requested(Wanted::Outline) || !self.contains_statements(opener) {
            return self.read_statements(index..end);
        }
        let mut list = StatementList::default();
        while index < end {
            index = self.read_statement_into(index, end, &mut list);
        }
    }

    /// Reads a statement, and adds it to `list`.
    fn read_statement_into(&mut self, start: usize, end: usize, list: &mut StatementList) -> usize {
        let next = self.read_statement(start, end);
        if self.counter.is_requested(Wanted::Outline) {
            self.record_statement(start..next.min(end), list);
        }
        next
    }

    /// Returns the index after each `name:` at `index`. That includes `default:`.
    pub fn skip_labels(&self, mut index: usize, end: usize) -> usize {
        while index < end
            && self.tokens.kind(index) == Kind::Word
            && self.tokens.kind(index + 1) == COLON
        {
            index += 2;
        }
        index
    }

    pub fn read_statement(&mut self, start: usize, end: usize) -> usize {
        let index = self.skip_labels(start, end);
        if index >= end {
            return end;
        }
        match self.tokens.kind(index) {
            OPEN_BRACE => {
                self.read_block_or_initializer(index);
                self.tokens.index_after(index)
            }
            kind if kind.is_control_flow() => self.read_control_statement(index, end),
            _ => match self.read_nested_function(index, end) {
                Some(next) => next,
                None => self.read_expression(index, end, &mut LogicalRun::default()),
            },
        }
    }

    #[inline]
    fn read_control_statement(&mut self, keyword: usize, end: usize) -> usize {
        match self.tokens.kind(keyword) {
            Kind::If => {
                let next = self.read_condition_and_body(Event::If, keyword, end);
                self.read_else_chain(next, end)
            }
            // The matching `if` is in a macro, or in another branch of an `#if`.
            Kind::Else => self.read_else_chain(keyword, end),
            Kind::Loop => {
                let next = self.read_condition_and_body(Event::Loop, keyword, end);
                self.record_target(JumpTarget::Loop, keyword..next);
                next
            }
            Kind::Switch => {
                let next = self.read_condition_and_body(Event::Switch, keyword, end);
                self.record_target(JumpTarget::Switch, keyword..next);
                next
            }
            Kind::Catch => {
                self.count_event(Event::Catch, keyword);
                self.read_body(self.tokens.index_after(keyword + 1), end)
            }
            Kind::Do => self.read_do_loop(keyword, end),
            Kind::Case => self.read_case_label(keyword, end),
            _ => self.read_goto(keyword, end),
        }
    }

    fn read_do_loop(&mut self, keyword: usize, end: usize) -> usize {
        self.count_event(Event::Loop, keyword);
        let mut next = self.read_body(keyword + 1, end);
        // One token, such as a `;`, may lie between the body and the `while`.
        let while_keyword = self
            .tokens
            .iter_top_level(next..end)
            .take(2)
            .find(|&index| self.tokens.text(index) == "while");
        if let Some(while_keyword) = while_keyword {
            next = self.read_expression(while_keyword + 1, end, &mut LogicalRun::default());
        }
        self.record_target(JumpTarget::Loop, keyword..next);
        next
    }

    fn read_case_label(&mut self, keyword: usize, end: usize) -> usize {
        self.count_event(Event::Label, keyword);
        self.tokens
            .iter_top_level(keyword..end)
            .find(|&index| matches!(self.tokens.kind(index), COLON | SEMICOLON))
            .map_or(end, |colon| colon + 1)
    }

    fn read_goto(&mut self, keyword: usize, end: usize) -> usize {
        self.count_event(Event::Jump, keyword);
        let label = self.tokens.text(keyword + 1);
        self.counter.jump(JumpKind::Goto, self.tokens.offset(keyword), Some(label));
        self.read_expression(keyword + 1, end, &mut LogicalRun::default())
    }

    /// Counts `event` at `keyword`, and reads the condition and the body that follow.
    fn read_condition_and_body(&mut self, event: Event, keyword: usize, end: usize) -> usize {
        self.count_event(event, keyword);
        // `constexpr`, `!consteval` or a macro may precede the condition.
        let mut index = keyword + 1;
        while matches!(self.tokens.kind(index), Kind::Word | Kind::Punct(b'!')) {
            index += 1;
        }
        if self.tokens.kind(index) == OPEN_PAREN {
            self.read_group(index, &mut LogicalRun::default());
            index = self.tokens.index_after(index);
        }
        self.read_body(index, end)
    }

    /// Reads the body of a control statement, one nesting level deeper.
    fn read_body(&mut self, start: usize, end: usize) -> usize {
        self.counter.enter(Level::Body);
        let next = match self.tokens.kind(start) {
            OPEN_BRACE => self.read_statement(start, end),
            _ => self.read_statement_into(start, end, &mut StatementList::default()),
        };
        self.counter.leave(Level::Body);
        next
    }

    fn read_else_chain(&mut self, mut index: usize, end: usize) -> usize {
        while index < end && self.tokens.kind(index) == Kind::Else {
            if self.tokens.kind(index + 1) != Kind::If {
                self.count_event(Event::Else, index);
                return self.read_body(index + 1, end);
            }
            index = self.read_condition_and_body(Event::ElseIf, index + 1, end);
        }
        index
    }

    /// Reads `type name(...) { ... }` if it is at `start`, as in GNU C or in a macro's arguments.
    /// With no return type, that syntax is a loop macro, and the result is `None`.
    fn read_nested_function(&mut self, start: usize, end: usize) -> Option<usize> {
        let tokens = &self.tokens;
        let parameters = (start..end).find(|&index| {
            !matches!(tokens.kind(index), Kind::Word | Kind::Type | Kind::Punct(b'*'))
        })?;
        let body = tokens.index_after(parameters);
        if tokens.kind(parameters) != OPEN_PAREN || tokens.kind(body) != OPEN_BRACE {
            return None;
        }
        let has_return_type =
            (start..parameters - 1).any(|index| !is_macro_name(tokens.text(index)));
        if !has_return_type {
            return None;
        }
        let mut header = Header::new(start);
        let mut index = start;
        while index < body {
            index = header.advance(tokens, index);
        }
        Some(self.read_function_definition(&header.declarator?, body))
    }
}
