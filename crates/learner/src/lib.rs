//! Premise selection for large theories: features, rankers and their metrics.

mod combination;
mod config;
mod encoding;
pub mod evaluation;
mod features;
mod goal;
mod index;
mod knowledge;
mod learner;
mod model;
mod name;
mod normaliser;
mod outline;
mod proofs;
mod rankers;
pub mod reranker;
mod synonyms;
mod trees;

pub use config::Config;
pub use features::FeatureKind;
pub use goal::{Goal, Query, Ranking, best_of};
pub use index::FeatureIndex;
pub use knowledge::Knowledge;
pub use learner::Learner;
pub use model::{Model, ModelError, ruling_out};
pub use name::{NameError, RankerName};
pub use outline::{Literal, Outline, Polarity, is_existential};
pub use proofs::{ProofChoice, Proofs};
pub use rankers::Ranker;
pub use rankers::mor::{Measure, MorConfig, Positive};
pub use reranker::retraining::{Job, Update};
