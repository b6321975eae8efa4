//! Gradient-boosted oblivious trees on one-byte inputs.

pub mod boosting;
pub mod forest;
