//! What a tuning is asked to do, and the time that it has.

use std::time::Duration;

use crate::budget::{Budget, TimeLeft};
use crate::session::Session;
use crate::trials::Trials;

/// How to tune.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The CPU limit of each attempt.
    pub limit: Duration,
    /// The most problems to use.
    pub tasks: usize,
    /// The most strategies to keep for each prover.
    pub strategies: usize,
    /// The most members of the ensemble.
    pub members: usize,
    /// Fixes the choice of problems and candidates.
    pub seed: u64,
}

/// The part of a session's budget that is there for work.
pub(super) struct Allowance {
    budget: Budget,
    reserve: Duration,
    slots: usize,
}

impl Allowance {
    pub fn of(session: &Session) -> Self {
        Self { budget: session.budget(), reserve: session.closing_time(), slots: session.slots() }
    }

    /// The CPU time of the whole budget.
    pub fn total(&self) -> Duration {
        let Budget { cpu, wall, .. } = self.budget;
        TimeLeft { cpu, wall }.on_slots(self.slots).unwrap_or(Duration::MAX)
    }

    /// The CPU time that can still be used.
    pub fn left(&self, trials: &Trials) -> Duration {
        let left = self.budget.left(trials.usage().total(), self.reserve);
        left.on_slots(self.slots).unwrap_or(Duration::MAX)
    }
}
