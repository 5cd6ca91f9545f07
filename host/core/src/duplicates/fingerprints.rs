//! Reduces each function to a set of hashes by winnowing. The hashes do not depend on variable
//! names, layout or comments.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use crate::analysis::{Analysis, Function};
use crate::lines::LineIndex;
use crate::syntax::{Token, TokenClass, slice_text};

/// The number of consecutive tokens in one hash.
const NGRAM_LENGTH: usize = 7;
/// Of this many consecutive n-gram hashes, only the lowest is kept.
const WINDOW_LENGTH: usize = 4;
/// A function with fewer hashes is too short or too repetitive for a match to be meaningful.
const MIN_HASH_COUNT: usize = 16;
/// The hash that replaces every variable name.
const VARIABLE_HASH: u64 = 1;

/// The store caches this type, so the order of its fields must not change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FunctionFingerprints {
    pub long_name: String,
    #[serde(rename = "start")]
    pub start_line: u32,
    #[serde(rename = "end")]
    pub end_line: u32,
    pub occurrence: u32,
    pub nloc: u32,
    /// Sorted, with no duplicate.
    #[serde(rename = "prints")]
    pub hashes: Vec<u32>,
}

impl FunctionFingerprints {
    /// `function` must be from the same version of the same file.
    pub fn belongs_to(&self, function: &Function) -> bool {
        self.start_line == function.start_line && self.occurrence == function.occurrence
    }

    /// Returns true if the two functions' line ranges overlap.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.start_line <= other.end_line && other.start_line <= self.end_line
    }
}

/// Returns the fingerprints of each scored function that has at least `MIN_HASH_COUNT` hashes. The
/// tokens of a nested function do not count for its parent.
pub fn compute_fingerprints(
    text: &str,
    analysis: &Analysis,
    tokens: &[Token],
) -> Vec<FunctionFingerprints> {
    let lines = LineIndex::new(text);
    let tokens_by_function = group_tokens_by_function(analysis, &lines, tokens);
    let mut fingerprints = Vec::new();
    for (index, function) in analysis.list_scored_functions() {
        let body_start = lines.get_offset(function.body);
        let hashes = winnow_hashes(&hash_body_tokens(text, &tokens_by_function[index], body_start));
        if hashes.len() >= MIN_HASH_COUNT {
            fingerprints.push(FunctionFingerprints {
                long_name: function.long_name(),
                start_line: function.start_line,
                end_line: function.end.line,
                occurrence: function.occurrence,
                nloc: function.metrics.nloc,
                hashes,
            });
        }
    }
    fingerprints
}

/// Assigns each token to the innermost function that contains it. The result is by function index.
fn group_tokens_by_function<'a>(
    analysis: &Analysis,
    lines: &LineIndex,
    tokens: &'a [Token],
) -> Vec<Vec<&'a Token>> {
    let mut tokens_by_function = vec![Vec::new(); analysis.functions.len()];
    let spans = analysis.functions.iter().map(|function| lines.get_function_span(function));
    let mut upcoming = spans.enumerate().peekable();
    let mut enclosing = Vec::new();
    for token in tokens {
        while let Some(function) = upcoming.next_if(|(_, span)| span.start <= token.span.start) {
            enclosing.push(function);
        }
        while enclosing.pop_if(|(_, span)| span.end <= token.span.start).is_some() {}
        if let Some(&(index, _)) = enclosing.last() {
            tokens_by_function[index].push(token);
        }
    }
    tokens_by_function
}

/// Returns a hash for each of `tokens` from the offset `body_start` on.
///
/// A variable is assigned and then read, so a name that occurs more than once in `tokens` is
/// treated as a variable and gets `VARIABLE_HASH`. Other names are usually callees. They keep their
/// hash, which distinguishes functions that only have the same structure.
fn hash_body_tokens(text: &str, tokens: &[&Token], body_start: u32) -> Vec<u64> {
    let hashes: Vec<u64> =
        tokens.iter().map(|token| FxBuildHasher.hash_one(slice_text(text, &token.span))).collect();
    let mut name_counts: FxHashMap<u64, u32> = FxHashMap::default();
    for (token, &hash) in tokens.iter().zip(&hashes) {
        if token.class == TokenClass::Name {
            *name_counts.entry(hash).or_default() += 1;
        }
    }
    (tokens.iter().zip(hashes))
        .skip_while(|(token, _)| token.span.start < body_start)
        .map(|(token, hash)| {
            let is_variable = token.class == TokenClass::Name && name_counts[&hash] > 1;
            if is_variable { VARIABLE_HASH } else { hash }
        })
        .collect()
}

fn winnow_hashes(token_hashes: &[u64]) -> Vec<u32> {
    let ngram_hashes: Vec<u32> = token_hashes
        .windows(NGRAM_LENGTH)
        .map(|ngram| (FxBuildHasher.hash_one(ngram) >> 16) as u32)
        .collect();
    let mut hashes: Vec<u32> = ngram_hashes
        .windows(WINDOW_LENGTH)
        .filter_map(|window| window.iter().copied().min())
        .collect();
    // Adjacent windows often have the same minimum, so this makes the sort cheaper.
    hashes.dedup();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}
