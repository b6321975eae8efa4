//! Decides whether a formula is true by the meaning of its symbols alone, as an axiom of a theory must be.
//!
//! A formula without variables is evaluated exactly. One with universal variables is evaluated on all assignments
//! of a few small values. That is a test and no proof, so it is allowed only for formulas as small as the axioms
//! that provers know: a few variables, and no constant beyond those values.

use std::mem::discriminant;

use num_rational::Ratio;
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub, Signed};
use premisa_tptp::{Numeral, Operator, Symbol, SymbolKind, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use super::normal_form::{Form, Kind, NormalForms, OUTERMOST};

/// The values of a numeric variable, in halves. An integer takes only the whole ones.
const HALVES: [i64; 9] = [-6, -4, -2, -1, 0, 2, 3, 4, 6];
/// The largest constant that a formula with variables may have.
const LARGEST_CONSTANT: i64 = 2;
const MOST_VARIABLES: usize = 6;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Value {
    Truth(bool),
    Number(Ratio<i64>),
    /// A numeral that is too large to compute with.
    Numeral(Numeral),
    Object(Symbol),
    /// An element of an uninterpreted sort.
    Element(usize),
    Tuple(Vec<Value>),
}

impl Value {
    fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Tuple(left), Self::Tuple(right)) if left.len() == right.len() => left
                .iter()
                .zip(right)
                .try_fold(true, |all, (left, right)| Some(left.equals(right)? && all)),
            (Self::Number(_), Self::Numeral(_)) | (Self::Numeral(_), Self::Number(_)) => {
                Some(false)
            }
            _ => (discriminant(self) == discriminant(other)).then(|| self == other),
        }
    }
}

/// Whether the formula is a tautology, or true of numbers, truth values and distinct objects.
pub(super) fn is_true(forms: &NormalForms<'_>, formula: Form) -> bool {
    let literals = forms.operands(Operator::Or, formula);
    let has_opposite = |&literal: &Form| matches!(forms.unsigned(literal), (atom, false) if literals.contains(&atom));
    if literals.iter().any(has_opposite) {
        return true;
    }
    let variable = |form| if let Kind::Variable(it) = forms.kind(form) { Some(it) } else { None };
    let variables: Vec<_> =
        FxHashSet::from_iter(forms.parts(formula).filter_map(variable)).into_iter().collect();
    let mut evaluator = Evaluator { forms, assignment: FxHashMap::default() };
    variables.len() <= MOST_VARIABLES
        && variables.iter().all(|&it| forms.variables[it].block == OUTERMOST)
        && evaluator.always_holds(formula, &variables)
}

/// Its methods give `None` for what has no fixed value, such as a user's symbol or a division by zero.
struct Evaluator<'a> {
    forms: &'a NormalForms<'a>,
    assignment: FxHashMap<usize, Value>,
}

impl Evaluator<'_> {
    fn always_holds(&mut self, formula: Form, unassigned: &[usize]) -> bool {
        let Some((&variable, others)) = unassigned.split_first() else {
            return self.value(formula) == Some(Value::Truth(true));
        };
        let sort = self.forms.variables[variable].sort.map(|sort| match self.forms.kind(sort) {
            Kind::Symbol(symbol) => self.forms.signature.spelling(symbol),
            _ => "",
        });
        let numbers = HALVES.into_iter().map(|halves| Ratio::new(halves, 2));
        let values: Vec<_> = match sort {
            Some("$o") => [false, true].map(Value::Truth).into(),
            Some("$int") => numbers.filter(Ratio::is_integer).map(Value::Number).collect(),
            Some("$rat" | "$real") => numbers.map(Value::Number).collect(),
            _ => (0..=self.assignment.len()).map(Value::Element).collect(),
        };
        values.into_iter().all(|value| {
            self.assignment.insert(variable, value);
            let holds = self.always_holds(formula, others);
            self.assignment.remove(&variable);
            holds
        })
    }

    fn value(&self, form: Form) -> Option<Value> {
        let operands = || self.forms.children(form).iter().map(|&it| with_stack(|| self.value(it)));
        match self.forms.kind(form) {
            Kind::Variable(variable) => self.assignment.get(&variable).cloned(),
            Kind::Operator(junction @ (Operator::And | Operator::Or)) => {
                let decisive = Some(Value::Truth(junction == Operator::Or));
                let values: Vec<_> = operands().collect();
                let neutral =
                    (!values.contains(&None)).then_some(Value::Truth(junction == Operator::And));
                if values.contains(&decisive) { decisive } else { neutral }
            }
            Kind::Operator(operator) => {
                match (operator, &operands().collect::<Option<Vec<_>>>()?[..]) {
                    (Operator::Not, [Value::Truth(truth)]) => Some(Value::Truth(!truth)),
                    (Operator::Equal, [left, right]) => left.equals(right).map(Value::Truth),
                    (Operator::Tuple, members) => Some(Value::Tuple(members.into())),
                    _ => None,
                }
            }
            Kind::Symbol(symbol) => self.apply(symbol, &operands().collect::<Option<Vec<_>>>()?),
            Kind::Binder(..) => None,
        }
    }

    fn apply(&self, symbol: Symbol, arguments: &[Value]) -> Option<Value> {
        let spelling = self.forms.signature.spelling(symbol);
        match (self.forms.signature.kind(symbol), arguments) {
            (SymbolKind::DistinctObject, []) => Some(Value::Object(symbol)),
            (SymbolKind::Number, []) => {
                let is_small = |value: &Value| matches!(value, Value::Number(it) if it.abs() <= LARGEST_CONSTANT.into());
                numeral(spelling).filter(|it| self.assignment.is_empty() || is_small(it))
            }
            (_, [Value::Number(only)]) => unary(spelling, *only),
            (_, [Value::Number(left), Value::Number(right)]) => binary(spelling, *left, *right),
            _ => None,
        }
    }
}

/// Equal numerals get equal values, since each is read from its canonical spelling.
fn numeral(spelling: &str) -> Option<Value> {
    let numeral = Numeral::parse(spelling)?;
    let canonical = numeral.to_string();
    let small = match canonical.split_once("E-") {
        Some((digits, exponent)) => (digits.parse().ok())
            .zip(exponent.parse().ok().and_then(|it| 10_i64.checked_pow(it)))
            .map(|(above, below)| Ratio::new(above, below)),
        None => canonical.parse::<Ratio<i64>>().ok(),
    };
    Some(small.filter(|it| *it.numer() != i64::MIN).map_or(Value::Numeral(numeral), Value::Number))
}

fn unary(function: &str, number: Ratio<i64>) -> Option<Value> {
    Some(Value::Number(match function {
        "$is_int" => return Some(Value::Truth(number.is_integer())),
        "$uminus" => Ratio::ZERO.checked_sub(&number)?,
        "$abs" => number.max(Ratio::ZERO.checked_sub(&number)?),
        "$floor" | "$to_int" => number.floor(),
        "$ceiling" => number.ceil(),
        "$truncate" => number.trunc(),
        "$to_rat" | "$to_real" => number,
        _ => return None,
    }))
}

fn binary(function: &str, left: Ratio<i64>, right: Ratio<i64>) -> Option<Value> {
    let quotient = |rounding: &str| {
        let exact = left.checked_div(&right)?;
        Some(match rounding {
            "t" => exact.trunc(),
            "e" if right.is_negative() => exact.ceil(),
            _ => exact.floor(),
        })
    };
    Some(match function.split_once('_').unwrap_or((function, "")) {
        ("$less", "") => Value::Truth(left < right),
        ("$lesseq", "") => Value::Truth(left <= right),
        ("$greater", "") => Value::Truth(left > right),
        ("$greatereq", "") => Value::Truth(left >= right),
        ("$sum", "") => Value::Number(left.checked_add(&right)?),
        ("$difference", "") => Value::Number(left.checked_sub(&right)?),
        ("$product", "") => Value::Number(left.checked_mul(&right)?),
        ("$quotient", "") => Value::Number(left.checked_div(&right)?),
        ("$quotient", rounding @ ("e" | "t" | "f")) => Value::Number(quotient(rounding)?),
        ("$remainder", rounding @ ("e" | "t" | "f")) => {
            Value::Number(left.checked_sub(&quotient(rounding)?.checked_mul(&right)?)?)
        }
        _ => return None,
    })
}
