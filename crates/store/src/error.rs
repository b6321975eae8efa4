//! Errors that name the store or the file, and say what to do.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

/// A failure to read or write results. Nothing that was committed is lost by it.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// A later premisa wrote the store.
    #[error(
        "{} has store format {found}, but this premisa reads up to format {}: use a newer premisa, or another store",
        path.display(), crate::FORMAT_VERSION
    )]
    Newer {
        /// The store's file.
        path: PathBuf,
        /// Its format version.
        found: u32,
    },
    /// The store is corrupt, or is some other file.
    #[error(
        "{} is damaged or is not a premisa store ({cause}): restore it from a backup, or start afresh with another --out and --store",
        path.display()
    )]
    Damaged {
        /// The store's file.
        path: PathBuf,
        /// What gave it away.
        cause: String,
    },
    /// The store cannot be read or written, as on a full disk.
    #[error("cannot use the store {}: {cause}", path.display())]
    Unavailable {
        /// The store's file.
        path: PathBuf,
        /// The words of SQLite or of the system.
        cause: String,
    },
    /// The folder has proofs, but the store that they came from is not there.
    #[error(
        "the store {} {state}, but {} holds proofs of earlier runs{}. Restore the store or name it with --store. \
         To start afresh, move that folder away or choose another --out",
        path.display(), proofs.display(),
        last_store.as_ref().map_or(String::new(), |it| format!(", which used the store {}", it.display()))
    )]
    Missing {
        /// The store's file.
        path: PathBuf,
        /// "is missing" or "is empty".
        state: &'static str,
        /// The folder of proof files.
        proofs: PathBuf,
        /// The store that the folder's summary names, if that is another.
        last_store: Option<PathBuf>,
    },
    /// Another run has the folder or the store.
    #[error("{} is in use by another run: {holder}", path.display())]
    Locked {
        /// The folder or the store.
        path: PathBuf,
        /// The other run's process, host, start and command.
        holder: String,
    },
    /// Writing would replace one of the user's own files.
    #[error("{} was not written by premisa, and would be replaced: move it away, or choose another output folder", path.display())]
    UsersFile {
        /// The file.
        path: PathBuf,
    },
    /// An earlier error left the results incomplete.
    #[error("no results are written, since the stored ones could not be rechecked")]
    Incomplete,
    /// A file of the output cannot be written.
    #[error("cannot write {}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// The system's words.
        cause: io::Error,
    },
}

impl StoreError {
    pub(crate) fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::Damaged { path: path.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn unavailable(path: &Path, cause: impl ToString) -> Self {
        Self::Unavailable { path: path.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }

    pub(crate) fn of_sqlite(path: &Path, error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            // The statements are fixed, so a missing table or a value of the wrong type is damage too.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
            | None => Self::damaged(path, error),
            Some(_) => Self::unavailable(path, error),
        }
    }
}

pub(crate) type Result<T, E = StoreError> = std::result::Result<T, E>;
