//! Finite models, and the truth of formulas in them.
//!
//! A formula with k nested variables costs d^k steps over d elements, so evaluation has a budget, and
//! its result may be unknown.

use premisa_tptp::{Binder, FormulaId, Head, Operator, Symbol, Term, Theory, with_stack};
use rustc_hash::FxHashMap;

/// The nodes that one evaluation may visit.
const EVALUATION_STEPS: u32 = 20_000;

/// An element of a domain, or a truth value as 0 or 1.
pub(super) type Value = u8;

/// An interpretation of some untyped symbols over a finite domain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Countermodel {
    pub(super) size: Value,
    pub(super) tables: FxHashMap<Symbol, Table>,
}

/// A function or predicate, with its arguments as the digits of an index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Table {
    pub arity: usize,
    pub is_predicate: bool,
    pub values: Vec<Value>,
}

impl Countermodel {
    /// Whether a formula is true. That is unknown if it is typed, has a symbol that the model does
    /// not interpret, or takes too long.
    pub fn evaluate(&self, theory: &Theory, formula: FormulaId) -> Option<bool> {
        self.evaluate_within(theory, formula, EVALUATION_STEPS)
    }

    pub(super) fn evaluate_within(
        &self,
        theory: &Theory,
        formula: FormulaId,
        steps: u32,
    ) -> Option<bool> {
        let term = theory.term(formula);
        let is_interpreted = |symbol| self.tables.contains_key(&symbol);
        if theory.language(formula).is_typed() || !term.symbols().all(is_interpreted) {
            return None;
        }
        Evaluation { model: self, bindings: Vec::new(), steps }.truth(term)
    }
}

struct Evaluation<'a> {
    model: &'a Countermodel,
    /// The value of each variable in scope, outermost first.
    bindings: Vec<Value>,
    steps: u32,
}

impl Evaluation<'_> {
    fn truth(&mut self, formula: Term<'_>) -> Option<bool> {
        self.steps = self.steps.checked_sub(1)?;
        with_stack(|| match formula.head() {
            Head::Symbol(symbol) => Some(self.apply(symbol, formula, true)? != 0),
            Head::Operator(operator) => self.connect(operator, formula),
            Head::Binder(Binder::Exists) => self.has_instance(formula.last_child(), true),
            Head::Binder(Binder::Forall | Binder::Implicit) => {
                Some(!self.has_instance(formula.last_child(), false)?)
            }
            Head::Binder(_) | Head::Variable(_) => None,
        })
    }

    fn connect(&mut self, operator: Operator, formula: Term<'_>) -> Option<bool> {
        let mut operands = formula.children();
        let mut next = || operands.next();
        Some(match operator {
            Operator::True => true,
            Operator::False => false,
            Operator::Not => !self.truth(next()?)?,
            Operator::Or => self.has_operand(formula, true)?,
            Operator::Nor => !self.has_operand(formula, true)?,
            Operator::And => !self.has_operand(formula, false)?,
            Operator::Nand => self.has_operand(formula, false)?,
            Operator::Implies => !self.truth(next()?)? || self.truth(next()?)?,
            Operator::ImpliedBy => self.truth(next()?)? || !self.truth(next()?)?,
            Operator::Iff => self.truth(next()?)? == self.truth(next()?)?,
            Operator::Xor => self.truth(next()?)? != self.truth(next()?)?,
            Operator::Equal => self.element(next()?)? == self.element(next()?)?,
            _ => return None,
        })
    }

    fn has_operand(&mut self, formula: Term<'_>, wanted: bool) -> Option<bool> {
        for operand in formula.children() {
            if self.truth(operand)? == wanted {
                return Some(true);
            }
        }
        Some(false)
    }

    fn has_instance(&mut self, body: Term<'_>, wanted: bool) -> Option<bool> {
        for element in 0..self.model.size {
            self.bindings.push(element);
            let truth = self.truth(body)?;
            self.bindings.pop();
            if truth == wanted {
                return Some(true);
            }
        }
        Some(false)
    }

    fn element(&mut self, term: Term<'_>) -> Option<Value> {
        self.steps = self.steps.checked_sub(1)?;
        match term.head() {
            Head::Variable(level) => self.bindings.get(level as usize).copied(),
            Head::Symbol(symbol) => with_stack(|| self.apply(symbol, term, false)),
            _ => None,
        }
    }

    /// There is no value if the symbol has another arity or kind here than in the model, as it may in another problem.
    fn apply(&mut self, symbol: Symbol, term: Term<'_>, is_predicate: bool) -> Option<Value> {
        let table = &self.model.tables[&symbol];
        if table.is_predicate != is_predicate || table.arity != term.children().count() {
            return None;
        }
        let mut index = 0;
        for argument in term.children() {
            index = index * usize::from(self.model.size) + usize::from(self.element(argument)?);
        }
        Some(table.values[index])
    }
}
