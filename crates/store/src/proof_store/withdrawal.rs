//! Withdraws proofs that have been shown wrong, and keeps them from coming back.

use premisa_proof::{Verdict, goal_hash};
use premisa_tptp::{ContentHash, ProblemId, Theory, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Held, ProofStore};
use crate::consistency::is_subset;
use crate::database::Database;
use crate::error::Result;
use crate::refutation::{Refutation, RefutedProof};

#[derive(Default)]
pub(super) struct Withdrawals {
    /// For each goal, sets of premises from which it is known not to follow, with the cause.
    insufficient: FxHashMap<ContentHash, Vec<(Vec<ContentHash>, String)>>,
    /// The conjectures that the theory has admitted, and whose proofs have been withdrawn since.
    pub conjectures: FxHashSet<UnitId>,
    uncommitted: Vec<RefutedProof>,
}

impl Withdrawals {
    /// Notes a refutation, so that no proof that it covers is accepted.
    pub fn note(&mut self, goal: ContentHash, premises: &[ContentHash], refutation: &Refutation) {
        if refutation.premises_are_insufficient {
            let known = self.insufficient.entry(goal).or_default();
            if !known.iter().any(|(larger, _)| is_subset(premises, larger)) {
                known.push((premises.to_vec(), refutation.cause.clone()));
            }
        }
    }

    /// Whether the proof with this number is one that this run has withdrawn and not yet committed as such.
    pub fn is_pending(&self, id: i64) -> bool {
        self.uncommitted.iter().any(|it| it.newest == id)
    }

    pub fn write(&self, database: &Database) -> Result<()> {
        self.uncommitted.iter().try_for_each(|refuted| refuted.write(database).map(drop))
    }

    pub fn note_committed(&mut self) {
        self.uncommitted.clear();
    }
}

impl ProofStore {
    /// Why a proof from the premises of `verdict` cannot be accepted, if that is so.
    pub(crate) fn objection(
        &self,
        theory: &Theory,
        problem: ProblemId,
        verdict: &Verdict,
    ) -> Option<String> {
        let Withdrawals { insufficient, conjectures, .. } = &self.withdrawals;
        if let Some(&conjecture) =
            verdict.premise_units().iter().find(|it| conjectures.contains(it))
        {
            return Some(withdrawn_conjecture(theory.name(conjecture)));
        }
        if let Some(cause) = self.refutation_objection(theory, verdict) {
            return Some(cause);
        }
        if insufficient.is_empty() || !verdict.status().is_proof() {
            return None;
        }
        let (known, premises) =
            (insufficient.get(&goal_hash(theory, problem))?, hashes(theory, verdict));
        known.iter().find(|(refuted, _)| is_subset(&premises, refuted)).map(|it| it.1.clone())
    }

    /// Takes away a problem's proof, and the verdicts that depend on it: those of problems that share it, and those
    /// that use its goal as a conjecture. Returns these problems, each with the cause.
    pub(crate) fn withdraw(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        refutation: &Refutation,
    ) -> Vec<(ProblemId, String)> {
        let Some(held) = self.held.get(&problem) else { return Vec::new() };
        let (id, goal, premises) =
            (held.id, goal_hash(theory, problem), hashes(theory, &held.verdict));
        self.withdrawals.note(goal, &premises, refutation);
        self.withdrawals.uncommitted.push(RefutedProof {
            goal,
            premises,
            newest: id,
            refutation: refutation.clone(),
        });
        self.invalidate(theory, |_, held| (held.id == id).then(|| refutation.cause.clone()))
    }

    /// Takes away the verdicts for which `fault` gives a cause, and all that no longer hold. Returns their problems,
    /// each with the cause.
    pub(crate) fn invalidate(
        &mut self,
        theory: &Theory,
        fault: impl Fn(ProblemId, &Held) -> Option<String>,
    ) -> Vec<(ProblemId, String)> {
        let mut withdrawn = Vec::new();
        // A conjecture comes before the problems that use it.
        for other in theory.problems() {
            let Some(held) = self.held.get(&other) else { continue };
            let cause = fault(other, held).or_else(|| self.objection(theory, other, &held.verdict));
            let Some(cause) = cause else { continue };
            self.open_theorems.take();
            self.unreviewed.extend(held.verdict.is_refutation().then_some(other));
            let conjecture = theory.claim(other).filter(|&it| theory.unit(it).role.is_conjecture());
            self.withdrawals.conjectures.extend(conjecture);
            for premise in hashes(theory, &held.verdict) {
                self.invalidated_by_premise.entry(premise).or_default().push((other, held.id));
            }
            self.open_by_goal.entry(goal_hash(theory, other)).or_default().push(other);
            self.held.remove(&other);
            withdrawn.push((other, cause));
        }
        withdrawn
    }
}

pub(crate) fn withdrawn_conjecture(name: &str) -> String {
    format!("it uses the conjecture {name}, whose proof was withdrawn")
}

pub(crate) fn hashes(theory: &Theory, verdict: &Verdict) -> Vec<ContentHash> {
    verdict.premises().iter().map(|&premise| theory.content_hash(premise)).collect()
}
