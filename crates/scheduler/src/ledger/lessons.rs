//! Reads the proofs of a store for a learner, with no lock and no change.

use std::path::Path;

use premisa_store::Store;
use premisa_tptp::{KnownProof, Theory};

use super::LedgerError;
use super::recheck::{Directory, candidates};

/// The stored proofs that hold for the problems of `theory`. As in a run, each proved conjecture of a library is
/// admitted as a premise of later goals.
pub fn stored_proofs(path: &Path, theory: &mut Theory) -> Result<Vec<KnownProof>, LedgerError> {
    let (store, mut directory) = (Store::snapshot(path)?, Directory::default());
    let mut proofs = Vec::new();
    for problem in theory.problems() {
        let candidates = candidates(&store, &mut directory, theory, problem, None)?;
        for verdict in candidates.iter().flat_map(|it| &it.verdict).filter(|it| it.is_learnable()) {
            proofs.extend(theory.goals(problem).iter().map(|&goal| KnownProof {
                goal: theory.unit(goal).formula,
                premises: verdict.premises().to_vec(),
            }));
            theory.admit(problem);
        }
    }
    Ok(proofs)
}
