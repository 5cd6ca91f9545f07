// The Go analyzer. It reads a flat list of tokens with matched brackets, and builds no syntax tree.

mod expressions;
mod functions;
mod lexer;
mod reader;

use crapgate_sdk::count::{Counter, Reading, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::Source;
use crapgate_sdk::{Analyzer, strings};

struct Go;

crapgate_sdk::export_analyzer!(Go, outline, lexicon, mutation);

impl Analyzer for Go {
    const NAME: &str = "go";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "go".into(),
            analysis_version: 1,
            extensions: strings(&["go"]),
            shebangs: Vec::new(),
            test_files: strings(&["*_test.go"]),
            dependency_folders: strings(&["vendor", "testdata"]),
            manifests: strings(&["go.mod", "go.sum", "go.work"]),
        }]
    }

    fn analyze(source: &Source, wanted: Wanted) -> Reading {
        let mut counter = Counter::new(&source.text, wanted).with_keywords(lexer::is_keyword);
        let tokens = lexer::tokenize(&source.text, &mut counter);
        reader::read_source(&source.text, &tokens, counter)
    }
}
