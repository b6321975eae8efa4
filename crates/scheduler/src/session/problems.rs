//! How a problem joins a session, becomes active, and is retired.

use std::sync::Arc;
use std::time::Duration;

use premisa_proof::{Status, Verdict, has_rare_features};
use premisa_provers::StrategyId;
use premisa_store::{AttemptRecord, Consequences, Ending, Standing};
use premisa_tptp::{FormulaId, ProblemId};

use super::Session;
use crate::active::Active;
use crate::attempt::{Finished, Outcome};
use crate::budget::Limits;
use crate::error::Error;
use crate::events::Event;
use crate::logics::strategies_for;
use crate::policy::{Arm, ArmOutcome, Feedback, Profile};
use crate::state::State;
use crate::transforms::has_tags;

impl Session {
    /// Makes a problem part of the run's results, and learns from its stored proof if that still holds. A library's
    /// problems must enter in order.
    pub fn enter(&mut self, problem: ProblemId) -> Result<(), Error> {
        if !self.entered.contains_key(&problem) {
            let mut standing = self.state.store.enter(&self.state.theory, problem)?;
            if let Some(verdict) = standing.verdict.take() {
                self.state.solved += 1;
                self.learn_from(problem, &verdict);
            }
            self.entered.insert(problem, Some(standing));
        }
        Ok(())
    }

    /// Learns from the stored proof of a problem that is not part of the run's results.
    pub fn recall(&mut self, problem: ProblemId) -> Result<(), Error> {
        if let Some(verdict) = self.state.store.recall(&self.state.theory, problem)? {
            self.learn_from(problem, &verdict);
        }
        Ok(())
    }

    pub(super) fn learn_from(&mut self, problem: ProblemId, verdict: &Verdict) {
        let State { theory, selection, .. } = &mut self.state;
        if verdict.is_learnable() {
            theory.admit(problem);
            selection.learner.sync(theory);
            let goal = theory.goal_formulas(problem).next();
            goal.into_iter().for_each(|goal| selection.learn(goal, verdict.premises()));
        }
        self.techniques.iter_mut().for_each(|it| it.note_verdict(problem, verdict, &self.state));
        self.apply_refutations();
    }

    /// Takes refuted theorems out of the premises, and forgets the proofs that used them.
    pub(super) fn apply_refutations(&mut self) {
        let State { theory, selection, store, solved, .. } = &mut self.state;
        let Consequences { theorems, lost } = store.apply_refutations(theory);
        for theorem in theorems {
            theory.goal_formulas(theorem).for_each(|goal| selection.reconsider_premise(goal));
        }
        *solved = solved.saturating_sub(lost.len());
        lost.iter().flat_map(|&it| theory.goal_formulas(it)).for_each(|it| selection.forget(it));
        self.reopened.extend(lost);
    }

    /// The problems that have lost their verdicts to a refutation since the last call. They may be activated again.
    pub fn take_reopened(&mut self) -> Vec<ProblemId> {
        std::mem::take(&mut self.reopened)
    }

    /// Whether work on a problem is over. It goes on for a library's theorem that only follows from an inconsistent
    /// set, because the theorem may well have a real proof too.
    pub(super) fn is_settled(&self, problem: ProblemId) -> bool {
        let is_real =
            |it: &Verdict| !it.is_inconsistent_set() || self.theory().claim(problem).is_none();
        self.verdict(problem).is_some_and(is_real)
    }

    /// Starts work on a problem. An [`Event::Ended`] follows, at once if the problem is already solved. A problem that
    /// has ended may be activated again.
    pub fn activate(&mut self, problem: ProblemId, limits: Limits) -> Result<(), Error> {
        self.enter(problem)?;
        if self.state.active.contains(problem) {
            return Ok(());
        }
        let standing = self.entered.insert(problem, None).flatten().unwrap_or_default();
        if let Some(status) =
            self.verdict(problem).map(Verdict::status).filter(|_| self.is_settled(problem))
        {
            self.policy.note_solved(problem, status.is_proof());
            self.events.push(Event::Ended { problem, status });
            return Ok(());
        }
        let State { theory, logics, executor, .. } = &mut self.state;
        match strategies_for(theory, problem, &logics.of(theory, problem), executor.portfolio()) {
            Ok(strategies) => self.open(problem, strategies.into(), limits, standing),
            Err(reason) => self.refuse(problem, Status::Inappropriate, &reason),
        }
        Ok(())
    }

    fn open(
        &mut self,
        problem: ProblemId,
        strategies: Arc<[StrategyId]>,
        limits: Limits,
        standing: Standing,
    ) {
        self.index_theory();
        let (hints, theory) = (self.hints(problem, &standing), self.theory());
        let profile = Profile {
            strategies: strategies.clone(),
            size: theory.problem_size(problem),
            goal_size: theory.goal_formulas(problem).map(|it| theory.term(it).nodes().len()).sum(),
            has_hint: !hints.is_empty(),
            is_new: (theory.goal_formulas(problem))
                .any(|it| self.state.store.consistency.is_later(theory, it)),
            has_tags: has_tags(theory, self.state.selection.learner.knowledge(), problem),
            variant: limits.variant.clone(),
        };
        let past: Vec<_> = standing.attempts.iter().filter_map(|it| self.feedback_of(it)).collect();
        self.queue(problem, profile, past);
        self.state.selection.open(problem, hints, standing.tried);
        self.state.active.insert(problem, strategies, limits);
    }

    /// The premises of the goal's known and invalidated proofs.
    fn hints(&self, problem: ProblemId, standing: &Standing) -> Vec<FormulaId> {
        let proofs = self.state.selection.learner.knowledge().proofs();
        let known =
            self.theory().goal_formulas(problem).next().map_or(&[][..], |goal| proofs.of(goal));
        standing.hint.iter().chain(known.iter().flatten()).copied().collect()
    }

    /// A failed attempt of an earlier run, if this run has its strategy and its selector.
    fn feedback_of(&self, record: &AttemptRecord) -> Option<Feedback> {
        let arm = Arm {
            selector: self.state.selection.names.iter().position(|name| *name == record.ranker)?,
            count: record.count as usize,
            strategy: self.state.portfolio().named(&record.strategy)?,
            limit: Duration::from_millis(record.limit_ms.into()),
        };
        let outcome = if record.ending == Ending::Timeout {
            ArmOutcome::TimedOut
        } else {
            ArmOutcome::Saturated
        };
        Some(Feedback { arm, outcome, cpu: Duration::from_millis(record.cpu_ms.into()) })
    }

    fn refuse(&mut self, problem: ProblemId, status: Status, reason: &str) {
        let State { theory, faults, store, .. } = &mut self.state;
        faults.warn(format_args!("{}: {status}: {reason}", theory.problem_name(problem)));
        store.report.refuse(problem, status, reason);
        self.events.push(Event::Ended { problem, status });
    }

    /// Retires a problem that no longer matters, so that a prover's failure on it is no error.
    pub fn abandon(&mut self, problem: ProblemId) {
        self.state.faults.note_answer(problem);
        self.retire(problem);
    }

    /// Retires a problem that has nothing left to try or to wait for.
    pub(super) fn retire_if_done(&mut self, problem: ProblemId) {
        if self.state.active.get(problem).is_some_and(Active::is_done) {
            self.retire(problem);
        }
    }

    /// Ends work on a problem, if it is active. An [`Event::Ended`] follows.
    pub fn retire(&mut self, problem: ProblemId) {
        let Some(active) = self.state.active.remove(problem) else { return };
        self.unranked.remove(&problem);
        self.cancel_attempts(problem, &active);
        let solution = self.verdict(problem).map(Verdict::status);
        self.policy.close(problem, solution.is_some_and(Status::is_proof));
        self.report_ranking(problem);
        let cause = self.state.faults.take_cause(problem, &active.strategies);
        let is_beyond_all = cause.is_some() && self.state.searching(problem).is_empty();
        let State { theory, selection, faults, store, .. } = &mut self.state;
        selection.close(problem);
        let status = match (solution, cause) {
            (Some(status), _) => status,
            (None, Some(cause)) => {
                let some_work = active.strategies.iter().any(|&it| !faults.is_banned(it));
                let is_error = !some_work || !(is_beyond_all || has_rare_features(theory, problem));
                faults.had_errors |= is_error;
                let status = if is_error { Status::Error } else { Status::Inappropriate };
                return self.refuse(problem, status, &cause);
            }
            (None, None) => {
                let is_cut_short = active.is_started && !active.is_done();
                store
                    .report
                    .close(problem, if is_cut_short { Some(Ending::Timeout) } else { active.end })
            }
        };
        self.events.push(Event::Ended { problem, status });
    }

    /// Concludes the attempts that techniques hold back of a retired problem, and cancels those that it waited for.
    fn cancel_attempts(&mut self, problem: ProblemId, active: &Active) {
        for index in 0..self.techniques.len() {
            let released = self.techniques[index].release(problem, &mut self.state);
            released.into_iter().for_each(|finished| self.review(finished, index + 1));
        }
        for &id in &active.pending {
            let index = self.state.requested.iter().position(|(other, _)| *other == id);
            match index.and_then(|index| self.state.requested.remove(index)) {
                Some((_, attempt)) => {
                    self.review(Finished::unstarted(id, attempt, Outcome::Cancelled), 0)
                }
                None => self.state.executor.cancel(id),
            }
        }
    }

    fn report_ranking(&mut self, problem: ProblemId) {
        let State { theory, selection, store, .. } = &mut self.state;
        store.report.note_ranking(
            theory,
            problem,
            selection.best(problem),
            selection.tried(theory, problem),
        );
    }

    /// Gives a report that is written during the run the best premises of each problem that has been started.
    pub(super) fn report_first_rankings(&mut self) {
        for problem in self.state.active.ids() {
            let active = self.state.active.get_mut(problem).expect("it is active");
            if active.is_started && !std::mem::replace(&mut active.is_ranking_reported, true) {
                self.report_ranking(problem);
            }
        }
    }
}
