//! Checks a proof file against today's input. Nothing is taken on trust from the run that wrote it: each leaf is
//! parsed afresh, and must equal the problem's own formula of that name.

use premisa_tptp::{ContentHash, FormulaId, ProblemId, Role, Theory, UnitId};

use crate::check::check_introduced;
use crate::derivation::{Derivation, Origin, Step, Word};
use crate::reduction::{REDUCTION_INFERENCE, Reduction};
use crate::rejection::Rejection;
use crate::render::FOREIGN_FORM;
use crate::status::Status;
use crate::translation::{Label, conjectures};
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
    /// If the proof reduces its goal: that reduction, made afresh from the rules that it cites.
    pub reduction: Option<Reduction>,
}

/// Checks what [`crate::Verdict::render`] printed. `find` gives today's formula for a hash.
pub fn audit(
    theory: &Theory,
    problem: ProblemId,
    text: &str,
    find: impl Fn(ContentHash) -> Option<FormulaId>,
) -> Result<Audit, Rejection> {
    let ((claimed, _), (form, block)) =
        status_line(text).zip(block(text)).ok_or(Rejection::Undelimited)?;
    let derivation = Derivation::parse(block)?;
    let mut is_used = vec![form == FOREIGN_FORM; derivation.steps.len()];
    if form != FOREIGN_FORM {
        derivation.refutation()?.into_iter().for_each(|step| is_used[step] = true);
    }
    let (mut labels, mut premises, mut goals, mut declarations) = (vec![], vec![], vec![], vec![]);
    for (step, is_used) in derivation.steps.iter().zip(is_used) {
        let formula = || reread(&derivation, step).and_then(&find);
        match &step.origin {
            Origin::Inferred => {}
            Origin::Introduced => {
                let is_provers = |word: &str| theory.symbols().find(word).is_none();
                check_introduced(&derivation, step, is_provers)?;
            }
            Origin::Declaration if step.source.is_empty() => {}
            Origin::Declaration => declarations.push(formula().ok_or(Rejection::Retyped)?),
            Origin::Leaf(name) => {
                let formula = formula().ok_or_else(|| Rejection::Altered(name.to_string()))?;
                let (label, unit) = find_leaf(theory, problem, step.role, name, formula)
                    .ok_or_else(|| Rejection::NotAllowed(name.to_string()))?;
                match label {
                    _ if !is_used => continue,
                    Label::Premise(_) => premises.push(unit),
                    Label::Conjecture => goals.push(formula),
                    Label::Assumed(_) => {}
                }
                labels.push(label);
            }
        }
    }
    let is_there = |&goal: &UnitId| goals.contains(&theory.unit(goal).formula);
    if !goals.is_empty() && !conjectures(theory, problem).iter().all(is_there) {
        return Err(Rejection::PartialGoal);
    }
    let leaves = Leaves::find(theory, problem, &labels)?;
    let is_declared = |&unit: &UnitId| declarations.contains(&theory.unit(unit).formula);
    if leaves.declarations.len() != declarations.len()
        || !leaves.declarations.iter().all(is_declared)
    {
        return Err(Rejection::Retyped);
    }
    let status = leaves.status(theory, problem);
    if status.to_string() == claimed {
        let rules =
            cited_rules(&derivation).filter_map(|step| reread(&derivation, step).and_then(&find));
        let rules: Vec<_> = rules.filter(|rule| leaves.formulas.contains(rule)).collect();
        Ok(Audit { status, premises, reduction: Reduction::new(theory, problem, &rules) })
    } else {
        Err(Rejection::WrongStatus(status))
    }
}

/// The parents of the step that reduces the goal.
fn cited_rules<'a>(derivation: &'a Derivation<'a>) -> impl Iterator<Item = &'a Step<'a>> {
    let mut sources = derivation.steps.iter().map(|step| &derivation.words[step.source.clone()]);
    let reduces = |source: &&[Word]| {
        source.get(2).is_some_and(|&it| derivation.spelling(it) == REDUCTION_INFERENCE)
    };
    let parents = sources.find(reduces).into_iter().flatten().filter(|word| word.is_parent);
    parents.filter_map(|&word| Some(&derivation.steps[derivation.parent(word).ok()?]))
}

/// The content of a step's formula, as the reader of problems sees it.
fn reread(derivation: &Derivation<'_>, step: &Step<'_>) -> Option<ContentHash> {
    let role = if step.origin == Origin::Declaration { Role::Type } else { Role::Axiom };
    let formula = derivation.text_of(derivation.formula(step));
    let unit = format!("{}(leaf,{},{formula}).", step.language, role.name());
    let mut scratch = Theory::new();
    scratch.parse_units("leaf".as_ref(), unit.as_bytes()).ok()?;
    Some(scratch.content_hash(FormulaId(0)))
}

/// The problem's unit with this name and content, if it may play this role.
fn find_leaf(
    theory: &Theory,
    problem: ProblemId,
    role: &str,
    name: &str,
    formula: FormulaId,
) -> Option<(Label, UnitId)> {
    let is_it = |&unit: &UnitId| theory.unit(unit).formula == formula && theory.name(unit) == name;
    let goal = |is_negated| {
        let goals = theory.goals(problem).iter().copied();
        goals.filter(is_it).find(|&goal| theory.is_negated(goal) == is_negated)
    };
    Some(match role {
        "conjecture" | "question" => (Label::Conjecture, goal(false)?),
        "negated_conjecture" => (Label::Assumed(formula), goal(true)?),
        _ => {
            let first = theory.premise_units(problem, &[formula])[0]?;
            (
                Label::Premise(formula),
                std::iter::once(first).chain(theory.premises(problem)).find(is_it)?,
            )
        }
    })
}
