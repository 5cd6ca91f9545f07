//! How a command ended, and the footer line that records it in the log.

const EXITED_FOOTER_PREFIX: &str = "(exit ";
const KILLED_FOOTER_PREFIX: &str = "(killed: ";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Termination {
    /// The exit code, or 128 plus the signal number if a signal ended the command.
    Exited(i32),
    /// Killed after `Job::timeout`.
    TimedOut,
    /// Killed after `Job::idle_timeout`.
    Stalled,
    /// Killed because crapgate received a termination signal.
    Interrupted,
}

impl Termination {
    pub(crate) fn to_footer(self) -> String {
        match self {
            Self::Exited(code) => format!("{EXITED_FOOTER_PREFIX}{code})"),
            Self::TimedOut => format!("{KILLED_FOOTER_PREFIX}timed out)"),
            Self::Stalled => format!("{KILLED_FOOTER_PREFIX}no output)"),
            Self::Interrupted => format!("{KILLED_FOOTER_PREFIX}interrupted)"),
        }
    }

    /// Whether `line` has the format of [`Self::to_footer`].
    pub(crate) fn is_footer(line: &[u8]) -> bool {
        line.starts_with(EXITED_FOOTER_PREFIX.as_bytes())
            || line.starts_with(KILLED_FOOTER_PREFIX.as_bytes())
    }
}
