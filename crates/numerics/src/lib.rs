//! Dense matrices and multi-output least squares, single-threaded and in `f64`.
//!
//! This is a crate of its own so that faer's generic kernels are compiled once, not with each change to the learner.

mod matrix;
mod regression;

pub use matrix::{Cholesky, Matrix};
pub use regression::{Regression, Relevance};
