//! Semantic guidance: finds countermodels of saturated slices, and adds the premises that rule them out.

use std::time::Duration;

use premisa_learner::Countermodel;
use premisa_proof::plain_goal;
use premisa_tptp::{FormulaId, ProblemId};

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
            && plain_goal(&self.theory, job.problem).is_some()
            && job.premises.len() <= most
            && job.premises.iter().all(|&premise| !self.theory.language(premise).is_typed())
        {
            self.plan(Job::new(job.problem, job.premises.clone(), tool, limit), Errand::FindModel);
        }
    }

    /// Learns from a model that passes its check.
    pub(super) fn note_model(&mut self, job: &Job, text: &str) {
        let Some(goal) = plain_goal(&self.theory, job.problem) else { return };
        if let Ok(model) = Countermodel::read(text, &self.theory, &job.premises, goal) {
            self.selection.learn_countermodel(&self.theory, &model);
        }
    }

    /// Extends a slice until it rules out the known countermodels, as far as the ranking can.
    pub(super) fn rule_out_models(&self, problem: ProblemId, premises: &mut Vec<FormulaId>) {
        if let Some(goal) = plain_goal(&self.theory, problem) {
            let models = self.selection.learner.knowledge().countermodels();
            premises.extend(models.ruling_out(goal, premises, self.selection.best(problem)));
        }
    }
}
