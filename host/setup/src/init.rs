//! `init`: writes a first config from the repository's tracked files.
//!
//! `file_classification` sorts the files into sources, tests and excludes, `layout` divides the
//! sources into scopes and lanes, and `template` renders the config.

mod excludes;
mod file_classification;
mod gitignore;
mod layout;
mod notes;
mod path_classifier;
mod plan;
mod template;

use std::path::Path;

use crapgate_git::Repository;
use crapgate_project::config::{CONFIG_FILE_NAMES, Limits};
use crapgate_project::error::{Error, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::plugins::{Builtins, PluginRegistry};
use crapgate_project::project::{create_disk_reader, load_config};
use crapgate_project::root::{ConfigRoot, MAX_SEARCH_DEPTH};
use crapgate_project::source_tree::list_tracked_files;
use crapgate_project::sources::select::SourceSelector;
use crapgate_project::util::fs::{canonicalize, expand_home};
use crapgate_project::util::text::format_truncated_list;
use crapgate_test_runners::conventions;
use crapgate_test_runners::package_directory::PackageDirectory;
use crapgate_test_runners::preflight::Preflight;
use file_classification::{FileClassification, list_untracked_sources};
use layout::Layout;
pub use plan::{FileWrite, InitPlan, PlannedLane, PlannedScope};

/// Initializes `directory`, or the current directory if it is `None`.
pub fn init_project(
    builtins: Builtins,
    directory: Option<&Path>,
    is_dry_run: bool,
) -> Result<InitPlan> {
    let root_path = canonicalize(&directory.map_or_else(|| ".".into(), expand_home))?;
    let repository = Repository::open(&root_path)?;
    let tracked = list_tracked_files(&repository)?;
    let root = PackageDirectory::from_root(&root_path, &tracked);
    let plugins = PluginRegistry::with_builtins(builtins, Limits::default(), 1)?;
    let plan = match CONFIG_FILE_NAMES.into_iter().find(|name| path_exists(root, name)) {
        Some(config_name) => plan_for_existing_config(config_name, root, &repository, &plugins)?,
        None => plan_new_config(root, &repository, &plugins)?,
    };
    if !is_dry_run {
        for write in &plan.writes {
            write.write_to(&root_path)?;
        }
    }
    Ok(plan)
}

fn plan_new_config(
    root: PackageDirectory,
    repository: &Repository,
    plugins: &PluginRegistry,
) -> Result<InitPlan> {
    require_no_enclosing_scope(plugins.builtins, root)?;
    if let Some(error) = conventions::find_manifest_error(root) {
        return Err(Error::config(format!("{error}; correct it")));
    }
    let files = FileClassification::new(root, plugins)?;
    let untracked_sources = list_untracked_sources(root.root, repository, plugins)?;
    if files.sources.is_empty() {
        return Err(build_no_source_error(&untracked_sources, &files.exclude_globs));
    }
    let layout = Layout::new(root, &files);
    let config_name = CONFIG_FILE_NAMES[0];
    let config_text = template::render_config(&layout, &files.exclude_globs);
    let (config, _) = load_config(
        plugins.builtins,
        root.root,
        config_name,
        config_text.as_bytes(),
        None,
        create_disk_reader(root.root),
    )?;

    let mut plan = InitPlan::new(root.root);
    gitignore::plan_additions(&mut plan, root, repository, &layout)?;
    plan.notes.extend(notes::list_notes(root, &files, &layout, &untracked_sources));
    plan.writes.extend(plan_helper_files(root, &layout));
    // The config is written last: until it exists, a failed `init` can be run again.
    plan.writes.push(FileWrite::from_new_file(config_name, config_text));
    let preflight = Preflight::new(root, repository, true);
    for lane in &config.lanes {
        let errors = preflight.check_lane(lane).errors;
        plan.to_do.extend(errors.iter().map(|error| format!("lane {}: {error}", lane.name)));
    }
    plan.lanes = layout.lanes.iter().map(|lane| lane.to_planned_lane()).collect();
    plan.scopes = layout.scopes;
    plan.excluded = files.exclude_globs;
    Ok(plan)
}

/// An existing config is never replaced, but `.gitignore` can still need its lanes' directories.
fn plan_for_existing_config(
    config_name: &str,
    root: PackageDirectory,
    repository: &Repository,
    plugins: &PluginRegistry,
) -> Result<InitPlan> {
    let files = FileClassification::new(root, plugins)?;
    let mut plan = InitPlan::new(root.root);
    gitignore::plan_additions(&mut plan, root, repository, &Layout::new(root, &files))?;
    if plan.writes.is_empty() {
        return Err(Error::config(format!(
            "{config_name} exists already; `crapgate doctor` checks it, or move it away to start again"
        )));
    }
    plan.notes.push(format!("{config_name} exists already, and is left unchanged"));
    Ok(plan)
}

/// Also true for a dangling symbolic link.
fn path_exists(root: PackageDirectory, path: &str) -> bool {
    root.to_absolute_path(path).symlink_metadata().is_ok()
}

/// Plans the files that the lanes' commands need, unless they exist.
fn plan_helper_files(root: PackageDirectory, layout: &Layout) -> Vec<FileWrite> {
    let mut helper_files: Vec<_> =
        layout.lanes.iter().filter_map(|lane| lane.template.helper_file).collect();
    helper_files.dedup();
    helper_files.retain(|file| !path_exists(root, file.name));
    helper_files
        .into_iter()
        .map(|file| FileWrite::from_new_file(file.name, file.content.into()))
        .collect()
}

/// Fails if a config above `root` scores a file below it, which would then be under two ratchets.
fn require_no_enclosing_scope(builtins: Builtins, root: PackageDirectory) -> Result<()> {
    let Some(enclosing_root) = ConfigRoot::find_at_or_above(root.root, MAX_SEARCH_DEPTH) else {
        return Ok(());
    };
    let project = LocalProject::open(&enclosing_root, builtins)?;
    let selector = SourceSelector::new(&project)?;
    for path in root.list_files() {
        if let Some(path) = project.to_relative_path(&root.to_absolute_path(path))
            && let Some((source, scope)) = selector.find_owner(&path)
        {
            return Err(Error::config(format!(
                "{} already scores {} in its scope `{}`; use that config, or exclude this directory there first",
                enclosing_root.directory.join(enclosing_root.config_name).display(),
                source.path,
                scope.name
            )));
        }
    }
    Ok(())
}

fn build_no_source_error(untracked_sources: &[String], exclude_globs: &[String]) -> Error {
    let next_step = if !untracked_sources.is_empty() {
        format!("`git add` {} first", format_truncated_list(untracked_sources))
    } else if !exclude_globs.is_empty() {
        format!(
            "all of it is in {}, so write the config by hand if that is production code",
            format_truncated_list(exclude_globs)
        )
    } else {
        "`crapgate plugin list` shows the languages".into()
    };
    Error::config(format!(
        "git tracks no source here except tests, examples and vendored code; {next_step}"
    ))
}
