//! Shares of a budget, for problems that take turns.

use std::time::Duration;

use crate::session::Session;

/// In less time than this, no attempt might end.
const SHORTEST_GRANT: Duration = Duration::from_millis(100);

/// Divides what is left of a budget among problems that take turns.
#[derive(Default)]
pub struct Pace {
    /// The seconds that earlier problems took.
    taken: f64,
    /// The seconds that they were granted.
    granted: f64,
}

impl Pace {
    /// The time for a problem that has `waiting` others after it, and at most `limit`. Most problems end early, so
    /// each can be granted more than its share.
    pub fn grant(
        &self,
        session: &Session,
        waiting: usize,
        limit: Option<Duration>,
    ) -> Option<Duration> {
        self.share(session, waiting)
            .map(|share| share.max(SHORTEST_GRANT))
            .into_iter()
            .chain(limit)
            .min()
    }

    pub(crate) fn share(&self, session: &Session, waiting: usize) -> Option<Duration> {
        let by_cpu = session.cpu_left().map(|cpu| cpu / session.slots().max(1) as u32);
        let left = by_cpu.into_iter().chain(session.wall_left()).min();
        left.map(|left| {
            let doubt = 3.0 * left.as_secs_f64() / (waiting + 1) as f64 + f64::EPSILON;
            let uptake = ((self.taken + doubt) / (self.granted + doubt)).clamp(0.1, 1.0);
            left.div_f64(1.0 + uptake * waiting as f64)
        })
    }

    /// Notes how much of its grant a problem took.
    pub fn note(&mut self, taken: Duration, grant: Option<Duration>) {
        self.taken += taken.as_secs_f64();
        self.granted += grant.unwrap_or_default().as_secs_f64();
    }
}
