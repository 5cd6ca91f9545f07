//! Checks whether a lane's command could run on this machine, without running it.

use std::ffi::OsString;

use crapgate_core::paths::normalize;
use crapgate_git::Repository;
use crapgate_project::config::Lane;
use crapgate_project::util::shell::quote_argument;

use crate::package_directory::PackageDirectory;
use crate::runners::RUNNERS;
use crate::shell::invocation::Invocation;
pub use crate::shell::parse::ParseStop;
use crate::shell::parse::parse_script;
use crate::shell::probe::Prober;
use crate::test_runner::{DataFile, TestRunner};

const SCRIPT_EXTENSIONS: [&str; 6] = [".py", ".mjs", ".js", ".ts", ".ps1", ".sh"];
/// Programs whose file arguments need not exist.
const FILE_UTILITIES: [&str; 6] = ["cp", "ln", "mv", "rm", "tee", "touch"];
/// The exit codes of sh and cmd.exe for a program that they cannot start.
const START_FAILURE_CODES: [i32; 3] = [126, 127, 9009];

#[derive(Default)]
pub struct PreflightReport {
    /// Each error would make the lane fail.
    pub errors: Vec<String>,
    /// Why the rest of the command was not checked; `None` if all of it was.
    pub parse_stop: Option<ParseStop>,
    /// The test paths to which the command is restricted. Empty if it runs the whole suite.
    pub selected_tests: Vec<String>,
    pub data_file: Option<DataFile>,
    /// The last runner that the command starts.
    pub runner: Option<&'static dyn TestRunner>,
}

pub struct Preflight<'a> {
    root: PackageDirectory<'a>,
    repository: &'a Repository,
    prober: Option<Prober>,
}

impl<'a> Preflight<'a> {
    /// If `may_probe` is false, no process is started: programs are only searched for on `PATH`.
    pub fn new(root: PackageDirectory<'a>, repository: &'a Repository, may_probe: bool) -> Self {
        Self { root, repository, prober: may_probe.then(create_prober) }
    }

    /// `None` if no process may be started.
    pub fn prober(&self) -> Option<&Prober> {
        self.prober.as_ref()
    }

    pub fn check_lane(&self, lane: &Lane) -> PreflightReport {
        let mut report = PreflightReport::default();
        if !self.root.to_absolute_path(&lane.cwd).is_dir() {
            report.errors.push(format!("its cwd {} is not a directory; correct it", lane.cwd));
            return report;
        }
        let script = parse_script(&lane.command, &lane.cwd);
        report.parse_stop = script.stop;
        for (index, command) in script.commands.into_iter().enumerate() {
            let mut variables = lane.env.clone();
            variables.extend(command.variables);
            let working_directory = self.root.with_directory(&command.working_directory);
            let invocation =
                Invocation::new(command.argv, working_directory, variables, self.prober());
            self.check_invocation(&invocation, index == 0, &mut report);
        }
        report.errors.dedup();
        report
    }

    fn check_invocation(
        &self,
        invocation: &Invocation,
        is_first: bool,
        report: &mut PreflightReport,
    ) {
        let runner = RUNNERS.iter().copied().find(|runner| runner.matches_invocation(invocation));
        let directory = invocation.working_directory;
        // An earlier command of the lane can generate a file that git ignores.
        let may_be_generated = |path: &str| {
            let path = directory.to_root_relative(&normalize(path));
            !is_first && self.repository.is_ignored(&path).unwrap_or(false)
        };
        let program = &invocation.argv[0];
        match find_start_error(invocation) {
            Some(_) if program.contains('/') && may_be_generated(program) => {}
            Some(error) => report.errors.push(error),
            None => report
                .errors
                .extend(runner.and_then(|runner| runner.find_missing_dependency(invocation))),
        }
        if let Some(script) = find_script_argument(invocation)
            && !directory.to_absolute_path(script).exists()
            && !may_be_generated(script)
        {
            report.errors.push(format!(
                "its command names {script}, which does not exist; correct the command"
            ));
        }
        if report.data_file.is_none() {
            report.data_file = RUNNERS.iter().find_map(|runner| runner.find_data_file(invocation));
        }
        if let Some(runner) = runner {
            report.runner = Some(runner);
            if report.selected_tests.is_empty() {
                report.selected_tests = runner.list_selected_tests(invocation);
            }
        }
    }
}

fn create_prober() -> Prober {
    let variables = RUNNERS.iter().flat_map(|runner| runner.probe_environment());
    Prober::new(variables.map(|&(name, value)| (name.into(), value.into())).collect())
}

/// Returns a message if the program of `invocation` is missing, or fails to start.
fn find_start_error(invocation: &Invocation) -> Option<String> {
    let program = &invocation.argv[0];
    let directory = invocation.working_directory;
    let search_path = invocation.get_variable("PATH").map(OsString::from);
    if which::which_in(program, search_path, directory.to_absolute_path("")).is_err() {
        return Some(if !program.contains('/') {
            format!("{program} is not on PATH; install it, or correct the command")
        } else if directory.has_file(program) {
            format!("{program} is not executable; run `chmod +x` on it")
        } else {
            format!("{program} does not exist; install it, or correct the command")
        });
    }
    let program_name = invocation.get_program_name();
    if !RUNNERS.iter().any(|runner| runner.probeable_programs().contains(&program_name)) {
        return None;
    }
    let output = invocation.run_probe(&format!("{} --version", quote_argument(program)))?;
    if !START_FAILURE_CODES.contains(&output.exit_code) {
        return None;
    }
    let reason = output.text.lines().next().unwrap_or("no output");
    Some(format!("{program} does not start ({reason}); reinstall it"))
}

/// Returns the first argument that names a script. Later ones can be that script's output files.
fn find_script_argument<'a>(invocation: &'a Invocation) -> Option<&'a str> {
    if FILE_UTILITIES.contains(&invocation.get_program_name()) {
        return None;
    }
    for [previous, argument] in invocation.argv.array_windows() {
        let is_flag_value =
            previous.starts_with("--") || ["-m", "-o", "-p"].contains(&previous.as_str());
        let is_literal_path = !argument.starts_with('-')
            && !argument.contains(['=', '*', '?', '$', '%', '~', '{', ' ']);
        let has_script_extension =
            SCRIPT_EXTENSIONS.iter().any(|extension| argument.ends_with(extension));
        if has_script_extension && is_literal_path && !is_flag_value {
            return Some(argument);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_package::TestPackage;

    #[test]
    fn only_a_literal_positional_argument_is_a_script() {
        let package = TestPackage::new(&[]);
        for (command, expected) in [
            ("python run.py out.py", Some("run.py")),
            ("node --out new.js", None),
            ("node '*.js' $A.js", None),
            ("cp a.py b.py", None),
        ] {
            let invocation = package.parse_invocation(command);
            assert_eq!(find_script_argument(&invocation), expected, "{command}");
        }
    }

    #[test]
    fn an_invocation_matches_its_runner() {
        let package = TestPackage::new(&[]);
        for (command, expected) in [
            ("uv run python -m pytest", Some("pytest")),
            ("pip install pytest", None),
            ("npm run test -- --coverage.provider=v8", Some("Vitest")),
            ("npm run test -- --coverageDirectory out", Some("Jest")),
            ("npx c8 npm test", Some("c8")),
            ("go test ./...", Some("go test")),
            ("cargo llvm-cov", Some("cargo")),
            ("php vendor/bin/phpunit", Some("PHPUnit")),
            ("dotnet test", Some("dotnet test")),
            ("make test", None),
        ] {
            let invocation = package.parse_invocation(command);
            let runner = RUNNERS.iter().find(|runner| runner.matches_invocation(&invocation));
            assert_eq!(runner.map(|runner| runner.name()), expected, "{command}");
        }
    }
}
