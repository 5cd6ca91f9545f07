//! Parses JUnit XML. Tests are counted from the `testcase` elements, since runners disagree on the
//! meaning of the `tests` attribute.

use crapgate_sdk::TestResults;
use crapgate_sdk::report::Input;
use crapgate_sdk::tests::{TestCase, TestRun, TestStatus};
use crapgate_sdk::xml::{self, Element, XmlEvent};

struct JUnit;

crapgate_sdk::export_test_results!(JUnit);

#[derive(Default)]
struct Parser {
    cases: Vec<TestCase>,
    in_case: bool,
    open_suites: Vec<Suite>,
    unfinished: Option<String>,
}

struct Suite {
    /// The value of the `tests` attribute.
    declared_count: Option<usize>,
    /// The index in `Parser::cases` of the suite's first case.
    first_case_index: usize,
}

impl TestResults for JUnit {
    const NAME: &str = "junit";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn recognizes(head: &str) -> bool {
        xml::read_root_name(head).is_some_and(|root| is_suite(&root))
    }

    fn parse(input: Input) -> Result<TestRun, String> {
        let mut parser = Parser::default();
        xml::walk(input, |event| {
            match event {
                XmlEvent::Open(element) => parser.open_element(&element),
                XmlEvent::Close(name) => parser.close_element(name),
                XmlEvent::Text(_) => {}
            }
            Ok(())
        })?;
        if parser.cases.is_empty() {
            parser.mark_unfinished("the report lists no test".into());
        }
        Ok(TestRun { cases: parser.cases, unfinished: parser.unfinished })
    }
}

fn is_suite(name: &str) -> bool {
    matches!(name, "testsuites" | "testsuite")
}

impl Parser {
    fn open_element(&mut self, element: &Element) {
        let get_attribute =
            |name| element.attribute(name).map(String::from).filter(|value| !value.is_empty());
        match element.name() {
            name if is_suite(name) => {
                self.open_suites.push(Suite {
                    declared_count: get_attribute("tests").and_then(|count| count.parse().ok()),
                    first_case_index: self.cases.len(),
                });
            }
            "testcase" => {
                self.in_case = true;
                self.cases.push(TestCase {
                    group: get_attribute("classname")
                        .or_else(|| get_attribute("file"))
                        .unwrap_or_else(|| "?".into()),
                    name: get_attribute("name").unwrap_or_default(),
                    file: get_attribute("file"),
                    status: TestStatus::Passed,
                });
            }
            "failure" => self.set_status(TestStatus::Failed),
            "error" => self.record_error(&get_attribute("message").unwrap_or_default()),
            "skipped" => self.set_status(TestStatus::Skipped),
            "flakyFailure" | "flakyError" => self.set_status(TestStatus::Flaky),
            _ => {}
        }
    }

    fn close_element(&mut self, name: &str) {
        if name == "testcase" {
            self.in_case = false;
        } else if is_suite(name)
            && let Some(suite) = self.open_suites.pop()
            && let Some(declared) = suite.declared_count
        {
            let listed = self.cases.len() - suite.first_case_index;
            if listed < declared {
                self.mark_unfinished(format!(
                    "a suite declares {declared} tests and lists {listed}"
                ));
            }
        }
    }

    fn record_error(&mut self, message: &str) {
        self.set_status(TestStatus::Failed);
        match self.cases.last().filter(|_| self.in_case) {
            None => self.mark_unfinished(format!("an error occurred outside any test: {message}")),
            Some(case) if message == "collection failure" => {
                self.mark_unfinished(format!("{} could not be collected", case.name));
            }
            Some(case)
                if message.contains("worker '") && message.contains("' crashed while running") =>
            {
                self.mark_unfinished(format!("a worker crashed in {}::{}", case.group, case.name));
            }
            Some(_) => {}
        }
    }

    /// Sets the `status` of the open test case, unless it has already failed.
    fn set_status(&mut self, status: TestStatus) {
        if self.in_case
            && let Some(case) = self.cases.last_mut()
            && case.status != TestStatus::Failed
        {
            case.status = status;
        }
    }

    /// Records that the run did not finish. The first `reason` is kept.
    fn mark_unfinished(&mut self, reason: String) {
        self.unfinished.get_or_insert(reason);
    }
}
