//! An observer that collects messages in memory, for a front end that has no terminal.

use std::sync::Mutex;

use crapgate_project::error::Error;
use crapgate_project::observer::{Observer, Progress};

/// Stores notes, warnings and failures in order, and discards progress.
#[derive(Default)]
pub struct MessageBuffer(Mutex<Vec<String>>);

impl MessageBuffer {
    pub fn into_messages(self) -> Vec<String> {
        self.0.into_inner().expect("the mutex is not poisoned")
    }
}

impl Observer for MessageBuffer {
    fn note(&self, message: &str) {
        self.0.lock().expect("the mutex is not poisoned").push(message.into());
    }

    fn warn(&self, message: &str) {
        self.note(message);
    }

    fn report_failure(&self, error: &Error) {
        self.note(&error.to_full_text());
    }

    fn report_progress(&self, _: Progress) {}
}
