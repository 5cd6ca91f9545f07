//! The request to an analyzer and the result of its walk.

use super::{outline, sites, words};
use crate::source::{Analysis, Problem, ProblemKind, Span};

/// The interface that the host called, which determines what a [`Counter`](super::Counter) records.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    /// `analyzer`: only functions, metrics and problems.
    Analysis,
    /// `outline`: also decisions, statements and jumps.
    Outline,
    /// `lexicon`: also token classes and the reach of each function.
    Words,
    /// `mutation`: also mutation sites.
    Sites,
}

/// The data for the optional interfaces. Only the requested interface has any recorded.
#[derive(Default)]
pub(super) struct Records {
    pub outline: outline::Records,
    pub words: words::Records,
    pub sites: sites::Records,
}

/// The result of analyzing one source text.
pub struct Reading {
    /// The functions, parse problems and spans excluded from coverage.
    pub analysis: Analysis,
    pub(super) records: Records,
}

impl Reading {
    /// Returns the result for a `text` that does not parse: no functions, and one lost span over
    /// the whole text. The user is pointed at `offset`.
    pub fn unread(text: &str, offset: u32, message: impl Into<String>) -> Self {
        let span = Span::from(0..text.len());
        let at = text.floor_char_boundary(offset as usize) as u32;
        let problem = Problem { kind: ProblemKind::Lost, span, at, message: message.into() };
        let analysis = Analysis { problems: vec![problem], ..Analysis::default() };
        Self { analysis, records: Records::default() }
    }

    pub(crate) fn lost_spans(&self) -> impl Iterator<Item = Span> {
        let problems = self.analysis.problems.iter();
        problems.filter(|problem| problem.kind == ProblemKind::Lost).map(|problem| problem.span)
    }

    pub(super) fn is_unread(&self) -> bool {
        self.analysis.functions.is_empty() && self.lost_spans().next().is_some()
    }
}

/// A set of spans for overlap queries. They are sorted by `start`, and each `end` is the maximum up
/// to that index, so one binary search answers a query.
pub(super) struct SpanSet(Vec<Span>);

impl SpanSet {
    pub fn new(spans: impl Iterator<Item = Span>) -> Self {
        let mut spans: Vec<Span> = spans.collect();
        spans.sort_by_key(|span| span.start);
        for index in 1..spans.len() {
            spans[index].end = spans[index].end.max(spans[index - 1].end);
        }
        Self(spans)
    }

    pub fn overlaps(&self, span: Span) -> bool {
        let candidate_count = self.0.partition_point(|region| region.start < span.end);
        self.0[..candidate_count].last().is_some_and(|region| span.start < region.end)
    }
}

#[allow(clippy::derivable_impls, reason = "the type is generated")]
impl Default for Analysis {
    fn default() -> Self {
        Self { functions: Vec::new(), problems: Vec::new(), coverage_ignored: Vec::new() }
    }
}
