//! Problems that earlier runs listed, and this one does not. Some are only left out, and some have left the library.

use premisa_tptp::Theory;
use rustc_hash::{FxHashMap, FxHashSet};

use super::past::PastProblem;
use super::records::{ProblemRecord, to_json};
use super::{KEPT_RUNS, Ledger};

impl PastProblem {
    /// The revision that keeps it from being forgotten after `today`, if that is near.
    pub(super) fn renewal(&self, today: u32) -> Option<(String, u32, String)> {
        (self.run + KEPT_RUNS <= today).then(|| {
            // Its news would otherwise count as that of the run that it moves to.
            let mut record = self.record.clone();
            record.result.change = None;
            (self.key.clone(), today - KEPT_RUNS + 1, to_json(&record))
        })
    }
}

impl Ledger {
    /// Counts the proved theorems that have left the library, and keeps the axioms that were once named as goals.
    /// After `is_final`, later runs do not count these theorems again.
    pub(super) fn review_absent(&mut self, theory: &Theory, is_final: bool) -> usize {
        if !theory.problems().any(|problem| theory.is_in_library(problem)) {
            return 0;
        }
        let mut is_listed = FxHashMap::<_, bool>::default();
        self.entries
            .iter()
            .for_each(|it| *is_listed.entry(it.identity).or_default() |= it.is_listed);
        let mut removed = FxHashSet::default();
        for past in self.past.problems.iter().filter(|it| !self.by_key.contains_key(&it.key)) {
            let successor = is_listed.get(&past.identity);
            if past.record.is_gone || successor == Some(&false) {
                continue;
            }
            if successor.is_none() {
                if !self.directory.named(theory, &past.record.result.problem).is_empty() {
                    self.unsaved.revised.extend(past.renewal(self.run));
                    continue;
                }
                removed.extend(past.record.has_real_proof().then_some(past.identity));
            }
            if is_final {
                let record = ProblemRecord { is_gone: true, ..past.record.clone() };
                self.unsaved.revised.push((past.key.clone(), past.run, to_json(&record)));
            }
        }
        removed.len()
    }
}
