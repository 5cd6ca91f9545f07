//! The kinds of finding, as code-review tools list them.

use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
}

pub struct Rule {
    pub id: &'static str,
    pub level: Level,
    pub description: &'static str,
    pub help: &'static str,
}

pub const OVER_TARGET: Rule = Rule {
    id: "crapgate/over-target",
    level: Level::Warning,
    description: "A function scores above its scope's ceiling",
    help: "Split the function, or test more of it. `crapgate brief PATH NAME` says which.",
};
pub const GATE: Rule = Rule {
    id: "crapgate/gate",
    level: Level::Error,
    description: "The change touches a function that is over its ceiling and is not exempt",
    help: "Split the function or test more of it, or accept the debt with `crapgate verify --override REASON`.",
};
pub const UNREAD: Rule = Rule {
    id: "crapgate/unread",
    level: Level::Error,
    description: "The change is in code that could not be parsed",
    help: "Fix the file, or exclude it in the config.",
};
pub const REGRESSION: Rule = Rule {
    id: "crapgate/ratchet-regression",
    level: Level::Error,
    description: "A function scores above its mark, or its mark was raised",
    help: "Bring the score back to the mark, and leave the mark as the base has it.",
};
pub const UNCOVERED: Rule = Rule {
    id: "crapgate/diff-uncovered",
    level: Level::Warning,
    description: "No test runs a line that the change edits",
    help: "Add a test that runs the line.",
};
pub const DUPLICATE: Rule = Rule {
    id: "crapgate/duplicate",
    level: Level::Error,
    description: "The change makes a function a copy of another",
    help: "Merge the two functions.",
};
pub const DEAD_CODE: Rule = Rule {
    id: "crapgate/dead-code",
    level: Level::Error,
    description: "The change adds a function that nothing outside tests references",
    help: "Use the function, or remove it.",
};
pub const ALL: [Rule; 7] = [OVER_TARGET, GATE, UNREAD, REGRESSION, UNCOVERED, DUPLICATE, DEAD_CODE];
