//! The analyzer for Kotlin, built on its tree-sitter grammar.

mod patches;
mod roles;

use crapgate_sdk::count::{Event, Reading, SelfCall, Signature, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::Source;
use crapgate_sdk::syntax::{Body, Grammar, Rule, SIGNS, Site};
use crapgate_sdk::{Analyzer, strings};

const GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_kotlin_ng::LANGUAGE.into(),
    rules: &[
        ("function_declaration", Rule::Function(build_function_signature)),
        ("secondary_constructor", Rule::Function(build_constructor_signature)),
        ("getter", Rule::Function(|site| build_accessor_signature(site, "get"))),
        ("setter", Rule::Function(|site| build_accessor_signature(site, "set"))),
        ("class_declaration", Rule::Scope("name")),
        ("object_declaration", Rule::Scope("name")),
        ("if_expression", Rule::Block(Event::If, Body::After(")"))),
        ("for_statement", Rule::Block(Event::Loop, Body::After(")"))),
        ("while_statement", Rule::Block(Event::Loop, Body::After(")"))),
        ("do_while_statement", Rule::Block(Event::Loop, Body::Between("do", "while"))),
        ("catch_block", Rule::Block(Event::Catch, Body::After(")"))),
        ("when_expression", Rule::Block(Event::Switch, Body::After("{"))),
        ("when_entry", Rule::Choose(choose_when_entry_rule)),
        ("label", Rule::Choose(choose_label_rule)),
        ("binary_expression", Rule::Binary),
        ("parenthesized_expression", Rule::Group),
        ("call_expression", Rule::Choose(choose_call_rule)),
        ("annotation", Rule::Choose(choose_annotation_rule)),
        ("string_literal", Rule::Template),
        ("multiline_string_literal", Rule::Template),
        ("line_comment", Rule::Comment),
        ("block_comment", Rule::Comment),
    ],
    tokens: &[
        ("?:", Rule::Count(Event::Shortcut)),
        ("?.", Rule::Count(Event::Shortcut)),
        (",", Rule::Choose(choose_comma_rule)),
    ],
    logical: SIGNS,
    keywords: &[
        "fun",
        "constructor",
        "if",
        "for",
        "while",
        "when",
        "catch",
        "->",
        "?:",
        "?.",
        "&&",
        "||",
    ],
    roles: roles::ROLES,
    reach: roles::compute_reach,
};

struct Kotlin;

crapgate_sdk::export_analyzer!(Kotlin, outline, lexicon, mutation);

impl Analyzer for Kotlin {
    const NAME: &str = "kotlin";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "kotlin".into(),
            analysis_version: 1,
            extensions: strings(&["kt", "kts"]),
            shebangs: strings(&["kotlin"]),
            test_files: strings(&["*Test.kt", "*Tests.kt"]),
            dependency_folders: Vec::new(),
            manifests: strings(&["build.gradle.kts", "settings.gradle.kts"]),
        }]
    }

    fn analyze(source: &Source, wanted: Wanted) -> Reading {
        GRAMMAR.analyze_with_fallback(&source.text, wanted, patches::apply_patches)
    }
}

fn build_function_signature(site: Site) -> Option<Signature> {
    let parameters = site.child("function_value_parameters");
    let signature = site.signature(site.field("name")?, parameters, site.child("function_body")?);
    Some(Signature { name: signature.name.map(|name| name.trim_matches('`')), ..signature })
}

fn build_constructor_signature(site: Site) -> Option<Signature> {
    let parameters = site.child("function_value_parameters");
    Some(site.signature(site.child("constructor")?, parameters, site.child("block")?))
}

fn build_accessor_signature<'a>(site: Site<'a>, keyword: &str) -> Option<Signature<'a>> {
    let variable = site.parent()?.child("variable_declaration");
    let parameter = site.child("identifier");
    Some(Signature {
        owner: variable.and_then(|variable| variable.named_child(0)).map(|name| site.text_of(name)),
        self_call: SelfCall::Never,
        parameter_count: usize::from(parameter.is_some()),
        ..site.signature(site.child(keyword)?, parameter, site.child("function_body")?)
    })
}

fn choose_when_entry_rule(site: Site) -> Rule {
    if site.text().starts_with("else ") || site.has("else") {
        Rule::Plain
    } else {
        Rule::Count(Event::Label)
    }
}

/// A comma token whose original text is not a comma was patched in for the `if` of a `when` guard.
fn choose_comma_rule(site: Site) -> Rule {
    if site.text() == "," { Rule::Plain } else { Rule::Count(Event::If) }
}

/// The grammar parses a loop after an annotation as a call.
fn choose_call_rule(site: Site) -> Rule {
    match site.node.child(0).map(|callee| site.text_of(callee)) {
        Some("for" | "while") => Rule::Count(Event::Loop),
        _ => Rule::Call(|call| {
            call.parse_overloaded_callee(
                call.node.child(0)?,
                call.child("value_arguments")?,
                &["this."],
            )
        }),
    }
}

/// The grammar parses `break@outer` as the label `break@` followed by an identifier.
fn choose_label_rule(site: Site) -> Rule {
    if matches!(site.text(), "break@" | "continue@") {
        Rule::Count(Event::Jump)
    } else {
        Rule::Plain
    }
}

/// JaCoCo excludes a declaration that has an annotation with `Generated` in its name.
fn choose_annotation_rule(site: Site) -> Rule {
    let name = site.text().split('(').next().unwrap_or_default();
    if name.contains("Generated") && site.parent_kind() == "modifiers" {
        Rule::CoverageIgnore
    } else {
        Rule::Plain
    }
}
