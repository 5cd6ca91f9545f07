//! Converts between a function and the name by which a user selects it within its file.

use crate::analysis::{ANONYMOUS, Analysis, Function};
use crate::change::FunctionDiff;
use crate::matching::{FunctionMatch, split_ordinal};
use crate::ratchet::{Mark, crapkit};
use crate::score::ScoredFile;

/// Returns the function's handle: a short name that [`resolve_function_name`] resolves to this
/// function only. It is the qualified name, with the parameters if the name is overloaded, and with
/// `#ordinal` if that is still not unique.
pub fn build_handle(analysis: &Analysis, function_index: usize) -> String {
    let function = &analysis.functions[function_index];
    if function.name == ANONYMOUS {
        let preceding = &analysis.functions[..=function_index];
        let ordinal = count_scored(preceding, |candidate| candidate.name == ANONYMOUS);
        return format!("{ANONYMOUS}#{ordinal}");
    }
    let has_same_name = |candidate: &Function| candidate.qualified_name == function.qualified_name;
    let has_same_long_name = |candidate: &Function| {
        has_same_name(candidate) && candidate.parameters == function.parameters
    };
    let same_long_name_count = count_scored(&analysis.functions, has_same_long_name);
    let is_overloaded = count_scored(&analysis.functions, has_same_name) > same_long_name_count;
    let name =
        if is_overloaded { function.long_name() } else { function.qualified_name.to_string() };
    if same_long_name_count > 1 {
        let ordinal = count_scored(&analysis.functions[..=function_index], has_same_long_name);
        format!("{name}#{ordinal}")
    } else {
        name
    }
}

fn count_scored(functions: &[Function], predicate: impl Fn(&Function) -> bool) -> usize {
    functions.iter().filter(|function| !function.is_test && predicate(function)).count()
}

/// Returns the indices of the functions that `query` may refer to, in source order. It is tried as:
/// a line number; a handle; a name with or without its qualifiers and parameters; a substring of a
/// long name; and a crapkit key.
pub fn resolve_function_name(file: &ScoredFile, query: &str) -> Vec<usize> {
    let query = query.trim();
    if let Ok(line) = query.parse() {
        return find_by_line(&file.analysis, line);
    }
    if let Some((name, ordinal @ 1..)) = split_ordinal(query) {
        return Vec::from_iter(find_by_name(file, name).get(ordinal as usize - 1).copied());
    }
    let mut indices = find_by_name(file, query);
    retain_worst_per_long_name(file, &mut indices);
    indices
}

/// Returns the functions that start on `line` or, if there is none, the innermost that contains it.
fn find_by_line(analysis: &Analysis, line: u32) -> Vec<usize> {
    let indices: Vec<usize> = analysis
        .list_scored_functions()
        .filter(|(_, function)| function.start_line == line)
        .map(|(index, _)| index)
        .collect();
    if indices.is_empty() {
        Vec::from_iter(analysis.find_innermost_function(line))
    } else {
        indices
    }
}

/// Returns the results of the strictest comparison that has any.
fn find_by_name(file: &ScoredFile, name: &str) -> Vec<usize> {
    let query = normalize_name(name);
    let member_suffix = format!(".{query}");
    let names_by_function: Vec<(usize, [String; 2])> = (file.analysis.list_scored_functions())
        .map(|(index, function)| {
            (
                index,
                [normalize_name(&function.qualified_name), normalize_name(&function.long_name())],
            )
        })
        .collect();
    let predicates: [&dyn Fn(&String) -> bool; 3] = [
        // `(anonymous)` refers to every anonymous function, not only to those with no qualifier.
        &|candidate| *candidate == query && name != ANONYMOUS,
        &|candidate| *candidate == query || candidate.ends_with(&member_suffix),
        &|candidate| !query.is_empty() && candidate.contains(&query),
    ];
    for predicate in predicates {
        let indices: Vec<usize> = (names_by_function.iter())
            .filter(|(_, names)| names.iter().any(predicate))
            .map(|&(index, _)| index)
            .collect();
        if !indices.is_empty() {
            return indices;
        }
    }
    Vec::from_iter(find_by_crapkit_key(file, name))
}

fn normalize_name(name: &str) -> String {
    name.replace("::", ".").replace(char::is_whitespace, "")
}

fn find_by_crapkit_key(file: &ScoredFile, key: &str) -> Option<usize> {
    if !key.contains('(') {
        return None;
    }
    let mark =
        Mark { path: file.path.clone(), key: key.into(), crap: 0.0, body_hash: None, grant: None };
    let diff = FunctionDiff::new(std::slice::from_ref(file), &[]);
    match crapkit::match_marks(&[mark], &diff)[0] {
        FunctionMatch::Found(diff_index) => Some(diff.functions[diff_index].function_index),
        FunctionMatch::Ambiguous | FunctionMatch::Missing => None,
    }
}

/// Of the functions with one long name, keeps the one with the highest score, or the first on a
/// tie.
fn retain_worst_per_long_name(file: &ScoredFile, indices: &mut Vec<usize>) {
    let get_long_name = |index: usize| {
        let function = &file.analysis.functions[index];
        (&function.qualified_name, &function.parameters)
    };
    indices.sort_by(|&left, &right| {
        (get_long_name(left).cmp(&get_long_name(right)))
            .then_with(|| file.score_function(left).cmp_worst_first(&file.score_function(right)))
    });
    indices.dedup_by_key(|index| get_long_name(*index));
    indices.sort_unstable();
}
