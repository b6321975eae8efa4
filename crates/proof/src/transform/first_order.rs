//! Gives a backend that cannot read all of a problem the part of it that is many-sorted first-order logic.

use std::sync::Arc;

use premisa_tptp::{FormulaId, Fragment, ProblemId, Theory};

use super::{Reader, Transform};
use crate::logic::Logic;
use crate::problem::Problem;

/// Only removes premises, so it needs no transform: the cache key and a disproof both go by the premises.
pub(super) fn adapt(problem: &mut Problem, reader: &Reader<'_>) -> Option<Arc<dyn Transform>> {
    let theory = reader.theory;
    let declarations: Vec<_> = problem.declarations(theory).collect();
    let logics = Logic::of_formulas(theory, problem.statements(theory).chain(declarations.clone()));
    if logics.into_iter().any(|it| !matches!(it, Logic::Fof | Logic::Tf0) && !(reader.reads)(it)) {
        let fragment = Fragment::new(theory, declarations);
        problem.premises.retain(|premise| fragment.contains(premise.formula));
    }
    None
}

/// Whether a backend that reads TF0 can take part in a problem, whatever its language: it can be given the goal.
pub fn has_first_order_goal(theory: &Theory, problem: ProblemId) -> bool {
    is_first_order(theory, &Problem::new(problem, Vec::<FormulaId>::new()))
}

/// Whether all of a problem is in the first-order [`Fragment`].
pub fn is_first_order(theory: &Theory, problem: &Problem) -> bool {
    let declarations: Vec<_> = problem.declarations(theory).collect();
    let fragment = Fragment::new(theory, declarations.iter().copied());
    problem.statements(theory).chain(declarations).all(|formula| fragment.contains(formula))
}
