//! Selects the files and lines to mutate, and generates their mutants.

use std::collections::{BTreeMap, BTreeSet};

use crapgate_core::analysis::Analysis;
use crapgate_core::change::FunctionDiff;
use crapgate_core::lines::LineIndex;
use crapgate_core::syntax::MutationSite;
use crapgate_engine::change::base::find_merge_base;
use crapgate_engine::change::change_set::ChangeSet;
use crapgate_project::error::{Error, OrUnavailable, Result};
use crapgate_project::project::Project;
use crapgate_project::sources::analyze::{Analyzer, SourceFile};
use crapgate_project::sources::select::{SourceSelector, TestFileMatcher};
use crapgate_project::util::fs::find_symlink_below;
use crapgate_project::util::text::decode_source;

use crate::mutant::{Mutant, build_mutants};
use crate::project_state::ProjectState;
use crate::request::MutationRequest;
use crate::splice::splice_bytes;

/// Text that no language accepts instead of an operator.
const INVALID_SYNTAX: &str = " ) ] } ) crapgate canary ( { [ ( ";

/// A file to mutate.
pub struct Target {
    pub path: String,
    pub bytes: Vec<u8>,
    pub digest: blake3::Hash,
    /// Every site in the file, including those on lines that are not selected.
    sites: Vec<MutationSite>,
}

#[derive(Default)]
pub struct Targets {
    /// The commit at which the change starts. `None` if the request names files.
    pub base: Option<String>,
    pub files: Vec<Target>,
    pub mutants: Vec<Mutant>,
    /// The selected paths that are tests, or are not scored.
    pub outside_corpus: Vec<String>,
    /// For each path that cannot be measured, the reason.
    pub unmeasured: BTreeMap<String, String>,
    /// Whether any selected path is a scored source.
    pub has_sources: bool,
}

/// The lines to mutate in one file.
enum LineSelection {
    All,
    Only(BTreeSet<u32>),
}

type LinesByPath = BTreeMap<String, LineSelection>;

impl LineSelection {
    fn contains(&self, line: u32) -> bool {
        match self {
            Self::All => true,
            Self::Only(lines) => lines.contains(&line),
        }
    }

    fn is_empty(&self) -> bool {
        matches!(self, Self::Only(lines) if lines.is_empty())
    }
}

impl Target {
    /// Returns the file's content with `mutant` applied.
    pub fn apply_mutant(&self, mutant: &Mutant) -> Vec<u8> {
        splice_bytes(&self.bytes, [(&mutant.span, mutant.replacement.as_str())])
    }

    /// Returns the file's content with invalid syntax at every site. The file's header is unchanged,
    /// since it can have build constraints that decide whether the file is compiled.
    pub fn build_canary(&self) -> Vec<u8> {
        splice_bytes(&self.bytes, self.sites.iter().map(|site| (&site.span, INVALID_SYNTAX)))
    }
}

impl Targets {
    pub fn collect(state: &ProjectState, request: &MutationRequest) -> Result<Self> {
        let project = state.project;
        let analyzer = state.create_analyzer();
        let mut targets = Self::default();
        let lines_by_path = match request.files {
            [] => targets.select_changed_lines(state, request.base)?,
            paths => paths.iter().map(|path| (path.clone(), LineSelection::All)).collect(),
        };
        let selector = SourceSelector::new(project)?;
        let test_matcher = TestFileMatcher::new(&project.plugins);
        for (path, lines) in lines_by_path {
            match selector.find_owner(&path) {
                Some((source, _)) if can_mutate(project, &test_matcher, &source) => {
                    targets.add_source(&analyzer, &source, &lines)?;
                }
                _ => targets.outside_corpus.push(path),
            }
        }
        state.observer.note_with_list(
            "tests, or not among the scored files, so not mutated",
            &targets.outside_corpus,
        );
        Ok(targets)
    }

    /// Returns the lines that changed since the merge base with `base_ref`, or since HEAD. Sets
    /// `self.base`, and adds the changed files that cannot be analyzed to `self.unmeasured`.
    fn select_changed_lines(
        &mut self,
        state: &ProjectState,
        base_ref: Option<&str>,
    ) -> Result<LinesByPath> {
        let ProjectState { project, source_set, checkout, .. } = state;
        let base_commit = self.base.insert(match base_ref {
            Some(base_ref) => find_merge_base(&project.repository, base_ref)?,
            None => source_set.commit.clone(),
        });
        let analyzer = state.create_analyzer();
        let changes =
            ChangeSet::since(project, &analyzer, source_set, &checkout.tree, base_commit)?;
        let diff = FunctionDiff::new(&source_set.files, &changes.files);
        let lines_by_path = collect_edited_lines(state, &changes, &diff);
        if base_ref.is_none() && lines_by_path.is_empty() && changes.paths.is_empty() {
            return Err(Error::state(
                "nothing differs from HEAD; pass --base with the branch that the change starts from, or --files",
            ));
        }
        let test_matcher = TestFileMatcher::new(&project.plugins);
        for (path, reason) in diff.list_unreadable_files() {
            if !test_matcher.is_test(project, path) {
                self.unmeasured.insert(path.into(), reason.into());
            }
        }
        self.unmeasured.extend(changes.unscored.iter().cloned());
        Ok(lines_by_path)
    }

    /// Adds `source`, and the mutants on its `lines` that are outside test functions.
    fn add_source(
        &mut self,
        analyzer: &Analyzer,
        source: &SourceFile,
        lines: &LineSelection,
    ) -> Result<()> {
        self.has_sources = true;
        if lines.is_empty() {
            return Ok(());
        }
        let path = &source.path;
        let bytes = source.read_bytes()?;
        let analysis = analyzer.analyze_text(source, bytes.clone())?;
        if let LineSelection::All = lines
            && let Some(lost_span) = analysis.lost_spans.first()
        {
            self.unmeasured.insert(path.clone(), lost_span.reason.clone());
        }
        let text = decode_source(&bytes);
        let sites = match find_sites(analyzer, source, &text, &analysis) {
            Ok(sites) => sites,
            Err(reason) => {
                self.unmeasured.insert(path.clone(), reason);
                Vec::new()
            }
        };
        let line_index = LineIndex::new(&text);
        let file_index = self.files.len();
        for site in &sites {
            if lines.contains(line_index.get_line(site.span.start))
                && !is_in_test_function(&analysis, &line_index, site)
            {
                self.mutants.extend(build_mutants(site, file_index, path, &text, &line_index));
            }
        }
        self.files.push(Target { path: path.clone(), digest: blake3::hash(&bytes), bytes, sites });
        Ok(())
    }
}

/// Keeps the first `max_count` mutants of the shard with the 1-based `shard_number`, and returns the
/// number of the shard's mutants that exceed `max_count`.
///
/// A shard is a contiguous range, so that few shards run the canary of the same file.
pub fn retain_shard<T>(
    mutants: &mut Vec<T>,
    (shard_number, shard_count): (usize, usize),
    max_count: usize,
) -> usize {
    let start = ((shard_number - 1) * mutants.len()).div_ceil(shard_count);
    let end = (shard_number * mutants.len()).div_ceil(shard_count);
    let retained_count = max_count.min(end - start);
    mutants.truncate(start + retained_count);
    mutants.drain(..start);
    end - start - retained_count
}

/// Selects the edited lines of each compared file, and all lines of any other changed or untracked
/// source.
fn collect_edited_lines(
    state: &ProjectState,
    changes: &ChangeSet,
    diff: &FunctionDiff,
) -> LinesByPath {
    let project = state.project;
    let mut lines_by_path = LinesByPath::new();
    for path in changes.paths.iter().chain(state.checkout.tree.list_untracked_paths()) {
        if !path.starts_with("../")
            && project.root.join(path).symlink_metadata().is_ok()
            && project.detect_language(path).is_some()
        {
            lines_by_path.insert(path.clone(), LineSelection::All);
        }
    }
    for change in &changes.files {
        if let Some(file_index) = change.file_index {
            let lines = BTreeSet::from_iter(diff.list_edited_lines(change));
            lines_by_path.insert(diff.files[file_index].path.clone(), LineSelection::Only(lines));
        }
    }
    lines_by_path
}

fn can_mutate(project: &Project, test_matcher: &TestFileMatcher, source: &SourceFile) -> bool {
    !test_matcher.is_test(project, &source.path)
        && find_symlink_below(&project.root, &source.disk_path).is_none()
        && project.config.exclude.max_file_bytes.is_none_or(|max_bytes| {
            source.disk_path.metadata().is_ok_and(|metadata| metadata.len() <= max_bytes)
        })
}

fn find_sites(
    analyzer: &Analyzer,
    source: &SourceFile,
    text: &str,
    analysis: &Analysis,
) -> OrUnavailable<Vec<MutationSite>> {
    if analysis.is_unreadable() {
        return Err(analysis.lost_spans[0].reason.clone());
    }
    let plugin = source.language_plugin.plugin;
    let input = source.to_plugin_input(text.into());
    analyzer
        .plugins
        .run_in_pool(|| plugin.find_mutation_sites(&input))
        .map_err(|failure| failure.to_string())
}

fn is_in_test_function(analysis: &Analysis, line_index: &LineIndex, site: &MutationSite) -> bool {
    let position = line_index.get_position(site.span.start);
    analysis.functions.iter().any(|function| {
        function.is_test && (function.declaration..function.end).contains(&position)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the retained indices of `0..total`, and the number that exceed `max_count`.
    fn select_shard(total: usize, shard: (usize, usize), max_count: usize) -> (Vec<usize>, usize) {
        let mut indices = Vec::from_iter(0..total);
        let excess_count = retain_shard(&mut indices, shard, max_count);
        (indices, excess_count)
    }

    #[test]
    fn shards_are_contiguous_ranges_of_similar_size() {
        assert_eq!(select_shard(7, (1, 3), 100), (vec![0, 1, 2], 0));
        assert_eq!(select_shard(7, (2, 3), 100), (vec![3, 4], 0));
        assert_eq!(select_shard(7, (3, 3), 100), (vec![5, 6], 0));
    }

    #[test]
    fn each_mutant_is_in_exactly_one_shard() {
        for total in 0..10 {
            for shard_count in 1..12 {
                let indices: Vec<usize> = (1..=shard_count)
                    .flat_map(|number| select_shard(total, (number, shard_count), 100).0)
                    .collect();
                assert_eq!(indices, Vec::from_iter(0..total));
            }
        }
    }

    #[test]
    fn max_count_applies_within_the_shard() {
        assert_eq!(select_shard(10, (2, 2), 2), (vec![5, 6], 3));
        assert_eq!(select_shard(10, (2, 2), 0), (vec![], 5));
    }

    #[test]
    fn largest_max_count_does_not_overflow() {
        assert_eq!(select_shard(4, (2, 2), usize::MAX), (vec![2, 3], 0));
    }
}
