//! Why the books cannot be kept.

use std::io;
use std::path::{Path, PathBuf};

use premisa_store::StoreError;

/// A failure to read or write results. Nothing that was committed is lost by it.
#[derive(Debug, thiserror::Error)]
pub enum LedgerError {
    /// An earlier error left the books incomplete.
    #[error("no results are written, since the stored ones could not be rechecked")]
    Spoilt,
    /// Another run has the folder or the store.
    #[error("{} is in use by another run: {holder}", path.display())]
    Locked {
        /// The folder or the store.
        path: PathBuf,
        /// The other run's process, start and command.
        holder: String,
    },
    /// The store has lost all that earlier runs wrote.
    #[error("the store {} is empty, but earlier runs left results. Restore it, or delete it to start afresh", path.display())]
    Emptied {
        /// The store.
        path: PathBuf,
    },
    /// The store failed.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A file of the output failed.
    #[error("cannot write {}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// The system's words.
        cause: io::Error,
    },
}

impl LedgerError {
    pub(super) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }
}
