//! Combines rankings by a weighted mean of ranks. Raw scores of different rankers are never added.

use premisa_tptp::FormulaId;
use rustc_hash::FxHashMap;

use crate::ranking::{Ranking, best_of};

/// Each part ranks at least this many premises, so that short rankings are prefixes of longer ones.
pub const LEAST_DEPTH: usize = 1024;

/// A mean of ranks. One bad rank dominates the linear mean, and one good rank dominates the harmonic mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mean {
    Linear,
    Geometric,
    Harmonic,
}

impl Mean {
    pub const ALL: [Self; 3] = [Self::Linear, Self::Geometric, Self::Harmonic];

    pub fn name(self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Geometric => "geometric",
            Self::Harmonic => "harmonic",
        }
    }

    /// Scores each premise by 1 over its mean rank. A premise that a ranking lacks gets the rank after its last.
    pub fn combine(self, parts: &[(f32, Ranking)], top: usize) -> Ranking {
        type Conversion = fn(f64) -> f64;
        let (from_rank, to_rank): (Conversion, Conversion) = match self {
            Self::Linear => (|rank| rank, |mean| mean),
            Self::Geometric => (f64::ln, f64::exp),
            Self::Harmonic => (f64::recip, f64::recip),
        };
        let total_weight: f64 = parts.iter().map(|&(weight, _)| f64::from(weight)).sum();
        let mut if_always_missing = 0.0;
        let mut differences: FxHashMap<FormulaId, f64> = FxHashMap::default();
        for (weight, ranking) in parts {
            let share = |position: usize| {
                f64::from(*weight) / total_weight * from_rank((position + 1) as f64)
            };
            let if_missing = share(ranking.len());
            if_always_missing += if_missing;
            for (position, &(premise, _)) in ranking.iter().enumerate() {
                *differences.entry(premise).or_default() += share(position) - if_missing;
            }
        }
        let score = |difference| to_rank(if_always_missing + difference).recip() as f32;
        best_of(
            differences.into_iter().map(|(premise, difference)| (premise, score(difference))),
            top,
        )
    }
}
