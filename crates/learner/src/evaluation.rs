//! Compares rankers on known proofs: splits, the score of a ranking, and statistics over scores.

mod dataset;
mod score;
mod statistics;

pub use dataset::{Dataset, Example, Round, Splitting};
pub use score::Score;
pub use statistics::{Spread, sign_test, wilcoxon};
