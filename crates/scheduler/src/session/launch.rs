//! Fills the pool: errands first, then the policy's attempts.

use std::time::Duration;

use premisa_provers::StrategyId;
use premisa_store::{Ending, Hash};
use premisa_tptp::{FormulaId, ProblemId};
use tokio::time::Instant;

use super::budget::SHORTEST_ATTEMPT;
use super::errand::Errand;
use super::{Event, Purpose, Running, Session};
use crate::job::Job;
use crate::policy::{Arm, Choice, Fate, Report};
use crate::transforms::Request;

/// The part of the learning share that may go to problems whose turn it is not.
const SPARE_PART: f64 = 0.8;
/// This many outcomes may well come together on a small machine, with no core in danger of idling.
const USUAL_ROOM: usize = 4;

/// Enough rankings for all our threads, and few enough that the workers' queues outlast them.
fn rankings_at_once() -> usize {
    4 * rayon::current_num_threads().max(2)
}

impl Session {
    /// Queues a batch of attempts. Returns whether it did anything, and so might do more.
    pub(super) fn launch(&mut self) -> bool {
        if self.dispatcher.room() == 0 {
            return self.use_spare_time();
        }
        let Some(longest) = self.affordable() else { return false };
        if let Some((job, errand)) = self.errands.pop_front().or_else(|| self.next_refutation()) {
            self.launch_errand(job, errand, longest);
        } else if let Some(problem) = self.woken.pop_front() {
            self.give_turn(problem);
        } else {
            return self.launch_batch();
        }
        true
    }

    fn launch_errand(&mut self, mut job: Job, errand: Errand, longest: Duration) {
        let allowance = self.account(&job, errand.is_afterthought()).and_then(|it| it.time_left());
        job.limit = job.limit.min(longest).min(allowance.unwrap_or(longest).max(SHORTEST_ATTEMPT));
        let key = self.dispatcher.key(&self.theory, &mut job);
        self.submit(Running { job, key, purpose: Purpose::Errand(errand) });
    }

    /// Gives the policy's next problems their turns. Returns whether there were any.
    fn launch_batch(&mut self) -> bool {
        // Stale rankings must do while the workers' queues are running low.
        let (room, start) = (self.dispatcher.room(), Instant::now());
        let may_relearn = room <= (self.dispatcher.slots() / 4).max(USUAL_ROOM)
            && self.selection.is_within(1.0, self.usage().total());
        let (mut batch, mut due) = (Vec::new(), Vec::new());
        while batch.len() < room
            && due.len() < rankings_at_once()
            && let Some(problem) = self.policy.next_problem()
        {
            batch.push(problem);
            if self.selection.is_due(problem, may_relearn) {
                due.push(problem);
            }
        }
        self.selection.refresh(&self.theory, &due);
        if may_relearn {
            self.pressure.note_slack(start.elapsed());
        }
        batch.iter().for_each(|&problem| self.give_turn(problem));
        !batch.is_empty()
    }

    /// Ranks waiting problems again, so that they come forward if new proofs bear on them.
    fn use_spare_time(&mut self) -> bool {
        if !self.selection.is_within(SPARE_PART, self.usage().total()) {
            return false;
        }
        let start = Instant::now();
        let wanted = (self.dispatcher.slots() / 8).clamp(1, rankings_at_once());
        let mut due = Vec::new();
        while due.len() < wanted
            && let Some(problem) = self.rota.pop_front()
        {
            if self.active.contains_key(&problem) {
                self.rota.push_back(problem);
                if !self.selection.is_due(problem, true) || due.contains(&problem) {
                    break;
                }
                due.push(problem);
            }
        }
        self.selection.refresh(&self.theory, &due);
        for &problem in &due {
            self.policy.reconsider(problem, &self.selection.outlook(problem));
        }
        self.pressure.note_slack(start.elapsed());
        !due.is_empty()
    }

    fn give_turn(&mut self, problem: ProblemId) {
        let Some(active) = self.active.get_mut(&problem) else { return };
        let allowance = active.allowance();
        if active.is_started && allowance.is_some_and(|left| left < SHORTEST_ATTEMPT) {
            active.park();
            return self.retire_if_done(problem);
        }
        match self.policy.choose(problem, &self.selection.outlook(problem)) {
            Choice::Later => {}
            Choice::Exhausted => {
                active.end = Some(Ending::GaveUp);
                self.retire_if_done(problem);
            }
            Choice::Attempt { arm, ticket } => {
                let longest =
                    self.affordable().unwrap_or_default().min(allowance.unwrap_or(Duration::MAX));
                let limit = arm.limit.min(longest.max(SHORTEST_ATTEMPT));
                self.attempt(problem, Arm { limit, ..arm }, ticket);
            }
        }
    }

    fn attempt(&mut self, problem: ProblemId, arm: Arm, ticket: usize) {
        let mut job = self.job_of(problem, arm, ticket);
        let key = self.dispatcher.key(&self.theory, &mut job);
        let purpose = match job.problem.proofs_count() {
            true => Purpose::Search { arm, ticket },
            false => Purpose::Draft { arm, ticket },
        };
        if !self.is_known_to_fail(&job, &key) {
            return self.submit(Running { job, key, purpose });
        }
        self.policy.observe(
            problem,
            ticket,
            Report { arm, fate: Fate::Skipped, cpu: Duration::ZERO },
        );
        // An earlier run may have been stopped between a saturation and its confirmation.
        if self.store.attempts.is_saturated(&key) {
            self.plan_confirmation(&job);
        }
    }

    fn job_of(&mut self, problem: ProblemId, arm: Arm, ticket: usize) -> Job {
        let (premises, seed) = self.selection.slice(&self.theory, problem, arm);
        let mut job =
            Job { seed, ..Job::new(problem, premises, StrategyId::new(arm.tool), arm.limit) };
        if arm.count < self.selection.outlook(problem).size {
            let request = Request {
                theory: &self.theory,
                knowledge: self.selection.learner.knowledge(),
                selector: &self.config.search.selectors[arm.selector],
                ranking: &|| self.selection.best(problem).collect(),
                writes_tstp: self.dispatcher.portfolio().writes_tstp(job.tool),
            };
            self.transforms.apply(&mut job.problem, &request);
        }
        self.rule_out_models(&mut job.problem);
        if self.theory.is_in_library(problem) {
            break_clashes(&mut job, &self.clashes, ticket);
        }
        job
    }

    /// Whether this job or an easier one has failed, or is being run.
    pub(super) fn is_known_to_fail(&self, job: &Job, key: &Hash) -> bool {
        let cached = self.store.attempts.get(key, job.limit);
        let is_repeat = cached.is_some_and(|it| it.ending != Ending::Proof);
        let saturated = self.active.get(&job.problem.id).into_iter().flat_map(|it| &it.saturated);
        let covers = |(tool, premises): &(StrategyId, Vec<FormulaId>)| {
            *tool == job.tool
                && job.problem.is_as_stated()
                && job.problem.formulas().all(|it| premises.binary_search(&it).is_ok())
        };
        let is_twin = |it: &Running| {
            it.key == *key && it.job.problem.id == job.problem.id && it.job.limit >= job.limit
        };
        is_repeat || { saturated }.any(covers) || self.running.values().any(is_twin)
    }

    fn submit(&mut self, running: Running) {
        let Running { job, purpose, .. } = &running;
        if let Some(active) = self.account(job, purpose.is_afterthought()) {
            // An errand has been pending since it was planned.
            if !matches!(purpose, Purpose::Errand(_)) {
                active.note_planned();
            }
            if active.note_submitted(job.limit) {
                self.events.push_back(Event::Started(job.problem.id));
            }
        }
        self.reserved += job.limit;
        let id = self.dispatcher.submit(&self.theory, job);
        self.running.insert(id, running);
    }

    /// Puts an errand before the policy's attempts.
    pub(super) fn plan(&mut self, job: Job, errand: Errand) {
        if let Some(active) = self.account(&job, errand.is_afterthought()) {
            active.note_planned();
        }
        self.errands.push_back((job, errand));
    }
}

/// Leaves out a member of each clash that is there whole: at first the newest, and the others in later turns.
pub(super) fn break_clashes(job: &mut Job, clashes: &[Vec<FormulaId>], turn: usize) {
    for clash in clashes {
        if clash.iter().all(|&member| job.problem.uses(member)) {
            let left_out = clash.iter().rev().cycle().nth(turn % clash.len().max(1));
            left_out.into_iter().for_each(|&member| job.problem.leave_out(member));
        }
    }
}
