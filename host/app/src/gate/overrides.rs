//! `overrides`: lists the overrides that were granted.

use crapgate_core::ratchet::Mark;
use crapgate_engine::ratchet::RatchetFile;
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_git::Repository;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::plugins::Builtins;
use crapgate_project::root::ConfigRoot;
use crapgate_store::GrantedOverride;

/// Returns the overrides in this clone's store, followed by those that only the ratchet file records.
pub fn list_overrides(
    root: &ConfigRoot,
    builtins: Builtins,
    observer: &dyn Observer,
) -> Result<Vec<GrantedOverride>> {
    let state = StateDirectory::open_existing(root, &Repository::open(&root.directory)?, observer)?;
    let mut overrides = match state {
        Some(state) => state.store.list_overrides()?,
        None => Vec::new(),
    };
    let config =
        LocalProject::open(root, builtins).ok().map(|project| project.into_project().config);
    let marks = RatchetFile::read(&root.directory, config.as_ref())?.ratchet.marks;
    append_unstored_overrides(&mut overrides, marks);
    Ok(overrides)
}

/// Appends the override of each of `marks`, unless `overrides` already had one with the same reason,
/// expiry date and score. Path and key are not compared, since a mark follows a renamed function.
fn append_unstored_overrides(overrides: &mut Vec<GrantedOverride>, marks: Vec<Mark>) {
    let stored_count = overrides.len();
    for mark in marks {
        let Some(grant) = mark.grant else { continue };
        let until = grant.until.to_string();
        let is_stored = overrides[..stored_count].iter().any(|stored| {
            stored.reason == grant.reason && stored.until == until && stored.crap == grant.granted
        });
        if !is_stored {
            overrides.push(GrantedOverride {
                run_id: None,
                commit: None,
                created_at: format!("{}T00:00:00Z", grant.date),
                path: mark.path,
                function: mark.key,
                crap: grant.granted,
                reason: grant.reason,
                author: grant.author,
                until,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use crapgate_core::ratchet::Override;
    use jiff::civil::date;

    use super::*;

    fn create_overridden_mark(key: &str, reason: &str) -> Mark {
        let grant = Override {
            granted: 42.0,
            date: date(2030, 1, 1),
            until: date(2030, 4, 1),
            author: "author".into(),
            reason: reason.into(),
        };
        let grant = Some(Box::new(grant));
        Mark { path: "a.py".into(), key: key.into(), crap: 42.0, body_hash: None, grant }
    }

    #[test]
    fn marks_are_deduplicated_only_against_stored_overrides() {
        let mut overrides = Vec::new();
        append_unstored_overrides(&mut overrides, vec![create_overridden_mark("stored", "hotfix")]);
        let marks = vec![
            create_overridden_mark("renamed", "hotfix"),
            create_overridden_mark("first", "vendored"),
            create_overridden_mark("second", "vendored"),
            Mark { grant: None, ..create_overridden_mark("seeded", "") },
        ];
        append_unstored_overrides(&mut overrides, marks);
        let functions: Vec<_> = overrides.iter().map(|granted| granted.function.as_str()).collect();
        assert_eq!(functions, ["stored", "first", "second"]);
        assert_eq!(overrides[1].created_at, "2030-01-01T00:00:00Z");
    }
}
