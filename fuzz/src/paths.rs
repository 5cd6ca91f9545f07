//! Checks the resolution of report paths. Each input line is a tag character followed by a path:
//!
//! - `s`: a scored file
//! - `o`: another file, which is not scored
//! - `f`: a working directory of the tests
//! - `r`: a source root of the report
//! - `l`: a path that the report lists

use std::collections::BTreeSet;

use crapgate_core::coverage::PathKind;
use crapgate_core::paths::{
    FileSystem, PathResolution, PathResolver, ReportOrigin, ReportedPath, file_name, is_absolute,
    join, make_relative_path, normalize, relative_to,
};

const ROOT: &str = "/r";
/// A report may contain a path of any length, but a file system may not.
const MAX_FILE_PATH_BYTES: usize = 1024;
/// The limit on the number of source roots, and on that of working directories.
const MAX_DIRECTORY_COUNT: usize = 4;

/// The absolute paths of all files.
struct FakeFileSystem(BTreeSet<String>);

impl FileSystem for FakeFileSystem {
    fn exists(&self, path: &str) -> bool {
        self.0.contains(path)
    }

    fn is_directory(&self, path: &str) -> bool {
        let prefix = format!("{path}/");
        self.0.range(prefix.clone()..).next().is_some_and(|file| file.starts_with(&prefix))
    }

    /// An arbitrary equivalence relation, so that the fuzzer reaches both results.
    fn has_same_content(&self, left_path: &str, right_path: &str) -> bool {
        left_path.len() % 2 == right_path.len() % 2
    }
}

pub fn check_paths(text: &str) {
    let mut scored_paths = Vec::from_iter(collect_absolute_paths(text, 's'));
    scored_paths
        .retain(|path| relative_to(path, ROOT).is_some_and(|relative| !relative.is_empty()));
    let mut file_system = FakeFileSystem(collect_absolute_paths(text, 'o'));
    file_system.0.extend(scored_paths.iter().cloned());
    scored_paths.retain(|path| !file_system.is_directory(path));

    let mut reported_paths = Vec::new();
    for path in list_tagged_paths(text, 'l') {
        check_normalization(path);
        reported_paths.push(ReportedPath { path, last_line: path.len() as u32 % 2 });
    }

    let kind = match text.len() % 4 {
        0 | 1 => PathKind::File,
        2 => PathKind::Package,
        _ => PathKind::Import { manifest: "m".into() },
    };
    let roots = list_tagged_paths(text, 'r').take(MAX_DIRECTORY_COUNT);
    let working_directories =
        collect_absolute_paths(text, 'f').into_iter().take(MAX_DIRECTORY_COUNT);
    let origin = ReportOrigin {
        kind: &kind,
        roots: &Vec::from_iter(roots.map(String::from)),
        working_directories: &Vec::from_iter(working_directories),
        // Each file declares the name of its directory.
        get_declared_prefix: &|path| {
            if file_system.exists(path) { path.rsplit('/').nth(1).map(String::from) } else { None }
        },
    };
    let resolver = PathResolver::new(ROOT, &scored_paths, &file_system);
    check_resolution(&resolver, &scored_paths, reported_paths, &origin);
}

fn list_tagged_paths(text: &str, tag: char) -> impl Iterator<Item = &str> {
    text.lines().filter_map(move |line| line.strip_prefix(tag))
}

/// Joins the paths with `tag` to [`ROOT`], and omits those that a Unix file system cannot contain.
fn collect_absolute_paths(text: &str, tag: char) -> BTreeSet<String> {
    list_tagged_paths(text, tag)
        .filter(|path| path.len() < MAX_FILE_PATH_BYTES)
        .map(|path| join(ROOT, &normalize(path)))
        .filter(|path| path.starts_with('/'))
        .collect()
}

/// `normalize` must be idempotent and accept both separators, and must invert `make_relative_path`.
fn check_normalization(input: &str) {
    let path = normalize(input);
    assert_eq!(normalize(&path), path);
    assert_eq!(normalize(&input.replace('/', "\\")), path);
    let joined = join(ROOT, &path);
    assert!(is_absolute(&joined) && normalize(&joined) == joined, "{joined}");
    if joined.starts_with('/') {
        let directory = format!("{ROOT}/a");
        let relative_path = make_relative_path(&directory, &joined);
        assert_eq!(normalize(&format!("{directory}/{relative_path}")), joined);
    }
}

/// An exact path must resolve to its file, and the order of `reported_paths` must not matter.
fn check_resolution(
    resolver: &PathResolver,
    scored_paths: &[String],
    mut reported_paths: Vec<ReportedPath>,
    origin: &ReportOrigin,
) {
    let resolutions = resolver.resolve_paths(&reported_paths, origin);
    assert_eq!(resolutions.len(), reported_paths.len());
    for (reported, resolution) in reported_paths.iter().zip(&resolutions) {
        let path = normalize(reported.path);
        check_file_names(&path, resolution, scored_paths);
        if let PathKind::File = origin.kind
            && let Ok(index) = scored_paths.binary_search(&path)
        {
            assert_eq!(*resolution, PathResolution::Scored(index), "{path} is a scored path");
        }
    }
    reported_paths.reverse();
    let mut reversed_resolutions = resolver.resolve_paths(&reported_paths, origin);
    reversed_resolutions.reverse();
    assert_eq!(reversed_resolutions, resolutions, "the result depends on the order of the paths");
}

/// `path` must not resolve to a file with another name.
fn check_file_names(path: &str, resolution: &PathResolution, scored_paths: &[String]) {
    let candidates = match resolution {
        PathResolution::Scored(index) => std::slice::from_ref(index),
        PathResolution::Ambiguous(indices) => indices,
        PathResolution::Unscored | PathResolution::Unknown => return,
    };
    assert!(!candidates.is_empty() && candidates.is_sorted_by(|left, right| left < right));
    // An empty path or `..` resolves to a root or a working directory, and the input may give one of
    // those the path of any file.
    if !matches!(file_name(path), "" | "..") {
        for &index in candidates {
            assert_eq!(file_name(&scored_paths[index]), file_name(path));
        }
    }
}
