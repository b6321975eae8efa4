//! Keeps a coordinator with hundreds of cores from becoming their bottleneck.
//!
//! One thread chooses all attempts and takes in all outcomes. While that thread is short of time, a microsecond of it
//! costs a microsecond on every core. Each attempt is then charged an overhead, so that the policy turns to fewer and
//! longer attempts, until a third of the thread's time is free again for ranking.

use std::time::Duration;

use tokio::time::Instant;

/// The share of the time that should be left for waiting, or for work that can wait.
const SLACK: f64 = 1.0 / 3.0;
/// The first and the highest overhead, for each core.
const OVERHEADS: [Duration; 2] = [Duration::from_micros(50), Duration::from_millis(2)];
/// What is left of the overhead after a period with enough slack.
const RELIEF: f64 = 0.85;

pub(crate) struct Load {
    since: Instant,
    slack: Duration,
    overhead: Duration,
}

impl Load {
    pub fn new(now: Instant) -> Self {
        Self { since: now, slack: Duration::ZERO, overhead: Duration::ZERO }
    }

    pub fn note_slack(&mut self, time: Duration) {
        self.slack += time;
    }

    /// Ends a period, and returns the overhead for the next.
    pub fn review(&mut self, now: Instant, slots: usize) -> Duration {
        let [first, highest] = OVERHEADS.map(|overhead| overhead * slots as u32);
        let is_short = self.slack < (now - self.since).mul_f64(SLACK);
        let overhead = if is_short {
            (2 * self.overhead).clamp(first, highest)
        } else {
            self.overhead.mul_f64(RELIEF)
        };
        *self = Self { overhead, ..Self::new(now) };
        overhead
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean overhead in milliseconds, if attempts last 20 ms and the overhead, and each takes 200 µs of the thread.
    fn settled_overhead(slots: usize) -> f64 {
        let (mut now, period) = (Instant::now(), Duration::from_millis(250));
        let mut load = Load::new(now);
        let overheads = (0..200).map(|_| {
            let busy = slots as f64 * 0.0002 / (0.02 + load.overhead.as_secs_f64());
            load.note_slack(period.mul_f64((1.0 - busy).max(0.0)));
            now += period;
            load.review(now, slots).as_secs_f64() * 1000.0
        });
        overheads.sum::<f64>() / 200.0
    }

    #[test]
    fn the_overhead_is_nothing_on_a_small_machine_and_no_more_than_needed_on_a_large_one() {
        assert_eq!(settled_overhead(32), 0.0);
        // 57 ms would just leave a third of the time free.
        assert!((57.0..114.0).contains(&settled_overhead(256)), "{}", settled_overhead(256));
    }
}
