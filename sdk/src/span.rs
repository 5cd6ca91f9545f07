//! Helper methods for [`Span`], the contract's byte range.

use std::ops::Range;

use crate::source::Span;

impl Span {
    /// Creates the byte range `start..end`.
    #[inline]
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// Returns the span of `part` within `text`. Panics if `part` is not a subslice of `text`.
    #[inline]
    pub fn locate(part: &str, text: &str) -> Self {
        let range = text.substr_range(part).expect("`part` must be a subslice of `text`");
        Self::new(range.start as u32, range.end as u32)
    }

    /// Returns true if `inner` lies entirely within this span.
    pub fn contains(self, inner: Self) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    /// Returns the slice of `text` that this span covers. Panics if the span is out of bounds or
    /// splits a character.
    #[inline]
    pub fn of(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start as u32, range.end as u32)
    }
}
