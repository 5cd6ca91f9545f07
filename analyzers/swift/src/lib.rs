//! The analyzer for Swift, built on its tree-sitter grammar.

mod patches;
mod roles;

use crapgate_sdk::count::{Event, Reading, SelfCall, Signature, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::{Source, Span};
use crapgate_sdk::syntax::{Body, Callee, Grammar, Node, Rule, SIGNS, Site, children, span};
use crapgate_sdk::{Analyzer, strings};

const GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_swift::LANGUAGE.into(),
    rules: &[
        ("function_declaration", Rule::Function(build_function_signature)),
        (
            "init_declaration",
            Rule::Function(|site| build_keyword_signature(site, "init", site.field("body")?)),
        ),
        (
            "deinit_declaration",
            Rule::Function(|site| build_keyword_signature(site, "deinit", site.field("body")?)),
        ),
        ("subscript_declaration", Rule::Function(build_subscript_signature)),
        ("property_declaration", Rule::Choose(choose_property_rule)),
        ("computed_getter", Rule::Function(|site| build_accessor_signature(site, "get"))),
        ("computed_setter", Rule::Function(|site| build_accessor_signature(site, "set"))),
        ("computed_modify", Rule::Function(|site| build_accessor_signature(site, "_modify"))),
        ("willset_clause", Rule::Function(|site| build_accessor_signature(site, "willSet"))),
        ("didset_clause", Rule::Function(|site| build_accessor_signature(site, "didSet"))),
        ("class_declaration", Rule::Scope("name")),
        ("if_statement", Rule::Block(Event::If, BRACES)),
        ("guard_statement", Rule::Block(Event::If, Body::After("else"))),
        ("for_statement", Rule::Block(Event::Loop, BRACES)),
        ("while_statement", Rule::Block(Event::Loop, BRACES)),
        ("repeat_while_statement", Rule::Block(Event::Loop, BRACES)),
        ("catch_block", Rule::Block(Event::Catch, BRACES)),
        ("switch_statement", Rule::Block(Event::Switch, BRACES)),
        ("switch_entry", Rule::CountWith(Event::Label, "case")),
        ("where_keyword", Rule::Choose(choose_where_rule)),
        ("ternary_expression", Rule::Conditional),
        ("nil_coalescing_expression", Rule::Count(Event::Shortcut)),
        ("control_transfer_statement", Rule::Choose(choose_jump_rule)),
        ("conjunction_expression", Rule::Binary),
        ("disjunction_expression", Rule::Binary),
        ("tuple_expression", Rule::Group),
        ("call_expression", Rule::Call(parse_callee)),
        ("directive", Rule::Literal),
        ("line_string_literal", Rule::Template),
        ("multi_line_string_literal", Rule::Template),
        ("raw_string_literal", Rule::Template),
        ("comment", Rule::Comment),
        ("multiline_comment", Rule::Comment),
    ],
    tokens: &[("?", Rule::Choose(choose_question_mark_rule))],
    logical: SIGNS,
    keywords: &[
        "func",
        "init",
        "deinit",
        "subscript",
        "if",
        "guard",
        "for",
        "while",
        "switch",
        "case",
        "catch",
        "?",
        "??",
        "&&",
        "||",
    ],
    roles: roles::ROLES,
    reach: roles::compute_reach,
};

struct Swift;

crapgate_sdk::export_analyzer!(Swift, outline, lexicon, mutation);

impl Analyzer for Swift {
    const NAME: &str = "swift";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "swift".into(),
            analysis_version: 1,
            extensions: strings(&["swift"]),
            shebangs: strings(&["swift"]),
            test_files: strings(&["*Tests.swift", "*Test.swift"]),
            dependency_folders: strings(&["Pods", "Carthage"]),
            manifests: strings(&[
                "Package.swift",
                "Package.resolved",
                "Podfile",
                "Podfile.lock",
                "Cartfile",
            ]),
        }]
    }

    fn analyze(source: &Source, wanted: Wanted) -> Reading {
        GRAMMAR.analyze_with_fallback(&source.text, wanted, patches::apply_patches)
    }
}

const BRACES: Body = Body::Between("{", "}");

fn build_function_signature(site: Site) -> Option<Signature> {
    let name = site.text_of(site.field("name")?).trim_matches('`');
    Some(Signature {
        name: Some(name),
        ..build_keyword_signature(site, "func", site.field("body")?)?
    })
}

/// Builds the signature of a function that starts with `keyword`. The grammar has no node for the
/// parameter list, so its span is taken from the parentheses.
fn build_keyword_signature<'a>(site: Site<'a>, keyword: &str, body: Node) -> Option<Signature<'a>> {
    let mut signature = site.signature(site.child(keyword)?, None, body);
    if let (Some(open), Some(close)) = (site.child("("), site.child(")")) {
        signature.parameters = Span::new(span(open).start, span(close).end);
    }
    signature.parameter_count =
        children(site.node).iter().filter(|child| child.kind() == "parameter").count();
    Some(signature)
}

fn build_subscript_signature(site: Site) -> Option<Signature> {
    // A protocol requirement has no implementation.
    if site.parent_kind() == "protocol_body" {
        return None;
    }
    build_keyword_signature(site, "subscript", site.child("computed_property")?)
}

fn choose_property_rule(site: Site) -> Rule {
    match site.field("computed_value") {
        Some(block) if !children(block).iter().any(is_accessor) => {
            Rule::Function(build_implicit_getter_signature)
        }
        Some(_) => Rule::Scope("name"),
        None if site.has("willset_didset_block") => Rule::Scope("name"),
        None => Rule::Plain,
    }
}

fn is_accessor(node: &Node) -> bool {
    node.kind().starts_with("computed_")
}

/// Builds the signature of a computed property that has no `get` keyword.
fn build_implicit_getter_signature(site: Site) -> Option<Signature> {
    let signature = site.signature(site.field("name")?, None, site.field("computed_value")?);
    Some(Signature {
        name: Some("get"),
        owner: signature.name,
        self_call: SelfCall::Never,
        ..signature
    })
}

fn build_accessor_signature<'a>(site: Site<'a>, name: &'static str) -> Option<Signature<'a>> {
    let specifier =
        children(site.node).into_iter().find(|child| child.kind().ends_with("_specifier"));
    let parameter = site.child("simple_identifier");
    Some(Signature {
        name: Some(name),
        self_call: SelfCall::Never,
        parameter_count: usize::from(parameter.is_some()),
        ..site.signature(specifier.or_else(|| site.child(name))?, parameter, site.child("{")?)
    })
}

fn parse_callee(call: Site<'_>) -> Option<Callee<'_>> {
    let arguments = call.node.child(1)?.child(0)?;
    call.parse_overloaded_callee(call.node.child(0)?, arguments, &["self.", "Self."])
}

fn choose_where_rule(site: Site) -> Rule {
    if site.parent_kind() == "switch_entry" { Rule::Count(Event::ArmGuard) } else { Rule::Plain }
}

fn choose_jump_rule(site: Site) -> Rule {
    let is_labelled = (site.has("break") || site.has("continue")) && site.field("result").is_some();
    if is_labelled { Rule::Count(Event::Jump) } else { Rule::Plain }
}

/// Counts `?` only in optional chaining. Elsewhere it is part of a type, a pattern, `try?`, `as?`,
/// `init?` or a conditional operator.
fn choose_question_mark_rule(site: Site) -> Rule {
    match site.parent_kind() {
        "navigation_expression" | "call_expression" | "directly_assignable_expression" => {
            Rule::Count(Event::Shortcut)
        }
        _ => Rule::Plain,
    }
}
