//! The interface through which a command sends notes, warnings and progress to its front end.

use crate::error::Error;
use crate::util::text::format_truncated_list;

pub enum Progress<'a> {
    Analyzing {
        files: usize,
    },
    FileDone,
    LaneStarted(&'a str),
    LaneEnded(&'a str),
    ReadingReport(&'a str),
    /// Job number `done` of `total` has finished with `outcome`.
    Step {
        noun: &'a str,
        done: usize,
        total: usize,
        outcome: &'a str,
    },
    /// No operation is in progress.
    Done,
}

/// Messages may contain untrusted text, so a front end must escape them.
pub trait Observer: Sync {
    fn note(&self, message: &str);
    fn warn(&self, message: &str);
    /// Reports an `error` after which the command continues.
    fn report_failure(&self, error: &Error);
    fn report_progress(&self, progress: Progress);
}

/// These methods report nothing if `names` is empty.
impl dyn Observer + '_ {
    pub fn note_with_list(&self, message: &str, names: impl IntoIterator<Item = impl AsRef<str>>) {
        if let Some(message) = append_list(message, names) {
            self.note(&message);
        }
    }

    pub fn warn_with_list(&self, message: &str, names: impl IntoIterator<Item = impl AsRef<str>>) {
        if let Some(message) = append_list(message, names) {
            self.warn(&message);
        }
    }
}

/// `message: a, b, c and 2 more`, or `None` if `names` is empty.
fn append_list(message: &str, names: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let mut names = names.into_iter().peekable();
    names.peek()?;
    Some(format!("{message}: {}", format_truncated_list(names)))
}
