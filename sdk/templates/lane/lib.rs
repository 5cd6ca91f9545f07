//! A lane for a toy format: a header line, then `file PATH` for each file, followed by `LINE HITS`
//! for each of its statements. A lane only converts the format; crapgate resolves the paths and
//! assigns the coverage to functions.

use crapgate_sdk::Lane;
use crapgate_sdk::coverage::{FileCoverage, Report, Statement};
use crapgate_sdk::report::{Hits, Input, emit};

const HEADER_LINE: &str = concat!(env!("CARGO_PKG_NAME"), " coverage");

struct Plugin;

crapgate_sdk::export_lane!(Plugin);

impl Lane for Plugin {
    const NAME: &str = env!("CARGO_PKG_NAME");
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn recognizes(head: &str) -> bool {
        head.starts_with(HEADER_LINE)
    }

    fn parse(mut input: Input) -> Result<Report, String> {
        let mut hits = Hits::default();
        let mut file: Option<FileCoverage> = None;
        input.for_each_line(|line| {
            match (line.split_once(' '), &mut file) {
                _ if line.is_empty() || line == HEADER_LINE => {}
                // Emit each file when the next starts, so that memory use stays bounded.
                (Some(("file", path)), _) => {
                    if let Some(previous) = file.replace(FileCoverage::new(path.into())) {
                        emit(&previous);
                    }
                }
                (Some((number, count)), Some(file)) => {
                    let number =
                        number.parse().map_err(|_| format!("`{number}` is not a line number"))?;
                    file.statements.push(Statement::line(number, hits.parse(count)?));
                }
                _ => return Err("expected `file PATH` or `LINE HITS`".into()),
            }
            Ok(())
        })?;
        if let Some(last) = &file {
            emit(last);
        }
        Ok(Report { warnings: hits.warning().into_iter().collect(), ..Report::default() })
    }
}
