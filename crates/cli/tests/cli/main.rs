//! Runs the `premisa` command as its users do.

mod browser;
mod check;
mod eval;
mod example;
mod explain;
mod external;
mod input;
mod ltb;
mod manual;
mod overnight;
mod prove;
mod provers;
mod refuted;
mod report;
mod research;
mod sandbox;
mod search;
mod select;
mod serve;
mod train;
mod typed;
mod upgrade;
mod verdicts;
mod verify;
