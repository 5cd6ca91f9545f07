//! Matches the marks of a crapkit ratchet file to functions.
//!
//! crapkit's keys are token sequences whose format depends on the language and on the version of
//! its parser. But they contain the same identifiers as our names and parameters, so a key is
//! matched to the function that is most similar by identifiers.

use rustc_hash::FxHashMap;

use super::model::Mark;
use crate::analysis::{ANONYMOUS, Function};
use crate::change::FunctionDiff;
use crate::matching::{FunctionMatch, split_ordinal};

/// Returns one result for each of `marks`, which holds a diff index. If several marks select the
/// same function, the first gets it and the others are `Missing`.
pub fn match_marks(marks: &[Mark], diff: &FunctionDiff) -> Vec<FunctionMatch> {
    let mut diff_indices_by_path: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (diff_index, function) in diff.functions.iter().enumerate() {
        diff_indices_by_path.entry(function.identity.path).or_default().push(diff_index);
    }
    let mut is_matched = vec![false; diff.functions.len()];
    let mut matches = vec![FunctionMatch::Missing; marks.len()];
    for (row, mark) in marks.iter().enumerate() {
        if let Some(candidates) = diff_indices_by_path.get(mark.path.as_str())
            && let Some(diff_index) = find_most_similar_function(&mark.key, candidates, diff)
            && !is_matched[diff_index]
        {
            is_matched[diff_index] = true;
            matches[row] = FunctionMatch::Found(diff_index);
        }
    }
    matches
}

/// Selects one of the diff indices in `candidates`. The key's ordinal breaks a tie.
fn find_most_similar_function(
    key: &str,
    candidates: &[usize],
    diff: &FunctionDiff,
) -> Option<usize> {
    let (name, ordinal) = split_ordinal(key).unwrap_or((key, 1));
    let key = CrapkitKey::new(name);
    let mut similarities = Vec::new();
    for &diff_index in candidates {
        let traced = &diff.functions[diff_index];
        let functions = &diff.files[traced.file_index].analysis.functions;
        if let Some(similarity) = key.compute_similarity(functions, traced.function_index) {
            similarities.push((similarity, diff_index));
        }
    }
    let max_similarity = similarities.iter().map(|&(similarity, _)| similarity).max()?;
    similarities
        .into_iter()
        .filter(|&(similarity, _)| similarity == max_similarity)
        .map(|(_, diff_index)| diff_index)
        .nth(ordinal.checked_sub(1)? as usize)
}

/// A key without its ordinal: an optional receiver, qualifiers, the name, and then the parameters.
struct CrapkitKey<'a> {
    /// The key without a leading `(anonymous)`.
    text: &'a str,
    /// Substrings of `text`.
    identifiers: Vec<&'a str>,
    /// The whole key is `(anonymous)`, which is how crapkit names every arrow function.
    is_arrow_placeholder: bool,
}

/// Ordered by its fields, so the parameters weigh more than the name's qualifiers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Similarity {
    parameters: ParameterMatch,
    /// Higher if the function's name and qualifiers account for more of the key.
    name_score: usize,
}

/// Ordered from the weakest match to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ParameterMatch {
    Different,
    /// crapkit omits some types, and truncates a parameter list at a bracket.
    Partial,
    SameIdentifiers,
    SameText,
}

impl<'a> CrapkitKey<'a> {
    fn new(key: &'a str) -> Self {
        let text = key.trim_start_matches(ANONYMOUS);
        Self { text, identifiers: split_identifiers(text), is_arrow_placeholder: key == ANONYMOUS }
    }

    /// Returns `None` if the key cannot refer to `functions[index]`.
    fn compute_similarity(&self, functions: &[Function], index: usize) -> Option<Similarity> {
        let function = &functions[index];
        if function.name == ANONYMOUS {
            return self.compute_anonymous_similarity(function);
        }
        let name = split_identifiers(&function.name);
        (0..self.identifiers.len())
            .filter(|&start| {
                self.identifiers[start..].starts_with(&name) && self.is_before_parameters(start)
            })
            .filter_map(|start| {
                self.compute_named_similarity(functions, function, start, start + name.len())
            })
            .max()
    }

    fn compute_anonymous_similarity(&self, function: &Function) -> Option<Similarity> {
        // crapkit omits an arrow function's parameters, so all arrow functions match equally well.
        let parameters = if self.is_arrow_placeholder && is_arrow_function(function) {
            ParameterMatch::SameText
        } else {
            self.compare_parameters(0, function)
        };
        if parameters == ParameterMatch::Different || self.has_name() {
            return None;
        }
        Some(Similarity { parameters, name_score: 0 })
    }

    /// Computes the similarity given that `identifiers[name_start..name_end]` is the name of
    /// `function`, which is one of `functions`.
    fn compute_named_similarity(
        &self,
        functions: &[Function],
        function: &Function,
        name_start: usize,
        name_end: usize,
    ) -> Option<Similarity> {
        let key_qualifiers = &self.identifiers[..name_start];
        // In Python, whose headers are eager, the key's qualifiers are exactly the enclosing
        // functions.
        if function.eager_header {
            let enclosing_names =
                std::iter::successors(function.parent, |&parent| functions[parent as usize].parent)
                    .map(|parent| functions[parent as usize].name.as_str());
            if !enclosing_names.eq(key_qualifiers.iter().rev().copied()) {
                return None;
            }
        }
        let qualified_name = split_identifiers(&function.qualified_name);
        let shared_count =
            key_qualifiers.iter().filter(|qualifier| qualified_name.contains(qualifier)).count();
        // A key with no qualifier may still refer to a method, unless it also has no parameter
        // list.
        let is_key_fully_qualified = if key_qualifiers.is_empty() {
            !self.text.contains('(')
        } else {
            !function.eager_header
        };
        let is_exact = is_key_fully_qualified && qualified_name == self.identifiers[..name_end];
        Some(Similarity {
            parameters: self.compare_parameters(name_end, function),
            name_score: 1 + shared_count + usize::from(is_exact),
        })
    }

    /// Returns true if a name starts the key, or directly follows its parenthesized receiver.
    fn has_name(&self) -> bool {
        let after_receiver = strip_receiver(self.text).unwrap_or(self.text);
        after_receiver.starts_with(|character: char| !character.is_whitespace())
    }

    /// Returns true if `identifiers[index]` is after the receiver and before the parameters. Those
    /// start at the first space or `(` after the receiver and any `get ` or `set `.
    fn is_before_parameters(&self, index: usize) -> bool {
        let range = (self.text.substr_range(self.identifiers[index]))
            .expect("each identifier is a substring of `text`");
        let Some(prefix) = strip_receiver(&self.text[..range.start]) else { return false };
        !prefix.trim_start_matches("get ").trim_start_matches("set ").contains([' ', '('])
    }

    /// Compares `identifiers[start..]` with the parameters of `function`.
    fn compare_parameters(&self, start: usize, function: &Function) -> ParameterMatch {
        let key_identifiers = &self.identifiers[start..];
        let function_identifiers = split_identifiers(&function.parameters);
        if key_identifiers == function_identifiers {
            let key_text = remove_whitespace_and_parentheses(self.text);
            let parameter_text = remove_whitespace_and_parentheses(&function.parameters);
            return if key_text.trim_end_matches(',').ends_with(&parameter_text) {
                ParameterMatch::SameText
            } else {
                ParameterMatch::SameIdentifiers
            };
        }
        let is_prefix_of_key =
            !function_identifiers.is_empty() && key_identifiers.starts_with(&function_identifiers);
        if is_prefix_of_key || is_subsequence(key_identifiers, &function_identifiers) {
            ParameterMatch::Partial
        } else {
            ParameterMatch::Different
        }
    }
}

/// Removes a leading `(receiver)`, if there is one. Returns `None` if its parenthesis is not
/// closed.
fn strip_receiver(text: &str) -> Option<&str> {
    match text.strip_prefix('(') {
        Some(rest) => rest.split_once(')').map(|(_, after_receiver)| after_receiver),
        None => Some(text),
    }
}

/// A heuristic: returns true if the header is too short to contain the keyword `function`, or spans
/// several lines.
fn is_arrow_function(function: &Function) -> bool {
    let header_length =
        function.body.byte_column.saturating_sub(function.declaration.byte_column) as usize;
    function.body.line != function.declaration.line
        || header_length < function.parameters.len() + "function()".len()
}

fn split_identifiers(text: &str) -> Vec<&str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|identifier| !identifier.is_empty())
        .collect()
}

fn remove_whitespace_and_parentheses(text: &str) -> String {
    text.replace(|character: char| character.is_whitespace() || matches!(character, '(' | ')'), "")
}

fn is_subsequence(subsequence: &[&str], sequence: &[&str]) -> bool {
    let mut remaining = sequence.iter();
    subsequence.iter().all(|expected| remaining.any(|element| element == expected))
}
