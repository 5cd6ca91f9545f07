//! One simple command of a lane, with the directory and the environment in which it would run.

use std::collections::BTreeMap;

use crapgate_core::paths::file_name;

use super::probe::{ProbeOutput, Prober};
use crate::package_directory::PackageDirectory;

pub struct Invocation<'a> {
    /// The program, then its arguments. Never empty.
    pub argv: Vec<String>,
    pub working_directory: PackageDirectory<'a>,
    /// The variables that the lane and its command set.
    variables: BTreeMap<String, String>,
    /// `None` if no process may be started.
    prober: Option<&'a Prober>,
}

impl<'a> Invocation<'a> {
    pub(crate) fn new(
        argv: Vec<String>,
        working_directory: PackageDirectory<'a>,
        variables: BTreeMap<String, String>,
        prober: Option<&'a Prober>,
    ) -> Self {
        Self { argv, working_directory, variables, prober }
    }

    /// Returns the program's name, without its directory and without `.exe`.
    pub fn get_program_name(&self) -> &str {
        file_name(&self.argv[0]).trim_end_matches(".exe")
    }

    /// Whether an element of `argv`, the program included, equals `expected`.
    pub fn has_argument(&self, expected: &str) -> bool {
        self.argv.iter().any(|argument| argument == expected)
    }

    /// Returns the value in `FLAG=VALUE`, or else in `FLAG VALUE`.
    pub fn get_flag_value(&self, flag: &str) -> Option<&str> {
        self.argv
            .iter()
            .find_map(|argument| argument.strip_prefix(flag)?.strip_prefix('='))
            .or_else(|| Some(&self.argv.windows(2).find(|pair| pair[0] == flag)?[1]))
    }

    /// Returns the value that the program would see: the lane's, or else the inherited one.
    pub fn get_variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned().or_else(|| std::env::var(name).ok())
    }

    /// Runs `command` in this invocation's directory and environment. `None` if probes are
    /// disabled, or if `command` timed out or could not be started.
    pub fn run_probe(&self, command: &str) -> Option<ProbeOutput> {
        self.prober?.run_command(
            command,
            &self.working_directory.to_absolute_path(""),
            &self.variables,
        )
    }
}

#[cfg(test)]
mod tests {
    use crate::test_package::TestPackage;

    #[test]
    fn a_flag_value_follows_an_equals_sign_or_a_space() {
        let package = TestPackage::new(&[]);
        let invocation = package.parse_invocation("bin/run.exe --all=x --a=1 --b 2 --c");
        assert_eq!(invocation.get_program_name(), "run");
        let values = ["--a", "--b", "--c"].map(|flag| invocation.get_flag_value(flag));
        assert_eq!(values, [Some("1"), Some("2"), None]);
    }
}
