//! Learning during a run: a few more trees, fitted out of fold on the run's own proofs.

use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use super::cascade::Cascade;
use super::configured_model;
use super::episodes::{Episode, Example, Regime, examples_of};
use super::pairs::Pairs;
use super::training::add_examples;
use crate::knowledge::Knowledge;
use crate::trees::boosting::{Examples, Schedule, fit};
use crate::trees::{Forest, probability};

/// Retraining waits for this many proofs, and then until their number has doubled.
const LEAST_PROOFS: usize = 200;
const FOLDS: usize = 5;
/// With the number of trees, this bounds the cost of a job.
const MOST_GOALS: usize = 1500;
const SCHEDULE: Schedule = Schedule { trees: 48, shrinkage: 0.08, damping: 30.0 };

/// A snapshot from which to fit more trees, on any thread.
pub struct Retraining {
    knowledge: Knowledge,
    examples: Vec<Example>,
}

/// The outcome of a [`Retraining`], for [`Learner::apply`](crate::Learner::apply).
pub struct Adaptation {
    pub(crate) adaptation: Fitted,
}

/// The trees that follow the model's own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fitted {
    pub forest: Option<Arc<Forest>>,
    /// How many proofs were known when they were fitted.
    proofs: usize,
}

impl Retraining {
    pub(crate) fn if_worthwhile(knowledge: &Knowledge) -> Option<Self> {
        let is_due =
            knowledge.proofs().goals().len() >= LEAST_PROOFS.max(2 * knowledge.adaptation.proofs);
        is_due.then(|| Self {
            knowledge: knowledge.without_proofs(),
            examples: examples_of(knowledge),
        })
    }

    /// Fits the trees on all folds but one, and keeps them only if they predict that one better.
    pub fn run(mut self) -> Adaptation {
        let mut random = SmallRng::seed_from_u64(self.knowledge.seed());
        self.examples.shuffle(&mut random);
        let fold_size = self.examples.len().min(MOST_GOALS) / FOLDS;
        let [mut training, mut held_out] = [Examples::default(), Examples::default()];
        for fold in 0..FOLDS {
            let mut known = self.examples.clone();
            let asked = known.drain(fold * fold_size..(fold + 1) * fold_size).collect();
            let (knowledge, order) = (self.knowledge.clone(), self.knowledge.order().to_vec());
            let examples = if fold == 0 { &mut held_out } else { &mut training };
            let episode = Episode { knowledge, order, known, asked, regime: Regime::default() };
            episode.play(&mut random, |reranker, goal, proof, random| {
                let pairs = Pairs::new(reranker, goal);
                let cascade = Cascade::run(&pairs, &configured_model(goal.knowledge).stages);
                add_examples(&cascade.sheet, proof, examples, random);
            });
        }
        let forest = fit(training, SCHEDULE, self.knowledge.seed());
        let helps = loss(&forest, &held_out) < loss(&Forest::default(), &held_out);
        Adaptation {
            adaptation: Fitted {
                forest: helps.then(|| Arc::new(forest)),
                proofs: self.examples.len(),
            },
        }
    }
}

fn loss(forest: &Forest, examples: &Examples) -> f32 {
    let mut log_odds: Vec<f32> = examples.targets.iter().map(|target| target.log_odds).collect();
    forest.add_to(&examples.rows, &mut log_odds);
    let losses = examples.targets.iter().zip(log_odds).map(|(target, log_odds)| {
        -target.weight * probability(if target.is_positive { log_odds } else { -log_odds }).ln()
    });
    losses.sum()
}
