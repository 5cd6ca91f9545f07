//! Tests progress output on a pseudo-terminal.

use crate::support::{create_lane_project, run_on_terminal};

const ERASE_LINE: &str = "\x1b[2K";

#[test]
fn progress_shows_lane_and_is_erased_before_result() {
    let project = create_lane_project("sleep 0.3; cp good.info out/unit.info", "");
    project.write_file("app/more.py", "def more(): pass\n");
    project.commit_all();
    let screen = run_on_terminal(&project, "coverage");
    let (progress, result) = screen.rsplit_once(ERASE_LINE).unwrap();
    assert!(progress.contains("running unit"), "{screen:?}");
    assert!(result.contains("2 functions scored") && !result.contains("running"), "{screen:?}");
}
