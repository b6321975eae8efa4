//! Reads the bank's formulas as if they were in negation normal form.

use premisa_kernel::{Bank, Head, Id, Ids, Symbol};
use rustc_hash::FxHashSet;

/// The root of a formula, once its negation is pushed inwards.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Literal,
    And,
    Or,
    Iff,
    Forall,
    Exists,
}

pub(crate) fn shape(bank: &Bank, formula: Id) -> Shape {
    match (bank.head(formula), formula.is_negated()) {
        (Head::And, false) => Shape::And,
        (Head::And, true) => Shape::Or,
        (Head::Iff, _) => Shape::Iff,
        (Head::Forall(_), false) => Shape::Forall,
        (Head::Forall(_), true) => Shape::Exists,
        _ => Shape::Literal,
    }
}

/// The operands of a conjunction or a disjunction, or the body of a quantifier.
pub(crate) fn operands(bank: &Bank, formula: Id) -> Ids {
    bank.children(formula).iter().map(|it| it.negated_if(formula.is_negated())).collect()
}

/// Each term and unnegated formula in `roots`, once.
pub(crate) fn parts(bank: &mut Bank, roots: &[Id]) -> Option<Vec<Id>> {
    let mut seen = FxHashSet::with_capacity_and_hasher(64, Default::default());
    let (mut found, mut pending) = (Vec::new(), roots.to_vec());
    while let Some(part) = pending.pop().map(Id::positive) {
        bank.spend(1)?;
        if seen.insert(part) {
            found.push(part);
            pending.extend(bank.children(part));
        }
    }
    Some(found)
}

/// The symbols in `roots`, in order and each once.
pub(crate) fn symbols(bank: &mut Bank, roots: &[Id]) -> Option<Vec<Symbol>> {
    let parts = parts(bank, roots)?.into_iter();
    let mut symbols: Vec<_> = parts.filter_map(|it| symbol(bank, it)).collect();
    symbols.sort_unstable();
    symbols.dedup();
    Some(symbols)
}

/// The symbol at the root of a term or literal.
pub(crate) fn symbol(bank: &Bank, id: Id) -> Option<Symbol> {
    match bank.head(id) {
        Head::Apply(symbol) => Some(symbol),
        _ => None,
    }
}
