//! Keeps a coordinator with hundreds of cores from becoming their bottleneck.
//!
//! Choosing an attempt and taking in its outcome happen on one thread. While that thread is short of time, a
//! microsecond of it costs one on every core. So each attempt is then charged a toll, and the policy turns to
//! fewer and longer ones, until a third of the thread's time is free again for ranking.

use std::time::Duration;

use tokio::time::Instant;

/// The share of the time that should be left for waiting, or for work that can wait.
const SLACK: f64 = 1.0 / 3.0;
/// The first and the highest toll, for each core.
const TOLLS: [Duration; 2] = [Duration::from_micros(50), Duration::from_millis(2)];
/// What is left of the toll after a period with enough slack.
const RELIEF: f64 = 0.85;

pub(super) struct Pressure {
    since: Instant,
    slack: Duration,
    toll: Duration,
}

impl Pressure {
    pub fn new(now: Instant) -> Self {
        Self { since: now, slack: Duration::ZERO, toll: Duration::ZERO }
    }

    pub fn note_slack(&mut self, time: Duration) {
        self.slack += time;
    }

    /// Ends a period, and returns the toll for the next.
    pub fn review(&mut self, now: Instant, slots: usize) -> Duration {
        let [first, highest] = TOLLS.map(|toll| toll * slots as u32);
        let is_short = self.slack < (now - self.since).mul_f64(SLACK);
        let toll = if is_short {
            (2 * self.toll).clamp(first, highest)
        } else {
            self.toll.mul_f64(RELIEF)
        };
        *self = Self { toll, ..Self::new(now) };
        toll
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean toll in milliseconds, if attempts last 20 ms and the toll, and each takes 200 µs of the thread.
    fn settled_toll(slots: usize) -> f64 {
        let (mut now, period) = (Instant::now(), Duration::from_millis(250));
        let mut pressure = Pressure::new(now);
        let tolls = (0..200).map(|_| {
            let load = slots as f64 * 0.0002 / (0.02 + pressure.toll.as_secs_f64());
            pressure.note_slack(period.mul_f64((1.0 - load).max(0.0)));
            now += period;
            pressure.review(now, slots).as_secs_f64() * 1000.0
        });
        tolls.sum::<f64>() / 200.0
    }

    #[test]
    fn the_toll_is_nothing_on_a_small_machine_and_no_more_than_needed_on_a_large_one() {
        assert_eq!(settled_toll(32), 0.0);
        // 57 ms would just leave a third of the time free.
        assert!((57.0..114.0).contains(&settled_toll(256)), "{}", settled_toll(256));
    }
}
