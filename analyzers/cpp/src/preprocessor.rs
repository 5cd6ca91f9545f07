//! Keeps brackets matched across the branches of an `#if`.
//!
//! Two branches often open or close the same bracket. Only the first branch that changes the stack
//! of open brackets is allowed to. Each later branch is *isolated*: a bracket that has no match
//! within that branch becomes an ordinary token.

use crapgate_braces::BracketMatcher;

/// An `#if` whose `#endif` has not been read yet.
struct Conditional {
    /// The index of the innermost open bracket at the `#if`.
    innermost_bracket: Option<usize>,
    /// Whether the current branch must leave the stack of open brackets unchanged.
    is_isolated: bool,
    /// Whether the current branch is that of an `#if 0`.
    is_disabled: bool,
    /// The matcher's `locked_count` at the `#if`, which is restored after each branch.
    outer_locked_count: Option<usize>,
}

#[derive(Default)]
pub struct ConditionalStack {
    conditionals: Vec<Conditional>,
}

impl ConditionalStack {
    /// Handles an `#if`. A disabled branch may contain any text, so it is isolated.
    pub fn start_conditional(&mut self, is_disabled: bool, matcher: &mut BracketMatcher) {
        self.conditionals.push(Conditional {
            innermost_bracket: matcher.open_brackets().last().copied(),
            is_isolated: is_disabled,
            is_disabled,
            outer_locked_count: matcher.locked_count,
        });
        if is_disabled {
            matcher.locked_count = Some(matcher.open_brackets().len());
        }
    }

    /// Handles an `#elif` or an `#else`.
    pub fn start_next_branch(&mut self, matcher: &mut BracketMatcher) {
        let Some(conditional) = self.conditionals.last_mut() else { return };
        conditional.end_branch(matcher);
        let brackets_changed =
            matcher.open_brackets().last().copied() != conditional.innermost_bracket;
        conditional.is_isolated =
            !conditional.is_disabled && (conditional.is_isolated || brackets_changed);
        conditional.is_disabled = false;
        if conditional.is_isolated {
            matcher.locked_count = Some(matcher.open_brackets().len());
        }
    }

    /// Handles an `#endif`.
    pub fn end_conditional(&mut self, matcher: &mut BracketMatcher) {
        if let Some(conditional) = self.conditionals.pop() {
            conditional.end_branch(matcher);
        }
    }
}

impl Conditional {
    fn end_branch(&self, matcher: &mut BracketMatcher) {
        if self.is_isolated {
            matcher.discard_unlocked_brackets();
        }
        matcher.locked_count = self.outer_locked_count;
    }
}
