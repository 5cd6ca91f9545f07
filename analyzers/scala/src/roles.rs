//! The node roles and function reach that the optional interfaces need.

use crapgate_sdk::count::{JumpKind, Reach, reach_if};
use crapgate_sdk::syntax::{Role, Site};

pub const ROLES: &[(&str, Role)] = &[
    ("block", Role::List),
    ("indented_block", Role::List),
    ("function_definition", Role::After("=")),
    ("case_clause", Role::After("=>")),
    ("lambda_expression", Role::After("=>")),
    (
        "lambda_expression",
        Role::Choose(|site| if site.parent_kind() == "block" { Role::Clause } else { Role::None }),
    ),
    ("indented_cases", Role::Clause),
    ("end_marker", Role::Suffix),
    ("return_expression", Role::Jump(JumpKind::Return)),
    ("operator_identifier", Role::Choose(choose_operator_role)),
    ("boolean_literal", Role::Truth),
    ("annotation", Role::NoMutation),
    ("type_arguments", Role::NoMutation),
    ("literal_type", Role::NoMutation),
];

/// `===` and `!==` are not mutated: libraries define them, and name the negation differently.
fn choose_operator_role(site: Site) -> Role {
    if matches!(site.text(), "===" | "!==") { Role::Mutates(&[]) } else { Role::None }
}

/// `override` is optional when implementing an abstract method, so any non-private member of a
/// class that inherits counts as overriding.
pub fn compute_reach(site: Site, name: &str) -> Reach {
    let is_member = matches!(site.parent_kind(), "template_body" | "with_template_body");
    let inherits = site.grandparent().is_some_and(|class| {
        class.has("extends_clause")
            || matches!(class.node.kind(), "instance_expression" | "given_definition")
    });
    let is_private = site.has_modifier(&["private"]);
    let is_called_implicitly =
        matches!(name, "main" | "this" | "apply" | "unapply" | "unapplySeq" | "update")
            || !name.ends_with(char::is_alphanumeric)
            || site.has_modifier(&["implicit"]);
    reach_if([
        (Reach::EXPORTED, !is_private && site.function.is_none()),
        (
            Reach::OVERRIDING,
            site.has_modifier(&["override"]) || is_member && inherits && !is_private,
        ),
        (Reach::DECORATED, site.is_annotated()),
        (Reach::ENTRY_POINT, is_called_implicitly),
    ])
}
