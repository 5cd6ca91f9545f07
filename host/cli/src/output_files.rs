//! Validates, clears and writes the files that flags such as `--sarif` and `--export` name.

use std::fs::{self, File};
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use crapgate_export::annotations::annotation::Annotation;
use crapgate_export::annotations::github::render_workflow_commands;
use crapgate_export::annotations::gitlab::render_code_quality;
use crapgate_export::annotations::sarif::{format_truncation_warning, render_sarif};
use crapgate_project::error::{Error, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::root::ConfigRoot;

use crate::builtins::BUILTINS;
use crate::flags::{FindingFlags, RootFlags};
use crate::output::{Format, Output, print_warning, write_stderr};

/// Validates the value of an optional flag, and returns the path to write.
pub fn resolve_output_path(project: &Project, flag: &Option<PathBuf>) -> Result<Option<PathBuf>> {
    flag.as_ref().map(|path| project.prepare_output_path(path)).transpose()
}

/// Like [`resolve_output_path`], and also clears the file. Otherwise, after a run that ends with no
/// verdict, CI would upload the file of an earlier run.
pub fn resolve_and_clear(project: &Project, flag: &Option<PathBuf>) -> Result<Option<PathBuf>> {
    let path = resolve_output_path(project, flag)?;
    if let Some(path) = &path {
        clear_file(path)?;
    }
    Ok(path)
}

/// Opens the project. If that fails, for example on an invalid config, clears the files of
/// `finding_flags`.
pub fn open_project_or_clear_findings(
    root_flags: &RootFlags,
    finding_flags: &FindingFlags,
    observer: &dyn Observer,
) -> Result<ManuallyDrop<LocalProject>> {
    let root = root_flags.find_root(observer)?;
    let project = LocalProject::open(&root, BUILTINS);
    if project.is_err() {
        clear_stale_outputs(&root, &[&finding_flags.sarif, &finding_flags.gitlab], false);
    }
    project.map(ManuallyDrop::new)
}

/// Clears the files of `flags` when the project at `root` could not be opened. Errors are ignored,
/// since the caller reports the one from opening the project.
pub fn clear_stale_outputs(root: &ConfigRoot, flags: &[&Option<PathBuf>], is_sandbox: bool) {
    for flag in flags.iter().copied().flatten() {
        if let Some(path) = root.locate_previous_output(flag, is_sandbox) {
            let _ = clear_file(&path);
        }
    }
}

/// Lists those of `paths` that are inside the project, relative to its root. A use case ignores
/// them when it checks the work tree for changes.
pub fn list_generated_paths(project: &Project, paths: &[&Option<PathBuf>]) -> Vec<String> {
    paths.iter().copied().flatten().filter_map(|path| project.to_relative_path(path)).collect()
}

/// Writes directly to `path`, with no temporary file, since it may be a device, a pipe or a mount.
/// After a failed write the file is cleared, so that partial content is not taken for a result.
pub fn write_file(path: &Path, text: &str) -> Result<()> {
    let mut file = File::create(path).map_err(|error| to_write_error(path, &error))?;
    if let Err(error) = file.write_all(text.as_bytes()) {
        let _ = clear_file(path);
        return Err(to_write_error(path, &error));
    }
    Ok(())
}

/// Removes the file at `path`. A symbolic link or a mount is kept, and its file is truncated.
fn clear_file(path: &Path) -> Result<()> {
    if !path.is_file() || (!path.is_symlink() && fs::remove_file(path).is_ok()) {
        return Ok(());
    }
    File::create(path).map_err(|error| to_write_error(path, &error))?;
    Ok(())
}

pub fn to_write_error(path: &Path, error: &io::Error) -> Error {
    Error::config(format!("cannot write {}: {error}", path.display()))
}

/// The destinations of `--sarif`, `--gitlab` and `--github`.
pub struct FindingWriter {
    pub sarif: Option<PathBuf>,
    pub gitlab: Option<PathBuf>,
    github: bool,
    /// The path from the repository root to the project root.
    path_prefix: String,
}

impl FindingWriter {
    /// Validates and clears the files. Call it before any lane runs, so that a bad path fails
    /// early.
    pub fn new(project: &Project, flags: &FindingFlags) -> Result<Self> {
        Ok(Self {
            sarif: resolve_and_clear(project, &flags.sarif)?,
            gitlab: resolve_and_clear(project, &flags.gitlab)?,
            github: flags.github,
            path_prefix: project.get_prefix(),
        })
    }

    /// Calls `annotate` only if there is a destination. GitHub annotations precede the text in
    /// `output`. In JSON format they go to stderr, which the runner also reads.
    pub fn write<'a>(
        &self,
        annotate: impl FnOnce() -> Vec<Annotation<'a>>,
        output: &mut Output,
        format: Format,
    ) -> Result<()> {
        if self.sarif.is_none() && self.gitlab.is_none() && !self.github {
            return Ok(());
        }
        let annotations = annotate();
        if let Some(path) = &self.sarif {
            if let Some(warning) = format_truncation_warning(&annotations) {
                print_warning(&warning);
            }
            write_file(path, &render_sarif(&annotations, &self.path_prefix))?;
        }
        if let Some(path) = &self.gitlab {
            write_file(path, &render_code_quality(&annotations, &self.path_prefix))?;
        }
        if self.github {
            let commands = render_workflow_commands(&annotations, &self.path_prefix);
            match format {
                Format::Text => output.stdout.insert_str(0, &commands),
                Format::Json => write_stderr(&commands),
            }
        }
        Ok(())
    }
}
