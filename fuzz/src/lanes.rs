//! Checks that the parser of a line-based coverage format drops no statement, and that its result
//! depends on neither chunk boundaries nor line endings.

use crapgate_sdk::Lane;
use crapgate_sdk::coverage::{FileCoverage, Report};
use crapgate_sdk::report::{Input, take_emitted};

use crate::input::create_seeded_rng;

/// `is_statement` returns whether a trimmed line of `text` records one statement.
pub fn check_lane<L: Lane>(text: &str, is_statement: fn(&str) -> bool) {
    L::recognizes(text);
    assert_ne!(L::declared_prefix(text).as_deref(), Some(""));

    let in_one_chunk = parse_in_chunks::<L>(text, || usize::MAX);
    if let Ok((_, files)) = &in_one_chunk {
        let expected_count = text.lines().filter(|line| is_statement(line.trim_ascii())).count();
        assert_eq!(files.iter().map(|file| file.statements.len()).sum::<usize>(), expected_count);
    }
    let expected = format!("{in_one_chunk:?}");
    let mut rng = create_seeded_rng(text);
    let in_small_chunks = parse_in_chunks::<L>(text, move || rng.usize(1..40));
    assert_eq!(format!("{in_small_chunks:?}"), expected);
    let with_crlf = parse_in_chunks::<L>(&text.replace('\n', "\r\n"), || usize::MAX);
    assert_eq!(format!("{with_crlf:?}"), expected);
}

fn parse_in_chunks<L: Lane>(
    text: &str,
    mut next_chunk_size: impl FnMut() -> usize + 'static,
) -> Result<(Report, Vec<FileCoverage>), String> {
    let mut bytes = Vec::from(text).into_iter();
    let report =
        L::parse(Input::from_chunks(move || bytes.by_ref().take(next_chunk_size()).collect()));
    let files = take_emitted();
    Ok((report?, files))
}
