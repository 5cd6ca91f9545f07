//! The advice on one function, which `brief` and `explain` contain.

use crapgate_analytics::advice::{
    Advice, CoverageUnit, CrossingJump, DecisionCoverage, DecisionDetail, Extraction, TestsToAdd,
};
use crapgate_core::syntax::{DecisionKind, JumpKind};
use schemars::JsonSchema;
use serde::Serialize;

use super::common::convert_all;

#[derive(Serialize, JsonSchema)]
pub(super) struct AdviceJson<'a> {
    /// The function's decision points.
    decisions: Vec<DecisionJson>,
    /// Statements to move into new functions, best first. Each is counted as if it were the only
    /// one.
    extractions: Vec<ExtractionJson>,
    /// Whether the function is too complex, and no extraction would simplify it.
    one_piece: bool,
    /// The tests that would bring the score down to the ceiling.
    tests: Option<TestsToAddJson<'a>>,
}

impl<'a> From<&'a Advice> for AdviceJson<'a> {
    fn from(advice: &'a Advice) -> Self {
        Self {
            decisions: convert_all(&advice.decisions),
            extractions: convert_all(&advice.extractions),
            one_piece: advice.is_indivisible,
            tests: advice.tests.as_ref().map(TestsToAddJson::from),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct DecisionJson {
    /// The decision's line.
    line: u32,
    /// The construct.
    kind: DecisionKindJson,
    /// What it adds to `ccn`.
    cost: u32,
    /// What it adds to the cognitive complexity.
    cognitive: u32,
    /// Whether tests take its branches. Null if the report does not say.
    taken: Option<BranchesTakenJson>,
}

impl From<&DecisionDetail> for DecisionJson {
    fn from(decision: &DecisionDetail) -> Self {
        Self {
            line: decision.line,
            kind: decision.kind.into(),
            cost: decision.cost,
            cognitive: decision.cognitive,
            taken: decision.taken.map(BranchesTakenJson::from),
        }
    }
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum DecisionKindJson {
    If,
    ElseIf,
    Else,
    Loop,
    Catch,
    Switch,
    Label,
    Logical,
    Shortcut,
    Jump,
}

impl From<DecisionKind> for DecisionKindJson {
    fn from(kind: DecisionKind) -> Self {
        match kind {
            DecisionKind::If => Self::If,
            DecisionKind::ElseIf => Self::ElseIf,
            DecisionKind::Else => Self::Else,
            DecisionKind::Loop => Self::Loop,
            DecisionKind::Catch => Self::Catch,
            DecisionKind::Switch => Self::Switch,
            DecisionKind::Label => Self::Label,
            DecisionKind::Logical => Self::Logical,
            DecisionKind::Shortcut => Self::Shortcut,
            DecisionKind::Jump => Self::Jump,
        }
    }
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum BranchesTakenJson {
    Yes,
    Partly,
    No,
}

impl From<DecisionCoverage> for BranchesTakenJson {
    fn from(taken: DecisionCoverage) -> Self {
        match taken {
            DecisionCoverage::Yes => Self::Yes,
            DecisionCoverage::Partly => Self::Partly,
            DecisionCoverage::No => Self::No,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct ExtractionJson {
    /// The first line to extract.
    start: u32,
    /// The last line to extract.
    end: u32,
    /// The first and last column, from 1, if other code shares those lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    columns: Option<[u32; 2]>,
    /// The ccn of the new function.
    extracted_ccn: u32,
    /// The ccn that remains, including the checks that `jumps_out` requires.
    remaining_ccn: u32,
    /// The jumps that leave the extracted statements.
    jumps_out: Vec<JumpJson>,
}

impl From<&Extraction> for ExtractionJson {
    fn from(extraction: &Extraction) -> Self {
        Self {
            start: extraction.start,
            end: extraction.end,
            columns: extraction.columns,
            extracted_ccn: extraction.extracted_ccn,
            remaining_ccn: extraction.remaining_ccn,
            jumps_out: convert_all(&extraction.jumps_out),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct JumpJson {
    /// The jump's line.
    line: u32,
    /// The statement.
    kind: JumpKindJson,
    /// Whether the new function must report the jump, and its caller check for it.
    needs_test: bool,
}

impl From<&CrossingJump> for JumpJson {
    fn from(jump: &CrossingJump) -> Self {
        Self { line: jump.line, kind: jump.kind.into(), needs_test: jump.needs_result_check }
    }
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum JumpKindJson {
    Return,
    Break,
    Continue,
    Goto,
    Yield,
    Defer,
}

impl From<JumpKind> for JumpKindJson {
    fn from(kind: JumpKind) -> Self {
        match kind {
            JumpKind::Return => Self::Return,
            JumpKind::Break => Self::Break,
            JumpKind::Continue => Self::Continue,
            JumpKind::Goto => Self::Goto,
            JumpKind::Yield => Self::Yield,
            JumpKind::Defer => Self::Defer,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct TestsToAddJson<'a> {
    /// The required coverage, from 0 to 1.
    coverage_needed: f64,
    /// How many more units must be covered. Null if no report has the function.
    count: Option<u64>,
    /// What `count` counts.
    unit: Option<CoverageUnitJson>,
    /// The lines of those units. Lines that tests already reach come first.
    lines: &'a [u32],
}

impl<'a> From<&'a TestsToAdd> for TestsToAddJson<'a> {
    fn from(tests: &'a TestsToAdd) -> Self {
        Self {
            coverage_needed: tests.coverage_needed,
            count: tests.count,
            unit: tests.unit.map(CoverageUnitJson::from),
            lines: &tests.lines,
        }
    }
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum CoverageUnitJson {
    Branches,
    Statements,
}

impl From<CoverageUnit> for CoverageUnitJson {
    fn from(unit: CoverageUnit) -> Self {
        match unit {
            CoverageUnit::Branches => Self::Branches,
            CoverageUnit::Statements => Self::Statements,
        }
    }
}
