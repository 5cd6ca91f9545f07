//! Read-only access to one directory of a project, and to the tracked files below it.

use std::path::{Path, PathBuf};

use crapgate_core::paths::{join, make_relative_path, relative_to};
use crapgate_project::util::{shell, text};

/// A method's path argument is relative to `directory` unless it is documented otherwise.
#[derive(Clone, Copy)]
pub struct PackageDirectory<'a> {
    /// The project root.
    pub root: &'a Path,
    /// Relative to `root`; empty for the root itself.
    pub directory: &'a str,
    /// Every tracked file of the project, relative to `root` and sorted.
    tracked_files: &'a [String],
}

impl<'a> PackageDirectory<'a> {
    /// `tracked_files` must be relative to `root` and sorted.
    pub fn from_root(root: &'a Path, tracked_files: &'a [String]) -> Self {
        Self { root, directory: "", tracked_files }
    }

    /// Returns another directory of the same project. `directory` is relative to the root.
    pub fn with_directory(self, directory: &'a str) -> Self {
        Self { directory, ..self }
    }

    pub fn is_root(&self) -> bool {
        self.directory.is_empty()
    }

    pub fn to_absolute_path(self, path: &str) -> PathBuf {
        self.root.join(self.directory).join(path)
    }

    pub fn to_root_relative(self, path: &str) -> String {
        join(self.directory, path)
    }

    /// Converts `root_relative_path` to a path that is relative to this directory.
    pub fn to_directory_relative(self, root_relative_path: &str) -> String {
        make_relative_path(&join("/", self.directory), &join("/", root_relative_path))
    }

    /// Prefixes `command` with a `cd` to this directory, so that it can be run from the root.
    pub fn to_root_command(self, command: &str) -> String {
        if self.is_root() {
            command.into()
        } else {
            format!("cd {} && {command}", quote_path_argument(self.directory))
        }
    }

    /// Whether `path` is a file on disk, tracked or not.
    pub fn has_file(&self, path: &str) -> bool {
        self.to_absolute_path(path).is_file()
    }

    pub fn has_any_file(&self, paths: &[&str]) -> bool {
        paths.iter().any(|path| self.has_file(path))
    }

    /// Returns an empty string if `path` is not a readable regular file.
    pub fn read_text(&self, path: &str) -> String {
        if !self.has_file(path) {
            return String::new();
        }
        text::decode_source(&std::fs::read(self.to_absolute_path(path)).unwrap_or_default())
    }

    /// Lists the tracked files at any depth below this directory, relative to it.
    pub fn list_files(self) -> impl Iterator<Item = &'a str> {
        let prefix = if self.is_root() { String::new() } else { format!("{}/", self.directory) };
        let first_index = self.tracked_files.partition_point(|path| *path < prefix);
        self.tracked_files[first_index..].iter().map_while(move |path| relative_to(path, &prefix))
    }

    /// Lists the tracked files directly in this directory.
    pub fn list_file_names(self) -> impl Iterator<Item = &'a str> {
        self.list_files().filter(|path| !path.contains('/'))
    }

    /// Lists this directory, then each parent up to and including the root.
    pub fn list_ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::once(self.directory)
            .chain(list_parent_directories(self.directory))
            .map(move |directory| self.with_directory(directory))
    }
}

/// Lists the directories that contain `path`, innermost first. The last is the root, `""`.
pub fn list_parent_directories(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| {
        if path.is_empty() { None } else { Some(get_parent_directory(path)) }
    })
    .skip(1)
}

/// Returns `""` for a file in the root.
pub fn get_parent_directory(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(directory, _)| directory)
}

/// Quotes `argument` for a command in the config. Text in it that looks like a placeholder is split
/// after the `{`: the config expands placeholders even inside quotes, which would leave the
/// substituted value unquoted.
pub fn quote_argument(argument: &str) -> String {
    if argument.contains("{files}") || argument.contains("{python") {
        argument.split_inclusive('{').map(shell::quote_argument).collect()
    } else {
        shell::quote_argument(argument)
    }
}

/// Like [`quote_argument`], for a `path` that must not be read as a flag.
pub fn quote_path_argument(path: &str) -> String {
    quote_argument(&shell::to_path_argument(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parent_directories_end_with_the_root() {
        assert_eq!(Vec::from_iter(list_parent_directories("a/b/c.py")), ["a/b", "a", ""]);
        assert_eq!(list_parent_directories("").count(), 0);
    }

    #[test]
    fn files_of_a_sibling_with_the_same_prefix_are_not_listed() {
        let tracked_files = ["a-b/x", "a/sub/y", "a/z", "ab/w"].map(String::from);
        let package =
            PackageDirectory::from_root(Path::new(""), &tracked_files).with_directory("a");
        assert_eq!(Vec::from_iter(package.list_files()), ["sub/y", "z"]);
        assert_eq!(Vec::from_iter(package.list_file_names()), ["z"]);
        assert_eq!(package.to_directory_relative("ab/w"), "../ab/w");
    }

    #[test]
    #[cfg(unix)]
    fn a_quoted_argument_contains_no_placeholder() {
        let quoted = quote_argument("a {files} b");
        assert!(!quoted.contains("{files}"));
        assert_eq!(shlex::split(&quoted).unwrap(), ["a {files} b"]);
    }
}
