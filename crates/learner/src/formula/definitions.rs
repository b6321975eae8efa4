//! Finds the premises that define a goal's symbols, and then those that define the symbols in these definitions.
//!
//! A side of an equation or equivalence is a *pattern* if it is small and has no variable twice. The formula counts as
//! a definition of the pattern's rarest symbol if the other side lacks that symbol. It is selected once all the
//! pattern's symbols have been seen.

use fixedbitset::FixedBitSet;
use premisa_tptp::{Binder, FormulaId, Head, Operator, Symbol, Term, Theory};
use rustc_hash::{FxHashMap, FxHashSet};

use super::wrappers::Wrappers;

const LARGEST_PATTERN: usize = 12;
/// At most this many definitions of one symbol are selected, the oldest.
const PER_SYMBOL: usize = 4;
/// A symbol in more than this share of the formulas, and this number, is part of the logic and is not unfolded.
const COMMON_SHARE: f32 = 0.25;
const LEAST_COMMON: usize = 50;

#[derive(Clone, Debug)]
struct Pattern {
    formula: FormulaId,
    symbols: Box<[Symbol]>,
}

/// The patterns that define each symbol.
#[derive(Clone, Debug, Default)]
pub struct Definitions(FxHashMap<Symbol, Vec<Pattern>>);

impl Definitions {
    /// Takes in some formulas. `frequency` gives the number of formulas that contain a symbol.
    pub fn read(
        &mut self,
        theory: &Theory,
        formulas: &[FormulaId],
        wrappers: &Wrappers,
        frequency: impl Fn(Symbol) -> usize,
    ) {
        for &formula in formulas {
            let mut term = theory.term(formula);
            while let Head::Binder(Binder::Forall | Binder::Implicit)
            | Head::Operator(Operator::Implies) = term.head()
            {
                term = term.last_child();
            }
            if let Head::Operator(Operator::Equal | Operator::Iff) = term.head() {
                let (left, right) = (Term::new(&term.nodes()[1..]), term.last_child());
                for (side, other) in [(left, right), (right, left)] {
                    if let Some(symbols) = pattern_symbols(side, wrappers)
                        && let Some(&rarest) = symbols.iter().min_by_key(|&&it| frequency(it))
                        && other.symbols().all(|it| it != rarest)
                    {
                        self.0.entry(rarest).or_default().push(Pattern { formula, symbols });
                    }
                }
            }
        }
    }

    /// Up to `top` allowed definitions, in breadth-first order from the formulas of `layer`.
    pub fn unfold(
        &self,
        theory: &Theory,
        mut layer: Vec<FormulaId>,
        allowed: &FixedBitSet,
        top: usize,
        frequency: impl Fn(Symbol) -> usize,
    ) -> Vec<FormulaId> {
        let common = LEAST_COMMON.max((COMMON_SHARE * theory.formula_count() as f32) as usize);
        let (mut seen, mut open, mut found) = (FxHashSet::default(), Vec::new(), Vec::new());
        while !layer.is_empty() && found.len() < top {
            let symbols = layer.drain(..).flat_map(|formula| theory.term(formula).symbols());
            let mut new: Vec<_> = symbols.filter(|&symbol| seen.insert(symbol)).collect();
            new.retain(|&symbol| frequency(symbol) <= common);
            new.sort_by_key(|&symbol| frequency(symbol));
            open.extend(new.into_iter().filter_map(|symbol| self.0.get(&symbol)));
            // Each symbol gets its first formula before any gets a second.
            let mut ready = Vec::new();
            for patterns in &open {
                let applies = |pattern: &&Pattern| {
                    allowed.contains(pattern.formula.index())
                        && pattern.symbols.iter().all(|symbol| seen.contains(symbol))
                };
                ready.extend(patterns.iter().filter(applies).take(PER_SYMBOL).enumerate());
            }
            ready.sort_by_key(|&(place, _)| place);
            for (_, &Pattern { formula, .. }) in ready {
                if found.len() < top && !found.contains(&formula) {
                    found.push(formula);
                    layer.push(formula);
                }
            }
        }
        found
    }
}

fn pattern_symbols(side: Term<'_>, wrappers: &Wrappers) -> Option<Box<[Symbol]>> {
    let (mut pending, mut symbols, mut variables) = (vec![side], Vec::new(), Vec::new());
    while let Some(term) = pending.pop() {
        if let Some((inner, _)) = wrappers.unwrap(term) {
            pending.push(inner);
            continue;
        }
        match term.head() {
            Head::Symbol(symbol) => symbols.push(symbol),
            Head::Variable(level) if !variables.contains(&level) => variables.push(level),
            Head::Operator(Operator::Equal | Operator::Apply) => {}
            _ => return None,
        }
        (symbols.len() + variables.len() <= LARGEST_PATTERN).then_some(())?;
        pending.extend(term.children());
    }
    Some(symbols.into())
}
