//! The text of `brief`.

use crapgate_app::triage::brief::Brief;
use crapgate_project::util::text::{format_count, format_truncated_list};

use super::advice::format_advice;
use crate::escape::join_lines;
use crate::format::{format_coverage, format_line_numbers};
use crate::next_step::{REFRESH_COMMAND, build_gate_command};

pub fn render_brief(brief: &Brief) -> String {
    let file_view = &brief.file_view;
    let context = &brief.context;
    let mut lines = format_heading(brief);
    if file_view.is_edited {
        lines.push(format!(
            "the file was edited since it was measured; `{REFRESH_COMMAND}` measures again"
        ));
    }
    if let Ok(uncovered) = file_view.list_unexecuted_lines(brief.function_index)
        && !uncovered.is_empty()
    {
        lines.push(format!("never run: {}", format_line_numbers(uncovered)));
    }
    lines.extend(format_advice(&brief.advice));
    if let Some(churn) = context.churn {
        let commits = format_count(churn.commits as usize, "commit");
        lines.push(format!(
            "churn: {commits} by {}",
            format_count(churn.authors as usize, "author")
        ));
    }
    if !context.coupled_files.is_empty() {
        let paths = format_truncated_list(context.coupled_files.iter().map(|file| &file.path));
        lines.push(format!("changes with: {paths}"));
    }
    for (function, similarity) in brief.similar_functions.iter().flatten() {
        let percent = (similarity * 100.0).floor();
        lines.push(format!(
            "{percent:.0}% like {}:{} {}",
            function.path, function.start, function.long_name
        ));
    }
    lines.extend(file_view.scope.notes.iter().map(|note| format!("note: {note}")));
    lines.push(format!("-> next: {}", build_gate_command(&context.path_argument)));
    join_lines(lines)
}

fn format_heading(brief: &Brief) -> Vec<String> {
    let row = brief.file_view.file.score_function(brief.function_index);
    let function = row.function;
    let coverage = if brief.file_view.is_unmeasured(brief.function_index) {
        "not measured".into()
    } else {
        format_coverage(row.flag, row.coverage)
    };
    let mark = brief.context.mark.map_or_default(|mark| format!(", mark {mark}"));
    vec![
        format!(
            "{}:{}-{}  {}",
            row.file.path,
            function.start_line,
            function.end.line,
            function.long_name()
        ),
        format!(
            "CRAP {:.1}, ccn {}, cov {coverage}, ceiling {}{mark} -> {}",
            row.crap,
            function.ccn(),
            row.file.ceiling,
            row.remedy.as_str()
        ),
    ]
}
