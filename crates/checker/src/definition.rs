//! Works out what the symbols that a step introduces stand for.
//!
//! A Skolem symbol is defined as a witness of the quantifier that it replaces. Any other symbol is defined by solving
//! the step's formula for it. The kernel then accepts a definition only if the symbol is new and not circular.

use premisa_kernel::{Bank, Head, Id, Ids, Kernel, Sort, Symbol};
use rustc_hash::FxHashMap;

use crate::clause::{clausify, replace};
use crate::shape::{Shape, operands, parts, shape, symbol};
use crate::unifier::Unifier;

/// The conjunction of some clauses, with constants for their variables, such that all terms of a Skolem symbol are
/// the same. Together, the clauses of a formula tell which quantifier each symbol replaces; one alone may not.
pub(crate) fn align_clauses(bank: &mut Bank, unifier: &mut Unifier, formulas: &[Id]) -> Option<Id> {
    let mut clauses = Vec::new();
    for &formula in formulas {
        for clause in clausify(bank, unifier, formula, false)? {
            clauses.push(bank.or(clause.literals)?);
        }
    }
    let (all, mut first_terms) = (parts(bank, &clauses)?, FxHashMap::default());
    for &part in &all {
        if let Some(skolem) = symbol(bank, part).filter(|it| unifier.skolem_symbols.contains(it)) {
            unifier.unify(bank, *first_terms.entry(skolem).or_insert(part), part);
        }
    }
    for part in all {
        if let Head::Variable(unknown, sort) = bank.head(unifier.walk(bank, part)) {
            let constant = bank.free_symbol(&[], sort);
            unifier.bind(unknown, bank.make(Head::Apply(constant), Ids::new())?);
        }
    }
    let conjunction = bank.and(clauses)?;
    unifier.resolve(bank, conjunction)
}

/// Defines the symbol of each Skolem term that a search has matched with a witness.
pub(crate) fn define_skolem_symbols(
    kernel: &mut Kernel,
    unifier: &mut Unifier,
) -> Option<Vec<Symbol>> {
    let (mut defined, pairs) = (Vec::new(), std::mem::take(&mut unifier.skolem_terms));
    for (term, witness) in pairs {
        let bank = &mut kernel.bank;
        let skolem = symbol(bank, term)?;
        if defined.contains(&skolem) {
            continue;
        }
        let arguments = Ids::from_slice(bank.children(term));
        let arguments: Ids =
            arguments.iter().map(|&it| unifier.ground(bank, it)).collect::<Option<_>>()?;
        let witness = unifier.ground(bank, witness)?;
        let body = abstract_terms(bank, witness, &arguments)?;
        kernel.define(skolem, body)?;
        defined.push(skolem);
    }
    Some(defined)
}

/// Makes a closed term a function of some of its subterms.
fn abstract_terms(bank: &mut Bank, term: Id, arguments: &[Id]) -> Option<Id> {
    let mut abstracted = FxHashMap::default();
    let mut all = parts(bank, &[term])?;
    // A term is stored after its subterms.
    all.sort_unstable();
    for part in all {
        let new = match arguments.iter().rev().position(|&it| it == part) {
            Some(index) => bank.variable(index as u32, bank.sort(part))?,
            None => bank.map_children(part, |_, child| abstracted.get(&child).copied())?,
        };
        abstracted.insert(part, new);
    }
    abstracted.get(&term).copied()
}

/// What one of `candidates` must stand for, if `formula` is an equation or equivalence that says so.
pub(crate) fn explicit_definition(
    bank: &mut Bank,
    formula: Id,
    candidates: &[Symbol],
) -> Option<(Symbol, Id)> {
    let matrix = bank.prefix(formula).1;
    let is_equation = bank.head(matrix) == Head::Equal && !matrix.is_negated();
    (is_equation || bank.head(matrix) == Head::Iff).then_some(())?;
    let (one, other) = (bank.children(matrix)[0], bank.children(matrix)[1]);
    candidates.iter().find_map(|&candidate| {
        let mut sides = [(one, other), (other, one)].into_iter();
        let (head, body) = sides.find(|it| symbol(bank, it.0) == Some(candidate))?;
        let body = as_function_of(bank, body.negated_if(matrix.is_negated()), head)?;
        Some((candidate, body))
    })
}

/// A meaning for a predicate under which `formula` holds, if it holds under any.
pub(crate) fn implicit_definition(bank: &mut Bank, formula: Id, predicate: Symbol) -> Option<Id> {
    (bank.signature(predicate).result == Sort::FORMULA).then_some(())?;
    let matrix = bank.prefix(formula).1;
    let all = parts(bank, &[matrix])?;
    let atom = all.into_iter().find(|&it| symbol(bank, it) == Some(predicate))?;
    let conjuncts = if shape(bank, matrix) == Shape::And {
        operands(bank, matrix)
    } else {
        Ids::from_slice(&[matrix])
    };
    for conjunct in conjuncts {
        // A second occurrence makes it a circular definition, even if that happens to have a solution.
        let mut count = 0;
        replace(bank, conjunct, (atom, atom), &(0..0), &mut count)?;
        (count <= 1).then_some(())?;
    }
    let arguments = Ids::from_slice(bank.children(atom));
    if matrix.positive() == atom && bank.reach(atom) == 0 {
        // Inequality splitting names the set of one term.
        let mut equations = Ids::new();
        for (&argument, index) in arguments.iter().rev().zip(0..) {
            let variable = bank.variable(index, bank.sort(argument))?;
            equations.push(bank.equal(variable, argument)?);
        }
        return Some(bank.and(equations)?.negated_if(matrix.is_negated()));
    }
    let mut others = bank.free_variables(matrix)?;
    others.retain(|it| !arguments.contains(it));
    // The predicate is true where the formula allows that, or if it always does, only where the formula needs it.
    let mut solve = |value: Id| {
        let rest = replace(bank, matrix, (atom, value), &(0..usize::MAX), &mut 0)?;
        let mut rest = bank.map_variables(rest, &mut |bank, index, sort| {
            let variable = bank.variable(index, sort)?;
            let position =
                others.iter().rev().chain(arguments.iter().rev()).position(|&it| it == variable)?;
            bank.variable(position as u32, sort)
        })?;
        for &variable in others.iter().rev() {
            rest = bank.forall(bank.sort(variable), rest)?;
        }
        Some(rest)
    };
    match solve(Id::TRUE)? {
        Id::TRUE => solve(Id::FALSE).map(|it| !it),
        allowed => Some(allowed),
    }
}

/// Renumbers the free variables of `body` by their places among the arguments of `head`.
fn as_function_of(bank: &mut Bank, body: Id, head: Id) -> Option<Id> {
    let arguments = Ids::from_slice(bank.children(head));
    arguments.iter().all(|&it| matches!(bank.head(it), Head::Variable(..))).then_some(())?;
    bank.map_variables(body, &mut |bank, index, sort| {
        let variable = bank.variable(index, sort)?;
        let position = arguments.iter().rev().position(|&it| it == variable)?;
        bank.variable(position as u32, sort)
    })
}
