//! Trains and validates models for the default ranker.

mod episodes;
mod fitting;
pub(crate) mod retraining;
mod validation;

pub use episodes::NoExamples;
pub use fitting::train;
pub use validation::{Validation, validate};
