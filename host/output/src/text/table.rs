//! The aligned, colored table of functions that `score` and `rescore` print.

use anstyle::{AnsiColor, Style};
use crapgate_core::score::{Remedy, ScoredFunction};
use unicode_width::UnicodeWidthStr;

use crate::escape::escape_control_characters;
use crate::format::format_coverage;

const HEADER: [&str; 6] = ["CRAP", "ccn", "cov", "remedy", "function", "where"];
/// The first columns are numeric, and right-aligned.
const NUMERIC_COLUMN_COUNT: usize = 3;
const MAX_NAME_CHARACTERS: usize = 48;

type Cells = [String; HEADER.len()];

/// Returns an empty string if `rows` is empty.
pub fn render_score_table(rows: &[ScoredFunction]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut lines = vec![(Style::new().bold(), HEADER.map(String::from))];
    lines.extend(rows.iter().map(|row| (select_style(row.remedy), format_cells(row))));
    let widths: [usize; HEADER.len()] = std::array::from_fn(|column| {
        lines.iter().map(|(_, cells)| cells[column].width()).max().unwrap_or(0)
    });
    let mut text = String::new();
    for (style, cells) in &lines {
        text += &format!("{style}{}{style:#}\n", align_cells(cells, &widths).trim_end());
    }
    text
}

/// Pads each of `cells` to its display width in `widths`.
fn align_cells(cells: &Cells, widths: &[usize]) -> String {
    let mut aligned = Vec::with_capacity(cells.len());
    for (column, cell) in cells.iter().enumerate() {
        let padding = " ".repeat(widths[column] - cell.width());
        aligned.push(if column < NUMERIC_COLUMN_COUNT {
            padding + cell
        } else {
            cell.clone() + &padding
        });
    }
    aligned.join("  ")
}

fn select_style(remedy: Remedy) -> Style {
    match remedy {
        Remedy::Ok => Style::new(),
        Remedy::Decompose => AnsiColor::Red.on_default(),
        Remedy::SplitLines | Remedy::AddTests => AnsiColor::Yellow.on_default(),
    }
}

fn format_cells(row: &ScoredFunction) -> Cells {
    [
        format!("{:.1}", row.crap),
        row.function.ccn().to_string(),
        format_coverage(row.flag, row.coverage),
        row.remedy.as_str().into(),
        escape_control_characters(&truncate_name(&row.function.qualified_name)).into(),
        format!("{}:{}", escape_control_characters(&row.file.path), row.function.start_line),
    ]
}

/// Removes the start of a long `name`, since the end of a qualified name distinguishes functions.
fn truncate_name(name: &str) -> String {
    match name.chars().count().saturating_sub(MAX_NAME_CHARACTERS) {
        0 => name.into(),
        excess => "…".chars().chain(name.chars().skip(excess + 1)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::create_scored_file;

    #[test]
    fn columns_are_aligned_by_display_width_and_colored_by_remedy() {
        let file = create_scored_file("app", "a.py", &[("計算する関数", 12), ("f\x1b", 1)]);
        let table = render_score_table(&file.score_all_functions().collect::<Vec<_>>());
        let expected = [
            "\x1b[1mCRAP  ccn  cov  remedy     function      where\x1b[0m",
            "\x1b[31m12.0   12    -  decompose  計算する関数  a.py:1\x1b[0m",
            r" 1.0    1    -  ok         f\u{1b}       a.py:2",
        ];
        assert_eq!(table.lines().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn no_rows_produce_no_header() {
        assert_eq!(render_score_table(&[]), "");
    }

    #[test]
    fn a_long_name_keeps_its_end() {
        let longest = "é".repeat(MAX_NAME_CHARACTERS);
        assert_eq!(truncate_name(&longest), longest);
        assert_eq!(truncate_name(&format!("{longest}z")), format!("…{}z", "é".repeat(46)));
    }
}
