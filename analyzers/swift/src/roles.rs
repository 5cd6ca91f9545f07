//! The node roles and function reach that the optional interfaces need.

use crapgate_sdk::count::{JumpKind, Reach, TokenClass, reach_if};
use crapgate_sdk::syntax::{Role, Site};

pub const ROLES: &[(&str, Role)] = &[
    ("statements", Role::List),
    ("else", Role::Clause),
    ("statement_label", Role::Prefix),
    ("switch_statement", Role::Switch),
    ("lambda_literal", Role::Lambda),
    ("control_transfer_statement", Role::Choose(choose_transfer_role)),
    ("fallthrough", Role::Jump(JumpKind::Goto)),
    ("call_expression", Role::Choose(choose_defer_role)),
    (
        "simple_identifier",
        Role::Choose(|site| {
            if site.text() == "defer" { Role::Class(TokenClass::Syntax) } else { Role::None }
        }),
    ),
    ("comparison_expression", Role::Comparison),
    ("equality_expression", Role::Comparison),
    ("infix_expression", Role::Comparison),
    ("<", Role::ANGLE),
    (">", Role::ANGLE),
    ("boolean_literal", Role::Truth),
    ("attribute", Role::NoMutation),
    ("directive", Role::NoMutation),
];

fn choose_transfer_role(site: Site) -> Role {
    match site.node.child(0).map(|keyword| keyword.kind()) {
        Some("return") => Role::Jump(JumpKind::Return),
        Some("yield") => Role::Jump(JumpKind::Yield),
        Some("break") => Role::JumpTo(JumpKind::Break, find_label),
        Some("continue") => Role::JumpTo(JumpKind::Continue, find_label),
        _ => Role::None,
    }
}

fn find_label(site: Site<'_>) -> Option<&str> {
    site.child_text("simple_identifier")
}

/// The grammar parses `defer` as a call with a trailing closure.
fn choose_defer_role(call: Site) -> Role {
    if call.child_text("simple_identifier") == Some("defer") { Role::Defer } else { Role::None }
}

/// A method can satisfy a protocol with no keyword, and an extension can do so for a type in
/// another file. So a non-private method of an extension, or of a type that inherits, counts as
/// overriding.
pub fn compute_reach(site: Site, name: &str) -> Reach {
    let is_accessor = !site.node.kind().ends_with("_declaration");
    let member = site.grandparent().filter(|_| is_accessor).unwrap_or(site);
    let class = member.grandparent().filter(|class| class.node.kind() == "class_declaration");
    let is_private = member.has_modifier(&["private", "fileprivate"]);
    let in_public_extension =
        class.is_some_and(|class| class.has("extension") && class.has_modifier(&["public"]));
    let is_exported = member.has_modifier(&["public", "open"])
        || in_public_extension && !is_private && !member.has_modifier(&["internal"]);
    let may_conform =
        class.is_some_and(|class| class.has("inheritance_specifier") || class.has("extension"));
    let is_called_implicitly = site.node.kind() != "function_declaration"
        || matches!(name, "main" | "callAsFunction")
        || !name.contains(char::is_alphabetic);
    reach_if([
        (Reach::EXPORTED, is_exported),
        (Reach::OVERRIDING, member.has_modifier(&["override"]) || may_conform && !is_private),
        (Reach::DECORATED, member.is_annotated()),
        (Reach::ENTRY_POINT, is_called_implicitly),
    ])
}
