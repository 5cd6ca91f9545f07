//! Quotes arguments for a shell, and expands command templates.

pub fn quote_argument(argument: &str) -> String {
    if cfg!(windows) {
        format!("\"{}\"", argument.replace('"', "\"\"").replace('%', "\"^%\""))
    } else {
        shlex::try_quote(&argument.replace('\0', ""))
            .expect("only NUL cannot be quoted")
            .into_owned()
    }
}

/// Quotes `path` for crapgate's command line, after `--` if it starts with `-`.
pub fn quote_path_argument(path: &str) -> String {
    if path.starts_with('-') {
        format!("-- {}", quote_argument(path))
    } else {
        quote_argument(path)
    }
}

/// Prepends `./` to `path` if it starts with `-`, so that no program parses it as a flag.
pub fn to_path_argument(path: &str) -> String {
    if path.starts_with('-') { format!("./{path}") } else { path.into() }
}

/// A placeholder inside a longer quoted string. Quotes added there would be literal text, so the
/// shell would run its value as code.
#[derive(Debug, PartialEq)]
pub struct QuotedPlaceholder {
    pub placeholder: String,
}

/// Replaces each of `placeholders` in `template` with the quoted results of
/// `get_arguments(placeholder, template_text_before_it)`, and drops quotes that enclose exactly one
/// placeholder. It makes one pass, so an argument is never read as a placeholder.
pub fn expand_template(
    template: &str,
    placeholders: &[&str],
    mut get_arguments: impl FnMut(&str, &str) -> Vec<String>,
) -> Result<String, QuotedPlaceholder> {
    let mut command = String::new();
    let mut position = 0;
    while let Some((mut start, placeholder)) = find_placeholder(template, position, placeholders) {
        let mut end = start + placeholder.len();
        let is_enclosed_by = |quote| {
            template[position..start].ends_with(quote) && template[end..].starts_with(quote)
        };
        if is_enclosed_by('"') || is_enclosed_by('\'') {
            start -= 1;
            end += 1;
        }
        let preceding = &template[..start];
        if ends_inside_quotes(preceding) {
            return Err(QuotedPlaceholder { placeholder: placeholder.into() });
        }
        let arguments = get_arguments(placeholder, preceding);
        command += &template[position..start];
        command += &arguments
            .iter()
            .map(|argument| quote_argument(argument))
            .collect::<Vec<_>>()
            .join(" ");
        position = end;
    }
    Ok(command + &template[position..])
}

/// `cmd.exe` has only double quotes, and no backslash escapes.
fn ends_inside_quotes(command: &str) -> bool {
    if cfg!(windows) {
        command.matches('"').count() % 2 == 1
    } else {
        shlex::split(command).is_none()
    }
}

/// The first placeholder at or after the byte offset `from`, with its offset.
fn find_placeholder<'a>(
    template: &str,
    from: usize,
    placeholders: &[&'a str],
) -> Option<(usize, &'a str)> {
    placeholders.iter().filter_map(|&name| Some((from + template[from..].find(name)?, name))).min()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn expand_sample(template: &str) -> Result<String, QuotedPlaceholder> {
        expand_template(template, &["{tests}", "{files}"], |placeholder, _| match placeholder {
            "{tests}" => vec!["a b".into(), "{files}".into()],
            _ => vec!["$(x).py".into()],
        })
    }

    #[test]
    fn arguments_are_quoted_and_never_expanded_again() {
        assert_eq!(expand_sample("run {tests} {files}").unwrap(), "run 'a b' '{files}' '$(x).py'");
    }

    #[test]
    fn quotes_around_exactly_one_placeholder_are_dropped() {
        assert_eq!(expand_sample("run \"{files}\" '{files}'").unwrap(), "run '$(x).py' '$(x).py'");
    }

    #[test]
    fn a_placeholder_inside_a_longer_quoted_string_is_rejected() {
        for template in
            ["sh -c 'run {tests}'", "sh -c \"run '{tests}'\"", "run 'a'{tests}'b' \"{tests} \""]
        {
            assert_eq!(expand_sample(template).unwrap_err().placeholder, "{tests}", "{template}");
        }
    }
}
