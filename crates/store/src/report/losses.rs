//! Counts the proofs that are missing, which is what `--fail-on-lost` asks.
//!
//! A proof is missing if its problem once had one and has none now, or if its problem has left the input. It stays
//! missing from run to run, until there is a proof again or the user accepts the loss.

use premisa_tptp::Theory;
use rustc_hash::{FxHashMap, FxHashSet};

use super::RunReport;
use crate::formula_index::FormulaIndex;
use crate::input::{Run, is_gone};
use crate::summary::{SHOWN, Summary};

/// How many removed theorems the summary names.
const NAMED_REMOVALS: usize = 100;

impl RunReport {
    /// Fills in the summary's counts of removed and missing proofs.
    pub(super) fn count_losses(
        &mut self,
        theory: &Theory,
        formulas: &mut FormulaIndex,
        run: Run,
        summary: &mut Summary,
    ) {
        let accepts = self.accepts_losses && summary.facts.has_ended_in_order();
        let mut missing = self.review_entries(accepts);
        missing.extend(self.review_absent(theory, formulas, run, accepts, summary));
        summary.missing = missing.len();
        summary.missing_names = missing.into_iter().take(SHOWN).collect();
    }

    /// The names of this run's problems whose proofs are missing, listed or not.
    fn review_entries(&mut self, accepts: bool) -> Vec<String> {
        let mut missing = Vec::new();
        for (place, entry) in self.entries.iter_mut().enumerate() {
            let record = &mut entry.record;
            if record.is_missing() && accepts {
                record.is_loss_accepted = true;
                self.uncommitted.push(place);
            } else if record.is_missing() {
                missing.push(record.result.problem.clone());
            }
            // An unlisted problem's record is otherwise left for the next run that lists it.
            if !entry.is_listed
                && let Some(past) = self.history.place_of(&entry.key, &entry.identity)
            {
                let is_accepted = &mut self.history.problems[past].record.is_loss_accepted;
                if std::mem::replace(is_accepted, record.is_loss_accepted)
                    != record.is_loss_accepted
                {
                    self.history.revised.push(past);
                }
            }
        }
        missing
    }

    /// Goes through the problems that earlier runs listed and this one does not have. Some were renamed, some are only
    /// left out, and some have left the input. Returns the names of those whose proofs are missing.
    fn review_absent(
        &mut self,
        theory: &Theory,
        formulas: &mut FormulaIndex,
        run: Run,
        accepts: bool,
        summary: &mut Summary,
    ) -> Vec<String> {
        let mut is_listed = FxHashMap::<_, bool>::default();
        for entry in &self.entries {
            *is_listed.entry(entry.identity).or_default() |= entry.is_listed;
        }
        let proved = self.entries.iter().filter(|it| it.record.has_real_proof());
        let proofs_in_use: FxHashSet<_> = proved.filter_map(|it| it.proof).collect();
        let (mut missing, mut seen) = (Vec::new(), FxHashSet::default());
        for (place, past) in self.history.problems.iter_mut().enumerate().rev() {
            let (record, successor) = (&mut past.record, is_listed.get(&past.identity));
            if self.by_key.contains_key(&past.key) || successor == Some(&false) {
                continue;
            }
            let before = (record.is_gone, record.is_loss_accepted);
            let has_left = successor.is_some()
                || match self.is_library {
                    true => formulas.named(theory, &record.result.problem).is_empty(),
                    false => is_gone(record.result.problem.as_ref()),
                };
            let is_renamed = successor.is_some()
                || has_left && past.proof.is_some_and(|it| proofs_in_use.contains(&it));
            // Several records of one identity are the same goal under its successive names.
            let counts = !is_renamed && seen.insert(past.identity);
            let is_removed = counts && has_left && record.has_real_proof();
            if is_removed && !record.is_gone {
                summary.removed += 1;
                if summary.removed <= NAMED_REMOVALS {
                    summary.removed_names.push(record.result.problem.clone());
                }
            }
            let is_missing =
                counts && (is_removed && !record.is_loss_accepted || record.is_missing());
            if is_missing && !accepts {
                missing.push(record.result.problem.clone());
            }
            record.is_loss_accepted |= is_missing && accepts;
            if summary.facts.is_final() {
                record.is_gone = has_left;
                record.is_loss_accepted |= is_renamed;
            }
            if summary.facts.has_searched()
                && before.0
                && has_left
                && !is_missing
                && past.run < run.oldest_kept
            {
                self.history.expired.push(place);
            } else if before != (record.is_gone, record.is_loss_accepted) {
                self.history.revised.push(place);
            }
        }
        missing.reverse();
        missing
    }
}
