//! The analyzer for Scala 2 and 3, built on its tree-sitter grammar.

mod roles;

use crapgate_sdk::count::{Event, Reading, Signature, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::{Source, Span};
use crapgate_sdk::syntax::{Body, Grammar, Rule, SIGNS, Site, children, span};
use crapgate_sdk::{Analyzer, strings};

const GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_scala::LANGUAGE.into(),
    rules: &[
        ("function_definition", Rule::Function(build_signature)),
        ("class_definition", Rule::Scope("name")),
        ("object_definition", Rule::Scope("name")),
        ("trait_definition", Rule::Scope("name")),
        ("enum_definition", Rule::Scope("name")),
        ("given_definition", Rule::Scope("name")),
        ("package_object", Rule::Scope("name")),
        ("if_expression", Rule::Block(Event::If, Body::Field("consequence"))),
        ("while_expression", Rule::Block(Event::Loop, Body::Field("body"))),
        ("do_while_expression", Rule::Block(Event::Loop, Body::Field("body"))),
        ("for_expression", Rule::Block(Event::Loop, Body::Field("body"))),
        ("enumerator", Rule::Choose(choose_enumerator_rule)),
        ("guard", Rule::Count(Event::If)),
        ("catch_clause", Rule::Choose(choose_catch_rule)),
        ("case_block", Rule::Choose(choose_case_block_rule)),
        ("indented_cases", Rule::Choose(choose_case_block_rule)),
        ("case_clause", Rule::Choose(choose_case_rule)),
        ("indented_block", Rule::Indented),
        ("infix_expression", Rule::Binary),
        ("parenthesized_expression", Rule::Group),
        (
            "call_expression",
            Rule::Call(|call| call.parse_callee(call.field("function")?, &["this."])),
        ),
        ("string", Rule::Literal),
        ("interpolated_string", Rule::Template),
        ("comment", Rule::Comment),
        ("block_comment", Rule::Comment),
    ],
    tokens: &[],
    logical: SIGNS,
    keywords: &["def", "if", "for", "while", "match", "case", "catch", "<-", "&&", "||"],
    roles: roles::ROLES,
    reach: roles::compute_reach,
};

struct Scala;

crapgate_sdk::export_analyzer!(Scala, outline, lexicon, mutation);

impl Analyzer for Scala {
    const NAME: &str = "scala";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "scala".into(),
            analysis_version: 1,
            extensions: strings(&["scala", "sc"]),
            shebangs: strings(&["scala"]),
            test_files: strings(&["*Spec.scala", "*Suite.scala", "*Test.scala"]),
            dependency_folders: Vec::new(),
            manifests: strings(&["build.sbt", "plugins.sbt", "build.mill"]),
        }]
    }

    fn analyze(source: &Source, wanted: Wanted) -> Reading {
        GRAMMAR.analyze(&source.text, wanted)
    }
}

/// A function may have several parameter lists.
fn build_signature(site: Site) -> Option<Signature> {
    let mut signature = site.signature(site.field("name")?, None, site.field("body")?);
    let mut lists = children(site.node);
    lists.retain(|child| child.kind() == "parameters");
    signature.parameter_count = lists.iter().map(|&list| children(list).len()).sum();
    if let (Some(&first), Some(&last)) = (lists.first(), lists.last()) {
        signature.parameters = Span::new(span(first).start, span(last).end);
    }
    Some(signature)
}

/// Each generator after the first counts as a loop. The `for` itself counts for the first.
fn choose_enumerator_rule(site: Site) -> Rule {
    let is_first = site.parent().is_some_and(|list| list.child("enumerator") == Some(site.node));
    if !is_first && (site.has("<-") || site.has("←")) {
        Rule::Count(Event::Loop)
    } else {
        Rule::Plain
    }
}

/// If a `catch` has a block of cases, `choose_case_rule` counts each case instead.
fn choose_catch_rule(site: Site) -> Rule {
    if site.has("case_block") || site.has("indented_cases") {
        Rule::Plain
    } else {
        Rule::Arm(Some(Event::Catch))
    }
}

/// A block of cases is a switch, both in a `match` and in a function literal, which matches its
/// argument.
fn choose_case_block_rule(site: Site) -> Rule {
    if site.parent_kind() == "catch_clause" { Rule::Plain } else { Rule::Count(Event::Switch) }
}

fn choose_case_rule(site: Site) -> Rule {
    if site.parent().is_some_and(|cases| cases.parent_kind() == "catch_clause") {
        return Rule::Arm(Some(Event::Catch));
    }
    let is_default = site.field("pattern").is_some_and(|pattern| pattern.kind() == "wildcard");
    Rule::Arm((!is_default).then_some(Event::Label))
}
