//! Backends, their strategies, and the workers that run them.
//!
//! A [`Backend`] is a prover or solver, and a [`Strategy`] is one way to run it. A [`Portfolio`] holds the backends
//! of a run and numbers their strategies. [`Portfolio::attempt`] pairs a strategy with a problem, and [`Workers`]
//! turn each [`Attempt`] into an [`Outcome`]. The real workers are a [`Pool`] of processes that run [`serve`].

mod attempt;
mod backend;
mod counted;
mod definition;
mod language;
mod linux;
mod output;
mod pool;
mod portfolio;
mod probe;
mod resident;
mod run;
mod shipped;
mod slurm;
mod space;
mod strategy;
mod wire;
mod worker;
mod workers;

pub use attempt::{Attempt, Command, Ending, Failure, Limits, Outcome, Piece, ProofFormat};
pub use backend::{Backend, BackendError, find_backend};
pub use counted::Counted;
pub use definition::Definition;
pub use language::{Construct, Language};
pub use linux::{OWN_EXECUTABLE, is_ignored, own_cpu, thread_cpu};
pub use output::{Reading, read as read_output};
pub use pool::{Pool, PoolError, WorkerCommand};
pub use portfolio::{BackendId, Portfolio, PortfolioError, StrategyId};
pub use shipped::{shipped_settings, shipped_strategies};
pub use space::Space;
pub use strategy::{Point, Role, Strategy};
pub use worker::serve;
pub use workers::{Usage, Workers};
