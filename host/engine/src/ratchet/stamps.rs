//! Compares the ratchet file's stamps with those of the loaded plugins.
//!
//! A stamp is the version of a language's analysis rules. The file records one for each language,
//! because scores that were computed under different rules cannot be compared.

use std::collections::BTreeMap;

use crapgate_core::ratchet::{Mark, Ratchet};
use crapgate_project::project::Project;

/// Records the current stamp of each language that a scope uses or that `ratchet` already lists.
pub fn update_stamps(project: &Project, ratchet: &mut Ratchet) {
    for (language, stamp) in project.plugins.get_language_stamps() {
        let is_used = project.config.scopes.iter().any(|scope| scope.languages.contains(&language));
        if is_used || ratchet.analysis_versions.contains_key(&language) {
            ratchet.analysis_versions.insert(language, stamp);
        }
    }
}

/// Whether `stamps` has a stamp for the language of `path` that differs from the current one.
pub fn is_outdated(project: &Project, stamps: &BTreeMap<String, String>, path: &str) -> bool {
    let Some(plugin) = project.detect_language(path) else { return false };
    stamps.get(&plugin.language.name).is_some_and(|stamp| *stamp != plugin.get_stamp())
}

/// Returns the marks of `ratchet` that are not outdated.
pub fn select_comparable_marks(project: &Project, ratchet: Ratchet) -> Vec<Mark> {
    let Ratchet { mut marks, analysis_versions: stamps, .. } = ratchet;
    let current_stamps = project.plugins.get_language_stamps();
    if stamps.iter().any(|(language, stamp)| current_stamps.get(language) != Some(stamp)) {
        marks.retain(|mark| !is_outdated(project, &stamps, &mark.path));
    }
    marks
}

/// Only the stamps of built-in plugins are integers, so no other stamp is newer than another.
pub(super) fn is_newer_stamp(stamp: &str, current_stamp: &str) -> bool {
    match (stamp.parse::<u32>(), current_stamp.parse::<u32>()) {
        (Ok(version), Ok(current_version)) => version > current_version,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_integer_stamps_are_ordered() {
        assert!(is_newer_stamp("10", "9"));
        assert!(!is_newer_stamp("9", "10"));
        assert!(!is_newer_stamp("lua/2", "1"));
        assert!(!is_newer_stamp("2", "lua/1"));
    }
}
