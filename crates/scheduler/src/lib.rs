//! The learn, select and prove loop of premisa, its policies and its tuning.
//!
//! A [`Session`] is the loop, and an [`Agenda`] feeds it a run's problems. One attempt passes through these modules:
//!
//! 1. `policy` chooses a problem and an arm: a selector, a premise count, a strategy and a limit.
//! 2. `selection` ranks the premises, and makes the problem with the `transforms` that the selector asks for.
//! 3. The [`Executor`] adapts it to the backend with `premisa_proof`, and runs it on a worker of `premisa_provers`.
//!    `premisa_proof` then parses the answer and checks its leaves.
//! 4. Each `technique` reviews the outcome, and may ask for further attempts. One of them has `premisa_checker` check
//!    every step of a proof.
//! 5. The session gives the policy its feedback, puts the verdict into `premisa_store`, and learns from it.
//!
//! [`Trials`] runs fixed attempts on the same executor, and [`tune`] evolves strategies with them.

mod active;
mod agenda;
mod attempt;
mod attempt_log;
mod budget;
mod checking;
mod config;
mod error;
mod events;
mod executor;
mod external;
mod faults;
mod load;
mod logics;
mod pace;
mod policy;
mod question;
mod selection;
mod session;
#[cfg(test)]
mod simulation;
mod state;
mod technique;
mod transforms;
mod trials;
pub mod tune;

pub use agenda::Agenda;
pub use attempt::{Attempt, AttemptId, Finished, Outcome, Solution};
pub use budget::{Budget, Limits, TimeLeft};
pub use checking::check_verdict;
pub use config::{Config, ConfigError, Member, PolicyKind, Search, Selector, suggestion};
pub use error::Error;
pub use events::Event;
pub use executor::{Executor, Prepared};
pub use external::{ExternalRankers, RankerError};
pub use logics::languages;
pub use pace::Pace;
pub use premisa_provers::Usage;
pub use premisa_store::Stop;
pub use question::{Question, with_probabilities};
pub use session::{Closing, Session, Settings};
pub use trials::{Trial, Trials};
