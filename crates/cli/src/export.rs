//! `premisa export`: prints which premises proved which goal.

use std::io::Write;
use std::process::ExitCode;

use premisa_tptp::write_proof_line;

use crate::report::Source;

/// Print the proofs of the latest run as `goal:premise premise` lines, which --proofs reads back.
///
/// Proofs from contradictory premises say nothing about their goals, and are left out.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  premisa export nightly > library.deps")]
pub struct Args {
    #[command(flatten)]
    source: Source,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut lines = String::new();
    for (record, _) in &args.source.snapshot()?.problems {
        if let Some(goal) = &record.learned_goal {
            write_proof_line(&mut lines, goal, record.result.premises.iter().map(String::as_str));
        }
    }
    std::io::stdout().write_all(lines.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
