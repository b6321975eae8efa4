//! Reads the verdicts of another run's store, for a merge.

use std::path::Path;

use premisa_proof::{Rejection, Verdict, goal_hash};
use premisa_tptp::{ProblemId, Theory};

use super::{CANDIDATES, StoredProof};
use crate::database::Database;
use crate::error::Result;
use crate::formula_index::FormulaIndex;
use crate::records::{Credit, Origin};

/// A copy of a store as it was at one moment. A run may go on writing the original.
pub struct OtherStore {
    database: Database,
    formulas: FormulaIndex,
}

/// What another store has for one problem.
#[derive(Default)]
pub struct Offers {
    /// The verdicts whose goal and premises fit the problem. Their steps have not been checked here.
    pub verdicts: Vec<(Verdict, Credit)>,
    /// Whether it also has a proof that does not match its checksum.
    pub has_damaged: bool,
}

impl OtherStore {
    /// Copies the store at `path`, with no lock and no change.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { database: Database::copy(path)?, formulas: FormulaIndex::default() })
    }

    /// What it has for one of today's problems. Proofs that it knows to be wrong are left out.
    pub fn offers(&mut self, theory: &Theory, problem: ProblemId) -> Result<Offers> {
        let mut offers = Offers::default();
        for proof in StoredProof::of_goal(&self.database, goal_hash(theory, problem), CANDIDATES)? {
            let Some(verdict) = proof.bind(theory, problem, &mut self.formulas) else {
                let recheck = proof.verdict.recheck(theory, problem, self.formulas.finder(theory));
                offers.has_damaged |= recheck == Err(Rejection::Damaged);
                continue;
            };
            let Origin { first, prover, strategy, .. } = proof.origin;
            let credit = Credit { prover, strategy, elapsed_cpu_s: 0.0, ..first };
            offers.verdicts.push((verdict, credit));
        }
        Ok(offers)
    }
}
