//! Validates the result of an analyzer's `analyze`, and converts its byte offsets to lines and columns.
//!
//! The fuzz targets compile this file too, so `bindings` is the only module of this crate that it may use.

use std::collections::HashMap;

use crapgate_core::analysis::{Analysis, Function, LostSpan, Metrics};
use crapgate_core::lines::LineIndex;

use crate::bindings::crapgate::plugin::source_types::{self as wit, ProblemKind, Span, Traits};

/// `text` is the source that the analyzer was given. The error describes the contract violation.
pub(crate) fn validate_analysis(analysis: wit::Analysis, text: &str) -> Result<Analysis, String> {
    check_spans(&analysis, text)?;
    check_functions(&analysis.functions)?;

    let lines = LineIndex::new(text);
    let ignored_spans = SpanSet::new(analysis.coverage_ignored);
    let mut functions = Vec::with_capacity(analysis.functions.len());
    let mut function_count_by_line: HashMap<u32, u32> =
        HashMap::with_capacity(analysis.functions.len());
    for function in analysis.functions {
        let start_line = lines.get_line(function.header.start);
        let occurrence = function_count_by_line.entry(start_line).or_default();
        *occurrence += 1;
        functions.push(convert_function(function, start_line, *occurrence, &lines, &ignored_spans));
    }
    let lost_spans = analysis
        .problems
        .into_iter()
        .filter(|problem| problem.kind == ProblemKind::Lost)
        .map(|problem| convert_lost_span(problem, &lines))
        .collect();
    Ok(Analysis { functions, lost_spans, line_count: lines.line_count() })
}

/// Checks that every span is a range of `text` that starts and ends on character boundaries.
fn check_spans(analysis: &wit::Analysis, text: &str) -> Result<(), String> {
    for problem in &analysis.problems {
        check_span("problem", problem.span, text)?;
    }
    for &span in &analysis.coverage_ignored {
        check_span("coverage-ignored", span, text)?;
    }
    for function in &analysis.functions {
        for span in [function.declaration, function.header, function.body] {
            check_span("function", span, text)?;
        }
    }
    Ok(())
}

fn check_span(span_kind: &str, Span { start, end }: Span, text: &str) -> Result<(), String> {
    if text.get(start as usize..end as usize).is_none() {
        let file_bytes = text.len();
        return Err(format!(
            "the {span_kind} span {start}..{end} is not a valid range in the file ({file_bytes} bytes)"
        ));
    }
    Ok(())
}

/// Checks that `functions` are in source order and that each `parent` is the enclosing function. The
/// coverage join relies on both: it searches functions by position, and follows `parent`.
fn check_functions(functions: &[wit::Function]) -> Result<(), String> {
    let mut enclosing_indices: Vec<usize> = Vec::new();
    let mut previous_start = 0;
    for (index, function) in functions.iter().enumerate() {
        let start = function.declaration.start;
        while enclosing_indices.last().is_some_and(|&last| functions[last].declaration.end <= start)
        {
            enclosing_indices.pop();
        }
        let parent_index = enclosing_indices.last().copied();
        if let Some(violation) = find_violation(function, previous_start, parent_index, functions) {
            return Err(format!("the function at byte {start} {violation}"));
        }
        previous_start = start;
        enclosing_indices.push(index);
    }
    Ok(())
}

/// `previous_start` is the offset of the previous function, and `parent_index` is the index in
/// `functions` of the innermost function that contains the start of `function`.
fn find_violation(
    function: &wit::Function,
    previous_start: u32,
    parent_index: Option<usize>,
    functions: &[wit::Function],
) -> Option<&'static str> {
    let wit::Function { declaration, header, body, metrics, .. } = function;
    let offsets = [
        previous_start,
        declaration.start,
        header.start,
        header.end,
        body.start,
        body.end,
        declaration.end,
    ];
    if !offsets.is_sorted() || header.start == declaration.end {
        Some("has spans that are out of order")
    } else if function.parent.map(|index| index as usize) != parent_index {
        Some("has a parent that is not the enclosing function")
    } else if parent_index.is_some_and(|index| functions[index].declaration.end < declaration.end) {
        Some("ends after its parent")
    } else if metrics.ccn_std == 0 || metrics.ccn_mod == 0 {
        Some("has a complexity below 1")
    } else {
        None
    }
}

/// `occurrence` is the function's one-based position among those that start on `start_line`.
fn convert_function(
    function: wit::Function,
    start_line: u32,
    occurrence: u32,
    lines: &LineIndex,
    ignored_spans: &SpanSet,
) -> Function {
    let wit::Metrics { ccn_std, ccn_mod, cognitive, nesting, nloc, params } = function.metrics;
    Function {
        declaration: lines.get_position(function.declaration.start),
        start_line,
        header_end_line: lines.get_end_line(function.header.end).max(start_line),
        body: lines.get_position(function.body.start),
        end: lines.get_end_position(function.declaration.end),
        occurrence,
        parent: function.parent,
        is_test: function.traits.contains(Traits::TEST),
        eager_header: function.traits.contains(Traits::EAGER_HEADER),
        coverage_ignored: ignored_spans.contains(function.header.start),
        metrics: Metrics { ccn_std, ccn_mod, cognitive, nesting, nloc, params },
        fingerprint: function.fingerprint,
        name: function.name.into(),
        qualified_name: function.qualified_name.into(),
        parameters: function.parameters.into(),
    }
}

fn convert_lost_span(problem: wit::Problem, lines: &LineIndex) -> LostSpan {
    let first_line = lines.get_line(problem.span.start);
    let error_line = lines.get_line(problem.at).min(lines.line_count());
    LostSpan {
        first_line,
        last_line: lines.get_end_line(problem.span.end).max(first_line),
        reason: format!("line {error_line}: {}", problem.message),
    }
}

/// A union of spans that may overlap. They are sorted by `start`, and each `end` is raised to the
/// maximum so far, so that `contains` needs only one binary search.
struct SpanSet(Vec<Span>);

impl SpanSet {
    fn new(mut spans: Vec<Span>) -> Self {
        spans.sort_by_key(|span| span.start);
        let mut max_end = 0;
        for span in &mut spans {
            max_end = span.end.max(max_end);
            span.end = max_end;
        }
        Self(spans)
    }

    fn contains(&self, offset: u32) -> bool {
        let started_count = self.0.partition_point(|span| span.start <= offset);
        self.0[..started_count].last().is_some_and(|span| offset < span.end)
    }
}
