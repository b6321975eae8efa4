//! Runs the `premisa` command as its users do.

mod eval;
mod sandbox;
mod select;
