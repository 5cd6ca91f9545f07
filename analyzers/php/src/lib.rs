//! The analyzer for PHP, built on its tree-sitter grammar.

mod roles;

use crapgate_sdk::count::{Event, Reading, SelfCall, Signature, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::Source;
use crapgate_sdk::syntax::{Body, Grammar, Rule, SIGNS_AND_WORDS, Site};
use crapgate_sdk::{Analyzer, strings};

const GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_php::LANGUAGE_PHP.into(),
    rules: &[
        ("function_definition", Rule::Function(|site| build_signature(site, SelfCall::Bare))),
        ("method_declaration", Rule::Function(|site| build_signature(site, SelfCall::OnReceiver))),
        ("anonymous_function", Rule::Function(build_closure_signature)),
        ("arrow_function", Rule::Function(build_closure_signature)),
        ("property_hook", Rule::Function(build_hook_signature)),
        ("class_declaration", Rule::Scope("name")),
        ("trait_declaration", Rule::Scope("name")),
        ("enum_declaration", Rule::Scope("name")),
        ("if_statement", Rule::Block(Event::If, Body::Field("body"))),
        ("else_if_clause", Rule::Block(Event::ElseIf, Body::Field("body"))),
        ("else_clause", Rule::Else),
        ("for_statement", LOOP),
        ("foreach_statement", LOOP),
        ("while_statement", Rule::Block(Event::Loop, Body::Field("body"))),
        ("do_statement", Rule::Block(Event::Loop, Body::Field("body"))),
        ("catch_clause", Rule::Block(Event::Catch, Body::Field("body"))),
        ("switch_statement", Rule::Block(Event::Switch, Body::Field("body"))),
        ("match_expression", Rule::Block(Event::Switch, Body::Field("body"))),
        ("case_statement", Rule::Count(Event::Label)),
        ("match_conditional_expression", Rule::Count(Event::Label)),
        ("conditional_expression", Rule::Conditional),
        ("goto_statement", Rule::Count(Event::Jump)),
        ("break_statement", Rule::CountWith(Event::Jump, "integer")),
        ("continue_statement", Rule::CountWith(Event::Jump, "integer")),
        ("binary_expression", Rule::Binary),
        ("parenthesized_expression", Rule::Group),
        (
            "function_call_expression",
            Rule::Call(|call| call.parse_callee(call.field("function")?, &[])),
        ),
        ("member_call_expression", METHOD_CALL),
        ("scoped_call_expression", METHOD_CALL),
        ("string", Rule::Literal),
        ("nowdoc", Rule::Literal),
        ("encapsed_string", Rule::Template),
        ("heredoc", Rule::Template),
        ("heredoc_body", Rule::Template),
        ("comment", Rule::Choose(choose_comment_rule)),
    ],
    tokens: &[
        ("??", Rule::Count(Event::Shortcut)),
        ("??=", Rule::Count(Event::Shortcut)),
        ("?->", Rule::Count(Event::Shortcut)),
    ],
    logical: SIGNS_AND_WORDS,
    keywords: &[
        "function", "fn", "if", "elseif", "for", "foreach", "while", "switch", "match", "case",
        "catch", "?", "??", "??=", "?->", "&&", "||", "and", "or",
    ],
    roles: roles::ROLES,
    reach: roles::compute_reach,
};

struct Php;

crapgate_sdk::export_analyzer!(Php, outline, lexicon, mutation);

impl Analyzer for Php {
    const NAME: &str = "php";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "php".into(),
            analysis_version: 1,
            extensions: strings(&["php", "phtml"]),
            shebangs: strings(&["php"]),
            test_files: strings(&["*Test.php"]),
            dependency_folders: strings(&["vendor"]),
            manifests: strings(&["composer.json", "composer.lock"]),
        }]
    }

    fn analyze(source: &Source, wanted: Wanted) -> Reading {
        GRAMMAR.analyze(&source.text, wanted)
    }
}

const LOOP: Rule = Rule::Block(Event::Loop, Body::After(")"));

const METHOD_CALL: Rule =
    Rule::Call(|call| call.parse_callee(call.field("name")?, &["$this->", "self::", "static::"]));

fn build_signature(site: Site, self_call: SelfCall) -> Option<Signature> {
    Some(Signature { self_call, ..site.build_named_signature()? })
}

fn build_closure_signature(site: Site) -> Option<Signature> {
    let keyword = site.child("function").or_else(|| site.child("fn"))?;
    let signature = site.signature(keyword, site.field("parameters"), site.field("body")?);
    Some(Signature { name: find_assigned_name(site), self_call: SelfCall::Never, ..signature })
}

/// Returns the variable, property or array key that `closure` is assigned to.
fn find_assigned_name(closure: Site<'_>) -> Option<&str> {
    let parent = closure.parent()?;
    let target = match parent.node.kind() {
        "assignment_expression" => parent.field("left")?,
        "array_element_initializer" => parent.node.named_child(0)?,
        _ => return None,
    };
    let target = target.child_by_field_name("name").unwrap_or(target);
    let name = closure.text_of(target).trim_start_matches('$').trim_matches(['\'', '"']);
    let is_identifier =
        name.chars().all(|character| character.is_alphanumeric() || character == '_');
    (is_identifier && !name.is_empty()).then_some(name)
}

fn build_hook_signature(site: Site) -> Option<Signature> {
    let property = site.grandparent()?;
    let variable = property.child("property_element").and_then(|element| element.named_child(0));
    let owner = variable.or_else(|| property.field("name"));
    Some(Signature {
        owner: owner.map(|owner| site.text_of(owner).trim_start_matches('$')),
        self_call: SelfCall::Never,
        ..site.signature(site.child("name")?, site.field("parameters"), site.field("body")?)
    })
}

/// `@codeCoverageIgnore` in a doc comment, with no `Start` or `End` suffix, excludes the next
/// declaration.
fn choose_comment_rule(site: Site) -> Rule {
    let mut pragma_suffixes = site.text().split("@codeCoverageIgnore").skip(1);
    let ignores_next = site.text().starts_with("/**")
        && pragma_suffixes.any(|rest| !rest.starts_with(char::is_alphabetic));
    if ignores_next { Rule::CoverageIgnoreNext } else { Rule::Comment }
}
