//! `premisa doctor`: shows which provers work, and how to install the others.

use std::fmt;
use std::time::Duration;

use premisa_provers::{Backend, Definition, Failure, Language, OWN_EXECUTABLE, find_backend};
use premisa_scheduler::Config;

/// Show which provers were found, prove a toy problem with each, and say what the others would add.
///
/// The exit status is 0 if all provers that were found or configured work.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  premisa doctor\n  premisa doctor --config premisa.toml")]
pub struct Args {
    /// A TOML file that adds provers or changes the shipped ones
    #[arg(long, value_name = "FILE_OR_PRESET")]
    pub config: Option<String>,
}

/// The state of each prover, by name.
pub struct Diagnosis(pub Vec<(String, Health)>);

/// The state of one prover.
pub enum Health {
    /// It proved a toy problem.
    Works {
        /// Its executable, unless it is part of premisa.
        program: Option<String>,
        /// Its version.
        version: String,
        /// The languages that it reads.
        languages: Vec<Language>,
        /// The CPU time of the toy proof.
        cpu: Duration,
    },
    /// It is installed, but does not work.
    Broken(Failure),
    /// It is not installed.
    Missing {
        /// What was looked for.
        program: String,
        /// What it would add, and how to install it.
        advice: Vec<String>,
        /// Whether the configuration asks for it.
        is_configured: bool,
    },
}

/// Tries each prover.
pub fn run(args: &Args) -> anyhow::Result<Diagnosis> {
    let config = Config::load(args.config.as_deref())?;
    let diagnose = |(name, definition): (String, Definition)| {
        let health = match find_backend(&name, &definition, OWN_EXECUTABLE.as_ref()) {
            Ok(backend) => examine(&*backend).unwrap_or_else(Health::Broken),
            Err(missing) => Health::Missing {
                program: missing.program,
                advice: definition.adds.into_iter().chain(definition.install).collect(),
                is_configured: config.provers.contains_key(&name),
            },
        };
        (name, health)
    };
    Ok(Diagnosis(Definition::in_order(&config.provers).into_iter().map(diagnose).collect()))
}

fn examine(backend: &dyn Backend) -> Result<Health, Failure> {
    Ok(Health::Works {
        cpu: backend.self_test()?,
        program: backend.program().map(String::from),
        version: backend.version().into(),
        languages: Language::ALL.into_iter().filter(|&it| backend.reads(it)).collect(),
    })
}

impl Diagnosis {
    /// Fails if a prover is installed or configured, but does not work.
    pub fn require_health(&self) -> anyhow::Result<()> {
        let is_faulty = |(_, health): &(_, Health)| {
            matches!(health, Health::Broken(_) | Health::Missing { is_configured: true, .. })
        };
        anyhow::ensure!(
            !self.0.iter().any(is_faulty),
            "a prover is installed or configured but does not work"
        );
        Ok(())
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, health) in &self.0 {
            match health {
                Health::Works { program, version, languages, cpu } => {
                    let languages: Vec<_> = languages.iter().map(Language::to_string).collect();
                    writeln!(out, "{name}: works")?;
                    writeln!(
                        out,
                        "  program:   {}",
                        program.as_deref().unwrap_or("part of premisa")
                    )?;
                    writeln!(out, "  version:   {version}")?;
                    writeln!(out, "  languages: {}", languages.join(" "))?;
                    writeln!(out, "  toy proof: {cpu:.1?} of CPU time")?;
                }
                Health::Broken(failure) => writeln!(out, "{name}: BROKEN\n  {failure}")?,
                Health::Missing { program, advice, .. } => {
                    writeln!(out, "{name}: not found\n  There is no executable `{program}`.")?;
                    advice.iter().try_for_each(|line| writeln!(out, "  {line}"))?;
                }
            }
        }
        Ok(())
    }
}
