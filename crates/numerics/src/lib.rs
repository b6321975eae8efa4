//! Dense matrices and multi-output least squares, single-threaded and in `f64`.
//!
//! This is a crate of its own so that nalgebra's generic code is compiled once, and optimised even in debug builds.

mod matrix;
mod regression;

pub use matrix::{Cholesky, Matrix};
pub use regression::{Regression, Relevance};
