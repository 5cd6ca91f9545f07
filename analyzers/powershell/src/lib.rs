// The PowerShell analyzer.
//
// The tree-sitter grammar rejects `??`, `?.`, the ternary operator and much other common code. So
// this is a hand-written recursive-descent reader, which makes one pass and builds no syntax tree.

mod definitions;
mod expressions;
mod operands;
mod pipelines;
mod reader;
mod statements;
mod strings;

use crapgate_sdk::count::{Reach, Reading, Wanted, reach_if};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::Source;
use crapgate_sdk::{Analyzer, strings};

struct PowerShell;

crapgate_sdk::export_analyzer!(PowerShell, outline, lexicon, mutation);

impl Analyzer for PowerShell {
    const NAME: &str = "powershell";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "powershell".into(),
            analysis_version: 1,
            extensions: strings(&["ps1", "psm1"]),
            shebangs: strings(&["pwsh", "powershell"]),
            test_files: strings(&["*.Tests.ps1", "*.tests.ps1"]),
            dependency_folders: Vec::new(),
            manifests: strings(&["*.psd1"]),
        }]
    }

    fn analyze(source: &Source, wanted: Wanted) -> Reading {
        // A module with no manifest exports every function.
        let is_module = source.extension == "psm1";
        let reach = reach_if([(Reach::PUBLIC, true), (Reach::EXPORTED, is_module)]);
        let mut reader = reader::Reader::new(&source.text, wanted, reach);
        reader.read_script();
        reader.counter.finish()
    }
}
