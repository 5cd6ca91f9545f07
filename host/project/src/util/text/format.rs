//! Formats counts and lists for messages.

/// `1 file`, `2 files`.
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Joins the first three `names`, followed by "and N more" if there are others.
pub fn format_truncated_list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let first_names: Vec<String> =
        names.by_ref().take(3).map(|name| name.as_ref().to_owned()).collect();
    match names.count() {
        0 => first_names.join(", "),
        omitted_count => format!("{} and {omitted_count} more", first_names.join(", ")),
    }
}

/// The [`format_truncated_list`] of `names`, or `None` if there are none.
pub fn format_nonempty_list(names: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let mut names = names.into_iter().peekable();
    names.peek()?;
    Some(format_truncated_list(names))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn list_is_truncated_after_three_names() {
        assert_eq!(format_truncated_list(["a", "b", "c"]), "a, b, c");
        assert_eq!(format_truncated_list(["a", "b", "c", "d", "e"]), "a, b, c and 2 more");
    }
}
