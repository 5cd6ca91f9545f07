//! The node roles and function reach that the optional interfaces need.

use crapgate_sdk::count::{JumpKind, Reach, reach_if};
use crapgate_sdk::syntax::{Role, Site};

pub const ROLES: &[(&str, Role)] = &[
    ("compound_statement", Role::List),
    ("colon_block", Role::List),
    ("case_statement", Role::After(":")),
    ("default_statement", Role::After(":")),
    ("named_label_statement", Role::Clause),
    ("named_label_statement", Role::Labelled(find_label)),
    // In PHP, a switch is also a target of `continue`.
    ("switch_statement", Role::Loop),
    ("return_statement", Role::Jump(JumpKind::Return)),
    ("break_statement", Role::JumpTo(JumpKind::Break, |site| site.child_text("integer"))),
    ("continue_statement", Role::JumpTo(JumpKind::Continue, |site| site.child_text("integer"))),
    ("goto_statement", Role::JumpTo(JumpKind::Goto, find_label)),
    ("yield_expression", Role::Jump(JumpKind::Yield)),
    ("<>", Role::Mutates(&["=="])),
    ("boolean", Role::Truth),
    ("attribute", Role::NoMutation),
];

fn find_label(site: Site<'_>) -> Option<&str> {
    site.child_text("name")
}

pub fn compute_reach(site: Site, name: &str) -> Reach {
    let kind = site.node.kind();
    let is_visible_method = kind == "method_declaration" && !site.has_modifier(&["private"]);
    let inherits = site.grandparent().is_some_and(|class| {
        class.has("base_clause") || class.has("class_interface_clause") || class.has("trait")
    });
    reach_if([
        (Reach::EXPORTED, is_visible_method || kind == "function_definition"),
        (
            Reach::OVERRIDING,
            is_visible_method && inherits || site.parent_kind() == "array_element_initializer",
        ),
        (Reach::DECORATED, site.is_annotated()),
        (Reach::ENTRY_POINT, name.starts_with("__") || kind == "property_hook"),
    ])
}
