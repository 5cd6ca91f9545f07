//! The node roles and function reach that the optional interfaces need.

use crapgate_sdk::count::{JumpKind, Reach, TokenClass, reach_if};
use crapgate_sdk::syntax::{Role, Site};

pub const ROLES: &[(&str, Role)] = &[
    ("block", Role::List),
    ("switch_case", Role::After("=>")),
    ("block_expression", Role::Clause),
    ("payload", Role::Clause),
    ("labeled_statement", Role::Choose(choose_labeled_statement_role)),
    ("labeled_statement", Role::Labelled(|site| site.child_text("block_label"))),
    ("labeled_type_expression", Role::Labelled(|site| site.child_text("block_label"))),
    ("block_expression", Role::Labelled(|site| site.child_text("block_label"))),
    ("switch_expression", Role::Labelled(|site| site.child_text("block_label"))),
    ("for_expression", Role::Labelled(|site| site.child_text("block_label"))),
    ("while_expression", Role::Labelled(|site| site.child_text("block_label"))),
    ("return_expression", Role::Jump(JumpKind::Return)),
    ("try_expression", Role::Jump(JumpKind::Return)),
    ("break_expression", Role::JumpTo(JumpKind::Break, |site| site.child_text("break_label"))),
    (
        "continue_expression",
        Role::JumpTo(JumpKind::Continue, |site| site.child_text("break_label")),
    ),
    ("defer_statement", Role::Defer),
    ("errdefer_statement", Role::Defer),
    ("boolean", Role::Truth),
    ("multiline_string", Role::Class(TokenClass::Literal)),
];

/// The grammar wraps the block of an `else` in a `labeled_statement`, which is not a separate
/// statement.
fn choose_labeled_statement_role(site: Site) -> Role {
    if site.parent_kind() == "else_clause" && site.has("block") { Role::Clause } else { Role::None }
}

pub fn compute_reach(site: Site, name: &str) -> Reach {
    reach_if([
        (Reach::EXPORTED, site.has_modifier(&["pub", "export"])),
        (Reach::ENTRY_POINT, matches!(name, "main" | "panic" | "_start")),
    ])
}
