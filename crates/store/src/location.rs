//! Where a run keeps its results, and the checks and locks that come before it reads its input.

use std::fs;
use std::path::{Path, PathBuf};

use premisa_tptp::Theory;

use crate::database::{ALL_INPUTS, Database};
use crate::error::{Result, StoreError};
use crate::folder::{self, PROOFS, STORE, read_summary};
use crate::input::input_of;
use crate::lock::{FileLock, Lock, this_run};
use crate::store::Store;
use crate::summary::Summary;

/// The state that says who last wrote the store, for a run that comes by a hard link and finds no lock file.
const WRITER: &str = "writer";

/// Where a run keeps its results. With neither path it keeps them in memory.
#[derive(Clone, Debug, Default)]
pub struct Location {
    /// The folder for results and proofs.
    pub out: Option<PathBuf>,
    /// The store, if it is not `store.db` in that folder.
    pub store: Option<PathBuf>,
    /// Whether the store only lends its proofs and attempts. Nothing is locked or written then.
    pub read_only: bool,
}

/// A location that this process has locked, and has not changed yet.
#[derive(Default)]
pub struct Reservation {
    pub(crate) database: Option<Database>,
    pub(crate) out: Option<PathBuf>,
    /// The summary that the folder's last run left.
    pub(crate) last_summary: Option<Summary>,
    /// The input of which this run's is the next version, whatever its path.
    pub(crate) continued: Option<i64>,
    /// Last, so that they are released after the database is closed. Without them, nothing is written.
    pub(crate) locks: Option<Locks>,
    previous_provers: Vec<String>,
}

pub(crate) struct Locks {
    _store_file: FileLock,
    _store: Lock,
    _folder: Option<Lock>,
}

impl Location {
    /// Locks the folder and the store. Refuses them if a run would destroy anything, or if the store cannot be used.
    pub fn reserve(self) -> Result<Reservation> {
        let Some(path) = self.store.or(self.out.as_ref().map(|out| out.join(STORE))) else {
            return Ok(Reservation::default());
        };
        if self.read_only {
            return Ok(Reservation {
                database: Some(Database::copy(&path)?),
                ..Default::default()
            });
        }
        let out = self.out.as_deref();
        out.map(folder::check_ownership).transpose()?;
        let folder_lock = out.map(|out| Lock::take(&out.join(".lock"), out)).transpose()?;
        let last_summary = out.and_then(read_summary);
        if let Some(out) = out {
            check_store_is_there(&path, out, last_summary.as_ref())?;
        }
        let (store_lock, file_lock) = lock_store(&path)?;
        let database = Database::open(&path)?;
        database.set_state(ALL_INPUTS, WRITER, this_run().as_bytes())?;
        let folder = last_summary.as_ref().map(|it| it.folder.to_string_lossy());
        let query = "SELECT summary FROM runs WHERE json_array_length(summary, '$.provers') > 0
                     ORDER BY summary ->> '$.folder' IS ? DESC, id DESC LIMIT 1";
        let previous = database.column::<String>(query, [folder])?.pop();
        let previous: Option<Summary> = previous.map(|it| database.decode_json(&it)).transpose()?;
        Ok(Reservation {
            previous_provers: previous
                .into_iter()
                .flat_map(|it| it.facts.provers)
                .map(|it| it.0)
                .collect(),
            database: Some(database),
            out: self.out,
            last_summary,
            continued: None,
            locks: Some(Locks { _store_file: file_lock, _store: store_lock, _folder: folder_lock }),
        })
    }
}

impl Reservation {
    /// The provers of the latest run that had any.
    pub fn previous_provers(&self) -> &[String] {
        &self.previous_provers
    }

    /// Whether there is a store, so that attempts are compared with those of other runs.
    pub fn has_store(&self) -> bool {
        self.database.is_some()
    }

    /// Takes this run's input for the next version of the one that `summary` is of, whatever its path.
    pub fn continue_from(&mut self, summary: &Summary) -> Result<()> {
        let Some(database) = &self.database else { return Ok(()) };
        let missing =
            || StoreError::unavailable(database.path(), "it does not have the run of that folder");
        self.continued = Some(input_of(database, summary)?.ok_or_else(missing)?);
        Ok(())
    }

    /// Reads what earlier runs left of this input: the `library` that `theory` was read from, or else problem files.
    pub fn open(self, theory: &Theory, library: Option<&Path>) -> Result<Store> {
        Store::open(self, theory, library)
    }
}

/// A run without its folder's store would take every proof for unknown, and report none as lost.
fn check_store_is_there(path: &Path, out: &Path, last: Option<&Summary>) -> Result<()> {
    let state = match path.metadata() {
        Ok(file) if file.len() > 0 => return Ok(()),
        Ok(_) => "is empty",
        Err(_) => "is missing",
    };
    if !folder::has_proof_files(out) {
        return Ok(());
    }
    let last_store =
        last.map(|it| it.store.clone()).filter(|it| it.is_file() && *it != real_path(path));
    Err(StoreError::Missing { path: path.to_owned(), state, proofs: out.join(PROOFS), last_store })
}

/// Locks a store, under whatever name it is reached.
pub(crate) fn lock_store(path: &Path) -> Result<(Lock, FileLock)> {
    let lock = Lock::take(&real_path(path).with_added_extension("lock"), path)?;
    if let Some(file_lock) = FileLock::take(path)? {
        return Ok((lock, file_lock));
    }
    let writer = Database::read(path).and_then(|it| it.state(ALL_INPUTS, WRITER)).ok().flatten();
    let holder =
        writer.map_or("it is just starting".into(), |it| String::from_utf8_lossy(&it).into());
    Err(StoreError::Locked { path: path.to_owned(), holder })
}

/// The path without symbolic links, even if it is a link to a file that does not exist yet.
fn real_path(path: &Path) -> PathBuf {
    let followed = std::iter::successors(Some(path.to_owned()), |path| {
        Some(path.with_file_name("").join(fs::read_link(path).ok()?))
    });
    let path = followed.take(40).last().unwrap_or_default();
    path.canonicalize().unwrap_or(path)
}
