//! The step check: every inference of a new proof goes through the kernel, and a false one rejects the proof.

use premisa_proof::Checked;

use super::interface::Technique;
use crate::attempt::{Finished, Outcome};
use crate::checking::check_steps;
use crate::state::State;

pub(super) struct StepCheck;

impl Technique for StepCheck {
    fn review(&mut self, mut finished: Finished, state: &mut State) -> Option<Finished> {
        let problem = &finished.attempt.problem;
        let Outcome::Solved(solution) = &mut finished.outcome else { return Some(finished) };
        // A proof that could not replace the known one, even with all its steps checked, is not worth the time.
        if let Some(known) = state.store.proofs.verdict(problem.id).filter(|_| problem.has_goal)
            && known.checked() == Checked::Steps
            && !known.is_inconsistent_set()
            && !solution.verdict.is_inconsistent_set()
            && known.premises().len() <= solution.verdict.premises().len()
        {
            return Some(finished);
        }
        if let Err(cause) = check_steps(state, problem.id, solution) {
            finished.reject(&cause);
        }
        Some(finished)
    }
}
