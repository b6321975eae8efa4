//! Feeds a session the problems of a run: all at once, or one after another.

use std::collections::VecDeque;
use std::time::Duration;

use premisa_tptp::ProblemId;
use tokio::time::Instant;

use crate::session::{Error, Event, Session, Terms};

/// Signals are heeded after this many problems have been activated.
const ACTIVATIONS_AT_ONCE: usize = 1000;
/// In less time than this, no attempt might end.
const SHORTEST_GRANT: Duration = Duration::from_millis(100);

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

    fn share(&self, session: &Session, waiting: usize) -> Option<Duration> {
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
