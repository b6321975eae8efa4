//! The transforms that a selector can ask for. They need what the learner knows of the library.
//!
//! A new one is a file here and a line of [`Transforms::default`]. Those that backends need are in `premisa_proof`.

mod erasure;
mod unfolding;

use premisa_learner::Knowledge;
use premisa_proof::Problem;
use premisa_tptp::{FormulaId, Theory};

pub(crate) use self::erasure::has_tags;
use crate::config::Selector;

/// What an attempt on a part of a problem asks for. A whole problem is sent as it is, since its saturation may
/// settle it.
pub(crate) struct Request<'a> {
    pub theory: &'a Theory,
    pub knowledge: &'a Knowledge,
    pub selector: &'a Selector,
    /// Gives the goal's best premises, also beyond those of the attempt.
    pub ranking: &'a dyn Fn() -> Vec<FormulaId>,
    /// Whether the backend prints TSTP.
    pub writes_tstp: bool,
}

/// Applies one transform where a request asks for it and it fits.
trait Offer: Send {
    fn apply(&mut self, problem: &mut Problem, request: &Request<'_>);
}

/// All transforms on offer, in the order in which they apply.
pub(crate) struct Transforms(Vec<Box<dyn Offer>>);

impl Default for Transforms {
    fn default() -> Self {
        Self(vec![Box::new(unfolding::Unfolding::default()), Box::new(erasure::Erasure)])
    }
}

impl Transforms {
    pub fn apply(&mut self, problem: &mut Problem, request: &Request<'_>) {
        self.0.iter_mut().for_each(|offer| offer.apply(problem, request));
    }
}
