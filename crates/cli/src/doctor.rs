//! `premisa doctor`: shows which provers work, and how to install the others.

use std::io::Write;
use std::process::ExitCode;

use anyhow::ensure;
use premisa_provers::{
    Backend, BackendError, Definition, Failure, Language, OWN_EXECUTABLE, find_backend,
};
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

/// Tries each prover, and prints what it finds.
pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = Config::load(args.config.as_deref())?;
    let mut out = std::io::stdout().lock();
    let (mut working, mut broken) = (0, 0);
    for (name, definition) in Definition::all(&config.provers) {
        match find_backend(&name, &definition, OWN_EXECUTABLE.as_ref()).map(|it| examine(&*it)) {
            Ok(Ok(findings)) => {
                working += 1;
                writeln!(out, "{name}: works\n{findings}")?;
            }
            Ok(Err(failure)) => {
                broken += 1;
                writeln!(out, "{name}: BROKEN\n  {failure}")?;
            }
            Err(BackendError { program, install, .. }) => {
                broken += usize::from(config.provers.contains_key(&name));
                writeln!(
                    out,
                    "{name}: not found\n  There is no executable `{program}`. {install}"
                )?;
            }
        }
    }
    ensure!(broken == 0, "a prover is installed or configured but does not work");
    ensure!(working > 0, "no prover was found, and premisa needs at least one");
    Ok(ExitCode::SUCCESS)
}

fn examine(backend: &dyn Backend) -> Result<String, Failure> {
    let cpu = backend.self_test()?;
    let languages = Language::ALL.into_iter().filter(|&it| backend.reads(it));
    let languages: Vec<_> = languages.map(|it| it.to_string()).collect();
    Ok(format!(
        "  program:   {}\n  version:   {}\n  languages: {}\n  toy proof: {:.1?} of CPU time",
        backend.program().unwrap_or("part of premisa"),
        backend.version(),
        languages.join(" "),
        cpu
    ))
}
