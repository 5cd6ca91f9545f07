//! Parses Cobertura XML, as written by coverage.py, gcovr, istanbul, PHPUnit and coverlet.

use crapgate_sdk::Lane;
use crapgate_sdk::coverage::{
    FileCoverage, FunctionRecord, LineTally, Position, Report, Statement, Tally,
};
use crapgate_sdk::report::{BranchCount, Hits, Input, emit, parse_line_number};
use crapgate_sdk::xml::{self, Element, XmlEvent, parse_count, require_attribute};

struct Cobertura;

crapgate_sdk::export_lane!(Cobertura);

#[derive(Default)]
struct Parser {
    version: Option<String>,
    roots: Vec<String>,
    /// The text so far of the open `source` element.
    source: Option<String>,
    class: Option<Class>,
    hits: Hits,
    branches: BranchCount,
}

struct Class {
    file: FileCoverage,
    /// The lines inside `method` elements, used only if the class lists none. They repeat the
    /// class's lines, and are grouped incorrectly around a lambda.
    method_lines: Vec<Line>,
    method: Option<Method>,
}

/// The dialect of the open `method` element.
enum Method {
    /// Its `line` children are the method's statements.
    WithLines,
    /// istanbul's dialect: the element has a `hits` attribute, and its only `line` is the
    /// declaration.
    WithHits { name: String, hits: u64 },
}

struct Line {
    number: u32,
    hits: u64,
    outcomes: Option<Tally>,
}

impl Lane for Cobertura {
    const NAME: &str = "cobertura";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn recognizes(head: &str) -> bool {
        xml::starts_with_elements(head, "coverage", &["sources", "packages"])
    }

    fn parse(input: Input) -> Result<Report, String> {
        let mut parser = Parser::default();
        xml::walk(input, |event| {
            match event {
                XmlEvent::Open(element) => parser.open_element(&element)?,
                XmlEvent::Text(text) => {
                    if let Some(root) = &mut parser.source {
                        root.push_str(text);
                    }
                }
                XmlEvent::Close(name) => parser.close_element(name),
            }
            Ok(())
        })?;
        Ok(Report {
            producer: parser.version,
            roots: parser.roots,
            branches_measured: parser.branches.listed > 0,
            warnings: parser.branches.warning().into_iter().chain(parser.hits.warning()).collect(),
            ..Report::default()
        })
    }
}

impl Parser {
    fn open_element(&mut self, element: &Element) -> Result<(), String> {
        match (element.name(), &mut self.class) {
            ("line", Some(class)) => class.add_line(Line::parse(element, &mut self.hits)?),
            ("method", Some(class)) => {
                class.method = Some(match element.attributes(["name", "hits"]) {
                    [Some(name), Some(hits)] => {
                        Method::WithHits { name: name.into(), hits: self.hits.parse(&hits)? }
                    }
                    _ => Method::WithLines,
                });
            }
            ("class", _) => {
                let path = require_attribute(&element.attribute("filename"), "filename")?.into();
                let file = FileCoverage::new(path);
                self.class = Some(Class { file, method_lines: Vec::new(), method: None });
            }
            ("source", _) => self.source = Some(String::new()),
            ("coverage", _) => {
                self.version = element.attribute("version").map(String::from);
                let declared = parse_count(&element.attribute("branches-valid")).unwrap_or(0);
                self.branches.declared += u64::from(declared);
            }
            _ => {}
        }
        Ok(())
    }

    fn close_element(&mut self, name: &str) {
        match name {
            "method" => {
                if let Some(class) = &mut self.class {
                    class.method = None;
                }
            }
            "class" => {
                let Some(file) = self.class.take().map(Class::finish) else { return };
                let totals = file.line_tallies.iter().map(|line| u64::from(line.outcomes.total));
                self.branches.listed += totals.sum::<u64>();
                emit(&file);
            }
            "source" => {
                if let Some(root) = self.source.take() {
                    self.roots.push(root.trim().into());
                }
            }
            _ => {}
        }
    }
}

impl Class {
    fn add_line(&mut self, line: Line) {
        match &self.method {
            None => line.add_to(&mut self.file),
            Some(Method::WithLines) => self.method_lines.push(line),
            Some(Method::WithHits { name, hits }) => {
                let start = Position::line(line.number);
                self.file.functions.push(FunctionRecord::new(name.clone(), start, Some(*hits)));
                self.method = Some(Method::WithLines);
            }
        }
    }

    fn finish(mut self) -> FileCoverage {
        if self.file.statements.is_empty() {
            for line in self.method_lines {
                line.add_to(&mut self.file);
            }
        }
        self.file
    }
}

impl Line {
    fn parse(element: &Element, hits: &mut Hits) -> Result<Self, String> {
        let [number, count, branch, conditions] =
            element.attributes(["number", "hits", "branch", "condition-coverage"]);
        let is_not_branch = branch.is_some_and(|branch| branch.eq_ignore_ascii_case("false"));
        let number = parse_line_number(require_attribute(&number, "number")?)?;
        let hits = hits.parse(require_attribute(&count, "hits")?)?;
        let outcomes = match conditions {
            Some(text) if !is_not_branch => {
                Some(parse_condition_coverage(&text).ok_or_else(|| {
                    format!("`condition-coverage` is `{text}`; expected a value like `50% (1/2)`")
                })?)
            }
            _ => None,
        };
        Ok(Self { number, hits, outcomes })
    }

    fn add_to(self, file: &mut FileCoverage) {
        let line = self.number;
        file.statements.push(Statement::line(line, self.hits));
        if let Some(outcomes) = self.outcomes {
            file.line_tallies.push(LineTally { line, outcomes });
        }
    }
}

/// Parses the fraction in a value like `50% (1/2)`. Returns `None` if it is malformed or above 1.
fn parse_condition_coverage(text: &str) -> Option<Tally> {
    let (_, rest) = text.split_once('(')?;
    let (fraction, _) = rest.split_once(')')?;
    let (covered, total) = fraction.split_once('/')?;
    let covered = covered.trim().parse().ok()?;
    let total = total.trim().parse().ok()?;
    (covered <= total).then_some(Tally { covered, total })
}
