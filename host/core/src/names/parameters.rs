//! Splits the text of a parameter list into names and types, heuristically.

/// The languages that write a parameter's type before its name.
const TYPE_FIRST_LANGUAGES: [&str; 6] =
    ["cpp", "csharp", "java", "objectivec", "php", "powershell"];

/// Returns each parameter's name, and its type if `parameter_list` shows one. Default values are
/// dropped.
pub fn parse_parameters<'a>(
    parameter_list: &'a str,
    language: &str,
) -> Vec<(&'a str, Option<String>)> {
    let parse_declaration =
        if TYPE_FIRST_LANGUAGES.contains(&language) { parse_type_first } else { parse_name_first };
    split_at_top_level(parameter_list, ',')
        .into_iter()
        .map(|parameter| split_at_top_level(parameter, '=')[0].trim())
        .filter(|declaration| !declaration.is_empty())
        .map(parse_declaration)
        .collect()
}

/// Splits at the first `:` that is not part of `::`, or else at the first space.
fn parse_name_first(declaration: &str) -> (&str, Option<String>) {
    let colon_offset = declaration.match_indices(':').map(|(offset, _)| offset).find(|&offset| {
        !declaration[..offset].ends_with(':') && !declaration[offset + 1..].starts_with(':')
    });
    match colon_offset.or_else(|| declaration.find(' ')) {
        Some(offset) => {
            (declaration[..offset].trim(), Some(declaration[offset + 1..].trim().into()))
        }
        None => (declaration, None),
    }
}

/// The name is the last identifier, ignoring the suffixes in `int a[4]` and `int (*f)(int)`.
fn parse_type_first(declaration: &str) -> (&str, Option<String>) {
    let mut declarator = declaration.split_once(")(").map_or(declaration, |(prefix, _)| prefix);
    while let Some(unclosed) = declarator.strip_suffix(']')
        && let Some((prefix, _)) = unclosed.rsplit_once('[')
    {
        declarator = prefix;
    }
    let type_prefix = declarator.trim_end_matches(|character: char| {
        character.is_alphanumeric() || matches!(character, '_' | '$')
    });
    let name = &declarator[type_prefix.len()..];
    if name.is_empty() {
        return (declaration, None);
    }
    let type_text = [type_prefix, &declaration[declarator.len()..]].concat();
    let type_text = type_text.trim();
    (name, (!type_text.is_empty()).then(|| type_text.to_owned()))
}

/// Splits `text` at each `separator` that is outside brackets and outside a quoted default value.
fn split_at_top_level(text: &str, separator: char) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut part_start = 0;
    let mut depth = 0u32;
    let mut open_quote = None;
    for (offset, character) in text.char_indices() {
        if let Some(quote) = open_quote {
            if character == quote {
                open_quote = None;
            }
            continue;
        }
        match character {
            // Only a quote after `=` opens a string. The `'` of a Rust lifetime is never closed.
            '"' | '\'' if text[..offset].trim_end().ends_with('=') => open_quote = Some(character),
            '(' | '[' | '{' | '<' => depth = depth.saturating_add(1),
            '=' | '>' if is_part_of_arrow(text, offset) => {}
            ')' | ']' | '}' | '>' => depth = depth.saturating_sub(1),
            _ if character == separator && depth == 0 => {
                parts.push(&text[part_start..offset]);
                part_start = offset + 1;
            }
            _ => {}
        }
    }
    parts.push(&text[part_start..]);
    parts
}

/// Returns true if the character at `offset` is part of `=>`, or is the `>` of `->`.
fn is_part_of_arrow(text: &str, offset: usize) -> bool {
    let (prefix, rest) = text.split_at(offset);
    rest.starts_with("=>") || (rest.starts_with('>') && prefix.ends_with(['=', '-']))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Formats each parameter as `name|type`.
    fn format_parameters(parameter_list: &str, language: &str) -> Vec<String> {
        parse_parameters(parameter_list, language)
            .into_iter()
            .map(|(name, type_text)| format!("{name}|{}", type_text.unwrap_or_default()))
            .collect()
    }

    #[test]
    fn list_is_split_only_outside_brackets_and_quotes() {
        let list = "self, sep=',', m: Map<K, V> = {}, f: (a, b) => c, x: &'a std::Str, n int";
        assert_eq!(
            format_parameters(list, "go"),
            ["self|", "sep|", "m|Map<K, V>", "f|(a, b) => c", "x|&'a std::Str", "n|int"]
        );
        assert_eq!(parse_parameters("", "go"), []);
    }

    #[test]
    fn type_precedes_the_name_in_type_first_languages() {
        let list = "const char *s, Map<K, V> m = {}, int a[4], int (*f)(int, int), ...";
        assert_eq!(
            format_parameters(list, "cpp"),
            ["s|const char *", "m|Map<K, V>", "a|int [4]", "f|int (*)(int, int)", "...|"]
        );
        assert_eq!(format_parameters("[int[]]$a, $b = 1", "powershell"), ["$a|[int[]]", "$b|"]);
    }
}
