//! Converts a buffer's scores to diagnostics, code lenses and hovers.

use crapgate_app::gate::buffer::BufferCheck;
use crapgate_core::score::ScoredFunction;
use crapgate_output::escape::join_lines;
use crapgate_output::format::format_coverage;
use crapgate_output::next_step::describe_fix;
use crapgate_output::text::advice::format_advice;
use lsp_types::{
    CodeLens, Command, Diagnostic, DiagnosticSeverity, Hover, HoverContents, MarkupContent,
    MarkupKind, Position, Range,
};

pub fn build_diagnostics(check: &BufferCheck) -> Vec<Diagnostic> {
    let lines: Vec<&str> = check.file_view.text.lines().collect();
    let mut diagnostics = Vec::new();
    for finding in &check.preview.violations {
        let range = get_line_range(&lines, finding.start_line);
        let message =
            format!("the gate would refuse {}; {}", finding.long_name, describe_fix(finding));
        diagnostics.push(build_diagnostic(range, DiagnosticSeverity::ERROR, message));
    }
    for (_, reason) in &check.preview.unreadable_files {
        diagnostics.push(build_unchecked_warning(reason));
    }
    diagnostics
}

/// Builds the diagnostic for a buffer that could not be checked because of `reason`.
pub fn build_unchecked_warning(reason: &str) -> Diagnostic {
    build_diagnostic(
        Range::default(),
        DiagnosticSeverity::WARNING,
        format!("not checked: {reason}"),
    )
}

fn build_diagnostic(range: Range, severity: DiagnosticSeverity, message: String) -> Diagnostic {
    let source = Some("crapgate".into());
    Diagnostic { range, severity: Some(severity), source, message, ..Diagnostic::default() }
}

/// Omits nested functions with complexity 1, since a lens on every callback would obscure the code.
pub fn build_code_lenses(check: &BufferCheck) -> Vec<CodeLens> {
    let lines: Vec<&str> = check.file_view.text.lines().collect();
    let functions = check.file_view.file.analysis.list_scored_functions();
    functions
        .filter(|(_, function)| function.parent.is_none() || function.ccn() > 1)
        .map(|(index, function)| CodeLens {
            range: get_line_range(&lines, function.start_line),
            command: Some(Command::new(format_score(check, index), String::new(), None)),
            data: None,
        })
        .collect()
}

/// Returns `None` unless a function starts at the zero-based `line_index`, so that the language's
/// server provides the hovers of all other lines.
pub fn build_hover(check: &BufferCheck, line_index: u32, kind: MarkupKind) -> Option<Hover> {
    let file = &check.file_view.file;
    let (index, _) = file
        .analysis
        .list_scored_functions()
        .find(|(_, function)| function.start_line - 1 == line_index)?;
    let heading = format!("{} · ceiling {}", format_score(check, index), file.ceiling);
    let advice = check.file_view.build_function_advice(index);
    let text = join_lines([heading].into_iter().chain(format_advice(&advice)));
    let value = match kind {
        MarkupKind::PlainText => text,
        MarkupKind::Markdown => format!("```text\n{text}```"),
    };
    Some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range: None })
}

/// Formats the complexity, coverage and score of the function at `index`.
fn format_score(check: &BufferCheck, index: usize) -> String {
    let file_view = &check.file_view;
    let ScoredFunction { function, flag, coverage, crap, .. } =
        file_view.file.score_function(index);
    let ccn = function.ccn();
    if !flag.counts_coverage() {
        return format!("ccn {ccn} · CRAP {crap:.1}");
    }
    if !file_view.is_measured(index) {
        return format!("ccn {ccn} · not measured");
    }
    let is_current = file_view.get_measured_function(index).is_ok();
    let suffix = if is_current { "" } else { " (before this edit)" };
    format!("ccn {ccn} · cov {}{suffix} · CRAP {crap:.1}", format_coverage(flag, coverage))
}

/// Returns the range of the one-based `line_number` without its indentation, in UTF-16 code units.
fn get_line_range(lines: &[&str], line_number: u32) -> Range {
    let line_index = line_number - 1;
    let line = lines.get(line_index as usize).copied().unwrap_or_default();
    let indentation = &line[..line.len() - line.trim_start().len()];
    let position_after =
        |prefix: &str| Position::new(line_index, prefix.encode_utf16().count() as u32);
    Range::new(position_after(indentation), position_after(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_range_excludes_indentation_and_counts_utf16_code_units() {
        let range = get_line_range(&["first", "  a🦀"], 2);
        assert_eq!(range, Range::new(Position::new(1, 2), Position::new(1, 5)));
    }
}
