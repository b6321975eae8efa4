//! `premisa check`: reads the input as `prove` would, and says what is in it.

use std::io::Write;
use std::process::ExitCode;

use crate::input::InputArgs;

/// Read problems or a library, show what is wrong with them, and print counts. No prover runs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    premisa check --library problems/library.p --proofs problems/library.deps")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let input = args.input.load()?;
    let status = input.report_failures();
    let counts = [
        ("problems", input.problems.len()),
        ("unreadable problems", input.failures.len()),
        ("units", input.theory.units().len()),
        ("different formulas", input.theory.library_order().len()),
        ("symbols", input.theory.symbols().count()),
        ("known proofs", input.proofs.len()),
    ];
    for (label, count) in counts {
        writeln!(std::io::stdout(), "{label}: {count}")?;
    }
    Ok(status)
}
