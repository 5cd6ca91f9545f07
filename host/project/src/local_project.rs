//! A project that was opened from the user's work tree.

use std::ops::Deref;

use crapgate_git::Repository;

use crate::error::Result;
use crate::plugins::{Builtins, CompileCache};
use crate::project::{Project, create_disk_reader, load_config};
use crate::root::ConfigRoot;
use crate::run_cache::RunFileCache;
use crate::source_tree::SourceTree;

/// A [`Project`] whose config is the one on disk, and is therefore trusted. Opening the state
/// directory takes this type or its `config_root`, and running a configured command takes this type
/// or the state directory. Code that has only a `Project` can do neither.
pub struct LocalProject {
    project: Project,
    pub config_root: ConfigRoot,
    pub run_cache: RunFileCache,
}

impl LocalProject {
    pub fn open(config_root: &ConfigRoot, builtins: Builtins) -> Result<Self> {
        let root = &config_root.directory;
        let bytes = config_root.read_config_bytes()?;
        let cache = CompileCache::for_user(root);
        let (config, plugins) = load_config(
            builtins,
            root,
            config_root.config_name,
            &bytes,
            cache.as_ref(),
            create_disk_reader(root),
        )?;
        let project = Project {
            repository: Repository::open(root)?,
            root: root.clone(),
            config,
            plugins,
            tree: SourceTree::WorkTree { root: root.clone() },
        };
        Ok(Self { project, config_root: config_root.clone(), run_cache: RunFileCache::default() })
    }

    pub fn into_project(self) -> Project {
        self.project
    }
}

impl Deref for LocalProject {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}
