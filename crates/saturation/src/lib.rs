//! A superposition prover for attempts of a few milliseconds on ranked premises.
//!
//! One [`Prover`] serves many attempts, and parses and clausifies each premise only once.
//!
//! ```
//! use premisa_saturation::{Input, Limits, Outcome, Prover, Strategy};
//!
//! let inputs = [
//!     Input { key: Some(1), text: "fof(men, axiom, ![X]: (man(X) => mortal(X))).", probability: 0.9 },
//!     Input::certain("fof(goal, conjecture, man(socrates) => mortal(socrates))."),
//! ];
//! let strategy = Strategy::parse(["--ordering=lpo"])?;
//! let report = Prover::new().prove(&inputs, &strategy, &Limits::default());
//! assert!(matches!(report.outcome, Outcome::Refutation(proof) if proof.contains("file('input',men)")));
//! # Ok::<(), premisa_saturation::StrategyError>(())
//! ```

mod assumptions;
mod budget;
mod clause;
mod features;
mod index;
mod input;
mod matching;
mod model;
#[cfg(test)]
mod oracles;
mod order;
mod passive;
mod proof;
mod prover;
mod rewrite;
mod search;
mod signature;
mod splitter;
mod strategy;
mod table;
mod terms;
mod training;
mod unify;

pub use budget::{Limit, Limits};
pub use features::{FEATURES, Features};
pub use model::Model;
pub use prover::{Example, Input, Outcome, Prover, Report, Statistics};
pub use strategy::{Strategy, StrategyError};
