//! Premise selection for large theories: features, rankers and their metrics.
//!
//! A [`Learner`] takes in the formulas of a theory and any known proofs, and ranks premises for a goal.
//!
//! ```
//! use premisa_learner::{Config, Learner, Query};
//! use premisa_tptp::Theory;
//!
//! let mut theory = Theory::new();
//! let axioms = "fof(men, axiom, ![X]: (man(X) => mortal(X))).
//!               fof(law, axiom, ![X]: (born(X) => dies(X))).
//!               fof(fish, axiom, ![X]: (fish(X) => swims(X))).";
//! let mut ask = |name: &str| {
//!     let text = format!("{axioms} fof(goal, conjecture, man({name}) => mortal({name})).");
//!     theory.load_query("example.p".as_ref(), text.as_bytes())
//! };
//! let (plato, zeno) = (ask("plato")?, ask("zeno")?);
//! let mut learner = Learner::new(Config::default(), 0);
//! learner.sync(&theory);
//!
//! let best_two = |learner: &Learner, ranker: &str| -> Vec<&str> {
//!     let goal: Vec<_> = theory.goal_formulas(zeno).collect();
//!     let query = Query { goal: &goal, allowed: &theory.allowed(zeno), hide_own_proof: false };
//!     let ranking = learner.rank(&ranker.parse().unwrap(), query, 2);
//!     let formulas: Vec<_> = ranking.into_iter().map(|(formula, _score)| formula).collect();
//!     theory.premise_units(zeno, &formulas).into_iter().flatten().map(|unit| theory.name(unit)).collect()
//! };
//! assert_eq!(best_two(&learner, "default")[0], "men");
//! assert_eq!(best_two(&learner, "knn"), ["men", "fish"]);
//!
//! // The premises of a proof come forward for similar goals, even those that share no symbol with them.
//! let used: Vec<_> = theory.premises(plato).take(2).map(|unit| theory.unit(unit).formula).collect();
//! learner.learn(theory.goal_formulas(plato).next().unwrap(), &used);
//! assert_eq!(best_two(&learner, "knn"), ["men", "law"]);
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
mod reranker;
mod synonyms;
mod trees;

pub use config::Config;
pub use erasure::{TagEraser, has_naked_variable};
pub use features::FeatureKind;
pub use goal::{Query, Ranking};
pub use index::FeatureIndex;
pub use knowledge::Knowledge;
pub use learner::Learner;
pub use model::{Countermodel, CountermodelError, Countermodels};
pub use name::{NameError, RankerName};
pub use proofs::{ProofChoice, Proofs};
pub use rankers::mor::{Measure, MorConfig, Positive};
pub use reranker::retraining::{Adaptation, Retraining};
pub use reranker::{Model, ModelError, ModelFile};

/// Trains and validates models for the default ranker.
pub mod training {
    pub use crate::reranker::{NoExamples, Validation, train, validate};
}
