//! Minimisation: a theorem is proved again from only the premises that its proof used, until no fewer will do.

use std::time::Duration;

use super::interface::Technique;
use crate::attempt::{Attempt, Finished, Outcome};
use crate::state::State;

/// The next attempt gets the time of the last, and this much more.
const EXTRA_TIME: Duration = Duration::from_millis(10);

pub(super) struct Minimisation;

impl Technique for Minimisation {
    fn review(&mut self, finished: Finished, state: &mut State) -> Option<Finished> {
        let Finished { attempt: Attempt { problem, strategy, .. }, outcome, cpu, .. } = &finished;
        if let Outcome::Solved(solution) = outcome
            && let verdict = &solution.verdict
            && let known = state.store.proofs.verdict(problem.id).filter(|_| problem.has_goal)
            && known.is_none_or(|known| verdict.is_better_than(known))
            && !verdict.is_foreign()
            && let smaller = problem.restricted_to(verdict.premises())
            && (2..problem.premises.len()).contains(&smaller.premises.len())
        {
            state.in_background(Attempt::new(smaller, *strategy, *cpu + EXTRA_TIME));
        }
        Some(finished)
    }
}
