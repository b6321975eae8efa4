//! k nearest neighbours on latent topics.
//!
//! The rows of X are the formulas' IDF-weighted unit vectors. The topics span the leading right singular vectors of X,
//! found by subspace iteration. Cosines are the same in every orthonormal basis of that space, so the singular
//! vectors themselves are never needed. A later formula is projected on the same topics.

use premisa_numerics::{Cholesky, Matrix};
use premisa_tptp::FormulaId;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rustc_hash::FxHashMap;

use super::knn::vote;
use super::ranker::Ranker;
use crate::library::goal::Goal;
use crate::library::knowledge::Knowledge;
use crate::ranking::Ranking;

/// Topics are made of the most frequent features, and fitted to an even sample of the formulas.
const MOST_FEATURES: usize = 1 << 14;
const MOST_FORMULAS: usize = 1 << 15;
const ITERATIONS: usize = 3;
/// This ridge, relative to the largest diagonal entry, keeps the factorisation stable if X has too low a rank.
const RIDGE: f64 = 1e-12;
const NEIGHBOURS: usize = 80;
const COSINE_POWER: i32 = 4;

pub struct Lsa {
    topic_count: usize,
    seed: u64,
    topics: Option<Topics>,
    /// Each formula's unit vector of topics, one after another.
    projections: Vec<f32>,
}

impl Lsa {
    pub fn new(topic_count: usize, seed: u64) -> Self {
        Self { topic_count, seed, topics: None, projections: Vec::new() }
    }
}

struct Topics {
    columns: FxHashMap<u32, usize>,
    /// A row for each topic, and a column for each of their features.
    basis: Matrix,
}

impl Topics {
    fn fit(knowledge: &Knowledge, count: usize, seed: u64) -> Self {
        let index = knowledge.features();
        let mut features: Vec<u32> = (0..index.feature_count() as u32).collect();
        features.sort_by_key(|&feature| std::cmp::Reverse(index.formulas(feature).len()));
        features.truncate(MOST_FEATURES);
        let count = count.min(features.len()).min(knowledge.formula_count()).max(1);
        let mut random = StdRng::seed_from_u64(seed);
        let start = features
            .iter()
            .map(|_| (0..count).map(|_| random.random_range(-1.0..1.0)).collect::<Vec<_>>());
        let basis = Matrix::from_columns(count, start);
        let mut topics = Self { columns: features.into_iter().zip(0..).collect(), basis };
        for _ in 0..ITERATIONS {
            topics.iterate(knowledge);
        }
        topics
    }

    /// Multiplies the basis by XᵀX, and makes it orthonormal.
    fn iterate(&mut self, knowledge: &Knowledge) {
        let mut next = Matrix::zeros(self.basis.rows(), self.basis.columns());
        let count = knowledge.formula_count();
        for formula in (0..count).step_by(count / MOST_FORMULAS + 1).map(FormulaId::from_index) {
            let row = self.row(knowledge, &[formula]);
            let projection = self.project(&row);
            let squared_length = f64::from(knowledge.features().squared_norms()[formula.index()]);
            for (column, value) in row {
                next.add_to_column(column, value / squared_length, projection.column(0));
            }
        }
        let products = next.times_transposed(&next);
        let largest =
            (0..products.rows()).map(|topic| products.column(topic)[topic]).fold(1.0, f64::max);
        Cholesky::new(products, RIDGE * largest).solve_lower(&mut next);
        self.basis = next;
    }

    fn row(&self, knowledge: &Knowledge, formulas: &[FormulaId]) -> Vec<(usize, f64)> {
        let index = knowledge.features();
        let entry =
            |(feature, _)| Some((*self.columns.get(&feature)?, index.weight(feature).into()));
        index.bag(formulas).into_iter().filter_map(entry).collect()
    }

    fn project(&self, row: &[(usize, f64)]) -> Matrix {
        let mut projection = Matrix::zeros(self.basis.rows(), 1);
        row.iter().for_each(|&(column, value)| {
            projection.add_to_column(0, value, self.basis.column(column))
        });
        projection
    }

    fn unit_vector(&self, knowledge: &Knowledge, formulas: &[FormulaId]) -> Vec<f32> {
        let projection = self.project(&self.row(knowledge, formulas));
        let length = projection.column(0).iter().map(|value| value * value).sum::<f64>().sqrt();
        projection.column(0).iter().map(|value| (value / length.max(f64::EPSILON)) as f32).collect()
    }
}

/// Separate partial sums let the compiler use vector instructions.
fn dot(first: &[f32], second: &[f32]) -> f32 {
    let mut sums = [0.0; 16];
    let ((first, first_rest), (second, second_rest)) =
        (first.as_chunks::<16>(), second.as_chunks::<16>());
    for (first, second) in first.iter().zip(second) {
        (0..16).for_each(|lane| sums[lane] += first[lane] * second[lane]);
    }
    sums.into_iter().chain(first_rest.iter().zip(second_rest).map(|(a, b)| a * b)).sum()
}

impl Ranker for Lsa {
    fn update(&mut self, knowledge: &Knowledge) {
        let topics =
            self.topics.get_or_insert_with(|| Topics::fit(knowledge, self.topic_count, self.seed));
        for formula in self.projections.len() / topics.basis.rows()..knowledge.formula_count() {
            self.projections
                .extend(topics.unit_vector(knowledge, &[FormulaId::from_index(formula)]));
        }
    }

    fn rank(&self, goal: &Goal, top: usize) -> Ranking {
        let topics = self.topics.as_ref().expect("a ranker is updated before it ranks");
        let vector = topics.unit_vector(goal.knowledge, goal.formulas);
        let mut needed = goal.allowed.clone();
        needed.extend(goal.proved().map(|formula| formula.index()));
        let mut scores = vec![0.0; goal.knowledge.formula_count()];
        for formula in needed.ones() {
            let cosine = dot(&vector, &self.projections[formula * vector.len()..][..vector.len()]);
            scores[formula] = cosine.max(0.0).powi(COSINE_POWER);
        }
        let nearest = goal.nearest_proved(&scores, NEIGHBOURS);
        vote(goal, &nearest, &mut scores);
        goal.best(&scores, top)
    }
}
