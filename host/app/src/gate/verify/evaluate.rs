//! Computes the verdict of a measured change, in the same way for a work tree and for a sandbox.

use std::collections::BTreeMap;

use crapgate_analytics::review::extra_gates::add_extra_gates;
use crapgate_analytics::review::source_reader::SourceReader;
use crapgate_core::baseline::PortableBaseline;
use crapgate_core::change::{FunctionDiff, TracedFunction};
use crapgate_core::ratchet::EffectiveMarks;
use crapgate_core::uncovered::UncoveredLines;
use crapgate_core::verdict::{GateInput, TestVerdict, Verdict, evaluate_change};
use crapgate_engine::change::base::Base;
use crapgate_engine::change::change_set::ChangeSet;
use crapgate_engine::coverage::lanes::MeasuredLane;
use crapgate_engine::coverage::measurement::group_reports_by_file;
use crapgate_project::error::Result;
use crapgate_project::sources::select::SourceSelector;
use crapgate_project::util::text::format_truncated_list;
use crapgate_store::ContentDigest;

use super::verification::ChangeSummary;

pub struct VerdictInputs<'a> {
    pub sources: SourceReader<'a>,
    pub base: &'a Base,
    pub head_commit: &'a str,
    pub lanes: &'a BTreeMap<String, MeasuredLane>,
    pub changes: &'a ChangeSet,
    /// One for each of `diff.files`.
    pub digests: &'a [ContentDigest],
    pub diff: &'a FunctionDiff<'a>,
    pub marks: &'a EffectiveMarks<'a>,
}

impl VerdictInputs<'_> {
    /// `get_base_score` returns a function's score in the base, if that is known.
    pub fn evaluate(
        &self,
        test_verdict: TestVerdict,
        get_base_score: &dyn Fn(&TracedFunction) -> Option<f64>,
    ) -> Result<Verdict> {
        let Self { sources, diff, marks, .. } = *self;
        let reports = group_reports_by_file(self.lanes, diff.files.len());
        let get_uncovered_lines = &|file_index: usize| {
            UncoveredLines::from_reports(&reports[file_index])
                .unwrap_or_else(|| UncoveredLines::from_unreported_file(&diff.files[file_index]))
        };
        let mut verdict = evaluate_change(
            &GateInput {
                diff,
                marks,
                get_uncovered_lines,
                get_base_score,
                max_uncovered_lines: sources.project.config.settings.diff_uncovered_max,
            },
            test_verdict,
        );
        verdict.unreadable_files.extend(self.changes.unscored.iter().cloned());
        add_extra_gates(&sources, diff, self.digests, &mut verdict)?;
        Ok(verdict)
    }

    /// `proposed_marks` includes the rows of the change's own ratchet file.
    pub fn summarize(&self, proposed_marks: &EffectiveMarks) -> Result<ChangeSummary> {
        let plugins = &self.sources.project.plugins;
        let results = self
            .lanes
            .iter()
            .filter_map(|(name, lane)| Some((name.clone(), lane.result.tests.clone()?)));
        Ok(ChangeSummary {
            base_commit: self.base.commit.clone(),
            base_origin: self.base.origin.clone(),
            base_run: self.base.run.as_ref().map(|run| (run.id, run.commit.clone())),
            changed_paths: self.changes.paths.clone(),
            changed_in_no_scope: self.find_unscoped_sources()?,
            new_overrides: proposed_marks.new_overrides.iter().map(|&mark| mark.clone()).collect(),
            deleted_marks: proposed_marks.list_deleted_marks(self.diff),
            baseline: PortableBaseline {
                commit: self.head_commit.into(),
                results: results.collect(),
            },
            tool_versions: plugins.get_tool_versions(),
            analysis_version: plugins.builtins.get_analysis_version(),
        })
    }

    /// Returns the changed sources that no scope owns, and warns that the verdict does not cover them.
    fn find_unscoped_sources(&self) -> Result<Vec<String>> {
        let SourceReader { project, observer, .. } = self.sources;
        let selector = SourceSelector::new(project)?;
        let mut paths = Vec::new();
        for path in &self.changes.paths {
            if selector.is_unscoped(path) && project.tree.has_file(&project.repository, path) {
                paths.push(path.clone());
            }
        }
        if !paths.is_empty() {
            observer.warn(&format!(
                "changed, and in no scope, so not evaluated: {}; add them to a scope, or exclude them",
                format_truncated_list(&paths)
            ));
        }
        Ok(paths)
    }
}
