//! Semantic guidance: finds countermodels of saturated slices, and adds the premises that rule them out.

use std::time::Duration;

use premisa_learner::Countermodel;
use premisa_proof::{Premise, Problem, plain_goal};

use super::Session;
use super::errand::Errand;
use crate::job::Job;

/// The limit for finding a model, and the most premises for which it is tried.
const MODEL_FINDING: (Duration, usize) = (Duration::from_millis(40), 64);

impl Session {
    /// After a saturation: asks for a model of a small, untyped slice.
    pub(super) fn plan_model(&mut self, job: &Job) {
        let (limit, most) = MODEL_FINDING;
        let finder =
            self.dispatcher.portfolio().with_role(premisa_provers::Role::ModelFinding).next();
        if let Some(tool) = finder
            && plain_goal(&self.theory, job.problem.id).is_some()
            && job.problem.premises.len() <= most
            && job.problem.formulas().all(|premise| !self.theory.language(premise).is_typed())
        {
            self.plan(
                Job::new(job.problem.id, job.problem.formulas().collect(), tool, limit),
                Errand::FindModel,
            );
        }
    }

    /// Learns from a model that passes its check.
    pub(super) fn note_model(&mut self, job: &Job, text: &str) {
        let Some(goal) = plain_goal(&self.theory, job.problem.id) else { return };
        if let Ok(model) = Countermodel::read(
            text,
            &self.theory,
            &job.problem.formulas().collect::<Vec<_>>(),
            goal,
        ) {
            self.selection.learn_countermodel(&self.theory, &model);
        }
    }

    /// Extends a slice until it rules out the known countermodels, as far as the ranking can.
    pub(super) fn rule_out_models(&self, problem: &mut Problem) {
        if let Some(goal) = plain_goal(&self.theory, problem.id) {
            let models = self.selection.learner.knowledge().countermodels();
            let premises: Vec<_> = problem.formulas().collect();
            let added = models.ruling_out(goal, &premises, self.selection.best(problem.id));
            problem.premises.extend(added.into_iter().map(Premise::from));
        }
    }
}
