//! Finds, probes and supervises automated theorem provers.
//!
//! A [`Definition`] describes a prover, [`Prover::find`] locates it, and [`Prover::command`] turns a
//! [`Strategy`] into a [`Command`]. A [`Pool`] of workers takes [`Attempt`]s and gives back
//! [`Outcome`]s. Each worker is a process that runs [`serve`].

mod attempt;
mod definition;
mod linux;
mod output;
mod pool;
mod probe;
mod prover;
mod run;
mod slurm;
mod space;
mod strategy;
mod wire;
mod worker;

pub use attempt::{Attempt, Command, Ending, Failure, Limits, Outcome, Piece, ProofFormat};
pub use definition::{Definition, Language};
pub use linux::{OWN_EXECUTABLE, children_cpu, own_cpu, thread_cpu};
pub use output::{Reading, read as read_output};
pub use pool::{Pool, PoolError, Remains, WorkerCommand};
pub use prover::{Prover, ProverError};
pub use space::Space;
pub use strategy::{Point, Strategy};
pub use worker::serve;
