//! `premisa worker`: runs provers for another premisa process.

use std::io::IsTerminal;

use anyhow::{Context, ensure};

/// Run provers for another premisa, which starts it and talks to it on its standard streams.
#[derive(clap::Args)]
#[command(after_help = "Example, to see which version a cluster node has:\n  \
                        srun -N1 premisa worker </dev/null")]
pub struct Args {}

/// Serves until standard input closes.
pub fn run(_: Args) -> anyhow::Result<()> {
    ensure!(!std::io::stdin().is_terminal(), "a worker is started by `premisa prove`, not by hand");
    premisa_provers::serve().context("the worker failed")
}
