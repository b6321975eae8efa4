//! Which unproved theorems a proof rests on.
//!
//! A library's theorem is a premise whether or not it is proved. A proof that uses an unproved or disproved one,
//! directly or through other proofs, shows its goal only if that theorem is true.

use premisa_proof::Verdict;
use premisa_tptp::{ProblemId, Theory, UnitId};
use rustc_hash::FxHashMap;

use super::ProofStore;

/// How many unproved theorems are named for one proof. Late in a library, a proof can rest on thousands.
pub(crate) const NAMED_OPEN_THEOREMS: usize = 8;

/// For each claim of the library, the unproved theorems that using it brings in: itself, or those under its proof.
pub(super) type OpenTheorems = FxHashMap<UnitId, Vec<ProblemId>>;

impl ProofStore {
    /// Up to 8 of the library's theorems without a proof that `verdict` rests on, the nearest first. A theorem that
    /// follows only from an inconsistent set counts as unproved.
    pub fn open_theorems_under(&self, theory: &Theory, verdict: &Verdict) -> Vec<ProblemId> {
        nearest(theory, self.open_theorems(theory), verdict.premise_units())
    }

    /// Whether a premise is a theorem without a proof, or one whose proof rests on such a theorem.
    pub fn is_or_rests_on_open(&self, theory: &Theory, premise: UnitId) -> bool {
        self.open_theorems(theory).get(&premise).is_some_and(|open| !open.is_empty())
    }

    fn open_theorems(&self, theory: &Theory) -> &OpenTheorems {
        self.open_theorems.get_or_init(|| self.find_open_theorems(theory))
    }

    fn find_open_theorems(&self, theory: &Theory) -> OpenTheorems {
        let mut open_theorems = OpenTheorems::default();
        for problem in theory.library_goals() {
            let goal = theory.goals(problem)[0];
            if theory.unit(goal).role.is_claim() {
                let open = match self.verdict(problem).filter(|it| it.is_learnable()) {
                    Some(verdict) => nearest(theory, &open_theorems, verdict.premise_units()),
                    None => vec![problem],
                };
                open_theorems.insert(goal, open);
            }
        }
        open_theorems
    }
}

fn nearest(theory: &Theory, open_theorems: &OpenTheorems, premises: &[UnitId]) -> Vec<ProblemId> {
    let lists: Vec<_> =
        premises.iter().filter_map(|it| Some((it, open_theorems.get(it)?))).collect();
    let direct = lists.iter().filter(|&&(&premise, list)| {
        list.first().is_some_and(|&it| theory.claim(it) == Some(premise))
    });
    let mut nearest = Vec::new();
    for &theorem in direct.chain(&lists).flat_map(|it| it.1) {
        if nearest.len() < NAMED_OPEN_THEOREMS && !nearest.contains(&theorem) {
            nearest.push(theorem);
        }
    }
    nearest
}
