//! Finds sources on disk, for scoring without a config or a repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crapgate_core::paths::{join, make_relative_path};

use crate::error::{Error, Result};
use crate::observer::Observer;
use crate::plugins::PluginRegistry;
use crate::sources::analyze::SourceFile;
use crate::sources::select::{TestFileMatcher, is_skipped_directory};
use crate::util::text::to_normalized_path;

/// Returns the sources at or below `paths`, sorted and unique, with display paths relative to
/// `working_directory`. A path that is named explicitly is included even if a walk would skip it.
pub fn find_sources<'a>(
    working_directory: &str,
    paths: &[PathBuf],
    plugins: &'a PluginRegistry,
    observer: &dyn Observer,
) -> Result<Vec<SourceFile<'a>>> {
    let test_files = TestFileMatcher::new(plugins);
    let to_display_path = |file: &Path| {
        make_relative_path(working_directory, &join(working_directory, &to_normalized_path(file)))
    };
    let create_source = |file: PathBuf| {
        Some(SourceFile {
            language_plugin: plugins.detect_language(&file)?,
            path: to_display_path(&file),
            disk_path: file,
        })
    };
    let mut sources = BTreeMap::new();
    for path in paths {
        let metadata = path.metadata().map_err(|error| {
            Error::config(format!("cannot open {}: {error}; check the path", path.display()))
        })?;
        if metadata.is_dir() {
            for source in
                list_files_below(path, plugins, observer).into_iter().filter_map(create_source)
            {
                if !test_files.matches(source.language_plugin.language, &source.path) {
                    sources.insert(source.path.clone(), source);
                }
            }
        } else if let Some(source) = create_source(path.clone()) {
            sources.insert(source.path.clone(), source);
        } else {
            observer
                .warn(&format!("{} is in no language that crapgate reads", to_display_path(path)));
        }
    }
    Ok(sources.into_values().collect())
}

fn list_files_below(
    path: &Path,
    plugins: &PluginRegistry,
    observer: &dyn Observer,
) -> Vec<PathBuf> {
    let dependency_directories: Vec<String> = plugins
        .list_languages()
        .flat_map(|entry| entry.language.dependency_folders.clone())
        .collect();
    let should_visit = move |entry: &ignore::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_directory = entry.file_type().is_some_and(|kind| kind.is_dir());
        !(is_directory
            && (is_skipped_directory(&name)
                || dependency_directories.iter().any(|dependency| *dependency == name)))
    };
    let mut files = Vec::new();
    for entry in ignore::WalkBuilder::new(path)
        .require_git(false)
        .hidden(false)
        .filter_entry(should_visit)
        .build()
    {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                files.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) => observer.warn(&format!("skipped {error}")),
        }
    }
    files
}
