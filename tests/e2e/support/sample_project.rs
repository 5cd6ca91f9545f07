//! The sample project for gate tests. Its lane computes coverage from the current sources, so a
//! test can edit them freely.

use super::{APP_SCOPE, TestProject};

pub const RATCHET_FILE: &str = "crapgate-ratchet.tsv";

/// A fake test runner. A line `NAME N` in a file `tests/*.covers` covers the first N statements of
/// each function named NAME. Each line of `tests/failing` is reported as a failed test. If
/// `tests/crash` exists, the script exits 1 without reporting a failure.
const TEST_RUNNER_SCRIPT: &str = r#"
mkdir -p out
cat tests/*.covers > out/covers
for file in $(find app -name '*.py'); do
    echo "SF:$file"
    awk 'FILENAME == "out/covers" { runs[$1] = $2; next }
         /^def / { split($2, part, "("); name = part[1]; seen = 0; skip = /no cover/; next }
         /^ +[a-z]/ && !skip { print "DA:" FNR "," (++seen <= runs[name] + 0) }' out/covers "$file"
    echo end_of_record
done > out/unit.info
{
    echo '<testsuite><testcase classname="tests.test_shop" name="test_ok"/>'
    sed 's|.*|<testcase classname="tests.test_shop" name="&"><failure/></testcase>|' tests/failing
    echo '</testsuite>'
} > out/junit.xml
test ! -s tests/failing && test ! -e tests/crash
"#;

const UNIT_LANE: &str = "[[lane]]\nname = 'unit'\ncommand = 'sh tests/run'\nartifact = 'out/unit.info'\nresults_artifact = 'out/junit.xml'\nscopes = ['app']\n";

/// Builds the source of a Python function whose complexity and statement count both equal `ccn`.
pub fn build_function(name: &str, ccn: usize) -> String {
    let branches: String =
        (1..ccn).map(|index| format!("    if x == {index}: x = '{name}'\n")).collect();
    format!("def {name}(x):\n{branches}    return x\n\n\n")
}

/// Creates a repository with two functions in `app/shop.py`. `plain` has a ccn of 2 and full
/// coverage. `legacy` has a ccn of 8 and 50% coverage, so it scores 16, above the ceiling of 6.
pub fn create_sample_project() -> TestProject {
    TestProject::with_repository(&[
        ("crapgate.toml", &format!("{APP_SCOPE}{UNIT_LANE}")),
        (".gitignore", "out/\n"),
        ("app/shop.py", &(build_function("plain", 2) + &build_function("legacy", 8))),
        ("tests/run", TEST_RUNNER_SCRIPT),
        ("tests/shop.covers", "plain 2\nlegacy 4\n"),
        ("tests/failing", ""),
    ])
}

/// Creates the sample project with a committed mark of 16 for `legacy`, and a passing `verify` run
/// on `main`.
pub fn create_seeded_project() -> TestProject {
    let project = create_sample_project();
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("ratchet seed").assert_exit_code(0);
    project.commit_all();
    project.run_cli("verify").assert_exit_code(0);
    project
}

/// Creates the sample project with one coverage run and no marks. Three functions exceed the
/// ceiling, each in a separate file: `worst` scores 90, `legacy` 16 and `untested` 12.
pub fn create_measured_project() -> TestProject {
    let project = create_sample_project();
    project.write_file("app/worst.py", build_function("worst", 9));
    project.write_file("app/untested.py", build_function("untested", 3));
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project
}

impl TestProject {
    /// Appends the uncovered function `fresh`, which has a ccn of 7 and scores 56.
    pub fn add_debt(&self) {
        self.append_to_file("app/shop.py", &build_function("fresh", 7));
    }

    /// Edits the body of `legacy` without changing its score.
    pub fn edit_legacy_function(&self) {
        self.replace_in_file("app/shop.py", "if x == 7:", "if x == 70:");
    }

    /// Makes the lane cover the first `statement_count` of the 8 statements of `legacy`.
    pub fn set_legacy_coverage(&self, statement_count: u32) {
        self.write_file("tests/shop.covers", format!("plain 2\nlegacy {statement_count}\n"));
    }

    /// Returns each row of the ratchet file as `PATH KEY VALUE`.
    pub fn read_marks(&self) -> Vec<String> {
        let text = self.read_file(RATCHET_FILE);
        text.lines()
            .filter(|line| !line.starts_with('#'))
            .skip(1)
            .map(|line| line.split('\t').take(3).collect::<Vec<_>>().join(" "))
            .collect()
    }
}
