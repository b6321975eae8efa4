//! Runs the `premisa` command as its users do.

mod eval;
mod ltb;
mod overnight;
mod prove;
mod report;
mod sandbox;
mod search;
mod select;
mod typed;
mod train;
mod verify;
