//! The node roles and function reach that the optional interfaces need.

use crapgate_sdk::count::{JumpKind, Reach, TokenClass, reach_if};
use crapgate_sdk::syntax::{Role, Site};

pub const ROLES: &[(&str, Role)] = &[
    ("block", Role::List),
    ("lambda_literal", Role::List),
    ("function_body", Role::After("=")),
    ("when_entry", Role::After("->")),
    ("lambda_parameters", Role::Clause),
    ("anonymous_function", Role::Lambda),
    ("lambda_literal", Role::Labelled(find_lambda_label)),
    ("for_statement", Role::Labelled(|site| site.child_text("label"))),
    ("while_statement", Role::Labelled(|site| site.child_text("label"))),
    ("do_while_statement", Role::Labelled(|site| site.child_text("label"))),
    ("labeled_expression", Role::Labelled(|site| site.child_text("label"))),
    (
        "return_expression",
        Role::JumpTo(JumpKind::Return, |site| Some(site.text_of(site.field("label")?))),
    ),
    ("labeled_expression", Role::Choose(choose_labelled_jump_role)),
    // The grammar parses these keywords as identifiers.
    ("identifier", Role::Choose(choose_keyword_role)),
    ("identifier", Role::Choose(choose_unlabelled_jump_role)),
    ("<", Role::ANGLE),
    (">", Role::ANGLE),
    ("annotation", Role::NoMutation),
    ("string_content", Role::Interpolated),
];

/// Returns the label that a `return@label` uses to leave `lambda`: its explicit label, or else the
/// name of the function that it is passed to. An unlabelled `return` leaves the enclosing function.
fn find_lambda_label(lambda: Site<'_>) -> Option<&str> {
    let parent = lambda.parent()?;
    parent.child_text("label").or_else(|| {
        let mut callee = parent.parent()?.node;
        while callee.kind() == "call_expression" {
            callee = callee.child(0)?;
        }
        lambda.text_of(callee).rsplit(['.', ' ', '\n']).next()
    })
}

fn choose_labelled_jump_role(site: Site) -> Role {
    match site.child_text("label") {
        Some("break@") => Role::JumpTo(JumpKind::Break, |site| site.child_text("identifier")),
        Some("continue@") => Role::JumpTo(JumpKind::Continue, |site| site.child_text("identifier")),
        _ => Role::None,
    }
}

fn choose_keyword_role(site: Site) -> Role {
    match site.text() {
        "true" | "false" => Role::Truth,
        "null" | "break" | "continue" => Role::Class(TokenClass::Syntax),
        _ => Role::None,
    }
}

fn choose_unlabelled_jump_role(site: Site) -> Role {
    match site.text() {
        "break" => Role::Jump(JumpKind::Break),
        "continue" => Role::Jump(JumpKind::Continue),
        _ => Role::None,
    }
}

pub fn compute_reach(site: Site, name: &str) -> Reach {
    let is_accessor = matches!(site.node.kind(), "getter" | "setter");
    let member = site.parent().filter(|_| is_accessor).unwrap_or(site);
    let is_hidden = [site, member].iter().any(|part| part.has_modifier(&["private", "internal"]));
    let is_function = site.node.kind() == "function_declaration";
    reach_if([
        (Reach::EXPORTED, !is_hidden && site.function.is_none()),
        (Reach::OVERRIDING, member.has_modifier(&["override", "actual"])),
        (Reach::DECORATED, member.is_annotated() || follows_annotation(member)),
        (Reach::ENTRY_POINT, !is_function || name == "main" || site.has_modifier(&["operator"])),
    ])
}

/// Checks the previous line of the original text, since the grammar may parse an annotation as a
/// separate node and `blank_annotations` may have removed it.
fn follows_annotation(site: Site) -> bool {
    let line = site.text_before().trim_end().rsplit('\n').next().unwrap_or_default();
    line.trim_start().starts_with('@') && !line.contains(['{', '}'])
}
