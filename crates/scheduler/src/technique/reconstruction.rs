//! Reconstruction: the premises that a type-erased attempt used are tried again as they were written.
//!
//! Only that second proof counts. The type-erased attempt is held back until it is known whether one was found, so
//! that the policy rewards it only for real proofs.

use std::time::Duration;

use premisa_provers::StrategyId;
use premisa_store::{Ending, milliseconds};
use rustc_hash::FxHashMap;

use super::interface::Technique;
use crate::attempt::{Attempt, AttemptId, Finished, Outcome};
use crate::state::State;

/// A reconstruction gets this many times the CPU time of the type-erased attempt, and at least the shortest limit.
const TIME_FACTOR: u32 = 4;
const SHORTEST_LIMIT: Duration = Duration::from_millis(80);

#[derive(Default)]
pub(super) struct Reconstruction {
    /// By the id of the follow-up attempt.
    held: FxHashMap<AttemptId, Held>,
}

struct Held {
    erased: Finished,
    /// The strategies to try if the current one times out, last first.
    spare: Vec<StrategyId>,
}

impl Technique for Reconstruction {
    fn review(&mut self, finished: Finished, state: &mut State) -> Option<Finished> {
        if let Some(held) = self.held.remove(&finished.id) {
            return self.conclude(held, finished, state);
        }
        let Finished { id, attempt, outcome, cpu, .. } = &finished;
        let (Outcome::Suggested(premises), true) =
            (outcome, state.active.contains(attempt.problem.id))
        else {
            return Some(finished);
        };
        let mut strategies = state.searching(attempt.problem.id);
        strategies.retain(|&it| state.portfolio().writes_tstp(it));
        let spare = [strategies.last(), strategies.get(id.0 as usize % strategies.len().max(1))];
        let spare = spare.into_iter().flatten().copied().collect();
        let limit = SHORTEST_LIMIT.max(*cpu * TIME_FACTOR);
        let problem = attempt.problem.restricted_to(premises);
        let id = state.follow_up(Attempt::new(problem, attempt.strategy, limit));
        self.held.insert(id, Held { erased: finished, spare });
        None
    }
}

impl Reconstruction {
    fn conclude(
        &mut self,
        mut held: Held,
        follow_up: Finished,
        state: &mut State,
    ) -> Option<Finished> {
        let Finished { attempt, outcome, .. } = follow_up;
        match outcome {
            Outcome::Solved(mut solution) => {
                let mut erased = held.erased;
                solution.credit.cpu_ms = milliseconds(erased.cpu);
                erased.record.iter_mut().for_each(|record| record.ending = Ending::Proof);
                erased.attempt = Attempt { origin: erased.attempt.origin, ..attempt };
                Some(Finished { outcome: Outcome::Solved(solution), ..erased })
            }
            Outcome::Saturated(_) => Some(held.erased),
            _ => match held.spare.pop().filter(|_| state.active.contains(attempt.problem.id)) {
                Some(strategy) => {
                    self.held.insert(state.follow_up(Attempt { strategy, ..attempt }), held);
                    None
                }
                None => Some(held.erased),
            },
        }
    }
}
