//! Unfolds a goal: reduces its equations by extensionality, and puts the definitions of its symbols first.

use premisa_proof::{Premise, Problem, Reduction, Rule, Transform};
use premisa_tptp::{FormulaId, Theory};
use rustc_hash::FxHashSet;

use super::{Offer, Request};

/// Knows the extensionality rules of a theory.
#[derive(Default)]
pub(super) struct Unfolding {
    /// The rules in order of reading, each with whether it fits equations of any type.
    rules: Vec<(FormulaId, bool)>,
    scanned: usize,
}

impl Offer for Unfolding {
    /// The number of premises stays the same.
    fn apply(&mut self, problem: &mut Problem, request: &Request<'_>) {
        if !request.selector.unfold || !request.writes_tstp {
            return;
        }
        let (theory, allowed) = (request.theory, request.theory.allowed(problem.id));
        self.scan(theory);
        let universality = |formula| {
            self.rules
                .binary_search_by_key(&formula, |it| it.0)
                .ok()
                .map(|place| self.rules[place].1)
        };
        // A rule for all types is rarely the right one, so it must be among the attempt's premises.
        let others = (request.ranking)().into_iter().chain(self.rules.iter().map(|it| it.0));
        let others =
            others.filter(|&it| universality(it) == Some(false) && allowed.contains(it.index()));
        let mut seen = FxHashSet::default();
        let candidates = problem.formulas().filter(|&it| universality(it).is_some()).chain(others);
        let candidates: Vec<_> = candidates.filter(|&it| seen.insert(it)).collect();
        let reduction = Reduction::new(theory, problem.id, &candidates);

        let (count, rules) =
            (problem.premises.len(), reduction.as_ref().map_or(&[][..], |it| it.premises()));
        let goal = theory.goal_formulas(problem.id).chain(rules.iter().copied());
        let definitions = request.knowledge.unfolding(theory, goal, &allowed, 2 * count / 3);
        let probability = problem.premises.first().map_or(1.0, |best| best.probability);
        let definitions = definitions.into_iter().map(|formula| Premise { formula, probability });
        let mut taken: FxHashSet<_> = rules.iter().copied().collect();
        let premises = definitions.chain(problem.premises.iter().copied());
        problem.premises = premises.filter(|it| taken.insert(it.formula)).take(count).collect();
        reduction.into_iter().for_each(|reduction| problem.apply(reduction));
    }
}

impl Unfolding {
    fn scan(&mut self, theory: &Theory) {
        let rule = |formula| Some((formula, Rule::of(theory, formula)?.is_universal()));
        self.rules.extend(theory.formulas().skip(self.scanned).filter_map(rule));
        self.scanned = theory.formula_count();
    }
}
