//! Tests the lane that `init` generates for each test runner, and its dependency checks.

use super::{assert_doctor_reports, install_stub_tool, run_with_stub_tools, write_script};
use crate::support::{PICK_SOURCE, TestProject, format_rows};

/// Creates a repository with `files`, and one blank line in each of the space-separated `paths`.
fn create_repository(paths: &str, files: &[(&str, &str)]) -> TestProject {
    let blank_files = paths.split(' ').map(|path| (path, "\n"));
    TestProject::with_repository(&blank_files.chain(files.iter().copied()).collect::<Vec<_>>())
}

/// Runs `init --dry-run`. Returns each lane as `NAME RUNNER CWD`, and the text of all planned
/// files.
fn plan_init(project: &TestProject) -> (Vec<String>, String) {
    let plan =
        run_with_stub_tools(project, "init --dry-run --json").assert_exit_code(0).parse_json();
    let lanes = format_rows(plan["lanes"].as_array().unwrap(), "name runner cwd");
    (lanes, format_rows(plan["writes"].as_array().unwrap(), "text").concat())
}

#[track_caller]
fn assert_plan_contains(project: &TestProject, expected: &str) {
    let (_, config) = plan_init(project);
    assert!(config.contains(expected), "no {expected:?} in\n{config}");
}

#[test]
fn python_lane_uses_package_manager_or_virtual_environment() {
    let pyproject = "[project.optional-dependencies]\ntest = ['pytest>=8']\n[tool.uv.workspace]\n";
    let cases = [
        ("uv.lock", "uv run --frozen --all-packages --extra test --with pytest-cov python"),
        ("poetry.lock", "poetry run python"),
        ("pdm.lock", "pdm run python"),
        ("Pipfile.lock", "pipenv run python"),
        (".venv/pyvenv.cfg .venv/bin/pytest", "{python:../.venv}"),
        (".venv/pyvenv.cfg", "{python}"),
    ];
    for (paths, launcher) in cases {
        let project = create_repository(
            &format!("api/pick.py api/test_pick.py {paths}"),
            &[("api/pyproject.toml", pyproject)],
        );
        assert_plan_contains(&project, &format!("command = \"{launcher} -m pytest --cov=. "));
        assert_plan_contains(&project, &format!("api = \"cd api && {launcher} -m pytest -q"));
    }
}

#[test]
fn pytest_command_follows_project_layout_and_config() {
    let files = "src/a.py tests/test_a.py examples/test_b.py lib/setup.py lib/b.py lib/test_b.py";
    let project = create_repository(files, &[]);
    assert_eq!(plan_init(&project).0, ["py pytest ", "py-lib pytest lib"]);
    assert_plan_contains(
        &project,
        "pytest -o pythonpath=src --ignore=examples --ignore=lib --cov=src ",
    );
    assert_plan_contains(&project, " --continue-on-collection-errors");
    let config = "\u{feff}[tool:pytest]\r\ntestpaths =\r\n  tests\r\n  more\r\n[coverage:run]\r\ninclude = src/*\r\n";
    project.write_file("setup.cfg", config);
    assert_plan_contains(&project, "pytest -o pythonpath=src --cov --cov-branch");
    assert_plan_contains(&project, "# command = \"{python} -m pytest more -o");
}

#[test]
fn missing_pytest_cov_is_reported_with_install_command() {
    let project = create_repository("test_pick.py", &[("pick.py", PICK_SOURCE)]);
    install_stub_tool(&project, "python3", "[ \"$1\" = --version ]");
    run_with_stub_tools(&project, "init --dry-run")
        .assert_exit_code(0)
        .assert_stdout_contains("run `python3 -m pip install pytest-cov`");
    project.write_file("poetry.lock", "name = \"pytest\"\n");
    run_with_stub_tools(&project, "init")
        .assert_exit_code(0)
        .assert_stdout_contains("poetry is not on PATH");
    install_stub_tool(&project, "poetry", "echo > probed");
    assert_doctor_reports(&project, "problems", &["run `poetry add --group dev pytest-cov`"]);
    project.write_file("poetry.lock", "name = \"pytest-cov\"\n");
    assert_doctor_reports(&project, "problems", &[]);
    assert!(!project.has_path("probed"));
}

#[test]
fn vitest_requires_coverage_provider_of_matching_version() {
    let package = r#"{"scripts":{"test":"vitest"},"devDependencies":{"vitest":"^3"}}"#;
    let project = create_repository(
        "web/a.ts web/a.test.ts pnpm-lock.yaml",
        &[("web/package.json", package)],
    );
    install_stub_tool(&project, "npm", "");
    assert_plan_contains(
        &project,
        "npm run test -- --run --coverage.enabled --coverage.provider=istanbul",
    );
    assert_plan_contains(
        &project,
        "reportsDirectory=../.crapgate/cov/js --coverage.reportOnFailure",
    );
    run_with_stub_tools(&project, "init")
        .assert_exit_code(0)
        .assert_stdout_contains("run `cd web && pnpm install`");
    project.write_file("node_modules/vitest/package.json", r#"{"version":"3.1.4"}"#);
    assert_doctor_reports(
        &project,
        "problems",
        &["`cd web && pnpm add --save-dev @vitest/coverage-istanbul@3.1.4`"],
    );
    project.write_file("node_modules/@vitest/coverage-istanbul/package.json", "{}");
    assert_doctor_reports(&project, "problems", &[]);
}

#[test]
fn each_package_gets_a_lane_unless_a_workspace_tests_it() {
    let sources = "a/i.js a/i.test.js b/i.js b/i.test.js c/i.js c/test/i.js untested/i.js";
    let packages = [
        ("package.json", r#"{"devDependencies":{"jest":"1","jest-junit":"1","vitest":"1"}}"#),
        ("a/package.json", r#"{"scripts":{"test":"tsc && vitest run"}}"#),
        ("b/package.json", "\u{feff}{\"scripts\":{\"test\":\"jest --config x.js\"}}"),
        ("c/package.json", r#"{"scripts":{"test":"mocha"}}"#),
        ("untested/package.json", r#"{"scripts":{"test":"jest"}}"#),
    ];
    let project = create_repository(sources, &packages);
    let (lanes, config) = plan_init(&project);
    assert_eq!(lanes, ["js-a Vitest a", "js-b Jest b", "js-c c8 c"]);
    assert_eq!(config.matches("reportOnFailure").count(), 1);
    assert_plan_contains(&project, "\"npx --no-install vitest --run ");
    assert_plan_contains(&project, "JEST_JUNIT_OUTPUT_FILE = \"../.crapgate/cov/js-b-junit.xml\"");
    project.write_file("vitest.config.js", "export default { test: { projects: ['a'] } }\n");
    project.commit_all();
    assert_eq!(plan_init(&project).0, ["js Vitest ", "js-b Jest b", "js-c c8 c"]);
}

#[test]
fn cargo_workspace_and_each_go_module_get_one_lane() {
    let paths =
        "a/Cargo.toml a/src/lib.rs a/build.rs go.mod m.go m_test.go n/go.mod n/n.go n/n_test.go";
    let project = create_repository(paths, &[("Cargo.toml", "[workspace]\n")]);
    assert_eq!(plan_init(&project).0, ["go go test ", "rust cargo ", "go-n go test n"]);
    install_stub_tool(&project, "cargo", "[ \"$1\" = --version ]");
    install_stub_tool(&project, "rustc", "echo /none/lib");
    let install_command =
        "`cargo install cargo-llvm-cov --locked && rustup component add llvm-tools`";
    run_with_stub_tools(&project, "init")
        .assert_exit_code(0)
        .assert_stdout_contains(install_command)
        .assert_stdout_contains("a/build.rs");
}

#[test]
fn crate_outside_workspace_gets_a_separate_lane() {
    let sources = "own/lib.rs own/m/lib.rs x/in/lib.rs x/out/lib.rs";
    let manifests = [
        ("Cargo.toml", "\u{feff}[workspace]\r\nmembers = ['x/in']\r\nexclude = ['./x/']\r\n"),
        ("own/Cargo.toml", "[workspace]\n"),
        ("own/m/Cargo.toml", ""),
        ("x/in/Cargo.toml", "# [workspace]\n"),
        ("x/out/Cargo.toml", ""),
    ];
    let (lanes, _) = plan_init(&create_repository(sources, &manifests));
    assert_eq!(lanes, ["rust cargo ", "rust-own cargo own", "rust-out cargo x/out"]);
}

#[test]
fn maven_and_gradle_lanes_enable_jacoco_without_build_edits() {
    let sources = "j/m/src/main/A.java j/m/src/test/ATest.java";
    let maven = create_repository(
        &format!("{sources} j/m/pom.xml"),
        &[("j/pom.xml", "<module>m</module>")],
    );
    write_script(&maven, "mvnw", "");
    assert_eq!(plan_init(&maven).0, ["maven Maven j"]);
    assert_plan_contains(
        &maven,
        "\"../mvnw -B clean org.jacoco:jacoco-maven-plugin:prepare-agent test ",
    );
    assert_plan_contains(&maven, "artifact = \"j/**/target/site/jacoco/jacoco.xml\"");
    let gradle =
        create_repository(&format!("{sources} j/settings.gradle.kts j/m/build.gradle.kts"), &[]);
    install_stub_tool(&gradle, "gradle", "");
    for project in [&maven, &gradle] {
        run_with_stub_tools(project, "init").assert_exit_code(0);
        run_with_stub_tools(project, "doctor")
            .assert_exit_code(0)
            .assert_stdout_contains("doctor: no problems found\n");
    }
    assert!(gradle.read_file("crapgate.toml").contains("--init-script ../crapgate.gradle "));
    assert!(gradle.read_file("crapgate.gradle").contains("apply plugin: 'jacoco'"));
}

#[test]
fn phpunit_requires_package_and_coverage_extension() {
    let project =
        create_repository("src/A.php tests/ATest.php", &[("composer.json", "phpunit/phpunit")]);
    install_stub_tool(&project, "php", "echo json");
    assert_plan_contains(&project, "--coverage-filter src --coverage-clover .crapgate/cov/php.xml");
    run_with_stub_tools(&project, "init")
        .assert_exit_code(0)
        .assert_stdout_contains("run `composer install`");
    project.write_file("vendor/bin/phpunit", "");
    assert_doctor_reports(&project, "problems", &["pecl install pcov"]);
    install_stub_tool(&project, "php", "echo Xdebug");
    assert_doctor_reports(&project, "problems", &[]);
}

#[test]
fn dotnet_excludes_test_projects_and_requires_coverlet() {
    let test_project =
        ("n/Specs/Specs.csproj", "<PackageReference Include=\"Microsoft.NET.Test.Sdk\" />");
    let project = create_repository(
        "n/All.sln n/App/App.csproj n/App/A.cs n/Specs/Helper.cs",
        &[test_project],
    );
    install_stub_tool(&project, "dotnet", "");
    assert_plan_contains(&project, r#""dotnet test All.sln --collect \"XPlat Code Coverage\" "#);
    let install_command = "`cd n && dotnet add Specs/Specs.csproj package coverlet.collector`";
    run_with_stub_tools(&project, "init --dry-run")
        .assert_exit_code(0)
        .assert_stdout_contains(install_command)
        .assert_stdout_contains("scope n: 1 file");
    project.write_file("global.json", r#"{"test":{"runner":"Microsoft.Testing.Platform"}}"#);
    assert!(plan_init(&project).0.is_empty());
}
