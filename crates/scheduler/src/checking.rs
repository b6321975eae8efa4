//! Hands a proof to the step-by-step checker, exactly as it would be printed.

use premisa_checker::{Options, Outcome, citable_units};
use premisa_proof::{Checked, Verdict};
use premisa_tptp::{ProblemId, Theory};

use crate::attempt::Solution;
use crate::state::State;

/// The checker's counted work for one proof, about a fifth of a second. The coordinator waits for it.
const WORK: u64 = 10_000_000;

/// Raises the proof to [`Checked::Steps`] if all its steps check. If one is false, this warns, keeps the derivation as
/// evidence and returns the cause.
pub(crate) fn check_steps(
    state: &mut State,
    problem: ProblemId,
    solution: &mut Solution,
) -> Result<(), String> {
    let (Solution { verdict, credit }, theory) = (solution, &state.theory);
    if !verdict.status().has_derivation()
        || verdict.is_foreign()
        || verdict.checked() == Checked::Steps
    {
        return Ok(());
    }
    let text = verdict.render(theory, problem);
    match check_verdict(theory, problem, verdict, &text) {
        Outcome::Checked => verdict.raise(Checked::Steps),
        Outcome::Undecided(_) | Outcome::Unreadable(_) => {}
        Outcome::False(flaw) => {
            let name = theory.problem_name(problem);
            let cause = format!(
                "the step {} ({}) of {}, with the strategy {}, is false: {}",
                flaw.step, flaw.rule, credit.prover, credit.strategy, flaw.reason
            );
            let evidence = state.store.report.keep_rejected(name, &cause, &text);
            let evidence =
                evidence.map(|path| format!(". The proof is kept in {}", path.display()));
            state.faults.warn(format_args!("{name}: {cause}{}", evidence.unwrap_or_default()));
            return Err(cause);
        }
    }
    Ok(())
}

/// What the checker makes of `text`, which is the verdict as it is rendered.
pub fn check_verdict(
    theory: &Theory,
    problem: ProblemId,
    verdict: &Verdict,
    text: &str,
) -> Outcome {
    let units = citable_units(theory, problem, verdict.premise_units(), verdict.is_refutation());
    let options = Options { work: WORK, ..Options::default() };
    premisa_checker::check(premisa_checker::Problem { theory, units: &units }, text, options)
}
