//! Multi-Output Ranking: kernel regression from a goal's features to the premises that its proof uses.
//!
//! [`Regression`] gives each proved goal a weight, and a premise scores the weights of the goals that use it, plus a
//! multiple of its own squared similarity to the goal. A new proof updates the factorisation. Only when the proofs
//! have doubled are λ and σ chosen again and the model fitted anew.
//!
//! With many proofs the model has low rank and blurs the nearest proofs. An exact model of just those
//! then predicts what it gets wrong on them.

mod config;
mod kernel;
mod validation;

use premisa_numerics::{Matrix, Regression, Relevance};
use premisa_tptp::FormulaId;
use rustc_hash::FxHashMap;

pub use self::config::{Measure, MorConfig, Positive};
use self::kernel::{Embedding, Vector};
use crate::goal::{Goal, Ranking};
use crate::knowledge::Knowledge;
use crate::rankers::Ranker;

/// What the regression is to get right.
#[derive(Clone, Copy)]
pub(crate) enum Loss {
    /// Each goal's use of each premise.
    Regression,
    /// The differences between goals in their use of each premise.
    Pairs,
}

impl Loss {
    fn relevance(self, knowledge: &Knowledge, goals: &[FormulaId]) -> Relevance {
        match (self, knowledge.config().mor.pair_window) {
            (Self::Regression, _) => Relevance::Identity,
            (Self::Pairs, None) => Relevance::AllPairs,
            (Self::Pairs, Some(_)) => Relevance::Pairs(
                (0..goals.len()).map(|last| partners(knowledge, &goals[..=last])).collect(),
            ),
        }
    }
}

/// The other goals within the configured window of the last one.
fn partners(knowledge: &Knowledge, goals: &[FormulaId]) -> Vec<(usize, f64)> {
    let (Some(window), [others @ .., last]) = (knowledge.config().mor.pair_window, goals) else {
        return Vec::new();
    };
    let is_near =
        |other| knowledge.position(other).abs_diff(knowledge.position(*last)) <= window.get();
    (0..others.len()).filter(|&index| is_near(others[index])).map(|index| (index, 1.0)).collect()
}

/// The outputs of a proved goal: each premise, with the share of the goal's proofs that use it.
fn outputs(knowledge: &Knowledge, goal: FormulaId) -> impl Iterator<Item = (FormulaId, f64)> {
    let proofs = knowledge.proofs().of(goal);
    proofs.iter().flatten().map(|&premise| (premise, 1.0 / proofs.len() as f64))
}

/// What a premise's own features add to its score, given its similarity to the goal.
fn own_score(config: &MorConfig, similarity: f64) -> f64 {
    config.own_features * similarity * similarity
}

/// The regression on some proved goals.
struct Model {
    lambda: f64,
    sigma: f64,
    embedding: Embedding,
    regression: Regression,
}

impl Model {
    fn fit(
        knowledge: &Knowledge,
        loss: Loss,
        goals: &[FormulaId],
        (lambda, sigma): (f64, f64),
    ) -> Self {
        let vectors: Vec<Vector> =
            goals.iter().map(|&goal| Vector::for_kernel(knowledge, &[goal])).collect();
        let config = &knowledge.config().mor;
        let count = if goals.len() <= config.exact_proofs {
            goals.len()
        } else {
            goals.len().min(config.landmarks.get())
        };
        let landmarks = (0..count).map(|index| &vectors[index * goals.len() / count]);
        let embedding = Embedding::new(sigma, landmarks);
        let relevance = loss.relevance(knowledge, goals);
        let regression = Regression::fit(embedding.coordinates(&vectors), relevance, lambda);
        Self { lambda, sigma, embedding, regression }
    }

    /// Adds the last of `goals`.
    fn push(&mut self, knowledge: &Knowledge, goals: &[FormulaId]) {
        let vector = Vector::for_kernel(knowledge, &goals[goals.len() - 1..]);
        let coordinates = match goals.len() <= knowledge.config().mor.exact_proofs {
            true => self.embedding.add_landmark(vector),
            false => self.embedding.coordinates(&[vector]).column(0).to_vec(),
        };
        self.regression.push(&coordinates, partners(knowledge, goals));
    }

    fn coordinates(&self, goal: &Goal) -> Matrix {
        self.embedding.coordinates(&[Vector::for_kernel(goal.knowledge, goal.formulas)])
    }
}

pub(crate) struct Mor {
    loss: Loss,
    /// Its examples are the proved goals, in the order of their first proofs.
    model: Option<Model>,
    places: FxHashMap<FormulaId, usize>,
    size_at_fit: usize,
}

impl Mor {
    pub fn new(loss: Loss) -> Self {
        Self { loss, model: None, places: FxHashMap::default(), size_at_fit: 0 }
    }

    /// The places of the nearest proved goals, with their weights in a model of them alone.
    fn local_weights(&self, model: &Model, goal: &Goal) -> Vec<(usize, f64)> {
        let (knowledge, config) = (goal.knowledge, &goal.knowledge.config().mor);
        let count = if self.places.len() > config.exact_proofs { config.neighbours } else { 0 };
        let nearest = goal.nearest_proved(goal.similarities(), count);
        let nearest: Vec<FormulaId> = nearest.into_iter().map(|(formula, _)| formula).collect();
        if nearest.is_empty() {
            return Vec::new();
        }
        let local = Model::fit(knowledge, self.loss, &nearest, (model.lambda, model.sigma));
        let weights = local.regression.weights(local.coordinates(goal), &[]);
        nearest.iter().map(|formula| self.places[formula]).zip(weights).collect()
    }

    /// The weight of each proved goal.
    fn weights(&self, model: &Model, goal: &Goal) -> Vec<f64> {
        let hidden: Vec<usize> =
            goal.hidden.iter().filter_map(|it| self.places.get(it)).copied().collect();
        let (local, mut query) = (self.local_weights(model, goal), model.coordinates(goal));
        // Predictions are linear in the query, so this takes those for the neighbours from their outputs.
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
        let goals = knowledge.proofs().goals();
        let new = self.places.len()..goals.len();
        self.places.extend(new.clone().map(|place| (goals[place], place)));
        match &mut self.model {
            _ if new.is_empty() => {}
            Some(model) if goals.len() < 2 * self.size_at_fit => {
                new.for_each(|place| model.push(knowledge, &goals[..=place]));
            }
            model => {
                // The old model is large, so it goes first.
                *model = None;
                let parameters = validation::choose(knowledge, self.loss, goals);
                *model = Some(Model::fit(knowledge, self.loss, goals, parameters));
                self.size_at_fit = goals.len();
            }
        }
    }

    fn remembers_proofs(&self) -> bool {
        true
    }

    fn rank(&self, goal: &Goal, top: usize) -> Ranking {
        let knowledge = goal.knowledge;
        let own = |&similarity: &f32| own_score(&knowledge.config().mor, similarity.into()) as f32;
        let mut scores: Vec<f32> = goal.similarities().iter().map(own).collect();
        let weights = self.model.iter().flat_map(|model| self.weights(model, goal));
        for (&proved, weight) in knowledge.proofs().goals().iter().zip(weights) {
            for (premise, share) in outputs(knowledge, proved) {
                scores[premise.index()] += (weight * share) as f32;
            }
        }
        goal.best(&scores, top)
    }
}
