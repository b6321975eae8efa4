//! Finds the theorems that are instances of earlier formulas.
//!
//! Matching only proposes a pair. It counts once the theorem has been proved from that formula alone.

use std::hash::{Hash, Hasher};

use premisa_tptp::{Binder, Head, Operator, Symbol, Term, Theory, UnitId};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::counts::statements;
use super::prover::{CheckedProver, MOST_WORK, Question};
use super::{Finding, Kind};

pub(super) fn find(theory: &Theory) -> Vec<Finding> {
    let goals: FxHashMap<_, _> =
        theory.library_goals().filter_map(|it| Some((theory.claim(it)?, it))).collect();
    // An instance has the shape of the general formula, and all its symbols. So one of those serves as an index.
    let mut earlier = FxHashMap::<(u64, Option<Symbol>), Vec<UnitId>>::default();
    let (mut prover, mut seen) = (CheckedProver::default(), FxHashSet::default());
    let matrix = |unit| Matrix::of(theory.term(theory.unit(unit).formula));
    let mut findings = Vec::new();
    for unit in statements(theory).filter(|&it| seen.insert(theory.unit(it).formula)) {
        let own = matrix(unit);
        let (shape, mut symbols) = (own.shape(), Vec::from_iter(own.body.symbols().map(Some)));
        symbols.push(None);
        symbols.sort_unstable();
        symbols.dedup();
        if let Some(&problem) = goals.get(&unit) {
            let alike = symbols.iter().flat_map(|&it| earlier.get(&(shape, it))).flatten();
            findings.extend(alike.filter(|&&it| matrix(it).matches(&own)).find_map(|&general| {
                let question = Question { theory, problem, premises: &[general] };
                let goal = theory.term(theory.unit(unit).formula);
                let proof = prover.prove(&question, goal, MOST_WORK)?;
                let kind = Kind::Instance { of: proof.premises.first()?.clone() };
                Some(Finding { kind, name: theory.name(unit).into(), proof: Some(proof.text) })
            }));
        }
        if theory.is_usable(unit) && own.variables > 0 {
            earlier.entry((shape, symbols[symbols.len() - 1])).or_default().push(unit);
        }
    }
    findings
}

/// A formula without its leading universal quantifiers.
struct Matrix<'a> {
    /// How many there were. Their variables have the lowest numbers.
    variables: u32,
    body: Term<'a>,
}

impl<'a> Matrix<'a> {
    fn of(mut body: Term<'a>) -> Self {
        let mut variables = 0;
        while let Head::Binder(Binder::Forall | Binder::Implicit) = body.head() {
            (variables, body) = (variables + 1, body.last_child());
        }
        Self { variables, body }
    }

    /// A hash of its connectives, quantifiers and predicates, without their arguments.
    fn shape(&self) -> u64 {
        let (mut hasher, mut nodes) = (FxHasher::default(), self.body.nodes());
        while let Some(node) = nodes.first() {
            node.head().hash(&mut hasher);
            let is_atom = matches!(node.head(), Head::Symbol(_) | Head::Operator(Operator::Equal));
            nodes = &nodes[if is_atom { node.size() } else { 1 }..];
        }
        hasher.finish()
    }

    /// Whether some terms in place of its variables give `other`.
    fn matches(&self, other: &Self) -> bool {
        let (mut values, mut rest) = (FxHashMap::default(), other.body.nodes());
        for node in self.body.nodes() {
            let Some(&counterpart) = rest.first() else { return false };
            let mut length = 1;
            let fits = match (node.head(), counterpart.head()) {
                (Head::Variable(level), _) if level < self.variables => {
                    length = counterpart.size();
                    let value = &rest[..length];
                    let is_inner = |it| matches!(it, Head::Variable(it) if it >= other.variables);
                    *values.entry(level).or_insert(value) == value
                        && !value.iter().any(|it| is_inner(it.head()))
                }
                (Head::Variable(level), Head::Variable(others)) => {
                    level + other.variables == others + self.variables
                }
                (head, others) => head == others,
            };
            if !fits {
                return false;
            }
            rest = &rest[length..];
        }
        rest.is_empty()
    }
}
