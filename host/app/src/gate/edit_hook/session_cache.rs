//! Records the digests of the file contents that were reported to an agent's session.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crapgate_git::Repository;

/// A session's directory is removed once it has not been modified for this long.
const MAX_IDLE_TIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub struct SessionCache {
    /// Contains one entry for each source file, so that concurrent hooks lose no update.
    directory: PathBuf,
}

impl SessionCache {
    /// Creates the cache in the git directory of `root`, unless it exists.
    pub fn open(root: &Path, session_id: &str) -> Option<Self> {
        let sessions_directory = Repository::open(root).ok()?.git_directory().join("crapgate-hook");
        let directory = sessions_directory.join(format_digest(session_id.as_bytes()));
        if !directory.exists() {
            remove_idle_sessions(&sessions_directory);
            fs::create_dir_all(&directory).ok()?;
        }
        Some(Self { directory })
    }

    /// Records the digest of `file`, and returns whether it differs from the previous record.
    pub fn record_content(&self, file: &Path) -> bool {
        let file = dunce::canonicalize(file).unwrap_or_else(|_| file.into());
        let entry_path = self.directory.join(format_digest(file.as_os_str().as_encoded_bytes()));
        let digest = format_digest(&fs::read(file).unwrap_or_default());
        let is_recorded = fs::read_to_string(&entry_path).is_ok_and(|recorded| recorded == digest);
        // A failed write only causes a repeated advisory.
        let _ = fs::write(entry_path, digest);
        !is_recorded
    }
}

fn format_digest(bytes: &[u8]) -> String {
    hex::encode(&blake3::hash(bytes).as_bytes()[..16])
}

fn remove_idle_sessions(sessions_directory: &Path) {
    let Ok(sessions) = fs::read_dir(sessions_directory) else { return };
    for session in sessions.flatten() {
        if let Ok(modified_at) = session.metadata().and_then(|metadata| metadata.modified())
            && modified_at.elapsed().is_ok_and(|idle_time| idle_time > MAX_IDLE_TIME)
        {
            let _ = fs::remove_dir_all(session.path());
        }
    }
}
