//! The text that provers get: plain generated names and symbols, which every prover reads and prints alike.

use std::fmt;
use std::sync::Arc;

use premisa_tptp::{FormulaId, Language, Naming, ProblemId, Role, Theory, UnitId, write_term};

use crate::reduction::Reduction;

/// Prints formulas for provers, each once.
#[derive(Default)]
pub struct Translation {
    premises: Vec<Option<Arc<str>>>,
}

/// The generated name of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Label {
    Premise(FormulaId),
    /// A negated conjecture.
    Assumed(FormulaId),
    /// All conjectures as one.
    Conjecture,
}

impl Label {
    pub fn parse(name: &str) -> Option<Self> {
        let formula = |digits: &str| digits.parse().ok().map(FormulaId);
        match name.split_at_checked(1)? {
            ("p", digits) => formula(digits).map(Self::Premise),
            ("n", digits) => formula(digits).map(Self::Assumed),
            _ => (name == "goal").then_some(Self::Conjecture),
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Premise(formula) => write!(out, "p{}", formula.0),
            Self::Assumed(formula) => write!(out, "n{}", formula.0),
            Self::Conjecture => out.write_str("goal"),
        }
    }
}

impl Translation {
    /// Part of every cache key. It changes whenever provers would get other text for the same formulas.
    pub const VERSION: u32 = 1;

    /// A premise or a type declaration, as one whole unit.
    pub fn premise(&mut self, theory: &Theory, formula: FormulaId) -> Arc<str> {
        if self.premises.len() <= formula.index() {
            self.premises.resize(theory.formula_count(), None);
        }
        let print = || {
            let role = if declares(theory, formula) { Role::Type } else { Role::Axiom };
            unit(theory, Label::Premise(formula), role, formula).into()
        };
        self.premises[formula.index()].get_or_insert_with(print).clone()
    }

    /// The problem's negated conjectures and its conjecture. Several conjectures become one, since provers would
    /// stop at the first that they prove. Empty if the problem has no goal.
    pub fn goal(&self, theory: &Theory, problem: ProblemId) -> Arc<str> {
        let mut assumed: Vec<_> = (theory.goals(problem).iter())
            .filter(|&&goal| theory.is_negated(goal))
            .map(|&goal| theory.unit(goal).formula)
            .collect();
        assumed.sort_unstable();
        assumed.dedup();
        let mut text: String = (assumed.into_iter())
            .map(|formula| unit(theory, Label::Assumed(formula), Role::NegatedConjecture, formula))
            .collect();
        let conjectures = conjectures(theory, problem);
        if !conjectures.is_empty() {
            let (language, formula) = conjunction(theory, &conjectures, Naming::Generated);
            let (keyword, role) = (language.keyword(), goal_role(theory, &conjectures).name());
            text += &format!("{keyword}({},{role},{formula}).\n", Label::Conjecture);
        }
        text.into()
    }

    /// The [goal](Self::goal), or its reduction if there is one.
    pub fn reduced_goal(
        &self,
        theory: &Theory,
        problem: ProblemId,
        reduction: Option<&Reduction>,
    ) -> Arc<str> {
        reduction.map_or_else(|| self.goal(theory, problem), |it| it.text(theory).into())
    }
}

pub(crate) fn declares(theory: &Theory, formula: FormulaId) -> bool {
    theory.term(formula).head().is_declaration()
}

fn unit(theory: &Theory, label: Label, role: Role, formula: FormulaId) -> String {
    let language = match theory.language(formula) {
        Language::Tcf => Language::Tff,
        language => language,
    };
    let mut text = format!("{}({label},{},", language.keyword(), role.name());
    theory.write_formula(&mut text, formula, Naming::Generated);
    text + ").\n"
}

/// The problem's goal, if it is a single conjecture in FOF.
pub fn plain_goal(theory: &Theory, problem: ProblemId) -> Option<FormulaId> {
    let &[unit] = theory.goals(problem) else { return None };
    let goal = theory.unit(unit);
    let is_claimed = !theory.is_negated(unit) && goal.role != Role::Question;
    (is_claimed && theory.language(goal.formula) == Language::Fof).then_some(goal.formula)
}

/// The goals that are to be proved.
pub(crate) fn conjectures(theory: &Theory, problem: ProblemId) -> Vec<UnitId> {
    theory.goals(problem).iter().copied().filter(|&goal| !theory.is_negated(goal)).collect()
}

pub(crate) fn goal_role(theory: &Theory, conjectures: &[UnitId]) -> Role {
    match conjectures {
        &[only] if theory.unit(only).role == Role::Question => Role::Question,
        _ => Role::Conjecture,
    }
}

/// The conjectures as one closed formula. Provers take no clause as a conjecture.
pub(crate) fn conjunction(
    theory: &Theory,
    conjectures: &[UnitId],
    naming: Naming,
) -> (Language, String) {
    let mut widest = Language::Fof;
    let mut parts = Vec::new();
    for &conjecture in conjectures {
        let formula = theory.unit(conjecture).formula;
        let language = match theory.language(formula) {
            Language::Cnf => Language::Fof,
            Language::Tcf => Language::Tff,
            language => language,
        };
        widest = widest.max(language);
        let mut text = String::new();
        write_term(&mut text, theory.symbols(), theory.term(formula), language, naming);
        parts.push(text);
    }
    (widest, if parts.len() == 1 { parts.remove(0) } else { format!("({})", parts.join(") & (")) })
}
