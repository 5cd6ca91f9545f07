// Parses the profile of `go test -coverprofile`, which has one line for each block of statements.

use crapgate_sdk::Lane;
use crapgate_sdk::coverage::{PathKind, Position, Report, Statement};
use crapgate_sdk::report::{FileBatch, Hits, Input};

struct CoverProfile;

crapgate_sdk::export_lane!(CoverProfile);

impl Lane for CoverProfile {
    const NAME: &str = "coverprofile";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn recognizes(head: &str) -> bool {
        head.trim_start().lines().next().is_some_and(|line| is_mode_line(line.trim_end()))
    }

    fn parse(mut input: Input) -> Result<Report, String> {
        let mut hits = Hits::default();
        let mut batch = FileBatch::default();
        input.for_each_line(|line| {
            if line.is_empty() || is_mode_line(line) {
                return Ok(());
            }
            let (path, block, count) = parse_block(line).ok_or(
                "expected a block like `file.go:1.2,3.4 5 6`: the file is corrupt or truncated",
            )?;
            let statement = Statement { hits: hits.parse(count)?, ..block };
            batch.select_file(path).statements.push(statement);
            Ok(())
        })?;
        batch.finish();
        Ok(Report {
            path_kind: PathKind::Import("go.mod".into()),
            warnings: hits.warning().into_iter().collect(),
            ..Report::default()
        })
    }

    /// Returns the name after `module` in a `go.mod`. It may be quoted, or in parentheses on a
    /// separate line.
    fn declared_prefix(head: &str) -> Option<String> {
        let lines = head.lines().map(|line| line.split("//").next().unwrap_or(line));
        let mut tokens = lines
            .flat_map(|line| line.split([' ', '\t', '(', ')', '"', '`']))
            .filter(|token| !token.is_empty());
        tokens.find(|&token| token == "module")?;
        tokens.next().map(String::from)
    }
}

fn is_mode_line(line: &str) -> bool {
    line.strip_prefix("mode:")
        .is_some_and(|mode| matches!(mode.trim_start(), "set" | "count" | "atomic"))
}

/// Parses `line` into its path, its block with `hits` set to 0, and the text of its hit count. The
/// path ends at the last colon, since it may contain colons and spaces.
fn parse_block(line: &str) -> Option<(&str, Statement, &str)> {
    let (path, rest) = line.rsplit_once(':')?;
    let mut fields = rest.split_ascii_whitespace();
    let (start, end) = fields.next()?.split_once(',')?;
    let weight = fields.next()?.parse().ok()?;
    let count = fields.next()?;
    if fields.next().is_some() {
        return None;
    }
    let block = Statement {
        weight,
        ..Statement::from_span(parse_position(start)?, Some(parse_position(end)?), 0)
    };
    // For code outside every module, Go writes `_` followed by the absolute path.
    let path = path.strip_prefix('_').filter(|rest| rest.starts_with('/')).unwrap_or(path);
    Some((path, block, count))
}

fn parse_position(text: &str) -> Option<Position> {
    let (line, column) = text.split_once('.')?;
    Some(Position::from_one_based(line.parse().ok()?, column.parse().ok()?))
}
