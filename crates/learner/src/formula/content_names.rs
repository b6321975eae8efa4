//! Names symbols and conjuncts by their content, so that features survive a renaming or a regrouping.
//!
//! A formula *defines* a symbol if, below its quantifiers and conditions, it has the form `f(X, ...) = t`,
//! `p(X, ...) <=> F` or `Y = f(X, ...) <=> F`, and the symbol is the newest in it and occurs nowhere else in it. The
//! symbol's name is then a hash of its first definition, in which older symbols appear under their own content names.

use premisa_tptp::{Binder, Head, Operator, Symbol, Term};
use rustc_hash::FxHashMap;

use crate::util::{hash, number_in_order, sorted_set};

/// A larger formula is not named, which bounds the cost of repeating its conditions for each conjunct.
const LARGEST_NAMED_FORMULA: usize = 2000;

/// The names of symbols. A symbol without a definition is named by its own hash.
#[derive(Clone, Debug, Default)]
pub struct ContentNames {
    /// The order in which symbols first occurred.
    ages: FxHashMap<Symbol, usize>,
    defined: FxHashMap<Symbol, u64>,
}

impl ContentNames {
    /// Reads new formulas, in library order. A symbol of an earlier call keeps its name, since it is in use.
    pub fn read<'a>(&mut self, formulas: impl Iterator<Item = Term<'a>>) {
        let known_before = self.ages.len();
        for formula in formulas {
            for symbol in formula.symbols() {
                let age = self.ages.len();
                self.ages.entry(symbol).or_insert(age);
            }
            if let Some(newest) = formula.symbols().max_by_key(|symbol| self.ages[symbol])
                && self.ages[&newest] >= known_before
                && !self.defined.contains_key(&newest)
                && defines(formula, newest)
            {
                let name =
                    content([formula], |symbol| if symbol == newest { 0 } else { self.of(symbol) });
                self.defined.insert(newest, name);
            }
        }
    }

    pub fn of(&self, symbol: Symbol) -> u64 {
        self.defined.get(&symbol).copied().unwrap_or_else(|| hash(symbol))
    }

    /// The different names of a formula's conjuncts. Each conjunct keeps the conditions under which it occurs.
    pub fn of_conjuncts(&self, formula: Term) -> Vec<u64> {
        let name = |parts: Vec<Term>| content(parts, |symbol| self.of(symbol));
        sorted_set(conjuncts(formula).into_iter().map(name))
    }
}

/// Each conjunct below the universal quantifiers and implications, after its conditions.
fn conjuncts(formula: Term) -> Vec<Vec<Term>> {
    let mut found = Vec::new();
    let is_small = formula.nodes().len() <= LARGEST_NAMED_FORMULA;
    let mut pending = Vec::from_iter(is_small.then(|| (Vec::new(), formula)));
    while let Some((mut conditions, term)) = pending.pop() {
        match term.head() {
            Head::Binder(Binder::Forall | Binder::ForallType | Binder::Implicit) => {
                pending.push((conditions, term.last_child()));
            }
            Head::Operator(Operator::Implies) => {
                conditions.extend(term.children().next());
                pending.push((conditions, term.last_child()));
            }
            Head::Operator(Operator::And) => {
                pending.extend(term.children().map(|part| (conditions.clone(), part)))
            }
            _ => found.push([conditions, vec![term]].concat()),
        }
    }
    found
}

fn defines(formula: Term, symbol: Symbol) -> bool {
    let is_call = |term: Term| {
        let heads = term.nodes().iter().map(|node| node.head());
        let mut leaves = heads.filter(|&head| head != Head::Operator(Operator::Apply));
        leaves.next() == Some(Head::Symbol(symbol))
            && leaves.all(|head| matches!(head, Head::Variable(_)))
    };
    let equates =
        |term: Term| term.head() == Head::Operator(Operator::Equal) && term.children().any(is_call);
    let is_definition = |term: Term| {
        equates(term)
            || term.head() == Head::Operator(Operator::Iff)
                && term.children().any(|side| is_call(side) || equates(side))
    };
    formula.symbols().filter(|&other| other == symbol).count() == 1
        && matches!(&conjuncts(formula)[..], [only] if only.last().is_some_and(|&body| is_definition(body)))
}

/// A hash of some terms, with their variables numbered in order of occurrence.
fn content<'a>(terms: impl IntoIterator<Item = Term<'a>>, name: impl Fn(Symbol) -> u64) -> u64 {
    let mut variables = Vec::new();
    terms.into_iter().flat_map(Term::nodes).fold(hash("content"), |so_far, node| {
        match node.head() {
            Head::Variable(variable) => {
                hash((so_far, 0, number_in_order(&mut variables, variable)))
            }
            Head::Symbol(symbol) => hash((so_far, 1, name(symbol), node.size())),
            head => hash((so_far, 2, head, node.size())),
        }
    })
}
