//! `premisa normalize`: prints a file as premisa understands it.

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use premisa_tptp::Theory;

/// Print a problem with its includes expanded, one unit a line, without comments or annotations
#[derive(clap::Args)]
#[command(after_help = "Example:\n  premisa normalize problems/library.p")]
pub struct Args {
    /// A TPTP file in any language
    file: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut theory = Theory::new();
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    let mut line = String::new();
    for unit in theory.load_units(&args.file)? {
        line.clear();
        theory.write_unit(&mut line, unit, theory.unit(unit).role);
        out.write_all(line.as_bytes())?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
