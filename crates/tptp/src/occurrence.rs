//! Finds the units through which a problem may use given formulas.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;

use crate::formula::FormulaId;
use crate::problem::ProblemId;
use crate::theory::{Theory, units_of};
use crate::unit::UnitId;

/// A library's units with their positions, sorted by formula and then by position.
pub(crate) type Occurrences = OnceLock<Vec<(FormulaId, u32, UnitId)>>;

impl Theory {
    /// For each of `formulas`, the first of [`Theory::premises`] that states it. This is a look-up in the problem's
    /// library, and at most one pass over its other units.
    pub fn premise_units(&self, problem: ProblemId, formulas: &[FormulaId]) -> Vec<Option<UnitId>> {
        let shared = self.problems[problem.index()].shared;
        let occurrences = shared.map_or(&[][..], |it| self.occurrences(it.library));
        // The library may have grown since the problem was posed, or since its index was built.
        let indexed = self.shared_units(problem).min(occurrences.len());
        let in_library = |&formula: &FormulaId| {
            occurrences[occurrences.partition_point(|&(other, ..)| other < formula)..]
                .iter()
                .take_while(|&&(other, position, _)| {
                    other == formula && (position as usize) < indexed
                })
                .map(|&(.., unit)| unit)
                .find(|&unit| self.is_usable(unit))
        };
        let mut units: Vec<_> = formulas.iter().map(in_library).collect();
        if self.problem_size(problem) == indexed || !units.contains(&None) {
            return units;
        }
        let mut missing = FixedBitSet::with_capacity(self.formula_count());
        missing.extend(formulas.iter().map(|formula| formula.index()));
        let mut found = Vec::new();
        self.ranges(problem).flatten().skip(indexed).map(UnitId).for_each(|unit| {
            let formula = self.unit(unit).formula;
            if missing.contains(formula.index()) && self.is_usable(unit) {
                missing.remove(formula.index());
                found.push((formula, unit));
            }
        });
        found.sort_unstable();
        for (unit, formula) in units.iter_mut().zip(formulas) {
            let place = found.binary_search_by_key(formula, |&(known, _)| known);
            *unit = unit.or(place.ok().map(|place| found[place].1));
        }
        units
    }

    fn occurrences(&self, library: usize) -> &[(FormulaId, u32, UnitId)] {
        let library = &self.libraries[library];
        library.occurrences.get_or_init(|| {
            let mut all: Vec<_> = (units_of(&library.expansion).zip(0..))
                .map(|(unit, position)| (self.unit(unit).formula, position, unit))
                .collect();
            all.sort_unstable();
            all
        })
    }
}
