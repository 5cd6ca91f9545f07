//! The analyzer for C#, built on its tree-sitter grammar.

mod directives;
mod roles;

use crapgate_sdk::count::{Event, Reading, SelfCall, Signature, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::Source;
use crapgate_sdk::syntax::{Body, Grammar, Node, Rule, SIGNS_AND_WORDS, Site, span};
use crapgate_sdk::{Analyzer, strings};

const GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_c_sharp::LANGUAGE.into(),
    rules: &[
        ("method_declaration", Rule::Function(|site| site.build_named_signature())),
        ("constructor_declaration", Rule::Function(|site| site.build_named_signature())),
        ("local_function_statement", Rule::Function(|site| site.build_named_signature())),
        ("destructor_declaration", Rule::Function(|site| build_operator_signature(site, "~"))),
        ("operator_declaration", Rule::Function(|site| build_operator_signature(site, "operator"))),
        (
            "conversion_operator_declaration",
            Rule::Function(|site| build_operator_signature(site, "operator")),
        ),
        ("property_declaration", Rule::Function(build_arrow_property_signature)),
        ("indexer_declaration", Rule::Function(build_arrow_property_signature)),
        ("accessor_declaration", Rule::Function(build_accessor_signature)),
        ("class_declaration", Rule::Scope("name")),
        ("struct_declaration", Rule::Scope("name")),
        ("record_declaration", Rule::Scope("name")),
        ("interface_declaration", Rule::Scope("name")),
        ("if_statement", Rule::Block(Event::If, Body::Field("consequence"))),
        ("for_statement", LOOP),
        ("foreach_statement", LOOP),
        ("while_statement", LOOP),
        ("do_statement", LOOP),
        ("catch_clause", Rule::Block(Event::Catch, Body::Whole)),
        ("catch_filter_clause", Rule::Count(Event::If)),
        ("switch_statement", Rule::Block(Event::Switch, Body::Field("body"))),
        ("switch_section", Rule::CountWith(Event::Label, "case")),
        ("switch_expression", Rule::Block(Event::Switch, Body::After("switch"))),
        ("switch_expression_arm", Rule::Choose(choose_arm_rule)),
        ("when_clause", Rule::Count(Event::If)),
        ("conditional_expression", Rule::Conditional),
        ("conditional_access_expression", Rule::Count(Event::Shortcut)),
        ("goto_statement", Rule::Count(Event::Jump)),
        ("binary_expression", Rule::Binary),
        ("and_pattern", Rule::Binary),
        ("or_pattern", Rule::Binary),
        ("parenthesized_expression", Rule::Group),
        ("parenthesized_pattern", Rule::Group),
        (
            "invocation_expression",
            Rule::Call(|call| {
                call.parse_overloaded_callee(
                    call.field("function")?,
                    call.field("arguments")?,
                    &["this."],
                )
            }),
        ),
        ("attribute", Rule::Choose(choose_attribute_rule)),
        ("string_literal", Rule::Literal),
        ("raw_string_literal", Rule::Literal),
        ("interpolated_string_expression", Rule::Template),
        ("comment", Rule::Comment),
    ],
    tokens: &[("??", Rule::Count(Event::Shortcut)), ("??=", Rule::Count(Event::Shortcut))],
    logical: SIGNS_AND_WORDS,
    keywords: &[
        "if", "for", "foreach", "while", "switch", "case", "catch", "when", "=>", "?", "??", "??=",
        "&&", "||",
    ],
    roles: roles::ROLES,
    reach: roles::compute_reach,
};

struct CSharp;

crapgate_sdk::export_analyzer!(CSharp, outline, lexicon, mutation);

impl Analyzer for CSharp {
    const NAME: &str = "csharp";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "csharp".into(),
            analysis_version: 1,
            extensions: strings(&["cs", "csx"]),
            shebangs: strings(&["dotnet-script"]),
            test_files: strings(&["*Test.cs", "*Tests.cs"]),
            dependency_folders: Vec::new(),
            manifests: strings(&[
                "*.csproj",
                "packages.config",
                "packages.lock.json",
                "Directory.Packages.props",
            ]),
        }]
    }

    fn analyze(source: &Source, wanted: Wanted) -> Reading {
        let (patched_source, problems) =
            directives::flatten_conditionals(&source.text, GRAMMAR.keywords);
        let mut reading = GRAMMAR.analyze_patched(&patched_source, wanted);
        reading.analysis.problems.extend(problems);
        reading
    }
}

const LOOP: Rule = Rule::Block(Event::Loop, Body::Field("body"));

/// Builds the signature of an operator or a destructor, whose name extends from `token` to the
/// parameter list: `operator +`, `~Cart`.
fn build_operator_signature<'a>(site: Site<'a>, token: &str) -> Option<Signature<'a>> {
    let (first, parameters) = (site.child(token)?, site.field("parameters")?);
    let relative_offset = |node| (span(node).start - span(site.node).start) as usize;
    let name = site.text()[relative_offset(first)..relative_offset(parameters)].trim_end();
    Some(Signature {
        name: Some(name),
        ..site.signature(first, Some(parameters), site.field("body")?)
    })
}

fn find_property_name(property: Site) -> Option<Node> {
    property.field("name").or_else(|| property.child("this"))
}

fn build_arrow_property_signature(site: Site) -> Option<Signature> {
    let body = site.child("arrow_expression_clause")?;
    Some(site.signature(find_property_name(site)?, site.field("parameters"), body))
}

fn build_accessor_signature(site: Site) -> Option<Signature> {
    Some(Signature {
        owner: find_property_name(site.grandparent()?).map(|name| site.text_of(name)),
        self_call: SelfCall::Never,
        ..site.build_named_signature()?
    })
}

fn choose_arm_rule(site: Site) -> Rule {
    match site.node.child(0) {
        Some(pattern) if site.text_of(pattern) == "_" => Rule::Plain,
        _ => Rule::Count(Event::Label),
    }
}

fn choose_attribute_rule(site: Site) -> Rule {
    let name = site.field("name").map_or("", |name| site.text_of(name));
    if name.contains("ExcludeFromCodeCoverage") { Rule::CoverageIgnore } else { Rule::Plain }
}
