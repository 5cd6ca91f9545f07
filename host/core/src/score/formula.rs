//! The CRAP formula, its inverse, and how scores are compared and rounded.

/// `coverage` is from 0 to 1. Keep the order of the operations, so that the result is bit-identical
/// on every machine.
pub fn compute_crap(ccn: u32, coverage: f64) -> f64 {
    let ccn = f64::from(ccn);
    let uncovered = 1.0 - coverage;
    (ccn * ccn) * (uncovered * uncovered * uncovered) + ccn
}

/// Compares with a relative tolerance of 2^-48, so that a score that is mathematically equal to
/// `ceiling` does not exceed it by a floating-point error.
pub fn exceeds_ceiling(crap: f64, ceiling: u32) -> bool {
    crap > f64::from(ceiling) * (1.0 + 2f64.powi(-48))
}

/// Returns the lowest coverage at which a function of complexity `ccn` scores at most `limit`. The
/// result is above 1 if `ccn` alone exceeds `limit`.
pub fn compute_required_coverage(ccn: u32, limit: f64) -> f64 {
    let ccn = f64::from(ccn);
    (1.0 - ((limit - ccn) / (ccn * ccn)).cbrt()).max(0.0)
}

/// Rounds half to even. It goes through text because that rounds the exact binary value, whereas
/// multiplying by a power of ten would add a rounding error first.
pub fn round_to_decimals(value: f64, decimals: usize) -> f64 {
    format!("{value:.decimals$}").parse().expect("a formatted f64 parses as an f64")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn score_decreases_with_coverage_and_increases_with_complexity() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let ccn = random.u32(1..200);
            let coverage = random.f64();
            assert_eq!(compute_crap(ccn, 1.0), f64::from(ccn));
            assert_eq!(compute_crap(ccn, 0.0), f64::from(ccn * ccn + ccn));
            assert!(compute_crap(ccn, coverage) <= compute_crap(ccn, coverage * random.f64()));
            assert!(compute_crap(ccn, coverage) < compute_crap(ccn + 1, coverage));
        }
    }

    #[test]
    fn floating_point_error_does_not_exceed_the_ceiling() {
        // Mathematically, 18^2 * (2/3)^3 + 18 is exactly 114.
        let score = compute_crap(18, 1.0 / 3.0);
        assert!(score > 114.0 && !exceeds_ceiling(score, 114));
        assert!(exceeds_ceiling(6.0001, 6));
    }

    #[test]
    fn rounding_is_half_to_even_on_the_exact_binary_value() {
        assert_eq!(round_to_decimals(0.03125, 4), 0.0312);
        assert_eq!(round_to_decimals(2.675, 2), 2.67);
    }
}
