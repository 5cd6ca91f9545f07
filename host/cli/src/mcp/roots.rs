//! Selects the directory of a tool call that has no `repo` argument.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;
use std::{env, fs};

use crapgate_project::project_cache::ProjectCache;
use rmcp::{Peer, RoleServer};

use crate::output::print_warning;
use crate::uri::parse_file_uri;

/// The environment variables in which a harness passes the directory of an agent plugin. It starts
/// the plugin's server in that directory, which is unrelated to the workspace.
const PLUGIN_ROOT_VARIABLES: [&str; 3] =
    ["PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"];
const LIST_ROOTS_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Roots {
    /// The value of `--repo`.
    repo_flag: Option<PathBuf>,
    /// The cached result of `roots/list`.
    client_roots: Mutex<Option<Vec<PathBuf>>>,
}

impl Roots {
    pub fn new(mut repo_flag: Option<&Path>) -> Self {
        if repo_flag.is_some_and(|path| path.to_string_lossy().contains("${")) {
            print_warning(
                "--repo contains a variable that the client did not expand, so it is ignored",
            );
            repo_flag = None;
        }
        Self { repo_flag: repo_flag.map(PathBuf::from), client_roots: Mutex::default() }
    }

    pub fn invalidate_client_roots(&self) {
        *self.lock_client_roots() = None;
    }

    /// Returns `--repo` if it is set. Otherwise returns the first directory that has a config among
    /// the working directory, the client's roots and Copilot's workspace. If none has one, returns
    /// the first of them, with the working directory ordered last.
    pub async fn find_default_directory(&self, client: &Peer<RoleServer>) -> Option<PathBuf> {
        if self.repo_flag.is_some() {
            return self.repo_flag.clone();
        }
        let working_directory =
            env::current_dir().ok().filter(|directory| !is_in_plugin(directory));
        if working_directory.as_deref().is_some_and(has_config) {
            return working_directory;
        }
        let mut candidates = self.list_client_roots(client).await;
        candidates.extend(read_copilot_workspace());
        candidates.extend(working_directory);
        candidates.iter().find(|directory| has_config(directory)).or(candidates.first()).cloned()
    }

    #[expect(deprecated, reason = "clients on protocols before 2026 name their workspace this way")]
    async fn list_client_roots(&self, client: &Peer<RoleServer>) -> Vec<PathBuf> {
        let cached_roots = self.lock_client_roots().clone();
        if let Some(roots) = cached_roots {
            return roots;
        }
        if client.peer_info().is_none_or(|info| info.capabilities.roots.is_none()) {
            return Vec::new();
        }
        let roots = match tokio::time::timeout(LIST_ROOTS_TIMEOUT, client.list_roots()).await {
            Ok(Ok(result)) => {
                result.roots.iter().filter_map(|root| parse_file_uri(&root.uri)).collect()
            }
            _ => Vec::new(),
        };
        *self.lock_client_roots() = Some(roots.clone());
        roots
    }

    fn lock_client_roots(&self) -> MutexGuard<'_, Option<Vec<PathBuf>>> {
        self.client_roots.lock().expect("the mutex is not poisoned")
    }
}

fn has_config(directory: &Path) -> bool {
    ProjectCache::find_directory_root(directory).is_ok()
}

fn is_in_plugin(directory: &Path) -> bool {
    PLUGIN_ROOT_VARIABLES
        .iter()
        .filter_map(|name| fs::canonicalize(env::var_os(name)?).ok())
        .any(|plugin_root| directory.canonicalize().is_ok_and(|path| path.starts_with(plugin_root)))
}

/// Reads the working directory of the Copilot CLI session that started this server.
fn read_copilot_workspace() -> Option<PathBuf> {
    let copilot_home = match env::var_os("COPILOT_HOME") {
        Some(directory) => PathBuf::from(directory),
        None => env::home_dir()?.join(".copilot"),
    };
    let session_id = env::var_os("COPILOT_AGENT_SESSION_ID")?;
    let path = copilot_home.join("session-state").join(session_id).join("workspace.yaml");
    let text = fs::read_to_string(path).ok()?;
    let value = text.lines().find_map(|line| line.strip_prefix("cwd:"))?;
    Some(value.trim().trim_matches(['"', '\'']).into())
}
