//! `premisa doctor`: shows which provers work, and how to install the others.

use std::io::Write;
use std::process::ExitCode;

use anyhow::ensure;
use premisa_provers::{Definition, Language, OWN_EXECUTABLE, Prover, ProverError};
use premisa_scheduler::Config;

/// Show which provers were found, prove a toy problem with each, and say how to install the rest.
///
/// The exit status is 0 if at least one prover was found and all that were found or configured work.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  premisa doctor\n  premisa doctor --config premisa.toml")]
pub struct Args {
    /// A TOML file that adds provers or changes the built-in ones
    #[arg(long, value_name = "FILE_OR_PRESET")]
    config: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = Config::load(args.config.as_deref())?;
    let mut out = std::io::stdout().lock();
    let (mut working, mut broken) = (0, 0);
    for (name, definition) in Definition::all(&config.provers) {
        match Prover::find(&name, &definition, OWN_EXECUTABLE.as_ref()).and_then(examine) {
            Ok(findings) => {
                working += 1;
                writeln!(out, "{name}: works\n{findings}")?;
            }
            Err(ProverError::NotFound { program, install, .. }) => {
                broken += usize::from(config.provers.contains_key(&name));
                writeln!(
                    out,
                    "{name}: not found\n  There is no executable `{program}`. {install}"
                )?;
            }
            Err(ProverError::Broken { failure, .. }) => {
                broken += 1;
                writeln!(out, "{name}: BROKEN\n  {failure}")?;
            }
        }
    }
    ensure!(broken == 0, "a prover is installed or configured but does not work");
    ensure!(working > 0, "no prover was found, and premisa needs at least one");
    Ok(ExitCode::SUCCESS)
}

fn examine(prover: Prover) -> Result<String, ProverError> {
    let languages = prover.languages();
    let plainest = languages.iter().find(|&&language| language != Language::Cnf);
    let toy = prover.prove_toy(*plainest.unwrap_or(&Language::Cnf))?;
    let languages: Vec<_> = languages.iter().map(Language::to_string).collect();
    Ok(format!(
        "  program:   {}\n  version:   {}\n  languages: {}\n  toy proof: {:.1?} of CPU time",
        prover.program(),
        prover.version(),
        languages.join(" "),
        toy.cpu
    ))
}
