//! Accumulates the coverage that a format plugin emits, by reported path, until the paths can be
//! resolved.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crapgate_core::coverage::{CoverageMerger, FileCoverage, ReportMetadata};
use crapgate_core::paths::PathResolution;
use crapgate_project::error::Result;
use crapgate_runtime::CoverageSink;
use rustc_hash::FxHashSet;

use super::file::{ReportFile, ReportFormat};

/// The keys are the paths as they appear in the report.
pub(super) type EntriesByPath = BTreeMap<String, ReportEntry>;

#[derive(Default)]
pub(super) struct ReportEntry {
    /// The highest line number that the report has for the file.
    pub last_line: u32,
    /// `None` if the path was not selected, or if the item limit was exceeded.
    pub merger: Option<Box<CoverageMerger>>,
}

#[derive(Default)]
pub(super) struct CollectedCoverage {
    pub entries: EntriesByPath,
    /// The item limit was exceeded, so `entries` has every path but no merger.
    pub has_overflowed: bool,
    /// The total number of items in the mergers.
    item_count: usize,
}

/// Parses `file`, and keeps the coverage of each path for which `is_selected` returns true. If that
/// coverage exceeds `max_items`, all of it is discarded.
pub(super) fn collect_coverage(
    file: ReportFile,
    format: ReportFormat,
    is_selected: impl Fn(&str) -> bool + Send + 'static,
    max_items: Option<usize>,
) -> Result<(ReportMetadata, CollectedCoverage)> {
    let collected = Arc::new(Mutex::new(CollectedCoverage::default()));
    let sink_target = collected.clone();
    let sink: CoverageSink = Box::new(move |path, coverage| {
        let mut collected = sink_target.lock().expect("the mutex is not poisoned");
        let should_keep = !collected.has_overflowed && is_selected(&path);
        collected.add_coverage(path, coverage, should_keep);
        if max_items.is_some_and(|limit| collected.item_count > limit) {
            collected.discard_coverage();
        }
    });
    let metadata = file.parse(format.name, |input| format.plugin.parse_coverage(input, sink))?;
    Ok((metadata, std::mem::take(&mut collected.lock().expect("the mutex is not poisoned"))))
}

/// Parses a report that exceeded the item limit again, and stores the coverage of only the scored
/// files in `entries`. `resolutions` is in the order of `entries`.
pub(super) fn reload_scored_files(
    file: ReportFile,
    format: ReportFormat,
    entries: &mut EntriesByPath,
    resolutions: &[PathResolution],
) -> Result<()> {
    let scored_paths: FxHashSet<String> = entries
        .keys()
        .zip(resolutions)
        .filter(|(_, resolution)| matches!(resolution, PathResolution::Scored(_)))
        .map(|(path, _)| path.clone())
        .collect();
    let (_, mut reloaded) =
        collect_coverage(file, format, move |path| scored_paths.contains(path), None)?;
    for (path, entry) in entries {
        *entry = reloaded.entries.remove(path).unwrap_or_default();
    }
    Ok(())
}

impl CollectedCoverage {
    fn add_coverage(&mut self, path: String, coverage: FileCoverage, should_keep: bool) {
        let entry = self.entries.entry(path).or_default();
        entry.last_line = entry.last_line.max(coverage.last_line());
        if should_keep {
            let merger = entry.merger.get_or_insert_default();
            self.item_count -= merger.item_count();
            merger.add(coverage);
            self.item_count += merger.item_count();
        }
    }

    fn discard_coverage(&mut self) {
        self.item_count = 0;
        self.has_overflowed = true;
        for entry in self.entries.values_mut() {
            entry.merger = None;
        }
    }
}
