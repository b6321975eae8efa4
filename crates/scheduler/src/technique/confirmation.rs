//! Confirmation: a saturation of the whole problem is a disproof only when a complete strategy repeats it.

use std::time::Duration;

use premisa_proof::may_disprove;
use premisa_provers::{Role, StrategyId};
use premisa_tptp::ProblemId;
use rustc_hash::FxHashSet;

use super::interface::Technique;
use crate::attempt::{Attempt, Finished, Outcome, Solution};
use crate::state::State;

/// The least time that a complete strategy gets.
const LIMIT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Confirmation {
    pending: FxHashSet<(ProblemId, StrategyId)>,
}

impl Technique for Confirmation {
    fn review(&mut self, mut finished: Finished, state: &mut State) -> Option<Finished> {
        let Attempt { problem, strategy, .. } = &finished.attempt;
        let is_complete = state.portfolio().role(*strategy) == Role::Complete;
        let is_own = is_complete && self.pending.remove(&(problem.id, *strategy));
        if !matches!(finished.outcome, Outcome::Saturated(_)) {
            return Some(finished);
        }
        if !is_own {
            self.ask_complete_strategies(&finished.attempt, state);
        } else if let Some(verdict) = problem.disproof(&state.theory) {
            let credit = state.executor.credit(&finished.attempt, finished.cpu);
            finished.outcome = Outcome::Solved(Box::new(Solution { verdict, credit }));
        }
        Some(finished)
    }
}

impl Confirmation {
    fn ask_complete_strategies(&mut self, saturated: &Attempt, state: &mut State) {
        let Attempt { problem, limit, .. } = saturated;
        let is_whole = state.active.contains(problem.id)
            && problem.has_goal
            && problem.preserves_disproofs()
            && problem.premises.len() >= state.selection.statistics(problem.id).size;
        if !is_whole || !may_disprove(&state.theory, problem.id) {
            return;
        }
        for strategy in state.complete(problem.id) {
            let attempt = Attempt::new(problem.clone(), strategy, LIMIT.max(*limit));
            let prepared = state.executor.prepare(&state.theory, attempt.clone());
            // A run that was killed may have cached this very saturation without its verdict.
            let is_promising =
                state.store.attempts.is_saturated(&prepared.key) || !state.is_futile(&prepared);
            if is_promising && self.pending.insert((problem.id, strategy)) {
                state.follow_up(attempt);
            }
        }
    }
}
