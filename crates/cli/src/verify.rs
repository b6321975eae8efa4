//! `premisa verify`: checks a run's proof files against today's input.
//!
//! Nothing is taken on trust from the store, which is opened only to record a refutation.

mod files;
mod reprove;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use premisa_scheduler::Config;
use premisa_store::{Refutation, Refutations};
use premisa_tptp::Theory;

use self::files::{Audit, Claim};
use self::reprove::{Finding, Reprover, Tallies, Tally};
use crate::options::{DEFAULT_OUT, ProverOptions, parse_time};
use crate::run::block_on;

/// What to verify, and how.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The output folder of a run
    #[arg(value_name = "DIR", default_value = DEFAULT_OUT)]
    pub out: PathBuf,
    /// The library, if it has moved since the run
    #[arg(long, value_name = "FILE")]
    pub library: Option<PathBuf>,
    /// The store in which to record refuted proofs, if it has moved since the run
    #[arg(long, value_name = "FILE")]
    pub store: Option<PathBuf>,
    /// Prove only this many again, evenly spaced. All files are still checked
    #[arg(long, value_name = "N")]
    pub sample: Option<usize>,
    /// The CPU time for each try at proving a goal again
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = parse_time)]
    pub limit: Duration,
    /// The provers
    #[command(flatten)]
    pub provers: ProverOptions,
    /// A configuration that defines provers or strategies
    #[arg(long, value_name = "FILE_OR_PRESET")]
    pub config: Option<String>,
}

/// What `verify` found. Displayed, it names each doubtful file, and ends with the counts.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The files that are wrong, each with the reason.
    pub wrong: Vec<(PathBuf, String)>,
    /// The files that no other prover could confirm, each with the reason.
    pub unconfirmed: Vec<(PathBuf, String)>,
    /// How many proofs another prover has confirmed.
    pub confirmed: usize,
    /// How many proofs passed the checks of their files, and were not in the sample.
    pub skipped: usize,
    tallies: Tallies,
}

/// Checks the proofs, and records in the store those that it refutes.
pub fn run(options: &Options) -> anyhow::Result<Outcome> {
    let config = Config::load(options.config.as_deref())?;
    let Audit { theory, sound, wrong, store, mut families } =
        Audit::of(&options.out, options.library.as_deref())?;
    families.extend(crate::run::families(&config));
    let size = options.sample.map_or(sound.len(), |size| size.min(sound.len()));
    let sample: Vec<&Claim> = (0..size).map(|number| &sound[number * sound.len() / size]).collect();
    let (mut findings, mut tallies) = (Vec::new(), Tallies::new());
    if !sample.is_empty() {
        (findings, tallies) = block_on(async {
            let executor = options.provers.start(options.provers.portfolio(&config)?, 0).await?;
            Reprover { theory: &theory, executor, limit: options.limit, families }
                .run(&sample)
                .await
        })?;
    }
    let wrong = wrong.into_iter().map(|(file, reason)| (options.out.join(file), reason)).collect();
    let mut outcome = Outcome { wrong, skipped: sound.len() - size, tallies, ..Outcome::default() };
    let mut refuted = Vec::new();
    for (&claim, finding) in sample.iter().zip(findings) {
        let file = options.out.join(&claim.file);
        match finding {
            Finding::Confirmed => outcome.confirmed += 1,
            Finding::Unconfirmed { reason } => outcome.unconfirmed.push((file, reason)),
            Finding::Refuted { by } => {
                let cause = format!("{by} shows that its leaves do not prove the goal");
                outcome.wrong.push((file, cause.clone()));
                refuted.push((claim, Refutation { cause, premises_are_insufficient: true }));
            }
        }
    }
    let store = options.store.as_ref().unwrap_or(&store);
    if let Err(error) = record(store, &theory, &refuted) {
        tracing::warn!(
            "the refuted proofs still count as proofs, since this cannot be recorded: {error:#}"
        );
    }
    Ok(outcome)
}

/// Records refutations in the store. An edited file shows nothing about the stored proof, and is left out.
fn record(store: &Path, theory: &Theory, refuted: &[(&Claim, Refutation)]) -> anyhow::Result<()> {
    let refuted: Vec<_> = refuted.iter().filter(|(claim, _)| claim.is_unedited).collect();
    if refuted.is_empty() {
        return Ok(());
    }
    ensure!(store.is_file(), "there is no store at {}. Name it with --store", store.display());
    let refutations = Refutations::open(store)?;
    for (claim, refutation) in refuted {
        if !refutations.record(theory, claim.problem.id, &claim.premises, refutation)? {
            tracing::warn!(
                "the store {} does not have the proof of {}",
                store.display(),
                claim.file
            );
        }
    }
    Ok(refutations.commit()?)
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (word, files) in [("WRONG", &self.wrong), ("UNCONFIRMED", &self.unconfirmed)] {
            files.iter().try_for_each(|(file, reason)| {
                writeln!(out, "{word} {}: {reason}", file.display())
            })?;
        }
        for ((finder, checker), Tally { confirmed, unconfirmed, refuted }) in &self.tallies {
            writeln!(
                out,
                "Found by {finder}, checked by {checker}: {confirmed} confirmed, {unconfirmed} timed out or gave up, {refuted} refuted."
            )?;
        }
        let (confirmed, unconfirmed, wrong) =
            (self.confirmed, self.unconfirmed.len(), self.wrong.len());
        let total = confirmed + unconfirmed + wrong + self.skipped;
        write!(
            out,
            "Checked {total}: {confirmed} confirmed, {unconfirmed} unconfirmed, {wrong} wrong"
        )?;
        if self.skipped > 0 {
            write!(out, ", {} not proved again", self.skipped)?;
        }
        write!(out, ".")
    }
}
