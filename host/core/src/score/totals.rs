//! Counts, the score sum and the grade of a set of functions.

use super::file::{CoverageFlag, ScoredFunction};
use super::formula::round_to_decimals;

/// Every `f64` of at least 1, and so every score, is an integer multiple of this unit. Summing
/// those integers is exact, so a total does not depend on the order of the functions.
const SCORE_UNIT: f64 = f64::EPSILON;

/// Each grade, with the percentage of functions over their ceiling that it must stay below.
const GRADE_LIMITS: [(&str, usize); 4] = [("A", 2), ("B", 5), ("C", 10), ("D", 20)];

#[derive(Clone, Copy, Debug, Default)]
pub struct ScoreTotals {
    pub function_count: usize,
    pub over_ceiling_count: usize,
    flag_counts: [usize; CoverageFlag::ALL.len()],
    /// In multiples of `SCORE_UNIT`.
    score_sum: u128,
}

impl ScoreTotals {
    pub fn get_flag_count(&self, flag: CoverageFlag) -> usize {
        self.flag_counts[flag as usize]
    }

    /// Returns the sum of the scores, rounded to two decimals.
    pub fn compute_crap_load(&self) -> f64 {
        round_to_decimals(self.score_sum as f64 * SCORE_UNIT, 2)
    }

    /// Returns the mean score, rounded to four decimals. It is 0 if there is no function.
    pub fn compute_average_crap(&self) -> f64 {
        round_to_decimals(self.score_sum as f64 * SCORE_UNIT / self.function_count.max(1) as f64, 4)
    }

    pub fn add(&mut self, other: &Self) {
        self.function_count += other.function_count;
        self.over_ceiling_count += other.over_ceiling_count;
        for (count, other_count) in self.flag_counts.iter_mut().zip(other.flag_counts) {
            *count += other_count;
        }
        self.score_sum = self.score_sum.saturating_add(other.score_sum);
    }

    /// Returns a grade from `A+` to `F`, or `None` if there is no function.
    pub fn compute_grade(&self) -> Option<&'static str> {
        if self.function_count == 0 {
            return None;
        }
        if self.over_ceiling_count == 0 {
            return Some("A+");
        }
        for (grade, percent_limit) in GRADE_LIMITS {
            if self.over_ceiling_count * 100 < self.function_count * percent_limit {
                return Some(grade);
            }
        }
        Some("F")
    }
}

impl<'a> FromIterator<ScoredFunction<'a>> for ScoreTotals {
    fn from_iter<I: IntoIterator<Item = ScoredFunction<'a>>>(scores: I) -> Self {
        let mut totals = Self::default();
        for score in scores {
            totals.function_count += 1;
            totals.over_ceiling_count += usize::from(score.is_over_ceiling());
            totals.flag_counts[score.flag as usize] += 1;
            totals.score_sum = totals.score_sum.saturating_add((score.crap / SCORE_UNIT) as u128);
        }
        totals
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_grade(over_ceiling_count: usize, function_count: usize) -> Option<&'static str> {
        ScoreTotals { over_ceiling_count, function_count, ..ScoreTotals::default() }.compute_grade()
    }

    #[test]
    fn grade_depends_on_the_percentage_over_the_ceiling() {
        let grades = [0, 1, 2, 5, 10, 20].map(|count| compute_grade(count, 100).unwrap());
        assert_eq!(grades, ["A+", "A", "B", "C", "D", "F"]);
        assert_eq!(compute_grade(0, 0), None);
    }
}
