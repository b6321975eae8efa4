//! Finds today's formulas by content and by name, since stored records know them in no other way.

use premisa_proof::StoredVerdict;
use premisa_tptp::{ContentHash, FormulaId, ProblemId, Theory, UnitId};
use rustc_hash::FxHashMap;

/// Each of the two indexes is made when first needed, and grows with the theory.
#[derive(Default)]
pub(crate) struct FormulaIndex {
    by_hash: FxHashMap<ContentHash, FormulaId>,
    hashed_formulas: usize,
    by_name: FxHashMap<String, Vec<FormulaId>>,
    named_units: usize,
}

impl FormulaIndex {
    /// A function that gives today's formula for a hash.
    pub fn finder(&mut self, theory: &Theory) -> impl Fn(ContentHash) -> Option<FormulaId> + Copy {
        let fresh = (self.hashed_formulas..theory.formula_count()).map(FormulaId::from_index);
        self.by_hash.extend(fresh.map(|formula| (theory.content_hash(formula), formula)));
        self.hashed_formulas = theory.formula_count();
        let by_hash = &self.by_hash;
        move |hash| by_hash.get(&hash).copied()
    }

    pub fn named(&mut self, theory: &Theory, name: &str) -> &[FormulaId] {
        for unit in (self.named_units..theory.units().len()).map(|index| UnitId(index as u32)) {
            let formula = theory.unit(unit).formula;
            match self.by_name.get_mut(theory.name(unit)) {
                Some(formulas) if formulas.last() == Some(&formula) => {}
                Some(formulas) => formulas.push(formula),
                None => drop(self.by_name.insert(theory.name(unit).to_owned(), vec![formula])),
            }
        }
        self.named_units = theory.units().len();
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The first guess for repairing an invalidated proof: its premises that are still allowed, and for a changed one
    /// today's formula of the same name. `names` are those that its premises had, if they are known.
    pub fn hint(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        stored: &StoredVerdict,
        names: &[String],
    ) -> Vec<FormulaId> {
        let allowed = |mut formulas: Vec<FormulaId>| {
            let mut units = theory.premise_units(problem, &formulas).into_iter();
            formulas.retain(|_| units.next().flatten().is_some());
            formulas
        };
        let premises = stored.premises().iter().copied();
        let mut hint = allowed(premises.filter_map(self.finder(theory)).collect());
        let mut successors = Vec::new();
        for (hash, name) in stored.premises().iter().zip(names) {
            if !hint.iter().any(|&formula| theory.content_hash(formula) == *hash) {
                successors.extend(self.named(theory, name));
            }
        }
        hint.extend(allowed(successors));
        hint.sort_unstable();
        hint.dedup();
        hint
    }
}
