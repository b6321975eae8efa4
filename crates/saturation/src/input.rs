//! From TPTP text to clauses.
//!
//! What depends on a formula alone, its [`profile`] and its [`clausal`] form, is made once and kept in the [`Cache`].
//! What depends on the other formulas, such as the order of the premises and of the symbols, is in the [`Problem`].

mod cache;
pub(crate) mod clausal;
pub(crate) mod formula;
mod naming;
mod normal_form;
mod precedence;
mod problem;
mod profile;
mod ranking;
pub(crate) mod sorts;

pub(crate) use cache::{Cache, Statement};
pub(crate) use problem::Problem;
