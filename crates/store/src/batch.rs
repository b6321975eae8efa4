//! The changes that one transaction can make.

use std::path::Path;

use rusqlite::{Connection, Params};

use crate::attempts::{LoggedAttempt, pack};
use crate::error::StoreError;
use crate::store::{Hash, ProblemRow};

type Written = Result<(), StoreError>;

/// An open transaction.
pub struct Batch<'a> {
    pub(crate) connection: &'a Connection,
    pub(crate) path: &'a Path,
}

impl Batch<'_> {
    fn execute(&self, statement: &str, parameters: impl Params) -> Written {
        let result =
            self.connection.prepare_cached(statement).and_then(|mut it| it.execute(parameters));
        result.map(drop).map_err(|error| StoreError::of_sqlite(self.path, error))
    }

    /// Notes that a run has begun, and replaces its summary if one is given.
    pub fn put_run(&self, run: u32, summary: Option<&str>) -> Written {
        self.execute(
            "INSERT INTO runs VALUES (?1, ?2) ON CONFLICT DO UPDATE SET summary = ?2 WHERE ?2 NOT NULL",
            (run, summary),
        )
    }

    /// Adds a proof, or replaces the one numbered `id`. Returns its number.
    pub fn put_proof(
        &self,
        id: Option<i64>,
        goal: &Hash,
        origin: &str,
        verdict: &[u8],
    ) -> Result<i64, StoreError> {
        self.execute("REPLACE INTO proofs VALUES (?, ?, NULL, ?, ?)", (id, goal, origin, verdict))?;
        Ok(self.connection.last_insert_rowid())
    }

    /// Notes the run in which a proof fell, or that it holds again.
    pub fn set_fallen(&self, proof: i64, run: Option<u32>) -> Written {
        self.execute("UPDATE proofs SET fallen_in = ? WHERE id = ?", (run, proof))
    }

    /// Adds a problem, or replaces the one with the same key.
    pub fn put_problem(&self, row: &ProblemRow) -> Written {
        self.execute(
            "INSERT INTO problems VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET
             identity = ?2, run = ?3, position = ?4, proof = ?5, record = ?6, statement = coalesce(?7, statement)",
            (&row.key, row.identity, row.run, row.position, row.proof, &row.record, &row.statement),
        )
    }

    /// Changes a problem's run and record.
    pub fn revise_problem(&self, key: &str, run: u32, record: &str) -> Written {
        self.execute("UPDATE problems SET run = ?, record = ? WHERE key = ?", (run, record, key))
    }

    /// Appends a chunk to the log of attempts.
    pub fn add_attempts(&self, run: u32, attempts: &[LoggedAttempt]) -> Written {
        self.execute("INSERT INTO attempts VALUES (NULL, ?, ?)", (run, pack(attempts)))
    }

    /// Leaves only `kept` in a chunk of the log.
    pub fn thin_attempts(&self, chunk: i64, kept: &[LoggedAttempt]) -> Written {
        match kept {
            [] => self.execute("DELETE FROM attempts WHERE id = ?", [chunk]),
            _ => self.execute("UPDATE attempts SET records = ? WHERE id = ?", (pack(kept), chunk)),
        }
    }

    /// Adds or replaces a blob.
    pub fn put_blob(&self, name: &str, bytes: &[u8]) -> Written {
        self.execute("REPLACE INTO blobs VALUES (?, ?)", (name, bytes))
    }

    /// Deletes the runs before `oldest`, the problems that no later run had, and the proofs that fell before it. A
    /// proof that no problem has any more counts as fallen in `today`, so that its turn comes too.
    pub fn forget_before(&self, oldest: u32, today: u32) -> Written {
        self.execute("DELETE FROM runs WHERE id < ?", [oldest])?;
        self.execute("DELETE FROM problems WHERE run < ?", [oldest])?;
        self.execute("DELETE FROM proofs WHERE fallen_in < ?", [oldest])?;
        self.execute(
            "UPDATE proofs SET fallen_in = ?
             WHERE id NOT IN (SELECT proof FROM problems WHERE proof NOT NULL) AND fallen_in IS NULL",
            [today],
        )
    }
}
