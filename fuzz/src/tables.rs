//! Checks that ratchet files and portable baselines survive a round trip through their TSV formats,
//! both when they are parsed from the input and when they are built from arbitrary strings.

use crapgate_core::baseline::PortableBaseline;
use crapgate_core::ratchet::{Mark, Override, Ratchet};
use crapgate_core::test_results::TestSummary;
use crapgate_core::tsv::{push_row, split_row};

pub fn check_ratchet(text: &str) {
    // The host converts line endings before it parses a file.
    let parsed = Ratchet::parse(&text.replace('\r', "\n"));
    for ratchet in parsed.into_iter().chain([build_ratchet(text)]) {
        let serialized = ratchet.to_text();
        assert_eq!(Ratchet::parse(&serialized), Ok(ratchet), "{serialized}");
    }
}

/// Splits the last line at tabs. `|t` becomes a tab and `|n` a line feed, so a cell can contain any
/// character.
fn extract_cells(text: &str) -> Vec<String> {
    let cells = text.lines().next_back().unwrap_or_default().split('\t');
    cells.map(|cell| cell.replace("|t", "\t").replace("|n", "\n")).collect()
}

fn build_ratchet(text: &str) -> Ratchet {
    let cells = extract_cells(text);
    let grant = match &cells[..] {
        [_, _, .., author, reason] if !author.trim().is_empty() && !reason.trim().is_empty() => {
            let date = Default::default();
            Some(Box::new(Override {
                granted: 30.0,
                date,
                until: date,
                author: author.clone(),
                reason: reason.clone(),
            }))
        }
        _ => None,
    };
    let mark = Mark {
        path: cells[0].clone(),
        key: cells.get(1).cloned().unwrap_or_default(),
        crap: 12.5,
        body_hash: text.len().is_multiple_of(2).then_some(text.len() as u64),
        grant,
    };
    Ratchet { marks: vec![mark], ..Ratchet::default() }
}

pub fn check_baseline(text: &str) {
    let cells = extract_cells(text);
    let mut row = String::new();
    push_row(&mut row, &Vec::from_iter(cells.iter().map(String::as_str)));
    assert_eq!(split_row(row.strip_suffix('\n').unwrap()).unwrap(), cells);

    let lane = cells[0].clone();
    let summary = TestSummary { failures: cells.into_iter().collect(), ..TestSummary::default() };
    let built = PortableBaseline { commit: "a".repeat(40), results: [(lane, summary)].into() };
    for baseline in PortableBaseline::parse(text).into_iter().chain([built]) {
        assert_eq!(PortableBaseline::parse(&baseline.to_header_line()), Ok(baseline));
    }
}
