//! Keeps refuted theorems out of the premises.
//!
//! A refutation holds only while it rests on no open theorem, and its premises are not known to contradict each other.
//! While it holds, its theorem is no premise, and the proofs that use that theorem are invalidated.

use premisa_proof::Verdict;
use premisa_tptp::{ProblemId, Theory};

use super::{Implied, ProofStore};

impl ProofStore {
    /// Why a verdict cannot hold, as far as that depends on which theorems are refuted or open.
    pub(super) fn refutation_objection(
        &self,
        theory: &Theory,
        verdict: &Verdict,
    ) -> Option<String> {
        if let Some(unit) = theory.refuted_units().find(|it| verdict.premise_units().contains(it)) {
            return Some(format!("the premise {} {IS_REFUTED}", theory.name(unit)));
        }
        verdict.is_refutation().then_some(())?;
        let open = *self.open_theorems_under(theory, verdict).first()?;
        Some(format!("its refutation rests on the open theorem {}", theory.problem_name(open)))
    }

    /// The next problem that has gained or lost a refutation, or whose refutation is in doubt.
    pub(crate) fn next_unreviewed(&mut self) -> Option<ProblemId> {
        self.unreviewed.pop_first()
    }

    /// Has every refutation reviewed again.
    pub(crate) fn doubt_refutations(&mut self, theory: &Theory) {
        if theory.refuted_units().next().is_some() {
            let refuted = self.held.iter().filter(|(_, held)| held.verdict.is_refutation());
            self.unreviewed.extend(refuted.map(|(&problem, _)| problem));
        }
    }

    /// Brings back the proofs that use a theorem which is a premise again, and takes away the disproofs that may have
    /// been found without it. Returns their problems, each with the cause.
    pub(crate) fn readmit(
        &mut self,
        theory: &Theory,
        theorem: ProblemId,
    ) -> Vec<(ProblemId, String)> {
        for goal in theory.goal_formulas(theorem) {
            let users = self.invalidated_by_premise.remove(&theory.content_hash(goal));
            let users = users.into_iter().flatten();
            self.implied.extend(users.map(|(user, id)| (user, Implied::Stored(id))));
        }
        self.invalidate(theory, |problem, held| {
            (problem > theorem && !held.verdict.status().has_derivation())
                .then(|| format!("{} is a premise again", theory.problem_name(theorem)))
        })
    }
}

/// Follows the name of a premise, in the cause of a loss.
pub(super) const IS_REFUTED: &str = "has been refuted";
