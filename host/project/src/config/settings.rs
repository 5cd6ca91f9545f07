//! The `[crapgate]` table.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const DEFAULT_TARGET: u32 = 6;

/// Project-wide settings. `[crapkit]` is an alias of this table.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The ceiling: the maximum CRAP score of a function
    pub target: NonZeroU32,
    /// The path of the ratchet file [default: `crapgate-ratchet.tsv`]
    pub ratchet_file: Option<String>,
    /// A shell command that receives each override, and `digest --alert`, on stdin
    pub alert_command: String,
    /// The maximum number of uncovered changed lines [default: no limit]
    pub diff_uncovered_max: Option<usize>,
    /// `"duplication"`, `"deadcode"` or both: [additional checks for `verify`](review.md#in-verify)
    pub extra_gates: Vec<ExtraGate>,
    /// The maximum ratio between two runs' scores at one commit that still tightens a mark
    #[schemars(range(min = 1))]
    pub tighten_max_jump: f64,
    /// The maximum age of a mark, for `ratchet report --enforce`; a month is 30 days
    pub debt_max_age_months: Option<u32>,
    /// The minimum number of marks to repay in 30 days, for `ratchet report --enforce`
    pub repayment_min_per_30d: Option<usize>,
    /// The maximum number of lanes that run concurrently
    pub max_parallel_lanes: NonZeroUsize,
    /// The maximum size of each log file; 0 is no limit
    pub log_max_bytes: u64,
    /// The maximum number of threads; 0 is one per core. `CRAPGATE_ANALYSIS_WORKERS` also limits it
    pub analysis_workers: usize,
    /// The same as `analysis_workers`; the lower limit applies
    pub analysis_worker_budget: usize,
    /// The length of the history for [churn](daily.md#worklist) and coupling
    pub churn_window_months: NonZeroU32,
    /// The ccn at or above which a function is always on the worklist
    pub worklist_floor: NonZeroU32,
    /// The maximum number of functions on the worklist
    pub worklist_top: NonZeroUsize,
    /// A list of notes to include in every `brief`
    pub notes: Vec<String>,
    /// A table from a scope's name to the command that [`test-scoped`](daily.md#test-scoped) runs
    pub scoped_tests: BTreeMap<String, String>,
    /// The shell command that builds and tests each [mutant](mutation.md)
    pub mutation_command: String,
    /// The timeout for `mutation_command`
    pub mutation_timeout_seconds: NonZeroU64,
    /// The number of mutants tested concurrently [default: one per core, at most 8]
    pub mutation_workers: Option<NonZeroUsize>,
    /// A crapkit key that is accepted and ignored
    pub test_retention_days: Option<u64>,
    /// A crapkit key that is accepted and ignored
    pub test_retention_count: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ExtraGate {
    Duplication,
    Deadcode,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            target: const { NonZeroU32::new(DEFAULT_TARGET).unwrap() },
            ratchet_file: None,
            alert_command: String::new(),
            diff_uncovered_max: None,
            extra_gates: Vec::new(),
            tighten_max_jump: 2.0,
            debt_max_age_months: None,
            repayment_min_per_30d: None,
            max_parallel_lanes: NonZeroUsize::MIN,
            log_max_bytes: 16 << 20,
            analysis_workers: 0,
            analysis_worker_budget: 0,
            churn_window_months: const { NonZeroU32::new(12).unwrap() },
            worklist_floor: const { NonZeroU32::new(5).unwrap() },
            worklist_top: const { NonZeroUsize::new(50).unwrap() },
            notes: Vec::new(),
            scoped_tests: BTreeMap::new(),
            mutation_command: String::new(),
            mutation_timeout_seconds: const { NonZeroU64::new(300).unwrap() },
            mutation_workers: None,
            test_retention_days: None,
            test_retention_count: None,
        }
    }
}

impl Settings {
    pub fn has_alert(&self) -> bool {
        !self.alert_command.trim().is_empty()
    }

    pub fn has_debt_policy(&self) -> bool {
        self.debt_max_age_months.is_some() || self.repayment_min_per_30d.is_some()
    }

    pub fn get_log_limit(&self) -> Option<u64> {
        Some(self.log_max_bytes).filter(|&max_bytes| max_bytes > 0)
    }

    /// The lower of `analysis_workers` and `analysis_worker_budget`, or 0 if neither is set.
    pub(crate) fn get_worker_limit(&self) -> usize {
        [self.analysis_workers, self.analysis_worker_budget]
            .into_iter()
            .filter(|&count| count > 0)
            .min()
            .unwrap_or(0)
    }
}
