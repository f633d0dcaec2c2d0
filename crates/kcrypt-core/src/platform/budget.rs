//! When a run of softirqs must leave the rest for later.

use core::time::Duration;

use crate::platform;

/// How often one run goes over the pending vectors before it leaves the rest for later.
pub const PASS_LIMIT: usize = 10;

/// How long one run goes on starting new passes. A pass that has begun is always finished.
pub const TIME_LIMIT: Duration = Duration::from_millis(2);

/// One run's share of the CPU.
pub(super) struct Budget {
    /// `None` on a platform without a clock.
    start: Option<Duration>,
}

impl Budget {
    pub fn start() -> Self {
        Self {
            start: platform::clock(),
        }
    }

    pub fn is_spent(&self) -> bool {
        platform::task_waiting() || self.is_over_at(platform::clock())
    }

    fn is_over_at(&self, now: Option<Duration>) -> bool {
        let times = self.start.zip(now);
        times.is_some_and(|(start, now)| now.saturating_sub(start) >= TIME_LIMIT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_over(start: Option<u64>, now: Option<u64>) -> bool {
        let [start, now] = [start, now].map(|nanos| nanos.map(Duration::from_nanos));
        Budget { start }.is_over_at(now)
    }

    #[test]
    fn time_is_up_after_exactly_two_milliseconds() {
        assert!(!is_over(Some(7), Some(2_000_006)));
        assert!(is_over(Some(7), Some(2_000_007)));
    }

    #[test]
    fn a_clock_that_is_missing_or_steps_back_ends_no_run() {
        assert!(!is_over(None, None));
        assert!(!is_over(None, Some(u64::MAX)));
        assert!(!is_over(Some(u64::MAX), Some(0)));
    }
}
