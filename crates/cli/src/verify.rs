//! `premisa verify`: checks a run's proof files against today's input. The store is never opened.

mod files;
mod reprove;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use premisa_scheduler::Config;

use self::files::{Audit, Claim};
use self::reprove::{Finding, Reprover, Tallies, Tally};
use crate::options::parse_time;
use crate::options::{DEFAULT_OUT, ProverOptions};
use crate::run::block_on;

/// The exit status when no proof is wrong, but some are not confirmed. 2 is that of a usage error.
const UNCONFIRMED: u8 = 3;

/// Check each proof file in DIR against today's input, without trusting the store.
///
/// A proof's leaves must be its problem's own formulas, its steps must lead from them to $false, and a prover must
/// prove the goal again from those leaves alone. The exit status is 0 if every proof holds, 1 if one is wrong, and 3
/// if none is wrong but one is not confirmed.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  premisa verify nightly\n  premisa verify run --sample 100 --limit 10s"
)]
pub struct Args {
    /// The output folder of a run
    #[arg(value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
    /// The library, if it has moved since the run
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
    /// Prove only this many again, evenly spaced. All files are still checked
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// The CPU time for each try at proving a goal again
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = parse_time)]
    limit: Duration,
    #[command(flatten)]
    provers: ProverOptions,
    /// A configuration that defines provers or strategies
    #[arg(long, value_name = "FILE_OR_PRESET")]
    config: Option<String>,
}

/// Checks the proofs, and prints what it finds.
pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = Config::load(args.config.as_deref())?;
    let Audit { theory, sound, wrong } = Audit::of(&args.out, args.library.as_deref())?;
    let mut out = std::io::stdout().lock();
    for (file, reason) in &wrong {
        writeln!(out, "WRONG {}: {reason}", args.out.join(file).display())?;
    }
    let size = args.sample.map_or(sound.len(), |size| size.min(sound.len()));
    let sample: Vec<&Claim> = (0..size).map(|number| &sound[number * sound.len() / size]).collect();
    let (mut findings, mut tallies) = (Vec::new(), Tallies::new());
    if !sample.is_empty() {
        (findings, tallies) = block_on(async {
            let dispatcher = args.provers.start(args.provers.portfolio(&config)?, 0).await?;
            Reprover { theory: &theory, dispatcher, limit: args.limit }.run(&sample).await
        })?;
    }
    let (mut confirmed, mut unconfirmed, mut wrong) = (0, 0, wrong.len());
    for (claim, finding) in sample.iter().zip(findings) {
        let file = args.out.join(&claim.file);
        match finding {
            Finding::Confirmed => confirmed += 1,
            Finding::Refuted { by } => {
                wrong += 1;
                writeln!(
                    out,
                    "WRONG {}: {by} shows that its leaves do not prove the goal",
                    file.display()
                )?;
            }
            Finding::Unconfirmed { reason } => {
                unconfirmed += 1;
                writeln!(out, "UNCONFIRMED {}: {reason}", file.display())?;
            }
        }
    }
    for ((finder, checker), Tally { confirmed, unconfirmed, refuted }) in tallies {
        writeln!(
            out,
            "Found by {finder}, checked by {checker}: {confirmed} confirmed, {unconfirmed} timed out or gave up, {refuted} refuted."
        )?;
    }
    let skipped = sound.len() - size;
    let total = confirmed + unconfirmed + wrong + skipped;
    let rest = if skipped > 0 { format!(", {skipped} not proved again") } else { String::new() };
    writeln!(
        out,
        "Checked {total}: {confirmed} confirmed, {unconfirmed} unconfirmed, {wrong} wrong{rest}."
    )?;
    Ok(match (wrong, unconfirmed) {
        (0, 0) => ExitCode::SUCCESS,
        (0, _) => UNCONFIRMED.into(),
        _ => ExitCode::FAILURE,
    })
}
