//! Finds the functions that a change adds and that nothing outside tests refers to by name.

mod autodoc;

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::AhoCorasick;
use autodoc::PublishedNames;
use crapgate_core::analysis::Function;
use crapgate_core::change::FunctionDiff;
use crapgate_core::review::{FunctionLocation, UnmeasuredFile};
use crapgate_core::syntax::{Reach, Span};
use crapgate_engine::ratchet;
use crapgate_project::error::{Error, ErrorKind, Result};
use crapgate_project::sources::select::TestFileMatcher;
use crapgate_project::util::text::decode_source;
use rayon::prelude::*;

use crate::review::source_reader::SourceReader;
use crate::review::tokenized_file::TokenizedFile;

#[derive(Default)]
pub struct DeadCode {
    pub base_commit: String,
    /// How many functions the change adds.
    pub added_count: usize,
    /// Sorted by path and position.
    pub dead_functions: Vec<FunctionLocation>,
    /// The changed files that could not be tokenized.
    pub unmeasured: Vec<UnmeasuredFile>,
}

/// An added function that may be unreferenced.
struct Candidate<'a> {
    path: &'a str,
    function: &'a Function,
    is_public: bool,
}

impl DeadCode {
    pub fn passes(&self) -> bool {
        self.dead_functions.is_empty() && self.unmeasured.is_empty()
    }
}

pub fn find_added_dead_code(sources: &SourceReader, diff: &FunctionDiff) -> Result<DeadCode> {
    let mut dead_code = DeadCode::default();
    let mut candidates = Vec::new();
    for change in diff.changes {
        let Some(file_index) = change.file_index else { continue };
        let added_functions: Vec<&Function> = diff
            .get_file_functions(file_index)
            .iter()
            .filter(|traced| traced.base.is_none() && !traced.identity.is_anonymous())
            .map(|traced| diff.score_function(traced).function)
            .collect();
        if added_functions.is_empty() {
            continue;
        }
        dead_code.added_count += added_functions.len();
        let path = &diff.files[file_index].path;
        match sources.tokenize(path, change.text.clone().into()) {
            Ok(file) => {
                for function in added_functions {
                    let reach = file.get_reach(function);
                    if is_reached_only_by_name(function, reach) {
                        candidates.push(Candidate { path, function, is_public: reach.is_public });
                    }
                }
            }
            Err(reason) => dead_code.unmeasured.push(UnmeasuredFile { path: path.clone(), reason }),
        }
    }
    dead_code.dead_functions = select_unreferenced(sources, candidates)?;
    Ok(dead_code)
}

fn select_unreferenced(
    sources: &SourceReader,
    mut candidates: Vec<Candidate>,
) -> Result<Vec<FunctionLocation>> {
    let referenced_terms = find_referenced_terms(sources, &candidates)?;
    candidates
        .retain(|candidate| !referenced_terms.contains(&to_search_term(&candidate.function.name)));
    if candidates.iter().any(|candidate| candidate.is_public) {
        let published = PublishedNames::read(sources)?;
        candidates.retain(|candidate| {
            !(candidate.is_public
                && published.contains_function(candidate.path, candidate.function))
        });
    }
    candidates.sort_by_key(|candidate| (candidate.path, candidate.function.declaration));
    let locations =
        candidates.into_iter().map(|Candidate { path, function, .. }| FunctionLocation {
            path: path.into(),
            long_name: function.long_name(),
            start: function.start_line,
            end: function.end.line,
            nloc: function.metrics.nloc,
        });
    Ok(locations.collect())
}

/// Whether `function` can be called only by code in the project that contains its name.
fn is_reached_only_by_name(function: &Function, reach: Reach) -> bool {
    let Reach { is_exported, is_overriding, is_decorated, is_entry_point, .. } = reach;
    !(is_exported
        || is_overriding
        || is_decorated
        || is_entry_point
        || to_search_term(&function.name).is_empty())
}

fn is_identifier_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Returns the text that every reference to `name` must contain: its longest identifier, in lower case
/// since some languages ignore case.
fn to_search_term(name: &str) -> String {
    name.split(|character| !is_identifier_character(character))
        .max_by_key(|identifier| identifier.len())
        .unwrap_or_default()
        .to_ascii_lowercase()
}

/// Returns the search terms of `candidates` that are referenced outside tests and the ratchet file.
/// Files of every type are searched, since a template or a manifest can refer to a function too.
fn find_referenced_terms(
    sources: &SourceReader,
    candidates: &[Candidate],
) -> Result<BTreeSet<String>> {
    if candidates.is_empty() {
        return Ok(BTreeSet::new());
    }
    let project = sources.project;
    let terms: BTreeSet<String> =
        candidates.iter().map(|candidate| to_search_term(&candidate.function.name)).collect();
    let terms = Vec::from_iter(terms);
    let declarations: BTreeSet<_> = candidates
        .iter()
        .map(|candidate| (candidate.path, candidate.function.declaration))
        .collect();
    let searcher = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .build(&terms)
        .map_err(|error| Error::new(ErrorKind::Internal, error.to_string()))?;
    let search_file = |path: &String| {
        let bytes = project.read_file(path).unwrap_or_default();
        let occurrences = find_occurrences(&searcher, &decode_source(&bytes));
        if occurrences.is_empty() {
            return Vec::new();
        }
        // If the file cannot be tokenized, comments are indistinguishable from code, so every
        // occurrence counts.
        let file = sources.tokenize(path, bytes).ok();
        let is_candidate =
            |function: &Function| declarations.contains(&(path.as_str(), function.declaration));
        let mut referenced_terms = Vec::new();
        for (term_index, spans) in occurrences {
            let term = &terms[term_index];
            if file.as_ref().is_none_or(|file| has_reference(file, term, &spans, is_candidate)) {
                referenced_terms.push(term.clone());
            }
        }
        referenced_terms
    };
    let mut paths = project.list_files()?;
    let ratchet_paths = ratchet::list_ratchet_paths(Some(&project.config));
    let test_matcher = TestFileMatcher::new(&project.plugins);
    paths.retain(|path| !ratchet_paths.contains(path) && !test_matcher.is_test(project, path));
    Ok(project.plugins.run_in_pool(|| paths.par_iter().flat_map_iter(search_file).collect()))
}

/// Returns the spans at which each pattern occurs in `text` as a whole identifier, by pattern index.
fn find_occurrences(searcher: &AhoCorasick, text: &str) -> BTreeMap<usize, Vec<Span>> {
    let mut occurrences: BTreeMap<usize, Vec<Span>> = BTreeMap::new();
    for hit in searcher.find_overlapping_iter(text) {
        if !text[..hit.start()].ends_with(is_identifier_character)
            && !text[hit.end()..].starts_with(is_identifier_character)
        {
            let span = hit.start() as u32..hit.end() as u32;
            occurrences.entry(hit.pattern().as_usize()).or_default().push(span);
        }
    }
    occurrences
}

/// Whether one of the `occurrences` of `term` is a reference. An occurrence does not count in a
/// comment, in a test function, in the signature of a function with the same search term, or anywhere
/// in a candidate with that term, where it is a recursive call.
fn has_reference(
    file: &TokenizedFile,
    term: &str,
    occurrences: &[Span],
    is_candidate: impl Fn(&Function) -> bool,
) -> bool {
    let mut ignored_spans = Vec::new();
    for function in &file.analysis.functions {
        let has_same_term = to_search_term(&function.name) == term;
        if function.is_test || (has_same_term && is_candidate(function)) {
            ignored_spans.push(file.lines.get_function_span(function));
        } else if has_same_term {
            ignored_spans.push(file.get_signature_span(function));
        }
    }
    occurrences.iter().any(|occurrence| {
        let offset = occurrence.start;
        let is_code =
            file.get_tokens_in(0..offset + 1).last().is_some_and(|token| offset < token.span.end);
        is_code && !ignored_spans.iter().any(|span| span.contains(&offset))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn search_term_is_the_longest_identifier_in_lower_case() {
        assert_eq!(to_search_term("Cart::Add_Item"), "add_item");
        assert_eq!(to_search_term("<=>"), "");
    }

    #[test]
    fn only_whole_identifiers_are_occurrences() {
        let searcher = AhoCorasick::new(["add", "sum"]).unwrap();
        let occurrences = find_occurrences(&searcher, "add(add_all, checksum) + add");
        assert_eq!(occurrences, BTreeMap::from([(0, vec![0..3, 25..28])]));
    }
}
