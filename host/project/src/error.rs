//! The error type of every command. A message states what failed and what to do next.

/// The next step in the message for a failed write.
pub const WRITE_ADVICE: &str = "check its permissions and the free space";

/// A value, or the reason that it could not be measured.
pub type OrUnavailable<T> = std::result::Result<T, String>;

/// A mistake in the config that `doctor` lists as a finding instead of failing on it.
#[derive(Debug, PartialEq)]
pub enum ConfigProblem {
    /// `unlisted_keys` are the keys that the table accepts, unless the message already lists them.
    UnknownKey { unlisted_keys: Box<[String]> },
    /// A lane's `artifact` or `results_artifact` is a directory.
    OutputIsDirectory,
    /// A pinned plugin is missing, or has another digest.
    PinMismatch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ErrorKind {
    State,
    Config,
    Git,
    Tool,
    Internal,
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// Lines that are quoted below the message, such as the end of a log.
    pub excerpt: Vec<String>,
    /// Causes that were already sent to the observer. Only a front end that shows no warnings
    /// repeats them.
    pub reported_causes: Vec<String>,
    /// File names that are not UTF-8, with invalid bytes escaped as `\xNN`.
    pub unread_files: Vec<String>,
    /// The store is corrupt, and a retry would create a new one.
    pub is_retryable: bool,
    pub config_problem: Option<Box<ConfigProblem>>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            excerpt: Vec::new(),
            reported_causes: Vec::new(),
            unread_files: Vec::new(),
            is_retryable: false,
            config_problem: None,
        }
    }

    pub fn state(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::State, message)
    }

    pub fn config(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Config, message)
    }

    pub fn git(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Git, message)
    }

    pub fn tool(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Tool, message)
    }

    pub(crate) fn with_problem(self, problem: ConfigProblem) -> Self {
        Self { config_problem: Some(Box::new(problem)), ..self }
    }

    /// Prepends `prefix` and a space to the message.
    pub fn with_prefix(self, prefix: &str) -> Self {
        Self { message: format!("{prefix} {}", self.message), ..self }
    }

    /// The message, the excerpt and the reported causes, one per line.
    pub fn to_full_text(&self) -> String {
        self.excerpt
            .iter()
            .chain(&self.reported_causes)
            .fold(self.message.clone(), |text, line| text + "\n" + line)
    }
}

impl From<crapgate_git::Error> for Error {
    fn from(error: crapgate_git::Error) -> Self {
        Self::git(error.to_string())
    }
}

impl From<crapgate_store::Error> for Error {
    fn from(error: crapgate_store::Error) -> Self {
        let is_retryable = matches!(error, crapgate_store::Error::RecordedDamage(_));
        let message = if is_retryable {
            format!("the store is damaged ({error}); run the command again")
        } else if error.is_unwritable() {
            format!("cannot use the store: {error}; {WRITE_ADVICE}")
        } else {
            format!("cannot use the store: {error}")
        };
        Self { is_retryable, ..Self::state(message) }
    }
}

pub fn require_fraction(name: &str, value: f64) -> Result<()> {
    if !(0.0..=1.0).contains(&value) {
        return Err(Error::config(format!("the {name} is {value}; give a fraction from 0 to 1")));
    }
    Ok(())
}
