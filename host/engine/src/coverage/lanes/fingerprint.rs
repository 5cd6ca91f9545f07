//! Digests of a lane's inputs, which determine whether a new run would produce the same reports.

use std::collections::BTreeMap;

use crapgate_core::paths::relative_to;
use crapgate_project::config::Lane;
use crapgate_project::error::Result;
use crapgate_project::plugins::VERSION;
use crapgate_project::project::Project;
use serde::{Deserialize, Serialize};

use super::digest::format_short_digest;
use crate::change::work_tree::WorkTreeStatus;

/// Environment variables that differ between shells and terminals, and do not affect tests.
const SESSION_VARIABLES: [&str; 14] = [
    "_",
    "COLORTERM",
    "COLUMNS",
    "GPG_TTY",
    "LINES",
    "OLDPWD",
    "PS1",
    "PWD",
    "SHLVL",
    "STY",
    "TERM",
    "WINDOW",
    "WINDOWID",
    "WT_SESSION",
];
const SESSION_VARIABLE_PREFIXES: [&str; 6] =
    ["ITERM_", "SSH_", "TERM_", "TMUX", "VSCODE_", "XDG_SESSION_"];

/// The environment is included as a digest, so that no variable's value is stored. The serialized
/// field names are part of the store's format.
#[derive(Serialize, Deserialize)]
pub struct InputFingerprint {
    /// The version of crapgate.
    version: String,
    /// The digest of the lane's table in the config.
    #[serde(rename = "lane")]
    lane_digest: String,
    /// The digest of the object ids of the lane's `inputs` at HEAD, or the id of HEAD if it declares
    /// no `inputs`.
    #[serde(rename = "committed")]
    committed_inputs: String,
    /// `None` if the lane declares `inputs`.
    #[serde(rename = "config")]
    config_digest: Option<String>,
    /// `None` if the lane declares `inputs`.
    #[serde(rename = "environment")]
    environment_digest: Option<String>,
    /// The first input that has uncommitted changes.
    #[serde(rename = "uncommitted")]
    uncommitted_path: Option<String>,
}

impl InputFingerprint {
    pub fn new(project: &Project, lane: &Lane, work_tree: &WorkTreeStatus) -> Result<Self> {
        let depends_on_everything = lane.inputs.is_empty();
        let head = project.repository.get_head_commit()?;
        let mut object_ids = Vec::new();
        for input in &lane.inputs {
            let object_id = project.repository.find_object_id(&head, input)?;
            object_ids.push(object_id.map(|id| id.to_string()));
        }
        let uncommitted_path = work_tree.list_uncommitted_paths().find(|path| {
            depends_on_everything
                || lane.inputs.iter().any(|input| relative_to(path, input).is_some())
        });
        Ok(Self {
            version: VERSION.into(),
            lane_digest: hash_as_json(lane),
            committed_inputs: if depends_on_everything { head } else { hash_as_json(&object_ids) },
            config_digest: depends_on_everything.then(|| hash_as_json(&project.config)),
            environment_digest: depends_on_everything.then(|| hash_as_json(&read_environment())),
            uncommitted_path: uncommitted_path.cloned(),
        })
    }

    /// Returns why the lane must run again, or `None` if its inputs are committed and equal those of
    /// `previous`, the fingerprint of its last run.
    pub fn find_rerun_reason(&self, previous: Option<&Self>) -> Option<String> {
        let Some(previous) = previous else {
            return Some("no earlier run of it succeeded".into());
        };
        if let Some(path) = &self.uncommitted_path {
            return Some(format!("{path} is not committed"));
        }
        if let Some(path) = &previous.uncommitted_path {
            return Some(format!("{path} was not committed when it last ran"));
        }
        let changed_input = if self.version != previous.version {
            "crapgate's version"
        } else if self.lane_digest != previous.lane_digest {
            "its table in the config"
        } else if self.committed_inputs != previous.committed_inputs {
            if self.config_digest.is_some() { "HEAD" } else { "one of its inputs" }
        } else if self.config_digest != previous.config_digest {
            "the config"
        } else if self.environment_digest != previous.environment_digest {
            "the environment"
        } else {
            return None;
        };
        Some(format!("{changed_input} changed"))
    }
}

fn hash_as_json(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("the value is serializable as JSON");
    format_short_digest(&blake3::hash(&json))
}

/// Returns this process's environment without the session variables.
fn read_environment() -> BTreeMap<String, Vec<u8>> {
    std::env::vars_os()
        .map(|(name, value)| (name.to_string_lossy().into_owned(), value.into_encoded_bytes()))
        .filter(|(name, _)| !is_session_variable(name))
        .collect()
}

fn is_session_variable(name: &str) -> bool {
    SESSION_VARIABLES.contains(&name)
        || SESSION_VARIABLE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_fingerprint() -> InputFingerprint {
        InputFingerprint {
            version: "1.0.0".into(),
            lane_digest: "lane".into(),
            committed_inputs: "head".into(),
            config_digest: Some("config".into()),
            environment_digest: Some("environment".into()),
            uncommitted_path: None,
        }
    }

    #[test]
    fn equal_inputs_need_no_rerun() {
        assert_eq!(create_fingerprint().find_rerun_reason(Some(&create_fingerprint())), None);
    }

    #[test]
    fn missing_fingerprint_requires_rerun() {
        let reason = create_fingerprint().find_rerun_reason(None);
        assert_eq!(reason.unwrap(), "no earlier run of it succeeded");
    }

    #[test]
    fn reason_names_the_difference_with_highest_priority() {
        let previous = create_fingerprint();
        let get_reason =
            |current: &InputFingerprint| current.find_rerun_reason(Some(&previous)).unwrap();
        let mut current = create_fingerprint();
        current.environment_digest = Some("new".into());
        assert_eq!(get_reason(&current), "the environment changed");
        current.config_digest = Some("new".into());
        assert_eq!(get_reason(&current), "the config changed");
        current.committed_inputs = "new".into();
        assert_eq!(get_reason(&current), "HEAD changed");
        current.config_digest = None;
        assert_eq!(get_reason(&current), "one of its inputs changed");
        current.lane_digest = "new".into();
        assert_eq!(get_reason(&current), "its table in the config changed");
        current.version = "2.0.0".into();
        assert_eq!(get_reason(&current), "crapgate's version changed");
        current.uncommitted_path = Some("a.py".into());
        assert_eq!(get_reason(&current), "a.py is not committed");
    }

    #[test]
    fn previously_uncommitted_input_requires_rerun() {
        let mut previous = create_fingerprint();
        previous.uncommitted_path = Some("a.py".into());
        let reason = create_fingerprint().find_rerun_reason(Some(&previous));
        assert_eq!(reason.unwrap(), "a.py was not committed when it last ran");
    }

    #[test]
    fn session_variables_match_by_name_or_prefix() {
        assert!(is_session_variable("TERM"));
        assert!(is_session_variable("SSH_TTY"));
        assert!(!is_session_variable("TERMINAL"));
        assert!(!is_session_variable("PATH"));
    }
}
