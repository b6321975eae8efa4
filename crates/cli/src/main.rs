//! The `premisa` command.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Proves theorems in large TPTP libraries, learning which premises matter.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {}

fn main() -> ExitCode {
    match Cli::try_parse().map(|cli| cli.command) {
        Err(error) => error.exit(),
    }
}
