//! Keeps a server's projects open, so that a request does not load their plugins again.

use std::path::Path;
use std::sync::{Arc, Mutex};

use crate::error::Result;
use crate::local_project::LocalProject;
use crate::plugins::Builtins;
use crate::root::{ConfigRoot, MAX_SEARCH_DEPTH, create_missing_config_error};
use crate::util::fs::{canonicalize, expand_home};

const MAX_OPEN_PROJECTS: usize = 4;

pub struct ProjectCache {
    builtins: Builtins,
    /// Each project with the bytes of its config, least recently used first.
    entries: Mutex<Vec<(Vec<u8>, Arc<LocalProject>)>>,
}

impl ProjectCache {
    pub fn new(builtins: Builtins) -> Self {
        Self { builtins, entries: Mutex::default() }
    }

    /// The nearest root at or above `directory`.
    pub fn find_directory_root(directory: &Path) -> Result<ConfigRoot> {
        let start = canonicalize(&expand_home(directory))?;
        ConfigRoot::find_at_or_above(&start, MAX_SEARCH_DEPTH)
            .ok_or_else(|| create_missing_config_error(&start))
    }

    /// The nearest root above `file`, which need not exist.
    pub fn find_file_root(file: &Path) -> Option<ConfigRoot> {
        let directory =
            file.ancestors().skip(1).find_map(|directory| canonicalize(directory).ok())?;
        ConfigRoot::find_at_or_above(&directory, MAX_SEARCH_DEPTH)
    }

    /// Returns the cached project for `root`, or reopens it if its config has changed.
    pub fn open(&self, root: &ConfigRoot) -> Result<Arc<LocalProject>> {
        let config_bytes = root.read_config_bytes()?;
        let mut entries = self.entries.lock().expect("no panic while locked");
        let cached = entries.extract_if(.., |(_, project)| project.root == root.directory).last();
        let project = match cached {
            Some((bytes, project)) if bytes == config_bytes => project,
            _ => Arc::new(LocalProject::open(root, self.builtins)?),
        };
        if entries.len() == MAX_OPEN_PROJECTS {
            entries.remove(0);
        }
        entries.push((config_bytes, project.clone()));
        Ok(project)
    }
}
