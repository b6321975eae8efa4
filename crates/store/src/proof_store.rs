//! The proof store: the best verdict of each problem, and the proofs of earlier runs.
//!
//! A stored proof is known by the content of its goal and its premises. It is never taken on trust from an earlier run:
//! it counts only once it has been bound to today's formulas. One that cannot be bound is invalidated, and stays in the
//! store as a hint and in case the change is undone.

mod cause;
mod dependencies;
mod other_store;
mod refuted;
mod stored;
mod withdrawal;

use std::cell::OnceCell;
use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::sync::Arc;

use premisa_proof::{Verdict, goal_hash};
use premisa_tptp::{ContentHash, FormulaId, KnownProof, ProblemId, Theory};
use rustc_hash::FxHashMap;

pub(crate) use self::dependencies::NAMED_OPEN_THEOREMS;
use self::dependencies::OpenTheorems;
pub use self::other_store::{Offers, OtherStore};
pub(crate) use self::stored::StoredProof;
use self::withdrawal::Withdrawals;
pub(crate) use self::withdrawal::{hashes, withdrawn_conjecture};
use crate::database::Database;
use crate::error::Result;
use crate::formula_index::FormulaIndex;
use crate::records::{Credit, Origin};

/// How many stored proofs of one goal are tried, and how many problems a new proof is tried on. Thousands of problem
/// files may share a goal such as `$false`.
const CANDIDATES: usize = 64;

/// The verdicts that hold for today's problems.
#[derive(Default)]
pub struct ProofStore {
    held: FxHashMap<ProblemId, Held>,
    pub(crate) formulas: FormulaIndex,
    /// The problems without a proof of their goal, by that goal.
    open_by_goal: FxHashMap<ContentHash, Vec<ProblemId>>,
    /// Invalidated proofs by their premises, since one may hold again when a conjecture that it uses is proved.
    invalidated_by_premise: FxHashMap<ContentHash, Vec<(ProblemId, i64)>>,
    /// Proofs that may solve a problem for which they were not found.
    implied: VecDeque<(ProblemId, Implied)>,
    withdrawals: Withdrawals,
    /// The problems whose refutations have come, gone or fallen into doubt since the theory was last told.
    unreviewed: BTreeSet<ProblemId>,
    open_theorems: OnceCell<OpenTheorems>,
    /// The number of the newest proof, and that of the newest that an earlier run stored.
    last_id: i64,
    last_earlier_id: i64,
    uncommitted: Vec<Arc<StoredProof>>,
    /// Proofs of this run that a proof from some of the same premises has replaced.
    superseded: Vec<i64>,
    /// Proofs that were unused and hold again.
    revived: Vec<i64>,
}

/// A verdict with the stored proof that it comes from.
pub(crate) struct Held {
    pub id: i64,
    pub verdict: Verdict,
    pub origin: Origin,
}

enum Implied {
    New(Arc<StoredProof>),
    Stored(i64),
}

/// What the store has for a problem beside a verdict.
#[derive(Default)]
pub(crate) struct Recheck {
    /// The first guess for a repair.
    pub hint: Vec<FormulaId>,
    /// Why the problem's last proof no longer holds.
    pub cause: Option<String>,
    /// If the problem's last verdict was wrong and not just outdated: the cause, and its premises.
    pub fault: Option<(String, Vec<ContentHash>)>,
}

impl ProofStore {
    pub(crate) fn read(database: &Database) -> Result<Self> {
        let query = "SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = 'proofs'";
        let last_id = database.value(query, [])?;
        Ok(Self { last_id, last_earlier_id: last_id, ..Self::default() })
    }

    /// The best verdict so far. That of a library's goal has released its steps once they are in the output folder.
    pub fn verdict(&self, problem: ProblemId) -> Option<&Verdict> {
        Some(&self.held.get(&problem)?.verdict)
    }

    /// How the problem's verdict was found, with the prover and the strategy of the derivation that is kept.
    pub fn credit(&self, problem: ProblemId) -> Option<Credit> {
        let Origin { first, prover, strategy, .. } = self.held(problem)?.origin.clone();
        Some(Credit { prover, strategy, ..first })
    }

    pub(crate) fn held(&self, problem: ProblemId) -> Option<&Held> {
        self.held.get(&problem)
    }

    pub(crate) fn release_steps(&mut self, problem: ProblemId) {
        self.held.entry(problem).and_modify(|held| held.verdict.release_steps());
    }

    /// Binds the stored proofs that may bear on a problem to today's input, and keeps the best verdict. `own` is the
    /// problem's last proof, and `former_names` are the names that its premises had.
    pub(crate) fn recheck(
        &mut self,
        database: Option<&Database>,
        theory: &Theory,
        problem: ProblemId,
        own: Option<i64>,
        former_names: &[String],
    ) -> Result<Recheck> {
        let (goal, mut recheck) = (goal_hash(theory, problem), Recheck::default());
        let own_proof = own.map(|id| self.load(database, id)).transpose()?.flatten();
        if let Some(proof) = &own_proof
            && !self.offer(theory, problem, proof)
        {
            let cause = (proof.fault(theory, problem, &mut self.formulas))
                .or_else(|| proof.misreading(theory, problem, former_names, &mut self.formulas));
            // A later disproof, or a proof from contradictory premises, is not the proof that was lost.
            let is_lost_proof =
                proof.verdict.proves_goal() && proof.verdict.premises().len() == former_names.len();
            let outdated =
                || proof.cause_of_loss(theory, problem, former_names, &mut self.formulas);
            recheck.cause = is_lost_proof.then(|| cause.clone().unwrap_or_else(outdated));
            recheck.fault = cause.map(|cause| (cause, proof.verdict.premises().to_vec()));
            recheck.hint = self.formulas.hint(theory, problem, &proof.verdict, former_names);
            for &premise in proof.verdict.premises() {
                self.invalidated_by_premise.entry(premise).or_default().push((problem, proof.id));
            }
        }
        if let Some(database) = database {
            let is_proved = self.is_proved(problem);
            for proof in
                StoredProof::of_goal(database, goal, if is_proved { 0 } else { CANDIDATES })?
            {
                if let Some(refutation) = &proof.refutation {
                    self.withdrawals.note(goal, proof.verdict.premises(), refutation);
                }
                let holds = Some(proof.id) == own || self.offer(theory, problem, &proof);
                if !holds && proof.is_unused && recheck.hint.is_empty() {
                    recheck.hint = self.formulas.hint(theory, problem, &proof.verdict, &[]);
                }
            }
        }
        let fresh: Vec<_> = self.uncommitted.iter().filter(|it| it.goal == goal).cloned().collect();
        for proof in fresh {
            self.offer(theory, problem, &proof);
        }
        if !self.is_proved(problem) {
            self.open_by_goal.entry(goal).or_default().push(problem);
        }
        if self.held.contains_key(&problem) {
            recheck.hint.clear();
        }
        Ok(recheck)
    }

    fn is_proved(&self, problem: ProblemId) -> bool {
        self.verdict(problem).is_some_and(Verdict::is_learnable)
    }

    /// Whether `verdict` would replace the problem's own.
    pub(crate) fn is_improved_by(&self, problem: ProblemId, verdict: &Verdict) -> bool {
        self.verdict(problem).is_none_or(|known| verdict.is_better_than(known))
    }

    /// Takes a stored proof for a problem if it is an improvement. Returns whether it holds at all.
    fn offer(&mut self, theory: &Theory, problem: ProblemId, proof: &StoredProof) -> bool {
        let Some(verdict) = proof.bind(theory, problem, &mut self.formulas) else { return false };
        if self.withdrawals.is_pending(proof.id)
            || self.objection(theory, problem, &verdict).is_some()
        {
            return false;
        }
        if self.is_improved_by(problem, &verdict) {
            self.revived.extend(proof.is_unused.then_some(proof.id));
            self.hold(
                theory,
                problem,
                Held { id: proof.id, verdict, origin: proof.origin.clone() },
            );
        }
        true
    }

    fn hold(&mut self, theory: &Theory, problem: ProblemId, held: Held) {
        if let Some(claim) = theory.claim(problem).filter(|_| held.verdict.is_learnable()) {
            self.open_theorems.take();
            self.withdrawals.conjectures.remove(&claim);
            let hash = theory.content_hash(theory.unit(claim).formula);
            let users = self.invalidated_by_premise.remove(&hash).into_iter().flatten();
            self.implied.extend(users.map(|(user, id)| (user, Implied::Stored(id))));
        }
        if held.verdict.is_refutation() || self.verdict(problem).is_some_and(Verdict::is_refutation)
        {
            self.unreviewed.insert(problem);
        }
        self.held.insert(problem, held);
    }

    /// Makes a new verdict the problem's own.
    pub(crate) fn insert(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        verdict: &Verdict,
        origin: Origin,
    ) {
        // A proof from other premises may outlive the new one, or serve an earlier statement of the goal, so it stays.
        let superseded = self.held.get(&problem).filter(|known| {
            let known_premises = known.verdict.premises();
            known.id > self.last_earlier_id
                && verdict.premises().iter().all(|it| known_premises.contains(it))
        });
        self.superseded.extend(superseded.map(|known| known.id));
        self.last_id += 1;
        let proof =
            Arc::new(StoredProof::new(self.last_id, theory, problem, verdict, origin.clone()));
        self.hold(theory, problem, Held { id: proof.id, verdict: verdict.clone(), origin });
        if let Some(mut open) = self.open_by_goal.remove(&proof.goal) {
            open.retain(|&other| !self.is_proved(other));
            let others = open.iter().filter(|&&other| other != problem).take(CANDIDATES);
            self.implied.extend(others.map(|&other| (other, Implied::New(proof.clone()))));
            self.open_by_goal.insert(proof.goal, open);
        }
        self.uncommitted.push(proof);
    }

    /// A problem that has just got a verdict from a proof that was not found for it.
    pub(crate) fn next_implied(
        &mut self,
        database: Option<&Database>,
        theory: &Theory,
    ) -> Result<Option<ProblemId>> {
        while let Some((problem, implied)) = self.implied.pop_front() {
            let proof = match implied {
                _ if self.is_proved(problem) => None,
                Implied::New(proof) => Some(proof),
                Implied::Stored(id) => self.load(database, id)?,
            };
            let Some(proof) = proof else { continue };
            let before = self.held(problem).map(|it| it.id);
            self.offer(theory, problem, &proof);
            if self.held(problem).map(|it| it.id) != before {
                return Ok(Some(problem));
            }
        }
        Ok(None)
    }

    pub(crate) fn load(
        &self,
        database: Option<&Database>,
        id: i64,
    ) -> Result<Option<Arc<StoredProof>>> {
        if let Some(proof) = self.uncommitted.iter().find(|it| it.id == id) {
            return Ok(Some(proof.clone()));
        }
        Ok(database.map(|it| StoredProof::read(it, id)).transpose()?.flatten().map(Arc::new))
    }

    pub(crate) fn has_uncommitted(&self) -> bool {
        !self.uncommitted.is_empty()
    }

    pub(crate) fn write(&self, database: &Database) -> Result<()> {
        self.uncommitted.iter().try_for_each(|proof| proof.write(database))?;
        self.withdrawals.write(database)?;
        for id in &self.revived {
            database.execute("DELETE FROM unused_proofs WHERE proof = ?", [id])?;
        }
        let statement =
            "DELETE FROM proofs WHERE id = ? AND id NOT IN (SELECT proof FROM refutations)";
        self.superseded.iter().try_for_each(|id| database.execute(statement, [id]))
    }

    pub(crate) fn note_committed(&mut self) {
        (self.uncommitted, self.revived, self.superseded) = Default::default();
        self.withdrawals.note_committed();
    }
}

/// The proofs in the store at `path` that hold for the problems of `theory`, for a learner. The store is only read.
/// As in a run, each proved conjecture of a library is admitted as a premise of later goals.
pub fn stored_proofs(path: &Path, theory: &mut Theory) -> Result<Vec<KnownProof>> {
    let (database, mut formulas) = (Database::copy(path)?, FormulaIndex::default());
    let mut proofs = Vec::new();
    for problem in theory.problems() {
        for proof in StoredProof::of_goal(&database, goal_hash(theory, problem), CANDIDATES)? {
            let verdict = proof.bind(theory, problem, &mut formulas);
            let Some(verdict) = verdict.filter(Verdict::is_learnable) else { continue };
            let known = |goal| KnownProof { goal, premises: verdict.premises().to_vec() };
            proofs.extend(theory.goal_formulas(problem).map(known));
            theory.admit(problem);
        }
    }
    Ok(proofs)
}
