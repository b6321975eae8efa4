//! Finds the symbols of a goal that none of its premises has. Such a symbol is often a misspelling.

use premisa_tptp::{FormulaId, ProblemId, Symbol, SymbolKind, Theory};

use crate::records::UnknownSymbol;

/// How many unknown symbols of one goal are reported.
const MOST_PER_GOAL: usize = 3;
/// How often one run looks for a near miss. Each look goes through all symbols.
const MOST_SEARCHES: usize = 300;

/// Which formulas each symbol occurs in. It is made when first needed, and grows with the theory.
#[derive(Default)]
pub(super) struct SymbolIndex {
    /// The first and the last formula with each symbol, in the order of the library if there is one. Declarations do not count.
    spans: Vec<Option<[FormulaId; 2]>>,
    /// How many formulas have been gone through.
    formulas: usize,
    searches: usize,
}

impl SymbolIndex {
    /// The symbols that first occur in a library's goal, or that occur only in the single goal of a problem file. So it may
    /// miss a symbol that only some other problem file has.
    pub fn unknown(&mut self, theory: &Theory, problem: ProblemId) -> Vec<UnknownSymbol> {
        if self.spans.len() < theory.symbols().count() || theory.claim(problem).is_none() {
            self.update(theory);
        }
        let &[goal] = theory.goals(problem) else { return Vec::new() };
        let goal = theory.unit(goal).formula;
        let mut found = Vec::new();
        for symbol in theory.term(goal).symbols() {
            if let Some([first, last]) = self.spans[symbol.index()]
                && first == goal
                && (last == goal || theory.claim(problem).is_some())
                && theory.symbols().kind(symbol) == SymbolKind::Plain
                && found.len() < MOST_PER_GOAL
                && !found.contains(&(symbol, last == goal))
            {
                found.push((symbol, last == goal));
            }
        }
        // A goal that repeats one of its premises has no symbol of its own.
        if found.is_empty() || theory.premise_units(problem, &[goal])[0].is_some() {
            return Vec::new();
        }
        let describe = |(symbol, is_alone): (Symbol, bool)| UnknownSymbol {
            symbol: theory.symbols().spelling(symbol).into(),
            // A symbol that later formulas use too is no misspelling.
            near_miss: is_alone.then(|| self.near_miss(theory, symbol, goal)).flatten(),
        };
        found.into_iter().map(describe).collect()
    }

    fn update(&mut self, theory: &Theory) {
        self.spans.resize(theory.symbols().count(), None);
        // A file's formulas are numbered before those that it includes, so their numbers do not give the order.
        let fresh: Vec<_> = match theory.library_units().next() {
            Some(_) => theory
                .library_units()
                .skip(self.formulas)
                .map(|it| theory.unit(it).formula)
                .collect(),
            None => (self.formulas..theory.formula_count()).map(FormulaId::from_index).collect(),
        };
        self.formulas += fresh.len();
        for formula in fresh {
            let term = theory.term(formula);
            for symbol in term.symbols().filter(|_| !term.head().is_declaration()) {
                self.spans[symbol.index()].get_or_insert([formula; 2])[1] = formula;
            }
        }
    }

    /// The near miss of a symbol among those of other formulas than `goal`.
    fn near_miss(&mut self, theory: &Theory, symbol: Symbol, goal: FormulaId) -> Option<String> {
        if self.searches == MOST_SEARCHES {
            return None;
        }
        self.searches += 1;
        let others = (0..).zip(&self.spans).filter(|(_, it)| it.is_some_and(|it| it[0] != goal));
        let spellings = others.map(|(other, _)| theory.symbols().spelling(Symbol(other)));
        near_miss(theory.symbols().spelling(symbol), spellings).map(Into::into)
    }
}

/// The nearest of `spellings`, if one or two slips of the hand lead from it to `typed`.
pub fn near_miss<'a>(typed: &str, spellings: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let slips = (typed.len() / 4).min(2);
    let alike = spellings.filter(|other| slips > 0 && other.len().abs_diff(typed.len()) <= slips);
    let nearest = alike.map(|other| (strsim::osa_distance(typed, other), other)).min()?;
    (nearest.0 <= slips).then_some(nearest.1)
}
