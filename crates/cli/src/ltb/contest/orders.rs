//! The two ways through a batch: all problems together, or one after another.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use premisa_scheduler::{Event, Pace, Session, Stop};
use tokio::time::Instant;

use super::{Contest, Rules};
use crate::ltb::limits::margin;
use crate::observer::Observer;

/// The first round of reading takes this share of the time, within bounds. Most batches are read whole in it.
const FIRST_ROUND: (f64, Duration, Duration) =
    (0.03, Duration::from_millis(50), Duration::from_secs(2));
/// While there are problems to start, more are read only within this share of the time.
const READING_SHARE: f64 = 0.1;
/// More is read at once when fewer problems than this wait for each core.
const BACKLOG: usize = 4;
/// In a shorter turn, no attempt might end.
const SHORTEST_TURN: Duration = Duration::from_millis(100);

impl Contest {
    /// Leaves the order to the policy. Each task gets one variant before any gets another.
    pub(super) async fn run_together(
        &mut self,
        session: &mut Session,
        rules: Rules<'_>,
        observer: &mut dyn Observer,
    ) -> anyhow::Result<Stop> {
        let mut queue: VecDeque<_> = self.tasks.of(rules.number).collect();
        let (share, shortest, longest) = FIRST_ROUND;
        let time = session.time_left().wall.or(session.time_left().cpu).unwrap_or_default();
        let mut round = time.mul_f64(share).clamp(shortest, longest);
        let (start, mut reading, mut is_due) = (Instant::now(), Duration::ZERO, true);
        loop {
            if is_due && !queue.is_empty() {
                let round_start = Instant::now();
                self.read_round(session, &mut queue, round)?;
                let taken = round_start.elapsed();
                reading += taken;
                // The learner's work on a round grows with the theory, so rounds do too.
                round = taken.saturating_sub(round).clamp(shortest, longest);
            }
            let event = session.next_event().await?;
            self.handle(session, &event)?;
            let has_time = session.time_left().wall.is_none_or(|left| left > round);
            is_due = has_time && self.unstarted < BACKLOG * session.slots();
            match event {
                Event::Stopped(stop) => return Ok(stop),
                Event::Idle if queue.is_empty() => return Ok(Stop::Done),
                Event::Idle => is_due = true,
                Event::Tick => {
                    self.tick(session, observer)?;
                    is_due |= has_time && reading < start.elapsed().mul_f64(READING_SHARE);
                }
                _ => {}
            }
            is_due &= !session.has_events();
        }
    }

    /// Reads variants for about this long, and activates them in library order.
    fn read_round(
        &mut self,
        session: &mut Session,
        queue: &mut VecDeque<usize>,
        time: Duration,
    ) -> anyhow::Result<()> {
        let (end, mut loaded) = (Instant::now() + time, HashMap::new());
        while let Some(task) = queue.pop_front() {
            if self.solution(session, task).is_none()
                && let Some(variant) = self.tasks.next_variant(task)
            {
                queue.push_back(task);
                loaded.extend(self.load(session, task, variant)?.map(|it| (it.0, (task, it))));
                if Instant::now() >= end {
                    break;
                }
            }
        }
        if !loaded.is_empty() {
            self.training.teach(session);
            let order = session.theory().problem_order();
            for (task, variant) in order.iter().filter_map(|problem| loaded.remove(problem)) {
                self.activate(session, task, variant, None)?;
            }
        }
        Ok(())
    }

    /// Gives each task a turn. If the batch is unordered, open tasks get more turns, within their limits.
    pub(super) async fn run_in_turn(
        &mut self,
        session: &mut Session,
        rules: Rules<'_>,
        cutoff: Option<Instant>,
        observer: &mut dyn Observer,
    ) -> anyhow::Result<Stop> {
        self.read_includes(session, rules);
        let limit = rules.batch.problem_limit;
        let mut queue: VecDeque<_> =
            self.tasks.of(rules.number).map(|task| (task, limit)).collect();
        let (mut pace, mut unseen) = (Pace::default(), queue.len());
        while let Some((task, left)) = queue.pop_front() {
            unseen = unseen.saturating_sub(1);
            // The first turns share all the time, and later ones what those leave.
            let waiting = if unseen > 0 || rules.is_ordered { unseen } else { queue.len() };
            let start = Instant::now();
            let own_cutoff = left.map(|left| start + left - margin(left));
            let most = left.map(|left| left - 2 * margin(left));
            let grant = pace.begin_turn(
                session,
                pace.share(session, waiting).map(|it| it.max(SHORTEST_TURN)),
                most,
            );
            self.protocol.set_cutoff(own_cutoff.into_iter().chain(cutoff).min());
            let ending =
                self.take_turn(session, task, grant.map(|it| start + it), observer).await?;
            if let Turn::Stopped(stop) = ending {
                return Ok(stop);
            }
            self.close(session)?;
            pace.end_turn(session);
            let left = left.map(|left| left.saturating_sub(start.elapsed()));
            if ending == Turn::TimedOut
                && !rules.is_ordered
                && grant != most
                && left.is_none_or(|it| it > SHORTEST_TURN)
            {
                queue.push_back((task, left));
            }
        }
        Ok(Stop::Done)
    }

    /// Reads what all problems are said to share, so that it does not count against the first one's limit.
    fn read_includes(&mut self, session: &mut Session, rules: Rules<'_>) {
        for include in &rules.batch.includes {
            for file in self.tasks.files(include) {
                // The list is only a hint. A fault is reported with the problems that it affects.
                let _ = session.theory_mut().load_units(&file.path);
            }
        }
        self.training.teach(session);
        session.index_theory();
    }

    async fn take_turn(
        &mut self,
        session: &mut Session,
        task: usize,
        deadline: Option<Instant>,
        observer: &mut dyn Observer,
    ) -> anyhow::Result<Turn> {
        let halfway = deadline.map(|end| end - end.duration_since(Instant::now()) / 2);
        for variant in self.tasks.all[task].loaded.clone() {
            self.activate(session, task, variant, deadline)?;
        }
        let mut is_due = false;
        loop {
            // A further variant is read at each tick, or as soon as the others have ended.
            let has_time = self.tasks.all[task].loaded.is_empty()
                || halfway.is_none_or(|it| Instant::now() < it);
            if (std::mem::take(&mut is_due) || self.active.is_empty())
                && has_time
                && self.solution(session, task).is_none()
                && let Some(variant) = self.tasks.next_variant(task)
            {
                self.protocol.start(task, &variant.name)?;
                if let Some(variant) = self.load(session, task, variant)? {
                    self.training.teach(session);
                    self.activate(session, task, variant, deadline)?;
                }
            } else if self.active.is_empty() {
                break;
            } else {
                match session.next_event().await? {
                    Event::Stopped(stop) => return Ok(Turn::Stopped(stop)),
                    Event::Tick => {
                        self.tick(session, observer)?;
                        is_due = true;
                    }
                    event => self.handle(session, &event)?,
                }
            }
        }
        let is_over = deadline.is_some_and(|it| it <= Instant::now());
        let is_open = !self.tasks.all[task].is_delivered && !self.tasks.all[task].loaded.is_empty();
        Ok(if is_over && is_open { Turn::TimedOut } else { Turn::Done })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Done,
    TimedOut,
    Stopped(Stop),
}
