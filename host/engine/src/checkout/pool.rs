//! The directories that hold copies. They are in the user's cache, because a test runner would
//! collect the tests of a copy inside the checkout. Each pool has an owner file, which contains the
//! project's root and is locked while the pool is in use.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crapgate_project::error::{Error, Result};
use crapgate_project::plugins::CompileCache;
use crapgate_project::project::Project;
use tempfile::TempDir;

use super::copy::remove_path;

const OWNER_FILE: &str = "owner";
/// The directory in the user's cache that holds the pools of all projects.
const CACHE_SUBDIRECTORY: &str = "mutate";
const POOL_NAME_PREFIX: &str = "crapgate-mutate-";

/// A locked pool. Dropping it releases the lock, and removes the pool if it is temporary.
pub struct CopyPool {
    /// Canonical.
    pub directory: PathBuf,
    _temporary_directory: Option<TempDir>,
    _lock: File,
}

/// A pool that [`remove_stale_pools`] examined.
pub struct StalePool {
    pub path: String,
    pub status: CleanupStatus,
    pub reason: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CleanupStatus {
    /// Removed.
    Recovered,
    /// Would be removed, but this is a dry run.
    Planned,
    /// Kept, because a process holds its lock.
    Active,
    /// Kept, because its owner file does not name this project.
    Unproven,
    /// Could not be removed.
    Failed,
}

impl CopyPool {
    /// Locks the project's persistent pool. Creates a temporary pool instead if another process holds
    /// that one, or if there is no writable cache.
    pub fn acquire(project: &Project) -> Result<Self> {
        if let Some(cache_directory) = find_cache_directory(project) {
            let persistent_directory = cache_directory.join(build_pool_name(project));
            let pool = Self::lock_directory(&persistent_directory, project)
                .or_else(|_| Self::create_temporary(&cache_directory, project));
            if let Ok(pool) = pool {
                return Ok(pool);
            }
        }
        Self::create_temporary(&std::env::temp_dir(), project).map_err(|error| {
            Error::tool(format!(
                "cannot create a directory for copies of the checkout: {error}; set XDG_CACHE_HOME to a writable directory"
            ))
        })
    }

    fn create_temporary(parent: &Path, project: &Project) -> io::Result<Self> {
        let directory = TempDir::with_prefix_in(build_temporary_prefix(project), parent)?;
        let mut pool = Self::lock_directory(directory.path(), project)?;
        pool._temporary_directory = Some(directory);
        Ok(pool)
    }

    fn lock_directory(directory: &Path, project: &Project) -> io::Result<Self> {
        fs::create_dir_all(directory)?;
        // Copies include ignored files, which can contain secrets.
        #[cfg(unix)]
        fs::set_permissions(directory, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        let mut owner_file = lock_owner_file(directory)?;
        owner_file.write_all(project.root.to_string_lossy().as_bytes())?;
        Ok(Self {
            directory: dunce::canonicalize(directory)?,
            _temporary_directory: None,
            _lock: owner_file,
        })
    }
}

/// Fails with `WouldBlock` if `pool` is in use.
fn lock_owner_file(pool: &Path) -> io::Result<File> {
    let file =
        File::options().write(true).create(true).truncate(false).open(pool.join(OWNER_FILE))?;
    file.try_lock()?;
    Ok(file)
}

fn find_cache_directory(project: &Project) -> Option<PathBuf> {
    CompileCache::for_user(&project.root)
        .map(|cache| cache.get_sibling_directory(CACHE_SUBDIRECTORY))
}

fn build_pool_name(project: &Project) -> String {
    let root_hash = blake3::hash(project.root.as_os_str().as_encoded_bytes());
    format!("{POOL_NAME_PREFIX}{:.16}", root_hash.to_hex())
}

fn build_temporary_prefix(project: &Project) -> String {
    build_pool_name(project) + "-"
}

/// Removes the project's persistent pool. Returns its directory, or `None` if there was none.
pub fn remove_persistent_pool(project: &Project) -> Result<Option<PathBuf>> {
    let pool = find_cache_directory(project).map(|cache| cache.join(build_pool_name(project)));
    let Some(pool) = pool.filter(|pool| pool.exists()) else { return Ok(None) };
    match remove_pool(&pool, false) {
        Ok(()) => Ok(Some(pool)),
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Err(Error::tool(format!(
            "another crapgate process is using {}; wait for it to end",
            pool.display()
        ))),
        Err(error) => Err(Error::tool(format!("cannot remove {}: {error}", pool.display()))),
    }
}

/// Fails with `WouldBlock` if `pool` is in use, in a dry run too. The owner file is removed last, so
/// that a failed removal can be retried.
fn remove_pool(pool: &Path, is_dry_run: bool) -> io::Result<()> {
    let _lock = lock_owner_file(pool)?;
    if is_dry_run {
        return Ok(());
    }
    for entry in fs::read_dir(pool)?.flatten() {
        if entry.file_name() != OWNER_FILE {
            remove_path(&entry.path())?;
        }
    }
    remove_path(pool)
}

/// Removes this project's temporary pools that killed processes left, and the pools of projects that
/// no longer exist. The result is sorted by path.
pub fn remove_stale_pools(project: &Project, is_dry_run: bool) -> Vec<StalePool> {
    let parents = find_cache_directory(project).into_iter().chain([std::env::temp_dir()]);
    let mut stale_pools: Vec<StalePool> = parents
        .filter_map(|parent| parent.read_dir().ok())
        .flatten()
        .flatten()
        .filter(|entry| {
            entry.file_name().to_string_lossy().starts_with(POOL_NAME_PREFIX)
                && entry.file_type().is_ok_and(|file_type| file_type.is_dir())
        })
        .filter_map(|entry| remove_if_stale(project, &entry.path(), is_dry_run))
        .collect();
    stale_pools.sort_by(|left, right| left.path.cmp(&right.path));
    stale_pools
}

/// Returns `None` if `pool` is not stale.
fn remove_if_stale(project: &Project, pool: &Path, is_dry_run: bool) -> Option<StalePool> {
    let build_result =
        |status, reason| Some(StalePool { path: pool.to_string_lossy().into(), status, reason });
    let owner = PathBuf::from(fs::read_to_string(pool.join(OWNER_FILE)).unwrap_or_default());
    let reason =
        if pool.file_name()?.to_string_lossy().starts_with(&build_temporary_prefix(project)) {
            if owner != project.root {
                let reason = "its owner file does not name this project".into();
                return build_result(CleanupStatus::Unproven, reason);
            }
            "the process that created it has exited".into()
        } else if owner.is_absolute() && matches!(owner.try_exists(), Ok(false)) {
            format!("its project {} no longer exists", owner.display())
        } else {
            return None;
        };
    match remove_pool(pool, is_dry_run) {
        Ok(()) if is_dry_run => build_result(CleanupStatus::Planned, reason),
        Ok(()) => build_result(CleanupStatus::Recovered, reason),
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
            build_result(CleanupStatus::Active, "a running process holds its lock".into())
        }
        Err(error) => build_result(CleanupStatus::Failed, error.to_string()),
    }
}
