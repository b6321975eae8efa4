//! What a session shares with its techniques.

use std::collections::VecDeque;

use premisa_proof::Logics;
use premisa_provers::{Portfolio, Role, StrategyId};
use premisa_store::{Ending, Refutation, Store};
use premisa_tptp::{ProblemId, Theory};

use crate::active::ActiveProblems;
use crate::attempt::{Attempt, AttemptId, Origin, Solution};
use crate::executor::{Executor, Prepared};
use crate::faults::Faults;
use crate::logics::languages;
use crate::selection::Selection;

/// The parts of a run, in the order in which an attempt passes through them.
pub(crate) struct State {
    pub theory: Theory,
    pub logics: Logics,
    pub active: ActiveProblems,
    pub selection: Selection,
    /// The attempts that techniques have asked for. They go before the policy's.
    pub requested: VecDeque<(AttemptId, Attempt)>,
    pub executor: Executor,
    pub faults: Faults,
    pub store: Store,
    /// How many of the run's problems have a verdict.
    pub solved: usize,
}

impl State {
    pub fn portfolio(&self) -> &Portfolio {
        self.executor.portfolio()
    }

    /// Asks for an attempt that its problem waits for. If the problem ends first, the attempt is cancelled.
    pub fn follow_up(&mut self, attempt: Attempt) -> AttemptId {
        let id = self.executor.new_id();
        self.active.get_mut(attempt.problem.id).into_iter().for_each(|it| it.pending.push(id));
        self.requested.push_back((id, Attempt { origin: Origin::FollowUp, ..attempt }));
        id
    }

    /// Asks for an attempt that no problem waits for.
    pub fn in_background(&mut self, attempt: Attempt) -> AttemptId {
        let id = self.executor.new_id();
        self.requested.push_back((id, Attempt { origin: Origin::Background, ..attempt }));
        id
    }

    /// Whether this attempt or an easier one has failed, or is running.
    pub fn is_futile(&self, prepared: &Prepared) -> bool {
        let Attempt { problem, strategy, limit, .. } = &prepared.attempt;
        let cached = self.store.attempts.get(&prepared.key, *limit);
        cached.is_some_and(|it| it.ending != Ending::Proof)
            || self.active.get(problem.id).is_some_and(|active| {
                self.executor.is_among(prepared, &active.pending)
                    || problem.is_as_stated()
                        && active.has_saturated(|it| it == *strategy, problem.formulas())
            })
    }

    /// A problem's stored verdict, with its steps.
    pub fn stored_solution(&mut self, problem: ProblemId) -> Option<Solution> {
        let credit = self.store.proofs.credit(problem)?;
        // A proof that cannot be read now stays as it is. The next commit reports a store that has failed.
        let verdict = self.store.full_verdict(&self.theory, problem).ok()??;
        Some(Solution { verdict, credit })
    }

    /// Withdraws a stored proof that has been shown wrong, and what was learned from it. The next run tries its goal
    /// anew.
    pub fn withdraw(&mut self, problem: ProblemId, cause: String, premises_are_insufficient: bool) {
        tracing::warn!("the proof of {} is withdrawn: {cause}", self.theory.problem_name(problem));
        let refutation = Refutation { cause, premises_are_insufficient };
        for lost in self.store.withdraw(&self.theory, problem, &refutation) {
            self.solved = self.solved.saturating_sub(1);
            self.theory.goal_formulas(lost).for_each(|goal| self.selection.forget(goal));
        }
    }

    /// The searching strategies that read the whole of a problem and are not banned.
    pub fn searching(&mut self, problem: ProblemId) -> Vec<StrategyId> {
        let languages = languages(&self.logics.of(&self.theory, problem));
        let mut strategies = self.portfolio().searching(&languages);
        strategies.retain(|&it| !self.faults.is_banned(it));
        strategies
    }

    /// The complete strategies that read the whole of a problem and are not banned.
    pub fn complete(&mut self, problem: ProblemId) -> Vec<StrategyId> {
        let (languages, portfolio) =
            (languages(&self.logics.of(&self.theory, problem)), self.portfolio());
        let reads = |strategy| languages.iter().all(|&it| portfolio.backend_of(strategy).reads(it));
        let complete = portfolio.with_role(Role::Complete);
        complete.filter(|&it| !self.faults.is_banned(it) && reads(it)).collect()
    }
}
