//! The premises that unfold a goal's symbols, and then the symbols that those bring in.
//!
//! A side of an equation or equivalence is a *pattern* if it is small and has no variable twice. Its formula unfolds
//! the pattern's rarest symbol, if the other side lacks that, as soon as all the pattern's symbols have been met.

use fixedbitset::FixedBitSet;
use premisa_tptp::{Binder, FormulaId, Head, Operator, Symbol, Term, Theory};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::encoding::Wrappers;
use crate::knowledge::Knowledge;

const LARGEST_PATTERN: usize = 12;
/// How many formulas unfold one symbol: its oldest.
const PER_SYMBOL: usize = 4;
/// A symbol that is in more than this share of a large library is part of its logic, and has nothing to unfold.
const COMMON_SHARE: f32 = 0.25;
const LEAST_COMMON: usize = 50;

#[derive(Clone, Debug)]
struct Pattern {
    formula: FormulaId,
    symbols: Box<[Symbol]>,
}

/// The patterns that unfold each symbol.
#[derive(Clone, Debug, Default)]
pub(crate) struct Definitions(FxHashMap<Symbol, Vec<Pattern>>);

impl Definitions {
    /// Takes in a formula. `frequency` tells in how many formulas a symbol is.
    pub fn read(
        &mut self,
        formula: FormulaId,
        mut term: Term<'_>,
        wrappers: &Wrappers,
        frequency: impl Fn(Symbol) -> usize,
    ) {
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

impl Knowledge {
    /// Up to `top` allowed premises that unfold the symbols of `goal`: the nearest first, and of those the rarest.
    pub fn unfolding(
        &self,
        theory: &Theory,
        goal: impl IntoIterator<Item = FormulaId>,
        allowed: &FixedBitSet,
        top: usize,
    ) -> Vec<FormulaId> {
        let common = LEAST_COMMON.max((COMMON_SHARE * self.formula_count() as f32) as usize);
        let (mut met, mut open, mut found) = (FxHashSet::default(), Vec::new(), Vec::new());
        let mut layer: Vec<_> = goal.into_iter().collect();
        while !layer.is_empty() && found.len() < top {
            let symbols = layer.drain(..).flat_map(|formula| theory.term(formula).symbols());
            let mut new: Vec<_> = symbols.filter(|&symbol| met.insert(symbol)).collect();
            new.retain(|&symbol| self.frequency(symbol) <= common);
            new.sort_by_key(|&symbol| self.frequency(symbol));
            open.extend(
                new.into_iter().filter_map(|symbol| self.definitions(theory).0.get(&symbol)),
            );
            // Each symbol gets its first formula before any gets a second.
            let mut ready = Vec::new();
            for patterns in &open {
                let fires = |pattern: &&Pattern| {
                    allowed.contains(pattern.formula.index())
                        && pattern.symbols.iter().all(|symbol| met.contains(symbol))
                };
                ready.extend(patterns.iter().filter(fires).take(PER_SYMBOL).enumerate());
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Config, Learner};

    #[test]
    fn definitions_are_followed_down_and_nothing_else_is() {
        let mut theory = Theory::new();
        let text = "fof(less, axiom, ![A,B]: (less(A,B) <=> ?[C]: plus(A,C) = B)).
                    fof(lemma, axiom, ![A]: (least(A) => less(A,A))).
                    fof(most, axiom, ![A]: (most(A) <=> ![B]: less(B,A))).
                    fof(least, axiom, ![A]: (number(A) => (least(A) <=> ![B]: less(A,B)))).
                    fof(commutes, axiom, ![A,B]: plus(A,B) = plus(B,A)).
                    fof(goal, conjecture, least(zero)).";
        let problem = theory.load_query("test".as_ref(), text.as_bytes()).unwrap();
        let mut learner = Learner::new(Config::default(), 0);
        learner.sync(&theory);
        let (goal, allowed) = (theory.goal_formulas(problem), theory.allowed(problem));
        let found = learner.knowledge().unfolding(&theory, goal, &allowed, 9);
        let units = theory.premise_units(problem, &found).into_iter().flatten();
        assert_eq!(units.map(|it| theory.name(it)).collect::<Vec<_>>(), ["least", "less"]);
    }
}
