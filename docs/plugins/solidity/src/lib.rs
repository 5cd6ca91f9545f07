//! An analyzer for Solidity, built from a tree-sitter grammar and tables of its node kinds.

use crapgate_sdk::count::{Event, JumpKind, Reach, Reading, Signature, Wanted, reach_if};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::{Source, Span};
use crapgate_sdk::syntax::{Body, Grammar, Role, Rule, SIGNS, Site, children, span};
use crapgate_sdk::{Analyzer, strings};

const GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_solidity::LANGUAGE.into(),
    rules: &[
        ("function_definition", Rule::Function(build_signature)),
        ("modifier_definition", Rule::Function(build_signature)),
        ("constructor_definition", Rule::Function(build_signature)),
        ("fallback_receive_definition", Rule::Function(build_signature)),
        ("contract_declaration", Rule::Scope("name")),
        ("library_declaration", Rule::Scope("name")),
        ("if_statement", Rule::Block(Event::If, Body::Field("body"))),
        ("for_statement", Rule::Block(Event::Loop, Body::Field("body"))),
        ("while_statement", Rule::Block(Event::Loop, Body::Field("body"))),
        ("do_while_statement", Rule::Block(Event::Loop, Body::Field("body"))),
        ("catch_clause", Rule::Block(Event::Catch, Body::Field("body"))),
        ("yul_if_statement", Rule::Block(Event::If, Body::Whole)),
        ("yul_for_statement", Rule::Block(Event::Loop, Body::Whole)),
        ("yul_switch_statement", Rule::Count(Event::Switch)),
        ("ternary_expression", Rule::Conditional),
        ("binary_expression", Rule::Binary),
        // The grammar wraps each operand in an `expression` node.
        ("expression", Rule::Group),
        ("parenthesized_expression", Rule::Group),
        ("string_literal", Rule::Literal),
        ("comment", Rule::Comment),
    ],
    tokens: &[("case", Rule::Count(Event::Label))],
    logical: SIGNS,
    keywords: &["function", "modifier", "if", "for", "while", "catch", "case", "?", "&&", "||"],
    roles: &[
        ("function_body", Role::List),
        ("block_statement", Role::List),
        // The grammar wraps each statement in a `statement` node, even a block that is a body.
        (
            "statement",
            Role::Choose(
                |site| if site.has("block_statement") { Role::Clause } else { Role::None },
            ),
        ),
        ("return_statement", Role::Jump(JumpKind::Return)),
        ("break_statement", Role::Jump(JumpKind::Break)),
        ("continue_statement", Role::Jump(JumpKind::Continue)),
        ("true", Role::Truth),
        ("false", Role::Truth),
    ],
    reach: |site, _| {
        reach_if([
            (Reach::EXPORTED, matches!(site.child_text("visibility"), Some("public" | "external"))),
            (Reach::OVERRIDING, site.has("override_specifier")),
            (Reach::ENTRY_POINT, site.field("name").is_none()),
        ])
    },
};

struct Solidity;

crapgate_sdk::export_analyzer!(Solidity, outline, lexicon, mutation);

impl Analyzer for Solidity {
    const NAME: &str = "solidity";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "solidity".into(),
            analysis_version: 1,
            extensions: strings(&["sol"]),
            shebangs: Vec::new(),
            test_files: strings(&["*.t.sol"]),
            dependency_folders: Vec::new(),
            manifests: strings(&["foundry.toml"]),
        }]
    }

    fn analyze(source: &Source, wanted: Wanted) -> Reading {
        GRAMMAR.analyze(&source.text, wanted)
    }
}

/// A constructor has no `name` field, so its keyword is used. The grammar has no node for the
/// parameter list, so its span is taken from the first and last parameter.
fn build_signature(site: Site) -> Option<Signature> {
    let name = site.field("name").or_else(|| site.node.child(0))?;
    let mut signature = site.signature(name, None, site.field("body")?);
    let mut parameters = children(site.node);
    parameters.retain(|child| child.kind() == "parameter");
    signature.parameter_count = parameters.len();
    if let (Some(&first), Some(&last)) = (parameters.first(), parameters.last()) {
        signature.parameters = Span::new(span(first).start, span(last).end);
    }
    Some(signature)
}
