//! Reads the proofs of a store for a learner, with no lock and no change.

use std::path::Path;

use premisa_store::Store;
use premisa_tptp::{Corpus, KnownProof};

use super::LedgerError;
use super::recheck::{Directory, candidates};

/// The stored proofs that hold for the problems of `corpus`. As in a run, each proved conjecture of a library is
/// admitted as a premise of later goals.
pub fn stored_proofs(path: &Path, corpus: &mut Corpus) -> Result<Vec<KnownProof>, LedgerError> {
    let (store, mut directory) = (Store::snapshot(path)?, Directory::default());
    let mut proofs = Vec::new();
    for problem in corpus.problems() {
        let candidates = candidates(&store, &mut directory, corpus, problem, None)?;
        for verdict in candidates.iter().flat_map(|it| &it.verdict).filter(|it| it.is_learnable()) {
            proofs.extend(corpus.goals(problem).iter().map(|&goal| KnownProof {
                goal: corpus.unit(goal).formula,
                premises: verdict.premises().to_vec(),
            }));
            corpus.admit(problem);
        }
    }
    Ok(proofs)
}
