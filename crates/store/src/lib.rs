//! What a run of premisa knows, and what it leaves for the user and for later runs.
//!
//! A [`Store`] has three main parts. The [`AttemptCache`] knows how prover calls ended, the [`ProofStore`] has the
//! verdicts that hold for today's input, and the [`RunReport`] has one result for each problem and writes the output
//! folder. [`Consistency`] and [`Learned`] hold the rest of what a run hands to the next.
//!
//! All of them work in memory, and [`Store::commit`] writes what has changed in one SQLite transaction. A killed
//! process, a full disk or a power cut loses nothing that was committed. Commands that only read use a [`Snapshot`].

mod attempt_cache;
mod consistency;
mod database;
mod error;
mod folder;
mod formula_index;
mod input;
mod learned;
mod location;
mod lock;
mod proof_store;
mod records;
mod refutation;
mod report;
mod snapshot;
mod store;
mod summary;

pub use attempt_cache::{AttemptCache, CachedOutcome, milliseconds};
pub use consistency::{Consistency, Unchecked};
pub use database::{AttemptRecord, Ending, FORMAT_VERSION, Hash};
pub use error::StoreError;
pub use folder::{
    DRAFT, PROOFS, REJECTED, REPORT, RESULTS, STORE, SUMMARY, check_replaceable, check_report,
    finder_named_in, is_unedited, read_summary, replace_file, replace_file_with,
};
pub use learned::Learned;
pub use location::{Location, Reservation};
pub use proof_store::{Offers, OtherStore, ProofStore, stored_proofs};
pub use records::{
    Change, Credit, Fingerprint, Origin, ProblemRecord, ProblemResult, UnknownSymbol,
};
pub use refutation::{Refutation, Refutations};
pub use report::{PremiseStatements, RunReport, near_miss, statement};
pub use snapshot::Snapshot;
pub use store::{Consequences, Settlement, Standing, Store};
pub use summary::{InconsistentSet, Provenance, RunFacts, Stop, Summary};
