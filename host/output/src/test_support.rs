//! Fixtures for this crate's unit tests.

use crapgate_core::analysis::{Analysis, Function, Metrics};
use crapgate_core::score::{CoverageState, ScoredFile};

/// Creates a file that is scored by complexity alone, with a ceiling of 6. Each of `functions` is
/// a name and a ccn, and occupies one line.
pub fn create_scored_file(scope: &str, path: &str, functions: &[(&str, u32)]) -> ScoredFile {
    let mut analysis = Analysis::default();
    for (line, &(name, ccn)) in (1..).zip(functions) {
        let mut function = Function {
            name: name.into(),
            qualified_name: name.into(),
            start_line: line,
            occurrence: 1,
            metrics: Metrics { ccn_std: ccn, ccn_mod: ccn, nloc: 1, ..Metrics::default() },
            ..Function::default()
        };
        function.end.line = line;
        analysis.functions.push(function);
    }
    ScoredFile {
        path: path.into(),
        scope: scope.into(),
        ceiling: 6,
        analysis,
        coverage: CoverageState::ComplexityOnly,
    }
}
