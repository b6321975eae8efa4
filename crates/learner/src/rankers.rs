//! The trait of all rankers, and the table of those that need no parameters.

mod aprils;
pub(crate) mod bayes;
pub(crate) mod knn;
mod lsa;
pub(crate) mod mor;
pub(crate) mod overlap;
pub(crate) mod sine;

use crate::goal::{Goal, Ranking};
use crate::knowledge::Knowledge;
use crate::reranker::Reranker;

/// A way to rank premises, with whatever model it keeps.
///
/// The learner makes a ranker on first use, and makes it anew when features are renumbered.
pub(crate) trait Ranker: Send + Sync {
    /// Brings the model up to date. It is called before the first ranking, and before the next ranking whenever
    /// formulas or proofs have been added. Other threads wait for it, so it must not use rayon's shared pool.
    fn update(&mut self, _knowledge: &Knowledge) {}

    /// Whether the model holds anything from proofs, so that it must be dropped when they are forgotten.
    fn remembers_proofs(&self) -> bool {
        false
    }

    /// The best `top` of the goal's candidates, or all if there are fewer. The proofs of [`Goal::hidden`] play no part.
    fn rank(&self, goal: &Goal, top: usize) -> Ranking;
}

/// A ranker's name, and how to make it.
pub(crate) type Registration = (&'static str, fn() -> Box<dyn Ranker>);

pub(crate) const RANKERS: &[Registration] = &[
    ("default", || Box::<Reranker>::default()),
    ("knn", || Box::new(knn::Knn::STANDARD)),
    ("bayes", || Box::<bayes::Bayes>::default()),
    ("mor", || Box::new(mor::Mor::new(mor::Loss::Regression))),
    ("mor-allpairs", || Box::new(mor::Mor::new(mor::Loss::Pairs))),
    ("lsa", || Box::<lsa::Lsa>::default()),
    ("aprils", || Box::<aprils::Aprils>::default()),
    ("sine", || Box::new(sine::Sine)),
    ("similarity", || Box::new(overlap::Similarity)),
    ("jaccard", || Box::new(overlap::Jaccard)),
];
