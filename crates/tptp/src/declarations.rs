//! Finds the type declarations that a slice of a problem needs, without a walk over the problem.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formula::{FormulaId, Language};
use crate::problem::ProblemId;
use crate::symbol::Symbol;
use crate::theory::Theory;
use crate::unit::UnitId;

/// For each symbol, the units that declare it, in rising order.
pub(crate) type Declarers = FxHashMap<Symbol, Vec<u32>>;

impl Theory {
    /// The problem's type declarations that `formulas` need, directly or not: each once, in their original order.
    pub fn declarations(
        &self,
        problem: ProblemId,
        formulas: impl IntoIterator<Item = FormulaId>,
    ) -> Vec<UnitId> {
        let mut seen = FxHashSet::default();
        let mut new_symbols = |formula, needed: &mut Vec<Symbol>| {
            needed.extend(self.term(formula).symbols().filter(|&symbol| seen.insert(symbol)));
        };
        let mut needed = Vec::new();
        // The symbols of an untyped formula have their default types. Only THF wants even those declared.
        let formulas = Vec::from_iter(formulas);
        let has_thf = formulas.iter().any(|&formula| self.language(formula) == Language::Thf);
        let typed =
            formulas.into_iter().filter(|&formula| has_thf || self.language(formula).is_typed());
        typed.for_each(|formula| new_symbols(formula, &mut needed));
        if needed.is_empty() {
            return Vec::new();
        }
        let mut ranges: Vec<_> = self.ranges(problem).enumerate().collect();
        ranges.sort_unstable_by_key(|(_, range)| range.start);
        let mut found = Vec::new();
        while let Some(symbol) = needed.pop() {
            let declarers = self.declarers.get(&symbol).map_or(&[][..], Vec::as_slice);
            for (position, unit) in common(declarers, &ranges) {
                new_symbols(self.unit(unit).formula, &mut needed);
                found.push((position, unit));
            }
        }
        found.sort_unstable();
        let mut printed = FxHashSet::default();
        let units = found.into_iter().map(|(_, unit)| unit);
        units.filter(|&unit| printed.insert(self.unit(unit).formula)).collect()
    }
}

/// The `units` that lie in one of `ranges`, each with its range's position. Both are sorted and either may be long,
/// so the search skips ahead in both.
fn common(
    mut units: &[u32],
    mut ranges: &[(usize, Range<u32>)],
) -> impl Iterator<Item = (usize, UnitId)> {
    std::iter::from_fn(move || {
        loop {
            let &unit = units.first()?;
            ranges = &ranges[ranges.partition_point(|(_, range)| range.end <= unit)..];
            let (position, range) = ranges.first()?;
            if range.start <= unit {
                units = &units[1..];
                return Some((*position, UnitId(unit)));
            }
            units = &units[units.partition_point(|&unit| unit < range.start)..];
        }
    })
}
