//! The text of `hook-precommit` and `hook install`.

use crapgate_app::gate::precommit::PrecommitCheck;
use crapgate_project::error::Result;
use crapgate_project::root::ConfigRoot;
use crapgate_project::util::text::format_count;

use super::gate_preview::format_gate_preview;
use super::shared::{DRY_RUN_NOTICE, format_ratchet_step, format_status};
use crate::escape::join_lines;
use crate::format::abbreviate_commit;

/// Omits the errors in `results`, which the caller reports.
pub fn render_precommit(results: &[(ConfigRoot, Result<PrecommitCheck>)]) -> String {
    let mut lines = Vec::new();
    for (root, result) in results {
        let Ok(check) = result else { continue };
        if results.len() > 1 {
            lines.push(format!("in {}:", root.directory.display()));
        }
        lines.extend(format_check(check));
    }
    join_lines(lines)
}

fn format_check(check: &PrecommitCheck) -> Vec<String> {
    let count = check.preview.touched_count;
    let functions = match &check.base_commit {
        Some(commit) => {
            format!(
                "{} against {}",
                format_count(count, "staged function"),
                abbreviate_commit(commit)
            )
        }
        None if check.covers_all_files => {
            format_count(count, "tracked function") + ", as nothing is staged"
        }
        None => format_count(count, "staged function") + " of the first commit",
    };
    let status = format_status(check.preview.is_passing());
    let mut lines = vec![format!("crapgate {status}: evaluated {functions}")];
    lines.extend(format_gate_preview(&check.preview));
    if let Some(edit) = &check.ratchet_edit {
        lines.extend(edit.mark_edits.iter().map(format_ratchet_step));
        if edit.is_dry_run {
            lines.push(DRY_RUN_NOTICE.into());
        }
    }
    if !check.preview.violations.is_empty() && !check.covers_all_files {
        lines.push("To accept this debt on the record, commit with CRAPGATE_OVERRIDE_REASON set to the reason.".into());
    }
    lines
}

pub fn render_hook_install(steps: &[String], is_dry_run: bool) -> String {
    let mut lines: Vec<&str> = steps.iter().map(String::as_str).collect();
    if steps.is_empty() {
        lines.push("the hook and the merge driver are already installed");
    }
    lines.push(if is_dry_run {
        DRY_RUN_NOTICE
    } else {
        "-> next: commit what `git status` lists, then run crapgate verify, here and in CI"
    });
    join_lines(lines)
}
