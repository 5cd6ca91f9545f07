//! The analyzer for Vue's single-file components. Only their `<script>` blocks are scored.

mod blocks;

use crapgate_ecmascript::{Dialect, Script, analyze_scripts, create_language};
use crapgate_sdk::Analyzer;
use crapgate_sdk::count::{Reading, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::{Problem, ProblemKind, Source};

use blocks::{Block, BlockError};

struct Vue;

crapgate_sdk::export_analyzer!(Vue, outline, lexicon, mutation);

impl Analyzer for Vue {
    const NAME: &str = "vue";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![create_language("vue", &["vue"], &[])]
    }

    fn analyze(source: &Source, requested: Wanted) -> Reading {
        let mut scripts = Vec::new();
        let mut templates = Vec::new();
        let mut errors = Vec::new();
        for block in blocks::split_blocks(&source.text) {
            match block {
                Ok(block) if block.name == "template" => templates.push(block.content),
                Ok(block) if is_nonempty_script(&block, &source.text) => match to_script(&block) {
                    Ok(script) => scripts.push(script),
                    Err(error) => errors.push(error),
                },
                Ok(_) => {}
                Err(error) => errors.push(error),
            }
        }
        let mut reading = analyze_scripts(&source.text, &scripts, &templates, requested);
        for BlockError { span, message } in errors {
            let problem = Problem { kind: ProblemKind::Lost, span, at: span.start, message };
            reading.analysis.problems.push(problem);
        }
        reading
    }
}

fn is_nonempty_script(block: &Block, text: &str) -> bool {
    block.name.eq_ignore_ascii_case("script") && !block.content.of(text).trim().is_empty()
}

/// Fails if the `lang` of `block` is not a supported dialect.
fn to_script(block: &Block) -> Result<Script, BlockError> {
    let span = block.content;
    let dialect = match block.lang.to_ascii_lowercase().as_str() {
        "" | "js" | "jsx" | "javascript" | "babel" => Dialect::JavaScript,
        "ts" | "typescript" => Dialect::TypeScript,
        "tsx" => Dialect::Tsx,
        lang => {
            let message = format!("the script language `{lang}` is not supported");
            return Err(BlockError { span, message });
        }
    };
    Ok(Script { span, dialect })
}
