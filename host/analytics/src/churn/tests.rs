//! Tests of churn and coupling on small logs.

use super::*;

const SECONDS_PER_DAY: i64 = 86_400;

/// Each commit is a day and its path indices, oldest first. Odd and even days have different
/// authors.
fn create_log(commits: &[(i64, &[u32])]) -> ChurnLog {
    let commits = commits.iter().rev().map(|&(day, path_indices)| ChurnCommit {
        id: Vec::new(),
        author_seconds: day * SECONDS_PER_DAY,
        author_id: day as u32 % 2,
        path_indices: path_indices.to_vec(),
        is_fix: false,
    });
    ChurnLog {
        paths: ["b.py", "a.py", "notes"].map(String::from).into(),
        commits: commits.collect(),
    }
}

#[test]
fn weights_follow_the_logistic_curve_and_ignore_commits_without_a_scored_file() {
    // The 10th of each month from January to May, and then the 11th of June.
    let monthly_commits = [0, 31, 59, 90, 120].map(|day| (day, &[0][..]));
    let log = create_log(&[&monthly_commits[..], &[(152, &[1]), (900, &[2])]].concat());
    let churn = log.compute_churn(|path| path.ends_with(".py"));
    assert_eq!(churn.get_file_churn("b.py"), FileChurn { commits: 5, authors: 2, weight: 0.0822 });
    assert_eq!(churn.get_file_churn("a.py").weight, 0.5);
    assert_eq!(churn.get_file_churn("notes").commits, 0);
}

#[test]
fn confidence_is_relative_to_the_file_with_fewer_commits() {
    let log = create_log(&[(0, &[0, 1]), (1, &[0, 1]), (2, &[0]), (3, &[0, 2]), (4, &[1, 2])]);
    let thresholds = CouplingThresholds { min_support: 2, min_confidence: 0.5 };
    let expected = CoupledPair {
        files: ["a.py", "b.py"].map(String::from),
        support: 2,
        confidence: 0.6667,
        file_confidences: [0.6667, 0.5],
    };
    assert_eq!(log.find_coupled_pairs(thresholds, |_| true, |_| true), [expected]);
}
