//! Rankers that compare a premise's features with the goal's, and learn nothing.

use super::ranker::Ranker;
use crate::library::goal::Goal;
use crate::ranking::{Ranking, best_of};

/// The cosine between IDF-weighted feature vectors.
pub struct Similarity;

impl Ranker for Similarity {
    fn rank(&self, goal: &Goal, top: usize) -> Ranking {
        goal.best(goal.similarities(), top)
    }
}

/// The number of shared features, divided by the number of features that either formula has.
pub struct Jaccard;

impl Ranker for Jaccard {
    fn rank(&self, goal: &Goal, top: usize) -> Ranking {
        let index = goal.knowledge.features();
        let shared = index.overlaps(goal.features.iter().map(|&(feature, _)| (feature, 1.0)));
        let scored = goal.allowed_premises().map(|premise| {
            let shared = shared[premise.index()];
            let together = (goal.features.len() + index.features(premise).len()) as f32 - shared;
            (premise, shared / together.max(1.0))
        });
        best_of(scored, top)
    }
}
