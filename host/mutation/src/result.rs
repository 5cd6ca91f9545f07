//! The result of a mutation run, and the rules of `mutate --gate`.

use std::collections::BTreeMap;

use crate::mutant::Mutant;
use crate::verdict::MutantVerdict;

pub struct MutationRun {
    /// The commit at which the change starts. `None` if the request named files.
    pub base: Option<String>,
    /// Ordered by path, then by source position.
    pub mutants: Vec<(Mutant, MutantVerdict)>,
    /// The number of mutants that `max_mutants` excluded.
    pub skipped_count: usize,
    /// The selected paths that are tests, or are not scored.
    pub outside_corpus: Vec<String>,
    /// For each path that could not be measured, the reason.
    pub unmeasured: BTreeMap<String, String>,
    /// The number of mutants that were run.
    pub executed_count: usize,
    /// The number of verdicts that came from the cache.
    pub reused_count: usize,
    /// Whether any selected path is a scored source.
    pub(crate) has_sources: bool,
}

impl MutationRun {
    pub fn select_mutants<'a>(
        &'a self,
        verdicts: &'a [MutantVerdict],
    ) -> impl Iterator<Item = &'a (Mutant, MutantVerdict)> {
        self.mutants.iter().filter(|(_, verdict)| verdicts.contains(verdict))
    }

    pub fn count_mutants(&self, verdicts: &[MutantVerdict]) -> usize {
        self.select_mutants(verdicts).count()
    }

    /// Returns the reasons that the run fails the gate, or none if it passes.
    pub fn list_gate_failures(&self) -> Vec<&'static str> {
        let has_survivor = self.count_mutants(&[MutantVerdict::Survived]) > 0;
        let has_tested_mutant = has_survivor || self.count_mutants(MutantVerdict::KILLS) > 0;
        let mut failures = Vec::new();
        if has_survivor {
            failures.push("mutants survived");
        }
        if self.count_mutants(&[MutantVerdict::Uncovered]) > 0 {
            failures.push("mutants are on lines that no test runs");
        }
        if !self.unmeasured.is_empty() {
            failures.push("files are unmeasured");
        }
        if self.skipped_count > 0 {
            failures.push("--max-mutants left mutants out");
        }
        if !has_tested_mutant && self.count_mutants(MutantVerdict::UNDECIDED) > 0 {
            failures.push("no test ran on any mutant");
        }
        if self.base.is_none() && !self.has_sources {
            failures.push("no named file is a scored source");
        }
        failures
    }
}
