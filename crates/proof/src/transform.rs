//! Transforms rewrite a problem for a backend. Whatever they do is undone in the proof, or appears as a step.
//!
//! A transform that some backends need is one file here and one line of [`ADAPTATIONS`]. One that the search
//! chooses, such as a [`Reduction`], is given to [`Problem::apply`].

mod conditionals;
mod distinct;
mod first_order;
mod integers;
mod lowering;
mod plain_syntax;
mod reduction;
mod values;

use std::fmt::Debug;
use std::sync::Arc;

use premisa_tptp::{FormulaId, Theory};

pub use self::first_order::{has_first_order_goal, is_first_order};
pub(crate) use self::reduction::REDUCTION_RULE;
pub use self::reduction::{Reduction, Rule};
use crate::formula::Formula;
use crate::input::Input;
use crate::logic::Logic;
use crate::problem::Problem;
use crate::signature::Signature;

/// The adaptations, in the order in which they apply.
pub(crate) const ADAPTATIONS: &[Adaptation] = &[
    first_order::adapt,
    conditionals::adapt,
    values::adapt,
    distinct::adapt,
    lowering::adapt,
    integers::adapt,
    plain_syntax::adapt,
];

/// Removes the premises that a backend cannot be given, or returns a transform that it needs for this problem.
type Adaptation = fn(&mut Problem, &Reader<'_>) -> Option<Arc<dyn Transform>>;

/// The backend to which a problem is being adapted.
pub(crate) struct Reader<'a> {
    pub theory: &'a Theory,
    pub reads: &'a dyn Fn(Logic) -> bool,
}

/// What an answer to a rewritten problem says of the original.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fidelity {
    /// Nothing. A proof only names premises from which to reconstruct one.
    Unsound,
    /// A proof carries over, and a disproof does not.
    Sound,
    /// Both carry over.
    Exact,
}

/// One way to rewrite a problem.
pub trait Transform: Debug + Send + Sync {
    /// Rewrites the units. Given the same input, it must do the same again.
    fn rewrite(&self, input: &mut Input<'_>);

    /// Undoes, in the formula of one step of a proof, a change of notation that `rewrite` made without a step.
    fn lift(&self, _formula: &mut Formula, _signature: &mut Signature<'_>) {}

    /// What answers to the rewritten problem are worth.
    fn fidelity(&self) -> Fidelity;

    /// Adds to the bytes of the cache key whatever the formulas and the strategy leave open.
    fn extend_key(&self, theory: &Theory, key: &mut Vec<u8>);

    /// The premises that it applies itself, and that the backend therefore need not get.
    fn premises(&self) -> &[FormulaId] {
        &[]
    }
}
