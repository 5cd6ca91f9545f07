//! The node roles and function reach that the optional interfaces need.

use crapgate_sdk::count::{JumpKind, Reach, reach_if};
use crapgate_sdk::syntax::{Role, Site, children};

pub const ROLES: &[(&str, Role)] = &[
    ("body_statement", Role::List),
    ("block_body", Role::List),
    ("begin", Role::List),
    ("then", Role::List),
    ("else", Role::List),
    ("ensure", Role::List),
    ("do", Role::List),
    ("method", Role::After("=")),
    ("singleton_method", Role::After("=")),
    ("rescue", Role::Clause),
    ("else", Role::Clause),
    ("ensure", Role::Clause),
    ("heredoc_body", Role::Suffix),
    // A block is the target of `next` and `break`, but `return` leaves the enclosing method.
    ("block", Role::Loop),
    ("do_block", Role::Loop),
    ("lambda", Role::Lambda),
    (
        "call",
        Role::Choose(|call| {
            if call.child_text("identifier") == Some("lambda") { Role::Lambda } else { Role::None }
        }),
    ),
    ("return", Role::Jump(JumpKind::Return)),
    ("break", Role::Jump(JumpKind::Break)),
    ("next", Role::Jump(JumpKind::Continue)),
    ("redo", Role::Jump(JumpKind::Continue)),
    // No target has these labels, so the jumps resolve to the method.
    ("retry", Role::JumpTo(JumpKind::Goto, |_| Some("retry"))),
    ("yield", Role::JumpTo(JumpKind::Yield, |_| Some("yield"))),
    ("===", Role::Mutates(&[])),
    ("true", Role::Truth),
    ("false", Role::Truth),
];

const IMPLICITLY_CALLED_METHODS: &[&str] = &[
    "initialize",
    "initialize_copy",
    "method_missing",
    "respond_to_missing?",
    "included",
    "extended",
    "inherited",
    "prepended",
    "to_s",
    "to_str",
    "to_proc",
    "inspect",
    "hash",
    "eql?",
    "each",
    "call",
    "coerce",
];

pub fn compute_reach(site: Site, name: &str) -> Reach {
    // The call that has this definition as its argument, as in `private def total`.
    let wrapper = site.grandparent().filter(|_| site.parent_kind() == "argument_list");
    let member = wrapper.unwrap_or(site);
    let wrapper_name = wrapper.and_then(|call| call.child_text("identifier"));
    let is_private = wrapper_name.or_else(|| find_section_visibility(site)) == Some("private");
    let inherits = member
        .grandparent()
        .is_some_and(|class| class.has("superclass") || follows_include(member));
    let is_operator = name.ends_with('=') || !name.contains(char::is_alphabetic);
    reach_if([
        (Reach::PUBLIC, !is_private && !name.starts_with('_') && site.function.is_none()),
        (Reach::OVERRIDING, inherits),
        (Reach::DECORATED, wrapper_name.is_some_and(|name| !is_visibility(name))),
        (Reach::ENTRY_POINT, is_operator || IMPLICITLY_CALLED_METHODS.contains(&name)),
    ])
}

fn is_visibility(name: &str) -> bool {
    matches!(name, "private" | "protected" | "public")
}

/// Returns the text of each statement before `member` in the body of its class.
fn list_preceding_statements(member: Site<'_>) -> impl DoubleEndedIterator<Item = &str> {
    let body = member.parent().filter(|body| body.node.kind() == "body_statement");
    let mut members = body.map_or_default(|body| children(body.node));
    members.retain(|sibling| sibling.start_byte() < member.node.start_byte());
    members.into_iter().map(move |sibling| member.text_of(sibling))
}

/// Returns the last bare `private`, `protected` or `public` before `method`. Those do not apply to
/// a singleton method.
fn find_section_visibility(method: Site<'_>) -> Option<&str> {
    list_preceding_statements(method)
        .rfind(|name| is_visibility(name))
        .filter(|_| method.node.kind() == "method")
}

fn follows_include(member: Site) -> bool {
    list_preceding_statements(member).any(|statement| statement.starts_with("include "))
}
