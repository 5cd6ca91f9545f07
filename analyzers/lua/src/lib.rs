//! The analyzer for Lua, built on its tree-sitter grammar.

mod roles;

use crapgate_sdk::count::{Event, Reading, SelfCall, Signature, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::{Source, Traits};
use crapgate_sdk::syntax::{Body, Callee, Grammar, Node, Rule, Site, WORDS, children};
use crapgate_sdk::{Analyzer, strings};

const GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_lua::LANGUAGE.into(),
    rules: &[
        ("function_declaration", Rule::Function(|site| build_signature(site, site.field("name")))),
        (
            "function_definition",
            Rule::Function(|site| build_signature(site, find_assignment_target(site))),
        ),
        ("if_statement", Rule::Block(Event::If, Body::After("then"))),
        ("elseif_statement", Rule::Block(Event::ElseIf, Body::After("then"))),
        ("else_statement", Rule::Block(Event::Else, Body::Whole)),
        ("for_statement", Rule::Block(Event::Loop, Body::After("do"))),
        ("while_statement", Rule::Block(Event::Loop, Body::After("do"))),
        ("repeat_statement", Rule::Block(Event::Loop, Body::Between("repeat", "until"))),
        ("goto_statement", Rule::Count(Event::Jump)),
        ("binary_expression", Rule::Binary),
        ("parenthesized_expression", Rule::Group),
        ("function_call", Rule::Call(parse_callee)),
        ("string", Rule::Literal),
        ("comment", Rule::Comment),
    ],
    tokens: &[],
    logical: WORDS,
    keywords: &["function", "end", "if", "elseif", "for", "while", "repeat", "until", "and", "or"],
    roles: roles::ROLES,
    reach: roles::compute_reach,
};

struct Lua;

crapgate_sdk::export_analyzer!(Lua, outline, lexicon, mutation);

impl Analyzer for Lua {
    const NAME: &str = "lua";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "lua".into(),
            analysis_version: 1,
            extensions: strings(&["lua"]),
            shebangs: strings(&["lua", "luajit"]),
            test_files: strings(&["*_spec.lua", "*_test.lua", "test_*.lua"]),
            dependency_folders: strings(&["lua_modules"]),
            manifests: strings(&["*.rockspec", "luarocks.lock"]),
        }]
    }

    fn analyze(source: &Source, wanted: Wanted) -> Reading {
        GRAMMAR.analyze(&source.text, wanted)
    }
}

fn build_signature<'a>(site: Site<'a>, path: Option<Node<'a>>) -> Option<Signature<'a>> {
    let body = site.field("body").or_else(|| site.child("end"))?;
    let (owner, name) = path.map_or((None, None), |path| split_path(site, path));
    Some(Signature {
        name,
        owner,
        self_call: if owner.is_some() { SelfCall::OnReceiver } else { SelfCall::Bare },
        traits: Traits::EAGER_HEADER,
        ..site.signature(site.child("function")?, site.field("parameters"), body)
    })
}

/// Splits a `path` such as `a.b:c`, `a["c"]` or `c` into its table and its name.
fn split_path<'a>(site: Site<'a>, path: Node<'a>) -> (Option<&'a str>, Option<&'a str>) {
    let get_field = |field| path.child_by_field_name(field);
    let last = get_field("field").or_else(|| get_field("method")).unwrap_or(path);
    let name = match last.kind() {
        "string" => last.child_by_field_name("content"),
        "identifier" if path.kind() != "bracket_index_expression" => Some(last),
        _ => None,
    };
    let get_single_line_text =
        |node| Some(site.text_of(node)).filter(|text| !text.is_empty() && !text.contains('\n'));
    (get_field("table").and_then(get_single_line_text), name.and_then(get_single_line_text))
}

/// Returns the variable or table key that the anonymous `function` is assigned to.
fn find_assignment_target(function: Site) -> Option<Node> {
    let parent = function.parent()?;
    match parent.node.kind() {
        "field" => parent.field("name").filter(|key| key.kind() == "string" || !parent.has("[")),
        "expression_list" => {
            let variables = parent.parent()?.child("variable_list")?;
            let index = children(parent.node).iter().position(|&value| value == function.node)?;
            variables.children_by_field_name("name", &mut variables.walk()).nth(index)
        }
        _ => None,
    }
}

/// A function in a table calls itself through `self` or through the table in its declaration.
/// Returns `None` for a call through any other table.
fn parse_callee(call: Site<'_>) -> Option<Callee<'_>> {
    let (table, name) = split_path(call, call.field("name")?);
    if table.is_some() && table != Some("self") {
        let (declaring_table, _) = split_path(call, call.function?.child_by_field_name("name")?);
        if table != declaring_table {
            return None;
        }
    }
    Some(Callee::new(name?, table.is_some()))
}
