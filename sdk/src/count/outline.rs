//! Records decisions, statements and jumps for the `outline` interface.
//!
//! Statements, jumps and jump targets may be recorded in any order while their function is open, so
//! a parser with no syntax tree can record each one when it reaches its end.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::reading::SpanSet;
use super::rules::Cost;
use super::{Counter, Reading, Wanted};
use crate::outline::{Decision, DecisionKind, Jump, JumpKind, Parts, Statement};
use crate::source::Span;

/// Groups the consecutive statements of one block. Create one for each block with
/// [`StatementList::default`], and pass it to [`Counter::statement`].
#[derive(Clone, Copy, Default)]
pub struct StatementList {
    /// The index in `Records::statements` of the list's most recent statement.
    last_index: Option<usize>,
}

/// A construct that a jump can transfer control to or out of.
#[derive(Clone, Copy, PartialEq)]
pub enum JumpTarget<'a> {
    /// The target of `break` and `continue`.
    Loop,
    /// The target of `break`, and of a `goto` with no label. Do not use it for a match that `break`
    /// passes through.
    Switch,
    /// A lambda that counts toward its enclosing function. The target of `return`, `yield` and
    /// `defer`.
    Lambda,
    /// The target of jumps with this label.
    Label(&'a str),
}

struct TargetRecord {
    function: u32,
    span: Span,
    /// The kinds of unlabelled jump that resolve to this target.
    jump_kinds: &'static [JumpKind],
    label: Option<String>,
}

#[derive(Default)]
pub(super) struct Records {
    decisions: Vec<Decision>,
    statements: Vec<Statement>,
    /// Each jump with its label, if any.
    jumps: Vec<(Jump, Option<String>)>,
    targets: Vec<TargetRecord>,
}

impl Counter<'_> {
    /// Returns the index of the open function, or `None` unless [`Wanted::Outline`] is requested.
    #[inline]
    fn outlined_function_index(&self) -> Option<u32> {
        if !self.is_requested(Wanted::Outline) {
            return None;
        }
        Some(self.open_functions.last()?.index as u32)
    }

    pub(super) fn record_decision(&mut self, kind: DecisionKind, offset: u32, cost: Cost) {
        let Some(function) = self.outlined_function_index() else { return };
        let Cost { ccn_std, ccn_mod, cognitive } = cost;
        let decision = Decision { function, kind, at: offset, ccn_std, ccn_mod, cognitive };
        self.records.outline.decisions.push(decision);
    }

    pub(super) fn reset_cognitive_costs(&mut self) {
        let Some(function) = self.outlined_function_index() else { return };
        let newest_first = self.records.outline.decisions.iter_mut().rev();
        let since_entering = newest_first.take_while(|decision| decision.function >= function);
        for decision in since_entering.filter(|decision| decision.function == function) {
            decision.cognitive = 0;
        }
    }

    /// Appends the statement at `span` to `list`. `span` need not include a trailing `;`. An empty
    /// `span` is ignored.
    #[inline]
    pub fn statement(&mut self, list: &mut StatementList, span: Span) {
        let Some(function) = self.outlined_function_index() else { return };
        if span.start >= span.end {
            return;
        }
        let statements = &mut self.records.outline.statements;
        let index = statements.len();
        // A block's id is the index of its first statement.
        let block = list.last_index.map_or(index as u32, |last| statements[last].block);
        list.last_index = Some(index);
        statements.push(Statement { function, span, block });
    }

    /// Extends the last statement of `list` to the offset `end`, to include a trailing clause such
    /// as `catch`.
    pub fn extend_last_statement(&mut self, list: &StatementList, end: u32) {
        if let Some(last) = list.last_index {
            let span = &mut self.records.outline.statements[last].span;
            span.end = span.end.max(end);
        }
    }

    /// Records that the construct at `span` is a jump target.
    #[inline]
    pub fn target(&mut self, target: JumpTarget, span: Span) {
        use JumpKind::*;
        let Some(function) = self.outlined_function_index() else { return };
        let (jump_kinds, label): (&[_], _) = match target {
            JumpTarget::Loop => (&[Break, Continue], None),
            JumpTarget::Switch => (&[Break, Goto], None),
            JumpTarget::Lambda => (&[Return, Yield, Defer], None),
            JumpTarget::Label(label) => (&[], Some(label.into())),
        };
        self.records.outline.targets.push(TargetRecord { function, span, jump_kinds, label });
    }

    /// Records a jump at `offset`. It resolves to the innermost [`JumpTarget`] that has `label` or,
    /// if `label` is `None`, that accepts `kind`. A numeric `label` counts enclosing targets
    /// outwards, as in `break 2`.
    #[inline]
    pub fn jump(&mut self, kind: JumpKind, offset: u32, label: Option<&str>) {
        if let Some(function) = self.outlined_function_index() {
            let jump = Jump { function, kind, at: offset, target: None };
            self.records.outline.jumps.push((jump, label.map(String::from)));
        }
    }

    /// Records a jump at `offset` whose `target` span is already known.
    pub fn record_resolved_jump(&mut self, kind: JumpKind, offset: u32, target: Span) {
        if let Some(function) = self.outlined_function_index() {
            let jump = Jump { function, kind, at: offset, target: Some(target) };
            self.records.outline.jumps.push((jump, None));
        }
    }

    /// Extends each statement over a `;` that follows it with only spaces between, and clamps it to
    /// the end of its function.
    pub(super) fn extend_statements_over_semicolons(&mut self) {
        for Statement { function, span, .. } in &mut self.records.outline.statements {
            let next_index = self.tokens.partition_point(|token| token.start < span.end);
            if let Some(next) = self.tokens.get(next_index)
                && next.of(self.text) == ";"
                && Span::new(span.end, next.start).of(self.text).bytes().all(|byte| byte == b' ')
                && !span.of(self.text).ends_with(';')
            {
                span.end = next.end;
            }
            span.end = span.end.min(self.analysis.functions[*function as usize].declaration.end);
        }
    }
}

impl Reading {
    pub(crate) fn into_outline(self) -> Parts {
        let lost = SpanSet::new(self.lost_spans());
        let Records { mut decisions, mut statements, jumps, targets } = self.records.outline;
        decisions.sort_by_key(|decision| decision.at);
        statements.retain(|statement| !lost.overlaps(statement.span));
        statements.sort_by_key(|statement| outermost_first_key(statement.span));
        Parts { decisions, statements, jumps: resolve_jumps(jumps, targets) }
    }
}

fn outermost_first_key(span: Span) -> impl Ord {
    (span.start, Reverse(span.end))
}

/// Returns `jumps` in source order, each with the span of its target if one is found.
fn resolve_jumps(
    mut jumps: Vec<(Jump, Option<String>)>,
    mut targets: Vec<TargetRecord>,
) -> Vec<Jump> {
    jumps.sort_by_key(|(jump, _)| jump.at);
    targets.sort_by_key(|target| outermost_first_key(target.span));
    let spans_by_label: HashMap<_, _> = targets
        .iter()
        .map(|target| ((target.function, target.label.as_deref()), target.span))
        .collect();
    let mut remaining = targets.iter().peekable();
    let mut enclosing = Vec::new();
    let mut resolved = Vec::with_capacity(jumps.len());
    for (jump, label) in &jumps {
        while let Some(target) = remaining.next_if(|target| target.span.start <= jump.at) {
            enclosing.push(target);
        }
        enclosing.retain(|target| jump.at < target.span.end);
        let label = label.as_deref();
        let mut target = jump.target.or_else(|| find_enclosing_target(&enclosing, jump, label));
        // Only a `goto` can name a label that does not enclose it.
        if target.is_none() && jump.kind == JumpKind::Goto && label.is_some() {
            target = spans_by_label.get(&(jump.function, label)).copied();
        }
        resolved.push(Jump { target, ..*jump });
    }
    resolved
}

/// Searches `enclosing`, which is ordered outermost first, for the target of `jump`.
fn find_enclosing_target(
    enclosing: &[&TargetRecord],
    jump: &Jump,
    label: Option<&str>,
) -> Option<Span> {
    let mut outwards = enclosing.iter().rev().filter(|target| target.function == jump.function);
    let target = match label.map_or(Ok(1), str::parse::<usize>) {
        Ok(count) => outwards
            .filter(|target| target.jump_kinds.contains(&jump.kind))
            .nth(count.saturating_sub(1)),
        Err(_) => outwards.find(|target| target.label.as_deref() == label),
    };
    target.map(|target| target.span)
}
