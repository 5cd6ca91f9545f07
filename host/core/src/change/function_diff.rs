//! Traces every current function to its version in the base.

use rustc_hash::FxHashMap;

use super::file_change::FileChange;
use crate::analysis::Function;
use crate::lines::LineIndex;
use crate::matching::{
    FunctionIdentity, FunctionMatch, ShingleSource, TieBreaker, list_identities, match_texts,
};
use crate::score::{ScoredFile, ScoredFunction};
use crate::similarity::list_shingles;
use crate::syntax::slice_text;

/// A current function, with its version in the base.
#[derive(Clone, Copy)]
pub struct TracedFunction<'a> {
    /// The index into [`FunctionDiff::files`].
    pub file_index: usize,
    /// The index into the functions of that file's analysis.
    pub function_index: usize,
    pub identity: FunctionIdentity<'a>,
    pub ccn: u32,
    /// The function in the base, and its identity there, with the base's path. `None` if the
    /// function is new, and then `is_touched` is true.
    pub base: Option<(&'a Function, FunctionIdentity<'a>)>,
    /// Whether the change touched the function, as [`crate::change`] defines that.
    pub is_touched: bool,
}

/// Every scored function, changed or not, matched to the functions of the base.
///
/// Marks and findings refer to a function by its *diff index*: its index in `functions`.
pub struct FunctionDiff<'a> {
    pub files: &'a [ScoredFile],
    pub changes: &'a [FileChange],
    /// Ordered by file index, then in source order.
    pub functions: Vec<TracedFunction<'a>>,
    /// Every scored function of the base, with the base's path.
    pub(crate) base_identities: Vec<FunctionIdentity<'a>>,
    /// For each of `base_identities`, the diff index of the function that it became.
    pub(crate) base_matches: Vec<FunctionMatch>,
    /// Groups of indices into `base_identities` whose matches could as well be exchanged.
    pub(crate) base_ties: Vec<Vec<usize>>,
}

/// A function in the base version or the current version of a changed file.
#[derive(Clone, Copy)]
struct FunctionVersion<'a> {
    change_index: usize,
    function: &'a Function,
    /// The functions that follow it in its file, starting with those nested in it.
    later_functions: &'a [Function],
    identity: FunctionIdentity<'a>,
}

impl<'a> FunctionDiff<'a> {
    /// With no `changes`, every function is its own base version and none is touched.
    pub fn new(files: &'a [ScoredFile], changes: &'a [FileChange]) -> Self {
        let change_indices_by_file: FxHashMap<usize, usize> = changes
            .iter()
            .enumerate()
            .filter_map(|(change_index, change)| Some((change.file_index?, change_index)))
            .collect();
        let mut diff = Self {
            files,
            changes,
            functions: Vec::new(),
            base_identities: Vec::new(),
            base_matches: Vec::new(),
            base_ties: Vec::new(),
        };
        let mut current_versions = Vec::new();
        let mut diff_indices = Vec::new();
        for (file_index, file) in files.iter().enumerate() {
            let change_index = change_indices_by_file.get(&file_index).copied();
            for (function_index, identity) in list_identities(&file.path, &file.analysis) {
                let function = &file.analysis.functions[function_index];
                let diff_index = diff.functions.len();
                // A function of a changed file counts as new until it is matched.
                let base = if let Some(change_index) = change_index {
                    let later_functions = &file.analysis.functions[function_index + 1..];
                    current_versions.push(FunctionVersion {
                        change_index,
                        function,
                        later_functions,
                        identity,
                    });
                    diff_indices.push(diff_index);
                    None
                } else {
                    diff.base_identities.push(identity);
                    diff.base_matches.push(FunctionMatch::Found(diff_index));
                    Some((function, identity))
                };
                diff.functions.push(TracedFunction {
                    file_index,
                    function_index,
                    identity,
                    ccn: function.ccn(),
                    base,
                    is_touched: base.is_none(),
                });
            }
        }
        diff.trace_changed_files(&current_versions, &diff_indices);
        diff
    }

    /// Sets `base` and `is_touched` for each of `current_versions` that matches a base function.
    /// `diff_indices` holds the diff index of each of `current_versions`.
    fn trace_changed_files(
        &mut self,
        current_versions: &[FunctionVersion<'a>],
        diff_indices: &[usize],
    ) {
        let base_versions = list_base_versions(self.changes);
        let base_texts: Vec<IndexedText> = (self.changes.iter())
            .map(|change| IndexedText::new(change.base.as_ref().map_or("", |base| &base.text)))
            .collect();
        let current_texts: Vec<IndexedText> =
            self.changes.iter().map(|change| IndexedText::new(&change.text)).collect();
        let shingles = ShingleSource {
            list_old: &|index| base_versions[index].list_shingles(&base_texts),
            list_new: &|index| current_versions[index].list_shingles(&current_texts),
        };
        let (matches, ties) = self.match_versions(&base_versions, current_versions, shingles);
        self.base_ties = ties;
        for base_index in self.base_ties.iter_mut().flatten() {
            *base_index += self.base_identities.len();
        }

        for (base, result) in base_versions.iter().zip(matches) {
            self.base_identities.push(base.identity);
            let FunctionMatch::Found(index) = result else {
                self.base_matches.push(result);
                continue;
            };
            self.base_matches.push(FunctionMatch::Found(diff_indices[index]));

            let current = current_versions[index];
            let traced = &mut self.functions[diff_indices[index]];
            let is_scope_stricter = (self.changes[base.change_index].base.as_ref())
                .is_some_and(|file| file.is_less_strict_than(&self.files[traced.file_index]));
            traced.base = Some((base.function, base.identity));
            traced.is_touched = is_scope_stricter
                || !is_same_code(base.function, current.function)
                || !is_equal_ignoring_whitespace(
                    base_texts[base.change_index].slice_function(base.function),
                    current_texts[current.change_index].slice_function(current.function),
                );
        }
    }

    /// Matches across all changed files at once, so that a function can move between them.
    fn match_versions(
        &self,
        base_versions: &[FunctionVersion<'a>],
        current_versions: &[FunctionVersion<'a>],
        shingles: ShingleSource,
    ) -> (Vec<FunctionMatch>, Vec<Vec<usize>>) {
        // A moved file's functions get its current path, so that they still match by name.
        let base_identities: Vec<_> = base_versions
            .iter()
            .map(|version| match self.changes[version.change_index].file_index {
                Some(file_index) => {
                    FunctionIdentity { path: &self.files[file_index].path, ..version.identity }
                }
                None => version.identity,
            })
            .collect();
        let current_identities: Vec<_> =
            current_versions.iter().map(|version| version.identity).collect();
        let compute_overlap = |base_index: usize, current_index: usize| {
            let base = base_versions[base_index];
            let current = current_versions[current_index];
            if base.change_index != current.change_index {
                return 0.0;
            }
            self.changes[base.change_index].compute_line_overlap(base.function, current.function)
        };
        let tie_breaker = TieBreaker::LineOverlap(&compute_overlap);
        match_texts(&base_identities, &current_identities, tie_breaker, Some(shingles))
    }

    /// Computes the current score of `function`.
    pub fn score_function(&self, function: &TracedFunction) -> ScoredFunction<'a> {
        self.files[function.file_index].score_function(function.function_index)
    }

    /// Returns the functions of the file at `file_index`, in source order.
    pub fn get_file_functions(&self, file_index: usize) -> &[TracedFunction<'a>] {
        let start = self.functions.partition_point(|function| function.file_index < file_index);
        let end = self.functions.partition_point(|function| function.file_index <= file_index);
        &self.functions[start..end]
    }

    /// Returns the 1-based lines that `change` added or edited, in order. Lines inside an untouched
    /// function are omitted, since it was only moved or reformatted. A file that was deleted, or
    /// only reformatted, has none.
    pub fn list_edited_lines(&self, change: &FileChange) -> Vec<u32> {
        let Some(file_index) = change.file_index else { return Vec::new() };
        let functions = self.get_file_functions(file_index);
        if functions.iter().all(|function| !function.is_touched)
            && let Some(base) = &change.base
            && is_equal_ignoring_whitespace(&base.text, &change.text)
        {
            return Vec::new();
        }

        let mut untouched_functions = (functions.iter())
            .filter(|traced| !traced.is_touched)
            .map(|traced| &self.files[file_index].analysis.functions[traced.function_index])
            .peekable();
        let mut last_untouched_line = 0;
        let mut edited_lines = Vec::new();
        for line in change.hunks.iter().flat_map(|(_, added)| added.start + 1..=added.end) {
            while let Some(function) =
                untouched_functions.next_if(|function| function.declaration.line <= line)
            {
                last_untouched_line = last_untouched_line.max(function.end.line);
            }
            if line > last_untouched_line {
                edited_lines.push(line);
            }
        }
        edited_lines
    }

    /// Returns the path and the reason for each changed file where code that could not be parsed
    /// may hide part of the change. The gate cannot evaluate such a change, so it must fail it.
    pub fn list_unreadable_files(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.changes.iter().filter_map(|change| {
            let file = &self.files[change.file_index?];
            let span = change.find_affected_lost_span(&file.analysis)?;
            Some((file.path.as_str(), span.reason.as_str()))
        })
    }
}

impl FunctionVersion<'_> {
    /// Omits nested functions, which are scored and matched separately. `texts` is by change index.
    fn list_shingles(&self, texts: &[IndexedText]) -> Vec<u64> {
        let IndexedText { text, lines } = &texts[self.change_index];
        let slice_part = |start: u32, end: u32| text.get(start as usize..end as usize);
        let mut start = lines.get_offset(self.function.body);
        let end = lines.get_offset(self.function.end);
        let spans = self.later_functions.iter().map(|function| lines.get_function_span(function));
        let mut body_parts = Vec::new();
        for nested_span in spans.take_while(|span| span.start < end) {
            body_parts.extend(slice_part(start, nested_span.start));
            start = start.max(nested_span.end);
        }
        body_parts.extend(slice_part(start, end));
        list_shingles(&self.function.name, &self.function.parameters, &body_parts)
    }
}

struct IndexedText<'a> {
    text: &'a str,
    lines: LineIndex,
}

impl<'a> IndexedText<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, lines: LineIndex::new(text) }
    }

    fn slice_function(&self, function: &Function) -> &'a str {
        slice_text(self.text, &self.lines.get_function_span(function))
    }
}

fn list_base_versions(changes: &[FileChange]) -> Vec<FunctionVersion<'_>> {
    let mut versions = Vec::new();
    for (change_index, change) in changes.iter().enumerate() {
        let Some(base) = &change.base else { continue };
        for (index, identity) in list_identities(&base.path, &base.analysis) {
            let function = &base.analysis.functions[index];
            let later_functions = &base.analysis.functions[index + 1..];
            versions.push(FunctionVersion { change_index, function, later_functions, identity });
        }
    }
    versions
}

/// Compares the analyzer's results, which detects a whitespace edit that changes the meaning.
fn is_same_code(base: &Function, current: &Function) -> bool {
    base.name == current.name
        && base.fingerprint == current.fingerprint
        && base.ccn() == current.ccn()
        && base.metrics.cognitive == current.metrics.cognitive
}

fn is_equal_ignoring_whitespace(left: &str, right: &str) -> bool {
    let is_significant = |byte: &u8| !byte.is_ascii_whitespace();
    left == right || left.bytes().filter(is_significant).eq(right.bytes().filter(is_significant))
}
