//! The default ranker: a cascade of boosted trees over inputs that name no symbol.
//!
//! Read [`stages`] first, which takes one goal through the cascade, and then [`inputs`], which lists what the trees
//! see. Most other modules compute one group of those inputs.

mod analogy;
mod analysis;
mod context;
mod inputs;
mod lookahead;
mod matching;
pub mod model;
mod profile;
pub mod ranker;
mod sparse;
pub mod stages;
pub mod statistics;
mod targets;
#[cfg(test)]
mod tests;
mod typing;
mod voting;
