//! Tests `comment`, which renders saved JSON results as Markdown.

use serde_json::{Value, json};

use super::create_topic_branch;
use crate::support::{CommandOutput, TestProject, build_function};

impl TestProject {
    /// Runs `command`, asserts its exit code, and saves its JSON as `out/SUBCOMMAND.json`.
    #[track_caller]
    fn save_json_output(&self, command: &str, exit_code: i32) -> Value {
        let result =
            self.run_cli(&format!("{command} --json")).assert_exit_code(exit_code).parse_json();
        self.write_file(
            format!("out/{}.json", command.split(' ').next().unwrap()),
            result.to_string(),
        );
        result
    }

    #[track_caller]
    fn run_comment(&self, flags: &str) -> CommandOutput {
        self.run_cli(&format!("comment --verify out/verify.json {flags}")).assert_exit_code(0)
    }

    fn run_comment_on(&self, verdict: &Value) -> CommandOutput {
        self.write_file("out/verify.json", verdict.to_string());
        self.run_comment("")
    }
}

const WORKLIST_FLAG: &str = "--worklist out/worklist.json";

fn list_table_functions(comment: &CommandOutput) -> Vec<&str> {
    let rows = comment.stdout.lines().filter(|line| line.starts_with("| `"));
    rows.map(|row| row.split(" | ").nth(1).unwrap()).collect()
}

#[test]
fn failure_lists_rule_and_all_findings() {
    let project = create_topic_branch();
    project.add_debt();
    project.set_legacy_coverage(2);
    project.write_file("tests/failing", "test_total\n");
    project.write_file("app/broken.py", "def broken(:\n");
    project.append_settings("diff_uncovered_max = 1");
    project.commit_all();
    // The date is fixed because risk depends on whether two commits have the same timestamp.
    project.run_git(&["commit", "-q", "--amend", "--no-edit", "--date=2090-01-01T00:00:00Z"]);
    let [head, base] = ["HEAD", "main"].map(|name| project.run_git(&["rev-parse", name]));
    project.save_json_output("verify", 6);
    project.save_json_output("worklist", 0);
    let text = project.run_comment(WORKLIST_FLAG).stdout;
    insta::assert_snapshot!(text.replace(&head[..11], "HEAD").replace(&base[..11], "BASE"));
}

#[test]
fn each_rule_shows_the_exit_code_of_verify() {
    let project = create_topic_branch();
    project.edit_legacy_function();
    project.append_settings("diff_uncovered_max = 0");
    project.save_json_output("verify", 9);
    project.run_comment("").assert_stdout_contains("exit 9: more than 0 changed lines never ran");
    project.write_file("tests/crash", "");
    project.save_json_output("verify", 8);
    project
        .run_comment("")
        .assert_stdout_contains("exit 8")
        .assert_stdout_contains("`unit` exited 1");
    project.replace_in_file("crapgate-ratchet.tsv", "16.0000", "99.0000");
    project.save_json_output("verify", 7);
    project
        .run_comment("")
        .assert_stdout_contains("exit 7")
        .assert_stdout_contains("| raised mark |");
}

#[test]
fn functions_with_findings_are_listed_regardless_of_top() {
    let project = create_topic_branch();
    project.write_file(
        "app/more.py",
        build_function("twin", 3) + &build_function("twin", 3) + &build_function("big", 6),
    );
    project.write_file("tests/more.covers", "big 6\n");
    project.set_legacy_coverage(2);
    project.commit_all();
    project.save_json_output("verify", 6);
    project.save_json_output("worklist", 0);
    let expected = ["`twin(x)`", "`twin(x)`", "`legacy(x)`"];
    assert_eq!(list_table_functions(&project.run_comment("--top 0")), expected);
    assert_eq!(
        list_table_functions(
            &project
                .run_comment(&format!("{WORKLIST_FLAG} --top 1"))
                .assert_stdout_contains("has 1 more")
        ),
        expected
    );
    assert_eq!(
        list_table_functions(&project.run_comment(WORKLIST_FLAG)),
        [&expected[..], &["`big(x)`"]].concat()
    );
    project.save_json_output("worklist --top 1", 0);
    project.run_comment(WORKLIST_FLAG).assert_stdout_contains("has only 1 of its 4 rows");
    project.commit_all();
    project.save_json_output("verify", 6);
    assert_eq!(
        list_table_functions(
            &project.run_comment(WORKLIST_FLAG).assert_stdout_contains("of another commit")
        ),
        expected
    );
}

#[test]
fn duplicates_dead_functions_and_unknown_rules_render_as_failure() {
    let project = create_topic_branch();
    project.edit_plain_function();
    let mut verdict = project.save_json_output("verify", 0);
    verdict["ok"] = json!(false);
    verdict["breach"] = json!("newer");
    project.run_comment_on(&verdict).assert_stdout_contains("**Failed.**");
    verdict["breach"] = json!("gate");
    let build_location = |name: &str| json!({ "path": "app/a.py", "long_name": name, "start": 3 });
    verdict["new_duplicates"] = json!([{ "similarity": 0.93, "functions": [build_location("a()"), build_location("b()")] }]);
    verdict["dead_functions"] = json!([build_location("b()"), build_location("c()")]);
    let comment = project
        .run_comment_on(&verdict)
        .assert_stdout_contains("exit 6")
        .assert_stdout_contains("93% alike");
    assert_eq!(
        list_table_functions(&comment.assert_stdout_contains("| duplicate, dead |")),
        ["`a()`", "`b()`", "`c()`"]
    );
}

#[test]
fn reports_pass_only_if_a_changed_function_was_evaluated() {
    let project = create_topic_branch();
    for (path, reason) in [("out/none", "no file differs"), ("README.md", "touches none")] {
        project.write_file(path, "text");
        project.commit_all();
        project.save_json_output("verify", 0);
        assert!(
            !project
                .run_comment("")
                .assert_stdout_contains(reason)
                .stdout
                .to_lowercase()
                .contains("passed")
        );
        assert_eq!(project.run_comment("--json").parse_json()["outcome"], "nothing-judged");
    }
    project.edit_plain_function();
    let saved = project.save_json_output("verify", 0);
    let expected = project.run_comment("").assert_stdout_contains("**Passed.**").stdout;
    // PowerShell redirects output as UTF-16.
    let utf16 = format!("\u{feff}{saved}\r\n")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    project.write_file("out/verify.json", utf16);
    assert_eq!(project.run_comment("").stdout, expected);
}

#[test]
fn invalid_verify_file_gives_no_verdict() {
    let project = create_topic_branch();
    project
        .run_comment("")
        .assert_stdout_contains("**No verdict.**")
        .assert_stdout_contains("cannot be read");
    project.edit_plain_function();
    let valid_json = project.save_json_output("verify", 0).to_string();
    for (text, reason) in [
        (" \n".into(), "is empty"),
        (valid_json[..valid_json.len() - 1].into(), "is truncated"),
        (format!("crapgate: warning\n{valid_json}"), "is not JSON"),
        ("[]".into(), "not written by crapgate"),
        (valid_json.replace("\"schema\":1", "\"schema\":2"), "has schema 2"),
        (valid_json.replace("gate_violations", "other"), "missing field `gate_violations`"),
        (project.save_json_output("coverage", 0).to_string(), "is not what that command prints"),
        (
            project.save_json_output("verify --base nowhere", 4).to_string(),
            "> `nowhere` names no commit",
        ),
    ] {
        project.write_file("out/verify.json", text);
        project
            .run_comment("")
            .assert_stdout_contains("**No verdict.**")
            .assert_stdout_contains(reason);
        assert_eq!(project.run_comment("--json").parse_json()["outcome"], "no-verdict");
    }
}

#[test]
fn shows_ceilings_failed_lanes_and_command_errors() {
    let project = create_topic_branch();
    project.save_json_output("worklist", 1);
    project.write_file("lib/more.py", build_function("more", 2));
    project.append_to_file(
        "crapgate.toml",
        "[[scope]]\nname = 'lib'\npaths = ['lib']\nlanguages = ['python']\ntarget = 9\n",
    );
    project.append_to_file("crapgate.toml", "[[lane]]\nname = 'slow'\ncommand = 'false'\nartifact = 'out/slow.info'\nscopes = ['lib']\n");
    project.commit_all();
    project.save_json_output("coverage", 5);
    let flags = format!("--coverage out/coverage.json {WORKLIST_FLAG}");
    let comment = project
        .run_comment(&flags)
        .assert_stdout_contains("(`default` 6, `lib` 9)")
        .assert_stdout_contains("Lane `slow` failed");
    comment
        .assert_stdout_contains("`worklist` stopped with exit 1")
        .assert_stdout_contains("**No verdict.**");
    project.save_json_output("coverage --lane slow", 5);
    project.run_comment(&flags).assert_stdout_contains("`coverage` stopped with exit 5");
}

#[test]
fn unreadable_scope_is_reported_with_or_without_coverage() {
    let project = create_topic_branch();
    project.write_file("lib/broken.py", "def broken(:\n");
    project.append_to_file("crapgate.toml", "[[scope]]\nname = 'lib'\npaths = ['lib']\nlanguages = ['python']\ncoverage_optional = true\n");
    project.commit_all();
    project.save_json_output("verify", 6);
    project.save_json_output("coverage", 0);
    let without_coverage = project
        .run_comment("")
        .assert_stdout_contains("No file of scope `lib` could be read")
        .stdout;
    assert_eq!(project.run_comment("--coverage out/coverage.json").stdout, without_coverage);
}

#[test]
fn names_and_messages_are_escaped() {
    let project = create_topic_branch();
    project.write_file(
        "app/@team|<b>`.py",
        build_function("f", 7).replace("(x)", "(x='`` | @team #1')"),
    );
    project.commit_all();
    let mut verdict = project.save_json_output("verify", 6);
    verdict["new_failures"] = json!(["`a\n# b\u{202e} ##[error]"]);
    verdict["gate_violations"][0]["action"] = json!("ask @team");
    verdict["gate_violations"][0]["remedy"] = json!("www.example.com");
    (project.run_comment_on(&verdict))
        .assert_stdout_contains("| ``app/@team\\|<b>`.py:1`` | ```f(x='`` \\| @team #1')``` | 7 |")
        .assert_stdout_contains("- `` `a\\n# b\\u{202e} ##\\[error] ``\n")
        .assert_stdout_contains("; `ask @team`\n")
        .assert_stdout_contains("| `www.example.com` |");
    let error = json!({ "exit": 5, "message": "```\n::error::@team\r</pre>" });
    (project.run_comment_on(&json!({ "schema": 1, "error": error })))
        .assert_stdout_contains("> ````\n> ```\n> ::error::@team\\r</pre>\n> ````\n");
    let expected_prefix = "<!-- crapgate-action %2D%2D%3E%40a -->\n## crapgate: `-->@a`\n";
    assert!(project.run_comment("--label=-->@a").stdout.starts_with(expected_prefix));
}

#[test]
fn lists_are_truncated_before_table_to_fit_max_bytes() {
    let project = create_topic_branch();
    project.add_debt();
    let mut verdict = project.save_json_output("verify", 6);
    let build_long_names =
        |count| Value::from_iter((0..count).map(|index| format!("{}{index}", "字".repeat(9_000))));
    verdict["new_failures"] = build_long_names(60);
    project.run_comment_on(&verdict).assert_stdout_contains("字49`\n- and 10 more\n");
    verdict["retried_passes"] = build_long_names(60);
    assert_eq!(
        list_table_functions(
            &project.run_comment_on(&verdict).assert_stdout_contains("- and 57 more\n")
        ),
        ["`fresh(x)`"]
    );
    let build_dead_function = |name| json!({ "path": "a.py", "long_name": name, "start": 1 });
    verdict["dead_functions"] =
        (0..9_000).map(|index| build_dead_function(format!("字{index}()"))).collect();
    project.run_comment_on(&verdict);
    for (flags, max_bytes) in [("", 65_535), ("--max-bytes 8192", 8_192)] {
        let text = project
            .run_comment(flags)
            .assert_stdout_contains("**Failed")
            .assert_stdout_contains("|\n\n_The rest does")
            .stdout;
        assert!(text.starts_with("<!-- crapgate-action -->\n"));
        assert!((max_bytes - 200..=max_bytes).contains(&text.len()), "{}", text.len());
    }
}

#[test]
fn pass_lists_changed_sources_outside_all_scopes() {
    let project = create_topic_branch();
    project.write_file("old/gone.py", build_function("gone", 1));
    project.run_git(&["branch", "-f", "main", &project.commit_all()]);
    project.remove_file("old/gone.py");
    project.write_file("billing/tax.py", build_function("tax", 9));
    project.edit_plain_function();
    project.commit_all();
    project
        .run_cli("verify")
        .assert_exit_code(0)
        .assert_stderr_contains("in no scope, so not evaluated: billing/tax.py;");
    for command in ["verify", "verify --sandbox --base main"] {
        project.save_json_output(command, 0);
        project
            .run_comment("")
            .assert_stdout_contains("In no scope, so not evaluated (1):\n- `billing/tax.py`");
    }
}

#[test]
fn optional_coverage_is_shown_as_dash() {
    let project = create_topic_branch();
    project.append_to_file("crapgate.toml", "[[scope]]\nname = 'lib'\npaths = ['lib']\nlanguages = ['python']\ncoverage_optional = true\n");
    project.write_file("lib/more.py", build_function("more", 9));
    project.add_debt();
    project.commit_all();
    project.save_json_output("verify", 6);
    project
        .run_comment("")
        .assert_stdout_contains("(ccn 9, cov -)")
        .assert_stdout_contains("(ccn 7, cov 0%)");
}
