//! Tests the optional plugin interfaces by calling the built-in components directly.

mod contexts;
mod corrupt_input;
mod lexicon;
mod mutation;
mod outline;

use std::path::Path;
use std::sync::LazyLock;

use crapgate_app::plugin::conformance::optional::check_optional_interfaces;
use crapgate_runtime::{Limits, Plugin, Source, THREAD_STACK_BYTES};

use crate::support::get_fixtures_directory;

static PLUGINS: LazyLock<Vec<Plugin>> =
    LazyLock::new(|| crapgate_builtins::create_plugins(Limits::default()));

fn run_with_plugin_stack<T: Send>(task: impl FnOnce() -> T + Send) -> T {
    let builder = std::thread::Builder::new().stack_size(THREAD_STACK_BYTES);
    std::thread::scope(|scope| builder.spawn_scoped(scope, task).unwrap().join().unwrap())
}

fn find_analyzer(extension: &str, text: &str) -> Option<(&'static Plugin, Source)> {
    PLUGINS.iter().find_map(|plugin| {
        let mut languages = plugin.identity.languages.iter();
        let language = languages
            .find(|language| language.extensions.iter().any(|candidate| candidate == extension))?;
        let language = language.name.clone();
        Some((plugin, Source { language, extension: extension.into(), text: text.into() }))
    })
}

/// Each of `cases` has a file extension, a source, and the expected output of `render`, compared
/// without regard to whitespace. Every built-in language must have a case.
fn assert_all_languages_match(
    cases: &[(&str, &str, &str)],
    render: fn(&Plugin, &Source) -> String,
) {
    let mut languages = std::collections::BTreeSet::new();
    let mut mismatches = Vec::new();
    for (extension, text, expected) in cases {
        let (plugin, source) = find_analyzer(extension, text).unwrap();
        let actual = run_with_plugin_stack(|| {
            let analysis = plugin.analyze_source(&source).unwrap();
            assert_eq!(analysis.lost_spans, [], "{text}");
            check_optional_interfaces(plugin, &source, &analysis).unwrap();
            render(plugin, &source)
        });
        if !actual.split_whitespace().eq(expected.split_whitespace()) {
            mismatches.push(format!("{extension} gave\n{actual}"));
        }
        languages.insert(source.language);
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
    assert_eq!(
        languages.len(),
        PLUGINS.iter().map(|plugin| plugin.identity.languages.len()).sum::<usize>()
    );
}

fn load_sources(directory: &Path) -> Vec<(&'static Plugin, Source)> {
    let mut sources = Vec::new();
    for entry in std::fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            sources.extend(load_sources(&path));
        } else if let Some(source) = load_source(&path) {
            sources.push(source);
        }
    }
    sources
}

/// Returns `None` if `path` is not UTF-8 text with the extension of a built-in language.
fn load_source(path: &Path) -> Option<(&'static Plugin, Source)> {
    let text = std::fs::read_to_string(path).ok()?.replace("\r\n", "\n");
    find_analyzer(path.extension()?.to_str()?, &text)
}

#[test]
fn invariants_hold_on_complete_and_truncated_fixtures() {
    let sources = load_sources(&get_fixtures_directory());
    assert!(sources.len() > 40);
    run_with_plugin_stack(|| {
        for (plugin, complete_source) in sources {
            for sevenths in 0..=7 {
                let end = complete_source
                    .text
                    .floor_char_boundary(complete_source.text.len() * sevenths / 7);
                let source =
                    Source { text: complete_source.text[..end].into(), ..complete_source.clone() };
                let result = check_optional_interfaces(
                    plugin,
                    &source,
                    &plugin.analyze_source(&source).unwrap(),
                );
                assert!(result.is_ok(), "{result:?} on\n{}", source.text);
            }
        }
    });
}

#[test]
fn unparsable_file_gives_empty_lists() {
    for language in PLUGINS.iter().flat_map(|plugin| &plugin.identity.languages) {
        let text = "<script>\n<?php if (a == true) ) } { ( \"\n";
        let (plugin, source) = find_analyzer(&language.extensions[0], text).unwrap();
        run_with_plugin_stack(|| {
            assert!(plugin.analyze_source(&source).unwrap().is_unreadable(), "{}", language.name);
            assert!(plugin.extract_outline(&source).unwrap().statements.is_empty());
            assert!(plugin.extract_words(&source).unwrap().tokens.is_empty());
            assert!(plugin.find_mutation_sites(&source).unwrap().is_empty());
        });
    }
}
