//! Checks every step of a first-order TSTP refutation.
//!
//! This crate only searches for certificates. Whether a step is right is decided by `premisa-kernel`.
//!
//! ```
//! use premisa_checker::{Options, Outcome, check_text};
//!
//! let problem = "fof(all, axiom, ![X]: p(X)). fof(goal, conjecture, p(a)).";
//! let proof = "fof(all, axiom, ![X]: p(X), file(problem, all)).
//!     fof(goal, conjecture, p(a), file(problem, goal)).
//!     fof(1, negated_conjecture, ~ p(a), inference(negate, [status(cth)], [goal])).
//!     fof(2, plain, $false, inference(resolution, [status(thm)], [1, all])).";
//! assert_eq!(check_text(problem, proof, Options::default()), Outcome::Checked);
//!
//! let outcome = check_text(problem, &proof.replace("~ p(a)", "p(a)"), Options::default());
//! assert!(matches!(outcome, Outcome::False(flaw) if flaw.step == "1"));
//! ```

#![forbid(unsafe_code)]

mod clause;
mod countermodel;
mod definition;
mod elaborator;
mod falsity;
mod plan;
mod proover;
mod replay;
mod sat;
mod shape;
mod standalone;
mod structure;
mod subproof;
mod unifier;

use std::path::Path;

pub use premisa_kernel::{Flaw, Problem};
use premisa_kernel::{Kernel, Obligation, Records};
use premisa_tptp::{ProblemId, Role, Theory, UnitId};

use crate::elaborator::{Elaborator, Place, QUICK, THOROUGH, has_status};
use crate::falsity::Claim;
use crate::standalone::{Writer, introduces_symbols};

/// How to check.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The most work for one proof. It is counted, so a check repeats exactly. A million is about 20 ms.
    pub work: u64,
    /// Whether the rules of the ProoVer competition hold too. They reject some proofs that are logically right.
    pub proover: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { work: 50_000_000, proover: false }
    }
}

/// What a check has shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The kernel has checked every step.
    Checked,
    /// This step is wrong. No step before it has been shown wrong.
    False(Flaw),
    /// These steps are neither checked nor shown wrong. All others are checked.
    Undecided(Vec<OpenStep>),
    /// A text is not TPTP, or has no steps, for this reason. Nothing is checked.
    Unreadable(String),
}

/// A step that is too hard, or is outside first-order logic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenStep {
    /// The step's name.
    pub step: String,
    /// The name of its rule.
    pub rule: String,
    /// A TPTP problem with its parents as axioms and its formula as the conjecture: if that is a theorem, the step is
    /// right. `None` for a step that does not claim to be a consequence, such as a higher-order Skolemisation.
    pub problem: Option<String>,
    /// Whether the step is false if that problem has a countermodel. A theory's axiom, for one, need not be.
    pub is_refutable: bool,
}

/// The units for a [`Problem`]: the goals of `problem`, the `premises` that a proof cites, and their declarations.
/// A proof that `refutes_goal` has its goal as an axiom.
pub fn citable_units(
    theory: &Theory,
    problem: ProblemId,
    premises: &[UnitId],
    refutes_goal: bool,
) -> Vec<(UnitId, Role)> {
    let formulas =
        premises.iter().map(|&it| theory.unit(it).formula).chain(theory.goal_formulas(problem));
    let declarations =
        theory.declarations(problem, formulas).into_iter().map(|it| (it, Role::Type));
    let goals = theory.goals(problem).iter().map(|&goal| match theory.is_negated(goal) {
        true => (goal, Role::NegatedConjecture),
        false if refutes_goal => (goal, Role::Axiom),
        false => (goal, Role::Conjecture),
    });
    declarations.chain(premises.iter().map(|&it| (it, Role::Axiom))).chain(goals).collect()
}

/// Checks a refutation of the problem in `problem`, whose units all have the roles that are written there.
pub fn check_text(problem: &str, proof: &str, options: Options) -> Outcome {
    let mut theory = Theory::new();
    match theory.parse_units(Path::new("problem"), problem.as_bytes()) {
        Ok(units) => {
            let units: Vec<_> = units.into_iter().map(|it| (it, theory.unit(it).role)).collect();
            check(Problem { theory: &theory, units: &units }, proof, options)
        }
        Err(error) => Outcome::Unreadable(error.to_string()),
    }
}

/// Checks a refutation of `problem`. If the text has `SZS output` lines, the refutation is what stands between them.
pub fn check(problem: Problem<'_>, proof: &str, options: Options) -> Outcome {
    let (text, mut theory) = (derivation_text(proof), Theory::new());
    if text.contains("SZS output start ListOfFormulae")
        && !text.lines().any(|line| !line.starts_with('%') && line.contains("inference("))
    {
        return Outcome::Unreadable("it lists formulas, and has no steps".into());
    }
    let Some(records) = Records::read(&text) else {
        return Outcome::Unreadable("a proof may not include files".into());
    };
    if let Err(error) = theory.parse_units(Path::new("proof"), text.as_bytes()) {
        return Outcome::Unreadable(error.to_string());
    }
    check_parsed(problem, &theory, &records, options).unwrap_or_else(Outcome::False)
}

fn check_parsed(
    problem: Problem<'_>,
    theory: &Theory,
    records: &Records<'_>,
    options: Options,
) -> Result<Outcome, Flaw> {
    let (mut kernel, mut derivation) = Kernel::new(problem, theory, records, options.work)?;
    let violations = options.proover.then(|| {
        proover::violations(&mut kernel.bank, &mut derivation, problem, (theory, records))
    });
    let mut elaborator = Elaborator::new(kernel);
    for &number in &derivation.order {
        let step = &derivation.steps[number];
        if let Some(reason) = violations.as_ref().and_then(|it| it.get(&number)) {
            return Err(step.flaw(reason));
        }
        let is_bound = options.proover && has_status(step) && Claim::of(step) == Claim::Consequence;
        let may_define = !step.is_leaf() && !is_bound;
        let place = Place { theory, derivation: &derivation, number, may_define };
        for obligation in step.obligations.iter().flatten() {
            let found = elaborator.judge(place, obligation).map_err(|reason| step.flaw(reason))?;
            if !found {
                break;
            }
        }
    }
    let mut kernel = elaborator.kernel;
    let open: Vec<_> =
        derivation.order.iter().copied().filter(|&it| !kernel.is_checked(it)).collect();
    if open.is_empty() {
        return Ok(Outcome::Checked);
    }
    let writer = Writer::new(problem, theory);
    kernel.bank.work_limit = u64::MAX;
    let open = open.into_iter().map(|number| {
        let (step, bank) = (&derivation.steps[number], &mut kernel.bank);
        OpenStep {
            step: step.name.into(),
            rule: step.rule().into(),
            problem: writer.problem(bank, &derivation, number),
            is_refutable: Claim::of(step) == Claim::Consequence
                && introduces_symbols(bank, &derivation, number) == Some(false),
        }
    });
    Ok(Outcome::Undecided(open.collect()))
}

impl Elaborator {
    /// Whether an obligation is discharged, or else why it is false. Proofs and countermodels are sought in turns.
    fn judge(&mut self, place: Place<'_>, obligation: &Obligation) -> Result<bool, String> {
        for work in [QUICK, THOROUGH] {
            let found = self.discharge(place.number, obligation, |this, task, negation| {
                let found = this.justify(place, task, work);
                found.or_else(|| this.by_prover(place, task, negation, 4 * work))
            });
            if found.is_some() {
                return Ok(true);
            }
            self.falsify(place, obligation, work).map_or(Ok(()), Err)?;
        }
        Ok(false)
    }
}

/// The part of a prover's output that is the derivation, without E's `#` comments. Lines keep their numbers.
fn derivation_text(output: &str) -> String {
    let is_mark = |line: &str, mark| line.trim_start_matches(['%', '#', ' ']).starts_with(mark);
    let lines = || output.lines().enumerate();
    let start = lines().find(|it| is_mark(it.1, "SZS output start")).map_or(0, |it| it.0);
    let kept = lines().take_while(|it| it.0 < start || !is_mark(it.1, "SZS output end"));
    let kept = kept.map(|(at, line)| if at < start || line.starts_with('#') { "" } else { line });
    kept.flat_map(|line| [line, "\n"]).collect()
}
