//! The points at which a technique takes part in the loop.

use premisa_proof::{Problem, Verdict};
use premisa_tptp::ProblemId;

use crate::attempt::Finished;
use crate::state::State;

pub(crate) trait Technique {
    /// Sees each finished attempt on its way to the policy and the store, and may ask the `state` for further ones.
    ///
    /// It passes the attempt on, perhaps with another outcome. It may also hold the attempt back, and later pass it on
    /// in place of a follow-up attempt that it asked for.
    fn review(&mut self, finished: Finished, state: &mut State) -> Option<Finished>;

    /// Gives up the attempts that it holds back of a problem whose time is over.
    fn release(&mut self, _problem: ProblemId, _state: &mut State) -> Vec<Finished> {
        Vec::new()
    }

    /// Changes the premises of an attempt that the policy has chosen. `turn` counts the problem's attempts.
    fn amend(&mut self, _problem: &mut Problem, _turn: usize, _state: &State) {}

    /// Notes a verdict that is in the store, from this run or an earlier one.
    fn note_verdict(&mut self, _problem: ProblemId, _verdict: &Verdict, _state: &State) {}

    /// Prepares for a run that looks after its results, and does not only answer queries or compete.
    fn maintain(&mut self, _state: &mut State) {}

    /// Prepares for a run that judges a change of a library, and looks after nothing else.
    fn check_new_formulas(&mut self, _state: &mut State) {}

    /// Does a little background work, or asks for a background attempt, if any is due. Returns whether it did.
    fn work_in_background(&mut self, _state: &mut State) -> bool {
        false
    }
}
