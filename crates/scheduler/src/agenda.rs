//! Feeds a session the problems of a run: all at once, or one after another.

use std::collections::VecDeque;
use std::time::Duration;

use premisa_tptp::ProblemId;
use tokio::time::Instant;

use crate::pace::Pace;
use crate::session::{Error, Event, Session, Terms};

/// Signals are heeded after this many problems have been activated.
const ACTIVATIONS_AT_ONCE: usize = 1000;

/// The problems that a run has yet to start.
pub struct Agenda {
    waiting: VecDeque<ProblemId>,
    is_ordered: bool,
    problem_wall: Option<Duration>,
    /// In an ordered run, the problem at hand, when it began and how long it may take.
    current: Option<(ProblemId, Instant, Option<Duration>)>,
    pace: Pace,
}

impl Agenda {
    /// An agenda that follows the session's `ordered` setting. `problem_wall` limits the time for each problem.
    pub fn new(session: &Session, problem_wall: Option<Duration>) -> Self {
        let is_ordered = session.config().search.ordered;
        Self {
            waiting: VecDeque::new(),
            is_ordered,
            problem_wall,
            current: None,
            pace: Pace::default(),
        }
    }

    /// Adds problems, after those that are waiting.
    pub fn extend(&mut self, problems: impl IntoIterator<Item = ProblemId>) {
        self.waiting.extend(problems);
    }

    /// As [`Session::next_event`], starting problems as their turn comes. It is cancel-safe.
    pub async fn next_event(&mut self, session: &mut Session) -> Result<Event, Error> {
        while self.current.is_none()
            && let Some(problem) = self.waiting.pop_front()
        {
            let mut terms = Terms::default();
            if self.is_ordered {
                // A deadline would cut off every attempt when the shares are small.
                let (now, share) = (Instant::now(), self.pace.share(session, self.waiting.len()));
                terms.prover_time = share.map(|share| share.saturating_mul(session.slots() as u32));
                terms.deadline = self.problem_wall.map(|limit| now + limit);
                self.current =
                    Some((problem, now, share.into_iter().chain(self.problem_wall).min()));
            } else {
                terms.prover_time = self.problem_wall;
            }
            session.activate(problem, terms)?;
            if self.waiting.len() % ACTIVATIONS_AT_ONCE == 1 {
                tokio::task::yield_now().await;
            }
        }
        let event = session.next_event().await?;
        if let (Event::Ended { problem, .. }, Some((current, start, grant))) =
            (&event, self.current)
            && *problem == current
        {
            self.current = None;
            self.pace.note(start.elapsed(), grant);
        }
        Ok(event)
    }
}
