//! The analyzer for Ruby, built on its tree-sitter grammar.

mod roles;

use crapgate_sdk::count::{Event, Reading, Signature, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::{Source, Traits};
use crapgate_sdk::syntax::{Body, Grammar, Rule, SIGNS_AND_WORDS, Site};
use crapgate_sdk::{Analyzer, strings};

const GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_ruby::LANGUAGE.into(),
    rules: &[
        ("method", Rule::Function(build_signature)),
        ("singleton_method", Rule::Function(build_signature)),
        ("class", Rule::Scope("name")),
        ("module", Rule::Scope("name")),
        ("if", Rule::Block(Event::If, Body::Field("consequence"))),
        ("unless", Rule::Block(Event::If, Body::Field("consequence"))),
        ("elsif", Rule::Block(Event::ElseIf, Body::Field("consequence"))),
        ("else", Rule::Choose(choose_else_rule)),
        ("if_modifier", Rule::Block(Event::If, Body::Field("body"))),
        ("unless_modifier", Rule::Block(Event::If, Body::Field("body"))),
        ("for", LOOP),
        ("while", LOOP),
        ("until", LOOP),
        ("while_modifier", LOOP),
        ("until_modifier", LOOP),
        ("rescue", Rule::Block(Event::Catch, Body::Whole)),
        ("rescue_modifier", Rule::Block(Event::Catch, Body::Field("handler"))),
        ("case", Rule::Count(Event::Switch)),
        ("case_match", Rule::Count(Event::Switch)),
        ("when", Rule::Arm(Some(Event::Label))),
        ("in_clause", Rule::Arm(Some(Event::Label))),
        ("if_guard", Rule::Count(Event::If)),
        ("unless_guard", Rule::Count(Event::If)),
        ("conditional", Rule::Conditional),
        ("binary", Rule::Binary),
        ("parenthesized_statements", Rule::Group),
        ("call", Rule::Call(|call| call.parse_callee(call.field("method")?, &["self."]))),
        ("string", Rule::Template),
        ("regex", Rule::Template),
        ("heredoc_body", Rule::Template),
        ("comment", Rule::Comment),
    ],
    tokens: &[
        ("||=", Rule::Count(Event::Shortcut)),
        ("&&=", Rule::Count(Event::Shortcut)),
        ("&.", Rule::Count(Event::Shortcut)),
    ],
    logical: SIGNS_AND_WORDS,
    keywords: &[
        "def", "end", "if", "unless", "elsif", "for", "while", "until", "case", "when", "in",
        "rescue", "?", "&&", "||", "and", "or",
    ],
    roles: roles::ROLES,
    reach: roles::compute_reach,
};

struct Ruby;

crapgate_sdk::export_analyzer!(Ruby, outline, lexicon, mutation);

impl Analyzer for Ruby {
    const NAME: &str = "ruby";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "ruby".into(),
            analysis_version: 1,
            extensions: strings(&["rb", "rake"]),
            shebangs: strings(&["ruby", "jruby"]),
            test_files: strings(&["*_spec.rb", "*_test.rb", "test_*.rb"]),
            dependency_folders: strings(&["vendor"]),
            manifests: strings(&["Gemfile", "Gemfile.lock", "*.gemspec"]),
        }]
    }

    fn analyze(source: &Source, wanted: Wanted) -> Reading {
        GRAMMAR.analyze(&source.text, wanted)
    }
}

const LOOP: Rule = Rule::Block(Event::Loop, Body::Field("body"));

fn build_signature(site: Site) -> Option<Signature> {
    let body = site.field("body").or_else(|| site.child("end"))?;
    Some(Signature {
        owner: site
            .field("object")
            .map(|object| site.text_of(object))
            .filter(|&owner| owner != "self"),
        traits: Traits::EAGER_HEADER,
        ..site.signature(site.field("name")?, site.field("parameters"), body)
    })
}

fn choose_else_rule(site: Site) -> Rule {
    match site.parent_kind() {
        "if" | "unless" | "elsif" => Rule::Block(Event::Else, Body::Whole),
        "case" | "case_match" => Rule::Arm(None),
        _ => Rule::Plain,
    }
}
