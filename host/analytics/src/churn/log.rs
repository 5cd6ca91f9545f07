//! The commits from which churn and coupling are computed.

const FIX_KEYWORDS: [&str; 9] =
    ["fix", "fixes", "fixed", "bug", "bugfix", "hotfix", "regression", "revert", "crash"];

/// The commits in the churn window that change at least one file.
#[derive(Default)]
pub struct ChurnLog {
    /// A renamed file is listed once, under its current path.
    pub paths: Vec<String>,
    /// Newest first.
    pub commits: Vec<ChurnCommit>,
}

pub struct ChurnCommit {
    /// The commit's hash, as bytes.
    pub id: Vec<u8>,
    /// The author date, in Unix seconds.
    pub author_seconds: i64,
    /// Equal for commits with the same author name.
    pub author_id: u32,
    /// The changed files, as indices into [`ChurnLog::paths`]. Sorted, with no duplicate.
    pub path_indices: Vec<u32>,
    /// See [`is_fix_subject`].
    pub is_fix: bool,
}

/// Returns true if a commit's `subject` contains a keyword that indicates a bug fix.
pub fn is_fix_subject(subject: &str) -> bool {
    subject
        .split(|character: char| !character.is_alphanumeric())
        .any(|token| FIX_KEYWORDS.iter().any(|keyword| token.eq_ignore_ascii_case(keyword)))
}
