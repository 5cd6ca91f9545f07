//! File system helpers: atomic writes, file times and path resolution.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crapgate_store::{ContentDigest, to_content_digest};

use crate::error::{Error, Result};

/// The coarsest resolution of file times among common file systems.
pub const MTIME_GRANULARITY: Duration = Duration::from_secs(2);

pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::config(format!("cannot read {}: {error}", path.display()))),
    }
}

/// Writes `content` to `path` atomically and durably. Keeps its permissions, and follows a symbolic
/// link instead of replacing it.
pub fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    replace_file_via(None, path, content)
}

/// Like [`replace_file`], with the temporary file in `temp_directory`, or else next to `path`.
pub fn replace_file_via(
    temp_directory: Option<&Path>,
    path: &Path,
    content: &[u8],
) -> io::Result<()> {
    let path = &dunce::canonicalize(path).unwrap_or_else(|_| path.into());
    let directory =
        path.parent().filter(|directory| !directory.is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(directory)?;
    // `File::create_new` applies the umask, whereas tempfile's default mode is 0600.
    let mut file = tempfile::Builder::new()
        .prefix(".crapgate-")
        .make_in(temp_directory.unwrap_or(directory), |path| File::create_new(path))?;
    if let Ok(metadata) = path.metadata() {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.as_file_mut().write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

pub fn create_parent_directory(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Copies `from` to `to`, preserving the modification time.
pub fn copy_with_mtime(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    set_mtime(to, from.metadata()?.modified()?)
}

pub fn set_mtime(file: &Path, time: SystemTime) -> io::Result<()> {
    File::options().read(true).write(cfg!(windows)).open(file)?.set_modified(time)
}

/// The digest that the store records for a file with the content `bytes`.
pub fn compute_content_digest(bytes: &[u8]) -> ContentDigest {
    to_content_digest(blake3::hash(bytes).as_bytes())
}

/// When a file's content, name or mode last changed. A copy or a move may keep an old modification
/// time, but not the inode's change time.
#[cfg(unix)]
pub fn get_change_time(metadata: &fs::Metadata) -> SystemTime {
    use std::os::unix::fs::MetadataExt;
    let since_epoch = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
    SystemTime::UNIX_EPOCH + since_epoch
}

/// The later of the modification and creation times. If neither is known, the file counts as just changed.
#[cfg(not(unix))]
pub fn get_change_time(metadata: &fs::Metadata) -> SystemTime {
    metadata.modified().ok().max(metadata.created().ok()).unwrap_or_else(SystemTime::now)
}

pub fn canonicalize(directory: &Path) -> Result<PathBuf> {
    dunce::canonicalize(directory)
        .map_err(|error| Error::config(format!("cannot open {}: {error}", directory.display())))
}

pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

/// The outermost of `path` and its ancestors that is a symbolic link inside `root`. Links that lead
/// to `root` itself are ignored.
pub fn find_symlink_below<'p>(root: &Path, path: &'p Path) -> Option<&'p Path> {
    path.ancestors()
        .filter(|ancestor| {
            ancestor.is_symlink()
                && ancestor
                    .parent()
                    .and_then(|directory| canonicalize(directory).ok())
                    .is_some_and(|directory| directory.starts_with(root))
        })
        .last()
}
