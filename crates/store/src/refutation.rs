//! Records that a stored proof has been shown wrong, by `premisa verify` or during a run.
//!
//! Nothing is deleted. From then on no command takes the proof for one, and the next run tries its problem again.

use std::path::Path;

use premisa_proof::{StoredVerdict, goal_hash};
use premisa_tptp::{ContentHash, FormulaId, ProblemId, Theory};
use serde::{Deserialize, Serialize};

use crate::consistency::is_subset;
use crate::database::{Database, FORMAT_VERSION, to_json};
use crate::error::Result;
use crate::location::lock_store;
use crate::lock::{FileLock, Lock};

/// Why a proof is wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refutation {
    /// The cause, for the user.
    pub cause: String,
    /// Whether the goal does not follow from the proof's premises. Then no proof from them or from some of them is
    /// accepted again. Otherwise only this derivation is wrong.
    pub premises_are_insufficient: bool,
}

/// A refutation with the proof that it is of.
pub(crate) struct RefutedProof {
    pub goal: ContentHash,
    pub premises: Vec<ContentHash>,
    /// A wrong derivation may be stored more than once, but not under a higher number than this.
    pub newest: i64,
    pub refutation: Refutation,
}

impl RefutedProof {
    /// Marks the stored proofs that the refutation covers. Returns whether there are any.
    pub fn write(&self, database: &Database) -> Result<bool> {
        let (query, mut is_stored) = ("SELECT id, verdict FROM proofs WHERE goal = ?", false);
        for (id, bytes) in database.rows::<(i64, Vec<u8>)>(query, [self.goal.0])? {
            let stored: StoredVerdict = database.decode_bytes(&bytes)?;
            let is_copy = id <= self.newest && stored.premises().len() == self.premises.len();
            if stored.is_proof()
                && is_subset(stored.premises(), &self.premises)
                && (is_copy || self.refutation.premises_are_insufficient && !stored.is_refutation())
            {
                database.execute(
                    "REPLACE INTO refutations VALUES (?, ?)",
                    (id, to_json(&self.refutation)),
                )?;
                is_stored = true;
            }
        }
        Ok(is_stored)
    }
}

/// A store that is open for recording refutations. A run may be writing it at the same time.
pub struct Refutations {
    database: Database,
    _locks: Option<(Lock, FileLock)>,
}

impl Refutations {
    /// Opens the store at `path`. A run that is writing it waits until [`Refutations::commit`].
    pub fn open(path: &Path) -> Result<Self> {
        // An older store is migrated, which must not happen under a run of an older premisa.
        let is_old = Database::stored_format(path)? < FORMAT_VERSION;
        let locks = is_old.then(|| lock_store(path)).transpose()?;
        Ok(Self { database: Database::open(path)?, _locks: locks })
    }

    /// Refutes the stored proofs of `problem` from `premises`. Returns whether there was one.
    pub fn record(
        &self,
        theory: &Theory,
        problem: ProblemId,
        premises: &[FormulaId],
        refutation: &Refutation,
    ) -> Result<bool> {
        let premises = premises.iter().map(|&it| theory.content_hash(it)).collect();
        let (goal, refutation) = (goal_hash(theory, problem), refutation.clone());
        RefutedProof { goal, premises, newest: i64::MAX, refutation }.write(&self.database)
    }

    /// Writes what has been recorded.
    pub fn commit(mut self) -> Result<()> {
        self.database.commit()
    }
}
