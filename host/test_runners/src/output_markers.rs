//! Distinguishes a failed test from a failed build, and from a run in which no test ran.

use std::collections::BTreeSet;

use crapgate_core::paths::file_name;

use crate::runners::RUNNERS;

/// What gcc, clang and javac print after a file's name and line. Test frameworks imitate this
/// format, but name the test's file.
const COMPILER_DIAGNOSTIC: &str = ": error";

/// The shell's exit codes for a command that is not executable or does not exist.
const SHELL_START_FAILURE_CODES: [i32; 2] = [126, 127];

/// The markers that were found in the output of one run.
#[derive(Default)]
pub struct OutputMarkers {
    build_failures: BTreeSet<&'static str>,
    no_tests: BTreeSet<&'static str>,
    is_exit_code_a_failure_count: bool,
}

impl OutputMarkers {
    /// Searches `output` for every runner's markers, and for a compiler error in `edited_path`.
    /// Markers in `passing_run` are ignored: what a passing suite prints indicates no failure.
    pub fn from_output(output: &str, edited_path: &str, passing_run: &Self) -> Self {
        // Runners of one ecosystem share markers, and each is searched for only once.
        let mut build_failures = BTreeSet::new();
        let mut no_tests = BTreeSet::new();
        for runner in RUNNERS {
            build_failures.extend(runner.build_failure_markers());
            no_tests.extend(runner.no_tests_markers());
        }
        build_failures.retain(|marker: &&str| output.contains(marker));
        no_tests.retain(|marker: &&str| output.contains(marker));
        if has_compiler_error(output, file_name(edited_path)) {
            build_failures.insert(COMPILER_DIAGNOSTIC);
        }
        Self {
            build_failures: &build_failures - &passing_run.build_failures,
            no_tests: &no_tests - &passing_run.no_tests,
            is_exit_code_a_failure_count: RUNNERS
                .iter()
                .any(|runner| runner.exits_with_failure_count(output)),
        }
    }

    /// A test can print the same text as a compiler, so this is evidence and not proof.
    pub fn indicates_build_failure(&self) -> bool {
        !self.build_failures.is_empty()
    }

    /// Whether the run, which ended with the nonzero `exit_code`, failed before any test ran.
    pub fn indicates_no_tests(&self, exit_code: i32) -> bool {
        let is_no_tests_code = SHELL_START_FAILURE_CODES.contains(&exit_code)
            || RUNNERS.iter().any(|runner| runner.no_tests_exit_codes().contains(&exit_code));
        !self.no_tests.is_empty() || (is_no_tests_code && !self.is_exit_code_a_failure_count)
    }
}

/// Whether a line of `output` has the form `NAME:LINE: error` or `NAME(LINE,COLUMN): error`, where
/// `NAME` is a path that ends in `source_name`.
fn has_compiler_error(output: &str, source_name: &str) -> bool {
    output.lines().filter_map(|line| line.split_once(COMPILER_DIAGNOSTIC)).any(|(location, _)| {
        let location = location.trim();
        let path = location.trim_end_matches(|character: char| {
            character.is_ascii_digit() || ":(,)".contains(character)
        });
        path.len() < location.len() && file_name(path) == source_name
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find_markers(output: &str) -> OutputMarkers {
        OutputMarkers::from_output(output, "src/cart.c", &OutputMarkers::default())
    }

    #[test]
    fn each_build_tool_indicates_a_build_failure() {
        for output in [
            "error: could not compile `shop`",
            "FAIL\tshop [build failed]",
            "[ERROR] COMPILATION ERROR :",
            "> Compilation failed; see the compiler output",
            "> Compilation error. See log",
            "cart.ts:1:1 - error TS1005",
        ] {
            let markers = find_markers(output);
            assert!(markers.indicates_build_failure(), "{output}");
            assert!(!markers.indicates_no_tests(1), "{output}");
        }
    }

    #[test]
    fn a_compiler_error_counts_only_at_a_line_of_the_edited_file() {
        for (output, expected) in [
            ("../src/cart.c:3:9: error: expected ';'", true),
            ("  C:\\src\\cart.c(3,9): error C2143", true),
            ("tests/test_cart.c:3: error: Expected equality", false),
            ("cart.c: error: no line", false),
        ] {
            assert_eq!(find_markers(output).indicates_build_failure(), expected, "{output}");
        }
    }

    #[test]
    fn a_load_error_or_an_empty_suite_indicates_no_tests() {
        for output in [
            "ERROR collecting tests/test_cart.py",
            "ImportError: Failed to import test module: test_cart",
            "Tests:       0 total",
            "Tests  no tests",
        ] {
            assert!(find_markers(output).indicates_no_tests(1), "{output}");
        }
    }

    #[test]
    fn an_exit_code_indicates_no_tests_unless_it_is_a_failure_count() {
        for exit_code in [5, 126, 127] {
            assert!(find_markers("").indicates_no_tests(exit_code));
            assert!(!find_markers("  5 failing\n").indicates_no_tests(exit_code));
        }
        assert!(!find_markers("").indicates_no_tests(1));
    }

    #[test]
    fn markers_that_a_passing_run_prints_are_ignored() {
        let output = "Compilation failed\nERROR collecting\ncart.c:1: error";
        let markers = OutputMarkers::from_output(output, "cart.c", &find_markers(output));
        assert!(!markers.indicates_build_failure() && !markers.indicates_no_tests(1));
    }
}
