//! The messages that `doctor` collects.

use std::sync::Mutex;

use crapgate_project::error::Error;
use crapgate_project::observer::{Observer, Progress};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    Ok,
    Note,
    Warn,
    Fail,
}

pub struct Finding {
    pub level: Level,
    pub message: String,
}

/// Collects the results of the checks. As an [`Observer`], it also collects the notes and warnings of
/// the code that they call.
#[derive(Default)]
pub struct Findings(Mutex<Vec<Finding>>);

impl Findings {
    pub fn add_success(&self, message: String) {
        self.add_finding(Level::Ok, message);
    }

    pub fn add_failure(&self, message: String) {
        self.add_finding(Level::Fail, message);
    }

    pub fn into_vec(self) -> Vec<Finding> {
        self.0.into_inner().expect("no panic while locked")
    }

    fn add_finding(&self, level: Level, message: String) {
        self.0.lock().expect("no panic while locked").push(Finding { level, message });
    }
}

impl Observer for Findings {
    fn note(&self, message: &str) {
        self.add_finding(Level::Note, message.into());
    }

    fn warn(&self, message: &str) {
        self.add_finding(Level::Warn, message.into());
    }

    fn report_failure(&self, error: &Error) {
        self.warn(&error.message);
    }

    fn report_progress(&self, _: Progress) {}
}
