//! Tests the copies of the checkout in which mutants run.

use std::os::unix::fs::symlink;
use std::process::{Child, Stdio};

use super::{
    MUTATE_COMMAND, PRICE_SOURCE, SUITE_COMMAND, TEST_SOURCE, build_config,
    create_project_with_command, format_array, format_counts,
};
use crate::support::{CommandOutput, TestProject, wait_until};

#[track_caller]
fn assert_one_survivor(project: &TestProject) {
    assert_eq!(
        format_counts(&project.run_json(&format!("{MUTATE_COMMAND} --run-all")), "killed survived"),
        "3 1"
    );
}

#[test]
fn editable_install_in_ignored_virtual_environment_works() {
    let project = TestProject::with_repository(&[
        (
            "crapgate.toml",
            &build_config("{python:.venv} tests/check.py", "").replace("['app']", "['src']"),
        ),
        (".gitignore", ".venv/\n"),
        ("pyproject.toml", ""),
        ("src/app/__init__.py", ""),
        ("src/app/price.py", PRICE_SOURCE),
        ("tests/check.py", &format!("import dependency\n{TEST_SOURCE}")),
    ]);
    let run_program = |program: &str, arguments: &[&str]| {
        CommandOutput::capture(&mut project.build_command(program, arguments))
            .assert_exit_code(0)
            .stdout
    };
    run_program("python3", &["-m", "venv", "--without-pip", ".venv"]);
    let site_packages = run_program(
        "python3",
        &["-c", "import glob; print(*glob.glob('.venv/lib/*/site-packages'), end='')"],
    );
    project
        .write_file(format!("{site_packages}/app.pth"), project.root.join("src").to_str().unwrap());
    project.write_file(format!("{site_packages}/dependency.py"), "");
    assert_eq!(
        format_counts(&project.run_json("mutate --files src/app/price.py"), "killed survived"),
        "3 1"
    );
    assert!(!project.has_path("src/app/__pycache__"));
}

#[test]
fn writes_in_copy_do_not_modify_user_files() {
    let write_script = "for f in out/made out/absolute/note out/relative/note away/note out/dangling; do echo new > $f || exit 1; done";
    let git_script =
        "test \"$(git rev-parse --show-toplevel)\" = \"$PWD\" && git checkout -q HEAD -- tests";
    let project = create_project_with_command(
        &format!("{write_script}; {git_script} && {SUITE_COMMAND}"),
        "",
    );
    let user_files = ["out/made", "app/note", "../elsewhere/note"];
    for path in user_files {
        project.write_file(path, "old");
    }
    let resolve_path = |path: &str| project.root.join(path);
    symlink(resolve_path("app"), resolve_path("out/absolute")).unwrap();
    symlink("../app", resolve_path("out/relative")).unwrap();
    symlink(resolve_path("app/absent"), resolve_path("out/dangling")).unwrap();
    symlink("../elsewhere", resolve_path("away")).unwrap();
    symlink("..", resolve_path("out/cycle")).unwrap();
    edit_test_file(&project);
    let status = project.run_git(&["status", "--porcelain"]);
    assert_one_survivor(&project);
    assert_eq!(user_files.map(|path| project.read_file(path)), ["old"; 3]);
    assert_eq!(project.run_git(&["status", "--porcelain"]), status);
}

fn edit_test_file(project: &TestProject) {
    project.write_file("tests/check.py", project.read_file("tests/check.py") + "# edited\n");
}

#[test]
fn copy_is_restored_between_mutants() {
    let destructive_script = "grep -q 'member and' app/price.py || { rm -r tests app; ln -s ~/project/app app; touch poison; exit 1; }";
    let project = create_project_with_command(
        &format!("{destructive_script}; test ! -e poison && {SUITE_COMMAND}"),
        "mutation_workers = 1",
    );
    assert_one_survivor(&project);
    assert_eq!(project.run_git(&["status", "--porcelain"]), "");
}

#[test]
fn reused_copy_is_synchronized_with_checkout() {
    let project = create_project_with_command(
        &format!("cat out/* notes/* > ~/seen; {SUITE_COMMAND}"),
        "mutation_workers = 1",
    );
    for path in ["out/a", "out/b", "notes/c", "notes/d/e"] {
        project.write_file(path, path);
    }
    assert_one_survivor(&project);
    for path in ["out/a", "notes/c", "notes/d/e"] {
        project.remove_file(path);
    }
    std::fs::remove_dir(project.root.join("notes/d")).unwrap();
    project.write_file("out/b", "OUT/B");
    project.write_file("notes/d", " file");
    assert_one_survivor(&project);
    assert_eq!(project.read_file("../seen"), "OUT/B file");
    project.write_file("out/large", vec![b'x'; 2 << 20]);
    project
        .run_cli(&format!("{MUTATE_COMMAND} --run-all --max-copy-mb 1"))
        .assert_exit_code(0)
        .assert_stderr_contains("out is larger than 1 MB");
    assert_eq!(project.read_file("../seen"), " file");
}

#[test]
fn build_with_one_second_mtime_resolution_sees_every_mutant() {
    let build_script = "import os, shutil\nsecond = lambda path: int(os.stat(path).st_mtime)\nif second('app/sign.sh') > second('out/sign.sh'): shutil.copy('app/sign.sh', 'out')\n";
    let project = create_project_with_command(
        "python3 build.py && . out/sign.sh && big 20 && ! big 1",
        "mutation_workers = 1",
    );
    project.replace_in_file("crapgate.toml", "['python']", "['python', 'shell']");
    project.write_file("build.py", build_script);
    project.write_file("out/sign.sh", "stale");
    project.write_file("app/sign.sh", "big() {\n  [ \"$1\" -gt 10 ]\n}\n");
    let result = project.run_json("mutate");
    assert_eq!(format_counts(&result, "mutants killed"), "2 1");
    assert_eq!(format_array(&result["survivors"], "op"), ["-gt -> -ge"]);
}

#[test]
fn copy_of_nested_root_contains_whole_checkout() {
    let project = TestProject::with_repository(&[
        (
            "shop/crapgate.toml",
            &build_config(&format!("cat ../tracked ../new && {SUITE_COMMAND}"), ""),
        ),
        ("shop/app/price.py", PRICE_SOURCE),
        ("shop/tests/check.py", TEST_SOURCE),
        ("tracked", ""),
    ]);
    project.write_file("new", "");
    assert_eq!(
        format_counts(
            &project.run_json(&format!("{MUTATE_COMMAND} --repo shop")),
            "killed survived"
        ),
        "3 1"
    );
}

#[test]
fn suite_that_cannot_run_concurrently_gets_one_worker() {
    let exclusive_script =
        "mkdir ~/port || { touch ~/clash; exit 1; }; until test -e ~/clash; do sleep 0.1; done";
    let project = create_project_with_command(
        &format!("{exclusive_script}; {SUITE_COMMAND}; code=$?; rmdir ~/port; exit $code"),
        "mutation_workers = 2",
    );
    project
        .run_cli(MUTATE_COMMAND)
        .assert_exit_code(0)
        .assert_stderr_contains("fails in parallel copies")
        .assert_stdout_contains("3/4 killed");
}

/// Starts `mutate` and waits until a mutant blocks. Returns the child, and the process id of the
/// blocked shell.
fn spawn_blocked_run(project: &TestProject) -> (Child, String) {
    let mut command = project.build_cli_command(&format!("{MUTATE_COMMAND} --run-all"));
    let child =
        command.env("HOLD", "1").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("a mutant blocks", || project.has_path("../held"));
    let shell_process_id = project.read_file("../held");
    project.remove_file("../held");
    (child, shell_process_id)
}

#[test]
fn concurrent_runs_are_isolated_and_clean_removes_killed_runs() {
    let blocking_script = "test \"$HOLD\" && grep -q '!= 0' app/price.py && { echo $$ > ~/id; mv ~/id ~/held; sleep 600; }";
    // A slow unmutated run lengthens the mutant timeout, which is derived from it.
    let slow_script = "test \"$HOLD\" && test ! -e ~/slow && touch ~/slow && sleep 5";
    let project = create_project_with_command(
        &format!("{slow_script}; {blocking_script}; {SUITE_COMMAND}"),
        "mutation_workers = 1",
    );
    let run_clean = |flags: &str| {
        format_array(&project.run_json(&format!("clean {flags}"))["temporary_mutations"], "status")
    };
    let blocked_runs = [spawn_blocked_run(&project), spawn_blocked_run(&project)];
    assert_eq!(run_clean(""), ["active"]);
    project.run_cli("mutate --drop-pool").assert_exit_code(5);
    assert_one_survivor(&project);
    for (mut child, shell_process_id) in blocked_runs {
        child.kill().unwrap();
        child.wait().unwrap();
        let liveness_check =
            format!("kill -0 {0} && ! grep -qs zombie /proc/{0}/status", shell_process_id.trim());
        wait_until("the blocked shell exits", || {
            CommandOutput::capture(&mut project.build_command("sh", &["-c", &liveness_check]))
                .exit_code
                != 0
        });
    }
    assert_eq!(project.run_git(&["status", "--porcelain"]), "");
    assert_eq!([run_clean("--dry-run"), run_clean("")], [["planned"], ["recovered"]]);
    assert!(run_clean("").is_empty());
    assert_one_survivor(&project);
    project.run_cli("mutate --drop-pool").assert_exit_code(0).assert_stdout_contains("removed");
    project.run_cli("mutate --drop-pool").assert_exit_code(0).assert_stdout_contains("no copies");
}
