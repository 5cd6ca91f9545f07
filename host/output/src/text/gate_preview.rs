//! The findings of the quick checks: `rescore --gate`, `hook-precommit` and `claude-hook`.

use crapgate_core::verdict::{FunctionFinding, GatePreview};

use crate::format::format_required_coverage;
use crate::next_step::describe_fix;

pub fn format_gate_preview(preview: &GatePreview) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in &preview.violations {
        lines.push(format!("  {}", format_function(finding)));
        lines.push(format!("           {}; {}", finding.trend.as_str(), describe_fix(finding)));
    }
    for (path, reason) in &preview.unreadable_files {
        lines.push(format!("  UNREAD  {path}: {reason}"));
    }
    for requirement in &preview.coverage_requirements {
        let coverage = format_required_coverage(requirement.min_coverage);
        lines.push(format!(
            "  needs {coverage:>4} coverage  {}",
            format_function(&requirement.finding)
        ));
    }
    lines
}

fn format_function(finding: &FunctionFinding) -> String {
    format!("ccn {:3}  {}:{}  {}", finding.ccn, finding.path, finding.start_line, finding.long_name)
}
