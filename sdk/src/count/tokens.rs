//! Records tokens, and derives `nloc`, the fingerprint and the parameter text from them.

use super::{Counter, TOO_DEEP_MESSAGE, TokenClass, Wanted};
use crate::source::{Function, Span};

/// The multiplier of the polynomial hash. It is odd, so a wrapping multiplication by it loses no
/// bits.
const HASH_BASE: u64 = 0x9e37_79b9_7f4a_7c15;

/// How far the total length of all parameter lists may exceed the length of the text. It allows a
/// thousand functions, each nested in the parameter list of the previous one.
const MAX_REPEATED_PARAMETER_BYTES: u64 = 12 << 20;

/// Running totals over the tokens before an offset. The totals at both ends of a span give that
/// span's values, so the text is scanned once however deeply functions nest.
#[derive(Clone, Copy, Default)]
struct PrefixTotals {
    token_count: u32,
    line_count: u32,
    hash: u64,
}

impl Counter<'_> {
    /// Records the token at `span`. Call it in source order for every token except whitespace and
    /// comments, either before or during the walk. The token's class is derived from its text and
    /// [`Self::with_keywords`].
    #[inline]
    pub fn token(&mut self, span: Span) {
        self.tokens.push(span);
        self.record_lexicon_token(span);
    }

    /// Like [`Self::token`], for a parser that knows the token's class. `classify` is called only
    /// if [`Wanted::Words`] is requested.
    #[inline]
    pub fn record_classified_token(&mut self, span: Span, classify: impl FnOnce() -> TokenClass) {
        self.tokens.push(span);
        if self.is_requested(Wanted::Words) {
            self.record_classified_lexicon_token(span, classify());
        }
    }

    /// Like [`Self::token`], but omits the token from the lexicon. Pass its parts to
    /// [`Self::record_lexicon_token`].
    pub fn record_metrics_token(&mut self, span: Span) {
        self.tokens.push(span);
    }

    /// Returns the end offset of the last recorded token, or 0 if there is none.
    pub fn last_token_end(&self) -> u32 {
        self.tokens.last().map_or(0, |last| last.end)
    }

    /// For a parser that has already recorded all tokens: returns the first token that starts at or
    /// after `offset`, such as the operator after an operand. Returns an empty span at `offset` if
    /// there is none, or if no optional interface is requested, so that plain analysis skips the
    /// search.
    #[inline]
    pub fn find_token_after(&self, offset: u32) -> Span {
        let empty = Span::new(offset, offset);
        if !self.needs_details() {
            return empty;
        }
        let index = self.tokens.partition_point(|token| token.start < offset);
        self.tokens.get(index).copied().unwrap_or(empty)
    }

    /// Sets each function's `parameters` text. A default value can be a function, so lists nest and
    /// each repeats the text of those inside it. If the repetition exceeds
    /// [`MAX_REPEATED_PARAMETER_BYTES`], records the whole text as lost instead.
    pub(super) fn format_parameters(&mut self) {
        let length = |list: &Span| u64::from(list.end - list.start);
        let total: u64 = self.parameter_lists.iter().map(length).sum();
        if total > self.text.len() as u64 + MAX_REPEATED_PARAMETER_BYTES {
            let outermost = self.parameter_lists.iter().max_by_key(|list| length(list));
            let offset = outermost.map_or(0, |list| list.start);
            self.record_lost_span(Span::from(0..self.text.len()), offset, TOO_DEEP_MESSAGE);
            return;
        }
        for (function, &list) in self.analysis.functions.iter_mut().zip(&self.parameter_lists) {
            function.parameters = format_parameter_list(self.text, &self.tokens, list);
        }
    }
}

pub(super) fn set_nloc_and_fingerprints(text: &str, tokens: &[Span], functions: &mut [Function]) {
    let offsets: Vec<u32> = functions
        .iter()
        .flat_map(|function| [function.header.start + 1, function.body.start, function.body.end])
        .collect();
    let totals = compute_prefix_totals(text.as_bytes(), tokens, &offsets);
    for (index, &[header, body, end]) in totals.as_chunks().0.iter().enumerate() {
        let lines_after_first = end.line_count - header.line_count;
        let function = &mut functions[index];
        function.metrics.nloc = lines_after_first + 1;
        let before_body =
            body.hash.wrapping_mul(HASH_BASE.wrapping_pow(end.token_count - body.token_count));
        function.fingerprint = end.hash.wrapping_sub(before_body);
        // Only the first line of a nested function counts toward its parent's `nloc`.
        if let Some(parent) = function.parent {
            let nloc = &mut functions[parent as usize].metrics.nloc;
            *nloc = nloc.saturating_sub(lines_after_first).max(1);
        }
    }
}

/// Returns, for each of `offsets`, the totals over the tokens that start before it.
fn compute_prefix_totals(text: &[u8], tokens: &[Span], offsets: &[u32]) -> Vec<PrefixTotals> {
    let mut order: Vec<usize> = (0..offsets.len()).collect();
    order.sort_by_key(|&index| offsets[index]);
    let mut totals_by_offset = vec![PrefixTotals::default(); offsets.len()];
    let mut totals = PrefixTotals::default();
    let mut next_line_start = 0;
    for index in order {
        for token in &tokens[totals.token_count as usize..] {
            if token.start >= offsets[index] {
                break;
            }
            let (start, end) = (token.start as usize, token.end as usize);
            while end > next_line_start {
                let search_start = start.max(next_line_start);
                next_line_start = memchr::memchr(b'\n', &text[search_start..])
                    .map_or(text.len(), |index| search_start + index + 1);
                totals.line_count += 1;
            }
            totals.hash =
                totals.hash.wrapping_mul(HASH_BASE).wrapping_add(hash_token(text, start, end));
            totals.token_count += 1;
        }
        totals_by_offset[index] = totals;
    }
    totals_by_offset
}

/// Hashes `text[start..end]`. Most tokens are short, so it loads 8 bytes at a time, past `end` if
/// `text` is long enough, and shifts out the excess.
#[inline]
fn hash_token(text: &[u8], mut start: usize, end: usize) -> u64 {
    let mut hash = HASH_BASE;
    while start < end {
        let word = text[start..].first_chunk().copied().unwrap_or_else(|| {
            std::array::from_fn(|index| text.get(start + index).copied().unwrap_or(0))
        });
        let excess_bits = 8usize.saturating_sub(end - start) * 8;
        hash = (hash ^ (u64::from_le_bytes(word) << excess_bits))
            .rotate_left(29)
            .wrapping_mul(HASH_BASE);
        hash ^= hash >> 32;
        start += 8;
    }
    hash
}

/// Joins the tokens of `list` on one line, so that the result does not depend on how a formatter
/// wrapped them.
fn format_parameter_list(text: &str, tokens: &[Span], list: Span) -> String {
    let mut line = String::with_capacity((list.end - list.start) as usize);
    let mut previous_end = list.start;
    for token in select_list_tokens(text, tokens, list) {
        let token_text = token.of(text);
        if token.start > previous_end && !line.is_empty() {
            append_separator(&mut line, token_text);
        }
        line.push_str(token_text);
        previous_end = token.end;
    }
    if line.ends_with(',') {
        line.pop();
    }
    if line.contains('\n') { line.replace('\n', " ") } else { line }
}

/// Returns the tokens within `list`, without enclosing parentheses.
fn select_list_tokens<'a>(text: &str, tokens: &'a [Span], list: Span) -> &'a [Span] {
    let tokens = &tokens[tokens.partition_point(|token| token.start < list.start)..];
    let tokens = &tokens[..tokens.iter().take_while(|token| token.end <= list.end).count()];
    match tokens {
        [first, inner @ .., last] if (first.of(text), last.of(text)) == ("(", ")") => inner,
        _ => tokens,
    }
}

/// Normalizes the whitespace before `token_text` to one space. Omits the spaces inside brackets and
/// the trailing comma that line wrapping adds.
#[inline]
fn append_separator(line: &mut String, token_text: &str) {
    if matches!(token_text, ")" | "]" | "}") && line.ends_with(',') {
        line.pop();
    }
    if !line.ends_with(['(', '[']) && !matches!(token_text, ")" | "]") {
        line.push(' ');
    }
}
