//! Records baseline commits in `.crapgate/baselines`. If the store is recreated, this stops its first
//! run from becoming the baseline and hiding existing violations.

use crapgate_core::run::RunKind;
use crapgate_git::Repository;
use crapgate_project::error::{Error, Result};
use crapgate_project::util::fs::{read_if_present, replace_file};
use crapgate_project::util::text::decode_source;
use crapgate_store::{NewRun, Run};

use super::runs::find_baseline_run;
use super::state_directory::StateDirectory;

const JOURNAL_FILE: &str = "baselines";
/// The journal keeps several commits because each active branch has its own baseline.
const MAX_JOURNAL_COMMITS: usize = 64;

impl StateDirectory {
    /// Returns all runs. If the store has no run for the journal's latest baseline, a
    /// [`RunKind::Carried`] run, with no scores or test results, is first added for each journal entry.
    pub fn list_runs_with_baselines(&self) -> Result<Vec<Run>> {
        let commits = self.read_journal()?;
        let runs = self.store.list_runs()?;
        let Some(latest_commit) = commits.last() else { return Ok(runs) };
        if runs.iter().any(|run| run.commit == *latest_commit && is_baseline_candidate(run)) {
            return Ok(runs);
        }
        for commit in &commits {
            let run = NewRun { is_baseline: true, ..NewRun::empty(RunKind::Carried, commit) };
            self.store.add_run(&run)?;
        }
        Ok(self.store.list_runs()?)
    }

    /// Stores `run`, which may become the baseline, updates the journal, and returns the run's id. The
    /// caller must hold [`Self::lock`].
    pub fn add_measured_run(&self, run: &NewRun, repository: &Repository) -> Result<i64> {
        // Lost baselines are restored first, so that they precede `run`.
        self.list_runs_with_baselines()?;
        let id = self.store.add_run(run)?;
        if let Some(baseline) = find_baseline_run(&self.store.list_runs()?, repository)? {
            self.record_baseline(&baseline.commit)?;
        }
        Ok(id)
    }

    /// Returns the journal's commits. The most recent baseline is last.
    fn read_journal(&self) -> Result<Vec<String>> {
        let bytes = read_if_present(&self.path.join(JOURNAL_FILE))?.unwrap_or_default();
        Ok(decode_source(&bytes).split_whitespace().map(String::from).collect())
    }

    fn record_baseline(&self, commit: &str) -> Result<()> {
        let commits = self.read_journal()?;
        if commits.last().is_some_and(|latest_commit| latest_commit == commit) {
            return Ok(());
        }
        let path = self.path.join(JOURNAL_FILE);
        replace_file(&path, format_journal(commits, commit).as_bytes())
            .map_err(|error| Error::state(format!("cannot write {}: {error}", path.display())))
    }
}

fn is_baseline_candidate(run: &Run) -> bool {
    run.is_baseline || run.kind == RunKind::Coverage
}

/// Returns the journal's text after `latest_commit` is moved or appended to the end of `commits`.
fn format_journal(mut commits: Vec<String>, latest_commit: &str) -> String {
    commits.retain(|commit| commit != latest_commit);
    commits.push(latest_commit.to_owned());
    commits[commits.len().saturating_sub(MAX_JOURNAL_COMMITS)..].join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn existing_commit_moves_to_the_end() {
        assert_eq!(format_journal(vec!["a".into(), "b".into()], "a"), "b\na\n");
    }

    #[test]
    fn full_journal_drops_its_oldest_commit() {
        let commits = (0..MAX_JOURNAL_COMMITS).map(|index| index.to_string()).collect();
        let text = format_journal(commits, "new");
        assert_eq!(text.lines().count(), MAX_JOURNAL_COMMITS);
        assert!(text.starts_with("1\n2\n") && text.ends_with("\nnew\n"));
    }
}
