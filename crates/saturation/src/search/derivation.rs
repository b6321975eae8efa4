//! What a refutation was derived from, and what a model can learn from that.

use rustc_hash::FxHashSet;

use super::Search;
use crate::clause::{ClauseId, Inference, State};
use crate::prover::Example;

impl Search<'_> {
    /// These clauses and all their ancestors, parents first.
    pub fn ancestors(&self, last: &[ClauseId]) -> Vec<ClauseId> {
        let (mut seen, mut pending) = (FxHashSet::default(), last.to_vec());
        while let Some(clause) = pending.pop() {
            if !seen.insert(clause) {
                continue;
            }
            match self.clauses[clause].inference {
                Inference::Input { .. } | Inference::Component => {}
                Inference::Resolution(main, side)
                | Inference::Superposition(main, side)
                | Inference::SubsumptionResolution(main, side) => pending.extend([main, side]),
                Inference::Factoring(parent)
                | Inference::EqualityFactoring(parent)
                | Inference::EqualityResolution(parent)
                | Inference::Split(parent, _) => pending.push(parent),
                Inference::Rewriting(parent, log) => {
                    pending.push(parent);
                    pending
                        .extend(self.rewriter.logged(log).map(|step| self.active.clause(step.by)));
                }
            }
        }
        let mut ancestors: Vec<_> = seen.into_iter().collect();
        ancestors.sort_unstable();
        ancestors
    }

    /// The given clauses among `used`, and evenly spaced samples of the other given clauses and of the passive ones.
    pub fn examples(&self, used: &[ClauseId], samples: usize) -> Vec<Example> {
        let is_chosen = |it: &ClauseId| !self.is_urgent(*it);
        let mut given: Vec<_> = self.given.iter().copied().filter(is_chosen).collect();
        given.sort_unstable();
        given.dedup();
        let is_used = |clause: &ClauseId| used.binary_search(clause).is_ok();
        let (useful, useless): (Vec<_>, Vec<_>) = given.into_iter().partition(is_used);
        let passive: Vec<_> = ((0..self.clauses.next_id().0).map(ClauseId))
            .filter(|it| self.clauses[*it].state == State::Passive && is_chosen(it) && !is_used(it))
            .collect();
        let mut examples = Vec::new();
        for (clauses, given, in_proof) in
            [(useful, true, true), (useless, true, false), (passive, false, false)]
        {
            let step = if in_proof { 1 } else { clauses.len().div_ceil(samples).max(1) };
            examples.extend(clauses.into_iter().step_by(step).map(|clause| {
                let features = self.summary(clause).features(&self.passive.context);
                Example { features, given, in_proof, weight: step as f32 }
            }));
        }
        examples
    }
}
