//! Cursor operations for a hand-written parser that scans the text directly, with no lexer.

use super::{Counter, LogicalOperator, LogicalRun, TokenClass};
use crate::source::Span;

/// The value that [`Scan::peek`] returns past the end of the text. It never occurs in UTF-8.
pub const END_OF_TEXT: u8 = 0xff;

/// The recursion limit for parsers. The plugin's stack has room for several times this depth.
pub const MAX_RECURSION_DEPTH: usize = 5000;
/// The problem message for source that exceeds a nesting limit.
pub const TOO_DEEP_MESSAGE: &str = "the code is nested too deeply";

/// Cursor operations for a parser that has a byte offset and a [`Counter`]. Lengths are in bytes.
pub trait Scan<'a> {
    /// Returns the text from the current offset to the end.
    fn remaining_text(&self) -> &'a str;

    /// Returns the current offset and the counter.
    fn offset_and_counter_mut(&mut self) -> (&mut usize, &mut Counter<'a>);

    /// Returns the number of active calls to [`Self::guard_recursion`].
    fn depth_mut(&mut self) -> &mut usize;

    /// Calls `parse` one level deeper. At [`MAX_RECURSION_DEPTH`], it instead skips the remaining
    /// text and records the whole text as lost. Route every recursive call through it to prevent a
    /// stack overflow.
    fn guard_recursion(&mut self, parse: impl FnOnce(&mut Self)) {
        if *self.depth_mut() == MAX_RECURSION_DEPTH {
            let skipped = self.advance_by(self.remaining_text().len());
            let (_, counter) = self.offset_and_counter_mut();
            counter.record_lost_span(Span::new(0, skipped.end), skipped.start, TOO_DEEP_MESSAGE);
            return;
        }
        *self.depth_mut() += 1;
        parse(self);
        *self.depth_mut() -= 1;
    }

    /// Returns the byte at `distance` after the current offset, or [`END_OF_TEXT`].
    fn peek(&self, distance: usize) -> u8 {
        self.remaining_text().as_bytes().get(distance).copied().unwrap_or(END_OF_TEXT)
    }

    /// Returns the longest prefix of the remaining text whose bytes satisfy `predicate`. So that no
    /// character is split, `predicate` must give the same result for all non-ASCII bytes.
    fn peek_while(&self, predicate: impl Fn(u8) -> bool) -> &'a str {
        let text = self.remaining_text();
        &text[..text.bytes().take_while(|&byte| predicate(byte)).count()]
    }

    /// Advances by `length`, rounded up to a character boundary, and returns the skipped span.
    fn advance_by(&mut self, length: usize) -> Span {
        let length = self.remaining_text().ceil_char_boundary(length);
        let (offset, _) = self.offset_and_counter_mut();
        *offset += length;
        Span::from(*offset - length..*offset)
    }

    /// Advances by `length`, and records the span as a token unless it is empty.
    fn take_token(&mut self, length: usize) {
        let span = self.advance_by(length);
        if span.start < span.end {
            self.offset_and_counter_mut().1.token(span);
        }
    }

    /// Like [`Self::take_token`], for a string literal or a part of one.
    fn take_literal(&mut self, length: usize) {
        let span = self.advance_by(length);
        if span.start < span.end {
            self.offset_and_counter_mut().1.record_classified_token(span, || TokenClass::Literal);
        }
    }

    /// Advances by `length`, records the span as a token, and counts it as `operator` in `run`.
    fn take_logical(&mut self, operator: LogicalOperator, length: usize, run: &mut LogicalRun) {
        let span = self.advance_by(length);
        let counter = self.offset_and_counter_mut().1;
        counter.token(span);
        counter.count_logical(operator, span, run);
    }

    /// Returns the span from the offset `start` to the end of the last token. It is empty if no
    /// token ends after `start`.
    fn span_since(&mut self, start: usize) -> Span {
        let start = start as u32;
        Span::new(start, self.offset_and_counter_mut().1.last_token_end().max(start))
    }

    /// Advances over a comment of `length`, and scans it for coverage pragmas.
    fn skip_comment(&mut self, length: usize) {
        let (offset, counter) = self.offset_and_counter_mut();
        counter.record_comment(Span::from(*offset..*offset + length));
        *offset += length;
    }

    /// Records that the construct opened at `start` has no `closer`. The text from `start` to the
    /// current offset is lost.
    fn record_missing_closer(&mut self, closer: &str, start: usize) {
        let (offset, counter) = self.offset_and_counter_mut();
        counter.record_lost_span(
            Span::from(start..*offset),
            start as u32,
            format!("`{closer}` is missing"),
        );
    }

    /// Takes a closing token of `length` that has no opening token. All text up to its end is lost,
    /// since the earlier nesting is unreliable.
    fn take_unmatched_closer(&mut self, length: usize) {
        let start = *self.offset_and_counter_mut().0 as u32;
        self.take_token(length);
        let (offset, counter) = self.offset_and_counter_mut();
        counter.record_lost_span(
            Span::from(0..*offset),
            start,
            "this closing token has no matching opening token",
        );
    }
}
