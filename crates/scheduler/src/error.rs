//! Why a run cannot go on.

use premisa_provers::PoolError;
use premisa_store::StoreError;

/// Why a run cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Results cannot be kept.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Provers cannot be run.
    #[error(transparent)]
    Pool(#[from] PoolError),
}
