//! The node roles and function reach that the optional interfaces need.

use crapgate_sdk::count::{JumpKind, Reach, reach_if};
use crapgate_sdk::syntax::{Role, Site};

pub const ROLES: &[(&str, Role)] = &[
    ("block", Role::List),
    ("label_statement", Role::Clause),
    ("label_statement", Role::Labelled(find_label)),
    ("return_statement", Role::Jump(JumpKind::Return)),
    ("break_statement", Role::Jump(JumpKind::Break)),
    ("goto_statement", Role::JumpTo(JumpKind::Goto, find_label)),
    ("==", Role::Mutates(&["~="])),
    ("~=", Role::Mutates(&["=="])),
    ("true", Role::Truth),
    ("false", Role::Truth),
];

fn find_label(site: Site<'_>) -> Option<&str> {
    site.child_text("identifier")
}

/// A function in a table constructor counts as overriding, since it is often a callback that other
/// code looks up.
pub fn compute_reach(site: Site, name: &str) -> Reach {
    let statement = site.grandparent().and_then(Site::parent);
    let is_local = site.has_modifier(&["local"])
        || statement.is_some_and(|statement| statement.has_modifier(&["local"]));
    let is_hidden = is_local || site.function.is_some() || name.is_empty() || name.starts_with('_');
    reach_if([
        (Reach::PUBLIC, !is_hidden),
        (Reach::OVERRIDING, site.parent_kind() == "field"),
        (Reach::ENTRY_POINT, name.starts_with("__")),
    ])
}
