//! Keeps premisa's verdicts and attempts in SQLite.
//!
//! Every change is one transaction in a write-ahead log, so a killed process or a full disk loses nothing that was
//! committed, and others can read while a run writes. What the records mean is the caller's business.

mod attempts;
mod batch;
mod error;
mod schema;
mod store;

pub use attempts::{AttemptRecord, Ending, LoggedAttempt};
pub use batch::Batch;
pub use error::StoreError;
pub use schema::FORMAT_VERSION;
pub use store::{Hash, ProblemRow, ProofRow, Store};
