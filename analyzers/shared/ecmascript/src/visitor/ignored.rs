//! Resolves each node that a coverage directive excludes to its span.

use crapgate_sdk::source::Span;
use oxc_ast::ast::IfStatement;

use super::{Visitor, get_span};
use crate::directives::NodePart;

impl Visitor<'_, '_> {
    /// Excludes `span` from coverage if a directive applies to the whole node at its start.
    #[inline]
    pub(super) fn mark_if_ignored(&mut self, span: Span) {
        self.mark_ignored_parts(span.start, |part| (part == NodePart::Whole).then_some(span));
    }

    pub(super) fn mark_ignored_branches(&mut self, statement: &IfStatement) {
        self.mark_ignored_parts(statement.span.start, |part| match part {
            NodePart::Whole => Some(get_span(statement)),
            NodePart::Then => Some(get_span(&statement.consequent)),
            NodePart::Else => statement.alternate.as_ref().map(get_span),
        });
    }

    /// Removes the `ignored_nodes` up to the offset `start`. For each one that begins exactly
    /// there, excludes the span that `get_part_span` returns from coverage.
    #[inline]
    fn mark_ignored_parts(&mut self, start: u32, get_part_span: impl Fn(NodePart) -> Option<Span>) {
        while let [node, remaining @ ..] = self.ignored_nodes
            && node.start <= start
        {
            if node.start == start
                && let Some(span) = get_part_span(node.part)
            {
                self.counter.ignore_for_coverage(span);
            }
            self.ignored_nodes = remaining;
        }
    }
}
