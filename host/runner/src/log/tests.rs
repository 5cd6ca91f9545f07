use tempfile::TempDir;

use super::*;

/// Five of these lines, with their line breaks, fill `MAX_TAIL_CHARACTERS` exactly.
fn create_filler_line() -> String {
    "é".repeat(99)
}

fn create_log(max_file_bytes: Option<u64>) -> (TempDir, PathBuf, CommandLog) {
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("unit.log");
    let log = CommandLog::create(&path, max_file_bytes).unwrap();
    (directory, path, log)
}

#[test]
fn an_excerpt_omits_blank_lines_and_splits_at_carriage_returns() {
    assert_eq!(select_excerpt("10%\r100%  \r\n\n  done\n"), ["10%", "100%", "  done"]);
    assert!(select_excerpt(" \n").is_empty());
}

#[test]
fn an_excerpt_has_the_final_lines_that_fit_the_character_limit() {
    let filler = create_filler_line();
    let output = format!("first\n{}", format!("{filler}\n").repeat(5));
    assert_eq!(select_excerpt(&output), vec![filler; 5]);
}

#[test]
fn an_overlong_last_line_is_truncated() {
    let output = format!("first\n{}", "é".repeat(600));
    assert_eq!(select_excerpt(&output), ["é".repeat(MAX_TAIL_CHARACTERS)]);
}

#[test]
fn the_last_three_error_lines_precede_a_tail_without_errors() {
    let errors = "error: first\nKeyError: 'x'\nok\n  E   assert 1 == 2\npanic: last\n";
    let excerpt = select_excerpt(&format!("{errors}{}", (create_filler_line() + "\n").repeat(5)));
    assert_eq!(excerpt[..3], ["KeyError: 'x'", "  E   assert 1 == 2", "panic: last"]);
    assert_eq!(excerpt.len(), 3 + 5);
}

#[test]
fn a_tail_with_an_error_line_gets_no_earlier_ones() {
    let filler = (create_filler_line() + "\n").repeat(5);
    let excerpt = select_excerpt(&format!("error: first\n{filler}error[E0308]: last\n"));
    assert_eq!(excerpt[0], create_filler_line());
    assert_eq!(excerpt.last().unwrap(), "error[E0308]: last");
}

#[test]
fn an_excerpt_has_only_the_last_section_without_escape_sequences() {
    let (_directory, path, mut log) = create_log(None);
    log.write_output(b"old").unwrap();
    log.write_header("$ test").unwrap();
    log.write_output(b"\x1b[31mfailed\x1b[0m").unwrap();
    log.write_footer(Termination::Exited(1)).unwrap();
    assert_eq!(log.build_excerpt(), ["failed"]);
    assert_eq!(fs::read_to_string(path).unwrap(), "old\n$ test\n\x1b[31mfailed\x1b[0m\n(exit 1)\n");
}

#[test]
fn a_full_file_is_rotated_and_a_new_log_deletes_the_rotated_file() {
    let (_directory, path, mut log) = create_log(Some(4));
    log.write_output(b"0123456789").unwrap();
    assert_eq!(fs::read_to_string(to_rotated_path(&path)).unwrap(), "4567");
    assert_eq!(fs::read_to_string(&path).unwrap(), "89");
    assert_eq!(log.get_recent_output(), "0123456789");

    CommandLog::create(&path, None).unwrap();
    assert!(!to_rotated_path(&path).exists());
}

#[test]
fn only_a_log_that_ends_in_a_footer_has_a_completion_time() {
    use Termination::{Exited, Interrupted, Stalled, TimedOut};
    let (_directory, path, mut log) = create_log(None);
    for termination in [Exited(0), TimedOut, Stalled, Interrupted] {
        log.write_header("$ test").unwrap();
        assert_eq!(CommandLog::read_completion_time(&path), None);
        log.write_footer(termination).unwrap();
        assert!(CommandLog::read_completion_time(&path).is_some(), "{termination:?}");
    }
}
