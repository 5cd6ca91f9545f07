//! Seeded property tests of the hand-written parsers. `make fuzz` tests them more thoroughly.

use std::sync::mpsc;

use crapgate_app::plugin::conformance::optional::check_optional_interfaces;
use crapgate_runtime::{Plugin, PluginError, ReportInput, Source};
use fastrand::Rng;

use super::{PLUGINS, find_analyzer, load_sources, run_with_plugin_stack};
use crate::support::get_fixtures_directory;

const HAND_WRITTEN_ANALYZERS: [&str; 6] = ["cpp", "go", "java", "powershell", "python", "shell"];

/// Replaces a random range of `text` with another range of it, or with a punctuation character.
fn corrupt_text(text: &str, rng: &mut Rng) -> String {
    let mut choose_range = |max_length| {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        start..text.floor_char_boundary(start + rng.usize(..max_length))
    };
    let removed = choose_range(8);
    let copied = choose_range(40);
    let punctuation =
        String::from_iter(rng.choice(Vec::from_iter("()[]{}<>\"'`\\#$:;,é\n".chars())));
    let replacement = if rng.bool() { &text[copied] } else { &punctuation };
    [&text[..removed.start], replacement, &text[removed.end..]].concat()
}

#[test]
fn invariants_hold_on_corrupted_sources() {
    let sources = load_sources(&get_fixtures_directory());
    let mut rng = Rng::with_seed(17);
    for name in HAND_WRITTEN_ANALYZERS {
        let mut plugin_sources =
            Vec::from_iter(sources.iter().filter(|(plugin, _)| plugin.identity.name == name));
        plugin_sources.sort_by_key(|(_, source)| &source.text);
        run_with_plugin_stack(|| {
            for _ in 0..300 {
                let (plugin, original) = plugin_sources[rng.usize(..plugin_sources.len())];
                let text = corrupt_text(&corrupt_text(&original.text, &mut rng), &mut rng);
                assert_invariants(&Source { text, ..original.clone() }, plugin);
            }
        });
    }
}

/// Runs the conformance checks of the optional interfaces on `source`.
fn assert_invariants(source: &Source, plugin: &Plugin) {
    let result = plugin
        .analyze_source(source)
        .and_then(|analysis| check_optional_interfaces(plugin, source, &analysis));
    assert!(result.is_ok(), "{result:?} on\n{:.2000}", source.text);
}

#[test]
fn invariants_hold_on_inputs_found_by_fuzzing() {
    let cases =
        [("m", "int f() { struct A { - (void)g { // never closed\n"), ("sh", "f() { a &; b; }")];
    for (extension, text) in cases {
        let (plugin, source) = find_analyzer(extension, text).unwrap();
        run_with_plugin_stack(|| assert_invariants(&source, plugin));
    }
}

/// Analyzes `text` followed by a function `last`, and asserts that this function is
/// found. That proves that the analyzer reached the end of `text` within the plugin timeout.
#[track_caller]
fn assert_parses_to_end(extension: &str, text: &str) {
    let last_function = match extension {
        "ps1" => "function last { if ($a) { g } }",
        _ => "int last(int a) { return a ? 1 : 2; }",
    };
    let (plugin, source) = find_analyzer(extension, &format!("{text}\n{last_function}\n")).unwrap();
    let analysis = run_with_plugin_stack(|| plugin.analyze_source(&source)).unwrap();
    let last_name = analysis.functions.last().map(|function| function.name.as_str());
    assert_eq!(last_name, Some("last"), "{text:.40}: {:?}", analysis.lost_spans);
}

/// At this length, an analyzer with quadratic running time exceeds the plugin timeout.
#[test]
fn long_token_sequence_is_not_rescanned_per_item() {
    let cases = [
        ("c", "", r"\'", ";"),
        ("cpp", "class ", "a::", ";"),
        ("cpp", "struct ", "A A() ", ";"),
        ("cpp", "int f() { ", "struct a:b ", "; }"),
        ("ps1", "", "a=", "1"),
        ("ps1", "", "1+", "1"),
        ("ps1", "", "${", "}"),
    ];
    for (extension, prefix, item, terminator) in cases {
        let text = prefix.to_owned() + &item.repeat(1_000_000 / item.len());
        let (plugin, source) = find_analyzer(extension, &text).unwrap();
        run_with_plugin_stack(|| assert_invariants(&source, plugin));
        assert_parses_to_end(extension, &(text + terminator));
    }
}

#[test]
fn deep_nesting_is_not_rescanned_per_level() {
    let text = format!("{}'{}'{}", "[a] {".repeat(4000), "()".repeat(4_000_000), "}".repeat(4000));
    let (plugin, source) = find_analyzer("ps1", &text).unwrap();
    run_with_plugin_stack(|| assert_invariants(&source, plugin));
    assert_parses_to_end("ps1", &text);
}

/// Parses `report` with the plugin `lane`. Returns each statement's line and whether it ran.
fn parse_statements(lane: &str, report: &str) -> Result<Vec<(u32, bool)>, PluginError> {
    let plugin = PLUGINS.iter().find(|plugin| plugin.identity.name == lane).unwrap();
    let reader = Box::new(std::io::Cursor::new(report.to_owned()));
    let input = ReportInput { reader, size_bytes: report.len() as u64 };
    let (sender, files) = mpsc::channel();
    plugin.parse_coverage(input, Box::new(move |_, file| sender.send(file).unwrap()))?;
    let statements = files.try_iter().flat_map(|file| file.statements);
    Ok(statements.map(|statement| (statement.start.line, statement.executed)).collect())
}

#[test]
fn line_report_round_trips_and_corrupted_report_never_traps() {
    let mut rng = Rng::with_seed(18);
    run_with_plugin_stack(|| {
        for _ in 0..300 {
            let mut lcov = String::new();
            let mut profile = String::from("mode: count\n");
            let expected = [(); 4].map(|()| (rng.u32(1..) >> rng.u32(..32) | 1, rng.bool()));
            for (line, is_covered) in expected {
                let path = ["a.go", "C:\\a b\\é.go", "a,b:1.go"][rng.usize(..3)];
                let hits = if is_covered { rng.u64(1..1 << 40) } else { 0 };
                lcov += &format!("SF:{path}\nFN:{line},f\nFNDA:{hits},f\nBRDA:{line},0,0,-\n");
                lcov += &format!("DA:{line},{hits}\nend_of_record\n");
                profile += &format!("{path}:{line}.1,{line}.9 2 {hits}\n");
            }
            for (lane, report) in [("lcov", lcov), ("coverprofile", profile)] {
                assert_eq!(parse_statements(lane, &report).unwrap(), expected, "{report}");
                let report = corrupt_text(&report, &mut rng);
                let result = parse_statements(lane, &report);
                assert!(
                    matches!(result, Ok(_) | Err(PluginError::InvalidInput(_))),
                    "{result:?} on\n{report}"
                );
            }
        }
    });
}
