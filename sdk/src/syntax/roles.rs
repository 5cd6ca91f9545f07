//! The roles of node kinds in the optional interfaces.

use super::{Site, span};
use crate::count::{JumpKind, TokenClass};

/// Returns the label of a jump or of a jump target.
type LabelFinder = for<'a> fn(Site<'a>) -> Option<&'a str>;

/// What a kind of node contributes to the optional interfaces.
///
/// Two cases need no role: a [`Rule::Block`](super::Rule::Block) loop is a jump target, and the
/// body of an `if` or a loop is a statement.
#[derive(Clone, Copy)]
pub enum Role {
    /// No role. Return it from a [`Role::Choose`] callback.
    None,
    /// The callback selects the role for each node.
    Choose(fn(Site) -> Role),
    /// Its named children are statements.
    List,
    /// Its named children after the given token are statements, as in a switch arm or `=
    /// expression`.
    After(&'static str),
    /// Never a statement, even in a statement list.
    Clause,
    /// A label that is part of the statement after it.
    Prefix,
    /// Part of the statement before it.
    Suffix,
    /// The target of `break` and `continue`.
    Loop,
    /// The target of `break`.
    Switch,
    /// The target of `return`, `yield` and `defer`.
    Lambda,
    /// The target of jumps with the label that the callback returns.
    Labelled(LabelFinder),
    /// A jump with no label.
    Jump(JumpKind),
    /// A jump with the label that the callback returns, if any.
    JumpTo(JumpKind, LabelFinder),
    /// A statement that runs when the enclosing block ends.
    Defer,
    /// Contains a comparison operator, although its rule is not `Rule::Binary`.
    Comparison,
    /// An operator with the given replacements in place of the defaults. An empty list disables its
    /// mutation.
    Mutates(&'static [&'static str]),
    /// A boolean literal.
    Truth,
    /// A type or an annotation, which contains no mutation sites.
    NoMutation,
    /// A token whose class cannot be inferred from its kind.
    Class(TokenClass),
    /// String content in which `$name` is a variable.
    Interpolated,
}

impl Role {
    /// The role of `<` and `>` in a grammar that may parse type arguments as comparisons. The
    /// operator is mutated only if it has whitespace on both sides.
    pub const ANGLE: Self = Self::Choose(|site| {
        let after = &site.source[span(site.node).end as usize..];
        let is_spaced = site.text_before().ends_with(' ') && after.starts_with([' ', '\n']);
        if is_spaced { Self::None } else { Self::Mutates(&[]) }
    });
}
