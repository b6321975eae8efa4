//! The run in which each formula first appeared, and which formulas no run has tried to refute.

use premisa_tptp::{ContentHash, FormulaId, Theory};
use rustc_hash::FxHashSet;

use super::Ledger;
use super::records::to_bytes;

const AGES: &str = "ledger/ages";
const UNCHECKED: &str = "ledger/unchecked";

#[derive(Default)]
pub(super) struct Ages {
    /// The first run of each formula of the last run's input, sorted.
    kept: Vec<(ContentHash, u32)>,
    /// The same for today's input, once it has been compared.
    today: Option<Vec<(ContentHash, u32)>>,
    unchecked: FxHashSet<ContentHash>,
}

/// The formulas that no run has yet tried to refute.
#[derive(Default)]
pub struct Unchecked {
    /// Those that are as old as any in the library.
    pub original: Vec<FormulaId>,
    /// Those that have been added or changed since.
    pub later: Vec<FormulaId>,
}

impl Ages {
    pub fn read(ledger: &Ledger) -> postcard::Result<Self> {
        let unchecked = ledger.list(UNCHECKED)?.into_iter().collect();
        Ok(Self { kept: ledger.list(AGES)?, today: None, unchecked })
    }

    pub fn first_run(&self, hash: ContentHash) -> Option<u32> {
        Some(self.kept[self.kept.binary_search_by_key(&hash, |&(known, _)| known).ok()?].1)
    }
}

impl Ledger {
    /// The formulas that have not been [checked](Ledger::note_checked).
    pub fn unchecked_formulas(&mut self, theory: &Theory) -> Unchecked {
        let (books, mut unchecked) = (&mut self.ages, Unchecked::default());
        if self.store.is_none() {
            return unchecked;
        }
        let age = |hash| (hash, books.first_run(hash).unwrap_or(self.run));
        let mut ages: Vec<_> = theory.formulas().map(|it| age(theory.content_hash(it))).collect();
        let oldest = ages.iter().map(|&(_, run)| run).min();
        let waiting = std::mem::take(&mut books.unchecked);
        for (formula, &(hash, run)) in theory.formulas().zip(&ages) {
            if run == self.run || waiting.contains(&hash) {
                let Unchecked { original, later } = &mut unchecked;
                if Some(run) == oldest { original } else { later }.push(formula);
                books.unchecked.insert(hash);
            }
        }
        ages.sort_unstable();
        books.today = Some(ages);
        unchecked
    }

    /// Notes that refuting a formula has been tried.
    pub fn note_checked(&mut self, theory: &Theory, formula: FormulaId) {
        self.ages.unchecked.remove(&theory.content_hash(formula));
    }

    /// Keeps the formulas' ages, and which of them are left for the next run to check. Only the first are kept before
    /// the run `is_final`, so that a change which is rechecked and undone leaves no trace.
    pub(super) fn keep_ages(&mut self, is_final: bool) {
        let is_due = is_final || !self.blobs.contains_key(AGES);
        if let Some(ages) = self.ages.today.as_ref().filter(|_| is_due) {
            let ages = to_bytes(ages);
            let mut unchecked = Vec::from_iter(self.ages.unchecked.iter().copied());
            unchecked.sort_unstable();
            self.set_blob(AGES, &ages);
            self.set_blob(UNCHECKED, &to_bytes(&unchecked));
        }
    }
}
