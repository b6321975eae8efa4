//! Finds untyped symbols that one problem uses in two ways. Different problems may disagree freely.

use rustc_hash::FxHashMap;

use crate::corpus::Corpus;
use crate::error::Error;
use crate::formula::FormulaId;
use crate::symbol::Symbol;
use crate::term::{Head, Operator};
use crate::unit::UnitId;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Usage {
    arity: usize,
    is_predicate: bool,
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

/// Most corpora use each symbol in one way throughout, and then no problem needs a look of its own.
#[derive(Default)]
pub(crate) struct Arities {
    first_usage: Vec<Option<Usage>>,
    /// For each formula: does it use some symbol otherwise than the corpus first did?
    deviates: Vec<bool>,
    any_deviates: bool,
}

impl Arities {
    pub fn check(
        &mut self,
        corpus: &Corpus,
        units: impl Iterator<Item = UnitId> + Clone,
    ) -> Result<(), Error> {
        self.first_usage.resize(corpus.symbols().count(), None);
        for formula in
            (self.deviates.len()..corpus.formula_count()).map(|index| FormulaId(index as u32))
        {
            let deviates = usages(corpus, formula).fold(false, |deviates, (symbol, usage)| {
                deviates | (*self.first_usage[symbol.index()].get_or_insert(usage) != usage)
            });
            self.deviates.push(deviates);
            self.any_deviates |= deviates;
        }
        if self.any_deviates
            && units.clone().any(|unit| self.deviates[corpus.unit(unit).formula.index()])
        {
            return find_clash(corpus, units);
        }
        Ok(())
    }
}

fn find_clash(corpus: &Corpus, units: impl Iterator<Item = UnitId>) -> Result<(), Error> {
    let mut first = FxHashMap::default();
    for unit in units {
        for (symbol, usage) in usages(corpus, corpus.unit(unit).formula) {
            let (earlier_usage, earlier) = *first.entry(symbol).or_insert((usage, unit));
            if earlier_usage != usage {
                return Err(corpus.error_at(
                    unit,
                    format!(
                        "`{}` is {usage} in `{}`, but {earlier_usage} in `{}` ({}:{})",
                        corpus.symbols().spelling(symbol),
                        corpus.name(unit),
                        corpus.name(earlier),
                        corpus.path(earlier).display(),
                        corpus.unit(earlier).line,
                    ),
                ));
            }
        }
    }
    Ok(())
}

fn usages(corpus: &Corpus, formula: FormulaId) -> impl Iterator<Item = (Symbol, Usage)> {
    let untyped = (!corpus.language(formula).is_typed()).then(|| corpus.term(formula));
    let mut atom_end = 0;
    untyped.into_iter().flat_map(|term| term.subterms().enumerate()).filter_map(
        move |(index, term)| {
            let is_atom = index >= atom_end
                && matches!(term.head(), Head::Symbol(_) | Head::Operator(Operator::Equal));
            if is_atom {
                atom_end = index + term.nodes().len();
            }
            let Head::Symbol(symbol) = term.head() else { return None };
            Some((symbol, Usage { arity: term.children().count(), is_predicate: is_atom }))
        },
    )
}
