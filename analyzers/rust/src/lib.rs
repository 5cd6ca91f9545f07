//! The Rust analyzer, built on rust-analyzer's lexer and parser.

mod attributes;
mod errors;
mod items;
mod tokens;
mod tree;
mod visitor;

use crapgate_sdk::count::{Counter, Reading, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::Source;
use crapgate_sdk::{Analyzer, strings};
use ra_ap_parser::Edition;

use tokens::{LexError, Tokens};
use tree::{Detail, SyntaxError, Tree};

struct Rust;

crapgate_sdk::export_analyzer!(Rust, outline, lexicon, mutation);

impl Analyzer for Rust {
    const NAME: &str = "rust";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "rust".into(),
            analysis_version: 1,
            extensions: strings(&["rs"]),
            shebangs: strings(&["rust-script"]),
            test_files: strings(&["tests.rs"]),
            dependency_folders: Vec::new(),
            manifests: strings(&["Cargo.toml", "Cargo.lock"]),
        }]
    }

    fn analyze(source: &Source, requested: Wanted) -> Reading {
        let text = &source.text;
        let detail = Detail::from(requested);
        let ParsedFile { tokens, tree } = match parse_in_any_edition(text, detail) {
            Ok(file) => file,
            Err(LexError { offset, message }) => return Reading::unread(text, offset, message),
        };
        let mut counter = Counter::new(text, requested);
        tokens.add_to_counter(&mut counter);
        // Rust files have many comments, and few have a marker such as `LCOV_EXCL_LINE`. One search
        // of the whole text usually avoids a search of each comment.
        if memchr::memmem::find(text.as_bytes(), b"_EXCL_").is_some() {
            for &comment in &tokens.comments {
                counter.record_comment(comment);
            }
        }
        if let Err(errors) = &tree {
            errors::report_errors(errors, &tokens, &mut counter);
        }
        visitor::visit_file(&tokens, tree.ok(), detail, &mut counter);
        counter.finish()
    }
}

struct ParsedFile<'a> {
    tokens: Tokens<'a>,
    tree: Result<Tree, Vec<SyntaxError>>,
}

/// Parses `text` in the first edition that accepts it, since a file does not declare its edition
/// and the editions reserve different keywords. If none does, returns the errors of edition 2021.
fn parse_in_any_edition(text: &str, detail: Detail) -> Result<ParsedFile<'_>, LexError> {
    let first_attempt = parse_in_edition(text, Edition::Edition2021, detail)?;
    if first_attempt.tree.is_ok() {
        return Ok(first_attempt);
    }
    for edition in [Edition::Edition2015, Edition::Edition2024] {
        if let Ok(file) = parse_in_edition(text, edition, detail)
            && file.tree.is_ok()
        {
            return Ok(file);
        }
    }
    Ok(first_attempt)
}

fn parse_in_edition(
    text: &str,
    edition: Edition,
    detail: Detail,
) -> Result<ParsedFile<'_>, LexError> {
    let tokens = Tokens::new(text, edition)?;
    let tree = Tree::parse_file(&tokens, detail);
    Ok(ParsedFile { tokens, tree })
}
