//! Checks a proof file against today's input. Nothing is taken on trust from the run that wrote it: each leaf is
//! parsed afresh, and must be equivalent to the problem's own formula of that name.

use premisa_tptp::{FormulaId, ProblemId, Role, Theory, UnitId};

use crate::check::{Refutation, check, identify_leaves, parents, states};
use crate::input::{Label, conjectures};
use crate::problem::Problem;
use crate::rejection::Rejection;
use crate::render::FOREIGN_FORM;
use crate::signature::Signature;
use crate::status::Status;
use crate::transform::{REDUCTION_RULE, Reduction};
use crate::tstp::{Annotated, Names, Origin, parse};
use crate::verdict::Leaves;

/// The problem that a proof file says it solves.
pub fn problem_named_in(text: &str) -> Option<&str> {
    Some(status_line(text)?.1)
}

fn status_line(text: &str) -> Option<(&str, &str)> {
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    lines.find_map(|line| line.strip_prefix("% SZS status "))?.trim_end().split_once(" for ")
}

/// The form and the text of the only `SZS output` block.
fn block(text: &str) -> Option<(&str, &str)> {
    let (form, rest) = text.split_once("\n% SZS output start ")?.1.split_once(' ')?;
    let block = &rest[rest.find('\n')?..];
    let (block, after) = block.split_once("\n% SZS output end ")?;
    (!after.contains("\n% SZS output")).then_some((form, block))
}

/// What the leaves of a proof file show.
#[derive(Debug)]
pub struct Audit {
    /// The status.
    pub status: Status,
    /// The premises.
    pub premises: Vec<UnitId>,
    /// What to ask a second prover: the goal with these premises. If the proof reduces its goal, that reduction is
    /// made afresh from the rules that it cites, since provers would rarely find those steps.
    pub problem: Problem,
}

/// Checks what [`crate::Verdict::render`] printed.
pub fn audit(theory: &Theory, problem: ProblemId, text: &str) -> Result<Audit, Rejection> {
    let ((claimed, _), (form, block)) =
        status_line(text).zip(block(text)).ok_or(Rejection::Undelimited)?;
    let mut signature = Signature::new(theory.symbols());
    let units = parse(block, Names::User, &mut signature)?;
    let refuted = theory.claim(problem).filter(|_| claimed == Status::CounterTheorem.to_string());
    let identify = |leaf: &Annotated<'_>, name: &str| {
        find_leaf(theory, problem, refuted, &signature, leaf, name)
    };
    let Refutation { order, leaves: found } = if form == FOREIGN_FORM {
        Refutation { order: (0..units.len()).collect(), leaves: identify_leaves(&units, identify)? }
    } else {
        check(&units, &signature, identify)?
    };
    let mut used: Vec<_> = order.iter().copied().filter(|&place| found[place].is_some()).collect();
    used.sort_unstable();
    let (labels, cited): (Vec<_>, Vec<_>) = used.into_iter().filter_map(|it| found[it]).unzip();
    let is_cited = |&goal: &UnitId| {
        cited.iter().zip(&labels).any(|(&unit, &label)| {
            label == Label::Conjecture && theory.unit(unit).formula == theory.unit(goal).formula
        })
    };
    if labels.contains(&Label::Conjecture) && !conjectures(theory, problem).iter().all(is_cited) {
        return Err(Rejection::PartialGoal);
    }
    let leaves = Leaves::find(theory, problem, &labels)?;
    check_declarations(theory, &leaves, &units)?;
    let status = leaves.status(theory, problem);
    if status.to_string() != claimed {
        return Err(Rejection::WrongStatus(status));
    }
    let reduces = |unit: &&Annotated<'_>| {
        unit.step.rule().is_some_and(|it| signature.spelling(it) == REDUCTION_RULE)
    };
    let rules = units.iter().find(reduces).into_iter().flat_map(parents).filter_map(|it| found[it]);
    let mut rules: Vec<FormulaId> = rules.map(|(_, unit)| theory.unit(unit).formula).collect();
    rules.retain(|rule| leaves.formulas.contains(rule));
    let mut question = match status {
        Status::CounterTheorem => Problem::refuting(problem, leaves.formulas),
        _ => Problem::new(problem, leaves.formulas),
    };
    let reduction = Reduction::new(theory, problem, &rules).filter(|_| question.has_goal);
    reduction.into_iter().for_each(|it| question.apply(it));
    let premises = labels.iter().zip(cited).filter(|(label, _)| matches!(label, Label::Premise(_)));
    Ok(Audit { status, premises: premises.map(|(_, unit)| unit).collect(), problem: question })
}

/// The declarations that the file takes from the problem must be those that its leaves need today.
fn check_declarations(
    theory: &Theory,
    leaves: &Leaves,
    units: &[Annotated<'_>],
) -> Result<(), Rejection> {
    let is_taken =
        |unit: &&Annotated<'_>| unit.origin == Origin::Declaration && !unit.step.source.is_empty();
    let mut written: Vec<_> =
        units.iter().filter(is_taken).map(|it| formula_of(theory, it)).collect();
    let mut needed: Vec<_> =
        leaves.declarations.iter().map(|&it| Some(theory.unit(it).formula)).collect();
    written.sort_unstable();
    needed.sort_unstable();
    if written == needed { Ok(()) } else { Err(Rejection::Retyped) }
}

fn formula_of(theory: &Theory, unit: &Annotated<'_>) -> Option<FormulaId> {
    theory.find_formula(unit.step.formula.language, unit.step.formula.term())
}

/// The problem's unit of this name that the leaf states, in a role that it may play. `refuted` is the goal, if the
/// file claims to refute it.
fn find_leaf(
    theory: &Theory,
    problem: ProblemId,
    refuted: Option<UnitId>,
    signature: &Signature<'_>,
    leaf: &Annotated<'_>,
    name: &str,
) -> Result<(Label, UnitId), Rejection> {
    let is_it = |role: Role, unit: UnitId| {
        theory.name(unit) == name
            && states(leaf, role, theory.term(theory.unit(unit).formula), signature)
    };
    let goal = |role: Role| {
        let is_negated = role == Role::NegatedConjecture;
        theory
            .goals(problem)
            .iter()
            .copied()
            .find(|&it| theory.is_negated(it) == is_negated && is_it(role, it))
    };
    let formula = |unit| theory.unit(unit).formula;
    let found = match leaf.role {
        "conjecture" | "question" => goal(Role::Conjecture).map(|it| (Label::Conjecture, it)),
        "negated_conjecture" => {
            goal(Role::NegatedConjecture).map(|it| (Label::Assumed(formula(it)), it))
        }
        _ if refuted.is_some_and(|it| is_it(Role::Axiom, it)) => {
            refuted.map(|it| (Label::Assumed(formula(it)), it))
        }
        _ => {
            // An unedited leaf is found without a walk over the problem.
            let same =
                formula_of(theory, leaf).and_then(|it| theory.premise_units(problem, &[it])[0]);
            let mut units = same.into_iter().chain(theory.premises(problem));
            units.find(|&it| is_it(Role::Axiom, it)).map(|it| (Label::Premise(formula(it)), it))
        }
    };
    found.ok_or_else(|| match formula_of(theory, leaf) {
        Some(_) => Rejection::NotAllowed(name.into()),
        None => Rejection::Altered(name.into()),
    })
}
