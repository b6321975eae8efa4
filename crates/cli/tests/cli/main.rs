//! Runs the `premisa` command as its users do.

mod eval;
mod ltb;
mod overnight;
mod report;
mod sandbox;
mod select;
mod verify;
