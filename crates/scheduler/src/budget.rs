//! What a run may use, and what one problem may use.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

/// A limit is not cut shorter than this, because no prover would get anywhere.
pub(crate) const SHORTEST_ATTEMPT: Duration = Duration::from_millis(10);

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

/// What one problem may use.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    /// When work on it ends.
    pub deadline: Option<Instant>,
    /// The sum of its attempts' times.
    pub prover_time: Option<Duration>,
    /// Which of several encodings of a task it is. The policy learns what each label is worth.
    pub variant: Option<Arc<str>>,
}

/// What is left of a budget.
#[derive(Clone, Copy, Debug)]
pub struct TimeLeft {
    /// The CPU time, if that is limited.
    pub cpu: Option<Duration>,
    /// The wall-clock time, if that is limited.
    pub wall: Option<Duration>,
}

impl Budget {
    /// What is left after `used` CPU time, if a `reserve` is kept back from both limits.
    pub(crate) fn left(&self, used: Duration, reserve: Duration) -> TimeLeft {
        TimeLeft {
            cpu: self.cpu.map(|cpu| cpu.saturating_sub(used + reserve)),
            wall: self.wall.map(|wall| wall.saturating_sub(self.start.elapsed() + reserve)),
        }
    }
}

impl TimeLeft {
    /// The CPU time that this many slots can still use, if there is any limit.
    pub fn on_slots(&self, slots: usize) -> Option<Duration> {
        self.cpu.into_iter().chain(self.wall.map(|wall| wall.saturating_mul(slots as u32))).min()
    }
}
