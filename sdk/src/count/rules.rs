//! The cost of each construct in cyclomatic and cognitive complexity.

use crate::outline::DecisionKind;
use crate::source::Metrics;

/// A construct that adds to a function's complexity.
///
/// Each variant lists what it adds to `ccn_std`, `ccn_mod` and `cognitive`. "Nested" is 1 plus the
/// number of enclosing [`Level::Body`] levels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// `if`, a guard, or a conditional operator: 1, 1, nested.
    If,
    /// `else if`, or any other decision with no nesting penalty: 1, 1, 1.
    ElseIf,
    /// `else`: 0, 0, 1.
    Else,
    /// A loop with a condition: 1, 1, nested.
    Loop,
    /// An exception handler: 1, 1, nested.
    Catch,
    /// A switch whose cases are [`Event::Label`]s: 0, 1, nested.
    Switch,
    /// A `case` label of an [`Event::Switch`]: 1, 0, 0.
    Label,
    /// A switch whose cases are [`Event::Arm`]s: 0, 0, nested.
    Match,
    /// An arm of an [`Event::Match`]: 1, 1, 0.
    Arm,
    /// A loop with no condition: 0, 0, nested.
    EndlessLoop,
    /// A guard whose path is already counted by its arm: 0, 0, nested.
    ArmGuard,
    /// A path with no cognitive cost, such as `??`, `&&=`, Rust's `?` or Python's `finally`: 1, 1,
    /// 0.
    Shortcut,
    /// `goto`, a labelled `break` or `continue`, or direct recursion: 0, 0, 1.
    Jump,
}

#[derive(Clone, Copy)]
pub(super) struct Cost {
    pub ccn_std: u32,
    pub ccn_mod: u32,
    pub cognitive: u32,
}

impl Event {
    #[inline]
    pub(super) fn cost(self, depth: Depth) -> Cost {
        let nested_cost = 1 + depth.cognitive;
        let (ccn_std, ccn_mod, cognitive) = match self {
            Self::If | Self::Loop | Self::Catch => (1, 1, nested_cost),
            Self::ElseIf => (1, 1, 1),
            Self::Else | Self::Jump => (0, 0, 1),
            Self::Switch => (0, 1, nested_cost),
            Self::Label => (1, 0, 0),
            Self::Match | Self::EndlessLoop | Self::ArmGuard => (0, 0, nested_cost),
            Self::Arm | Self::Shortcut => (1, 1, 0),
        };
        Cost { ccn_std, ccn_mod, cognitive }
    }

    #[inline]
    pub(super) fn kind(self) -> DecisionKind {
        match self {
            Self::If | Self::ArmGuard => DecisionKind::If,
            Self::ElseIf => DecisionKind::ElseIf,
            Self::Else => DecisionKind::Else,
            Self::Loop | Self::EndlessLoop => DecisionKind::Loop,
            Self::Catch => DecisionKind::Catch,
            Self::Switch | Self::Match => DecisionKind::Switch,
            Self::Label | Self::Arm => DecisionKind::Label,
            Self::Shortcut => DecisionKind::Shortcut,
            Self::Jump => DecisionKind::Jump,
        }
    }
}

impl Cost {
    #[inline]
    pub(super) fn add_to(self, metrics: &mut Metrics) {
        metrics.ccn_std += self.ccn_std;
        metrics.ccn_mod += self.ccn_mod;
        metrics.cognitive = metrics.cognitive.saturating_add(self.cognitive);
    }
}

/// A kind of nesting level, for [`Counter::enter`](super::Counter::enter).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    /// The body of an `if`, `else`, switch, loop or `catch`.
    Body,
    /// The arms of `a ? b : c`, which raise `nesting` but not the cognitive depth.
    Arms,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Depth {
    cognitive: u32,
    nesting: u32,
}

impl Depth {
    #[inline]
    pub(super) fn enter(&mut self, level: Level, metrics: &mut Metrics) {
        self.cognitive += u32::from(level == Level::Body);
        self.nesting += 1;
        metrics.nesting = metrics.nesting.max(self.nesting);
    }

    #[inline]
    pub(super) fn leave(&mut self, level: Level) {
        self.cognitive -= u32::from(level == Level::Body);
        self.nesting -= 1;
    }
}

/// A binary logical operator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LogicalOperator {
    /// `&&` or `and`.
    And,
    /// `||` or `or`.
    Or,
    /// Exclusive or. It always adds to `cognitive`, and does not interrupt a [`LogicalRun`].
    Xor,
}

/// Tracks the previous operator of one logical expression, since a sequence of equal operators adds
/// only 1 to `cognitive`.
///
/// A parenthesized operand shares the run. Any other operand, such as a negated group or a call,
/// needs a new one from [`LogicalRun::default`].
#[derive(Clone, Copy, Default)]
pub struct LogicalRun(Option<LogicalOperator>);

impl LogicalRun {
    /// Appends `operator` to the run, and returns the event that has its cost.
    pub(super) fn push_operator(&mut self, operator: LogicalOperator) -> Event {
        let is_repeat =
            operator != LogicalOperator::Xor && self.0.replace(operator) == Some(operator);
        if is_repeat { Event::Shortcut } else { Event::ElseIf }
    }
}
