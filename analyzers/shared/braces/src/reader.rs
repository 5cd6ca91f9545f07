//! Reports tokens to the counter by index, for the Go and Java readers.

use std::ops::Range;

use crapgate_sdk::count::{
    Counter, Event, JumpKind, JumpTarget, LogicalOperator, LogicalRun, StatementList, Wanted,
};
use crapgate_sdk::source::Span;

use crate::token::{DOT, Kind};
use crate::tokens::Tokens;

/// What encloses the token that is being read.
#[derive(Default)]
pub struct Nesting {
    /// The declaration of the outermost enclosing function.
    pub(crate) outermost_function: Option<Span>,
    pub(crate) recursion_depth: usize,
}

/// A reader implements the three accessors. The other methods convert token indices to the offsets
/// and spans that the counter takes.
pub trait TokenReader<'a> {
    fn tokens(&self) -> &Tokens<'a>;

    fn counter_mut(&mut self) -> &mut Counter<'a>;

    fn nesting_mut(&mut self) -> &mut Nesting;

    fn count_event(&mut self, event: Event, index: usize) {
        let offset = self.tokens().offset(index);
        self.counter_mut().count(event, offset);
    }

    /// Counts the `&&` or `||` at `index` as part of `run`.
    fn count_logical_operator(&mut self, index: usize, run: &mut LogicalRun) {
        let token = self.tokens().token(index);
        let operator =
            if token.kind == Kind::And { LogicalOperator::And } else { LogicalOperator::Or };
        self.counter_mut().count_logical(operator, token.span, run);
    }

    /// Records the tokens in `range` as a jump target.
    fn record_target(&mut self, target: JumpTarget, range: Range<usize>) {
        let span = self.tokens().range_span(range);
        self.counter_mut().target(target, span);
    }

    fn record_jump(&mut self, kind: JumpKind, keyword: usize) {
        let offset = self.tokens().offset(keyword);
        self.counter_mut().jump(kind, offset, None);
    }

    /// Records a jump that a label may follow. Only a jump with a label adds complexity.
    fn record_jump_with_optional_label(&mut self, kind: JumpKind, keyword: usize) {
        if self.tokens().kind(keyword + 1) != Kind::Word {
            return self.record_jump(kind, keyword);
        }
        self.count_event(Event::Jump, keyword);
        let offset = self.tokens().offset(keyword);
        let label = self.tokens().text(keyword + 1);
        self.counter_mut().jump(kind, offset, Some(label));
    }

    /// Adds the tokens in `range` to `list` as one statement of the outline.
    fn record_statement(&mut self, range: Range<usize>, list: &mut StatementList) {
        if self.counter_mut().is_requested(Wanted::Outline) {
            let span = self.tokens().range_span(range);
            self.counter_mut().statement(list, span);
        }
    }

    /// Records a mutation site if the token at `index` is a comparison or a boolean literal. Call
    /// it for each token of an expression.
    #[inline]
    fn record_mutation_site(&mut self, index: usize) {
        if !self.counter_mut().is_requested(Wanted::Sites) {
            return;
        }
        let tokens = *self.tokens();
        let span = tokens.token_span(index);
        if matches!(tokens.text(index), "true" | "false") && tokens.kind(index - 1) != DOT {
            self.counter_mut().truth(span);
        } else if !matches!(tokens.kind(index), Kind::Open(_)) {
            self.counter_mut().operator(span);
        }
    }

    /// Reports a syntax error at `index`. The lost span is the outermost enclosing function, or the
    /// whole source if there is none.
    fn report_error(&mut self, index: usize, message: impl Into<String>) {
        let source_span = Span::from(0..self.tokens().source.len());
        let lost_span = self.nesting_mut().outermost_function.unwrap_or(source_span);
        let offset = self.tokens().offset(index);
        self.counter_mut().record_lost_span(lost_span, offset, message);
    }

    #[cold]
    fn report_unexpected_token(&mut self, index: usize) {
        let message = format!("unexpected `{:.40}`", self.tokens().text(index));
        self.report_error(index, message);
    }

    /// Returns whether the token at `index` is `expected`, which must be an opening bracket or
    /// punctuation. Reports an error if it is not.
    fn expect_token(&mut self, index: usize, expected: Kind) -> bool {
        if self.tokens().kind(index) == expected {
            return true;
        }
        if let Kind::Open(character) | Kind::Punct(character) = expected {
            self.report_error(index, format!("`{}` is missing", char::from(character)));
        }
        false
    }
}
