//! The text of `doctor`, `doctor --tune` and `doctor --plugin-root`.

use crapgate_project::util::text::format_count;
use crapgate_setup::agent_plugin::{PluginDiagnosis, VersionedPath};
use crapgate_setup::doctor::tune::Tuning;
use crapgate_setup::doctor::{Diagnosis, Level};

use crate::escape::join_lines;

/// With `list_files`, the files of each scope are listed.
pub fn render_diagnosis(diagnosis: &Diagnosis, list_files: bool) -> String {
    let cpus = format_count(diagnosis.resources.cpu_count, "CPU");
    let workers = format_count(diagnosis.resources.worker_count, "analysis worker");
    let mut lines = vec![format!("resources: {cpus}, {workers}")];
    for finding in &diagnosis.findings {
        lines.push(format!("{:<4} {}", format_level(finding.level), finding.message));
    }
    if list_files {
        for (name, paths) in &diagnosis.scopes {
            lines.push(format!("files of scope `{name}`:"));
            lines.extend(paths.iter().map(|path| format!("  {path}")));
        }
    }
    if diagnosis.is_ok() && !diagnosis.has_measured() {
        lines.push("-> next: crapgate coverage".into());
    }
    lines.push(format_summary(diagnosis));
    join_lines(lines)
}

fn format_level(level: Level) -> &'static str {
    match level {
        Level::Ok => "ok",
        Level::Note => "note",
        Level::Warn => "WARN",
        Level::Fail => "FAIL",
    }
}

fn format_summary(diagnosis: &Diagnosis) -> String {
    let problems = match diagnosis.list_messages(Level::Fail).len() {
        0 => "no problems found".into(),
        count => format!("{count} problem(s)"),
    };
    match diagnosis.list_messages(Level::Warn).len() {
        0 => format!("doctor: {problems}"),
        count => format!("doctor: {problems}, {}", format_count(count, "warning")),
    }
}

/// Renders the suggested settings as TOML.
pub fn render_tuning(tuning: &Tuning) -> String {
    let mut lines = vec![
        format!(
            "# For {}. Copy these keys into the config.",
            format_count(tuning.cpu_count, "CPU")
        ),
        "[crapgate]".into(),
    ];
    if let Some(file) = &tuning.shared_file {
        lines.push(format!("# Several lanes write {file}, so they must run sequentially."));
    }
    lines.push(match tuning.lane_seconds {
        Some((serial, parallel)) => format!(
            "# The lanes last took {serial:.1} s sequentially, and would take {parallel:.1} s with this."
        ),
        None => "# No lane has run yet, so there are no times to compare.".into(),
    });
    lines.push(format!("max_parallel_lanes = {}", tuning.max_parallel_lanes));
    lines.push(format!("analysis_workers = {}", tuning.analysis_workers));
    lines.push(format!("mutation_workers = {}", tuning.mutation_workers));
    join_lines(lines)
}

pub fn render_agent_plugin_diagnosis(diagnosis: &PluginDiagnosis) -> String {
    if !diagnosis.problems.is_empty() {
        return join_lines(diagnosis.problems.iter().map(|problem| format!("FAIL {problem}")));
    }
    let mut lines: Vec<String> =
        diagnosis.plugins.iter().map(|plugin| format_installation("plugin", plugin)).collect();
    if let Some(program) = &diagnosis.program {
        lines.push(format_installation("program", program));
    }
    join_lines(lines)
}

fn format_installation(kind: &str, installation: &VersionedPath) -> String {
    let version = installation.version.as_deref().unwrap_or("?");
    format!("ok   {kind} {version} at {}", installation.path)
}
