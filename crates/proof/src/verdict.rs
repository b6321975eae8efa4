//! Verdicts. The status follows from the leaves that were checked.

use std::sync::Arc;

use premisa_tptp::{FormulaId, Head, Language, Operator, ProblemId, Role, Theory, UnitId};
use serde::{Deserialize, Serialize};

use crate::input::{Label, conjectures};
use crate::proof::PackedProof;
use crate::rejection::Rejection;
use crate::status::Status;

/// A checked proof or refutation, or a confirmed disproof, of one problem of a theory.
#[derive(Clone, Debug)]
pub struct Verdict {
    status: Status,
    is_inconsistent_set: bool,
    is_learnable: bool,
    checked: Checked,
    pub(crate) leaves: Leaves,
    pub(crate) body: Body,
    pub(crate) answers: Vec<String>,
}

/// How far a proof has been checked, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Checked {
    /// Its leaves are the problem's formulas.
    #[default]
    Leaves,
    /// Another prover has also proved the goal from those leaves.
    SecondProver,
    /// Every inference has been checked.
    Steps,
}

/// What a verdict rests on, apart from its leaves. Stores keep it, so new variants go last.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Body {
    /// A derivation.
    Proof(PackedProof),
    /// A derivation as [`crate::format1`] holds it.
    Format1(Arc<str>),
    /// A proof in the prover's own words.
    Foreign(Arc<str>),
    /// A saturation of the whole problem.
    Saturation,
    /// A derivation that is no longer in memory.
    #[serde(skip)]
    Released,
}

/// What a proof uses of its problem. They are numbered in this order: premises, assumed goals, the conjecture.
#[derive(Clone, Debug, Default)]
pub(crate) struct Leaves {
    pub formulas: Vec<FormulaId>,
    /// The unit that states each of `formulas`.
    pub premises: Vec<UnitId>,
    /// Negated conjectures, or the library's theorem that is refuted.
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
                        let may_refute = theory.claim(problem) == Some(goal)
                            && theory.unit(goal).role.is_claim()
                            && !labels.contains(&Label::Conjecture);
                        (theory.is_negated(goal) || may_refute)
                            && theory.unit(goal).formula == formula
                    };
                    leaves.assumed.push(*goals.iter().find(states).ok_or_else(|| refusal(label))?);
                }
                Label::Conjecture => leaves.has_conjecture = true,
                Label::Added(_) => return Err(refusal(label)),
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
            _ if self.assumed.iter().any(|&it| !theory.is_negated(it)) => Status::CounterTheorem,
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
        // A library's hypothesis is assumed for all later goals, so it excuses no contradiction.
        let is_excused = || {
            theory.claim(problem).is_none()
                && theory.shared_units(problem) == 0
                && conjectures.iter().any(is_false)
                || theory
                    .own_hypotheses(problem)
                    .any(|unit| leaves.formulas.contains(&theory.unit(unit).formula))
        };
        let (has_goal, is_intended) =
            (!theory.goals(problem).is_empty(), leaves.uses_goal() || is_excused());
        let (is_inconsistent_set, is_learnable) =
            (has_goal && !is_intended, has_goal && is_intended && status.is_proof());
        Self {
            status,
            is_inconsistent_set,
            is_learnable,
            checked: Checked::Leaves,
            leaves,
            body,
            answers,
        }
    }

    /// The verdict on a problem whose every formula has been saturated, unless that cannot be trusted.
    pub(crate) fn of_saturation(theory: &Theory, problem: ProblemId) -> Option<Self> {
        may_disprove(theory, problem).then(|| Self {
            status: match conjectures(theory, problem).is_empty() {
                true => Status::Satisfiable,
                false => Status::CounterSatisfiable,
            },
            is_inconsistent_set: false,
            is_learnable: false,
            checked: Checked::Leaves,
            leaves: Leaves::default(),
            body: Body::Saturation,
            answers: Vec::new(),
        })
    }

    /// How far the proof has been checked.
    pub fn checked(&self) -> Checked {
        self.checked
    }

    /// Notes a check that the proof has passed. A stronger one that it passed before still counts.
    pub fn raise(&mut self, checked: Checked) {
        self.checked = self.checked.max(checked);
    }

    /// Forgets the checks that the proof is said to have passed, since they were made elsewhere.
    pub fn distrust(&mut self) {
        self.checked = Checked::Leaves;
    }

    /// Whether it shows a library's theorem false.
    pub fn is_refutation(&self) -> bool {
        self.status == Status::CounterTheorem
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
    pub fn is_inconsistent_set(&self) -> bool {
        self.is_inconsistent_set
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
        if let Body::Proof(_) | Body::Format1(_) = self.body {
            self.body = Body::Released;
        }
    }

    /// Whether this verdict should replace `other`. A proof of the goal beats an inconsistent set, that beats a
    /// refutation, and that a disproof. Then the better checked wins, then a derivation over a prover's word, then
    /// fewer premises.
    pub fn is_better_than(&self, other: &Self) -> bool {
        let faults = |it: &Self| {
            let doubts = (std::cmp::Reverse(it.checked), it.is_foreign());
            let kind = (!it.status.has_derivation(), it.is_refutation(), it.is_inconsistent_set);
            (kind, doubts, it.premises().len())
        };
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
