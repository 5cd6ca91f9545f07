//! Parses a set of coverage reports, resolves their paths to scored files, and merges their data.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crapgate_core::coverage::{CoverageMerger, FileCoverage, ReportMetadata};
use crapgate_core::join::{StaleReason, find_stale_reason};
use crapgate_core::paths::{self, PathResolution, PathResolver, ReportOrigin, ReportedPath};
use crapgate_core::score::ScoredFile;
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::{Observer, Progress};
use crapgate_project::plugins::PluginRegistry;
use crapgate_project::util::text::{format_truncated_list, to_normalized_path};
use crapgate_runtime::Plugin;
use rustc_hash::FxHashSet;

use super::collect::{EntriesByPath, collect_coverage, reload_scored_files};
use super::file::ReportFile;
use super::file_system::ReportFileSystem;
use super::resolved::{ReportSummary, ResolvedCoverage};

/// Until a report's paths are resolved, its data is kept for every file that has the name of a scored
/// file. Above this item count, about 80 MB, the report is parsed again for only the scored files.
const MAX_UNRESOLVED_ITEMS: usize = 2 << 20;
/// Limits the product of a report's root count and path count, because each pair is looked up.
const MAX_CANDIDATE_PATHS: usize = 10_000_000;

pub struct ReportReader<'a> {
    plugins: &'a PluginRegistry,
    observer: &'a dyn Observer,
    file_system: &'a dyn ReportFileSystem,
    root: String,
    files: &'a [ScoredFile],
    /// The absolute path of each of `files`.
    absolute_paths: Vec<String>,
    /// The names of `files`. Coverage for any other file name is discarded during parsing.
    file_names: Arc<FxHashSet<String>>,
}

/// The settings of a lane that affect how its reports are read.
#[derive(Clone, Copy, Default)]
pub struct ReportHints<'a> {
    /// The required format. If it is `None`, the format is detected from the content.
    pub format: Option<&'a str>,
    /// Directories, relative to the root, against which the reports' paths are resolved first.
    pub directories: &'a [&'a str],
}

struct ParsedReport<'a> {
    format: &'a str,
    metadata: ReportMetadata,
    entries: EntriesByPath,
    /// The resolution of each key of `entries`, in the same order.
    resolutions: Vec<PathResolution>,
}

impl<'a> ReportReader<'a> {
    pub fn new(
        root: &Path,
        file_system: &'a dyn ReportFileSystem,
        files: &'a [ScoredFile],
        plugins: &'a PluginRegistry,
        observer: &'a dyn Observer,
    ) -> Self {
        let root = to_normalized_path(root);
        let absolute_paths = files.iter().map(|file| paths::join(&root, &file.path)).collect();
        let file_names =
            Arc::new(files.iter().map(|file| paths::file_name(&file.path).to_owned()).collect());
        Self { plugins, observer, file_system, root, files, absolute_paths, file_names }
    }

    /// Reads the reports at `report_paths`. Reports with the same format and producer are merged by
    /// source position, which the shards of one test run require.
    pub fn read(&self, report_paths: &[PathBuf], hints: ReportHints) -> Result<ResolvedCoverage> {
        let mut summaries = Vec::new();
        let mut stale = BTreeSet::new();
        let mut mergers: BTreeMap<_, CoverageMerger> = BTreeMap::new();
        for path in report_paths {
            let name = path.to_string_lossy();
            self.observer.report_progress(Progress::ReadingReport(&name));
            let result = self.plugins.run_in_pool(|| self.parse_report(path, hints));
            self.observer.report_progress(Progress::Done);
            let report = result?;
            for warning in &report.metadata.warnings {
                self.observer.warn(&format!("{name}: {warning}"));
            }
            self.warn_of_ambiguous_paths(&name, &report);
            summaries.push(summarize_report(&name, &report));

            let ParsedReport { format, metadata, entries, resolutions } = report;
            for (file_index, coverage) in
                self.select_current_coverage(&name, entries, resolutions, &mut stale)
            {
                let key = (file_index, metadata.column_unit, format, metadata.producer.clone());
                mergers.entry(key).or_default().add(coverage);
            }
        }
        let coverage = mergers
            .into_iter()
            .map(|((file_index, column_unit, ..), merger)| {
                (file_index, column_unit, merger.finish())
            })
            .collect();
        Ok(ResolvedCoverage { summaries, coverage, stale_paths: stale })
    }

    fn parse_report(&self, path: &Path, hints: ReportHints) -> Result<ParsedReport<'a>> {
        let open_report = || ReportFile::open(Path::new(&self.root), path, self.plugins.limits);
        let file = open_report()?;
        let format = file.detect_format(self.plugins.list_coverage_formats(), hints.format)?;
        // A pipe cannot be read twice, so all of its selected data must be kept.
        let max_items = file.is_regular_file.then_some(MAX_UNRESOLVED_ITEMS);
        let file_names = self.file_names.clone();
        let has_scored_name = move |path: &str| file_names.contains(paths::file_name(path));
        let (metadata, collected) = collect_coverage(file, format, has_scored_name, max_items)?;
        let mut entries = collected.entries;
        if entries.is_empty() {
            return Err(Error::tool(format!(
                "{} lists no file; check which sources the test run measures",
                path.display()
            )));
        }
        let resolutions = self.resolve_paths(path, format.plugin, &metadata, &entries, hints)?;
        if collected.has_overflowed {
            reload_scored_files(open_report()?, format, &mut entries, &resolutions)?;
        }
        Ok(ParsedReport { format: format.name, metadata, entries, resolutions })
    }

    /// Returns the resolution of each key of `entries`, in the same order.
    fn resolve_paths(
        &self,
        report_path: &Path,
        plugin: &Plugin,
        metadata: &ReportMetadata,
        entries: &EntriesByPath,
        hints: ReportHints,
    ) -> Result<Vec<PathResolution>> {
        let root_count = metadata.roots.iter().collect::<HashSet<_>>().len();
        let file_count = entries.len();
        if root_count.saturating_mul(file_count) > MAX_CANDIDATE_PATHS {
            return Err(Error::tool(format!(
                "{} has {root_count} source directories for {file_count} files, which exceeds the limit of {MAX_CANDIDATE_PATHS} candidate paths; split it into several reports",
                report_path.display()
            )));
        }
        let absolute_report_path = paths::join(&self.root, &to_normalized_path(report_path));
        let working_directories: Vec<String> = hints
            .directories
            .iter()
            .map(|directory| paths::join(&self.root, directory))
            .chain(Path::new(&absolute_report_path).ancestors().skip(1).map(to_normalized_path))
            .collect();

        // The resolver's callback cannot fail, so the plugin's first error is kept here, and the
        // plugin is not called again after it.
        let plugin_error = OnceCell::new();
        let get_declared_prefix = |source_path: &str| {
            if plugin_error.get().is_some() {
                return None;
            }
            match plugin.find_declared_prefix(&self.file_system.read_head(source_path)?) {
                Ok(prefix) => prefix.map(|prefix| paths::normalize(&prefix)),
                Err(error) => {
                    plugin_error.get_or_init(|| error);
                    None
                }
            }
        };
        let origin = ReportOrigin {
            kind: &metadata.path_kind,
            roots: &metadata.roots,
            working_directories: &working_directories,
            get_declared_prefix: &get_declared_prefix,
        };
        let reported_paths: Vec<_> = entries
            .iter()
            .map(|(path, entry)| ReportedPath { path, last_line: entry.last_line })
            .collect();
        let resolutions = PathResolver::new(&self.root, &self.absolute_paths, self.file_system)
            .resolve_paths(&reported_paths, &origin);
        if let Some(error) = plugin_error.get() {
            return Err(Error::tool(format!(
                "cannot resolve the paths in {}: {error}",
                report_path.display()
            )));
        }
        Ok(resolutions)
    }

    fn warn_of_ambiguous_paths(&self, report_name: &str, report: &ParsedReport) {
        let mut descriptions = Vec::new();
        for (path, resolution) in report.entries.keys().zip(&report.resolutions) {
            let PathResolution::Ambiguous(file_indices) = resolution else { continue };
            let mut candidates: Vec<&str> =
                file_indices.iter().map(|&index| self.files[index].path.as_str()).collect();
            if candidates.len() == 1 {
                candidates.push("a file that is not scored");
            }
            descriptions.push(format!("{path} ({})", format_truncated_list(candidates)));
        }
        if !descriptions.is_empty() {
            self.observer.warn(&format!(
                "{report_name}: ambiguous paths are left out: {}; keep the report in its package's directory, or set the lane's path_prefix",
                format_truncated_list(descriptions)
            ));
        }
    }

    /// Returns the index and coverage of each scored file in `entries`. A file whose coverage does
    /// not match its source text is instead added to `stale_paths`, with a warning.
    fn select_current_coverage(
        &self,
        report_name: &str,
        entries: EntriesByPath,
        resolutions: Vec<PathResolution>,
        stale_paths: &mut BTreeSet<String>,
    ) -> Vec<(usize, FileCoverage)> {
        let mut current_coverage = Vec::new();
        let mut paths_by_reason: BTreeMap<StaleReason, BTreeSet<&str>> = BTreeMap::new();
        for (entry, resolution) in entries.into_values().zip(resolutions) {
            let (Some(merger), PathResolution::Scored(file_index)) = (entry.merger, resolution)
            else {
                continue;
            };
            let file = &self.files[file_index];
            let coverage = merger.finish();
            if let Some(reason) = find_stale_reason(&file.analysis, &coverage) {
                paths_by_reason.entry(reason).or_default().insert(&file.path);
            } else {
                current_coverage.push((file_index, coverage));
            }
        }
        for (reason, paths) in paths_by_reason {
            stale_paths.extend(paths.iter().map(|&path| path.to_owned()));
            let mismatch = match reason {
                StaleReason::LinesPastTheEnd => "has lines past the end of",
                StaleReason::FunctionsMoved => "has functions on other lines than they are in",
            };
            self.observer.warn(&format!(
                "{report_name} is stale: it {mismatch} {}, so that coverage is left out; run the tests again",
                format_truncated_list(paths)
            ));
        }
        current_coverage
    }
}

fn summarize_report(report_name: &str, report: &ParsedReport) -> ReportSummary {
    let ParsedReport { format, entries, resolutions, .. } = report;
    let is_scored = |resolution: &PathResolution| matches!(resolution, PathResolution::Scored(_));
    let matched_count = resolutions.iter().filter(|resolution| is_scored(resolution)).count();
    let unscored_count = resolutions
        .iter()
        .filter(|resolution| matches!(resolution, PathResolution::Unscored))
        .count();
    let example =
        entries.keys().zip(resolutions).max_by_key(|(_, resolution)| !is_scored(resolution));
    ReportSummary {
        path: report_name.into(),
        format: (*format).into(),
        file_count: resolutions.len(),
        matched_count,
        in_project_count: matched_count + unscored_count,
        example_path: example.map_or_default(|(path, _)| path.clone()),
    }
}
