//! Compiles third-party plugins, and caches their native code in the user's cache directory.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crapgate_core::identity::PluginIdentity;
use crapgate_runtime::{
    Plugin, compile_component, compute_native_compatibility_key, read_identity,
};

use super::builtins::VERSION;
use crate::config::Limits;

#[derive(Clone)]
pub struct CompileCache(PathBuf);

/// The paths of the two cached files of one component. Each file ends with a checksum of its name
/// and content.
struct CacheEntry {
    identity: PathBuf,
    code: PathBuf,
}

impl CompileCache {
    /// `None` if the cache directory would be inside the repository that contains `root`. Native
    /// code runs without the sandbox's checks, so a commit must not be able to supply it.
    pub fn for_user(root: &Path) -> Option<Self> {
        let get_absolute_path =
            |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let default_subdirectory =
            if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
        let directory = get_absolute_path("XDG_CACHE_HOME")
            .or_else(|| get_absolute_path("LOCALAPPDATA"))
            .or_else(|| Some(std::env::home_dir()?.join(default_subdirectory)))?
            .join("crapgate/plugins");
        let repository_root =
            root.ancestors().find(|directory| directory.join(".git").exists()).unwrap_or(root);
        let existing_ancestor =
            directory.ancestors().find_map(|directory| dunce::canonicalize(directory).ok())?;
        (directory.is_absolute()
            && !directory.starts_with(repository_root)
            && !existing_ancestor.starts_with(repository_root))
        .then_some(Self(directory))
    }

    /// The directory `name` in crapgate's user cache, next to the plugin cache.
    pub fn get_sibling_directory(&self, name: &str) -> PathBuf {
        self.0.with_file_name(name)
    }

    fn get_entry(&self, digest: &[u8; 32]) -> CacheEntry {
        let name =
            format!("{}-{:x}-{VERSION}", hex::encode(digest), compute_native_compatibility_key());
        CacheEntry {
            identity: self.0.join(format!("{name}.identity")),
            code: self.0.join(format!("{name}.code")),
        }
    }
}

/// Loads `component`, whose SHA-256 is `digest`. If `cache` has its identity, the native code is not
/// read until the plugin's first call.
pub(super) fn load_plugin(
    component: Vec<u8>,
    digest: [u8; 32],
    cache: Option<&CompileCache>,
    limits: Limits,
) -> Result<Plugin, String> {
    let limits = limits.to_plugin_limits();
    let entry = cache.map(|cache| cache.get_entry(&digest));
    let cached_identity = entry.as_ref().and_then(|entry| {
        serde_json::from_slice::<PluginIdentity>(&read_checked(&entry.identity)?).ok()
    });
    let (identity, native_code) = match cached_identity {
        Some(identity) => (identity, None),
        None => {
            let code = load_or_compile(&component, entry.as_ref())?;
            // SAFETY: `code` is the output of `compile_component` for `component`. If it came from
            // the cache, its checksum matched and only this user could have written it.
            let identity = unsafe { read_identity(digest, &code, limits) }?;
            if let Some(entry) = &entry {
                let json = serde_json::to_vec(&identity).expect("an identity is serializable");
                let _ = write_checked(&entry.identity, &json);
            }
            (identity, Some(code))
        }
    };
    let load_code = move || match &native_code {
        Some(code) => Ok(code.clone().into()),
        None => load_or_compile(&component, entry.as_ref()).map(Into::into),
    };
    // SAFETY: `load_code` returns the output of `load_or_compile`, as above.
    Ok(unsafe { Plugin::new(identity, false, Box::new(load_code), limits) })
}

fn load_or_compile(component: &[u8], entry: Option<&CacheEntry>) -> Result<Vec<u8>, String> {
    if let Some(code) = entry.and_then(|entry| read_checked(&entry.code)) {
        return Ok(code);
    }
    let code = compile_component(component)?;
    if let Some(entry) = entry {
        let _ = write_checked(&entry.code, &code);
    }
    Ok(code)
}

/// `None` if `path` is missing, fails its checksum, or is writable by another user.
fn read_checked(path: &Path) -> Option<Vec<u8>> {
    let mut content = Vec::new();
    File::open(path).ok().filter(is_private)?.read_to_end(&mut content).ok()?;
    let stored_checksum = content.split_off(content.len().checked_sub(blake3::OUT_LEN)?);
    (compute_checksum(path, &content) == stored_checksum[..]).then_some(content)
}

#[cfg(unix)]
fn is_private(file: &File) -> bool {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: `geteuid` has no preconditions and cannot fail.
    let user = unsafe { libc::geteuid() };
    file.metadata().is_ok_and(|metadata| metadata.uid() == user && metadata.mode() & 0o022 == 0)
}

/// By default, only its owner can write to a user's local application data directory.
#[cfg(not(unix))]
fn is_private(_: &File) -> bool {
    true
}

fn compute_checksum(path: &Path, content: &[u8]) -> blake3::Hash {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    blake3::Hasher::new().update(name).update(content).finalize()
}

/// Writes `content` and its checksum atomically. Callers ignore a failure, which only causes a later
/// recompilation.
fn write_checked(path: &Path, content: &[u8]) -> io::Result<()> {
    let directory = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(directory)?;
    // A temporary file has mode 0600 regardless of the umask, so `is_private` accepts it.
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    file.write_all(&[content, compute_checksum(path, content).as_bytes()].concat())?;
    file.persist(path)?;
    Ok(())
}
