//! Tests how the config file is found, decoded and validated.

use crate::support::{
    APP_SCOPE, CommandOutput, PICK_SOURCE, TestProject, WRITE_REPORT_COMMAND, assert_cli_error,
    create_lane_project,
};

#[test]
fn invalid_config_is_rejected_with_line_or_table() {
    let project = TestProject::with_repository(&[("app/pick.py", PICK_SOURCE)]);
    let build_lane_config =
        |keys: &str| format!("{APP_SCOPE}[[lane]]\ncommand = 'true'\nartifact = 'a'\n{keys}");
    let configs = [
        (format!("{APP_SCOPE}[crapgate\n"), "crapgate.toml, line 5"),
        (
            format!("[crapkit]\ntagret = 5\n{APP_SCOPE}"),
            "line 2: unknown key `tagret`; did you mean `target`?",
        ),
        (format!("{APP_SCOPE}[excludes]\n"), "unknown key `excludes`; did you mean `exclude`?"),
        (format!("[crapgate]\n[crapkit]\n{APP_SCOPE}"), "keep one of them"),
        (format!("{APP_SCOPE}target = 0"), "write a whole number, 1 or more"),
        (format!("{APP_SCOPE}target = 6.0"), "write a whole number, 1 or more"),
        (
            format!("[crapgate]\ntighten_max_jump = inf\n{APP_SCOPE}"),
            "tighten_max_jump must be a finite number",
        ),
        (APP_SCOPE.replace("['app']", "'app'"), "write a list"),
        (APP_SCOPE.replace("name = 'app'", ""), "needs the key `name`"),
        (
            APP_SCOPE.replace("python", "pyhton"),
            "scope `app`: unknown language `pyhton`; did you mean `python`?",
        ),
        (APP_SCOPE.replace("['app']", "['../app']"), "scope `app`: `../app` is not a path below"),
        (APP_SCOPE.replace("['app']", r"['C:\app']"), "scope `app`"),
        (APP_SCOPE.replace("['app']", "['/srv/app']"), "is absolute"),
        (APP_SCOPE.replace("['app']", "['renamed']"), "scope `app` matches no file"),
        (APP_SCOPE.repeat(2), "two scopes are named `app`"),
        (String::new(), "no [[scope]]"),
        (
            build_lane_config("name = 'x'\nscopes = ['ap']"),
            "lane `x`: unknown scope `ap`; did you mean `app`?",
        ),
        (build_lane_config("name = 'x'\nscopes = []\nparser = 'lcv'"), "unknown parser `lcv`"),
        (build_lane_config("name = 'a/b'\nscopes = []"), "part of a file name"),
        (build_lane_config("name = 'com1'\nscopes = []"), "part of a file name"),
        (build_lane_config("name = 'x'\nscopes = []\ninputs = ['*.py']"), "is a glob"),
        (
            build_lane_config("name = 'x'\nscopes = []\nresults_artifact = './a'"),
            "two outputs of lanes",
        ),
    ];
    for (config, message) in configs {
        project.write_file("crapgate.toml", config);
        assert_cli_error(&project, "inventory", 3, message);
    }
}

#[test]
fn encoding_and_path_form_do_not_change_config() {
    let project = TestProject::with_repository(&[("app/pick.py", PICK_SOURCE)]);
    let utf16 = format!("\u{feff}{APP_SCOPE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let path_configs = ["./app", "app/", r"app\", "/app", ".", "./", "app/pick.py"]
        .map(|path| APP_SCOPE.replace("['app']", &format!("['{path}']")));
    let encoded_configs = [
        format!("\u{feff}{APP_SCOPE}").replace('\n', "\r\n").into_bytes(),
        [b"# caf\xe9\n", APP_SCOPE.as_bytes()].concat(),
        utf16,
    ];
    for bytes in path_configs.map(String::into_bytes).into_iter().chain(encoded_configs) {
        project.write_file("crapgate.toml", bytes);
        assert_eq!(project.run_json("inventory")["functions"], 1);
    }
}

#[test]
fn root_is_found_from_subdirectory_and_may_be_nested() {
    let project = TestProject::with_repository(&[
        ("pkg/crapkit.toml", APP_SCOPE),
        ("pkg/app/pick.py", PICK_SOURCE),
        ("app/other.py", PICK_SOURCE),
    ]);
    assert_cli_error(
        &project,
        "inventory",
        3,
        "pass --repo with the directory of pkg/crapkit.toml",
    );
    assert_cli_error(&project, "inventory --repo pkg/app", 3, "no crapgate.toml");
    CommandOutput::capture(
        project
            .build_cli_command("inventory --export rows.tsv")
            .current_dir(project.root.join("pkg/app")),
    )
    .assert_exit_code(0)
    .assert_stderr_contains("using the root");
    assert!(project.read_file("pkg/rows.tsv").contains("app\tapp/pick.py\tpick(a, b)"));
    assert_eq!(project.run_json("inventory --rep ~/project/pkg")["files"], 1);
}

#[test]
fn crapgate_toml_takes_precedence_over_crapkit_toml() {
    let project = TestProject::with_repository(&[
        ("crapkit.toml", "broken"),
        ("crapgate.toml", APP_SCOPE),
        ("app/pick.py", PICK_SOURCE),
    ]);
    assert_eq!(project.run_json("inventory")["functions"], 1);
}

#[test]
fn python_placeholders_are_expanded() {
    let project = create_lane_project(
        &format!("echo {{python}} {{python:.venv}} > out/said; {WRITE_REPORT_COMMAND}"),
        "",
    );
    project.run_cli("coverage").assert_exit_code(0);
    assert_eq!(project.read_file("out/said"), "python3 .venv/bin/python\n");
}

#[test]
fn invalid_byte_in_a_value_is_rejected() {
    let project = TestProject::with_repository(&[("app/pick.py", PICK_SOURCE)]);
    let config = [APP_SCOPE.as_bytes(), b"[exclude]\nglobs = ['caf\xe9/**']\n"].concat();
    project.write_file("crapgate.toml", config);
    assert_cli_error(&project, "inventory", 3, "crapgate.toml, line 6: invalid UTF-8");
}
