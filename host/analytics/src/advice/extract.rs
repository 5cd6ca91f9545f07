//! Finds sequences of consecutive statements to extract into a new function.

use std::collections::{BTreeMap, BTreeSet};

use crapgate_core::analysis::Metrics;
use crapgate_core::syntax::{DecisionKind, Jump, JumpKind, Span, Statement};
use serde::Serialize;

use super::function_outline::FunctionOutline;

const MAX_EXTRACTIONS: usize = 3;
/// The longest sequence that is considered. It keeps the search linear in a very long function.
const MAX_STATEMENTS: usize = 200;

#[derive(Debug, PartialEq, Serialize)]
pub struct Extraction {
    /// The first line.
    pub start: u32,
    /// The last line.
    pub end: u32,
    /// The first column on `start` and the last column on `end`, 1-based and in UTF-16 units.
    /// Present only if another statement shares one of those lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<[u32; 2]>,
    pub extracted_ccn: u32,
    /// Includes one check of the call's result for each distinct exit that needs one.
    pub remaining_ccn: u32,
    pub jumps_out: Vec<CrossingJump>,
}

/// A jump that crosses the boundary of an extraction.
#[derive(Debug, PartialEq, Serialize)]
pub struct CrossingJump {
    pub line: u32,
    pub kind: JumpKind,
    /// The new function must signal this jump in its result, and the caller must check for it.
    #[serde(rename = "needs_test")]
    pub needs_result_check: bool,
}

/// Where a jump across the boundary of a span goes. Jumps with the same `Exit` share one check.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Exit {
    kind: JumpKind,
    /// The start offset of the target statement, for a `break` or a `continue`.
    target_start: Option<u32>,
}

/// The complexity and the exits of the code in a span.
#[derive(Default)]
struct SpanSummary {
    ccn_std: u32,
    ccn_mod: u32,
    exits: BTreeSet<Exit>,
}

/// A list of sibling statements.
struct Block<'a> {
    /// The statement that contains the list. `None` for the function's top-level list.
    parent: Option<&'a Span>,
    statements: Vec<(&'a Statement, SpanSummary)>,
}

struct Candidate {
    span: Span,
    extracted_ccn: u32,
    remaining_ccn: u32,
    /// See [`Block::find_implicit_exit`].
    implicit_exit: Option<Exit>,
    /// The ccn of the more complex part, plus a penalty for exits. Lower is better.
    cost: u32,
}

/// Returns up to `MAX_EXTRACTIONS` extractions that do not overlap, best first.
pub(super) fn find_best_extractions(
    outline: &FunctionOutline,
    metrics: Metrics,
) -> Vec<Extraction> {
    let mut candidates: Vec<Candidate> = group_into_blocks(outline)
        .values()
        .flat_map(|block| block.list_candidates(outline, metrics))
        .collect();
    candidates.sort_by_key(|candidate| {
        (candidate.cost, candidate.remaining_ccn, candidate.span.len(), candidate.span.start)
    });
    let mut selected: Vec<Candidate> = Vec::new();
    for candidate in candidates {
        if selected.len() == MAX_EXTRACTIONS {
            break;
        }
        if selected.iter().all(|previous| are_disjoint(&previous.span, &candidate.span)) {
            selected.push(candidate);
        }
    }
    selected.iter().map(|candidate| candidate.to_extraction(outline)).collect()
}

fn are_disjoint(left: &Span, right: &Span) -> bool {
    left.end <= right.start || right.end <= left.start
}

/// Returns the blocks by their id in the outline.
fn group_into_blocks<'a>(outline: &FunctionOutline<'a>) -> BTreeMap<u32, Block<'a>> {
    let mut blocks = BTreeMap::new();
    let mut enclosing_spans: Vec<&Span> = Vec::new();
    for &statement in &outline.statements {
        while enclosing_spans.pop_if(|span| span.end <= statement.span.start).is_some() {}
        let parent = enclosing_spans.last().copied();
        let block =
            blocks.entry(statement.block).or_insert(Block { parent, statements: Vec::new() });
        block.statements.push((statement, SpanSummary::new(outline, &statement.span)));
        enclosing_spans.push(&statement.span);
    }
    blocks
}

/// Returns the items whose offset is in `span`. `items` must be sorted by `get_offset`.
fn select_in_span<'a, T>(items: &'a [T], span: &Span, get_offset: impl Fn(&T) -> u32) -> &'a [T] {
    let rest = &items[items.partition_point(|item| get_offset(item) < span.start)..];
    &rest[..rest.partition_point(|item| get_offset(item) < span.end)]
}

/// Returns the jumps that leave `span`, and then the `goto`s that enter it.
fn list_crossing_jumps<'a>(
    outline: &'a FunctionOutline,
    span: &'a Span,
) -> impl Iterator<Item = &'a Jump> {
    let is_target_inside = |jump: &Jump| {
        jump.target
            .as_ref()
            .is_some_and(|target| span.start <= target.start && target.end <= span.end)
    };
    let leaving = select_in_span(&outline.jumps, span, |jump| jump.at)
        .iter()
        .filter(move |jump| !is_target_inside(jump));
    let entering =
        outline.gotos.iter().filter(move |jump| is_target_inside(jump) && !span.contains(&jump.at));
    leaving.chain(entering).copied()
}

/// A statement can start with its jump and still be conditional, as `return x if y` and `try f()`
/// are.
fn is_unconditional_return(outline: &FunctionOutline, statement: &Span) -> bool {
    let first_jump = select_in_span(&outline.jumps, statement, |jump| jump.at).first();
    let decisions = select_in_span(&outline.decisions, statement, |decision| decision.at);
    first_jump.is_some_and(|jump| jump.at == statement.start && jump.kind == JumpKind::Return)
        && decisions.iter().all(|decision| {
            decision.kind == DecisionKind::Logical && decision.at != statement.start
        })
}

impl Exit {
    const RETURN: Self = Self { kind: JumpKind::Return, target_start: None };

    fn from_jump(jump: &Jump) -> Self {
        let target_start = match (jump.kind, &jump.target) {
            (JumpKind::Break | JumpKind::Continue, Some(target)) => Some(target.start),
            _ => None,
        };
        Self { kind: jump.kind, target_start }
    }

    fn needs_result_check(self, implicit_exit: Option<Self>) -> bool {
        matches!(self.kind, JumpKind::Return | JumpKind::Break | JumpKind::Continue)
            && Some(self) != implicit_exit
    }

    /// Returns how much this exit adds to a candidate's cost in a function of complexity `ccn`.
    fn compute_penalty(self, ccn: u32) -> u32 {
        match self.kind {
            JumpKind::Goto | JumpKind::Defer => ccn,
            _ => ccn.div_ceil(4),
        }
    }
}

impl SpanSummary {
    fn new(outline: &FunctionOutline, span: &Span) -> Self {
        let exits = list_crossing_jumps(outline, span).map(Exit::from_jump).collect();
        let mut summary = Self { exits, ..Self::default() };
        for decision in select_in_span(&outline.decisions, span, |decision| decision.at) {
            summary.ccn_std = summary.ccn_std.saturating_add(decision.ccn_std);
            summary.ccn_mod = summary.ccn_mod.saturating_add(decision.ccn_mod);
        }
        summary
    }

    fn add(&mut self, other: &Self) {
        self.ccn_std = self.ccn_std.saturating_add(other.ccn_std);
        self.ccn_mod = self.ccn_mod.saturating_add(other.ccn_mod);
        self.exits.extend(&other.exits);
    }

    fn has_decision(&self) -> bool {
        self.ccn_std > 0 || self.ccn_mod > 0
    }
}

impl Block<'_> {
    /// Returns each sequence of statements that leaves both parts simpler than the whole function.
    /// Its first statement has a decision. Its last has one too, or makes one of its exits
    /// implicit.
    fn list_candidates(&self, outline: &FunctionOutline, metrics: Metrics) -> Vec<Candidate> {
        let implicit_exits: Vec<_> = (self.statements.iter())
            .map(|(statement, _)| self.find_implicit_exit(outline, &statement.span))
            .collect();
        let mut candidates = Vec::new();
        for (first_index, (first, first_summary)) in self.statements.iter().enumerate() {
            if !first_summary.has_decision() {
                continue;
            }
            let mut span = first.span.start..first.span.start;
            let mut summary = SpanSummary::default();
            let sequence = self.statements.iter().zip(&implicit_exits).skip(first_index);
            for ((last, last_summary), &implicit_exit) in sequence.take(MAX_STATEMENTS) {
                // A preprocessor directive between two statements can be a decision too.
                summary.add(&SpanSummary::new(outline, &(span.end..last.span.start)));
                summary.add(last_summary);
                span.end = last.span.end;
                let saves_check = implicit_exit.is_some_and(|exit| summary.exits.contains(&exit));
                if (last_summary.has_decision() || saves_check)
                    && let Some(candidate) =
                        Candidate::new(span.clone(), &summary, implicit_exit, metrics)
                {
                    candidates.push(candidate);
                }
            }
        }
        candidates
    }

    /// Returns the exit that control takes anyway after a sequence that ends with `last_statement`.
    /// A jump to that exit needs no check by the caller.
    fn find_implicit_exit(&self, outline: &FunctionOutline, last_statement: &Span) -> Option<Exit> {
        if is_unconditional_return(outline, last_statement) {
            return Some(Exit::RETURN);
        }
        let rest = last_statement.end..self.parent.map_or(u32::MAX, |parent| parent.end);
        if !select_in_span(&outline.statements, &rest, |statement| statement.span.start).is_empty()
        {
            return None;
        }
        Some(match self.parent {
            Some(parent) => Exit { kind: JumpKind::Continue, target_start: Some(parent.start) },
            None => Exit::RETURN,
        })
    }
}

impl Candidate {
    /// `summary` describes `span`, and `metrics` the whole function. Returns `None` unless both
    /// parts would be simpler than the whole.
    fn new(
        span: Span,
        summary: &SpanSummary,
        implicit_exit: Option<Exit>,
        metrics: Metrics,
    ) -> Option<Self> {
        let ccn = metrics.ccn_std.min(metrics.ccn_mod);
        let check_count =
            summary.exits.iter().filter(|exit| exit.needs_result_check(implicit_exit)).count();
        let extracted_ccn = summary.ccn_std.min(summary.ccn_mod).saturating_add(1);
        let remaining_std = metrics.ccn_std.saturating_sub(summary.ccn_std);
        let remaining_mod = metrics.ccn_mod.saturating_sub(summary.ccn_mod);
        let remaining_ccn =
            remaining_std.min(remaining_mod).max(1).saturating_add(check_count as u32);
        let larger_ccn = extracted_ccn.max(remaining_ccn);
        if larger_ccn >= ccn {
            return None;
        }
        let penalty = (summary.exits.iter())
            .filter(|&&exit| Some(exit) != implicit_exit)
            .map(|exit| exit.compute_penalty(ccn))
            .max();
        let cost = larger_ccn.saturating_add(penalty.unwrap_or(0));
        Some(Self { span, extracted_ccn, remaining_ccn, implicit_exit, cost })
    }

    fn to_extraction(&self, outline: &FunctionOutline) -> Extraction {
        let lines = outline.lines;
        let start = lines.get_position(self.span.start);
        let end = lines.get_end_position(self.span.end);
        let is_line_shared = outline.statements.iter().any(|Statement { span, .. }| {
            (span.start < self.span.start && lines.get_line(span.start) == start.line)
                || (span.end <= self.span.start && lines.get_end_line(span.end) == start.line)
                || (span.start >= self.span.end && lines.get_line(span.start) == end.line)
        });
        let jumps_out = list_crossing_jumps(outline, &self.span)
            .map(|jump| CrossingJump {
                line: lines.get_line(jump.at),
                kind: jump.kind,
                needs_result_check: Exit::from_jump(jump).needs_result_check(self.implicit_exit),
            })
            .collect();
        Extraction {
            start: start.line,
            end: end.line,
            columns: is_line_shared.then_some([start.utf16_column + 1, end.utf16_column]),
            extracted_ccn: self.extracted_ccn,
            remaining_ccn: self.remaining_ccn,
            jumps_out,
        }
    }
}
