//! `plugin test`: checks that a component satisfies the plugin contract, and that its results match
//! the rows of `expected.tsv`.

mod expected;
pub mod optional;
mod suite;

use std::path::Path;

use crapgate_project::config::Limits;
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;
use crapgate_project::plugins::{Builtins, PluginRegistry};
use crapgate_project::util::fs::canonicalize;
use expected::{EXPECTED_FILE_NAME, check_expected_rows};
use suite::{CheckResult, ConformanceSuite};

pub struct ConformanceCheck {
    pub name: &'static str,
    pub ok: bool,
    /// A summary of what passed, or the reason for the failure.
    pub detail: String,
}

impl ConformanceCheck {
    fn new(name: &'static str, result: CheckResult) -> Self {
        match result {
            Ok(detail) => Self { name, ok: true, detail },
            Err(detail) => Self { name, ok: false, detail },
        }
    }
}

/// Tests the component `file`, which replaces any built-in that it conflicts with.
pub fn test_plugin(
    builtins: Builtins,
    file: &Path,
    cases_directory: &Path,
    observer: &dyn Observer,
) -> Result<Vec<ConformanceCheck>> {
    let mut plugins = PluginRegistry::with_builtins(builtins, Limits::default(), 0)?;
    let plugin = plugins.load_file(file)?;
    let conflicting_names: Vec<String> =
        plugins.find_conflicts(&plugin).map(|(builtin, _)| builtin.identity.name.clone()).collect();
    plugins.add(plugin, &conflicting_names)?;
    let plugin = plugins.plugins().last().expect("the plugin was added");
    let cases_directory = canonicalize(cases_directory).map_err(|error| {
        Error::config(format!(
            "{error}; --cases names a directory of sample inputs, with an {EXPECTED_FILE_NAME}"
        ))
    })?;
    let suite = ConformanceSuite::load(&plugins, plugin, &cases_directory)?;
    Ok(plugins.run_in_pool(|| {
        vec![
            ConformanceCheck::new("valid results", suite.check_valid_results()),
            ConformanceCheck::new("determinism", suite.check_determinism()),
            ConformanceCheck::new("empty input", suite.check_empty_input()),
            ConformanceCheck::new("broken input", suite.check_broken_input()),
            ConformanceCheck::new("huge input", suite.check_huge_input()),
            ConformanceCheck::new("expected rows", check_expected_rows(&suite, observer)),
            ConformanceCheck::new("throughput", suite.measure_throughput()),
        ]
    }))
}
