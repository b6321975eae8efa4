//! Works out what the symbols that a step introduces stand for.
//!
//! A Skolem symbol is defined as a witness of the quantifier that it replaces. Any other symbol is defined by solving
//! the step's formula for it. The kernel then accepts a definition only if the symbol is new and not circular.

use premisa_kernel::{Bank, Head, Id, Ids, Kernel, Sort, Symbol};

use crate::clause::replace;
use crate::shape::{parts, symbol};
use crate::unifier::Unifier;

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
        // A clause may lack the literals that tell which argument is which. Any choice serves it, and this one is
        // likely to serve the formula's other clauses.
        let known = unifier.resolve(bank, witness).and_then(|it| parts(bank, &[it]))?;
        let mut spare: Ids = arguments.iter().copied().filter(|it| !known.contains(it)).collect();
        for &unknown in known.iter().rev() {
            if matches!(bank.head(unknown), Head::Variable(..))
                && let Some(at) = spare.iter().position(|&it| bank.sort(it) == bank.sort(unknown))
            {
                unifier.unify(bank, unknown, spare.remove(at));
            }
        }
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
    match arguments.iter().rev().position(|&it| it == term) {
        Some(index) => bank.variable(index as u32, bank.sort(term)),
        None => bank.map_children(term, |bank, child| abstract_terms(bank, child, arguments)),
    }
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
    let (sorts, matrix) = bank.prefix(formula);
    let all = parts(bank, &[matrix])?;
    let atom = all.into_iter().find(|&it| symbol(bank, it) == Some(predicate))?;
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
    // The predicate is true where the formula allows that, or if it always does, only where the formula needs it.
    let mut solve = |value: Id| {
        let rest = replace(bank, matrix, (atom, value), &(0..usize::MAX), &mut 0)?;
        let depth = sorts.len() as u32;
        let mut rest = bank.map_variables(rest, 0, &mut |bank, index, sort| {
            let variable = bank.variable(index, sort)?;
            let position = arguments.iter().rev().position(|&it| it == variable);
            bank.variable(position.map_or(index, |it| depth + it as u32), sort)
        })?;
        for &sort in sorts.iter().rev() {
            rest = bank.forall(sort, rest)?;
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
    bank.map_variables(body, 0, &mut |bank, index, sort| {
        let variable = bank.variable(index, sort)?;
        let position = arguments.iter().rev().position(|&it| it == variable)?;
        bank.variable(position as u32, sort)
    })
}
