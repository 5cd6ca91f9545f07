//! The part of a file's outline that belongs to one function.

use crapgate_core::lines::LineIndex;
use crapgate_core::syntax::{Decision, DecisionKind, Jump, JumpKind, Outline, Statement};

/// Each list is sorted by offset, and excludes the items of nested functions.
pub(super) struct FunctionOutline<'a> {
    pub lines: &'a LineIndex,
    pub decisions: Vec<&'a Decision>,
    pub statements: Vec<&'a Statement>,
    pub jumps: Vec<&'a Jump>,
    /// The `goto`s among `jumps`. No other jump can enter a statement from outside.
    pub gotos: Vec<&'a Jump>,
}

impl<'a> FunctionOutline<'a> {
    pub fn new(outline: &'a Outline, function_index: usize, lines: &'a LineIndex) -> Self {
        let index = function_index as u32;
        let jumps: Vec<&Jump> =
            outline.jumps.iter().filter(|jump| jump.function == index).collect();
        Self {
            lines,
            decisions: outline.decisions.iter().filter(|item| item.function == index).collect(),
            statements: outline.statements.iter().filter(|item| item.function == index).collect(),
            gotos: jumps.iter().copied().filter(|jump| jump.kind == JumpKind::Goto).collect(),
            jumps,
        }
    }

    /// Returns the line of the first statement in the body of `decision`, if it has a body.
    pub fn find_body_line(&self, decision: &Decision) -> Option<u32> {
        use DecisionKind::{Jump, Logical, Shortcut, Switch};
        if matches!(decision.kind, Logical | Shortcut | Jump | Switch) {
            return None;
        }
        let next_index =
            self.statements.partition_point(|statement| statement.span.start <= decision.at);
        let enclosing = self.statements[..next_index]
            .iter()
            .rfind(|statement| decision.at < statement.span.end)?;
        let next = self.statements.get(next_index)?;
        (next.span.start < enclosing.span.end).then(|| self.lines.get_line(next.span.start))
    }
}
