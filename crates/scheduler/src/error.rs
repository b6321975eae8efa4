//! Why a run cannot go on.

use premisa_provers::PoolError;
use premisa_store::StoreError;

use crate::external::RankerError;

/// Why a run cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Results cannot be kept.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Provers cannot be run.
    #[error(transparent)]
    Pool(#[from] PoolError),
    /// Premises cannot be ranked.
    #[error(transparent)]
    Ranker(#[from] RankerError),
    /// The log of attempts cannot be written.
    #[error("cannot write the log of attempts: {0}")]
    AttemptLog(std::io::Error),
}
