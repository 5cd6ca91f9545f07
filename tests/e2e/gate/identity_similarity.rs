//! Tests that a function is matched by its tokens when one change edits it and renames or moves it.

use crate::support::{RATCHET_FILE, TestProject, create_seeded_project, format_list};

const CONFIG: &str = "[[scope]]\nname = 'app'\npaths = ['app']\ncoverage_optional = true\n\
    languages = ['python', 'javascript', 'typescript', 'go', 'rust', 'java']\n";

/// Commits and marks `files`, and checks out a new branch.
fn create_marked_branch(files: &[(impl AsRef<str>, String)]) -> TestProject {
    let project = TestProject::with_repository(&[("crapgate.toml", CONFIG)]);
    for (path, text) in files {
        project.write_file(path.as_ref(), text);
    }
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("ratchet seed").assert_exit_code(0);
    project.commit_all();
    project.run_git(&["checkout", "-qb", "work"]);
    project
}

/// Commits the work tree, and asserts the exit code of the hook, the sandbox and plain `verify`.
#[track_caller]
fn assert_all_gates(project: &TestProject, exit_code: i32) {
    project.run_git(&["add", "-A"]);
    project.run_cli("hook-precommit").assert_exit_code(exit_code);
    project.commit_all();
    project.run_verify("--sandbox --base main", exit_code);
    project.run_verify("--base main", exit_code);
}

/// Repeats the part of `template` between its two `|` for each decision, whose number replaces `@`.
fn expand_template(template: &str, ccn: usize) -> String {
    let [header, branch, footer] = template.split('|').collect::<Vec<_>>()[..] else {
        panic!("expected two `|` in {template:?}")
    };
    let branches: String = (1..ccn).map(|index| branch.replace('@', &index.to_string())).collect();
    [header, &branches, footer].concat()
}

fn build_python_function(name: &str, ccn: usize) -> String {
    let template =
        "def NAME(code):\n|    if code == @:\n        return @0\n|    return NAME(code - 1)\n";
    expand_template(&template.replace("NAME", name), ccn)
}

fn build_handler(field: &str, ccn: usize) -> String {
    let template =
        "app.get('/FIELD', (req, res) => {\n|  if (req.FIELD@) return res.send(@);\n|});\n";
    expand_template(&template.replace("FIELD", field), ccn)
}

#[test]
fn mark_follows_renamed_function_unless_it_grows() {
    for (ccn, exit_code, expected_mark) in
        [(9, 0, "visit(code) 9"), (8, 0, "visit(code) 8"), (10, 6, "walk(code) 9")]
    {
        let project = create_marked_branch(&[("app/a.py", build_python_function("walk", 9))]);
        project.write_file("app/a.py", build_python_function("visit", ccn));
        assert_all_gates(&project, exit_code);
        assert_eq!(project.read_marks(), [format!("app/a.py {expected_mark}.0000")]);
    }
}

#[test]
fn mark_follows_method_to_other_class_and_file_with_renamed_variables() {
    let templates = [
        (
            "py",
            "class Cart:\n  def total(self, item):\n    sum = 0\n|    if item.a@ > sum: sum += item.b@\n|    return sum\n",
        ),
        (
            "ts",
            "class Cart { total(item: Row) {\nlet sum = 0;\n|if (item.a@ > sum) sum += item.b@;\n|return sum; } }\n",
        ),
        (
            "go",
            "package app\nfunc (c Cart) total(item Row) int {\nsum := 0\n|if item.a@ > sum { sum += item.b@ }\n|return sum }\n",
        ),
        (
            "rs",
            "impl Cart { fn total(item: Row) -> u8 {\nlet mut sum = 0;\n|if item.a@ > sum { sum += item.b@; }\n|sum } }\n",
        ),
        (
            "java",
            "class Cart { int total(Row item) {\nint sum = 0;\n|if (item.a@ > sum) sum += item.b@;\n|return sum; } }\n",
        ),
    ];
    for (extension, template) in templates {
        let old_path = format!("app/cart.{extension}");
        let project = create_marked_branch(&[(&old_path, expand_template(template, 9))]);
        let renamed = template.replace("Cart", "Bill").replace("total", "price");
        let renamed = renamed.replace("item", "line").replace("sum", "cost");
        project.remove_file(&old_path);
        project.write_file(format!("app/bill.{extension}"), expand_template(&renamed, 8));
        assert_all_gates(&project, 0);
        let marks = project.read_marks();
        assert!(marks.len() == 1 && marks[0].starts_with("app/bill."), "{marks:?}");
    }
}

#[test]
fn marks_follow_hundreds_of_renamed_and_edited_files() {
    let build_file = |index: usize| {
        let template =
            format!("function run{index}(x) {{\nlet y = 0;\n|if (x == @) return {index}@;\n|}}\n");
        (format!("app/m{index}.js"), expand_template(&template, 8))
    };
    let files: Vec<_> = (1..=400).map(build_file).collect();
    let project = create_marked_branch(&files);
    for (path, text) in &files {
        project.remove_file(path);
        let edited = text.replace("let y", "let y: number").replace("run", "start");
        project.write_file(path.replace(".js", ".ts"), edited);
    }
    assert_all_gates(&project, 0);
    assert!(project.read_marks().iter().all(|mark| mark.contains(".ts start")));
}

#[test]
fn marks_follow_identical_files_in_moved_directory() {
    let paths = ["app/old/v1/job.py", "app/old/v2/job.py"];
    let project = create_marked_branch(&paths.map(|path| (path, build_python_function("run", 8))));
    project.run_git(&["mv", "app/old", "app/new"]);
    assert_all_gates(&project, 0);
    assert_eq!(
        project.read_marks(),
        ["app/new/v1/job.py run(code) 8.0000", "app/new/v2/job.py run(code) 8.0000"]
    );
}

#[test]
fn anonymous_function_keeps_mark_only_if_similar() {
    for (field, exit_code) in [("order", 0), ("billing", 6)] {
        let old_text = build_handler("order", 10) + &build_handler("ping", 2);
        let project = create_marked_branch(&[("app/a.js", old_text)]);
        project.write_file("app/a.js", build_handler("ping", 2) + &build_handler(field, 9));
        assert_all_gates(&project, exit_code);
    }
}

#[test]
fn unrelated_function_does_not_take_mark_even_if_row_is_edited() {
    let project = create_marked_branch(&[("app/a.py", build_python_function("walk", 9))]);
    let template = "def bill(code):\n|    if code.tax@:\n        charge(@)\n|";
    project.write_file("app/a.py", expand_template(template, 8));
    assert_all_gates(&project, 6);
    project.replace_in_file(RATCHET_FILE, "walk(", "bill(");
    project.run_verify("--base main", 6);
}

#[test]
fn one_mark_does_not_serve_two_edited_copies() {
    for (second_ccn, violation_count) in [(7, 1), (8, 2)] {
        let project = create_marked_branch(&[("app/a.py", build_python_function("walk", 9))]);
        let copies = build_python_function("one", 8) + &build_python_function("two", second_ccn);
        project.write_file("app/a.py", copies);
        assert_all_gates(&project, 6);
        let verdict = project.run_verify("--base main", 6);
        assert_eq!(format_list(&verdict, "gate_violations", "long_name").len(), violation_count);
    }
}

#[test]
fn tie_passes_only_if_each_reading_passes() {
    let build_pair = |names: [&str; 2], ccn| names.map(|name| build_python_function(name, ccn));
    let second_row = "app/a.py\ttwo(code)\t9.0000";
    for (replacement, exit_code) in
        [(second_row, 0), ("app/a.py\ttwo(code)\t7.0000", 6), ("# no mark", 6)]
    {
        let project = create_marked_branch(&[("app/a.py", build_pair(["one", "two"], 9).concat())]);
        project.replace_in_file(RATCHET_FILE, second_row, replacement);
        project.commit_all();
        project.run_git(&["branch", "-f", "main"]);
        project.write_file("app/a.py", build_python_function("merged", 8));
        assert_all_gates(&project, exit_code);
    }
    let project = create_marked_branch(&[("app/a.py", build_pair(["one", "two"], 9).concat())]);
    project.write_file("app/a.py", build_pair(["left", "right"], 8).concat());
    assert_all_gates(&project, 0);
}

#[test]
fn renamed_and_edited_function_is_limited_by_coverage_of_its_mark() {
    let project = create_seeded_project();
    project.edit_legacy_function();
    project.replace_in_file("app/shop.py", "def legacy(", "def ancient(");
    let verdict = project.run_verify("", 6);
    assert_eq!(format_list(&verdict, "ratchet_regressions", "long_name"), ["ancient(x)"]);
    project.append_to_file("tests/shop.covers", "ancient 4\n");
    project.run_verify("", 0);
}
