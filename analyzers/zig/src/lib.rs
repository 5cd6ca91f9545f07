//! The analyzer for Zig, built on its tree-sitter grammar.

mod roles;

use crapgate_sdk::count::{Event, Reading, Signature, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::Source;
use crapgate_sdk::syntax::{Body, Grammar, Rule, Site, WORDS};
use crapgate_sdk::{Analyzer, strings};

const GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_zig::LANGUAGE.into(),
    rules: &[
        ("function_declaration", Rule::Function(build_signature)),
        ("if_statement", IF),
        ("if_expression", Rule::Choose(choose_if_expression_rule)),
        ("if_type_expression", Rule::Choose(choose_if_expression_rule)),
        ("else_clause", Rule::Else),
        ("for_statement", LOOP),
        ("for_expression", LOOP),
        ("while_statement", LOOP),
        ("while_expression", LOOP),
        ("switch_expression", Rule::Block(Event::Switch, Body::After("{"))),
        ("switch_case", Rule::Choose(choose_prong_rule)),
        ("catch_expression", Rule::Block(Event::Catch, Body::After("catch"))),
        ("break_label", Rule::Count(Event::Jump)),
        ("binary_expression", Rule::Binary),
        ("parenthesized_expression", Rule::Group),
        (
            "call_expression",
            Rule::Call(|call| call.parse_callee(call.field("function")?, &["self."])),
        ),
        ("string", Rule::Literal),
        ("character", Rule::Literal),
        ("comment", Rule::Comment),
    ],
    tokens: &[("try", Rule::Count(Event::Shortcut)), ("orelse", Rule::Count(Event::Shortcut))],
    logical: WORDS,
    keywords: &["fn", "if", "for", "while", "switch", "=>", "catch", "and", "or"],
    roles: roles::ROLES,
    reach: roles::compute_reach,
};

struct Zig;

crapgate_sdk::export_analyzer!(Zig, outline, lexicon, mutation);

impl Analyzer for Zig {
    const NAME: &str = "zig";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "zig".into(),
            analysis_version: 1,
            extensions: strings(&["zig"]),
            shebangs: Vec::new(),
            test_files: strings(&["*_test.zig"]),
            dependency_folders: strings(&["zig-cache", "zig-out"]),
            manifests: strings(&["build.zig.zon"]),
        }]
    }

    fn analyze(source: &Source, wanted: Wanted) -> Reading {
        GRAMMAR.analyze(&source.text, wanted)
    }
}

const IF: Rule = Rule::Block(Event::If, Body::After(")"));
const LOOP: Rule = Rule::Block(Event::Loop, Body::After(")"));

fn build_signature(site: Site) -> Option<Signature> {
    Some(Signature {
        name: site.field("name").map(|name| site.text_of(name)),
        owner: find_container_name(site),
        ..site.signature(site.child("fn")?, site.child("parameters"), site.field("body")?)
    })
}

/// Returns `Cart` for a `function` in `const Cart = struct { ... }`.
fn find_container_name(function: Site<'_>) -> Option<&str> {
    let declaration = function.grandparent()?;
    if declaration.node.kind() != "variable_declaration" {
        return None;
    }
    declaration.child_text("identifier")
}

/// An `if` in a function's signature selects a type, and is not counted.
fn choose_if_expression_rule(site: Site) -> Rule {
    let body = site.function.and_then(|function| function.child_by_field_name("body"));
    if body.is_some_and(|body| site.node.start_byte() < body.start_byte()) {
        Rule::Plain
    } else {
        IF
    }
}

/// The default prong is not counted. It is `else`, or `_` for a non-exhaustive enum.
fn choose_prong_rule(site: Site) -> Rule {
    let is_default = site.has("else") || site.text().starts_with("_ =>");
    if is_default { Rule::Plain } else { Rule::Count(Event::Label) }
}
