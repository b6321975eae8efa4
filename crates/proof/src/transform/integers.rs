//! Declares the integer functions for a prover that knows no arithmetic, and so takes `$int` as just another sort.

use std::sync::Arc;

use premisa_tptp::Theory;

use super::first_order::is_first_order;
use super::{Fidelity, Reader, Transform};
use crate::input::Input;
use crate::logic::Logic;
use crate::problem::Problem;

const FUNCTIONS: [(&str, usize); 4] =
    [("$uminus", 1), ("$product", 2), ("$difference", 2), ("$sum", 2)];

#[derive(Debug)]
struct IntegerDeclarations;

pub(super) fn adapt(problem: &mut Problem, reader: &Reader<'_>) -> Option<Arc<dyn Transform>> {
    let theory = reader.theory;
    let mut formulas = problem.statements(theory).chain(problem.declarations(theory));
    let is_needed = formulas.any(|formula| theory.traits(formula).arithmetic)
        && !(reader.reads)(Logic::Arithmetic)
        && is_first_order(theory, problem);
    is_needed.then(|| Arc::new(IntegerDeclarations) as _)
}

impl Transform for IntegerDeclarations {
    fn rewrite(&self, input: &mut Input<'_>) {
        for (function, arity) in FUNCTIONS {
            input.declare(function, &["$int"; 2][..arity], "$int");
        }
    }

    fn fidelity(&self) -> Fidelity {
        Fidelity::Sound
    }

    /// The strategy's prover and the formulas settle whether it applies.
    fn extend_key(&self, _: &Theory, _: &mut Vec<u8>) {}
}
