//! Premise selection for large theories: features, rankers and their metrics.
//!
//! A [`Learner`] takes in the formulas of a corpus and any known proofs, and ranks premises for a goal.
//!
//! ```
//! use premisa_learner::{Config, Learner, Query, RankerName};
//! use premisa_tptp::Corpus;
//!
//! let mut corpus = Corpus::new();
//! let text = "fof(birds, axiom, ![X]: (bird(X) => flies(X))).
//!             fof(men, axiom, ![X]: (man(X) => mortal(X))).
//!             fof(fish, axiom, ![X]: (fish(X) => swims(X))).
//!             fof(goal, conjecture, man(socrates) => mortal(socrates)).";
//! let problem = corpus.load_query("example.p".as_ref(), text.as_bytes())?;
//! let mut learner = Learner::new(Config::default(), 0);
//! learner.sync(&corpus);
//!
//! let goal = corpus.unit(corpus.goals(problem)[0]).formula;
//! let query = Query { goal: &[goal], allowed: &corpus.allowed(problem), hide_own_proof: false };
//! let (best, probability) = learner.rank(&RankerName::default(), query, 1)[0];
//! let unit = corpus.premises(problem).find(|&unit| corpus.unit(unit).formula == best).unwrap();
//! assert_eq!(corpus.name(unit), "men");
//! assert!(probability > 0.3);
//!
//! // A proof improves the rankings for other goals.
//! assert!(learner.learn(goal, &[best]));
//! # Ok::<(), premisa_tptp::Error>(())
//! ```

mod combination;
mod config;
mod definitions;
mod encoding;
mod erasure;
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
pub use erasure::enumerates;
pub use features::FeatureKind;
pub use goal::{Goal, Query, Ranking, best_of};
pub use index::FeatureIndex;
pub use knowledge::Knowledge;
pub use learner::Learner;
pub use model::{Countermodels, Model, ModelError};
pub use name::{NameError, RankerName};
pub use outline::{Literal, Outline, Polarity, is_existential};
pub use proofs::{ProofChoice, Proofs};
pub use rankers::Ranker;
pub use rankers::mor::{Measure, MorConfig, Positive};
pub use reranker::retraining::{Job, Update};
