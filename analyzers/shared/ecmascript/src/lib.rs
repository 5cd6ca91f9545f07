//! Analyzes JavaScript and TypeScript with oxc, as whole files or as scripts embedded in another
//! format. The JavaScript and Vue analyzers share this crate.

mod directives;
mod errors;
mod tokens;
mod visitor;

use std::cell::RefCell;

use crapgate_sdk::count::{Counter, Reading, TokenClass, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::{Problem, Span};
use crapgate_sdk::strings;
use oxc_allocator::Allocator;
use oxc_parser::config::TokensParserConfig;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::SourceType;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// Includes JSX, which is common in `.js` files and conflicts with no JavaScript syntax.
    JavaScript,
    TypeScript,
    Tsx,
}

/// A span of a file that is parsed as one program.
pub struct Script {
    pub span: Span,
    pub dialect: Dialect,
}

thread_local! {
    /// Reused for each file, to avoid allocating its chunks again.
    static ARENA: RefCell<Allocator> = RefCell::default();
}

/// Describes a language whose projects are npm packages.
pub fn create_language(name: &str, extensions: &[&str], shebangs: &[&str]) -> Language {
    let test_files = extensions
        .iter()
        .flat_map(|extension| [format!("*.test.{extension}"), format!("*.spec.{extension}")])
        .collect();
    Language {
        name: name.into(),
        analysis_version: 1,
        extensions: strings(extensions),
        shebangs: strings(shebangs),
        test_files,
        dependency_folders: strings(&["node_modules", "bower_components"]),
        manifests: strings(&[
            "package.json",
            "package-lock.json",
            "pnpm-lock.yaml",
            "yarn.lock",
            "bun.lock",
            "deno.json",
        ]),
    }
}

/// Analyzes the `scripts` in `text`, which must be in source order. Each span in `markup` is added
/// to the lexicon as one literal.
pub fn analyze_scripts(
    text: &str,
    scripts: &[Script],
    markup: &[Span],
    requested: Wanted,
) -> Reading {
    ARENA.with_borrow_mut(|arena| {
        arena.reset();
        let mut counter = Counter::new(text, requested);
        for &span in markup {
            counter.record_classified_lexicon_token(span, TokenClass::Literal);
        }
        let mut problems = Vec::new();
        for script in scripts {
            if let Some(problem) = count_script(arena, text, script, &mut counter) {
                problems.push(problem);
            }
        }
        let mut reading = counter.finish();
        reading.analysis.problems.extend(problems);
        reading
    })
}

/// Adds `script` to `counter`. Returns a problem if it has a syntax error.
fn count_script<'a>(
    arena: &'a Allocator,
    text: &'a str,
    script: &Script,
    counter: &mut Counter<'a>,
) -> Option<Problem> {
    let code = pad_script(arena, text, script.span);
    let mut parsed = parse_script(arena, code, script.dialect);
    if parsed.is_flow_language {
        // Much of Flow's syntax is valid TypeScript, and types affect no metric in either.
        let parsed_as_tsx = parse_script(arena, code, Dialect::Tsx);
        if !parsed_as_tsx.fatal_error && !parsed_as_tsx.diagnostics.has_errors() {
            parsed = parsed_as_tsx;
        }
    }
    if !parsed.fatal_error {
        tokens::add_tokens(&parsed.tokens, text, counter);
        let ignored_nodes =
            directives::apply_directives(&parsed.program.comments, &parsed.tokens, text, counter);
        visitor::count_program(&parsed.program, text, &ignored_nodes, counter);
    }
    errors::find_problem(&parsed, text, script.span)
}

/// Prefixes `script` with spaces, so that the parser's offsets are also offsets in `text`.
fn pad_script<'a>(arena: &'a Allocator, text: &'a str, script: Span) -> &'a str {
    match script.start {
        0 => script.of(text),
        start => arena.alloc_concat_strs_array([&" ".repeat(start as usize), script.of(text)]),
    }
}

fn parse_script<'a>(arena: &'a Allocator, code: &'a str, dialect: Dialect) -> ParserReturn<'a> {
    let source_type = match dialect {
        Dialect::JavaScript => SourceType::jsx(),
        Dialect::TypeScript => SourceType::ts(),
        Dialect::Tsx => SourceType::tsx(),
    };
    let options = ParseOptions {
        allow_return_outside_function: true,
        allow_v8_intrinsics: true,
        enable_ident_hashes: false,
        ..ParseOptions::default()
    };
    let parser = Parser::new(arena, code, source_type.with_unambiguous(true));
    parser.with_options(options).with_config(TokensParserConfig).parse()
}
