//! Checks that each gate and setting has the input that it needs to take effect.

use crapgate_core::paths::relative_to;
use crapgate_engine::ratchet::RatchetFile;
use crapgate_project::config::{Config, Lane, Scope};
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::text::{format_count, suggest_choice};
use crapgate_test_runners::test_selection::finds_related_tests;

use super::findings::Findings;

/// `test_paths` are the project's tracked test files.
pub fn check_gates(project: &Project, test_paths: &[&str], findings: &Findings) {
    let config = &project.config;
    for (key, value) in [
        ("test_retention_days", config.settings.test_retention_days),
        ("test_retention_count", config.settings.test_retention_count),
    ] {
        if value.is_some() {
            findings.warn(&format!("{key} has no effect; remove it"));
        }
    }
    check_scopes_have_lanes(config, findings);
    for lane in &config.lanes {
        check_lane_is_used(config, lane, findings);
    }
    for scope in &config.scopes {
        check_scoped_tests(config, scope, test_paths, findings);
    }
    let scope_names: Vec<&str> = config.scopes.iter().map(|scope| scope.name.as_str()).collect();
    for name in config.settings.scoped_tests.keys() {
        if !scope_names.contains(&name.as_str()) {
            let suggestion = suggest_choice(name, scope_names.iter().copied());
            findings
                .warn(&format!("scoped_tests names `{name}`, which is not a scope; {suggestion}"));
        }
    }
    if config.settings.diff_uncovered_max.is_some()
        && config.list_measured_scopes().next().is_none()
    {
        findings.warn("diff_uncovered_max can never fail, since no lane measures a scope; add a lane, or remove the key");
    }
    if let Err(error) = check_ratchet_file(project, findings) {
        findings.add_failure(error.message);
    }
}

fn check_scopes_have_lanes(config: &Config, findings: &Findings) {
    if !config.lanes.is_empty() {
        for Scope { name, .. } in config.list_scopes_without_lane() {
            findings.add_failure(format!(
                "scope `{name}` is in no lane; list it in one, or set coverage_optional = true on it"
            ));
        }
    } else if config.list_scopes_without_lane().next().is_some() {
        findings.note("there is no lane yet, and `coverage` needs one; add a [[lane]], or set coverage_optional = true on each scope");
    } else {
        findings.note("there is no lane yet, so functions are scored by complexity alone; add a [[lane]] to count coverage");
    }
}

fn check_lane_is_used(config: &Config, lane: &Lane, findings: &Findings) {
    let name = &lane.name;
    let mut lane_scopes = config.scopes.iter().filter(|scope| lane.scopes.contains(&scope.name));
    if lane_scopes.all(|scope| scope.coverage_optional) {
        findings.warn(&format!("lane {name} lists no scope that counts coverage, so its report changes no score; list one, or remove coverage_optional"));
    }
    if lane.retest_command.is_some() && lane.results_artifacts.is_empty() {
        findings.warn(&format!("lane {name}: its retest_command never runs, since no results_artifact names the failed tests; add one"));
    }
}

fn check_scoped_tests(config: &Config, scope: &Scope, test_paths: &[&str], findings: &Findings) {
    let name = &scope.name;
    let Some(template) = config.settings.scoped_tests.get(name) else {
        if config.has_lane_for(name) {
            findings.warn(&format!("scope `{name}` has no command in scoped_tests, so `test-scoped` rejects its files; add one"));
        }
        return;
    };
    if !template.contains("{files}") || finds_related_tests(template) {
        return;
    }
    let contains_test = test_paths
        .iter()
        .any(|test_path| scope.paths.iter().any(|path| relative_to(test_path, path).is_some()));
    if !contains_test {
        findings.add_failure(format!("scope `{name}` contains no test, so {{files}} in its scoped_tests command would run none; name the test directory there instead"));
    }
}

/// Fails if the ratchet file is unreadable, or was written by a newer analyzer. A file that only needs
/// a migration gets a warning.
fn check_ratchet_file(project: &Project, findings: &Findings) -> Result<()> {
    let file = RatchetFile::load(project)?;
    file.list_outdated_languages(project)?;
    match file.require_current_rules(project, findings) {
        Err(error) => findings.warn(&error.message),
        Ok(file) if file.bytes.is_some() => {
            findings.add_success(format!("{}: {}", file.path, format_count(file.ratchet.marks.len(), "mark")));
        }
        Ok(file) if project.config.settings.has_debt_policy() => findings.warn(&format!(
            "the debt policy has no marks to evaluate, since there is no {}; run `crapgate ratchet seed`",
            file.path
        )),
        Ok(_) => {}
    }
    Ok(())
}
