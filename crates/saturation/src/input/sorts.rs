//! An attempt's type declarations, and the check that a formula respects them.
//!
//! Variables carry no sorts in the search. That is sound only for well-sorted input.

use premisa_tptp::{FormulaId, Head, Language, Operator, Symbol, SymbolKind, Term, Theory, UnitId};
use rustc_hash::FxHashMap;

use super::formula::bound_sort;
use crate::signature::Sort;

#[derive(Default)]
pub(crate) struct Declarations {
    /// The declarations of functions and predicates. A sort may share its name with one of them.
    pub units: FxHashMap<Symbol, UnitId>,
    pub sorts: FxHashMap<Symbol, UnitId>,
    /// Whether any unit of the attempt is in a typed language.
    pub typed: bool,
}

pub(crate) struct Type {
    pub arguments: Vec<Sort>,
    pub result: Sort,
}

impl Declarations {
    pub fn add(&mut self, theory: &Theory, unit: UnitId) -> Result<(), String> {
        let formula = theory.unit(unit).formula;
        let term = theory.term(formula);
        let symbol = match (term.head(), term.nodes()[1].head()) {
            (Head::Operator(Operator::Typing), Head::Symbol(symbol))
                if theory.language(formula) != Language::Thf =>
            {
                symbol
            }
            _ => return Err("it is not a TF0 declaration".into()),
        };
        let is_sort = matches!(term.last_child().head(), Head::Symbol(it) if theory.symbols().spelling(it) == "$tType");
        let known = if is_sort { &mut self.sorts } else { &mut self.units };
        let first = theory.term(theory.unit(*known.entry(symbol).or_insert(unit)).formula);
        (first == term).then_some(()).ok_or_else(|| "its symbol already has another type".into())
    }

    /// The type of a symbol that is used with this arity, as a predicate or not.
    pub fn type_of(
        &self,
        theory: &Theory,
        symbol: Symbol,
        arity: usize,
        is_predicate: bool,
    ) -> Result<Type, String> {
        let (symbols, spelling) = (theory.symbols(), theory.symbols().spelling(symbol));
        let Some(&unit) = self.units.get(&symbol) else {
            let result = match symbols.kind(symbol) {
                _ if is_predicate => Sort::Boolean,
                SymbolKind::Number if spelling.contains('/') => Sort::Rational,
                SymbolKind::Number if spelling.contains(['.', 'e', 'E']) => Sort::Real,
                SymbolKind::Number => Sort::Integer,
                _ => Sort::Individual,
            };
            return Ok(Type { arguments: vec![Sort::Individual; arity], result });
        };
        let mut arguments = Vec::with_capacity(arity + 1);
        for term in theory.term(theory.unit(unit).formula).last_child().subterms() {
            match term.head() {
                Head::Symbol(sort)
                    if term.nodes().len() == 1 && symbols.spelling(sort) != "$tType" =>
                {
                    arguments.push(Sort::named(sort, symbols));
                }
                Head::Operator(Operator::Arrow | Operator::Product) => {}
                _ => return Err(format!("the type of `{spelling}` is not a TF0 type")),
            }
        }
        let result = arguments.pop().unwrap_or(Sort::Individual);
        if arguments.len() != arity
            || (result == Sort::Boolean) != is_predicate
            || arguments.contains(&Sort::Boolean)
        {
            return Err(format!("`{spelling}` is not used as its type says"));
        }
        Ok(Type { arguments, result })
    }
}

/// Checks a first-order formula, given the type of each of its symbols.
pub(super) fn check<'a>(
    theory: &Theory,
    formula: FormulaId,
    type_of: impl Fn(Symbol) -> &'a Type,
) -> Result<(), String> {
    // The sort of each variable in scope, and where its scope ends.
    let mut scope: Vec<(Sort, usize)> = Vec::new();
    let mut sort_at = None;
    for (place, term) in theory.term(formula).subterms().enumerate() {
        while scope.pop_if(|(_, end)| *end <= place).is_some() {}
        let sort_of = |term: Term<'_>| match term.head() {
            Head::Variable(level) => scope[level as usize].0,
            Head::Symbol(symbol) => type_of(symbol).result,
            _ => Sort::Boolean,
        };
        match term.head() {
            Head::Binder(_) => {
                scope.push((bound_sort(term, theory.symbols()), place + term.nodes().len()));
                sort_at = (term.children().count() == 2).then_some(place + 1);
            }
            Head::Symbol(symbol)
                if sort_at != Some(place)
                    && !term
                        .children()
                        .map(sort_of)
                        .eq(type_of(symbol).arguments.iter().copied()) =>
            {
                let spelling = theory.symbols().spelling(symbol);
                return Err(format!("`{spelling}` has an argument of the wrong sort"));
            }
            Head::Operator(Operator::Equal)
                if term.children().any(|side| sort_of(side) != sort_of(term.last_child())) =>
            {
                return Err("the sides of an equation have different sorts".into());
            }
            _ => {}
        }
    }
    Ok(())
}
