//! The flags that several commands share. The doc comments on fields are the help text.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::Args;
use crapgate_engine::claims::{ClaimOptions, DEFAULT_CLAIM_HOURS};
use crapgate_engine::coverage::lanes::ReusePolicy;
use crapgate_project::error::{Error, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::root::ConfigRoot;

use crate::builtins::BUILTINS;

#[derive(Args)]
pub struct RootFlags {
    /// The directory of the config [default: the nearest one at or above the current directory]
    #[arg(long, value_name = "DIR", global = true)]
    pub repo: Option<PathBuf>,
}

impl RootFlags {
    pub fn find_root(&self, observer: &dyn Observer) -> Result<ConfigRoot> {
        ConfigRoot::find(self.repo.as_deref(), observer)
    }

    /// The project is never dropped: the process ends with the command, so that would only cost
    /// time.
    pub fn open_project(&self, observer: &dyn Observer) -> Result<ManuallyDrop<LocalProject>> {
        LocalProject::open(&self.find_root(observer)?, BUILTINS).map(ManuallyDrop::new)
    }

    /// Converts the argument `path` to a path relative to the project root.
    pub fn resolve_path(&self, project: &LocalProject, path: &Path) -> Result<String> {
        project.resolve_path_argument(&self.join_to_root(project, path))
    }

    /// Like [`Self::resolve_path`], for arguments that must be files.
    pub fn resolve_files(&self, project: &LocalProject, files: &[PathBuf]) -> Result<Vec<String>> {
        project.resolve_file_arguments(files.iter().map(|file| self.join_to_root(project, file)))
    }

    /// With `--repo`, `path` is relative to the project root instead of the current directory.
    fn join_to_root(&self, project: &LocalProject, path: &Path) -> PathBuf {
        if self.repo.is_some() { project.root.join(path) } else { path.into() }
    }
}

#[derive(Args)]
pub struct ScopeFlags {
    /// Look only at this scope; may be repeated
    #[arg(long, value_name = "NAME")]
    pub scope: Vec<String>,
}

#[derive(Args)]
pub struct DryRunFlags {
    /// Print what would change, and change nothing
    #[arg(long, global = true)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct ReuseFlags {
    /// Run no lane, and read the reports that are there
    #[arg(long)]
    pub reuse_artifacts: bool,
    /// Skip a lane when nothing it depends on has changed
    #[arg(long)]
    pub reuse_unchanged: bool,
}

impl ReuseFlags {
    pub fn to_policy(&self) -> ReusePolicy {
        if self.reuse_artifacts {
            ReusePolicy::Always
        } else if self.reuse_unchanged {
            ReusePolicy::Unchanged
        } else {
            ReusePolicy::Never
        }
    }
}

#[derive(Args)]
pub struct FindingFlags {
    /// Write the findings as SARIF 2.1.0
    #[arg(long, value_name = "PATH")]
    pub sarif: Option<PathBuf>,
    /// Write the findings as a GitLab Code Quality report
    #[arg(long, value_name = "PATH")]
    pub gitlab: Option<PathBuf>,
    /// Print the findings as GitHub Actions annotations
    #[arg(long)]
    pub github: bool,
}

#[derive(Args)]
pub struct ClaimFlags {
    /// Who claims [default: $CRAPGATE_OWNER, or git's author]
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// How long a claim lasts
    #[arg(long, value_name = "N", default_value_t = DEFAULT_CLAIM_HOURS.into(), allow_negative_numbers = true)]
    hours: i64,
}

impl ClaimFlags {
    pub fn to_options(&self) -> Result<ClaimOptions<'_>> {
        Ok(ClaimOptions {
            owner: self.owner.as_deref(),
            hours: require_positive("--hours", self.hours)?,
        })
    }
}

/// Checks that `value` of `flag` is at least 1, and saturates it to `u32`. Numeric flags are parsed
/// as `i64` so that a value below 1 is this config error, and not a usage error from clap.
pub fn require_positive(flag: &str, value: i64) -> Result<u32> {
    if value < 1 {
        return Err(Error::config(format!("{flag} is {value}; give 1 or more")));
    }
    Ok(value.try_into().unwrap_or(u32::MAX))
}

/// [`require_positive`], for a number of items.
pub fn require_count(flag: &str, value: i64) -> Result<usize> {
    Ok(require_positive(flag, value)? as usize)
}
