//! Every later version must read the files of format 1. Add a migration; never regenerate these fixtures.

use std::path::{Path, PathBuf};

use crapgate_core::ratchet::Ratchet;
use crapgate_core::score::ScoredFile;
use crapgate_store::Store;

fn get_fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/formats/1").join(name)
}

fn describe_file(file: &ScoredFile) -> Vec<String> {
    let lost_spans = file
        .analysis
        .lost_spans
        .iter()
        .map(|span| format!("{} lost from {}", file.path, span.first_line));
    let rows = file.score_all_functions().map(|row| {
        let name = row.function.long_name();
        let lines = row.function.start_line..=row.function.end.line;
        let ScoredFile { path, scope, ceiling, .. } = file;
        format!(
            "{path} {scope} {ceiling} {name} {lines:?} {} {} {}",
            row.function.ccn(),
            row.coverage,
            row.crap
        )
    });
    rows.chain(lost_spans).collect()
}

#[test]
fn store_of_format_1_is_readable() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("store");
    std::fs::copy(get_fixture_path("crap.sqlite"), &path).unwrap();
    let store = Store::open(&path).unwrap();
    let runs = store.list_runs().unwrap();
    let kinds =
        runs.iter().map(|run| (run.id, run.kind.name(), run.tree_status.name(), run.verdict_ok));
    assert_eq!(
        Vec::from_iter(kinds),
        [(1, "coverage", "clean", None), (2, "verify", "clean", Some(true))]
    );

    let describe_run = |run| {
        Vec::from_iter(store.load_run_files(run, None).unwrap().iter().flat_map(describe_file))
    };
    let expected_rows = [
        "app/fresh.py app 3 fresh(x) 1..=5 4 0 20",
        "app/shop.py app 3 legacy(x) 1..=5 4 0.5 6",
        "tools/broken.py lost from 1",
        "tools/deploy.py rest 3 deploy(x) 1..=5 4 0 4",
        "web/cart.js rest 3 Cart.total(items) 1..=1 1 0 1",
        "web/cart.js rest 3 Cart.total.(anonymous)(item) 1..=1 2 0 2",
    ];
    assert_eq!(describe_run(&runs[1]), expected_rows);
    assert_eq!(describe_run(&runs[0]), expected_rows[1..]);

    let (_, shop) = store.find_file(&runs[0], "app/shop.py").unwrap().unwrap();
    let uncovered_lines = store.load_uncovered_lines(&shop).unwrap().unwrap();
    assert_eq!(
        (
            uncovered_lines.unexecuted,
            uncovered_lines.branches[&2].covered,
            uncovered_lines.branches[&2].total
        ),
        ([4, 5].into(), 1, 2)
    );
    let granted = store.list_overrides().unwrap();
    let granted =
        granted.iter().map(|grant| (grant.run_id, &*grant.function, grant.crap, &*grant.until));
    assert_eq!(Vec::from_iter(granted), [(Some(2), "fresh(x)", 20.0, "2099-01-01")]);
    assert!(store.get_metadata::<serde::de::IgnoredAny>("lane:unit").unwrap().is_some());
}

#[test]
fn ratchet_file_of_format_1_is_readable() {
    let text = std::fs::read_to_string(get_fixture_path("crapgate-ratchet.tsv")).unwrap();
    let Ratchet { marks, analysis_versions, .. } = Ratchet::parse(&text).unwrap();
    assert_eq!(Vec::from_iter(analysis_versions.keys()), ["javascript", "python"]);
    let rows = marks.iter().map(|mark| (&*mark.path, &*mark.key, mark.crap, mark.body_hash));
    let expected = [
        ("app/fresh.py", "fresh(x)", 20.0, Some(0x382678a67b89)),
        ("app/shop.py", "legacy(x)", 6.0, Some(0x0e92e4dc3382)),
        ("tools/deploy.py", "deploy(x)", 4.0, Some(0xdcc4d7a89550)),
    ];
    assert_eq!(Vec::from_iter(rows), expected);
    let grant = marks[0].grant.as_ref().unwrap();
    assert_eq!(
        format!(
            "{} {} {} {} {}",
            grant.granted, grant.date, grant.until, grant.author, grant.reason
        ),
        "20 2027-01-02 2099-01-01 test <test@example.com> needed for the release"
    );
}

#[test]
fn undecodable_record_is_reported_as_damage() {
    for assignment in [
        "kind = 'coverafe'",
        "tree = 'clear'",
        "tool_versions = '{\"crapgate\":\"0.1.0\"}'",
        "tool_versions = '{'",
        "lanes = '[]'",
        "lanes = replace(lanes, 'exit_code', 'exit_codd')",
    ] {
        let (_directory, store) = open_damaged_copy(&format!("UPDATE runs SET {assignment}"));
        assert!(store.list_runs().unwrap_err().is_damage(), "{assignment}");
    }
    let (_directory, store) = open_damaged_copy("UPDATE notes SET value = x'0102030405'");
    assert!(store.get_metadata::<serde::de::IgnoredAny>("lane:unit").unwrap_err().is_damage());
}

/// Opens a copy of the fixture's store after running `statement` on it.
fn open_damaged_copy(statement: &str) -> (tempfile::TempDir, Store) {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("store");
    std::fs::copy(get_fixture_path("crap.sqlite"), &path).unwrap();
    rusqlite::Connection::open(&path).unwrap().execute_batch(statement).unwrap();
    (directory, Store::open(&path).unwrap())
}
