//! The outcome of one mutant.

use serde::{Deserialize, Serialize};

/// The store encodes a verdict as its variant's index, so the variants must keep their order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum MutantVerdict {
    Killed,
    TimedOut,
    Survived,
    /// The mutant does not compile.
    Unbuilt,
    NoTestRan,
    /// Coverage shows that no test executes the mutant's line.
    Uncovered,
    /// The suite passes with invalid syntax in the mutant's file.
    Unloaded,
}

impl MutantVerdict {
    pub const KILLS: &[Self] = &[Self::Killed, Self::TimedOut];
    pub const UNDECIDED: &[Self] = &[Self::Unbuilt, Self::NoTestRan];

    pub fn name(self) -> &'static str {
        match self {
            Self::Killed => "killed",
            Self::TimedOut => "timed-out",
            Self::Survived => "survived",
            Self::Unbuilt => "unbuilt",
            Self::NoTestRan => "no-test-ran",
            Self::Uncovered => "uncovered",
            Self::Unloaded => "unloaded",
        }
    }
}
