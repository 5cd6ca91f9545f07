//! A finding about one function.

use jiff::civil::Date;

use crate::change::TracedFunction;
use crate::ratchet::EffectiveMark;
use crate::score::{CoverageFlag, Remedy, ScoredFunction};

/// How a function compares with the base. It is shown to the user, and never affects the verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FindingTrend {
    /// The function has no base version and no mark.
    New,
    /// Its complexity grew, or its score is above its mark or above its score in the base.
    Worsened,
    /// It is not known to be worse. It may have improved.
    Unchanged,
}

/// A function that breaks a rule, with everything that output needs to describe it.
#[derive(Clone, Debug)]
pub struct FunctionFinding {
    /// The index into [`FunctionDiff::functions`](crate::change::FunctionDiff::functions).
    pub diff_index: usize,
    pub path: String,
    pub long_name: String,
    /// The key that a mark for this function has: `long_name` and any ordinal.
    pub key: String,
    pub start_line: u32,
    pub end_line: u32,
    pub ccn: u32,
    /// From 0 to 1.
    pub coverage: f64,
    pub flag: CoverageFlag,
    /// `crap` rounded to four decimals, which is the precision of a mark.
    pub rounded_crap: f64,
    pub crap: f64,
    pub ceiling: u32,
    pub remedy: Remedy,
    /// The limit of the function's effective mark.
    pub mark: Option<f64>,
    /// Whether lowering the score to `mark` would resolve the finding. It is false for a touched
    /// function that no mark exempts, which must get down to `ceiling`.
    pub is_mark_sufficient: bool,
    /// The mark was deleted by the base commit or an earlier one.
    pub is_mark_historical: bool,
    /// The last day of the mark's override, if the mark does not exempt the function.
    pub override_expiry: Option<Date>,
    pub trend: FindingTrend,
    /// The function's uncovered lines, as inclusive ranges. Only the gate violations and the
    /// regressions of a verdict have them.
    pub uncovered_ranges: Vec<(u32, u32)>,
}

impl FunctionFinding {
    /// `is_score_worse` is true if the score is known to be above the mark or the base's score.
    pub(super) fn new(
        diff_index: usize,
        function: &TracedFunction,
        score: &ScoredFunction,
        effective_mark: Option<&EffectiveMark>,
        is_score_worse: bool,
    ) -> Self {
        let trend = match function.base {
            None if effective_mark.is_none() => FindingTrend::New,
            Some((base, _)) if function.ccn > base.ccn() => FindingTrend::Worsened,
            _ if is_score_worse => FindingTrend::Worsened,
            _ => FindingTrend::Unchanged,
        };
        let is_exempt = effective_mark.is_some_and(|effective| effective.is_exempt);
        let grant = effective_mark.and_then(|effective| effective.mark.grant.as_deref());
        Self {
            diff_index,
            path: score.file.path.clone(),
            long_name: score.function.long_name(),
            key: function.identity.to_key(),
            start_line: score.function.start_line,
            end_line: score.function.end.line,
            ccn: function.ccn,
            coverage: score.coverage,
            flag: score.flag,
            rounded_crap: score.round_crap(),
            crap: score.crap,
            ceiling: score.file.ceiling,
            remedy: score.remedy,
            mark: effective_mark.map(|effective| effective.limit),
            is_mark_sufficient: !function.is_touched || is_exempt,
            is_mark_historical: effective_mark.is_some_and(|effective| effective.is_historical),
            override_expiry: if is_exempt { None } else { grant.map(|grant| grant.until) },
            trend,
            uncovered_ranges: Vec::new(),
        }
    }

    /// Returns the score that the function must get down to: its mark if it is above the mark and
    /// that is sufficient, and otherwise its ceiling.
    pub fn get_score_limit(&self) -> f64 {
        match self.mark {
            Some(mark) if self.rounded_crap > mark && self.is_mark_sufficient => mark,
            _ => self.ceiling.into(),
        }
    }

    pub(super) fn compute_excess_over_mark(&self) -> f64 {
        self.rounded_crap - self.mark.unwrap_or_default()
    }
}

impl FindingTrend {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Worsened => "worsened",
            Self::Unchanged => "unchanged",
        }
    }
}
