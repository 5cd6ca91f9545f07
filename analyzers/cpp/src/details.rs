//! Records what only the optional interfaces need: statements, jumps and mutation sites.

use std::ops::Range;

use crapgate_braces::{
    COMMA, EQUALS, Kind, OPEN_BRACE, OPEN_PAREN, OPEN_SQUARE, QUESTION, SEMICOLON,
};
use crapgate_sdk::count::{JumpKind, JumpTarget, StatementList};

use crate::lookahead::{
    MAX_LOOKAHEAD, follows_directive, is_adjacent_to_next, skip_template_arguments,
};
use crate::reader::Reader;

impl Reader<'_> {
    /// Records the tokens in `range` as a jump target.
    pub fn record_target(&mut self, target: JumpTarget, range: Range<usize>) {
        self.counter.target(target, self.tokens.range_span(range));
    }

    /// Whether the braces at `opener` are a block and not an initializer. A block has a `;` or a
    /// control-flow keyword at its top level, or a `;` before its final closing braces.
    pub fn contains_statements(&self, opener: usize) -> bool {
        let tokens = &self.tokens;
        let last_kind = tokens
            .inner_range(opener)
            .rev()
            .take(MAX_LOOKAHEAD)
            .map(|index| tokens.kind(index))
            .find(|&kind| kind != Kind::Close(b'}'));
        last_kind == Some(SEMICOLON)
            || tokens
                .iter_top_level(tokens.inner_range(opener))
                .map(|index| tokens.kind(index))
                .any(|kind| kind == SEMICOLON || kind.is_control_flow())
    }

    /// Adds the tokens in `range`, which one `read_statement` call consumed, to the outline. A
    /// case label starts a new `list`, and a clause such as `else` extends the last statement.
    pub fn record_statement(&mut self, range: Range<usize>, list: &mut StatementList) {
        let Range { start, end } = range;
        let first = self.skip_labels(start, end);
        for label in (start..first).step_by(2) {
            match self.tokens.text(label) {
                "default" => *list = StatementList::default(),
                name => self.record_target(JumpTarget::Label(name), label..end),
            }
        }
        if first >= end {
            return;
        }
        let span = self.tokens.span(first, end - 1);
        match (self.tokens.kind(first), self.tokens.text(first)) {
            (Kind::Case, _) => *list = StatementList::default(),
            (SEMICOLON, _) => {}
            (Kind::Else | Kind::Catch, _) | (_, "@finally" | "__finally") => {
                self.counter.extend_last_statement(list, span.end);
            }
            _ => {
                // A sequence of statements that contains only part of an `#if` cannot be extracted.
                if follows_directive(&self.tokens, start, &["if", "el", "endif"]) {
                    *list = StatementList::default();
                }
                self.counter.statement(list, span);
            }
        }
    }

    /// Records the jump, jump target or mutation site at `index`. Call it for each top-level token
    /// of an expression.
    pub fn record_token_details(&mut self, index: usize) {
        match self.tokens.kind(index) {
            Kind::Return => self.counter.jump(JumpKind::Return, self.tokens.offset(index), None),
            Kind::Word => self.record_jump_or_boolean(index),
            OPEN_SQUARE | Kind::Punct(b'^') if self.starts_lambda(index) => {
                self.pending_lambda = Some(index);
            }
            OPEN_BRACE if let Some(start) = self.pending_lambda.take() => {
                self.record_target(JumpTarget::Lambda, start..self.tokens.index_after(index));
            }
            Kind::Punct(b'<') if let Some(end) = self.find_template_end(index) => {
                self.counter.exclude_from_mutation(self.tokens.span(index, end - 1));
            }
            Kind::Other | Kind::Punct(b'<' | b'>') => self.record_comparison(index),
            _ => {}
        }
    }

    fn record_jump_or_boolean(&mut self, index: usize) {
        let span = self.tokens.token_span(index);
        match self.tokens.text(index) {
            "break" => self.counter.jump(JumpKind::Break, span.start, None),
            "continue" => self.counter.jump(JumpKind::Continue, span.start, None),
            "co_yield" => self.counter.jump(JumpKind::Yield, span.start, None),
            "true" | "false" | "TRUE" | "FALSE" | "YES" | "NO" => self.counter.truth(span),
            _ => {}
        }
    }

    /// Whether the `[` at `index` starts a C++ lambda, or the `^` there an Objective-C block.
    fn starts_lambda(&self, index: usize) -> bool {
        let tokens = &self.tokens;
        let has_lambda_syntax = match tokens.kind(tokens.index_after(index)) {
            OPEN_PAREN | OPEN_BRACE | Kind::Punct(b'<') => true,
            Kind::Word | Kind::Type => tokens.kind(index) != OPEN_SQUARE,
            _ => false,
        };
        has_lambda_syntax
            && (!tokens.kind(index - 1).ends_operand() || tokens.text(index - 1) == "}")
    }

    /// Like [`skip_template_arguments`], but rejects a `<` after a literal, and `a < b && c > d`
    /// with spaces around both angle brackets.
    fn find_template_end(&self, opener: usize) -> Option<usize> {
        let tokens = &self.tokens;
        if tokens.kind(opener - 1) == Kind::Literal {
            return None;
        }
        let end = skip_template_arguments(tokens, opener)?;
        let is_spaced =
            |index| !is_adjacent_to_next(tokens, index - 1) && !is_adjacent_to_next(tokens, index);
        let is_comparison = is_spaced(opener)
            && is_spaced(end - 1)
            && tokens
                .iter_top_level(opener..end)
                .any(|index| matches!(tokens.kind(index), Kind::And | Kind::Or | QUESTION));
        (!is_comparison).then_some(end)
    }

    /// Records the operator at `index` as a mutation site, unless it is half of `>>` or has no
    /// operands, as in a macro's argument. The lexer splits `>>`, and `>=` with no space before it.
    fn record_comparison(&mut self, index: usize) {
        let tokens = &self.tokens;
        let is_greater_than = |index| tokens.kind(index) == Kind::Punct(b'>');
        let is_shift = is_greater_than(index - 1) && is_adjacent_to_next(tokens, index - 1)
            || is_greater_than(index + 1);
        let has_equals = is_greater_than(index) && tokens.kind(index + 1) == EQUALS;
        let last = if has_equals { index + 1 } else { index };
        let next = tokens.kind(last + 1);
        let lacks_operand = matches!(tokens.kind(index - 1), COMMA | Kind::Open(_))
            || matches!(next, COMMA | SEMICOLON | Kind::Close(_) | Kind::DoubleColon)
            || tokens.text(index - 1) == "operator";
        if !is_shift && !lacks_operand {
            self.counter.operator(tokens.span(index, last));
        }
    }
}
