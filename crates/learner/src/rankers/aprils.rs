//! APRILS, the ranker of Divvy: it relates symbols by their co-occurrence, and learns nothing from proofs.
//!
//! C(s, t) is the number of formulas with both symbols, and D the diagonal of C's row sums. The first strength of a
//! pair is T = D⁻¹ C D⁻¹. Each round relates symbols through a third: R = T + T D T + T D T D T. With c(x) the symbol
//! counts of a formula, a premise scores (R c(goal)) · (R c(premise)). The premise's vector is scaled to sum 1, or
//! the largest formulas would win for every goal.
//!
//! R is symmetric, so the product is c(premise) · R R c(goal). R is dense, and is applied without being formed.

use rustc_hash::FxHashMap;

use super::ranker::Ranker;
use crate::library::goal::Goal;
use crate::library::knowledge::Knowledge;
use crate::ranking::{Ranking, best_of};

const TRANSITIVE_ROUNDS: usize = 2;
/// A formula with more symbols relates none of them, which bounds the size of C.
const MOST_RELATED_SYMBOLS: usize = 256;

#[derive(Default)]
pub struct Aprils {
    /// The rows of C.
    together: Vec<Vec<(u32, u32)>>,
    row_sums: Vec<f64>,
    /// The row sums of R.
    total_strengths: Vec<f64>,
    formulas_read: usize,
}

impl Aprils {
    /// `D⁻¹ C vector`.
    fn step(&self, vector: &[f64]) -> Vec<f64> {
        let entry = |(row, sum): (&Vec<(u32, u32)>, &f64)| {
            row.iter().map(|&(other, count)| f64::from(count) * vector[other as usize]).sum::<f64>()
                / sum
        };
        self.together.iter().zip(&self.row_sums).map(entry).collect()
    }

    /// `R vector`.
    fn strengths(&self, vector: &[f64]) -> Vec<f64> {
        let mut term: Vec<f64> =
            vector.iter().zip(&self.row_sums).map(|(value, sum)| value / sum).collect();
        let mut total = vec![0.0; vector.len()];
        for _ in 0..=TRANSITIVE_ROUNDS {
            term = self.step(&term);
            total.iter_mut().zip(&term).for_each(|(total, value)| *total += value);
        }
        total
    }
}

impl Ranker for Aprils {
    fn update(&mut self, knowledge: &Knowledge) {
        if self.formulas_read == knowledge.formula_count() {
            return;
        }
        let symbols = knowledge.symbols();
        self.together.resize(symbols.feature_count(), Vec::new());
        self.row_sums.resize(symbols.feature_count(), 0.0);
        for (symbol, (row, sum)) in (0..).zip(self.together.iter_mut().zip(&mut self.row_sums)) {
            let formulas = symbols.formulas(symbol);
            let new = &formulas[formulas.partition_point(|it| it.index() < self.formulas_read)..];
            if new.is_empty() {
                continue;
            }
            let mut counts: FxHashMap<u32, u32> = row.drain(..).collect();
            for &formula in new {
                let all = symbols.features(formula);
                let related = if all.len() <= MOST_RELATED_SYMBOLS { all } else { &[symbol] };
                related.iter().for_each(|&other| *counts.entry(other).or_default() += 1);
                *sum += related.len() as f64;
            }
            row.extend(counts);
            row.sort_unstable();
        }
        self.total_strengths = self.strengths(&vec![1.0; symbols.feature_count()]);
        self.formulas_read = knowledge.formula_count();
    }

    fn rank(&self, goal: &Goal, top: usize) -> Ranking {
        let symbols = goal.knowledge.symbols();
        let mut counts = vec![0.0; symbols.feature_count()];
        goal.symbols.iter().for_each(|&(symbol, count)| counts[symbol as usize] = count.into());
        let values = self.strengths(&self.strengths(&counts));
        let scored = goal.allowed_premises().map(|premise| {
            let (mut product, mut size) = (0.0, 0.0_f64);
            for (&symbol, &count) in symbols.features(premise).iter().zip(symbols.counts(premise)) {
                product += f64::from(count) * values[symbol as usize];
                size += f64::from(count) * self.total_strengths[symbol as usize];
            }
            (premise, (product / size.max(f64::MIN_POSITIVE)) as f32)
        });
        best_of(scored, top)
    }
}
