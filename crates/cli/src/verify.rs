//! `premisa verify`: checks a run's proof files against today's input.
//!
//! Nothing is taken on trust from the store, which is opened only to record a refutation.

mod files;
mod reprove;
mod single;
mod steps;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use premisa_checker::{OpenStep, Outcome as Steps};
use premisa_scheduler::Config;
use premisa_store::{Refutation, Refutations};
use premisa_tptp::Theory;

use self::files::{Audit, Claim};
use self::reprove::{Finding, Provers, Question, Tallies, Tally};
pub use self::single::{Status, run_on_proof};
use self::steps::{StepFinding, ask_second_prover, check_all, describe};
use crate::options::{DEFAULT_OUT, ProverOptions, parse_time};

/// What to verify, and how.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The output folder of a run, or with --problem, a file with a TSTP refutation
    #[arg(value_name = "DIR|PROOF", default_value = DEFAULT_OUT)]
    pub out: PathBuf,
    /// Check one proof, by any prover, against this problem file
    #[arg(long, value_name = "FILE", requires = "out", conflicts_with_all = ["library", "store"])]
    pub problem: Option<PathBuf>,
    /// The library, if it has moved since the run
    #[arg(long, value_name = "FILE")]
    pub library: Option<PathBuf>,
    /// The store in which to record refuted proofs, if it has moved since the run
    #[arg(long, value_name = "FILE")]
    pub store: Option<PathBuf>,
    /// Give other provers only this many of the proofs with open steps, evenly spaced. All steps are still checked
    #[arg(long, value_name = "N")]
    pub sample: Option<usize>,
    /// The CPU time for each try at proving a step or a goal again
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
    /// How many proofs are confirmed: by the kernel, or by another prover where steps stay open.
    pub confirmed: usize,
    /// How many of those the kernel has checked in full.
    pub by_steps: usize,
    /// How many of those had each open step proved by another prover.
    pub by_open_steps: usize,
    /// How many proofs have open steps, and were not in the sample.
    pub skipped: usize,
    tallies: Tallies,
}

/// Checks the proofs, and records in the store those that it refutes.
pub fn run(options: &Options) -> anyhow::Result<Outcome> {
    ensure!(
        !options.out.is_file(),
        "{} is a file. To check it as a proof, name its problem with --problem",
        options.out.display()
    );
    let config = Config::load(options.config.as_deref())?;
    let Audit { theory, sound, wrong, store, mut families } =
        Audit::of(&options.out, options.library.as_deref())?;
    families.extend(crate::run::families(&config));
    let provers = Provers { options, config, families };
    let wrong = wrong.into_iter().map(|(file, reason)| (options.out.join(file), reason)).collect();
    let mut review = Review {
        out: &options.out,
        outcome: Outcome { wrong, ..Outcome::default() },
        refuted: Vec::new(),
    };
    let weak = review.sort(&sound, check_all(options, &theory, &sound)?);
    let size = options.sample.map_or(weak.len(), |size| size.min(weak.len()));
    let sample = (0..size).map(|number| &weak[number * weak.len() / size]);
    let rest = review.prove_open_steps(&provers, sample)?;
    review.prove_goals(&provers, &theory, &rest)?;
    let (outcome, refuted) =
        (Outcome { skipped: weak.len() - size, ..review.outcome }, review.refuted);
    let store = options.store.as_ref().unwrap_or(&store);
    if let Err(error) = record(store, &theory, &refuted) {
        tracing::warn!(
            "the refuted proofs still count as proofs, since this cannot be recorded: {error:#}"
        );
    }
    Ok(outcome)
}

/// A proof that is not checked in full, with its open steps. It has none if it has no steps at all.
type Weak<'a> = (&'a Claim, Vec<OpenStep>);

/// The findings so far.
struct Review<'a> {
    out: &'a Path,
    outcome: Outcome,
    refuted: Vec<(&'a Claim, Refutation)>,
}

impl<'a> Review<'a> {
    fn refute(&mut self, claim: &'a Claim, cause: String, premises_are_insufficient: bool) {
        self.outcome.wrong.push((self.out.join(&claim.file), cause.clone()));
        self.refuted.push((claim, Refutation { cause, premises_are_insufficient }));
    }

    /// Takes the checker's word on each claim, and returns those that it leaves to other provers.
    fn sort(&mut self, claims: &'a [Claim], checks: Vec<Steps>) -> Vec<Weak<'a>> {
        let mut weak = Vec::new();
        for (claim, check) in claims.iter().zip(checks) {
            let (doubt, open) = match check {
                Steps::Checked => {
                    self.outcome.confirmed += 1;
                    self.outcome.by_steps += 1;
                    continue;
                }
                Steps::False(flaw) => {
                    self.refute(claim, describe(&flaw), false);
                    continue;
                }
                Steps::Undecided(open) => {
                    (format!("the step {} ({}) no longer checks", open[0].step, open[0].rule), open)
                }
                Steps::Unreadable(cause) => (cause, Vec::new()),
            };
            if claim.was_checked {
                let reason = format!("it was recorded as checked in full, but {doubt}");
                self.outcome.wrong.push((self.out.join(&claim.file), reason));
            } else {
                weak.push((claim, open));
            }
        }
        weak
    }

    /// Returns the claims that cannot be settled step by step.
    fn prove_open_steps<'w>(
        &mut self,
        provers: &Provers<'_>,
        sample: impl Iterator<Item = &'w Weak<'a>>,
    ) -> anyhow::Result<Vec<&'a Claim>>
    where
        'a: 'w,
    {
        let (stepless, sample): (Vec<_>, Vec<_>) = sample.partition(|it| it.1.is_empty());
        let mut rest: Vec<_> = stepless.into_iter().map(|it| it.0).collect();
        let proofs: Vec<_> = sample.iter().map(|(claim, open)| (&claim.finder, &**open)).collect();
        for (&(claim, _), finding) in sample.into_iter().zip(ask_second_prover(provers, &proofs)?) {
            match finding {
                StepFinding::Confirmed => {
                    self.outcome.confirmed += 1;
                    self.outcome.by_open_steps += 1;
                }
                StepFinding::False(flaw) => self.refute(claim, describe(&flaw), false),
                StepFinding::Open(_) => rest.push(claim),
            }
        }
        Ok(rest)
    }

    /// Has each goal proved again from the leaves of its proof.
    fn prove_goals(
        &mut self,
        provers: &Provers<'_>,
        theory: &Theory,
        claims: &[&'a Claim],
    ) -> anyhow::Result<()> {
        let question = |(proof, claim): (usize, &&'a Claim)| Question {
            problem: claim.problem.clone(),
            finder: &claim.finder,
            proof,
        };
        let (findings, tallies) =
            provers.prove(theory, &claims.iter().enumerate().map(question).collect::<Vec<_>>())?;
        self.outcome.tallies = tallies;
        for (&claim, finding) in claims.iter().zip(findings) {
            match finding {
                Finding::Confirmed => self.outcome.confirmed += 1,
                Finding::Unconfirmed { reason } => {
                    self.outcome.unconfirmed.push((self.out.join(&claim.file), reason))
                }
                Finding::Refuted { by } => self.refute(
                    claim,
                    format!("{by} shows that its leaves do not prove the goal"),
                    claim.problem.has_goal,
                ),
            }
        }
        Ok(())
    }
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
        if self.by_steps > 0 {
            writeln!(out, "All steps checked: {}.", self.by_steps)?;
        }
        if self.by_open_steps > 0 {
            writeln!(
                out,
                "Open steps proved by another prover, and all others checked: {}.",
                self.by_open_steps
            )?;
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
