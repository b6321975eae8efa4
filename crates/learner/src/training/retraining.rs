//! Learning during a run: a few more trees that correct the model's, fitted out of fold on the run's own proofs.

use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use super::episodes::{Episode, Example, Scenario, examples_of};
use super::fitting::add_examples;
use crate::cascade::model::Model;
use crate::cascade::stages::Cascade;
use crate::library::knowledge::Knowledge;
use crate::trees::boosting::{Examples, Schedule, fit};
use crate::trees::forest::Forest;

/// Retraining waits for this many proofs, and then until their number has doubled.
const LEAST_PROOFS: usize = 200;
const FOLDS: usize = 5;
/// With the number of trees, this bounds the cost of a retraining.
const MOST_QUERIES: usize = 1500;
const SCHEDULE: Schedule = Schedule { trees: 48, shrinkage: 0.08, l2_penalty: 30.0 };

/// What a [`Retraining`] has fitted, for [`Learner::apply`](crate::Learner::apply).
#[derive(Default)]
pub struct Adaptation {
    correction: Option<Arc<Forest>>,
    /// The number of proved goals when it was fitted.
    proofs: usize,
    /// How often proofs had been withdrawn by then.
    withdrawals: usize,
}

impl Adaptation {
    pub(crate) fn correction(&self) -> Option<Arc<Forest>> {
        self.correction.clone()
    }

    /// The next retraining, if it is due.
    pub(crate) fn retraining(
        &self,
        knowledge: &Knowledge,
        model: impl Fn() -> Model,
        seed: u64,
    ) -> Option<Retraining> {
        let is_due = knowledge.proofs().goals().len() >= LEAST_PROOFS.max(2 * self.proofs);
        is_due.then(|| Retraining {
            knowledge: knowledge.without_proofs(),
            examples: examples_of(knowledge),
            model: model(),
            seed,
            withdrawals: self.withdrawals,
        })
    }

    /// Takes a newer adaptation, unless it may have learned from a proof that has been withdrawn since.
    pub(crate) fn replace(&mut self, newer: Self) {
        if newer.withdrawals == self.withdrawals {
            *self = newer;
        }
    }

    pub(crate) fn withdraw(&mut self) {
        *self = Self { withdrawals: self.withdrawals + 1, ..Self::default() };
    }
}

/// A snapshot from which to fit more trees, on any thread.
pub struct Retraining {
    knowledge: Knowledge,
    examples: Vec<Example>,
    model: Model,
    seed: u64,
    withdrawals: usize,
}

impl Retraining {
    /// Fits the trees on all folds but one, and keeps them only if they predict that one better.
    pub fn run(mut self) -> Adaptation {
        let mut random = SmallRng::seed_from_u64(self.seed);
        self.examples.shuffle(&mut random);
        let fold_size = self.examples.len().min(MOST_QUERIES) / FOLDS;
        let [mut training, mut held_out] = [Examples::default(), Examples::default()];
        for fold in 0..FOLDS {
            let mut known = self.examples.clone();
            let queries = known.drain(fold * fold_size..(fold + 1) * fold_size).collect();
            let (knowledge, order) = (self.knowledge.clone(), self.knowledge.order().to_vec());
            let examples = if fold == 0 { &mut held_out } else { &mut training };
            let episode =
                Episode { knowledge, order, known, queries, scenario: Scenario::default() };
            episode.run(&mut random, |statistics, goal, proof, random| {
                let cascade = Cascade::run(statistics, goal, &self.model.stages);
                add_examples(&cascade.candidates, proof, examples, random);
            });
        }
        let forest = fit(training, SCHEDULE, self.seed);
        let helps = held_out.loss(&forest) < held_out.loss(&Forest::default());
        let correction = helps.then(|| Arc::new(forest));
        Adaptation { correction, proofs: self.examples.len(), withdrawals: self.withdrawals }
    }
}
