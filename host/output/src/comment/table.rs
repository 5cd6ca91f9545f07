//! The comment's table of functions.

use crapgate_project::util::text::format_count;

use super::block::{Block, format_missing_result};
use super::rows::{FindingKind, Row, Table};
use super::saved::SavedResults;
use crate::markdown::{to_code_span, to_safe_prose, to_table_row};

const HEADER: [&str; 2] =
    ["| File | Function | ccn | CRAP | Risk | Remedy | Finding |", "|---|---|--:|--:|--:|---|---|"];

pub fn format_table(results: &SavedResults, max_rows: usize) -> Vec<Block> {
    let worklist = results.worklist.as_ref().and_then(|saved| saved.as_ref().ok());
    let table = Table::new(results.verdict.as_ref().ok(), worklist, max_rows);
    if table.rows.is_empty() && results.worklist.is_none() {
        return Vec::new();
    }
    let files = match table.changed_file_count {
        Some(count) => format_count(count, "changed file"),
        None => "the whole project".into(),
    };
    let mut blocks = vec![vec![format!("### Worklist: {files}")]];
    if !table.rows.is_empty() {
        let mut block = Block::from(HEADER.map(String::from));
        block.extend(table.rows.iter().map(format_row));
        blocks.push(block);
    }
    blocks.push(format_footer(results, &table));
    blocks
}

/// Explains why `table` has no more rows.
fn format_footer(results: &SavedResults, table: &Table) -> Block {
    let footer = match &results.worklist {
        Some(Err(missing)) => {
            return format_missing_result("Nothing is ranked.", "worklist", missing);
        }
        _ if table.is_worklist_stale => {
            "Nothing is ranked, as the worklist is of another commit.".into()
        }
        Some(Ok(worklist)) if worklist.active_total > worklist.active.len() => format!(
            "The saved worklist has only {} of its {} rows, so there may be more.",
            worklist.active.len(),
            worklist.active_total
        ),
        _ if table.omitted_count > 0 => {
            format!("`crapgate worklist` has {} more.", table.omitted_count)
        }
        _ if table.rows.is_empty() => "No function here is on the worklist.".into(),
        _ => return Block::new(),
    };
    vec![footer]
}

fn format_row(row: &Row) -> String {
    let debt_tag = if row.is_accepted_debt() { " (accepted debt)" } else { "" };
    to_table_row(&[
        to_code_span(&format!("{}:{}", row.location.path, row.location.start)),
        to_code_span(&row.location.long_name),
        row.ccn().map_or("-".into(), |ccn| ccn.to_string()),
        row.crap().map_or("-".into(), |crap| format!("{crap:.1}")),
        row.worklist_entry.map_or("-".into(), |entry| format!("{:.1}", entry.risk)),
        row.remedy().map_or("-".into(), to_safe_prose) + debt_tag,
        row.finding_kinds.iter().map(format_finding_kind).collect::<Vec<_>>().join(", "),
    ])
}

fn format_finding_kind(kind: &FindingKind) -> &'static str {
    match kind {
        FindingKind::Gate => "gate",
        FindingKind::Duplicate => "duplicate",
        FindingKind::Dead => "dead",
        FindingKind::Ratchet => "ratchet",
        FindingKind::RaisedMark => "raised mark",
        FindingKind::Overridden => "overridden",
    }
}
