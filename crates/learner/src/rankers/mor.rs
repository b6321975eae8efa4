//! Multi-Output Ranking: kernel regression from a goal's features to the premises that its proof uses.
//!
//! [`Regression`] gives each proved goal a weight, and a premise scores the weights of the goals that use it, plus a
//! multiple of its own squared similarity to the goal. A new proof updates the factorisation. Only when the proofs
//! have doubled are λ and σ chosen again and the model fitted anew.

mod config;
mod kernel;
mod validation;

use premisa_numerics::{Regression, Relevance};
use premisa_tptp::FormulaId;
use rustc_hash::FxHashMap;

pub use self::config::{MorConfig, Positive};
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

pub(crate) struct Mor {
    loss: Loss,
    /// Its examples are the first of the proved goals, in the order of their first proofs.
    model: Option<(Embedding, Regression)>,
    places: FxHashMap<FormulaId, usize>,
    size_at_fit: usize,
}

impl Mor {
    pub fn new(loss: Loss) -> Self {
        Self { loss, model: None, places: FxHashMap::default(), size_at_fit: 0 }
    }

    fn fit(&mut self, knowledge: &Knowledge, goals: &[FormulaId]) {
        self.model = None;
        let (lambda, sigma) = validation::choose(knowledge, self.loss, goals);
        let vectors: Vec<Vector> =
            goals.iter().map(|&goal| Vector::for_kernel(knowledge, &[goal])).collect();
        let count = goals.len().min(knowledge.config().mor.landmarks.get());
        let landmarks = (0..count).map(|index| &vectors[index * goals.len() / count]);
        let embedding = Embedding::new(sigma, landmarks);
        let relevance = self.loss.relevance(knowledge, goals);
        let regression = Regression::fit(embedding.coordinates(&vectors), relevance, lambda);
        self.model = Some((embedding, regression));
        self.size_at_fit = goals.len();
    }
}

impl Ranker for Mor {
    fn update(&mut self, knowledge: &Knowledge) {
        let goals = knowledge.proofs().goals();
        let new = self.places.len()..goals.len();
        self.places.extend(new.clone().map(|place| (goals[place], place)));
        match &mut self.model {
            _ if new.is_empty() => {}
            Some((embedding, regression)) if goals.len() < 2 * self.size_at_fit => {
                for place in new {
                    let vector = Vector::for_kernel(knowledge, &[goals[place]]);
                    let coordinates = match place < knowledge.config().mor.landmarks.get() {
                        true => embedding.add_landmark(vector),
                        false => embedding.coordinates(&[vector]).column(0).to_vec(),
                    };
                    regression.push(&coordinates, partners(knowledge, &goals[..=place]));
                }
            }
            _ => self.fit(knowledge, goals),
        }
    }

    fn remembers_proofs(&self) -> bool {
        true
    }

    fn rank(&self, goal: &Goal, top: usize) -> Ranking {
        let knowledge = goal.knowledge;
        let own = |&similarity: &f32| own_score(&knowledge.config().mor, similarity.into()) as f32;
        let mut scores: Vec<f32> = goal.similarities().iter().map(own).collect();
        if let Some((embedding, regression)) = &self.model {
            let hidden: Vec<usize> =
                goal.hidden.iter().filter_map(|it| self.places.get(it)).copied().collect();
            let query = embedding.coordinates(&[Vector::for_kernel(knowledge, goal.formulas)]);
            for (&proved, weight) in
                knowledge.proofs().goals().iter().zip(regression.weights(query, &hidden))
            {
                for (premise, share) in outputs(knowledge, proved) {
                    scores[premise.index()] += (weight * share) as f32;
                }
            }
        }
        goal.best(&scores, top)
    }
}
