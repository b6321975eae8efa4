//! Commits verdicts, before anyone hears of them.

use premisa_proof::{Verdict, goal_hash};
use premisa_tptp::{ProblemId, Theory};

use super::records::{Change, Credit, Origin, to_bytes, to_json};
use super::{Ledger, LedgerError};

impl Ledger {
    /// The best verdict so far. That of a library's goal has released its steps once they are in the output folder.
    pub fn verdict(&self, problem: ProblemId) -> Option<&Verdict> {
        self.entries[*self.by_problem.get(&problem)?].verdict.as_ref()
    }

    /// Keeps a verdict, unless the problem has one that is as good. When this returns, the verdict is committed and
    /// its proof file is whole.
    pub fn settle(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        verdict: &Verdict,
        credit: &Credit,
    ) -> Result<(), LedgerError> {
        let index = self.place(problem);
        let entry = &mut self.entries[index];
        if entry.verdict.as_ref().is_some_and(|known| !verdict.is_better_than(known)) {
            return Ok(());
        }
        let (prover, strategy) = (credit.prover.clone(), credit.strategy.clone());
        let origin = match entry.record.origin.clone() {
            Some(origin) if entry.record.result.status.is_proof() => {
                Origin { prover, strategy, ..origin }
            }
            _ => Origin { run: self.run, first: credit.clone(), prover, strategy },
        };
        // A proof from other premises may outlive this one, or serve the goal's earlier twin, so it stays.
        let is_superseded = entry.verdict.as_ref().is_some_and(|known| {
            verdict.premises().iter().all(|premise| known.premises().contains(premise))
        });
        let mut settled = entry.clone();
        if verdict.status().is_proof() && !verdict.is_clash() && !entry.record.has_real_proof() {
            settled.record.result.change.get_or_insert(Change::New);
        }
        settled.accept(theory, verdict.clone(), origin.clone());
        if let Some(store) = &mut self.store {
            let stored = to_bytes(&verdict.to_stored(theory, problem));
            store.write(|batch| {
                let (replaced, goal) =
                    (entry.proof.filter(|_| is_superseded), goal_hash(theory, problem));
                settled.proof =
                    Some(batch.put_proof(replaced, &goal.0, &to_json(&origin), &stored)?);
                batch.put_run(self.run, None)?;
                batch.put_problem(&settled.row(self.run, index))
            })?;
        }
        *entry = settled;
        self.show_proof(theory, index)
    }

    /// Makes the entry's proof file say what its verdict says.
    pub(super) fn show_proof(&mut self, theory: &Theory, index: usize) -> Result<(), LedgerError> {
        let entry = &mut self.entries[index];
        if let (Some(folder), Some(problem), Some(verdict)) =
            (&mut self.folder, entry.problem, &mut entry.verdict)
            && verdict.status().is_proof()
        {
            let result = &mut entry.record.result;
            let file = result.proof.take().unwrap_or_else(|| {
                folder.name_proof(&result.problem, theory.is_in_library(problem))
            });
            folder.write_proof(&file, &verdict.render(theory, problem))?;
            result.proof = Some(file);
            // A library's derivations are needed only in their files, and would make a long run grow.
            if theory.is_in_library(problem) {
                verdict.release_steps();
            }
            self.unsaved.entries.push(index);
        }
        Ok(())
    }
}
