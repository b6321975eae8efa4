//! The trait of all rankers.

use std::sync::Arc;

use crate::library::goal::Goal;
use crate::library::knowledge::Knowledge;
use crate::ranking::Ranking;
use crate::trees::forest::Forest;

/// A way to rank premises, with whatever model it keeps.
///
/// The learner makes a ranker on first use, and makes it anew when features are renumbered.
pub trait Ranker: Send + Sync {
    /// Brings the model up to date. It is called before the first ranking, and before the next ranking whenever
    /// formulas or proofs have been added. Other threads wait for it, so it must not use rayon's shared pool.
    fn update(&mut self, _knowledge: &Knowledge) {}

    /// Receives the trees that retraining has fitted, if any, before each update. Only the default ranker uses them.
    fn adapt(&mut self, _correction: Option<Arc<Forest>>) {}

    /// Whether the model holds anything from proofs, so that it must be dropped when one is withdrawn.
    fn remembers_proofs(&self) -> bool {
        false
    }

    /// The best `top` of the goal's allowed premises, or all if there are fewer. The proofs of [`Goal::hidden`] must
    /// play no part.
    fn rank(&self, goal: &Goal, top: usize) -> Ranking;
}
