//! Property tests on random ratchet files.

use fastrand::Rng;
use jiff::civil::date;

use super::model::find_row;
use super::plan::{MarkAction, seed_marks, tighten_marks};
use super::{EffectiveMarks, Mark, Override, Ratchet, merge_ratchets};
use crate::analysis::{Analysis, Function, Metrics};
use crate::change::FunctionDiff;
use crate::join::FunctionCoverage;
use crate::score::{CoverageState, ScoredFile};

fn generate_mark(random: &mut Rng) -> Mark {
    let grant = Override {
        granted: 30.0,
        date: date(2030, 1, 1),
        until: date(2030, 1, random.i8(1..3)),
        author: "a".into(),
        reason: "why\tnot".into(),
    };
    Mark {
        path: ["a.py", "#b.py"][random.usize(..2)].into(),
        key: format!("f{}()", random.u8(..4)),
        crap: f64::from(random.u8(2..30)) / 2.0,
        body_hash: random.bool().then(|| random.u64(..3)),
        grant: (random.u8(..4) == 0).then(|| Box::new(grant)),
    }
}

fn generate_ratchet(random: &mut Rng) -> Ratchet {
    let mut ratchet = Ratchet {
        analysis_versions: [("python".into(), "1".into())].into(),
        comments: (0..random.u8(..2)).map(|_| format!("# note {}", random.u8(..3))).collect(),
        marks: (0..random.u8(..8)).map(|_| generate_mark(random)).collect(),
    };
    ratchet.normalize_marks();
    ratchet
}

fn generate_function(random: &mut Rng) -> Function {
    let ccn = random.u32(1..9);
    Function {
        qualified_name: format!("f{}", random.u8(..4)).into(),
        fingerprint: random.u64(..3) << 16,
        metrics: Metrics { ccn_std: ccn, ccn_mod: ccn, ..Metrics::default() },
        ..Function::default()
    }
}

fn generate_coverage(random: &mut Rng) -> FunctionCoverage {
    let ratio = FunctionCoverage::Ratio { covered: random.u64(..4), total: 3 };
    [FunctionCoverage::Missing, FunctionCoverage::Excluded, ratio][random.usize(..3)]
}

fn generate_file(random: &mut Rng) -> ScoredFile {
    let functions = (0..5).map(|_| generate_function(random)).collect();
    ScoredFile {
        path: "a.py".into(),
        scope: String::new(),
        ceiling: 6,
        analysis: Analysis { functions, ..Analysis::default() },
        coverage: CoverageState::Measured((0..5).map(|_| generate_coverage(random)).collect()),
    }
}

#[test]
fn ratchet_file_round_trips() {
    let mut random = Rng::with_seed(7);
    for _ in 0..500 {
        let ratchet = generate_ratchet(&mut random);
        assert_eq!(Ratchet::parse(&ratchet.to_text()), Ok(ratchet));
    }
}

#[test]
fn merge_is_symmetric_and_keeps_one_sided_changes() {
    let mut random = Rng::with_seed(8);
    for _ in 0..2000 {
        let [base, ours, theirs] = std::array::from_fn(|_| generate_ratchet(&mut random));
        assert_eq!(merge_ratchets(&base, &ours, &theirs), merge_ratchets(&base, &theirs, &ours));
        assert_eq!(merge_ratchets(&base, &ours, &base), Ok(ours));
    }
}

#[test]
fn neither_tightening_nor_seeding_raises_a_mark() {
    let mut random = Rng::with_seed(9);
    let mut lowered_count = 0;
    for _ in 0..2000 {
        let ratchet = generate_ratchet(&mut random);
        let files = [generate_file(&mut random)];
        let diff = FunctionDiff::new(&files, &[]);
        let marks = EffectiveMarks::from_trusted_marks(&diff, &ratchet.marks, date(2030, 1, 1));
        let tightened = tighten_marks(&ratchet, &diff, &marks, |_| false);
        let seeded = seed_marks(&ratchet, &diff, &marks, true);
        assert!(tightened.edits.iter().all(|edit| edit.action != MarkAction::Added));
        assert!(seeded.edits.iter().all(|edit| edit.action != MarkAction::Dropped));

        for plan in [tightened, seeded] {
            assert!(
                plan.edits.iter().all(|edit| edit.before.is_none() || edit.after <= edit.before)
            );
            for (&diff_index, old_mark) in &marks.by_function {
                let function = &diff.functions[diff_index];
                let new_score = find_row(&plan.ratchet.marks, &Mark::new(&function.identity, 0.0))
                    .map(|row| plan.ratchet.marks[row].crap);
                if diff.score_function(function).is_over_ceiling() {
                    assert!(new_score.is_some_and(|score| score <= old_mark.limit), "{ratchet:?}");
                }
                lowered_count += usize::from(new_score < Some(old_mark.limit));
            }
        }
    }
    assert!(lowered_count > 500);
}
