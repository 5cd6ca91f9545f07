//! Parses the bytes of a config file, with errors that name the line.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::schema::{TomlError, TomlErrorKind, deserialize_toml};
use super::tables::Config;
use crate::error::{ConfigProblem, Error, Result};
use crate::util::text::{DecodedSource, find_close_match};

const MAX_EXCERPT_CHARS: usize = 200;

impl Config {
    /// Checks the syntax, keys and types. [`Config::validate`] checks the values.
    pub fn parse(file_name: &str, bytes: &[u8]) -> Result<Self> {
        let DecodedSource { text, has_invalid_bytes, .. } = DecodedSource::new(bytes);
        let config = deserialize_toml(&text)
            .map_err(|error| create_parse_error(file_name, &text, &error))?;
        // An invalid byte in a comment is harmless. Elsewhere it would change a path or a command.
        if has_invalid_bytes
            && let Ok(document) = DeTable::parse(&text)
            && let Some(offset) = find_replacement_in_table(&text, document.get_ref())
        {
            let line = get_line_number(&text, offset);
            return Err(Error::config(format!(
                "{file_name}, line {line}: invalid UTF-8; save the file as UTF-8"
            )));
        }
        Ok(config)
    }

    /// For the config of an earlier commit, which nobody can repair: an invalid byte becomes U+FFFD.
    /// Returns `None` if it does not parse.
    pub fn parse_historical(bytes: &[u8]) -> Option<Self> {
        deserialize_toml(&DecodedSource::new(bytes).text).ok()
    }
}

fn create_parse_error(file_name: &str, text: &str, toml_error: &TomlError) -> Error {
    let line_number = get_line_number(text, toml_error.offset);
    let mut error = Error::config(format!("{file_name}, line {line_number}: {}", toml_error.kind));
    if let Some(line) = text.lines().nth(line_number - 1) {
        error.excerpt.push(line.chars().take(MAX_EXCERPT_CHARS).collect());
    }
    let TomlErrorKind::UnknownKey { key, valid_keys } = &toml_error.kind else { return error };
    // The message lists `valid_keys` unless it suggests a close match.
    let choices: Vec<&str> = valid_keys.iter().map(String::as_str).collect();
    let unlisted_keys = match find_close_match(key, &choices) {
        Some(_) => valid_keys.as_slice().into(),
        None => Box::default(),
    };
    error.with_problem(ConfigProblem::UnknownKey { unlisted_keys })
}

/// The 1-based line of the byte at `offset`.
fn get_line_number(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

/// The offset in `text` of the first U+FFFD in a key or a string of `table`.
fn find_replacement_in_table(text: &str, table: &DeTable) -> Option<usize> {
    let offsets = table.iter().filter_map(|(key, value)| {
        if key.get_ref().contains(char::REPLACEMENT_CHARACTER) {
            Some(key.span().start)
        } else {
            find_replacement_in_value(text, value)
        }
    });
    offsets.min()
}

fn find_replacement_in_value(text: &str, value: &Spanned<DeValue>) -> Option<usize> {
    match value.get_ref() {
        DeValue::String(_) => {
            Some(value.span().start + text.get(value.span())?.find(char::REPLACEMENT_CHARACTER)?)
        }
        DeValue::Array(items) => {
            items.iter().find_map(|item| find_replacement_in_value(text, item))
        }
        DeValue::Table(table) => find_replacement_in_table(text, table),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCOPE: &str = "[[scope]]\nname = 'app'\npaths = ['app']\nlanguages = ['python']\n";
    const LANE: &str = "[[lane]]\nname = 'unit'\ncommand = 'true'\nscopes = []\n";

    fn parse_invalid(text: impl AsRef<[u8]>) -> Error {
        Config::parse("c.toml", text.as_ref()).unwrap_err()
    }

    #[test]
    fn crapkit_table_and_single_artifact_are_accepted() {
        let text = format!("[crapkit]\ntarget = 9\n{SCOPE}{LANE}artifact = 'a'");
        let config = Config::parse("c.toml", text.as_bytes()).unwrap();
        assert_eq!(config.get_ceiling(&config.scopes[0]), 9);
        assert_eq!(config.lanes[0].artifacts, ["a"]);
    }

    #[test]
    fn error_names_line_and_cause() {
        let cases = [
            ("[crapkit]\ntagret = 5".into(), "2: unknown key `tagret`; did you mean `target`?"),
            (format!("{SCOPE}[excludes]"), "5: unknown key `excludes`; did you mean `exclude`?"),
            (SCOPE.replace("name", "nmae"), "2: unknown key `nmae`; did you mean `name`?"),
            (
                "[exclude]\nzzz = 1".into(),
                "2: unknown key `zzz`; the choices are globs, max_file_bytes",
            ),
            (
                "[crapgate]\n[crapkit]".into(),
                "2: [crapgate] and [crapkit] are one table; keep one of them",
            ),
            (format!("{SCOPE}{LANE}"), "5: this table needs the key `artifact`; add it"),
            (
                format!("{SCOPE}target = 0"),
                "5: invalid value: integer `0`; write a whole number, 1 or more",
            ),
            (
                format!("{SCOPE}target = 6.0"),
                "5: invalid value: float `6.0`; write a whole number, 1 or more",
            ),
            (
                SCOPE.replace("['app']", "'app'"),
                "3: invalid value: string \"app\"; write a list in square brackets",
            ),
            (
                format!("{LANE}artifact = [1]"),
                "5: invalid value: array; write a string or a list of strings",
            ),
            (
                format!("{LANE}artifact = ['a']\nenv.A = 1"),
                "6: invalid value: integer `1`; write a string in quotes",
            ),
            (
                "[crapgate]\nextra_gates = ['dedcode']".into(),
                "2: unknown value `dedcode`; did you mean `deadcode`?",
            ),
        ];
        for (text, expected) in cases {
            assert_eq!(parse_invalid(text).message, format!("c.toml, line {expected}"));
        }
    }

    #[test]
    fn syntax_error_quotes_line() {
        let error = parse_invalid(format!("{SCOPE}[crapgate\n"));
        assert!(error.message.starts_with("c.toml, line 5: "), "{error}");
        assert_eq!(error.excerpt, ["[crapgate"]);
        assert_eq!(error.config_problem, None);
    }

    #[test]
    fn unknown_key_problem_has_keys_that_message_omits() {
        for (key, expected_keys) in [("glob", &["globs", "max_file_bytes"][..]), ("zzz", &[])] {
            let unlisted_keys = expected_keys.iter().map(ToString::to_string).collect();
            let problem = parse_invalid(format!("[exclude]\n{key} = 1")).config_problem.unwrap();
            assert_eq!(*problem, ConfigProblem::UnknownKey { unlisted_keys });
        }
    }

    #[test]
    fn invalid_byte_in_comment_is_ignored() {
        assert!(Config::parse("c.toml", b"# \xe9\n[crapgate]\ntarget = 5 # \xe9\n").is_ok());
    }

    #[test]
    fn invalid_byte_in_key_or_value_is_rejected_with_its_line() {
        for bytes in [
            &b"[crapgate]\ntarget = 5 # \xe9\nnotes = ['\xe9']"[..],
            b"[crapgate]\nalert_command = \"\"\"\n# \xe9\n\"\"\"",
            b"[crapgate.scoped_tests]\n\n'\xe9' = 'true'",
        ] {
            assert_eq!(
                parse_invalid(bytes).message,
                "c.toml, line 3: invalid UTF-8; save the file as UTF-8"
            );
        }
    }
}
