//! Checks the steps of a run's proofs on all cores, and hands those that stay open to a second prover.

use std::path::Path;

use indicatif::ProgressBar;
use premisa_checker::{Flaw, OpenStep, Outcome};
use premisa_proof::Problem;
use premisa_tptp::Theory;
use rayon::prelude::*;

use super::Options;
use super::files::{Claim, read_text};
use super::reprove::{Finder, Finding, Provers, Question};

/// What the checker makes of each claim's file, in order.
pub fn check_all(
    options: &Options,
    theory: &Theory,
    claims: &[Claim],
) -> anyhow::Result<Vec<Outcome>> {
    let threads = options.provers.jobs.map_or(0, |jobs| jobs.get());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let progress = ProgressBar::new(claims.len() as u64);
    let check = |claim: &Claim| {
        let text = read_text(&options.out.join(&claim.file))?;
        let problem = premisa_checker::Problem { theory, units: &claim.units };
        progress.inc(1);
        Ok(premisa_checker::check(problem, &text, premisa_checker::Options::default()))
    };
    let outcomes = pool.install(|| claims.par_iter().map(check).collect());
    progress.finish_and_clear();
    outcomes
}

/// Names a false step, and says why it is false.
pub fn describe(Flaw { step, rule, reason }: &Flaw) -> String {
    if step.is_empty() {
        reason.clone()
    } else {
        format!("the step {step} ({rule}) is false: {reason}")
    }
}

/// What a second prover makes of all the open steps of one proof.
pub enum StepFinding {
    Confirmed,
    False(Flaw),
    /// This step stays open, for this reason.
    Open(String),
}

/// Has each open step proved from its parents alone. A proof is given up at the first step that stays open.
pub fn ask_second_prover(
    provers: &Provers<'_>,
    proofs: &[(&Finder, &[OpenStep])],
) -> anyhow::Result<Vec<StepFinding>> {
    let open = |step: &OpenStep, why: &str| {
        StepFinding::Open(format!("the step {} ({}) stays open: {why}", step.step, step.rule))
    };
    let (mut theory, mut findings) = (Theory::new(), Vec::new());
    let (mut questions, mut places) = (Vec::new(), Vec::new());
    for (number, &(finder, steps)) in proofs.iter().enumerate() {
        let load = |step: &OpenStep| {
            let text = step
                .problem
                .as_ref()
                .ok_or_else(|| open(step, "it does not claim to follow from its parents"))?;
            let id = theory
                .load_query(Path::new(&step.step), text.as_bytes())
                .map_err(|error| open(step, &error.message))?;
            let premises = theory.premises(id).map(|it| theory.unit(it).formula);
            Ok(Question { problem: Problem::new(id, premises), finder, proof: number })
        };
        findings.push(match steps.iter().map(load).collect::<Result<Vec<_>, _>>() {
            Ok(loaded) => {
                questions.extend(loaded);
                places.extend(steps.iter().map(|step| (number, step)));
                StepFinding::Confirmed
            }
            Err(finding) => finding,
        });
    }
    let (answers, _) = provers.prove(&theory, &questions)?;
    for ((number, step), answer) in places.into_iter().zip(answers) {
        findings[number] = match (answer, &findings[number]) {
            (Finding::Confirmed, _) | (_, StepFinding::False(_)) => continue,
            (Finding::Refuted { by }, _) if step.is_refutable => StepFinding::False(Flaw {
                step: step.step.clone(),
                rule: step.rule.clone(),
                reason: format!("{by} shows that it does not follow from its parents"),
            }),
            (_, StepFinding::Open(_)) => continue,
            (Finding::Refuted { .. }, _) => open(step, "it does not follow by logic alone"),
            (Finding::Unconfirmed { reason }, _) => open(step, &reason),
        };
    }
    Ok(findings)
}
