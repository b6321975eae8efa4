//! Records that `premisa verify` has shown a stored proof to be wrong.
//!
//! Nothing is deleted. From then on no command takes the proof for one, and the next run tries its problem again.

use std::path::Path;

use premisa_proof::{StoredVerdict, goal_hash};
use premisa_tptp::{FormulaId, ProblemId, Theory};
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
        let premises: Vec<_> = premises.iter().map(|&it| theory.content_hash(it)).collect();
        let query = "SELECT id, verdict FROM proofs WHERE goal = ?";
        let mut is_stored = false;
        for (id, bytes) in
            self.database.rows::<(i64, Vec<u8>)>(query, [goal_hash(theory, problem).0])?
        {
            let stored: StoredVerdict = self.database.decode_bytes(&bytes)?;
            let find = |hash| theory.formulas().find(|&it| theory.content_hash(it) == hash);
            if is_subset(stored.premises(), &premises)
                && (refutation.premises_are_insufficient || stored.premises().len() == premises.len())
                // A disproof has no premises either, and is not what was refuted.
                && (!stored.premises().is_empty()
                    || stored.bind(theory, problem, find).is_some_and(|it| it.status().is_proof()))
            {
                let statement = "REPLACE INTO refutations VALUES (?, ?)";
                self.database.execute(statement, (id, to_json(refutation)))?;
                is_stored = true;
            }
        }
        Ok(is_stored)
    }

    /// Writes what has been recorded.
    pub fn commit(mut self) -> Result<()> {
        self.database.commit()
    }
}
