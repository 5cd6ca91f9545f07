//! The node roles and function reach that the optional interfaces need.

use crapgate_sdk::count::{JumpKind, Reach, reach_if};
use crapgate_sdk::syntax::{Role, Site};

pub const ROLES: &[(&str, Role)] = &[
    ("block", Role::List),
    ("switch_section", Role::After(":")),
    ("switch_statement", Role::Switch),
    ("lambda_expression", Role::Lambda),
    ("anonymous_method_expression", Role::Lambda),
    ("labeled_statement", Role::Labelled(find_label)),
    ("return_statement", Role::Jump(JumpKind::Return)),
    ("break_statement", Role::Jump(JumpKind::Break)),
    ("continue_statement", Role::Jump(JumpKind::Continue)),
    (
        "goto_statement",
        Role::JumpTo(JumpKind::Goto, |site| find_label(site).filter(|_| !site.has("case"))),
    ),
    ("yield_statement", Role::Jump(JumpKind::Yield)),
    (
        "local_declaration_statement",
        Role::Choose(|site| if site.has("using") { Role::Defer } else { Role::None }),
    ),
    ("relational_pattern", Role::Comparison),
    ("boolean_literal", Role::Truth),
    ("attribute", Role::NoMutation),
];

fn find_label(site: Site<'_>) -> Option<&str> {
    site.child_text("identifier")
}

/// A public method can implement an interface with no keyword, so it counts as overriding if its
/// class has a base list or is partial.
pub fn compute_reach(site: Site, name: &str) -> Reach {
    let kind = site.node.kind();
    let member = site.grandparent().filter(|_| kind == "accessor_declaration").unwrap_or(site);
    let class = member.grandparent();
    let in_interface = class.is_some_and(|class| class.node.kind() == "interface_declaration");
    let is_visible = in_interface || member.has_modifier(&["public", "protected"]);
    let may_implement = member.has_modifier(&["public"])
        && !member.has_modifier(&["static"])
        && class.is_some_and(|class| class.has("base_list") || class.has_modifier(&["partial"]));
    let overrides =
        member.has_modifier(&["override", "partial"]) || member.has("explicit_interface_specifier");
    let is_called_by_name = matches!(kind, "method_declaration" | "local_function_statement")
        && !matches!(name, "Main" | "Dispose" | "Deconstruct" | "GetEnumerator" | "GetAwaiter");
    reach_if([
        (
            Reach::EXPORTED,
            is_visible && !site.has_modifier(&["private"]) && !member.has_modifier(&["private"]),
        ),
        (Reach::OVERRIDING, overrides || may_implement),
        (Reach::DECORATED, member.is_annotated()),
        (Reach::ENTRY_POINT, !is_called_by_name),
    ])
}
