// Parses lcov tracefiles, as written by lcov, gcovr, llvm-cov, coverage.py and istanbul.

mod section;

use crapgate_sdk::Lane;
use crapgate_sdk::coverage::Report;
use crapgate_sdk::report::{Hits, Input, emit, split_at_first};
use section::Section;

struct Lcov;

crapgate_sdk::export_lane!(Lcov);

#[derive(Default)]
struct Parser {
    open_section: Option<Section>,
    hits: Hits,
    has_branches: bool,
    has_line_zero_branches: bool,
    repeats_instantiations: bool,
}

impl Lane for Lcov {
    const NAME: &str = "lcov";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn recognizes(head: &str) -> bool {
        let first_line =
            head.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
        first_line.is_some_and(|line| line.starts_with("TN:") || line.starts_with("SF:"))
    }

    fn parse(mut input: Input) -> Result<Report, String> {
        let mut parser = Parser::default();
        input.for_each_line(|line| parser.parse_line(line))?;
        parser.finish()
    }
}

impl Parser {
    #[inline]
    fn parse_line(&mut self, line: &str) -> Result<(), String> {
        match split_at_first(line, b':') {
            Some((tag, fields)) => return self.parse_record(tag, fields),
            None if line == "end_of_record" => self.end_section(),
            None if line.is_empty() || line.starts_with('#') => {}
            None => {
                return Err("expected an lcov record: the file is corrupt or truncated".into());
            }
        }
        Ok(())
    }

    #[inline]
    fn parse_record(&mut self, tag: &str, fields: &str) -> Result<(), String> {
        match (tag, &mut self.open_section) {
            ("SF", Some(section)) => return Err(format_unterminated_error(section)),
            ("SF", None) => self.open_section = Some(Section::new(fields)),
            (_, Some(section)) => section
                .add_record(tag, fields, &mut self.hits)
                .map_err(|error| format!("{tag} record: {error}"))?,
            ("DA" | "BRDA", None) => return Err(format!("{tag} record outside any SF section")),
            _ => {}
        }
        Ok(())
    }

    fn end_section(&mut self) {
        let Some(section) = self.open_section.take() else { return };
        self.has_line_zero_branches |= section.has_line_zero_branches;
        self.repeats_instantiations |= section.repeats_instantiations();
        let file = section.finish();
        self.has_branches |= !file.outcomes.is_empty();
        emit(&file);
    }

    fn finish(self) -> Result<Report, String> {
        if let Some(section) = &self.open_section {
            return Err(format_unterminated_error(section));
        }
        let mut report = Report { branches_measured: self.has_branches, ..Report::default() };
        if self.has_line_zero_branches {
            report.warnings.push("the report's branches are recorded at their destination lines, as old versions of coverage.py write them; use coverage.py's JSON report, which is exact".into());
        }
        if self.repeats_instantiations {
            report.warnings.push("the report counts a template's branches once for each instantiation, as llvm-cov does in lcov output; use llvm-cov's JSON export, which merges them".into());
        }
        report.warnings.extend(self.hits.warning());
        Ok(report)
    }
}

fn format_unterminated_error(section: &Section) -> String {
    format!("the section of {} has no end_of_record: the file is truncated", section.path())
}
