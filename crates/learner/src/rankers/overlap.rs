//! Rankers that compare a premise's features with the goal's, and learn nothing.

use premisa_tptp::FormulaId;

use crate::goal::{Goal, Ranking, best_of};
use crate::rankers::Ranker;

/// The cosine between IDF-weighted feature vectors.
pub(crate) struct Similarity;

impl Ranker for Similarity {
    fn rank(&self, goal: &Goal, top: usize) -> Ranking {
        goal.best(goal.similarities(), top)
    }
}

/// Shared features over all features of the two, unweighted.
pub(crate) struct Jaccard;

impl Ranker for Jaccard {
    fn rank(&self, goal: &Goal, top: usize) -> Ranking {
        let index = goal.knowledge.features();
        let shared = index.overlaps(goal.features.iter().map(|&(feature, _)| (feature, 1.0)));
        let scored = goal.candidates.ones().map(FormulaId::from_index).map(|premise| {
            let shared = shared[premise.index()];
            let together = (goal.features.len() + index.features(premise).len()) as f32 - shared;
            (premise, shared / together.max(1.0))
        });
        best_of(scored, top)
    }
}
