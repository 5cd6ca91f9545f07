//! Checks that an analyzer's output for any text passes the validation of the runtime and of
//! `plugin test`.

use crapgate_sdk::Analyzer;
use crapgate_sdk::count::Wanted;

use crate::host::{Plugin, Source, analysis, conformance};

pub fn check_analyzer<A: Analyzer>(text: &str) {
    let plugin = Plugin::from_analyzer::<A>();
    let language = &plugin.identity.languages[0];
    let source = Source {
        language: language.name.clone(),
        extension: language.extensions[0].clone(),
        // The host never passes a carriage return to an analyzer.
        text: text.replace('\r', "\n"),
    };
    let unvalidated = A::analyze(&source, Wanted::Analysis).analysis;
    let analysis = analysis::validate_analysis(unvalidated, &source.text).unwrap();
    conformance::check_optional_interfaces(&plugin, &source, &analysis).unwrap();
}
