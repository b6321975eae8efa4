//! Finds untyped symbols that one problem uses in two ways. Different problems may disagree freely.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Error;
use crate::formula::FormulaId;
use crate::symbol::Symbol;
use crate::term::{Head, Operator};
use crate::theory::Theory;
use crate::unit::UnitId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Usage {
    pub arity: u32,
    pub is_predicate: bool,
}

impl std::fmt::Display for Usage {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            out,
            "a {} of arity {}",
            if self.is_predicate { "predicate" } else { "function" },
            self.arity
        )
    }
}

/// Most theories use each symbol in one way throughout. A problem is searched for a conflict only if it has a
/// formula that departs from the first use of some symbol in the theory.
#[derive(Clone, Default)]
pub(crate) struct Arities {
    first_usage: Vec<Option<Usage>>,
    /// For each formula: does it use some symbol otherwise than the theory first did?
    deviates: Vec<bool>,
    any_deviates: bool,
    /// Each formula's usages without repeats. They are filled in only when problems disagree, as the encodings
    /// of an LTB problem do.
    distinct: Vec<Box<[(Symbol, Usage)]>>,
}

impl Arities {
    pub fn check(
        &mut self,
        theory: &Theory,
        units: impl Iterator<Item = UnitId> + Clone,
    ) -> Result<(), Error> {
        self.first_usage.resize(theory.symbols().count(), None);
        for formula in
            (self.deviates.len()..theory.formula_count()).map(|index| FormulaId(index as u32))
        {
            let deviates = usages(theory, formula).fold(false, |deviates, (symbol, usage)| {
                deviates | (*self.first_usage[symbol.index()].get_or_insert(usage) != usage)
            });
            self.deviates.push(deviates);
            self.any_deviates |= deviates;
        }
        if self.any_deviates
            && units.clone().any(|unit| self.deviates[theory.unit(unit).formula.index()])
            && self.has_conflict(theory, units.clone())
        {
            return find_conflict(theory, units);
        }
        Ok(())
    }

    fn has_conflict(&mut self, theory: &Theory, units: impl Iterator<Item = UnitId>) -> bool {
        let fresh = (self.distinct.len()..theory.formula_count()).map(FormulaId::from_index);
        self.distinct
            .extend(fresh.map(|it| FxHashSet::from_iter(usages(theory, it)).into_iter().collect()));
        let mut first = vec![None; theory.symbols().count()];
        units
            .flat_map(|unit| &self.distinct[theory.unit(unit).formula.index()])
            .any(|&(symbol, usage)| *first[symbol.index()].get_or_insert(usage) != usage)
    }
}

fn find_conflict(theory: &Theory, units: impl Iterator<Item = UnitId>) -> Result<(), Error> {
    let mut first = FxHashMap::default();
    for unit in units {
        for (symbol, usage) in usages(theory, theory.unit(unit).formula) {
            let (earlier_usage, earlier) = *first.entry(symbol).or_insert((usage, unit));
            if earlier_usage != usage {
                return Err(theory.error_at(
                    unit,
                    format!(
                        "`{}` is {usage} in `{}`, but {earlier_usage} in {}",
                        theory.symbols().spelling(symbol),
                        theory.name(unit),
                        theory.cite(earlier),
                    ),
                ));
            }
        }
    }
    Ok(())
}

/// How an untyped formula uses its symbols, for each occurrence. A typed formula has no usages.
pub(crate) fn usages(theory: &Theory, formula: FormulaId) -> impl Iterator<Item = (Symbol, Usage)> {
    let untyped = (!theory.language(formula).is_typed()).then(|| theory.term(formula));
    let mut atom_end = 0;
    untyped.into_iter().flat_map(|term| term.subterms().enumerate()).filter_map(
        move |(index, term)| {
            let is_atom = index >= atom_end
                && matches!(term.head(), Head::Symbol(_) | Head::Operator(Operator::Equal));
            if is_atom {
                atom_end = index + term.nodes().len();
            }
            let Head::Symbol(symbol) = term.head() else { return None };
            // `$distinct` takes any number of arguments.
            let is_variadic = is_atom && theory.symbols().spelling(symbol) == "$distinct";
            let arity = if is_variadic { 0 } else { term.children().count() as u32 };
            Some((symbol, Usage { arity, is_predicate: is_atom }))
        },
    )
}
