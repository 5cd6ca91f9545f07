//! Splits a shell script into the simple commands that it runs, without running it. Parsing stops
//! at the first construct whose effect is known only at run time.

use std::collections::BTreeMap;

use crapgate_core::paths::{file_name, is_absolute, join, normalize};

/// Keywords and wrappers that can precede a command.
const COMMAND_PREFIXES: &str = "! { call do elif else env exec if then time until while";
/// Commands of sh and cmd.exe that start no program.
const BUILTINS: &str = ": [ [[ } break cls continue copy del done echo exit false fi for md mkdir \
    printf pwd rd read rem return rmdir set shift test trap true type ulimit umask unset wait";
/// Commands that can change the meaning of the commands after them.
const DYNAMIC_COMMANDS: &str = ". alias case command eval function popd pushd source";
/// The shells whose `-c` argument is parsed as a script.
const SHELLS: [&str; 4] = ["sh", "bash", "dash", "zsh"];

pub struct SimpleCommand {
    /// The program, then its arguments, without redirections. Never empty.
    pub argv: Vec<String>,
    /// Relative to the project root.
    pub working_directory: String,
    /// The variables that the script sets for this command.
    pub variables: BTreeMap<String, String>,
}

/// Why the rest of a script was not parsed.
#[derive(Debug, PartialEq)]
pub enum ParseStop {
    UnclosedQuote,
    /// The effect of this token is known only at run time.
    DynamicToken(String),
}

pub struct Script {
    /// The commands before `stop`, in order.
    pub commands: Vec<SimpleCommand>,
    /// `None` if the whole script was parsed.
    pub stop: Option<ParseStop>,
}

/// The state that a command inherits from the commands before it.
#[derive(Clone)]
struct ShellState {
    working_directory: String,
    variables: BTreeMap<String, String>,
}

/// `working_directory`, in which the script starts, is relative to the project root.
pub fn parse_script(text: &str, working_directory: &str) -> Script {
    // On Windows, `\` separates directories and escapes nothing.
    let text = if cfg!(windows) { text.replace('\\', "/") } else { text.into() };
    let state =
        ShellState { working_directory: working_directory.into(), variables: BTreeMap::new() };
    let mut commands = Vec::new();
    let stop = parse_commands(&text, state, &mut commands).err();
    Script { commands, stop }
}

fn parse_commands(
    text: &str,
    mut state: ShellState,
    commands: &mut Vec<SimpleCommand>,
) -> Result<(), ParseStop> {
    for segment in split_at_separators(text) {
        let tokens = shlex::split(segment).ok_or(ParseStop::UnclosedQuote)?;
        parse_command(tokens, &mut state, commands)?;
        // The lines of a here-document are not commands, and a shell function is not a program.
        if let Some(token) = ["<<", "()"].into_iter().find(|token| segment.contains(token)) {
            return Err(ParseStop::DynamicToken(token.into()));
        }
    }
    Ok(())
}

/// Applies one command to `state`, or appends it to `commands` if it starts a program.
fn parse_command(
    tokens: Vec<String>,
    state: &mut ShellState,
    commands: &mut Vec<SimpleCommand>,
) -> Result<(), ParseStop> {
    let (assignments, argv) = split_assignments(remove_redirections(tokens));
    let command_state = state.with_variables(assignments)?;
    match &argv[..] {
        [] => *state = command_state,
        [program, rest @ ..] if program == "export" => {
            return parse_command(rest.to_vec(), state, commands);
        }
        [program, rest @ ..] if program == "cd" => return state.change_directory(rest),
        [program, ..] if is_in_list(program, DYNAMIC_COMMANDS) || !is_literal(program) => {
            return Err(ParseStop::DynamicToken(program.clone()));
        }
        [program, ..] if is_in_list(program, BUILTINS) => {}
        [program, flag, script, ..] if flag == "-c" && SHELLS.contains(&file_name(program)) => {
            return parse_commands(script, command_state, commands);
        }
        _ => commands.push(SimpleCommand {
            argv,
            working_directory: command_state.working_directory,
            variables: command_state.variables,
        }),
    }
    Ok(())
}

impl ShellState {
    /// Fails if `PATH` is set to a value that needs expansion, since programs cannot be found then.
    fn with_variables(&self, assignments: BTreeMap<String, String>) -> Result<Self, ParseStop> {
        if assignments.get("PATH").is_some_and(|path| path.contains(['$', '%'])) {
            return Err(ParseStop::DynamicToken("PATH=".into()));
        }
        let mut state = self.clone();
        state.variables.extend(assignments);
        Ok(state)
    }

    /// Fails unless `arguments` is one literal relative path.
    fn change_directory(&mut self, arguments: &[String]) -> Result<(), ParseStop> {
        match arguments {
            [path] if is_literal(path) && !is_absolute(path) => {
                self.working_directory =
                    normalize(&join(&self.working_directory, &normalize(path)));
                Ok(())
            }
            _ => Err(ParseStop::DynamicToken("cd".into())),
        }
    }
}

/// Whether `token` is an item of the space-separated `list`.
pub fn is_in_list(token: &str, list: &str) -> bool {
    list.split(' ').any(|item| item == token)
}

/// Whether `token` is not a flag, and contains nothing that the shell expands.
fn is_literal(token: &str) -> bool {
    !token.contains(['$', '`', '%', '~', '*', '(', ')']) && !token.starts_with('-')
}

fn parse_assignment(token: &str) -> Option<(String, String)> {
    let (name, value) = token.split_once('=')?;
    let is_identifier =
        name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    is_identifier.then(|| (name.into(), value.into()))
}

/// Splits `tokens` into the leading variable assignments and the command's `argv`. Drops
/// [`COMMAND_PREFIXES`].
fn split_assignments(tokens: Vec<String>) -> (BTreeMap<String, String>, Vec<String>) {
    let mut assignments = BTreeMap::new();
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.peek() {
        if let Some((name, value)) = parse_assignment(token) {
            assignments.insert(name, value);
        } else if !is_in_list(token, COMMAND_PREFIXES) {
            break;
        }
        tokens.next();
    }
    // After `name=$(program`, the remaining tokens are part of the value and not a command.
    if assignments.values().any(|value| value.contains("$(") || value.contains('`')) {
        return (assignments, Vec::new());
    }
    (assignments, tokens.collect())
}

fn remove_redirections(tokens: Vec<String>) -> Vec<String> {
    let mut tokens = tokens.into_iter();
    let mut remaining = Vec::new();
    while let Some(token) = tokens.next() {
        let operator = token.trim_start_matches(['0', '1', '2', '&']);
        if !operator.starts_with(['<', '>']) {
            remaining.push(token);
        } else if operator.trim_matches(['<', '>']).is_empty() {
            // The redirection's target is the next token.
            tokens.next();
        }
    }
    remaining
}

/// Tracks quotes, escapes, comments and parentheses, to find the characters that end a command.
#[derive(Default)]
struct SeparatorScanner {
    open_quote: Option<char>,
    parenthesis_depth: usize,
    is_escaped: bool,
    is_in_comment: bool,
    previous: Option<char>,
}

impl SeparatorScanner {
    /// Consumes `character`, which `next` follows. Returns whether it ends a command.
    fn consume_character(&mut self, character: char, next: Option<char>) -> bool {
        let previous = self.previous.replace(character);
        if self.consume_literal(character) {
            return false;
        }
        match character {
            '\'' | '"' | '`' => self.open_quote = Some(character),
            '#' => self.is_in_comment = previous.is_none_or(char::is_whitespace),
            '(' => self.parenthesis_depth += 1,
            ')' => self.parenthesis_depth = self.parenthesis_depth.saturating_sub(1),
            _ => {}
        }
        let is_redirection =
            character == '&' && (matches!(previous, Some('<' | '>')) || next == Some('>'));
        self.parenthesis_depth == 0 && ";&|\n".contains(character) && !is_redirection
    }

    /// Returns whether `character` is escaped, quoted or in a comment, and updates those states.
    fn consume_literal(&mut self, character: char) -> bool {
        if self.is_in_comment {
            self.is_in_comment = character != '\n';
            return self.is_in_comment;
        }
        if std::mem::take(&mut self.is_escaped) {
            return true;
        }
        self.is_escaped = character == '\\' && self.open_quote != Some('\'');
        let is_quoted = self.open_quote.is_some();
        if self.open_quote == Some(character) {
            self.open_quote = None;
        }
        is_quoted
    }
}

/// Splits `text` at each unquoted `;`, `&`, `|` and newline. `&&` and `||` leave an empty segment.
fn split_at_separators(text: &str) -> Vec<&str> {
    let mut scanner = SeparatorScanner::default();
    let mut segments = Vec::new();
    let mut segment_start = 0;
    for (offset, character) in text.char_indices() {
        let next_offset = offset + character.len_utf8();
        if scanner.consume_character(character, text[next_offset..].chars().next()) {
            segments.push(&text[segment_start..offset]);
            segment_start = next_offset;
        }
    }
    segments.push(&text[segment_start..]);
    segments
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn list_commands(text: &str) -> Vec<String> {
        parse_script(text, "").commands.iter().map(|command| command.argv.join(" ")).collect()
    }

    #[test]
    fn commands_are_split_at_unquoted_separators() {
        assert_eq!(list_commands("a 1 && b | c; d\ne &"), ["a 1", "b", "c", "d", "e"]);
        assert_eq!(list_commands(r#"a 'b; c' "d | e" \; f"#), ["a b; c d | e ; f"]);
        assert_eq!(list_commands("# it's a comment; b\na"), ["a"]);
    }

    #[test]
    fn keywords_builtins_and_redirections_are_dropped() {
        assert_eq!(list_commands("if a 2>&1 > log; then echo b; time c &>log; fi"), ["a", "c"]);
        assert_eq!(list_commands("x=$(a | b); c"), ["c"]);
    }

    #[test]
    fn a_command_inherits_the_directory_and_the_exported_variables() {
        let script = parse_script("export A=1; cd ../lib && B=2 a; b", "packages/app");
        let [first, second] = &script.commands[..] else { panic!("expected two commands") };
        assert_eq!(first.working_directory, "packages/lib");
        assert_eq!(Vec::from_iter(first.variables.keys()), ["A", "B"]);
        assert_eq!(Vec::from_iter(second.variables.keys()), ["A"]);
    }

    #[test]
    fn a_nested_shell_does_not_change_the_outer_directory() {
        let script = parse_script("bash -c 'cd app; a'; b", "");
        let directories = script.commands.iter().map(|command| &command.working_directory);
        assert_eq!(Vec::from_iter(directories), ["app", ""]);
    }

    #[test]
    fn parsing_stops_at_a_token_that_is_known_only_at_run_time() {
        for (text, token) in [
            ("a; . ./env; b", "."),
            ("a; $RUNNER; b", "$RUNNER"),
            ("a; PATH=bin:$PATH b", "PATH="),
            ("a; cd /tmp; b", "cd"),
            ("a <<END\nb\nEND", "<<"),
        ] {
            assert_eq!(list_commands(text), ["a"], "{text}");
            assert_eq!(parse_script(text, "").stop, Some(ParseStop::DynamicToken(token.into())));
        }
    }

    #[test]
    fn parsing_stops_at_an_unclosed_quote() {
        assert_eq!(parse_script("a \"b", "").stop, Some(ParseStop::UnclosedQuote));
        assert_eq!(parse_script("a \"b\"", "").stop, None);
    }
}
