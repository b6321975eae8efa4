//! Opens a store, and reads it.

use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, OpenFlags, Params, Row};

use crate::attempts::{LoggedAttempt, unpack};
use crate::batch::Batch;
use crate::error::StoreError;
use crate::schema::{FORMAT_VERSION, format_of, migrate};

/// A hash of content.
pub type Hash = [u8; 16];

/// An open store.
pub struct Store {
    connection: Connection,
    path: PathBuf,
}

/// A proof or a disproof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProofRow {
    /// Never used for another proof.
    pub id: i64,
    /// The run since which it has not held.
    pub fallen_in: Option<u32>,
    /// How it was found.
    pub origin: String,
    /// The proof itself.
    pub verdict: Vec<u8>,
}

/// What the last run that had a problem knew of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProblemRow {
    /// The problem's name, made unique.
    pub key: String,
    /// What stays the same when the problem is renamed.
    pub identity: Hash,
    /// That run.
    pub run: u32,
    /// The problem's place in that run.
    pub position: u32,
    /// Its latest proof, which may have fallen.
    pub proof: Option<i64>,
    /// Its result.
    pub record: String,
    /// Its goal as text. Writing `None` keeps the text that is there.
    pub statement: Option<String>,
}

impl Store {
    /// Opens a store for a run. A missing one is made, and an older one is migrated. A newer or damaged one is
    /// refused before anything is written.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
        let mut store = Self::connect(path, flags)?;
        // Otherwise even closing a refused store would copy its log into it.
        store.ask(|it| it.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true))?;
        let format = format_of(&store.connection, path)?;
        let health: String =
            store.ask(|it| it.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)))?;
        if health != "ok" {
            return Err(store.damaged(health.lines().last().unwrap_or_default()));
        }
        store.ask(|it| {
            it.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
            it.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8000000;",
            )
        })?;
        migrate(&mut store.connection, format)
            .map_err(|error| StoreError::of_sqlite(path, error))?;
        Ok(store)
    }

    /// Opens a store only to read it, as it is at this moment, even while a run goes on writing.
    pub fn snapshot(path: &Path) -> Result<Self, StoreError> {
        let store = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        store.ask(|it| it.execute_batch("BEGIN"))?;
        if format_of(&store.connection, path)? < FORMAT_VERSION {
            let cause = "it is empty or has an older format: run `premisa prove` on it".into();
            return Err(StoreError::Unavailable { path: path.to_owned(), cause });
        }
        Ok(store)
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self, StoreError> {
        // SQLite gives relative names such as `:memory:` and `file:x` a meaning of their own.
        let connection = Connection::open_with_flags(
            Path::new(".").join(path),
            flags | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        );
        let connection = connection.map_err(|error| StoreError::of_sqlite(path, error))?;
        Ok(Self { connection, path: path.to_owned() })
    }

    /// The error for a record of this store that makes no sense.
    pub fn damaged(&self, cause: impl ToString) -> StoreError {
        StoreError::damaged(&self.path, cause)
    }

    fn ask<T>(
        &self,
        ask: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        ask(&self.connection).map_err(|error| StoreError::of_sqlite(&self.path, error))
    }

    fn rows<T>(
        &self,
        query: &str,
        parameters: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, StoreError> {
        self.ask(|it| it.prepare_cached(query)?.query_map(parameters, read)?.collect())
    }

    /// The number and the latest summary of each run, oldest first.
    pub fn runs(&self) -> Result<Vec<(u32, Option<String>)>, StoreError> {
        self.rows("SELECT id, summary FROM runs ORDER BY id", [], |row| row.try_into())
    }

    /// The number of the last run that had a problem, or 0.
    pub fn latest_run_with_problems(&self) -> Result<u32, StoreError> {
        self.ask(|it| {
            it.query_row("SELECT ifnull(max(run), 0) FROM problems", [], |row| row.get(0))
        })
    }

    /// Every problem, without its statement.
    pub fn problems(&self) -> Result<Vec<ProblemRow>, StoreError> {
        let query = "SELECT key, identity, run, position, proof, record, NULL FROM problems";
        self.rows(query, [], problem_row)
    }

    /// The problems that `run` was the last to have, in its order.
    pub fn problems_of(&self, run: u32) -> Result<Vec<ProblemRow>, StoreError> {
        let query = "SELECT key, identity, run, position, proof, record, statement FROM problems WHERE run = ?";
        let mut problems = self.rows(query, [run], problem_row)?;
        problems.sort_unstable_by_key(|problem| problem.position);
        Ok(problems)
    }

    /// A proof, unless it has been pruned.
    pub fn proof(&self, id: i64) -> Result<Option<ProofRow>, StoreError> {
        let query = "SELECT id, fallen_in, origin, verdict FROM proofs WHERE id = ?";
        Ok(self.rows(query, [id], proof_row)?.pop())
    }

    /// The latest `limit` proofs of a goal.
    pub fn proofs_of(&self, goal: &Hash, limit: u32) -> Result<Vec<ProofRow>, StoreError> {
        let query = "SELECT id, fallen_in, origin, verdict FROM proofs WHERE goal = ? ORDER BY id DESC LIMIT ?";
        self.rows(query, (goal, limit), proof_row)
    }

    /// Calls `visit` with the number, the run and the attempts of each chunk of the log, newest first.
    pub fn visit_attempts(
        &self,
        mut visit: impl FnMut(i64, u32, Vec<LoggedAttempt>),
    ) -> Result<(), StoreError> {
        let query = "SELECT id, run, records FROM attempts ORDER BY id DESC";
        let visited = self.rows(query, [], |row| {
            let (chunk, run) = (row.get(0)?, row.get(1)?);
            Ok(unpack(row.get_ref(2)?.as_blob()?).map(|attempts| visit(chunk, run, attempts)))
        })?;
        match visited.contains(&None) {
            true => Err(self.damaged("its attempts cannot be read")),
            false => Ok(()),
        }
    }

    /// Every blob, with its name.
    pub fn blobs(&self) -> Result<Vec<(String, Vec<u8>)>, StoreError> {
        self.rows("SELECT name, bytes FROM blobs", [], |row| row.try_into())
    }

    /// Makes all of `changes`, or none. They are committed when this returns.
    pub fn write<T>(
        &mut self,
        changes: impl FnOnce(&Batch<'_>) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let fault = |error| StoreError::of_sqlite(&self.path, error);
        let transaction = self.connection.transaction().map_err(fault)?;
        let result = changes(&Batch { connection: &transaction, path: &self.path })?;
        transaction.commit().map_err(fault)?;
        Ok(result)
    }
}

fn problem_row(row: &Row<'_>) -> rusqlite::Result<ProblemRow> {
    let (key, identity, run, position, proof, record, statement) = row.try_into()?;
    Ok(ProblemRow { key, identity, run, position, proof, record, statement })
}

fn proof_row(row: &Row<'_>) -> rusqlite::Result<ProofRow> {
    let (id, fallen_in, origin, verdict) = row.try_into()?;
    Ok(ProofRow { id, fallen_in, origin, verdict })
}
