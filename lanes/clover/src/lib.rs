//! Parses Clover XML, as written by PHPUnit, istanbul, gcovr and OpenClover.

use std::borrow::Cow;

use crapgate_sdk::Lane;
use crapgate_sdk::coverage::{
    FileCoverage, FunctionRecord, LineTally, Outcome, Position, Report, Statement, Tally,
};
use crapgate_sdk::report::{BranchCount, Hits, Input, emit, parse_line_number};
use crapgate_sdk::xml::{self, Element, XmlEvent, parse_count, require_attribute};

struct Clover;

crapgate_sdk::export_lane!(Clover);

#[derive(Default)]
struct Parser {
    file: Option<FileCoverage>,
    hits: Hits,
    branches: BranchCount,
}

/// The attributes of a `line` element.
struct Line<'a> {
    number: u32,
    kind: Option<Cow<'a, str>>,
    count: Option<u64>,
    true_count: Option<Cow<'a, str>>,
    false_count: Option<Cow<'a, str>>,
}

impl Lane for Clover {
    const NAME: &str = "clover";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn recognizes(head: &str) -> bool {
        xml::starts_with_elements(head, "coverage", &["project", "testproject"])
    }

    fn parse(input: Input) -> Result<Report, String> {
        let mut parser = Parser::default();
        xml::walk(input, |event| {
            match event {
                XmlEvent::Open(element) => parser.open_element(&element)?,
                XmlEvent::Close("file") => {
                    if let Some(file) = parser.file.take() {
                        emit(&file);
                    }
                }
                XmlEvent::Close(_) | XmlEvent::Text(_) => {}
            }
            Ok(())
        })?;
        Ok(Report {
            branches_measured: parser.branches.listed > 0,
            warnings: parser.branches.warning().into_iter().chain(parser.hits.warning()).collect(),
            ..Report::default()
        })
    }
}

impl Parser {
    fn open_element(&mut self, element: &Element) -> Result<(), String> {
        match element.name() {
            "line" => self.add_line(element)?,
            "file" => {
                let [path, name] = element.attributes(["path", "name"]);
                self.file =
                    Some(FileCoverage::new(require_attribute(&path.or(name), "name")?.into()));
            }
            // Each level repeats this element. The maximum is the total for the project.
            "metrics" => {
                let declared = parse_count(&element.attribute("conditionals")).unwrap_or(0);
                self.branches.declared = self.branches.declared.max(declared.into());
            }
            _ => {}
        }
        Ok(())
    }

    fn add_line(&mut self, element: &Element) -> Result<(), String> {
        let Some(file) = &mut self.file else { return Ok(()) };
        let line = Line::parse(element, &mut self.hits)?;
        match (line.kind.as_deref(), line.count) {
            (Some("method"), _) => file.functions.push(line.to_function_record(element)),
            (Some("cond"), Some(count)) => self.branches.listed += line.add_tally(file, count)?,
            (Some("cond"), None) => {
                self.branches.listed += line.add_outcomes(file, &mut self.hits)?
            }
            (_, count) => {
                let count = count.ok_or("missing attribute `count`")?;
                file.statements.push(Statement::line(line.number, count));
            }
        }
        Ok(())
    }
}

impl<'a> Line<'a> {
    #[inline]
    fn parse(element: &'a Element, hits: &mut Hits) -> Result<Self, String> {
        let [number, kind, count, true_count, false_count] =
            element.attributes(["num", "type", "count", "truecount", "falsecount"]);
        let number = parse_line_number(require_attribute(&number, "num")?)?;
        let count = count.map(|count| hits.parse(&count)).transpose()?;
        Ok(Self { number, kind, count, true_count, false_count })
    }

    fn to_function_record(&self, element: &Element) -> FunctionRecord {
        let [name, signature] = element.attributes(["name", "signature"]);
        let name = name.or(signature).unwrap_or_default().into();
        FunctionRecord::new(name, Position::line(self.number), self.count)
    }

    /// Adds a condition in istanbul's dialect, where `truecount` and `falsecount` are the numbers
    /// of taken and missed outcomes on the line. Returns their sum.
    fn add_tally(&self, file: &mut FileCoverage, count: u64) -> Result<u64, String> {
        let outcomes =
            Tally::from_counts(parse_count(&self.true_count)?, parse_count(&self.false_count)?);
        file.statements.push(Statement::line(self.number, count));
        file.line_tallies.push(LineTally { line: self.number, outcomes });
        Ok(outcomes.total.into())
    }

    /// Adds a condition in OpenClover's dialect, where `truecount` and `falsecount` are the hit
    /// counts of its two outcomes. Returns the number of outcomes.
    fn add_outcomes(&self, file: &mut FileCoverage, hits: &mut Hits) -> Result<u64, String> {
        let counts = [(&self.true_count, "truecount"), (&self.false_count, "falsecount")];
        for (count, name) in counts {
            let taken = hits.parse(require_attribute(count, name)?)? > 0;
            let previous = file.outcomes.last().filter(|last| last.decision.line == self.number);
            let key = previous.map_or(0, |previous| previous.key + 1);
            file.outcomes.push(Outcome::new(Position::line(self.number), key, taken));
        }
        Ok(counts.len() as u64)
    }
}
