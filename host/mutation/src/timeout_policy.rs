//! Derives a mutant's timeout from the duration of the suite.

use std::sync::Mutex;
use std::time::Duration;

use crapgate_project::error::{Error, Result};

const TIMEOUT_FACTOR: u32 = 3;
const TIMEOUT_MARGIN: Duration = Duration::from_secs(10);
/// A timeout indicates a hang only if it is at least this multiple of the unmutated suite's duration.
const MIN_HANG_FACTOR: u32 = 2;

pub struct TimeoutPolicy {
    /// The longest run that passed. A failed run can have skipped part of the build or the suite.
    max_duration: Mutex<Duration>,
    /// `mutation_timeout_seconds`.
    max_timeout: Duration,
}

impl TimeoutPolicy {
    pub fn new(suite_duration: Duration, max_timeout_seconds: u64) -> Self {
        Self {
            max_duration: Mutex::new(suite_duration),
            max_timeout: Duration::from_secs(max_timeout_seconds),
        }
    }

    /// Records the `duration` of a run that passed.
    pub fn record_duration(&self, duration: Duration) {
        let mut max_duration = self.max_duration.lock().expect("no panic while locked");
        *max_duration = duration.max(*max_duration);
    }

    pub fn get_max_duration(&self) -> Duration {
        *self.max_duration.lock().expect("no panic while locked")
    }

    pub fn get_timeout(&self) -> Duration {
        self.max_timeout.min(self.get_max_duration() * TIMEOUT_FACTOR + TIMEOUT_MARGIN)
    }

    /// Returns whether a mutant that exceeded `timeout` hangs, given the `unmutated_duration` that was
    /// measured directly afterwards. If it returns false, the next timeout is longer. Fails if
    /// `timeout` is too short to indicate a hang and is already the maximum.
    pub fn confirm_hang(&self, timeout: Duration, unmutated_duration: Duration) -> Result<bool> {
        self.record_duration(unmutated_duration);
        if timeout >= unmutated_duration * MIN_HANG_FACTOR {
            return Ok(true);
        }
        if timeout < self.max_timeout {
            return Ok(false);
        }
        Err(Error::config(format!(
            "a mutant exceeded mutation_timeout_seconds ({}), which is less than twice the unmutated suite's duration ({:.1} s), so that shows no hang; raise it to {} or more",
            self.max_timeout.as_secs(),
            unmutated_duration.as_secs_f64(),
            (unmutated_duration * TIMEOUT_FACTOR).as_secs() + 1
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timeout_is_three_times_the_longest_run_plus_ten_seconds() {
        let policy = TimeoutPolicy::new(Duration::from_secs(2), 300);
        assert_eq!(policy.get_timeout(), Duration::from_secs(16));
        policy.record_duration(Duration::from_secs(5));
        policy.record_duration(Duration::from_secs(1));
        assert_eq!(policy.get_timeout(), Duration::from_secs(25));
    }

    #[test]
    fn timeout_is_limited_to_the_configured_maximum() {
        let policy = TimeoutPolicy::new(Duration::from_secs(2), 5);
        assert_eq!(policy.get_timeout(), Duration::from_secs(5));
    }

    #[test]
    fn timeout_of_twice_the_unmutated_duration_confirms_a_hang() {
        let policy = TimeoutPolicy::new(Duration::from_secs(2), 16);
        assert!(policy.confirm_hang(Duration::from_secs(16), Duration::from_secs(8)).unwrap());
    }

    #[test]
    fn slower_unmutated_run_extends_the_timeout() {
        let policy = TimeoutPolicy::new(Duration::from_secs(2), 300);
        assert!(!policy.confirm_hang(Duration::from_secs(16), Duration::from_secs(9)).unwrap());
        assert_eq!(policy.get_timeout(), Duration::from_secs(37));
    }

    #[test]
    fn insufficient_maximum_timeout_is_an_error() {
        let policy = TimeoutPolicy::new(Duration::from_secs(3), 5);
        let error =
            policy.confirm_hang(Duration::from_secs(5), Duration::from_secs(3)).unwrap_err();
        assert!(error.message.ends_with("raise it to 10 or more"), "{error}");
    }
}
