// The analyzer for POSIX shell and Bash.
//
// The tree-sitter grammar misparses extended globs and regular expressions, sometimes without an
// error, and drops the decisions around them. So this is a hand-written recursive-descent reader,
// which builds no syntax tree.

mod arithmetic;
mod commands;
mod compounds;
mod reader;
mod words;

use crapgate_sdk::count::{Reading, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::Source;
use crapgate_sdk::{Analyzer, strings};

struct Shell;

crapgate_sdk::export_analyzer!(Shell, outline, lexicon, mutation);

impl Analyzer for Shell {
    const NAME: &str = "shell";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "shell".into(),
            analysis_version: 1,
            extensions: strings(&["sh", "bash"]),
            shebangs: strings(&["sh", "bash", "dash", "ash"]),
            test_files: strings(&["*_test.sh", "test_*.sh"]),
            dependency_folders: Vec::new(),
            manifests: Vec::new(),
        }]
    }

    fn analyze(source: &Source, wanted: Wanted) -> Reading {
        let mut reader = reader::Reader::new(&source.text, wanted);
        reader.read_script();
        reader.counter.finish()
    }
}
