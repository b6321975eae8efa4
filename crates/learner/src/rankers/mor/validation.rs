//! Chooses λ and σ by 10-fold cross-validation.
//!
//! σ² starts at half the mean squared distance between goals, and moves by a fixed factor while that helps. Each σ is
//! tried with every λ, since those share most of their work.

use premisa_numerics::{Matrix, Regression};
use premisa_tptp::FormulaId;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use super::config::Measure;
use super::kernel::{Embedding, Points, Vector};
use super::objective::Objective;
use crate::util::sorted_set;

const FOLDS: usize = 10;
const LAMBDAS: [f64; 6] = [1.0, 4.0, 0.25, 16.0, 0.0625, 0.015625];
const SIGMA_FACTOR: f64 = 2.0;
const MOST_SIGMA_STEPS: usize = 4;
/// A sample consists of stretches of the library, so that its goals keep their nearest neighbours.
const STRETCH: usize = 64;

#[derive(Clone, Copy)]
pub struct Hyperparameters {
    /// The weight of the regularisation.
    pub lambda: f64,
    /// The width of the kernel.
    pub sigma: f64,
}

/// λ and σ as configured, or else the values that rank best for the proved goals.
pub(super) fn cross_validate(objective: Objective, seed: u64) -> Hyperparameters {
    let config = objective.config;
    let lambdas = config.lambda.map_or(LAMBDAS.to_vec(), |lambda| vec![lambda.get()]);
    let sample = Sample::new(objective, seed);
    let first_sigma = config.sigma.map_or_else(|| sample.typical_distance(), |sigma| sigma.get());
    if sample.goals.len() < FOLDS || config.lambda.is_some() && config.sigma.is_some() {
        return Hyperparameters { lambda: lambdas[0], sigma: first_sigma };
    }
    let mut best = sample.try_sigma(first_sigma, &lambdas);
    for factor in [SIGMA_FACTOR.recip(), SIGMA_FACTOR] {
        if config.sigma.is_some() || best.sigma != first_sigma {
            break;
        }
        for _ in 0..MOST_SIGMA_STEPS {
            let next = sample.try_sigma(best.sigma * factor, &lambdas);
            if next.quality <= best.quality {
                break;
            }
            best = next;
        }
    }
    Hyperparameters { lambda: best.lambda, sigma: best.sigma }
}

struct Choice {
    lambda: f64,
    sigma: f64,
    quality: f64,
}

/// Proved goals in random order. The candidates are the premises that any of them uses, numbered densely.
struct Sample<'a> {
    objective: Objective<'a>,
    goals: Vec<FormulaId>,
    vectors: Vec<Vector>,
    outputs: Vec<Vec<(usize, f64)>>,
    /// For each goal, what each candidate's own features score.
    own_scores: Vec<Vec<f64>>,
}

impl<'a> Sample<'a> {
    fn new(objective: Objective<'a>, seed: u64) -> Self {
        let Objective { knowledge, config, .. } = objective;
        let mut random = StdRng::seed_from_u64(seed);
        let mut proved = knowledge.proofs().goals().to_vec();
        proved.sort_unstable_by_key(|&goal| knowledge.position(goal));
        let mut stretches: Vec<_> = proved.chunks(STRETCH).collect();
        stretches.shuffle(&mut random);
        let mut goals = stretches.concat();
        goals.truncate(config.validation_proofs.get());
        goals.shuffle(&mut random);

        let used = goals.iter().flat_map(|&goal| objective.outputs(goal));
        let candidates = sorted_set(used.map(|(premise, _)| premise));
        let number =
            |(premise, share)| (candidates.partition_point(|&other| other < premise), share);
        let weighted = |&formula: &FormulaId| Vector::weighted(knowledge.features(), &[formula]);
        let statements = Points::new(&candidates.iter().map(weighted).collect::<Vec<_>>());
        let own_scores = |goal| {
            let similarities = statements.dot_products(&weighted(goal)).into_iter();
            similarities.map(|similarity| objective.own_score(similarity)).collect()
        };
        let vectors = goals.iter().map(|&goal| objective.vector(&[goal])).collect();
        let outputs = goals.iter().map(|&it| objective.outputs(it).map(number).collect()).collect();
        let own_scores = goals.iter().map(own_scores).collect();
        Self { objective, goals, vectors, outputs, own_scores }
    }

    fn typical_distance(&self) -> f64 {
        let points = Points::new(&self.vectors);
        let total: f64 =
            self.vectors.iter().flat_map(|vector| points.squared_distances(vector)).sum();
        // Adding 1 keeps σ positive when all goals have the same features.
        ((total + 1.0) / 2.0).sqrt() / self.vectors.len() as f64
    }

    fn try_sigma(&self, sigma: f64, lambdas: &[f64]) -> Choice {
        let coordinates = Embedding::new(sigma, self.vectors.iter()).coordinates(&self.vectors);
        let columns = |places: &[usize]| {
            Matrix::from_columns(self.goals.len(), places.iter().map(|&it| coordinates.column(it)))
        };
        let mut choices: Vec<_> =
            lambdas.iter().map(|&lambda| Choice { lambda, sigma, quality: 0.0 }).collect();
        for fold in 0..FOLDS {
            let (held_out, kept): (Vec<usize>, Vec<usize>) =
                (0..self.goals.len()).partition(|it| it % FOLDS == fold);
            let kept_goals: Vec<FormulaId> = kept.iter().map(|&place| self.goals[place]).collect();
            let relevance = self.objective.relevance(&kept_goals);
            let (examples, queries) = (columns(&kept), columns(&held_out));
            let weights = Regression::weights_by_lambda(&examples, &relevance, lambdas, &queries);
            for (choice, weights) in choices.iter_mut().zip(weights) {
                for (row, &goal) in held_out.iter().enumerate() {
                    choice.quality +=
                        self.quality(goal, kept.iter().copied().zip(weights.row(row)));
                }
            }
        }
        let better =
            |best: Choice, next: Choice| if next.quality > best.quality { next } else { best };
        choices.into_iter().reduce(better).expect("there is a λ")
    }

    /// How good the ranking for a goal is, given the weights of other goals. More is better.
    fn quality(&self, goal: usize, weights: impl Iterator<Item = (usize, f64)>) -> f64 {
        let mut scores = self.own_scores[goal].clone();
        for (other, weight) in weights {
            self.outputs[other]
                .iter()
                .for_each(|&(premise, share)| scores[premise] += weight * share);
        }
        // No comparison with NaN holds, which takes the needed premises out of the count.
        let needed = self.outputs[goal]
            .iter()
            .map(|&(premise, _)| std::mem::replace(&mut scores[premise], f64::NAN));
        let needed: Vec<f64> = needed.filter(|score| !score.is_nan()).collect();
        let others = scores.len() - needed.len();
        let quality = |&score: &f64| {
            let below = scores.iter().filter(|&&other| other < score).count();
            match self.objective.config.validation_measure {
                Measure::Auc => below as f64 / others.max(1) as f64,
                Measure::LogRank => -((others - below + 1) as f64).ln(),
            }
        };
        needed.iter().map(quality).sum::<f64>() / needed.len().max(1) as f64
    }
}
