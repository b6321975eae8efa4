//! The units that a backend gets, with the steps that lead to them from the user's formulas.

use std::fmt;

use premisa_tptp::{
    FormulaId, Head, Language, Node, Operator, ProblemId, Role, Term, Theory, UnitId,
};

use crate::formula::{Formula, without_clauses, write_junction};
use crate::problem::{Premise, Problem};
use crate::proof::{Parent, Step};
use crate::signature::Signature;

/// The generated name of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Label {
    /// A premise or a type declaration: `p12`.
    Premise(FormulaId),
    /// A negated conjecture, or a theorem that is to be refuted: `n12`.
    Assumed(FormulaId),
    /// All conjectures as one: `goal`.
    Conjecture,
    /// A unit that a transform has added: `a12`.
    Added(u32),
}

impl Label {
    pub(crate) fn parse(name: &str) -> Option<Self> {
        match name.split_at_checked(1)? {
            ("p", digits) => Some(Self::Premise(FormulaId(digits.parse().ok()?))),
            ("n", digits) => Some(Self::Assumed(FormulaId(digits.parse().ok()?))),
            ("a", digits) => Some(Self::Added(digits.parse().ok()?)),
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
            Self::Added(number) => write!(out, "a{number}"),
        }
    }
}

/// One formula for a backend.
pub struct Unit {
    /// Its name.
    pub label: Label,
    /// `Type`, `Axiom`, `NegatedConjecture`, `Conjecture` or `Question`.
    pub role: Role,
    /// The probability that a proof uses it.
    pub probability: f32,
    pub(crate) statement: Statement,
    /// A number that stands for its text in every attempt of a run.
    pub(crate) shared_id: Option<u32>,
    /// What stands for it in a proof.
    pub(crate) origin: Parent,
}

pub(crate) enum Statement {
    Original(FormulaId),
    Rewritten(Formula),
}

impl Unit {
    /// Its formula.
    pub fn term<'a>(&'a self, theory: &'a Theory) -> Term<'a> {
        match &self.statement {
            Statement::Original(formula) => theory.term(*formula),
            Statement::Rewritten(formula) => formula.term(),
        }
    }

    /// The language of its formula.
    pub fn language(&self, theory: &Theory) -> Language {
        match &self.statement {
            Statement::Original(formula) => theory.language(*formula),
            Statement::Rewritten(formula) => formula.language,
        }
    }

    /// A copy of its formula, with quantifiers if it is a clause.
    pub fn closed(&self, theory: &Theory) -> Formula {
        Formula::closed(self.term(theory), self.language(theory))
    }

    /// Replaces its formula without a step. A sound transform may change only the notation in this way.
    pub fn restate(&mut self, formula: Formula) {
        (self.statement, self.shared_id) = (Statement::Rewritten(formula), None);
    }
}

/// A problem as its transforms rewrite it.
pub struct Input<'a> {
    /// Where the original formulas are.
    pub theory: &'a Theory,
    /// The symbols of the units.
    pub signature: Signature<'a>,
    /// Declarations, premises and goals, in the order of sending.
    pub units: Vec<Unit>,
    /// What each [`Parent::Leaf`] stands for.
    pub(crate) leaves: Vec<Label>,
    /// The steps that transforms have made.
    pub(crate) steps: Vec<Step>,
}

impl<'a> Input<'a> {
    pub(crate) fn new(theory: &'a Theory, problem: &Problem) -> Self {
        let (signature, size) = (Signature::new(theory.symbols()), problem.premises.len() + 1);
        let (units, leaves) = (Vec::with_capacity(size), Vec::with_capacity(size));
        let mut input = Self { theory, signature, units, leaves, steps: Vec::new() };
        let declarations = problem.declarations(theory).map(|it| (Role::Type, Premise::from(it)));
        let premises = problem.premises.iter().map(|&premise| (Role::Axiom, premise));
        for (role, Premise { formula, probability }) in declarations.chain(premises) {
            let unit = input.push(Label::Premise(formula), role, Statement::Original(formula));
            (unit.probability, unit.shared_id) = (probability, Some(formula.0));
        }
        if problem.has_goal {
            input.push_goals(problem.id);
        } else if problem.assumes_goal {
            for formula in theory.goal_formulas(problem.id) {
                input.push(Label::Assumed(formula), Role::Axiom, Statement::Original(formula));
            }
        }
        input
    }

    /// Several conjectures become one, since provers would stop at the first that they prove.
    fn push_goals(&mut self, problem: ProblemId) {
        let theory = self.theory;
        let negated = theory.goals(problem).iter().filter(|&&goal| theory.is_negated(goal));
        let mut assumed: Vec<_> = negated.map(|&goal| theory.unit(goal).formula).collect();
        assumed.sort_unstable();
        assumed.dedup();
        for formula in assumed {
            let statement = Statement::Original(formula);
            self.push(Label::Assumed(formula), Role::NegatedConjecture, statement);
        }
        let conjectures = conjectures(theory, problem);
        let formulas = || conjectures.iter().map(|&goal| theory.unit(goal).formula);
        let Some(widest) = formulas().map(|it| theory.language(it)).max() else { return };
        // Provers take no clause as a conjecture.
        let statement = if conjectures.len() == 1 && widest != Language::Cnf {
            Statement::Original(theory.unit(conjectures[0]).formula)
        } else {
            let mut nodes = Vec::new();
            write_junction(&mut nodes, Operator::And, formulas(), |out, formula| {
                out.extend(Formula::closed(theory.term(formula), widest).nodes);
            });
            Statement::Rewritten(Formula { language: without_clauses(widest), nodes })
        };
        self.push(Label::Conjecture, goal_role(theory, &conjectures), statement);
    }

    fn push(&mut self, label: Label, role: Role, statement: Statement) -> &mut Unit {
        let origin = self.leaf(label);
        self.units.push_mut(Unit {
            label,
            role,
            probability: 1.0,
            statement,
            shared_id: None,
            origin,
        })
    }

    fn leaf(&mut self, label: Label) -> Parent {
        self.leaves.push(label);
        Parent::Leaf(self.leaves.len() as u32 - 1)
    }

    /// The place of the conjecture among the units.
    pub fn conjecture(&self) -> Option<usize> {
        self.units.iter().rposition(|unit| unit.label == Label::Conjecture)
    }

    /// Replaces the unit at `place` by `formula`, in a step named `rule`. The formula must follow from the unit and
    /// the theory's `premises`. For a conjecture that has not been negated, it must be equivalent to the unit.
    pub fn infer(&mut self, place: usize, rule: &str, premises: &[FormulaId], formula: Formula) {
        let mut parents = vec![self.units[place].origin];
        parents.extend(premises.iter().map(|&premise| self.leaf(Label::Premise(premise))));
        self.derive(place, (rule, "thm"), parents, formula);
    }

    /// Replaces the conjecture at `place` by its negation, in a step.
    pub fn negate(&mut self, place: usize) {
        let unit = &mut self.units[place];
        unit.role = Role::NegatedConjecture;
        let (parents, negation) = (vec![unit.origin], unit.closed(self.theory).negated());
        self.derive(place, ("assume_negation", "cth"), parents, negation);
    }

    fn derive(&mut self, place: usize, rule: (&str, &str), parents: Vec<Parent>, formula: Formula) {
        let unit = &mut self.units[place];
        let role = if unit.role == Role::Axiom { Role::Plain } else { unit.role };
        unit.origin = Parent::Step(self.steps.len() as u32);
        unit.restate(formula.clone());
        self.steps.push(Step::inferred(&mut self.signature, role, formula, rule, parents));
    }

    /// Adds an axiom that holds by the meaning of its symbols, as a step named `rule`, before the goals.
    pub fn introduce(&mut self, rule: &str, formula: Formula) {
        let number = self.steps.len() as u32;
        self.steps.push(Step::introduced(&mut self.signature, formula.clone(), rule));
        let premises =
            self.units.iter().rposition(|it| matches!(it.role, Role::Type | Role::Axiom));
        self.insert(premises.map_or(0, |last| last + 1), Role::Axiom, formula, number);
    }

    /// Adds the declaration of a symbol whose type is a function of built-in sorts, before all other units.
    pub fn declare(&mut self, symbol: &str, arguments: &[&str], result: &str) {
        let mut word =
            |spelling: &&str| Node::new(Head::Symbol(self.signature.intern(spelling)), 1);
        let mut nodes = Vec::new();
        Node::write(&mut nodes, Head::Operator(Operator::Typing), |out| {
            out.push(word(&symbol));
            Node::write(out, Head::Operator(Operator::Arrow), |out| {
                write_junction(out, Operator::Product, arguments, |out, it| out.push(word(it)));
                out.push(word(&result));
            });
        });
        // No proof cites a declaration, so its number need only make its name unique.
        let number = u32::MAX - self.units.len() as u32;
        self.insert(0, Role::Type, Formula { language: Language::Tff, nodes }, number);
    }

    fn insert(&mut self, place: usize, role: Role, formula: Formula, number: u32) {
        let (label, origin) = (Label::Added(number), Parent::Step(number));
        let statement = Statement::Rewritten(formula);
        let unit = Unit { label, role, probability: 1.0, statement, shared_id: None, origin };
        self.units.insert(place, unit);
    }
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
