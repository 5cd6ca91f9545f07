//! Tests the commands that review a change without running tests.

mod deadcode;
mod duplication;
mod signals;

use serde_json::json;

use crate::support::{APP_SCOPE, TestProject, format_list, read_component};

/// Commits `files` on `main` and checks out a branch `work`. The config does not require coverage.
fn create_branch_from(files: &[(&str, &str)]) -> TestProject {
    let languages = APP_SCOPE.replace("'python'", "'python', 'rust', 'javascript'");
    let config = format!("{languages}coverage_optional = true\ntarget = 20\n");
    let project = TestProject::with_repository(&[files, &[("crapgate.toml", &config)]].concat());
    project.run_git(&["checkout", "-qb", "work"]);
    project
}

/// Builds a Python function that is long enough to be reported as a duplicate.
fn build_invoice_function(name: &str) -> String {
    format!(
        "def {name}(order, rates):
    total = 0
    for line in order.lines:
        price = rates.lookup(line.sku) * line.quantity
        if line.discount is not None:
            price -= round(price * line.discount / 100, 2)
        total += price
    if total > order.limit:
        raise ValueError('over the limit', total)
    audit.record(order.id, total, currency='EUR')
    return Invoice(order.customer, total)
"
    )
}

#[test]
fn extra_gates_are_off_by_default_and_apply_in_sandbox() {
    let project = create_branch_from(&[("app/a.py", &build_invoice_function("first"))]);
    project.write_file("app/b.py", build_invoice_function("second"));
    project.commit_all();
    project.run_verify("", 0);
    project.run_git(&["checkout", "-q", "main"]);
    project.append_settings("extra_gates = ['duplication', 'deadcode']");
    project.commit_all();
    project.run_git(&["rebase", "-q", "main", "work"]);
    for flags in ["", "--sandbox --base main", "--override why"] {
        let verdict = project.run_verify(flags, 6);
        assert_eq!(format_list(&verdict, "new_duplicates", "similarity"), ["1.0"]);
        assert_eq!(
            format_list(&verdict, "dead_functions", "path long_name"),
            ["app/b.py second(order, rates)"]
        );
        assert_eq!(verdict["committed_findings"], 2);
    }
    let output = project
        .run_cli("verify --github")
        .assert_exit_code(6)
        .assert_stdout_contains("DUPLICATE  100%")
        .assert_stdout_contains("DEAD  app/b.py:1");
    output
        .assert_stdout_contains("::error file=app/b.py,line=1,title=crapgate/duplicate::")
        .assert_stdout_contains("title=crapgate/dead-code::");
    project.replace_in_file("crapgate.toml", "'duplication', 'deadcode'", "");
    assert_eq!(project.run_verify("", 0)["config_loosened"], json!(["extra_gates lost a gate"]));
    project.replace_in_file("crapgate.toml", "extra_gates = []", "extra_gates = ['dead-code']");
    project.run_cli("verify").assert_exit_code(3).assert_stderr_contains("did you mean `deadcode`");
}

#[test]
fn plugin_without_optional_interfaces_is_unmeasured_and_fails_gates() {
    let project = TestProject::with_repository(&[
        (
            "crapgate.toml",
            &format!("{}coverage_optional = true\n", APP_SCOPE.replace("python", "unruly")),
        ),
        ("app/old.unruly", "behave"),
    ]);
    project.write_file("own.wasm", read_component("test_unruly"));
    project.run_cli("plugin add own.wasm").assert_exit_code(0);
    project.append_settings("extra_gates = ['deadcode']");
    project.commit_all();
    project.run_git(&["checkout", "-qb", "work"]);
    project.write_file("app/new.unruly", "behave now");
    project.commit_all();
    let reason = "plugin unruly 1.0.0 lacks the optional interface `lexicon`";
    for command in ["duplication", "deadcode"] {
        project
            .run_cli(&format!("{command} --base main --gate"))
            .assert_exit_code(6)
            .assert_stdout_contains(&format!("UNMEASURED  app/new.unruly: {reason}"));
    }
    assert_eq!(format_list(&project.run_verify("", 6), "unread_files", "reason"), [reason]);
    project
        .run_cli("signals --base main")
        .assert_exit_code(0)
        .assert_stdout_contains("public signatures: unmeasured");
    project.run_cli("coverage").assert_exit_code(0);
    let packet = project.run_json("brief app/new.unruly calm");
    assert_eq!(
        (&packet["advice"], &packet["duplication_twins_note"]),
        (&json!(null), &json!(reason))
    );
}
