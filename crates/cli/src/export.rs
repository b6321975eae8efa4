//! `premisa export`: prints which premises proved which goal.

use std::io::Write;
use std::process::ExitCode;

use premisa_tptp::write_proof_line;
use rustc_hash::FxHashMap;

use crate::report::Source;

/// Print the proofs of the latest run as `goal:premise premise` lines, which --proofs reads back.
///
/// Proofs from contradictory premises say nothing about their goals, and are left out. If problem files share a goal's
/// name, its lines end in `% in FILE`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  premisa export nightly > library.deps")]
pub struct Args {
    #[command(flatten)]
    source: Source,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (mut lines, snapshot) = (String::new(), args.source.snapshot()?);
    let proofs = snapshot
        .problems
        .iter()
        .filter_map(|(it, _)| Some((it.learned_goal.as_ref()?, &it.result)));
    let mut uses = FxHashMap::<_, usize>::default();
    proofs.clone().for_each(|(goal, _)| *uses.entry(goal).or_default() += 1);
    for (goal, result) in proofs {
        let is_shared = uses[goal] > 1 && result.problem != *goal;
        write_proof_line(&mut lines, goal, &result.premises, is_shared.then_some(&result.problem));
    }
    std::io::stdout().write_all(lines.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
