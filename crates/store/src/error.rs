//! Errors that name the store and say what to do.

use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

/// Why a store cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// A later premisa wrote it.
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
    /// It is corrupt, or some other file.
    #[error(
        "{} is damaged or is not a premisa store ({cause}): restore it from a backup, or move it away to start afresh",
        path.display()
    )]
    Damaged {
        /// The store's file.
        path: PathBuf,
        /// What gave it away.
        cause: String,
    },
    /// It cannot be read or written, as on a full disk.
    #[error("cannot use the store {}: {cause}", path.display())]
    Unavailable {
        /// The store's file.
        path: PathBuf,
        /// SQLite's words.
        cause: String,
    },
}

impl StoreError {
    pub(crate) fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::Damaged { path: path.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn of_sqlite(path: &Path, error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            // The statements are fixed, so a missing table or a value of the wrong type is damage too.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
            | None => Self::damaged(path, error),
            Some(_) => Self::Unavailable { path: path.to_owned(), cause: error.to_string() },
        }
    }
}
