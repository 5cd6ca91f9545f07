//! The analyzer for JavaScript, TypeScript and TSX files.

use crapgate_ecmascript::{Dialect, Script, analyze_scripts, create_language};
use crapgate_sdk::Analyzer;
use crapgate_sdk::count::{Reading, Wanted};
use crapgate_sdk::identity::Language;
use crapgate_sdk::source::Source;

struct JavaScript;

crapgate_sdk::export_analyzer!(JavaScript, outline, lexicon, mutation);

impl Analyzer for JavaScript {
    const NAME: &str = "javascript";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn languages() -> Vec<Language> {
        vec![
            create_language("javascript", &["js", "jsx", "mjs", "cjs"], &["node", "nodejs"]),
            create_language(
                "typescript",
                &["ts", "mts", "cts"],
                &["ts-node", "tsx", "deno", "bun"],
            ),
            create_language("tsx", &["tsx"], &[]),
        ]
    }

    fn analyze(source: &Source, requested: Wanted) -> Reading {
        let dialect = match source.language.as_str() {
            "typescript" => Dialect::TypeScript,
            "tsx" => Dialect::Tsx,
            _ => Dialect::JavaScript,
        };
        let script = Script { span: (0..source.text.len()).into(), dialect };
        analyze_scripts(&source.text, &[script], &[], requested)
    }
}
