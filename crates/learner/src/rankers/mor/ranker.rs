//! The model of Multi-Output Ranking, and how it follows new proofs.

use premisa_numerics::{Matrix, Regression};
use premisa_tptp::FormulaId;
use rustc_hash::FxHashMap;

use super::config::MorConfig;
use super::kernel::{Embedding, Vector};
use super::objective::{Loss, Objective};
use super::validation::{Hyperparameters, cross_validate};
use crate::library::goal::Goal;
use crate::library::knowledge::Knowledge;
use crate::rankers::ranker::Ranker;
use crate::ranking::Ranking;

/// The regression on some proved goals.
struct Model {
    hyperparameters: Hyperparameters,
    embedding: Embedding,
    regression: Regression,
}

impl Model {
    fn fit(objective: Objective, goals: &[FormulaId], hyperparameters: Hyperparameters) -> Self {
        let (config, Hyperparameters { lambda, sigma }) = (objective.config, hyperparameters);
        let vectors: Vec<Vector> = goals.iter().map(|&goal| objective.vector(&[goal])).collect();
        let is_exact = goals.len() <= config.exact_proofs;
        let count = if is_exact { goals.len() } else { goals.len().min(config.landmarks.get()) };
        let embedding =
            Embedding::new(sigma, (0..count).map(|it| &vectors[it * goals.len() / count]));
        let regression =
            Regression::fit(embedding.coordinates(&vectors), objective.relevance(goals), lambda);
        Self { hyperparameters, embedding, regression }
    }

    /// Adds the last of `goals`.
    fn push(&mut self, objective: Objective, goals: &[FormulaId]) {
        let vector = objective.vector(&goals[goals.len() - 1..]);
        let coordinates = match goals.len() <= objective.config.exact_proofs {
            true => self.embedding.add_landmark(vector),
            false => self.embedding.coordinates(&[vector]).column(0).to_vec(),
        };
        self.regression.push(&coordinates, objective.partners(goals));
    }

    fn coordinates(&self, objective: Objective, goal: &Goal) -> Matrix {
        self.embedding.coordinates(&[objective.vector(goal.formulas)])
    }
}

pub struct Mor {
    config: MorConfig,
    loss: Loss,
    seed: u64,
    /// Its examples are the proved goals, in the order of their first proofs.
    model: Option<Model>,
    /// Each proved goal's place among the examples.
    places: FxHashMap<FormulaId, usize>,
    size_at_fit: usize,
}

impl Mor {
    pub fn new(config: MorConfig, loss: Loss, seed: u64) -> Self {
        Self { config, loss, seed, model: None, places: FxHashMap::default(), size_at_fit: 0 }
    }

    /// The places of the nearest proved goals, with their weights in an exact model of them alone.
    fn local_weights(&self, objective: Objective, model: &Model, goal: &Goal) -> Vec<(usize, f64)> {
        if self.places.len() <= self.config.exact_proofs {
            return Vec::new();
        }
        let nearest = goal.nearest_proved(goal.similarities(), self.config.neighbours);
        let nearest: Vec<FormulaId> = nearest.into_iter().map(|(formula, _)| formula).collect();
        if nearest.is_empty() {
            return Vec::new();
        }
        let local = Model::fit(objective, &nearest, model.hyperparameters);
        let weights = local.regression.weights(local.coordinates(objective, goal), &[]);
        nearest.iter().map(|formula| self.places[formula]).zip(weights).collect()
    }

    /// The weight of each proved goal.
    fn weights(&self, objective: Objective, model: &Model, goal: &Goal) -> Vec<f64> {
        let hidden: Vec<usize> =
            goal.hidden.iter().filter_map(|it| self.places.get(it)).copied().collect();
        let local = self.local_weights(objective, model, goal);
        // The local model predicts residuals: the neighbours' outputs minus the global model's predictions for them.
        // Predictions are linear in the query, so subtracting the neighbours' coordinates subtracts those predictions.
        let mut query = model.coordinates(objective, goal);
        for &(place, weight) in &local {
            query.add_to_column(0, -weight, model.regression.example(place));
        }
        let mut weights = model.regression.weights(query, &hidden);
        local.into_iter().for_each(|(place, weight)| weights[place] += weight);
        weights
    }
}

impl Ranker for Mor {
    fn update(&mut self, knowledge: &Knowledge) {
        let objective = Objective { knowledge, config: &self.config, loss: self.loss };
        let goals = knowledge.proofs().goals();
        let new = self.places.len()..goals.len();
        self.places.extend(new.clone().map(|place| (goals[place], place)));
        match &mut self.model {
            _ if new.is_empty() => {}
            Some(model) if goals.len() < 2 * self.size_at_fit => {
                new.for_each(|place| model.push(objective, &goals[..=place]));
            }
            model => {
                // The old model is large, so it is freed before the new one is fitted.
                *model = None;
                *model = Some(Model::fit(objective, goals, cross_validate(objective, self.seed)));
                self.size_at_fit = goals.len();
            }
        }
    }

    fn remembers_proofs(&self) -> bool {
        true
    }

    fn rank(&self, goal: &Goal, top: usize) -> Ranking {
        let objective =
            Objective { knowledge: goal.knowledge, config: &self.config, loss: self.loss };
        let own = |&similarity: &f32| objective.own_score(similarity.into()) as f32;
        let mut scores: Vec<f32> = goal.similarities().iter().map(own).collect();
        let weights = self.model.iter().flat_map(|model| self.weights(objective, model, goal));
        for (&proved, weight) in goal.knowledge.proofs().goals().iter().zip(weights) {
            for (premise, share) in objective.outputs(proved) {
                scores[premise.index()] += (weight * share) as f32;
            }
        }
        goal.best(&scores, top)
    }
}
