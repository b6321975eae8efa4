//! What a run may use, and what is left of it.

use std::time::Duration;

use tokio::time::Instant;

use super::Session;
use premisa_store::Stop;

/// No prover gets anywhere in less.
pub(super) const SHORTEST_ATTEMPT: Duration = Duration::from_millis(10);
/// How far an attempt may overshoot its limit.
const OVERSHOOT: Duration = Duration::from_millis(6);
/// What is kept back from a budget to write the results: a fixed part, one for each problem and one for each proof.
const CLOSING_TIME: [Duration; 3] =
    [Duration::from_millis(30), Duration::from_micros(15), Duration::from_micros(60)];

/// What a run may use.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// When the run began, loading included.
    pub start: Instant,
    /// The CPU time of this process and all its descendants.
    pub cpu: Option<Duration>,
    /// The time from the start.
    pub wall: Option<Duration>,
}

impl Session {
    /// The budget.
    pub fn budget(&self) -> Budget {
        self.budget
    }

    fn closing_time(&self) -> Duration {
        CLOSING_TIME[0]
            + CLOSING_TIME[1] * self.entered.len() as u32
            + CLOSING_TIME[2] * self.solved as u32
    }

    /// The CPU time that is left for work, if there is such a limit.
    pub fn cpu_left(&self) -> Option<Duration> {
        Some(self.budget.cpu?.saturating_sub(self.usage().total() + self.closing_time()))
    }

    /// The wall-clock time that is left for work, if there is such a limit.
    pub fn wall_left(&self) -> Option<Duration> {
        Some(self.budget.wall?.saturating_sub(self.budget.start.elapsed() + self.closing_time()))
    }

    pub(super) fn spent_budget(&self) -> Option<Stop> {
        if self.wall_left() == Some(Duration::ZERO) {
            return Some(Stop::Wall);
        }
        (self.running.is_empty() && self.affordable().is_none()).then_some(Stop::Cpu)
    }

    /// Replaces the budget, as for the next batch of a competition.
    pub fn set_budget(&mut self, budget: Budget) {
        self.budget = budget;
    }

    /// The longest attempt that the CPU budget still allows, if any.
    pub(super) fn affordable(&self) -> Option<Duration> {
        let Some(left) = self.cpu_left() else { return Some(Duration::MAX) };
        let promised = self.reserved + OVERSHOOT * (self.running.len() as u32 + 1);
        left.checked_sub(promised).filter(|&longest| longest >= SHORTEST_ATTEMPT)
    }
}
