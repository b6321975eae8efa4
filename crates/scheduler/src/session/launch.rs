//! The first half of an attempt: from the policy's choice, through premise selection and transforms, to the executor.

use std::time::Duration;

use premisa_store::Ending;
use premisa_tptp::ProblemId;
use tokio::time::Instant;

use super::Session;
use crate::attempt::{Attempt, AttemptId, Finished, Origin, Outcome};
use crate::budget::{SHORTEST_ATTEMPT, TimeLeft};
use crate::events::Event;
use crate::executor::Prepared;
use crate::policy::{Arm, ArmOutcome, Choice, Feedback};

/// How far an attempt may overshoot its limit.
const OVERSHOOT: Duration = Duration::from_millis(6);
/// The part of the learning share that may go to ranking problems that are waiting in the queue.
const SPARE_PART: f64 = 0.8;
/// With room for at most this many attempts, the queues count as full enough to spend time on ranking.
const USUAL_ROOM: usize = 4;

impl Session {
    /// Enough rankings for all our threads, and few enough that the workers' queues outlast them. A run on counted work
    /// must not depend on the number of threads.
    fn rankings_at_once(&self) -> usize {
        4 * if self.state.executor.is_counted() { 2 } else { rayon::current_num_threads().max(2) }
    }

    /// Queues some attempts, those of the techniques first. Returns whether it did anything, and so might do more.
    pub(super) fn launch(&mut self, left: TimeLeft) -> bool {
        if self.state.executor.room() == 0 {
            return self.rank_in_spare_time();
        }
        let Some(longest) = self.longest_attempt(left) else { return false };
        if let Some((id, attempt)) = self.state.requested.pop_front() {
            self.launch_requested(id, attempt, longest);
        } else if let Some(problem) = self.state.active.next_woken() {
            self.give_turn(problem, left);
        } else if !self.techniques.iter_mut().any(|it| it.work_in_background(&mut self.state)) {
            return self.launch_batch(left);
        }
        true
    }

    /// The longest attempt that the CPU budget still allows, if it allows any.
    pub(super) fn longest_attempt(&self, left: TimeLeft) -> Option<Duration> {
        let (Some(cpu), executor) = (left.cpu, &self.state.executor) else {
            return Some(Duration::MAX);
        };
        let promised = executor.reserved() + OVERSHOOT * (executor.outstanding() as u32 + 1);
        cpu.checked_sub(promised).filter(|&longest| longest >= SHORTEST_ATTEMPT)
    }

    pub(super) fn launch_requested(
        &mut self,
        id: AttemptId,
        mut attempt: Attempt,
        longest: Duration,
    ) {
        let active =
            self.state.active.get(attempt.problem.id).filter(|it| it.pending.contains(&id));
        let own = active.and_then(|it| it.time_left()).unwrap_or(longest);
        attempt.limit = attempt.limit.min(longest).min(own.max(SHORTEST_ATTEMPT));
        self.submit(id, self.state.executor.prepare(&self.state.theory, attempt));
    }

    /// Gives the policy's next problems their turns. Returns whether there were any.
    fn launch_batch(&mut self, left: TimeLeft) -> bool {
        let (room, start) = (self.state.executor.room(), Instant::now());
        // Ranking again takes time, so it waits while the workers are about to run out of attempts.
        let may_rank_again = room <= (self.slots() / 4).max(USUAL_ROOM)
            && self.state.selection.is_within_share(1.0, self.usage().total());
        let (mut batch, mut due) = (Vec::new(), Vec::new());
        while batch.len() < room
            && due.len() < self.rankings_at_once()
            && let Some(problem) = self.policy.next_problem()
        {
            batch.push(problem);
            if self.state.selection.is_due(problem, may_rank_again) {
                due.push(problem);
            }
        }
        self.state.selection.refresh(&self.state.theory, &due);
        if may_rank_again {
            self.load.note_slack(start.elapsed());
        }
        let left = if due.is_empty() { left } else { self.time_left() };
        batch.iter().for_each(|&problem| self.give_turn(problem, left));
        !batch.is_empty()
    }

    /// Ranks waiting problems again, so that they move up the queue if new proofs bear on them.
    fn rank_in_spare_time(&mut self) -> bool {
        if !self.state.selection.is_within_share(SPARE_PART, self.usage().total()) {
            return false;
        }
        let (start, wanted) =
            (Instant::now(), (self.slots() / 8).clamp(1, self.rankings_at_once()));
        let mut due = Vec::new();
        while due.len() < wanted
            && let Some(problem) = self.state.active.next_in_rotation()
            && self.state.selection.is_due(problem, true)
            && !due.contains(&problem)
        {
            due.push(problem);
        }
        self.state.selection.refresh(&self.state.theory, &due);
        for &problem in &due {
            self.policy.reconsider(problem, self.state.selection.statistics(problem));
        }
        self.load.note_slack(start.elapsed());
        !due.is_empty()
    }

    pub(super) fn give_turn(&mut self, problem: ProblemId, left: TimeLeft) {
        let longest = self.longest_attempt(left).unwrap_or_default();
        let Some(active) = self.state.active.get_mut(problem) else { return };
        let own = active.unreserved_time().unwrap_or(Duration::MAX);
        if active.is_started && own < SHORTEST_ATTEMPT {
            active.park();
            return self.retire_if_done(problem);
        }
        match self.policy.choose(problem, self.state.selection.statistics(problem)) {
            Choice::Later => {}
            Choice::Exhausted => {
                active.end = Some(Ending::GaveUp);
                self.retire_if_done(problem);
            }
            Choice::Attempt { arm, ticket } => {
                let limit = arm.limit.min(longest.min(own).max(SHORTEST_ATTEMPT));
                self.launch_arm(problem, Arm { limit, ..arm }, ticket);
            }
        }
    }

    fn launch_arm(&mut self, goal: ProblemId, arm: Arm, ticket: usize) {
        let state = &mut self.state;
        let writes_tstp = state.portfolio().writes_tstp(arm.strategy);
        let (mut problem, seed) = state.selection.problem(&state.theory, goal, arm, writes_tstp);
        self.techniques.iter_mut().for_each(|it| it.amend(&mut problem, ticket, state));
        let (origin, Arm { strategy, limit, .. }) = (Origin::Policy { arm, ticket }, arm);
        let attempt = Attempt { problem, strategy, limit, seed, origin };
        let (id, prepared) =
            (state.executor.new_id(), state.executor.prepare(&state.theory, attempt));
        if !state.is_futile(&prepared) {
            state.active.get_mut(goal).expect("only active problems have turns").pending.push(id);
            return self.submit(id, prepared);
        }
        let skipped = Feedback { arm, outcome: ArmOutcome::Skipped, cpu: Duration::ZERO };
        self.policy.observe(goal, ticket, skipped);
        // An earlier run may have been stopped between this saturation and what follows from it.
        if state.store.attempts.is_saturated(&prepared.key) {
            let attempt = Attempt { origin: Origin::FollowUp, ..prepared.attempt };
            self.review(Finished::unstarted(id, attempt, Outcome::Saturated(None)), 0);
        }
    }

    fn submit(&mut self, id: AttemptId, prepared: Prepared) {
        let Attempt { problem, limit, .. } = &prepared.attempt;
        if let Some(active) =
            self.state.active.get_mut(problem.id).filter(|it| it.pending.contains(&id))
        {
            active.reserve(*limit);
            if !std::mem::replace(&mut active.is_started, true) {
                self.events.push(Event::Started(problem.id));
            }
        }
        self.state.executor.submit(&self.state.theory, id, prepared);
    }
}
