//! Runs the `premisa` command as its users do.

mod eval;
mod ltb;
mod sandbox;
mod select;
