//! Feeds a session the problems of a run: all at once, or one after another.

use std::collections::VecDeque;
use std::time::Duration;

use premisa_tptp::ProblemId;
use rustc_hash::FxHashSet;

use crate::budget::Limits;
use crate::error::Error;
use crate::events::Event;
use crate::pace::Pace;
use crate::session::Session;

/// After this many activations, the driver gets a chance to notice a signal.
const ACTIVATIONS_AT_ONCE: usize = 1000;

/// The problems that a run has yet to start.
pub struct Agenda {
    waiting: VecDeque<ProblemId>,
    started: FxHashSet<ProblemId>,
    is_ordered: bool,
    problem_wall: Option<Duration>,
    /// In an ordered run, the problem whose turn it is.
    current: Option<ProblemId>,
    pace: Pace,
}

impl Agenda {
    /// An agenda that follows the session's `ordered` setting. `problem_wall` limits the time for each problem.
    pub fn new(session: &Session, problem_wall: Option<Duration>) -> Self {
        let is_ordered = session.config().search.ordered;
        Self {
            waiting: VecDeque::new(),
            started: FxHashSet::default(),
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
            let mut limits = Limits::default();
            if self.is_ordered {
                // A deadline would cut off every attempt when the shares are small.
                let (now, share) = (session.now(), self.pace.share(session, self.waiting.len()));
                limits.prover_time =
                    share.map(|share| share.saturating_mul(session.slots() as u32));
                limits.deadline = self.problem_wall.map(|limit| now + limit);
                self.pace.begin_turn(session, share, self.problem_wall);
                self.current = Some(problem);
            } else {
                limits.prover_time = self.problem_wall;
            }
            self.started.insert(problem);
            session.activate(problem, limits)?;
            if self.waiting.len() % ACTIVATIONS_AT_ONCE == 1 {
                tokio::task::yield_now().await;
            }
        }
        let event = session.next_event().await?;
        if let Event::Ended { problem, .. } = event
            && self.current.take_if(|current| *current == problem).is_some()
        {
            self.pace.end_turn(session);
        }
        // An ordered run never returns to a problem.
        let reopened = session.take_reopened().into_iter();
        self.waiting.extend(reopened.filter(|it| !self.is_ordered && self.started.contains(it)));
        let is_reopened = event == Event::Idle && !self.is_ordered && !self.waiting.is_empty();
        Ok(if is_reopened { Event::Tick } else { event })
    }
}
