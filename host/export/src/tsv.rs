//! The TSV files of `--export` and `--emit-baseline`. Add new columns at the end, since readers may
//! select columns by position.

use crapgate_core::score::{ScoredFile, ScoredFunction};
use crapgate_core::tsv::push_row;

/// A column's name, and the function that formats its cell.
type Column = (&'static str, fn(&ScoredFunction) -> String);

const FUNCTION_COLUMNS: &[Column] = &[
    ("scope", |row| row.file.scope.clone()),
    ("path", |row| row.file.path.clone()),
    ("long_name", |row| row.function.long_name()),
    ("start", |row| row.function.start_line.to_string()),
    ("end", |row| row.function.end.line.to_string()),
    ("ccn_std", |row| row.function.metrics.ccn_std.to_string()),
    ("ccn_mod", |row| row.function.metrics.ccn_mod.to_string()),
    ("ccn", |row| row.function.ccn().to_string()),
    ("nloc", |row| row.function.metrics.nloc.to_string()),
    ("params", |row| row.function.metrics.params.to_string()),
    ("nesting", |row| row.function.metrics.nesting.to_string()),
];

const SCORE_COLUMNS: &[Column] = &[
    ("cov", |row| format!("{:?}", row.coverage)),
    ("flag", |row| row.flag.as_str().into()),
    ("crap", |row| format!("{:?}", row.crap)),
    ("remedy", |row| row.remedy.as_str().into()),
];

const TRAILING_COLUMNS: &[Column] = &[
    ("cognitive", |row| row.function.metrics.cognitive.to_string()),
    ("occurrence", |row| row.function.occurrence.to_string()),
];

pub fn export_inventory(files: &[ScoredFile]) -> String {
    render_tsv(files, &[FUNCTION_COLUMNS, TRAILING_COLUMNS].concat())
}

/// Returns one empty line if `files` has no functions, as the format's readers expect.
pub fn export_scores(files: &[ScoredFile]) -> String {
    if files.iter().all(|file| file.score_all_functions().next().is_none()) {
        return "\n".into();
    }
    render_tsv(files, &[FUNCTION_COLUMNS, SCORE_COLUMNS, TRAILING_COLUMNS].concat())
}

fn render_tsv(files: &[ScoredFile], columns: &[Column]) -> String {
    let mut rows: Vec<ScoredFunction> =
        files.iter().flat_map(ScoredFile::score_all_functions).collect();
    rows.sort_by_key(|row| {
        (&row.file.scope, &row.file.path, row.function.start_line, row.function.occurrence)
    });
    let mut text = String::new();
    push_row(&mut text, &columns.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    for row in rows {
        let cells: Vec<String> = columns.iter().map(|(_, format_cell)| format_cell(&row)).collect();
        push_row(&mut text, &cells.iter().map(String::as_str).collect::<Vec<_>>());
    }
    text
}

#[cfg(test)]
mod tests {
    use crapgate_core::tsv::split_row;

    use super::*;
    use crate::test_support::create_scored_file;

    #[test]
    fn scores_have_the_documented_columns_and_are_sorted_by_scope() {
        let files = [
            create_scored_file("web", "a.js", &[("f", 1)]),
            create_scored_file("app", "b.py", &[("g", 7)]),
        ];
        let expected = "\
            scope path long_name start end ccn_std ccn_mod ccn nloc params nesting cov flag crap remedy cognitive occurrence\n\
            app b.py g() 1 1 7 7 7 1 0 0 0.0 cc-only 7.0 decompose 0 1\n\
            web a.js f() 1 1 1 1 1 1 0 0 0.0 cc-only 1.0 ok 0 1\n";
        assert_eq!(export_scores(&files), expected.replace(' ', "\t"));
    }

    #[test]
    fn with_no_functions_scores_are_an_empty_line_and_an_inventory_is_a_header() {
        let files = [create_scored_file("app", "a.py", &[])];
        assert_eq!(export_scores(&files), "\n");
        let header = "scope path long_name start end ccn_std ccn_mod ccn nloc params nesting cognitive occurrence\n";
        assert_eq!(export_inventory(&files), header.replace(' ', "\t"));
    }

    #[test]
    fn a_tab_or_newline_in_a_path_round_trips() {
        let text = export_inventory(&[create_scored_file("app", "a\tb\n.py", &[("f", 1)])]);
        let rows: Vec<_> = text.lines().map(|line| split_row(line).unwrap()).collect();
        assert_eq!(rows.len(), 2);
        assert_eq!(rows[1][1], "a\tb\n.py");
    }
}
