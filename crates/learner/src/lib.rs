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
//!
//! # Layers
//!
//! A module imports only from those before it in this table, and no files import each other in a cycle.
//!
//! | Module | Holds |
//! |---|---|
//! | `util`, `ranking`, `trees` | Tools: small helpers, the selection of the best n, and boosted trees |
//! | `formula` | The analysis of formulas: literals, type encodings, synonyms, definitions and features |
//! | `countermodel` | Finite models, and the formulas that are false in them |
//! | `library` | The [`Knowledge`] of a library's formulas and proofs, and a goal prepared against it |
//! | `rankers` | The trait of all rankers, and those from the literature |
//! | `cascade` | The default ranker and its [`Model`] |
//! | [`training`] | The training of that model, beforehand and during a run |
//! | `config`, `registry`, `learner` | The settings, the rankers' names, and the [`Learner`] that joins everything |
//! | [`evaluation`] | Experiments that compare rankers |

mod cascade;
mod config;
mod countermodel;
pub mod evaluation;
mod formula;
mod learner;
mod library;
mod rankers;
mod ranking;
mod registry;
pub mod training;
mod trees;
mod util;

pub use cascade::model::{Model, ModelError, ModelFile};
pub use config::Config;
pub use countermodel::index::Countermodels;
pub use countermodel::interpretation::Countermodel;
pub use countermodel::read::CountermodelError;
pub use formula::features::FeatureKind;
pub use formula::outline::has_naked_variable;
pub use formula::wrappers::TagEraser;
pub use learner::Learner;
pub use library::goal::Query;
pub use library::index::FeatureIndex;
pub use library::knowledge::Knowledge;
pub use library::proofs::{ProofChoice, Proofs};
pub use rankers::mor::config::{Measure, MorConfig, Positive};
pub use ranking::Ranking;
pub use registry::{NameError, RankerName, Source};
pub use training::retraining::{Adaptation, Retraining};
