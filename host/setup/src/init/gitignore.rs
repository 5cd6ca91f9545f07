//! Adds the directories that lanes generate to `.gitignore`.

use std::collections::BTreeSet;

use crapgate_git::Repository;
use crapgate_project::error::Result;
use crapgate_project::util::fs::read_if_present;
use crapgate_test_runners::package_directory::PackageDirectory;

use super::layout::Layout;
use super::plan::{FileWrite, InitPlan};

const GITIGNORE: &str = ".gitignore";

/// Adds a write to `plan` if patterns are missing, or a note if git would not read them.
pub fn plan_additions(
    plan: &mut InitPlan,
    root: PackageDirectory,
    repository: &Repository,
    layout: &Layout,
) -> Result<()> {
    let patterns = Vec::from_iter(list_missing_patterns(root, repository, layout)?);
    if patterns.is_empty() {
        return Ok(());
    }
    let path = root.to_absolute_path(GITIGNORE);
    let existing_content = read_if_present(&path)?;
    let is_utf16 = existing_content.as_ref().is_some_and(|content| content.contains(&0));
    if is_utf16 || path.is_symlink() {
        plan.notes.push(format!(
            "{GITIGNORE} is UTF-16 or a link, which git does not read; make it a UTF-8 file with {}",
            patterns.join(" ")
        ));
        return Ok(());
    }
    let text = format!("# crapgate\n{}\n", patterns.join("\n"));
    plan.writes.push(match existing_content {
        Some(content) => FileWrite::from_addition(GITIGNORE, &content, text),
        None => FileWrite::from_new_file(GITIGNORE, text),
    });
    Ok(())
}

/// Skips a name that occurs in a tracked path, since git would then ignore new files beside it.
fn list_missing_patterns(
    root: PackageDirectory,
    repository: &Repository,
    layout: &Layout,
) -> Result<BTreeSet<String>> {
    let mut patterns = BTreeSet::new();
    for lane in &layout.lanes {
        for &name in lane.runner.generated_directories() {
            let is_in_tracked_path =
                root.list_files().any(|path| path.split('/').any(|segment| segment == name));
            let generated_file = lane.package.to_root_relative(&format!("{name}/file"));
            if !is_in_tracked_path && !repository.is_ignored(&generated_file)? {
                patterns.insert(format!("{name}/"));
            }
        }
    }
    Ok(patterns)
}
