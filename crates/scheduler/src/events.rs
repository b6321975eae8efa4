//! What a session tells its driver, and when.

use std::collections::VecDeque;
use std::time::Duration;

use premisa_proof::Status;
use premisa_store::Stop;
use premisa_tptp::ProblemId;
use tokio::time::Instant;

const TICKS_PER_SECOND: u32 = 4;
/// While events wait for a commit, the store is asked this often whether one is due.
const COMMIT_POLL: Duration = Duration::from_millis(5);

/// What a driver or a display hears from a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The problem's first attempt has been queued.
    Started(ProblemId),
    /// Work on an activated problem is over. If it was solved, the solution has been committed.
    Ended {
        /// The problem.
        problem: ProblemId,
        /// What is known of it.
        status: Status,
    },
    /// A quarter of a second has passed.
    Tick,
    /// No problem is active and no attempt runs.
    Idle,
    /// The budget is used up.
    Stopped(Stop),
}

/// The queue of events. Those that follow a new verdict are held back until the verdict has been committed.
pub(crate) struct Events {
    ready: VecDeque<Event>,
    held: Option<Vec<Event>>,
    ticks: u32,
    next_tick: Instant,
}

impl Events {
    pub fn new(now: Instant) -> Self {
        let next_tick = now + Duration::from_secs(1) / TICKS_PER_SECOND;
        Self { ready: VecDeque::new(), held: None, ticks: 0, next_tick }
    }

    pub fn push(&mut self, event: Event) {
        match &mut self.held {
            Some(held) => held.push(event),
            None => self.ready.push_back(event),
        }
    }

    pub fn pop(&mut self) -> Option<Event> {
        self.ready.pop_front()
    }

    pub fn is_empty(&self) -> bool {
        self.ready.is_empty() && !self.awaits_commit()
    }

    pub fn hold_until_commit(&mut self) {
        self.held.get_or_insert_default();
    }

    pub fn awaits_commit(&self) -> bool {
        self.held.as_ref().is_some_and(|held| !held.is_empty())
    }

    pub fn note_commit(&mut self) {
        self.ready.extend(self.held.take().into_iter().flatten());
    }

    /// Adds a tick if one is due, and returns whether it was.
    pub fn tick(&mut self, now: Instant) -> bool {
        let is_due = now >= self.next_tick;
        if is_due {
            self.ticks += 1;
            self.next_tick = now + Duration::from_secs(1) / TICKS_PER_SECOND;
            self.ready.push_back(Event::Tick);
        }
        is_due
    }

    /// Whether the last tick completed a second.
    pub fn is_whole_second(&self) -> bool {
        self.ticks.is_multiple_of(TICKS_PER_SECOND)
    }

    /// When there may be an event to take, if no attempt finishes before.
    pub fn alarm(&self, now: Instant) -> Instant {
        match (self.ready.is_empty(), self.awaits_commit()) {
            (false, _) => now,
            (true, true) => self.next_tick.min(now + COMMIT_POLL),
            (true, false) => self.next_tick,
        }
    }
}
