//! Semantic guidance: finds countermodels of saturated slices, and adds the premises that rule them out.

use std::time::Duration;

use premisa_learner::{Model, by_shared_failures, ruling_out};
use premisa_tptp::{FormulaId, ProblemId};

use super::Session;
use super::errand::Errand;
use crate::dispatcher::Job;

/// The limit for finding a model, and the most premises for which it is tried.
const MODEL_FINDING: (Duration, usize) = (Duration::from_millis(40), 64);
/// How many models are kept, and how many of them one attempt heeds. The newest come first.
const KEPT_MODELS: usize = 4096;
const HEEDED_MODELS: usize = 24;
/// How far down the ranking a premise is looked for.
const CANDIDATES: usize = 256;

impl Session {
    /// The problem's goal, if it is one untyped conjecture.
    fn plain_goal(&self, problem: ProblemId) -> Option<FormulaId> {
        let &[goal] = self.corpus.goals(problem) else { return None };
        let formula = self.corpus.unit(goal).formula;
        (!self.corpus.is_negated(goal) && !self.corpus.language(formula).is_typed())
            .then_some(formula)
    }

    /// The newest models in which a goal is false.
    fn countermodels(&self, goal: FormulaId) -> Vec<&Model> {
        let refutes = |model: &&Model| model.evaluate(&self.corpus, goal) == Some(false);
        self.models.iter().filter(refutes).take(HEEDED_MODELS).collect()
    }

    /// After a saturation: asks for a model of a small slice, unless one is known.
    pub(super) fn plan_model(&mut self, job: &Job) {
        let Some(tool) = self.dispatcher.toolkit().model_finder() else { return };
        let Some(goal) = self.plain_goal(job.problem) else { return };
        let (corpus, (limit, most)) = (&self.corpus, MODEL_FINDING);
        let satisfies = |model: &Model| {
            job.premises.iter().all(|&premise| model.evaluate(corpus, premise) == Some(true))
        };
        if job.premises.len() > most
            || job.premises.iter().any(|&premise| corpus.language(premise).is_typed())
            || self.countermodels(goal).into_iter().any(satisfies)
        {
            return;
        }
        self.plan(Job::new(job.problem, job.premises.clone(), tool, limit), Errand::FindModel);
    }

    /// Keeps a model that passes its check.
    pub(super) fn note_model(&mut self, job: &Job, text: &str) {
        let Some(goal) = self.plain_goal(job.problem) else { return };
        match Model::read(text, &self.corpus, &job.premises, goal) {
            Ok(model) => {
                self.models.truncate(KEPT_MODELS - 1);
                self.models.push_front(model);
            }
            Err(error) => tracing::debug!("{}: {error}", self.corpus.problem_name(job.problem)),
        }
    }

    /// Extends a slice until it rules out the known countermodels, as far as the ranking can.
    pub(super) fn rule_out_models(&self, problem: ProblemId, premises: &mut Vec<FormulaId>) {
        let Some(goal) = self.plain_goal(problem) else { return };
        let models = self.countermodels(goal);
        if !models.is_empty() {
            let ranking = self.selection.best(problem, CANDIDATES);
            let candidates = by_shared_failures(&self.corpus, &models, &ranking);
            premises.extend(ruling_out(&self.corpus, models, goal, premises, candidates));
        }
    }
}
