//! The output of `init`.

use std::borrow::Cow;

use crapgate_setup::init::{FileWrite, InitPlan, PlannedLane, PlannedScope};
use schemars::JsonSchema;
use serde::Serialize;

use super::common::convert_all;

#[derive(Serialize, JsonSchema)]
pub struct InitOutput<'a> {
    /// Whether `--dry-run` prevented the writes.
    dry_run: bool,
    /// The project's root directory.
    root: Cow<'a, str>,
    /// The files that are created or appended to.
    writes: Vec<InitWriteJson<'a>>,
    /// The new config's scopes. Empty if a config already exists.
    scopes: Vec<InitScopeJson<'a>>,
    /// The new config's lanes. Empty if a config already exists.
    lanes: Vec<InitLaneJson<'a>>,
    /// The new config's exclude globs.
    excluded: &'a [String],
    /// What the user must do before the lanes can run.
    to_do: &'a [String],
    /// Other observations.
    notes: &'a [String],
}

impl<'a> InitOutput<'a> {
    pub fn new(plan: &'a InitPlan, is_dry_run: bool) -> Self {
        Self {
            dry_run: is_dry_run,
            root: plan.root.to_string_lossy(),
            writes: convert_all(&plan.writes),
            scopes: convert_all(&plan.scopes),
            lanes: convert_all(&plan.lanes),
            excluded: &plan.excluded,
            to_do: &plan.to_do,
            notes: &plan.notes,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct InitWriteJson<'a> {
    /// The file, relative to `root`.
    path: &'a str,
    /// The content of a new file, or the text that is appended.
    text: &'a str,
    /// Whether the file is created.
    new: bool,
}

impl<'a> From<&'a FileWrite> for InitWriteJson<'a> {
    fn from(write: &'a FileWrite) -> Self {
        Self { path: &write.path, text: &write.text, new: write.is_new }
    }
}

#[derive(Serialize, JsonSchema)]
struct InitScopeJson<'a> {
    /// The scope's name.
    name: &'a str,
    /// Its path, relative to `root`.
    path: &'a str,
    /// Its languages.
    languages: &'a [String],
    /// The number of its files.
    files: usize,
    /// The lane that measures it. Null if no test runner was detected.
    lane: Option<&'a str>,
}

impl<'a> From<&'a PlannedScope> for InitScopeJson<'a> {
    fn from(scope: &'a PlannedScope) -> Self {
        Self {
            name: &scope.name,
            path: &scope.path,
            languages: &scope.languages,
            files: scope.file_count,
            lane: scope.lane.as_deref(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct InitLaneJson<'a> {
    /// The lane's name.
    name: &'a str,
    /// Its test runner.
    runner: &'a str,
    /// Its working directory, relative to `root`.
    cwd: &'a str,
}

impl<'a> From<&'a PlannedLane> for InitLaneJson<'a> {
    fn from(lane: &'a PlannedLane) -> Self {
        Self { name: &lane.name, runner: lane.runner, cwd: &lane.cwd }
    }
}
