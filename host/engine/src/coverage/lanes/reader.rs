//! Parses the outputs of a lane, whether crapgate or another process ran its command.

use std::path::PathBuf;

use crapgate_core::run::{LaneResult, TreeStatus};
use crapgate_core::score::ScoredFile;
use crapgate_core::test_results::TestSummary;
use crapgate_project::config::Lane;
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::text::format_truncated_list;

use super::digest::Digests;
use super::outputs::LaneOutputs;
use crate::coverage::reports::{ReportFileSystem, ReportHints, ReportReader, ResolvedCoverage};

pub struct MeasuredLane {
    pub result: LaneResult,
    pub coverage: ResolvedCoverage,
    /// The exit code and tree status of the run that wrote the reports, if crapgate started it.
    pub recorded_run: Option<(i32, TreeStatus)>,
    /// The sorted paths of the sources in the lane's scopes that changed after they were measured.
    pub changed_sources: Vec<String>,
    /// Why reused test results could not be read.
    pub results_error: Option<Error>,
}

pub struct LaneReader<'a> {
    project: &'a Project,
    files: &'a [ScoredFile],
    report_reader: ReportReader<'a>,
    observer: &'a dyn Observer,
}

impl<'a> LaneReader<'a> {
    pub fn new(
        project: &'a Project,
        file_system: &'a dyn ReportFileSystem,
        files: &'a [ScoredFile],
        observer: &'a dyn Observer,
    ) -> Self {
        let report_reader =
            ReportReader::new(&project.root, file_system, files, &project.plugins, observer);
        Self { project, files, report_reader, observer }
    }

    /// Reads outputs that untrusted tests wrote, and also returns the SHA-256 of each. Fails if an
    /// output is not a regular file below the root, or if a report is stale.
    pub fn read_untrusted(&self, lane: &'a Lane) -> Result<(MeasuredLane, Digests)> {
        let outputs = LaneOutputs::new(self.project, lane);
        outputs.require_inside_root()?;
        outputs.require_reports()?;
        let digests = outputs.hash_outputs()?;
        let measured = self.read_reports(lane, &digests, outputs.read_test_summary()?)?;
        if !measured.coverage.stale_paths.is_empty() {
            return Err(Error::tool(format!(
                "its report is stale for {}; measure this commit",
                format_truncated_list(&measured.coverage.stale_paths)
            )));
        }
        Ok((measured, digests))
    }

    /// Reads the existing coverage reports, without test results, digests or the run record.
    pub fn read_existing(&self, lane: &'a Lane) -> Result<MeasuredLane> {
        self.read_reports(lane, &Digests::new(), None)
    }

    /// Parses the coverage reports of `lane`. The fields that depend on its run are left empty.
    pub(super) fn read_reports(
        &self,
        lane: &'a Lane,
        output_digests: &Digests,
        tests: Option<TestSummary>,
    ) -> Result<MeasuredLane> {
        let outputs = LaneOutputs::new(self.project, lane);
        let paths: Vec<PathBuf> = outputs.list_reports().into_iter().map(PathBuf::from).collect();
        // An empty `path_prefix` or `cwd` is the root, which needs no hint.
        let directories: Vec<&str> = lane
            .path_prefix
            .iter()
            .chain([&lane.cwd])
            .map(String::as_str)
            .filter(|directory| !directory.is_empty())
            .collect();
        let hints = ReportHints { format: lane.parser.as_deref(), directories: &directories };
        let coverage = self.report_reader.read(&paths, hints)?;
        self.check_report_paths(lane, &coverage)?;

        let summaries = &coverage.summaries;
        let result = LaneResult {
            artifact_sha256: outputs.compute_combined_digest(&lane.artifacts, output_digests),
            exit_code: None,
            parser: summaries.first().map_or_default(|summary| summary.format.clone()),
            scopes: lane.scopes.clone(),
            report_files: summaries.iter().map(|summary| summary.file_count).sum(),
            matched_files: summaries.iter().map(|summary| summary.matched_count).sum(),
            results_artifact_sha256: tests
                .is_some()
                .then(|| outputs.compute_combined_digest(&lane.results_artifacts, output_digests)),
            tests,
            reuse_decision: None,
        };
        Ok(MeasuredLane {
            result,
            coverage,
            recorded_run: None,
            changed_sources: Vec::new(),
            results_error: None,
        })
    }

    /// Fails if a report lists no file of this project. If the reports list project files, but none
    /// in the scopes of `lane`, those scopes do have zero coverage, so that is only a warning.
    fn check_report_paths(&self, lane: &Lane, resolved: &ResolvedCoverage) -> Result<()> {
        let ResolvedCoverage { summaries, coverage, .. } = resolved;
        let is_in_scope = |file: &ScoredFile| lane.scopes.contains(&file.scope);
        let example_source = self.files.iter().find(|file| is_in_scope(file));
        // A sandboxed run sees only committed files, and a report may list only generated files. So
        // it is sufficient there that one of the reports matches.
        let allows_unmatched_reports = !self.project.tree.is_trusted()
            && summaries.iter().any(|summary| summary.in_project_count > 0);
        if !allows_unmatched_reports
            && let Some(unmatched) = summaries.iter().find(|summary| summary.in_project_count == 0)
        {
            let source = example_source.unwrap_or(&self.files[0]);
            return Err(unmatched.create_no_match_error(&source.path));
        }
        if let Some(source) = example_source
            && !coverage.iter().any(|(file_index, ..)| is_in_scope(&self.files[*file_index]))
        {
            self.observer.warn(&format!(
                "lane {} measures no file of its scopes, so they score as untested: it lists {}, and the sources are like {}",
                lane.name,
                format_truncated_list(summaries.iter().map(|summary| &summary.example_path)),
                source.path
            ));
        }
        Ok(())
    }
}
