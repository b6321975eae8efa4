//! The checker, on tables of small proofs, on real provers' proofs, and on mutants of those.

mod limits;
mod mutation;
mod mutator;
mod proover;
mod provers;
mod steps;
