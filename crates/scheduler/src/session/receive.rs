//! The second half of an attempt: from the executor, through the techniques, to the policy, the store and the learner.

use premisa_store::{AttemptRecord, Settlement};
use premisa_tptp::ProblemId;

use super::Session;
use crate::attempt::{Attempt, Finished, Origin, Outcome, Solution};
use crate::error::Error;
use crate::policy::{ArmOutcome, Feedback};
use crate::state::State;

impl Session {
    pub(super) fn receive(&mut self, mut finished: Finished) {
        self.attempt_log.iter_mut().for_each(|log| log.note(&finished, &self.state));
        let State { theory, active, executor, faults, store, .. } = &mut self.state;
        active.charge(&finished);
        faults.watch_for_hangs(executor.portfolio(), &finished);
        let Attempt { ref problem, strategy, origin, .. } = finished.attempt;
        let goal = problem.id;
        match &finished.outcome {
            Outcome::Saturated(_) if problem.has_goal && problem.is_as_stated() => {
                active
                    .get_mut(goal)
                    .into_iter()
                    .for_each(|it| it.note_saturation(strategy, problem.formulas()));
            }
            Outcome::Failed(cause) => {
                faults.diagnose(executor.portfolio(), strategy, theory.problem_name(goal), cause);
            }
            _ => {}
        }
        // Only the policy's attempts become part of a problem's history, once the techniques have had their say.
        if !matches!(origin, Origin::Policy { .. }) {
            finished.record.take().into_iter().for_each(|record| store.attempts.insert(record));
        }
        self.review(finished, 0);
        self.state.faults.newly_banned.drain(..).for_each(|strategy| self.policy.ban(strategy));
        self.retire_if_done(goal);
    }

    /// Passes an attempt through the techniques from the `first` on. Unless one holds it back, it is then concluded.
    pub(super) fn review(&mut self, finished: Finished, first: usize) {
        let mut techniques = self.techniques[first..].iter_mut();
        let reviewed =
            techniques.try_fold(finished, |it, technique| technique.review(it, &mut self.state));
        let Some(mut finished) = reviewed else { return };
        let (goal, origin) = (finished.attempt.problem.id, finished.attempt.origin);
        if let Outcome::Solved(solution) = &mut finished.outcome {
            if let Origin::Policy { arm, .. } = origin {
                solution.credit.ranker = self.state.selection.names[arm.selector].to_string();
                solution.credit.elapsed_cpu_s += self.state.selection.unseen_time().as_secs_f64();
            }
            match self.settle(goal, solution) {
                Ok(()) => {}
                Err(_) if finished.attempt.problem.is_outdated(self.theory()) => {
                    (finished.outcome, finished.record) = (Outcome::Cancelled, None);
                }
                Err(cause) => finished.reject(&cause),
            }
        }
        let is_hopeless = self.tell_policy(finished);
        if is_hopeless || self.is_settled(goal) {
            self.retire(goal);
        }
    }

    /// Gives the policy feedback on its attempt. Returns whether the problem has had too many failures to go on.
    fn tell_policy(&mut self, finished: Finished) -> bool {
        let Finished { attempt, outcome, cpu, record, .. } = finished;
        let Origin::Policy { arm, ticket } = attempt.origin else { return false };
        let (goal, State { theory, selection, executor, faults, store, .. }) =
            (attempt.problem.id, &mut self.state);
        if let Some(record) = record {
            store.record(
                goal,
                AttemptRecord { ranker: selection.names[arm.selector].clone(), ..record },
            );
            // A type-erased attempt has a record even if its prover crashed, so it does not count as an answer.
            if attempt.problem.proofs_count() {
                faults.note_answer(goal);
            }
        }
        let feedback = match outcome {
            Outcome::Solved(_) => ArmOutcome::Proved,
            Outcome::Timeout => ArmOutcome::TimedOut,
            Outcome::Cancelled => ArmOutcome::Cancelled,
            _ => ArmOutcome::Saturated,
        };
        self.policy.observe(goal, ticket, Feedback { arm, outcome: feedback, cpu });
        let Outcome::Failed(cause) = outcome else { return false };
        let cause = faults.diagnose(
            executor.portfolio(),
            attempt.strategy,
            theory.problem_name(goal),
            &cause,
        );
        faults.note_failure(goal, attempt.strategy, cause)
    }

    /// Stores a solution and learns from it, unless the store knows it to be wrong.
    fn settle(&mut self, problem: ProblemId, solution: &Solution) -> Result<(), String> {
        let (Solution { verdict, credit }, was_open) = (solution, self.verdict(problem).is_none());
        match self.state.store.settle(&self.state.theory, problem, verdict, credit) {
            Settlement::Refuted(cause) => return Err(cause),
            Settlement::Kept => self.events.hold_until_commit(),
            Settlement::NotBetter => {}
        }
        self.state.solved += usize::from(was_open);
        self.learn_from(problem, verdict);
        Ok(())
    }

    /// Takes a solution from elsewhere for a problem that has entered. The caller must have checked it. Returns whether
    /// it is the problem's verdict now.
    pub fn adopt(&mut self, problem: ProblemId, solution: &Solution) -> Result<bool, Error> {
        let is_better = self.verdict(problem).is_none_or(|it| solution.verdict.is_better_than(it));
        let is_taken = is_better && self.settle(problem, solution).is_ok();
        self.take_implied_proofs()?;
        if self.state.store.is_commit_due() {
            self.commit()?;
        }
        Ok(is_taken)
    }

    /// Takes in the goals that new proofs have settled too, such as a repetition of a theorem.
    pub(super) fn take_implied_proofs(&mut self) -> Result<(), Error> {
        self.apply_refutations();
        while let Some(problem) = self.state.store.next_implied(&self.state.theory)? {
            let verdict = self.verdict(problem).expect("the store has settled it").clone();
            self.state.solved += 1;
            self.events.hold_until_commit();
            self.learn_from(problem, &verdict);
            self.retire(problem);
        }
        Ok(())
    }
}
