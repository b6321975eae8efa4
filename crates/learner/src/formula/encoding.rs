//! Detects, by their statistics alone, the symbols with which an export encodes types in untyped logic.
//!
//! These are the [`Wrappers`], and the *guards*: predicates that mostly restrict a variable just after its quantifier,
//! as `nat` does in `![X]: (nat(X) => ...)`.

use premisa_tptp::{Head, Operator, Symbol, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::Outline;
use super::wrappers::{Tag, Wrappers};

/// Wrappers are found on an even sample of about this many formulas.
const SAMPLE_SIZE: usize = 2000;
/// A wrapper fills at least this share, and this number, of the places where it could occur.
const WRAPPER_SHARE: f64 = 0.8;
const LEAST_WRAPPER_USES: usize = 20;
const LEAST_GUARD_USES: usize = 2;

pub fn detect_wrappers(formulas: &[Term]) -> Wrappers {
    let sample = formulas.iter().step_by(formulas.len() / SAMPLE_SIZE + 1);
    let outlines: Vec<Outline> =
        sample.map(|&formula| Outline::new(formula, &Wrappers::default())).collect();
    let (equations, predications): (Vec<Term>, Vec<Term>) = outlines
        .iter()
        .flat_map(Outline::literals)
        .map(|literal| literal.atom)
        .partition(|atom| atom.head() == Head::Operator(Operator::Equal));
    let sides: Vec<Term> = equations.iter().flat_map(|equation| equation.children()).collect();
    Wrappers { tag: detect_tag(&sides), truth: detect_truth_wrapper(&predications) }
}

/// The symbol of this arity that heads nearly all of `terms`, with the terms that it heads.
fn dominant_head<'a>(terms: &[Term<'a>], arity: usize) -> Option<(Symbol, Vec<Term<'a>>)> {
    let mut by_head: FxHashMap<Symbol, Vec<Term>> = FxHashMap::default();
    for &term in terms.iter().filter(|term| term.children().count() == arity) {
        if let Head::Symbol(symbol) = term.head() {
            by_head.entry(symbol).or_default().push(term);
        }
    }
    let least = LEAST_WRAPPER_USES.max((WRAPPER_SHARE * terms.len() as f64) as usize);
    by_head.into_iter().find(|(_, headed)| headed.len() >= least)
}

/// Unlike a common binary operation, a tag is never its own argument, and never occurs inside its type argument.
fn detect_tag(equation_sides: &[Term]) -> Option<Tag> {
    let (symbol, tagged) = dominant_head(equation_sides, 2)?;
    let arguments = |position| tagged.iter().filter_map(move |term| term.children().nth(position));
    if arguments(0).chain(arguments(1)).any(|argument| argument.head() == Head::Symbol(symbol)) {
        return None;
    }
    let holds_tags = |position| {
        arguments(position).any(|argument| argument.symbols().any(|inner| inner == symbol))
    };
    (holds_tags(0) != holds_tags(1)).then(|| Tag { symbol, type_comes_first: holds_tags(1) })
}

fn detect_truth_wrapper(predications: &[Term]) -> Option<Symbol> {
    let (symbol, atoms) = dominant_head(predications, 1)?;
    let compound =
        atoms.iter().filter(|atom| matches!(atom.last_child().head(), Head::Symbol(_))).count();
    (2 * compound > atoms.len()).then_some(symbol)
}

/// The predicates that mostly occur in a guard's position.
pub fn detect_guards(outlines: &[Outline]) -> FxHashSet<Symbol> {
    let mut uses: FxHashMap<Symbol, (usize, usize)> = FxHashMap::default();
    for literal in outlines.iter().flat_map(Outline::literals) {
        if let Head::Symbol(predicate) = literal.atom.head() {
            let (guarding, total) = uses.entry(predicate).or_default();
            *guarding += usize::from(literal.is_guard);
            *total += 1;
        }
    }
    let guards = uses
        .into_iter()
        .filter(|&(_, (guarding, total))| guarding >= LEAST_GUARD_USES && 2 * guarding > total);
    guards.map(|(predicate, _)| predicate).collect()
}
