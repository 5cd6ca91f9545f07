//! Tests of the gate's rules on one function `f()` with no coverage, in a scope whose ceiling is 6.
//! Such a function scores `ccn * ccn + ccn`: 6 for a ccn of 2, 12 for 3, and 20 for 4.

use jiff::civil::{Date, date};

use super::*;
use crate::analysis::{Analysis, Function, Metrics};
use crate::change::{BaseFileVersion, FileChange, FunctionDiff};
use crate::position::Position;
use crate::ratchet::{EffectiveMarks, Mark, Override};
use crate::score::{CoverageState, ScoredFile};
use crate::uncovered::UncoveredLines;

const TODAY: Date = date(2030, 6, 1);
const YESTERDAY: Date = date(2030, 5, 31);

#[derive(Default)]
struct Scenario {
    /// `None` if the function is new.
    base_ccn: Option<u32>,
    ccn: u32,
    is_edited: bool,
    base_mark: Option<Mark>,
    current_mark: Option<Mark>,
    historical_mark: Option<Mark>,
}

fn create_analysis(ccn: u32, fingerprint: u64) -> Analysis {
    let position = Position { line: 1, ..Position::default() };
    let function = Function {
        name: "f".into(),
        qualified_name: "f".into(),
        declaration: position,
        start_line: 1,
        body: position,
        end: position,
        metrics: Metrics { ccn_std: ccn, ccn_mod: ccn, ..Metrics::default() },
        fingerprint,
        ..Function::default()
    };
    Analysis { functions: vec![function], ..Analysis::default() }
}

fn create_mark(crap: f64) -> Mark {
    Mark { path: "a.py".into(), key: "f()".into(), crap, body_hash: None, grant: None }
}

fn create_overridden_mark(crap: f64, until: Date) -> Mark {
    let grant =
        Override { granted: crap, date: YESTERDAY, until, author: "a".into(), reason: "b".into() };
    Mark { grant: Some(Box::new(grant)), ..create_mark(crap) }
}

/// A function with a ccn of 3, a mark of 12 in both files, and an edit that keeps its complexity.
fn create_marked_scenario() -> Scenario {
    Scenario {
        base_ccn: Some(3),
        ccn: 3,
        is_edited: true,
        base_mark: Some(create_mark(12.0)),
        current_mark: Some(create_mark(12.0)),
        historical_mark: None,
    }
}

fn evaluate_scenario(scenario: &Scenario) -> Verdict {
    let files = [ScoredFile {
        path: "a.py".into(),
        scope: String::new(),
        ceiling: 6,
        analysis: create_analysis(scenario.ccn, if scenario.is_edited { u64::MAX } else { 0 }),
        coverage: CoverageState::Measured(Vec::new()),
    }];
    let base = scenario.base_ccn.map(|ccn| BaseFileVersion {
        path: "a.py".into(),
        text: String::new(),
        analysis: create_analysis(ccn, 0),
        ceiling: 6,
        needs_coverage: true,
    });
    let changes = [FileChange { file_index: Some(0), base, ..FileChange::default() }];
    let diff = FunctionDiff::new(&files, &changes);
    let mut marks = EffectiveMarks::new(
        &diff,
        scenario.base_mark.as_slice(),
        scenario.current_mark.as_slice(),
        TODAY,
    );
    marks.apply_historical_marks(&diff, scenario.historical_mark.as_slice());
    let input = GateInput {
        diff: &diff,
        marks: &marks,
        get_uncovered_lines: &|_| UncoveredLines::default(),
        get_base_score: &|_| None,
        max_uncovered_lines: None,
    };
    evaluate_change(&input, TestVerdict::default())
}

fn get_failure_kind(scenario: &Scenario) -> Option<FailureKind> {
    evaluate_scenario(scenario).get_failure_kind()
}

#[test]
fn ceiling_applies_only_to_touched_functions() {
    let untouched = Scenario { base_ccn: Some(3), ccn: 3, ..Scenario::default() };
    assert_eq!(get_failure_kind(&untouched), None);
    let edited = Scenario { is_edited: true, ..untouched };
    assert_eq!(get_failure_kind(&edited), Some(FailureKind::Gate));
}

#[test]
fn mark_exempts_a_touched_function_up_to_its_score() {
    assert_eq!(get_failure_kind(&create_marked_scenario()), None);
    let verdict = evaluate_scenario(&Scenario { ccn: 4, ..create_marked_scenario() });
    assert_eq!((verdict.gate_violations.len(), verdict.regressions.len()), (1, 1));
    assert_eq!(verdict.list_override_blockers(), [OverrideBlocker::Regression]);
}

#[test]
fn raised_mark_counts_only_with_an_override() {
    let raised =
        Scenario { ccn: 4, current_mark: Some(create_mark(20.0)), ..create_marked_scenario() };
    let verdict = evaluate_scenario(&raised);
    assert_eq!((verdict.unauthorized_marks.len(), verdict.regressions.len()), (1, 1));
    assert_eq!(verdict.list_override_blockers(), []);

    let overridden = Scenario { current_mark: Some(create_overridden_mark(20.0, TODAY)), ..raised };
    assert_eq!(get_failure_kind(&overridden), None);
}

#[test]
fn deleted_mark_applies_until_the_debt_is_repaid() {
    let deleted = Scenario { ccn: 4, current_mark: None, ..create_marked_scenario() };
    assert_eq!(evaluate_scenario(&deleted).regressions.len(), 1);
    let verdict = evaluate_scenario(&Scenario { ccn: 2, ..deleted });
    assert_eq!((verdict.get_failure_kind(), verdict.marked_count), (None, 0));
}

#[test]
fn deleting_an_expired_override_does_not_restore_the_exemption() {
    let base_mark = Some(create_overridden_mark(12.0, YESTERDAY));
    let verdict = evaluate_scenario(&Scenario { base_mark, ..create_marked_scenario() });
    assert_eq!(verdict.gate_violations[0].override_expiry, Some(YESTERDAY));
}

#[test]
fn added_mark_counts_only_for_debt_that_the_base_had() {
    let untouched = Scenario { is_edited: false, base_mark: None, ..create_marked_scenario() };
    assert_eq!(get_failure_kind(&untouched), None);
    let new_function = Scenario { base_ccn: None, ..untouched };
    let verdict = evaluate_scenario(&new_function);
    assert_eq!((verdict.gate_violations.len(), verdict.unauthorized_marks.len()), (1, 1));
}

#[test]
fn stale_mark_does_not_exempt_a_new_function() {
    let scenario = Scenario { base_ccn: None, ..create_marked_scenario() };
    assert_eq!(get_failure_kind(&scenario), Some(FailureKind::Gate));
}

#[test]
fn historical_mark_is_a_limit_but_no_exemption() {
    let historical_mark = Some(create_mark(12.0));
    let untouched = Scenario { base_ccn: Some(4), ccn: 4, historical_mark, ..Scenario::default() };
    assert_eq!(get_failure_kind(&untouched), Some(FailureKind::Ratchet));
    let edited = Scenario { ccn: 3, is_edited: true, ..untouched };
    assert_eq!(get_failure_kind(&edited), Some(FailureKind::Gate));
}
