// The Python analyzer: a lexer, and a parser that builds no tree.
// A fuzz target includes this file with `include!`, which does not allow an inner doc comment.

mod encoding;
mod error;
mod lexer;
mod parser;
mod pragma;
mod token;

use crapgate_sdk::count::{Reading, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::Source;
use crapgate_sdk::{Analyzer, strings};

struct Python;

crapgate_sdk::export_analyzer!(Python, outline, lexicon, mutation);

impl Analyzer for Python {
    const NAME: &str = "python";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "python".into(),
            analysis_version: 1,
            extensions: strings(&["py"]),
            shebangs: strings(&["python", "pypy"]),
            test_files: strings(&["test_*.py", "*_test.py", "tests.py", "conftest.py"]),
            dependency_folders: strings(&["site-packages", "dist-packages", "venv"]),
            manifests: strings(&[
                "pyproject.toml",
                "setup.py",
                "setup.cfg",
                "requirements*.txt",
                "Pipfile",
                "Pipfile.lock",
                "poetry.lock",
                "pdm.lock",
                "uv.lock",
            ]),
        }]
    }

    fn analyze(source: &Source, requested: Wanted) -> Reading {
        let text = &source.text;
        if let Some(name) = encoding::find_unsupported_encoding(text) {
            return Reading::unread(
                text,
                0,
                format!("the encoding `{name:.40}` can hide code; save the file as UTF-8"),
            );
        }
        parser::analyze(text, requested)
            .unwrap_or_else(|error| Reading::unread(text, error.offset, error.message))
    }
}
