//! Proves theorems in large TPTP libraries, learning which premises matter.
//!
//! Each command of the `premisa` program is a module of this library, with a struct of options and a function that
//! returns a typed result. The library does not print. Warnings go to [`tracing`], and progress to an [`Observer`].
//!
//! This program proves a library:
//!
//! ```no_run
#![doc = include_str!("../examples/prove_library.rs")]
//! ```

pub mod check;
pub mod compare;
pub mod doctor;
pub mod eval;
pub mod explain;
pub mod export;
pub mod gate;
mod goals;
mod input;
pub mod lint;
mod listing;
pub mod ltb;
pub mod merge;
pub mod normalize;
mod observer;
mod options;
pub mod prove;
mod queries;
mod recorded_input;
pub mod report;
mod run;
pub mod select;
pub mod serve;
pub mod train;
pub mod tune;
pub mod verify;
pub mod worker;

pub use input::InputOptions;
pub use observer::{Answer, Interruption, Observer, Progress};
pub use options::{ProverOptions, RunOptions};
pub use premisa_proof::Status;
pub use run::init;
