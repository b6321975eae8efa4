//! Unfolds a goal: reduces its equations by extensionality, and puts the definitions of its symbols first.

use std::sync::Arc;

use premisa_learner::Knowledge;
use premisa_proof::{Reduction, Rule};
use premisa_tptp::{FormulaId, Theory};
use rustc_hash::FxHashSet;

use crate::job::Job;

/// Knows the extensionality rules of a theory.
#[derive(Default)]
pub(crate) struct Unfolder {
    /// Those that fit only equations of some type, in order of reading.
    typed_rules: Vec<FormulaId>,
    scanned: usize,
}

impl Unfolder {
    /// Changes a job, but not its number of premises. `ranking` holds the goal's best premises.
    pub fn unfold(
        &mut self,
        theory: &Theory,
        knowledge: &Knowledge,
        ranking: impl Iterator<Item = FormulaId>,
        job: &mut Job,
    ) {
        let allowed = theory.allowed(job.problem);
        let is_typed_rule =
            |&formula: &FormulaId| Rule::of(theory, formula).is_some_and(|it| !it.is_universal());
        self.typed_rules.extend(theory.formulas().skip(self.scanned).filter(is_typed_rule));
        self.scanned = theory.formula_count();
        // A rule for all types is rarely the right one, so it must be in the slice.
        let ranked = ranking.filter(|it| self.typed_rules.binary_search(it).is_ok());
        let others = self.typed_rules.iter().copied().filter(|it| allowed.contains(it.index()));
        let mut candidates: Vec<_> =
            job.premises.iter().copied().chain(ranked).chain(others).collect();
        let mut seen = FxHashSet::default();
        candidates.retain(|&it| seen.insert(it));
        job.reduction = Reduction::new(theory, job.problem, &candidates).map(Arc::new);

        let (count, rules) = (job.premises.len(), job.rules());
        let goal = theory.goal_formulas(job.problem).chain(rules.iter().copied());
        let definitions = knowledge.unfolding(theory, goal, &allowed, 2 * count / 3);
        let mut taken: FxHashSet<_> = rules.iter().copied().collect();
        let premises = definitions.into_iter().chain(job.premises.iter().copied());
        job.premises = premises.filter(|&it| taken.insert(it)).take(count).collect();
    }
}
