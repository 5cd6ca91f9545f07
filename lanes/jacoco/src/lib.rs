//! Parses JaCoCo XML, which Kover also writes. A `class` element has the counters of its methods
//! and a `sourcefile` element has the lines; the host merges the two by path.

mod package;

use crapgate_sdk::Lane;
use crapgate_sdk::coverage::{
    FileCoverage, FunctionRecord, LineTally, PathKind, Position, Report, Statement, Tally,
};
use crapgate_sdk::report::{Input, emit, parse_line_number};
use crapgate_sdk::xml::{self, Element, XmlEvent, parse_count, require_attribute};

struct JaCoCo;

crapgate_sdk::export_lane!(JaCoCo);

#[derive(Default)]
struct Parser {
    package: String,
    class: String,
    file: Option<FileCoverage>,
    method: Option<FunctionRecord>,
    has_method_without_line: bool,
}

impl Lane for JaCoCo {
    const NAME: &str = "jacoco";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn recognizes(head: &str) -> bool {
        xml::starts_with_elements(head, "report", &["sessioninfo", "group", "package", "counter"])
    }

    fn parse(input: Input) -> Result<Report, String> {
        let mut parser = Parser::default();
        xml::walk(input, |event| {
            match event {
                XmlEvent::Open(element) => parser.open_element(&element)?,
                XmlEvent::Close(name) => parser.close_element(name),
                XmlEvent::Text(_) => {}
            }
            Ok(())
        })?;
        let mut warnings = Vec::new();
        if parser.has_method_without_line {
            warnings.push("some methods have no line number, so they score as untested; compile with debug information (javac -g)".into());
        }
        Ok(Report {
            path_kind: PathKind::Package,
            branches_measured: true,
            warnings,
            ..Report::default()
        })
    }

    fn declared_prefix(head: &str) -> Option<String> {
        Some(package::parse_declared_package(head))
    }
}

impl Parser {
    fn open_element(&mut self, element: &Element) -> Result<(), String> {
        match element.name() {
            "line" => self.add_line(element)?,
            "counter" => self.add_counter(element)?,
            "method" => self.method = self.parse_method(element)?,
            "package" | "class" | "sourcefile" => self.open_container(element)?,
            _ => {}
        }
        Ok(())
    }

    /// Opens a `package`, `class` or `sourcefile`, which determines the path of the methods and
    /// lines inside it.
    fn open_container(&mut self, element: &Element) -> Result<(), String> {
        let name = require_attribute(&element.attribute("name"), "name")?.to_owned();
        match element.name() {
            "package" => self.package = name,
            "class" => {
                self.class = name;
                self.file = element.attribute("sourcefilename").map(|name| self.create_file(&name));
            }
            _ => self.file = Some(self.create_file(&name)),
        }
        Ok(())
    }

    fn close_element(&mut self, name: &str) {
        match (name, &mut self.file) {
            ("method", Some(file)) => file.functions.extend(self.method.take()),
            ("method", None) => self.method = None,
            ("class" | "sourcefile", Some(file)) => {
                emit(file);
                self.file = None;
            }
            _ => {}
        }
    }

    fn create_file(&self, name: &str) -> FileCoverage {
        let separator = if self.package.is_empty() { "" } else { "/" };
        FileCoverage::new([&self.package, separator, name].concat())
    }

    fn parse_method(&mut self, element: &Element) -> Result<Option<FunctionRecord>, String> {
        let [name, line] = element.attributes(["name", "line"]);
        let name = match require_attribute(&name, "name")? {
            "<init>" => extract_simple_name(&self.class),
            "<clinit>" => "",
            name => name,
        };
        // A static initializer or the constructor of an anonymous class matches no function in the
        // source.
        if name.is_empty() {
            return Ok(None);
        }
        let Some(line) = line else {
            self.has_method_without_line = true;
            return Ok(None);
        };
        Ok(Some(FunctionRecord::new(name.into(), Position::line(parse_line_number(&line)?), None)))
    }

    fn add_counter(&mut self, element: &Element) -> Result<(), String> {
        let Some(method) = &mut self.method else { return Ok(()) };
        let [kind, covered, missed] = element.attributes(["type", "covered", "missed"]);
        let tally = Tally::from_counts(parse_count(&covered)?, parse_count(&missed)?);
        match kind.as_deref() {
            Some("BRANCH") => method.outcomes = Some(tally),
            Some("LINE") => method.statements = Some(tally),
            Some("METHOD") => method.hits = Some(tally.covered.into()),
            _ => {}
        }
        Ok(())
    }

    fn add_line(&mut self, element: &Element) -> Result<(), String> {
        let Some(file) = &mut self.file else { return Ok(()) };
        let [number, instructions, covered, missed] = element.attributes(["nr", "ci", "cb", "mb"]);
        let line = parse_line_number(require_attribute(&number, "nr")?)?;
        file.statements.push(Statement::line(line, parse_count(&instructions)?.into()));
        let outcomes = Tally::from_counts(parse_count(&covered)?, parse_count(&missed)?);
        if outcomes.total > 0 {
            file.line_tallies.push(LineTally { line, outcomes });
        }
        Ok(())
    }
}

/// Returns `Line` for `shop/Cart$Line`, `Row` for the local class `Cart$1Row`, and an empty string
/// for the anonymous class `Cart$1`.
fn extract_simple_name(class: &str) -> &str {
    let last = class.rsplit(['/', '$']).next().unwrap_or(class);
    last.trim_start_matches(|character: char| character.is_ascii_digit())
}
