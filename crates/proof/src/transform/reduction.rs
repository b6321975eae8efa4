//! Reduces a goal by applying extensionality rules backwards, which provers are very poor at.
//!
//! Each equation that is to be proved gives way to the conditions of a rule that fits it. A formula is monotone in
//! those places, so the reduced goal and the rules together imply the goal.

mod rule;

use premisa_tptp::{
    FormulaId, Head, Language, Node, Operator, ProblemId, Term, Theory, with_stack,
};

pub use self::rule::Rule;
use super::{Fidelity, Transform};
use crate::formula::Formula;
use crate::input::{Input, plain_goal};

/// The name of the inference in a proof.
pub(crate) const REDUCTION_RULE: &str = "reduce_goal";
/// How often the conditions of a rule are reduced in their turn.
const DEEPEST: usize = 4;
/// The most nodes that reducing a goal may write. Nested equivalences would double them without end.
const MOST_NODES: usize = 20_000;

/// A conjecture that implies a problem's own, given some of its premises.
#[derive(Debug)]
pub struct Reduction {
    nodes: Vec<Node>,
    rules: Vec<FormulaId>,
}

impl Reduction {
    /// Reduces a problem's only goal, if one of `premises` is a rule that fits it. A more specific rule goes first,
    /// and of equals the earlier.
    pub fn new(theory: &Theory, problem: ProblemId, premises: &[FormulaId]) -> Option<Self> {
        let goal = plain_goal(theory, problem)?;
        let mut rules: Vec<_> = premises.iter().filter_map(|&it| Rule::of(theory, it)).collect();
        rules.sort_by_key(|rule| std::cmp::Reverse(rule.specificity()));
        let mut reducer = Reducer { rules, out: Vec::new(), applied: Vec::new(), room: MOST_NODES };
        reducer.reduce(theory.term(goal), Place { is_positive: true, level: 0, depth: 0 })?;
        let Reducer { out: nodes, rules, mut applied, .. } = reducer;
        let mut rules: Vec<_> = rules.iter().map(|rule| rule.formula).collect();
        rules.retain(|rule| applied.extract_if(.., |it| it == rule).count() > 0);
        (!rules.is_empty()).then_some(Self { nodes, rules })
    }

    /// The reduced goal.
    pub fn term(&self) -> Term<'_> {
        Term::new(&self.nodes)
    }
}

impl Transform for Reduction {
    /// The goal is negated first, since it is the negations that follow from each other.
    fn rewrite(&self, input: &mut Input<'_>) {
        let Some(goal) = input.conjecture() else { return };
        input.negate(goal);
        let negation = Formula::closed(self.term(), Language::Fof).negated();
        input.infer(goal, REDUCTION_RULE, &self.rules, negation);
    }

    /// A reduced goal may be false although the goal is true.
    fn fidelity(&self) -> Fidelity {
        Fidelity::Sound
    }

    fn extend_key(&self, theory: &Theory, key: &mut Vec<u8>) {
        key.extend(self.rules.iter().flat_map(|&rule| theory.content_hash(rule).0));
    }

    /// In this order they give the same reduction again.
    fn premises(&self) -> &[FormulaId] {
        &self.rules
    }
}

/// Where a subformula stands.
#[derive(Clone, Copy)]
struct Place {
    is_positive: bool,
    /// The number of binders around it.
    level: u32,
    /// The number of rules that led to it.
    depth: usize,
}

impl Place {
    fn negated_if(self, is_negated: bool) -> Self {
        Self { is_positive: self.is_positive != is_negated, ..self }
    }
}

/// Its methods give `None` when there is no more room.
struct Reducer<'a> {
    rules: Vec<Rule<'a>>,
    out: Vec<Node>,
    applied: Vec<FormulaId>,
    room: usize,
}

impl Reducer<'_> {
    fn reduce(&mut self, formula: Term<'_>, place: Place) -> Option<()> {
        use Operator::{And, Equal, Iff, ImpliedBy, Implies, Not, Or};
        let has_equation = || formula.nodes().iter().any(|it| it.head() == Head::Operator(Equal));
        with_stack(|| match formula.head() {
            head @ Head::Binder(_) => self.node(head, |this| {
                this.reduce(formula.last_child(), Place { level: place.level + 1, ..place })
            }),
            Head::Operator(operator @ (Not | And | Or | Implies | ImpliedBy)) => {
                self.connect(operator, formula, place)
            }
            Head::Operator(Iff) if has_equation() => {
                let (start, applied) = (self.out.len(), self.applied.len());
                self.node(Head::Operator(And), |this| {
                    [Implies, ImpliedBy]
                        .into_iter()
                        .try_for_each(|it| this.connect(it, formula, place))
                })?;
                if self.applied.len() == applied {
                    self.out.truncate(start);
                    self.copy(formula)?;
                }
                Some(())
            }
            Head::Operator(Equal) if place.is_positive && place.depth < DEEPEST => {
                self.apply_rule(formula, place)
            }
            _ => self.copy(formula),
        })
    }

    /// Writes `operator` over the reduced operands of `formula`.
    fn connect(&mut self, operator: Operator, formula: Term<'_>, place: Place) -> Option<()> {
        self.node(Head::Operator(operator), |this| {
            formula.children().enumerate().try_for_each(|(position, operand)| {
                let is_assumed = matches!(
                    (operator, position),
                    (Operator::Not | Operator::Implies, 0) | (Operator::ImpliedBy, 1)
                );
                this.reduce(operand, place.negated_if(is_assumed))
            })
        })
    }

    fn apply_rule(&mut self, equation: Term<'_>, place: Place) -> Option<()> {
        let fitting = self.rules.iter().find_map(|rule| Some((rule, rule.bind(equation)?)));
        let Some((rule, values)) = fitting else { return self.copy(equation) };
        // An instance is at most some hundred times as large as its equation.
        (equation.nodes().len() <= self.room).then_some(())?;
        let mut conditions = Vec::new();
        for &condition in &rule.conditions {
            let mut nodes = Vec::new();
            instantiate(condition, &values, place.level, &mut nodes);
            self.room = self.room.checked_sub(nodes.len())?;
            conditions.push(nodes);
        }
        self.applied.push(rule.formula);
        let place = Place { depth: place.depth + 1, ..place };
        let reduce_all = |this: &mut Self| {
            conditions.iter().try_for_each(|it| this.reduce(Term::new(it), place))
        };
        if conditions.len() == 1 {
            reduce_all(self)
        } else {
            self.node(Head::Operator(Operator::And), reduce_all)
        }
    }

    fn node(&mut self, head: Head, children: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        self.room = self.room.checked_sub(1)?;
        let start = self.out.len();
        self.out.push(Node::new(head, 1));
        children(self)?;
        self.out[start] = Node::new(head, self.out.len() - start);
        Some(())
    }

    fn copy(&mut self, formula: Term<'_>) -> Option<()> {
        self.room = self.room.checked_sub(formula.nodes().len())?;
        self.out.extend(formula.nodes());
        Some(())
    }
}

/// Writes part of a rule with `values` for its outer variables, as it reads under `level` binders.
fn instantiate(term: Term<'_>, values: &[Term<'_>], level: u32, out: &mut Vec<Node>) {
    let head = match term.head() {
        Head::Variable(own) => match values.get(own as usize) {
            Some(value) => return out.extend(value.nodes()),
            None => Head::Variable(own - values.len() as u32 + level),
        },
        head => head,
    };
    Node::write(out, head, |out| {
        term.children().for_each(|it| instantiate(it, values, level, out))
    });
}
