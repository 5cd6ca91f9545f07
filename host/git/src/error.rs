//! This crate's error type, and the conversion from gix's errors.

use std::path::PathBuf;

use gix::error::{Class, classify};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{0} is not in a git repository; run `git init` and commit, or use `crapgate score`, which does not need git"
    )]
    NoRepository(PathBuf),
    #[error(
        "the repository has no commit yet; commit the sources first, or use `crapgate score`, which does not need git"
    )]
    NoCommit,
    #[error(
        "the git repository stores its refs in the {0} format, which crapgate cannot read; convert it with `git refs migrate --ref-format=files` (git 2.48 or later), or use `crapgate score`, which does not need git"
    )]
    RefFormat(String),
    #[error(
        "cannot read the git repository: {0} is owned by another user; if you trust the repository, run `git config --global --add safe.directory` with that path"
    )]
    UntrustedOwner(PathBuf),
    #[error(
        "cannot read the git repository: {0}; crapgate does not fetch objects, so run `git fetch --refetch --no-filter` in a partial clone, or `git fsck` in a full clone"
    )]
    MissingObject(String),
    #[error("cannot read the git repository: {0}")]
    Other(String),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Converts an error that gix returned for an open repository.
    pub(crate) fn from_gix(error: impl std::error::Error + 'static) -> Self {
        let message = format_error_chain(&error);
        if is_raised_by_gix(&error, Class::NotFound) {
            Self::MissingObject(message)
        } else {
            Self::Other(message)
        }
    }
}

/// Joins the messages of `error` and its sources. In gix's errors the outermost message names the
/// operation, and the innermost gives the cause.
pub(crate) fn format_error_chain(error: &dyn std::error::Error) -> String {
    let mut message = error.to_string();
    for source in std::iter::successors(error.source(), |source| source.source()) {
        message += &format!(": {source}");
    }
    message
}

/// Whether `error` has `class` because of one of gix's own checks. gix gives I/O errors the same
/// classes: a missing file is `NotFound`, as a missing object is.
pub(crate) fn is_raised_by_gix(error: &(dyn std::error::Error + 'static), class: Class) -> bool {
    classify(error).has(class) && classify(error).all(|cause| cause.io_kind().is_none())
}

#[cfg(test)]
mod tests {
    use std::{assert_matches, io};

    use super::*;

    #[test]
    fn a_not_found_error_from_gix_is_a_missing_object() {
        let error = gix::error::message("no such id").not_found_error();
        assert_matches!(Error::from_gix(error), Error::MissingObject(_));
    }

    #[test]
    fn a_missing_file_is_not_a_missing_object() {
        let error = io::Error::new(io::ErrorKind::NotFound, "the object could not be found");
        assert_matches!(Error::from_gix(gix::Error::from_error(error)), Error::Other(_));
    }
}
