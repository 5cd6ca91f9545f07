//! Suggests corrections for a misspelled name.

use std::collections::BTreeSet;

const MAX_SUGGESTIONS: usize = 5;
const NO_CHOICES: &str = "there are none";

/// Suggests the close match for `input` in `choices`, or else lists them all.
pub fn suggest_choice<'a>(input: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let choices: Vec<&str> = choices.into_iter().collect();
    match find_close_match(input, &choices) {
        Some(choice) => format!("did you mean `{choice}`?"),
        None if choices.is_empty() => NO_CHOICES.into(),
        None => format!("the choices are {}", choices.join(", ")),
    }
}

/// The choice that `input` is most likely a misspelling of.
pub(crate) fn find_close_match<'a>(input: &str, choices: &[&'a str]) -> Option<&'a str> {
    let input = input.to_lowercase();
    let scored = choices.iter().map(|&choice| (choice, strsim::jaro_winkler(&input, choice)));
    let (choice, similarity) = scored.max_by(|left, right| left.1.total_cmp(&right.1))?;
    (similarity > 0.75).then_some(choice)
}

/// Lists the `MAX_SUGGESTIONS` of `names` that are most similar to `input`.
pub fn suggest_nearest<'a>(input: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let input = input.to_lowercase();
    let compute_score = |name: &str| {
        let name = name.to_lowercase();
        let last_segment = name.rsplit(['.', '/']).next().unwrap_or_default();
        let compute_similarity = |name| strsim::normalized_damerau_levenshtein(&input, name);
        (compute_similarity(&name).max(compute_similarity(last_segment)) * 1e3) as i32
    };
    let mut names = Vec::from_iter(BTreeSet::from_iter(names));
    names.sort_by_cached_key(|name| -compute_score(name));
    names.truncate(MAX_SUGGESTIONS);
    if names.is_empty() {
        NO_CHOICES.into()
    } else {
        format!("the nearest are {}", names.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggestion_is_close_match_or_all_choices() {
        assert_eq!(suggest_choice("Pyhton", ["go", "python"]), "did you mean `python`?");
        assert_eq!(suggest_choice("zzz", ["go", "python"]), "the choices are go, python");
        assert_eq!(suggest_choice("zzz", []), "there are none");
    }
}
