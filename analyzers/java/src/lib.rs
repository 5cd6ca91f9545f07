// The Java analyzer. It reads a flat list of tokens with matched brackets, and builds no syntax
// tree.

mod escapes;
mod expressions;
mod lexer;
mod members;
mod modifiers;
mod reader;
mod statements;
mod type_arguments;

use crapgate_sdk::count::{Reading, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::Source;
use crapgate_sdk::{Analyzer, strings};

struct Java;

crapgate_sdk::export_analyzer!(Java, outline, lexicon, mutation);

impl Analyzer for Java {
    const NAME: &str = "java";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![Language {
            name: "java".into(),
            analysis_version: 1,
            extensions: strings(&["java"]),
            shebangs: Vec::new(),
            test_files: strings(&["*Test.java", "*Tests.java"]),
            dependency_folders: Vec::new(),
            manifests: strings(&[
                "pom.xml",
                "build.gradle",
                "settings.gradle",
                "gradle.lockfile",
                "libs.versions.toml",
            ]),
        }]
    }

    fn analyze(source: &Source, wanted: Wanted) -> Reading {
        let reading = reader::read_source(&source.text, wanted);
        if let Some(unescaped_text) = escapes::unescape_delimiters(&source.text) {
            let unescaped = reader::read_source(&unescaped_text, Wanted::Analysis);
            if escapes::hides_code(&reading.analysis, &unescaped.analysis) {
                let message = "a Unicode escape ends a comment or a string, and hides code";
                return Reading::unread(&source.text, 0, message);
            }
        }
        reading
    }
}
