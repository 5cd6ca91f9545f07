//! The inputs and the result of path resolution.

use crate::coverage::PathKind;

/// The queries that the resolver makes. Every path is absolute and normalized.
pub trait FileSystem {
    fn exists(&self, path: &str) -> bool;
    fn is_directory(&self, path: &str) -> bool;
    fn has_same_content(&self, left_path: &str, right_path: &str) -> bool;
}

/// The file that a path in a report refers to. Indices are into the resolver's `scored_paths`.
#[derive(Clone, Debug, PartialEq)]
pub enum PathResolution {
    Scored(usize),
    /// A file in the project that is not scored, such as a test.
    Unscored,
    /// The scored files that the path may refer to. If there is only one, the path may also refer
    /// to a file that is not scored.
    Ambiguous(Vec<usize>),
    Unknown,
}

/// What a report's paths may be relative to.
pub struct ReportOrigin<'a> {
    pub kind: &'a PathKind,
    /// The source roots that the report names, as it writes them.
    pub roots: &'a [String],
    /// The directories in which the tests may have run, most likely first. Absolute and normalized.
    pub working_directories: &'a [String],
    /// Takes an absolute path, and returns the package or module that the file declares, as parsed
    /// by the plugin for the report's format.
    pub get_declared_prefix: &'a dyn Fn(&str) -> Option<String>,
}

/// One file of a report.
#[derive(Clone, Copy)]
pub struct ReportedPath<'a> {
    /// As the report writes it.
    pub path: &'a str,
    /// The last line with data. Two paths that differ in this are assumed to be different files.
    pub last_line: u32,
}

impl PathResolution {
    pub(super) fn from_candidates(mut file_indices: Vec<usize>) -> Self {
        file_indices.sort_unstable();
        file_indices.dedup();
        match file_indices[..] {
            [] => Self::Unknown,
            [file_index] => Self::Scored(file_index),
            _ => Self::Ambiguous(file_indices),
        }
    }

    /// The scored files that the path may refer to.
    pub(super) fn candidates(&self) -> &[usize] {
        match self {
            Self::Scored(file_index) => std::slice::from_ref(file_index),
            Self::Ambiguous(file_indices) => file_indices,
            Self::Unscored | Self::Unknown => &[],
        }
    }
}
