//! A minimal project: one function, and one lane whose command the test supplies.

use super::TestProject;

/// The Python function `pick`, which has a ccn of 3.
pub const PICK_SOURCE: &str =
    "def pick(a, b):\n    if a:\n        return 1\n    if b:\n        return 2\n    return 3\n";

/// The config table of a scope `app` for the Python files in `app/`.
pub const APP_SCOPE: &str = "[[scope]]\nname = 'app'\npaths = ['app']\nlanguages = ['python']\n";

/// A lane command for [`create_lane_project`] that writes a valid report.
pub const WRITE_REPORT_COMMAND: &str = "cp good.info out/unit.info";

/// Builds an LCOV report for [`PICK_SOURCE`] at `path`, with half of the branches taken.
pub fn build_pick_report(path: &str) -> String {
    format!(
        "SF:{path}\nDA:1,1\nDA:2,1\nDA:3,0\nDA:4,1\nDA:5,0\nDA:6,1\nBRDA:2,0,0,0\nBRDA:2,0,1,1\nBRDA:4,0,0,0\nBRDA:4,0,1,1\nend_of_record\n"
    )
}

/// Creates a repository with [`PICK_SOURCE`] in `app/pick.py`, a valid report in `good.info`, and
/// a lane `unit` whose `command` must write `out/unit.info`. `extra_config` follows the lane's keys.
pub fn create_lane_project(command: &str, extra_config: &str) -> TestProject {
    let lane = format!(
        "[[lane]]\nname = 'unit'\ncommand = '''{command} '''\nartifact = 'out/unit.info'\nscopes = ['app']\n"
    );
    TestProject::with_repository(&[
        ("crapgate.toml", &format!("{APP_SCOPE}{lane}{extra_config}\n")),
        (".gitignore", "out/\n"),
        ("app/pick.py", PICK_SOURCE),
        ("good.info", &build_pick_report("app/pick.py")),
    ])
}
