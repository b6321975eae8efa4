//! Verdicts. The status follows from the leaves that were checked.

use premisa_tptp::{FormulaId, Head, Language, Operator, ProblemId, Role, Theory, UnitId};

use crate::rejection::Rejection;
use crate::status::Status;
use crate::template::Body;
use crate::translation::{Label, conjectures};

/// A checked proof, or a confirmed disproof, of one problem of a theory.
#[derive(Clone, Debug)]
pub struct Verdict {
    status: Status,
    is_clash: bool,
    is_learnable: bool,
    pub(crate) leaves: Leaves,
    pub(crate) body: Body,
    pub(crate) answers: Vec<String>,
}

/// What a proof uses of its problem. A template numbers them: premises, negated conjectures, the conjecture.
#[derive(Clone, Debug, Default)]
pub(crate) struct Leaves {
    pub formulas: Vec<FormulaId>,
    /// The unit that states each of `formulas`.
    pub premises: Vec<UnitId>,
    pub assumed: Vec<UnitId>,
    pub has_conjecture: bool,
    pub declarations: Vec<UnitId>,
}

impl Leaves {
    /// Finds the problem's own unit for each label, or else rejects the proof.
    pub fn find(theory: &Theory, problem: ProblemId, labels: &[Label]) -> Result<Self, Rejection> {
        let refusal = |label: Label| Rejection::NotAllowed(label.to_string());
        let goals = theory.goals(problem);
        let mut leaves = Self::default();
        for &label in labels {
            match label {
                Label::Premise(formula) => leaves.formulas.push(formula),
                Label::Assumed(formula) => {
                    let states = |&&goal: &&UnitId| {
                        theory.is_negated(goal) && theory.unit(goal).formula == formula
                    };
                    leaves.assumed.push(*goals.iter().find(states).ok_or_else(|| refusal(label))?);
                }
                Label::Conjecture => leaves.has_conjecture = true,
            }
        }
        if labels.is_empty() {
            return Err(Rejection::NoLeaves);
        }
        leaves.premises = (theory.premise_units(problem, &leaves.formulas).into_iter())
            .zip(&leaves.formulas)
            .map(|(unit, &formula)| unit.ok_or_else(|| refusal(Label::Premise(formula))))
            .collect::<Result<_, _>>()?;
        let goal_formulas = theory.goal_formulas(problem);
        leaves.declarations =
            theory.declarations(problem, leaves.formulas.iter().copied().chain(goal_formulas));
        Ok(leaves)
    }

    fn uses_goal(&self) -> bool {
        self.has_conjecture || !self.assumed.is_empty()
    }

    /// What a refutation from these leaves shows.
    pub fn status(&self, theory: &Theory, problem: ProblemId) -> Status {
        match (conjectures(theory, problem).is_empty(), self.uses_goal()) {
            (true, _) => Status::Unsatisfiable,
            (false, true) => Status::Theorem,
            (false, false) => Status::ContradictoryAxioms,
        }
    }
}

impl Verdict {
    pub(crate) fn of_proof(
        theory: &Theory,
        problem: ProblemId,
        leaves: Leaves,
        body: Body,
        answers: Vec<String>,
    ) -> Self {
        let conjectures = conjectures(theory, problem);
        let status = leaves.status(theory, problem);
        let is_false = |&goal: &UnitId| {
            theory.term(theory.unit(goal).formula).head() == Head::Operator(Operator::False)
        };
        let is_intended = leaves.uses_goal()
            || conjectures.iter().any(is_false)
            || leaves.premises.iter().any(|&unit| theory.unit(unit).role == Role::Hypothesis);
        let has_goal = !theory.goals(problem).is_empty();
        let (is_clash, is_learnable) = (has_goal && !is_intended, has_goal && is_intended);
        Self { status, is_clash, is_learnable, leaves, body, answers }
    }

    /// What was shown.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The premises that the proof uses, each once, without declarations. A disproof has none.
    pub fn premises(&self) -> &[FormulaId] {
        &self.leaves.formulas
    }

    /// The problem's own unit for each of [`Verdict::premises`].
    pub fn premise_units(&self) -> &[UnitId] {
        &self.leaves.premises
    }

    /// Whether the premises say something about the goal.
    pub fn is_learnable(&self) -> bool {
        self.is_learnable
    }

    /// Whether the premises contradict each other where that was not the question. This deserves a warning.
    pub fn is_clash(&self) -> bool {
        self.is_clash
    }

    /// Whether the proof is in a prover's own words, and so is no checked derivation.
    pub fn is_foreign(&self) -> bool {
        matches!(self.body, Body::Foreign(_))
    }

    /// The answers to a question, such as `Tuple [[a]|_]`, with the user's symbols.
    pub fn answers(&self) -> &[String] {
        &self.answers
    }

    /// Frees the derivation's memory. The verdict can then be neither rendered nor stored.
    pub fn release_steps(&mut self) {
        if let Body::Steps(_) = self.body {
            self.body = Body::Released;
        }
    }

    /// Whether this verdict should replace `other`. A proof beats a disproof, a proof of the goal beats a clash,
    /// a derivation beats a prover's word, and then fewer premises win.
    pub fn is_better_than(&self, other: &Self) -> bool {
        let faults =
            |it: &Self| (!it.status.is_proof(), it.is_clash, it.is_foreign(), it.premises().len());
        faults(self) < faults(other)
    }
}

/// Whether a saturation of the problem can be trusted.
pub fn may_disprove(theory: &Theory, problem: ProblemId) -> bool {
    let is_sent = |&unit: &UnitId| theory.is_usable(unit) || theory.unit(unit).role == Role::Type;
    let goals = theory.goals(problem).iter().copied();
    let mut units = goals.chain(theory.problem_units(problem).filter(is_sent));
    theory.omission(problem).is_none()
        && units.all(|unit| is_plain_first_order(theory, theory.unit(unit).formula))
}

/// Whether complete strategies are complete for this formula. Provers treat interpreted symbols and the richer
/// logics incompletely, and numerals reach them as plain constants.
pub fn is_plain_first_order(theory: &Theory, formula: FormulaId) -> bool {
    theory.language(formula) != Language::Thf && theory.traits(formula) == Default::default()
}

/// The verdict after a complete strategy has saturated `given` with the goal. There is none unless `given` is the
/// whole problem and [`may_disprove`] holds.
pub fn disproof(theory: &Theory, problem: ProblemId, given: &[FormulaId]) -> Option<Verdict> {
    let mut missing = theory.allowed(problem);
    given.iter().for_each(|formula| missing.remove(formula.index()));
    (missing.is_clear() && may_disprove(theory, problem)).then(|| Verdict {
        status: match conjectures(theory, problem).is_empty() {
            true => Status::Satisfiable,
            false => Status::CounterSatisfiable,
        },
        is_clash: false,
        is_learnable: false,
        leaves: Leaves::default(),
        body: Body::Saturation,
        answers: Vec::new(),
    })
}
