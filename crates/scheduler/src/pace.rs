//! Divides what is left of a budget among problems that take turns.

use std::time::Duration;

use tokio::time::Instant;

use crate::session::Session;

/// Keeps count of how much of their time problems really take. Most end early, so each can be granted more than an
/// equal share.
#[derive(Default)]
pub struct Pace {
    /// The seconds that earlier turns took, and the seconds that they were granted.
    taken: f64,
    granted: f64,
    /// When the current turn began, and its grant.
    turn: Option<(Instant, Duration)>,
}

impl Pace {
    /// The wall-clock time for a problem that has `waiting` others after it, unless the budget has no limit.
    pub fn share(&self, session: &Session, waiting: usize) -> Option<Duration> {
        let slots = session.slots().max(1);
        let left = session.time_left().on_slots(slots)? / slots as u32;
        // Until a few turns have passed, assume that each takes all its time.
        let prior = 3.0 * left.as_secs_f64() / (waiting + 1) as f64 + f64::EPSILON;
        let uptake = ((self.taken + prior) / (self.granted + prior)).clamp(0.1, 1.0);
        Some(left.div_f64(1.0 + uptake * waiting as f64))
    }

    /// Begins a turn, and returns its grant: the `share`, but at most `limit`.
    pub fn begin_turn(
        &mut self,
        session: &Session,
        share: Option<Duration>,
        limit: Option<Duration>,
    ) -> Option<Duration> {
        let grant = share.into_iter().chain(limit).min();
        self.turn = Some((session.now(), grant.unwrap_or_default()));
        grant
    }

    /// Ends the current turn.
    pub fn end_turn(&mut self, session: &Session) {
        if let Some((start, grant)) = self.turn.take() {
            self.taken += (session.now() - start).as_secs_f64();
            self.granted += grant.as_secs_f64();
        }
    }
}
