//! Semantic guidance: saturated premises have a model in which the goal is false, so any proof needs a premise that
//! is false in that model. This finds such models, and adds such premises to later attempts.

use std::time::Duration;

use premisa_learner::Countermodel;
use premisa_proof::{Premise, Problem, plain_goal};
use premisa_provers::Role;

use super::interface::Technique;
use crate::attempt::{Attempt, Finished, Origin, Outcome};
use crate::state::State;

/// The limit for finding a model, and the most premises for which that is tried.
const LIMIT: Duration = Duration::from_millis(40);
const MOST_PREMISES: usize = 64;

pub(super) struct Countermodels;

impl Technique for Countermodels {
    fn review(&mut self, finished: Finished, state: &mut State) -> Option<Finished> {
        let Attempt { problem, origin, .. } = &finished.attempt;
        if let Outcome::Saturated(model) = &finished.outcome
            && let Some(goal) = plain_goal(&state.theory, problem.id)
            && problem.has_goal
            && problem.preserves_disproofs()
        {
            let premises: Vec<_> = problem.formulas().collect();
            let finder = state.portfolio().with_role(Role::ModelFinding).next();
            if let Some(text) = model.as_ref().filter(|_| *origin == Origin::Background) {
                if let Ok(model) = Countermodel::read(text, &state.theory, &premises, goal) {
                    state.selection.learn_countermodel(&state.theory, &model);
                }
            } else if let (Origin::Policy { .. }, Some(finder)) = (origin, finder)
                && premises.len() <= MOST_PREMISES
                && premises.iter().all(|&it| !state.theory.language(it).is_typed())
            {
                state.in_background(Attempt::new(
                    Problem::new(problem.id, premises),
                    finder,
                    LIMIT,
                ));
            }
        }
        Some(finished)
    }

    fn amend(&mut self, problem: &mut Problem, _: usize, state: &State) {
        if let Some(goal) = plain_goal(&state.theory, problem.id) {
            let models = state.selection.learner.knowledge().countermodels();
            let premises: Vec<_> = problem.formulas().collect();
            let further = models.ruling_out(goal, &premises, state.selection.best(problem.id));
            problem.premises.extend(further.into_iter().map(Premise::from));
        }
    }
}
