//! `premisa verify PROOF --problem FILE`: checks anybody's refutation, by the rules of the ProoVer competition.

use std::fmt;
use std::fs;
use std::path::Path;

use anyhow::Context;
use premisa_checker::{Outcome, Problem, check};
use premisa_scheduler::Config;
use premisa_tptp::Theory;

use super::Options;

use super::reprove::{Finder, Provers};
use super::steps::{StepFinding, ask_second_prover, describe};

/// The checker's work for one proof on its own, which is about ten seconds.
const WORK: u64 = 400_000_000;

/// What is known of a proof. Displayed, it is ProoVer's status line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// Each step is right.
    Verified,
    /// The proof is wrong, for this reason.
    FailedVerified(String),
    /// The proof is not shown right or wrong, for this reason.
    NotVerified(String),
}

/// Checks the refutation in `options.out` against the problem in a file.
pub fn run_on_proof(options: &Options, problem: &Path) -> anyhow::Result<Status> {
    let config = Config::load(options.config.as_deref())?;
    let proof = fs::read(&options.out).with_context(|| options.out.display().to_string())?;
    let mut theory = Theory::new();
    let id = theory.load_problem(problem)?;
    let units: Vec<_> = theory.problem_units(id).map(|it| (it, theory.unit(it).role)).collect();
    let rules = premisa_checker::Options { work: WORK, proover: true };
    let open = match check(
        Problem { theory: &theory, units: &units },
        &String::from_utf8_lossy(&proof),
        rules,
    ) {
        Outcome::Checked => return Ok(Status::Verified),
        Outcome::False(flaw) => return Ok(Status::FailedVerified(describe(&flaw))),
        Outcome::Unreadable(cause) => return Ok(Status::NotVerified(cause)),
        Outcome::Undecided(open) => open,
    };
    if options.sample == Some(0) {
        let (step, rule) = (&open[0].step, &open[0].rule);
        return Ok(Status::NotVerified(format!("the step {step} ({rule}) stays open")));
    }
    let provers =
        Provers { options, families: crate::run::families(&config).into_iter().collect(), config };
    Ok(match ask_second_prover(&provers, &[(&Finder::default(), &open)])?.remove(0) {
        StepFinding::Confirmed => Status::Verified,
        StepFinding::False(flaw) => Status::FailedVerified(describe(&flaw)),
        StepFinding::Open(reason) => Status::NotVerified(reason),
    })
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (status, reason) = match self {
            Self::Verified => return write!(out, "%SZS status Verified"),
            Self::FailedVerified(reason) => ("FailedVerified", reason),
            Self::NotVerified(reason) => ("NotVerified", reason),
        };
        write!(out, "%SZS status {status} : {}", reason.replace(char::is_control, " "))
    }
}
