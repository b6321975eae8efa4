//! The formulas that clausification works on, and their reading from the theory.
//!
//! The passes over them recurse freely: [`super::clausal::with_stages`] gives them a stack that fits the formula.

use std::rc::Rc;

use premisa_tptp::{Binder, Head, Operator, Symbol, Symbols, Term};
use rustc_hash::FxHashMap;

use crate::signature::Sort;

/// A symbol of one formula's clausal form.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Local {
    Input {
        symbol: Symbol,
        arity: u32,
    },
    /// Its sort is given if a side is a variable. Otherwise each attempt takes it from its declarations.
    Equality(Option<Sort>),
    /// A Skolem function or, with a Boolean result, a subformula's name.
    Introduced {
        arguments: Vec<Sort>,
        result: Sort,
    },
}

impl Local {
    pub fn arity(&self) -> usize {
        match self {
            Self::Input { arity, .. } => *arity as usize,
            Self::Equality(_) => 2,
            Self::Introduced { arguments, .. } => arguments.len(),
        }
    }
}

/// A node of an atom in prefix order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cell {
    Variable(u32),
    /// A place in the list of [`Local`] symbols.
    Symbol(u32),
}

pub(crate) type Variable = (u32, Sort);

/// A variable's number is above that of every variable bound further out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Formula {
    /// Only ever the whole formula.
    Truth(bool),
    Atom(Rc<[Cell]>),
    Not(Box<Formula>),
    /// A conjunction if `all`, and otherwise a disjunction, of two or more.
    Junction {
        all: bool,
        parts: Vec<Formula>,
    },
    Iff(Box<[Formula; 2]>),
    /// Universal if `all`, and otherwise existential.
    Quantified {
        all: bool,
        variables: Vec<Variable>,
        body: Box<Formula>,
    },
}

impl Formula {
    pub fn negated(self) -> Self {
        match self {
            Self::Truth(value) => Self::Truth(!value),
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    pub fn junction(all: bool, operands: impl IntoIterator<Item = Self>) -> Self {
        let mut parts = Vec::new();
        for operand in operands {
            match operand {
                Self::Truth(value) if value == all => {}
                Self::Truth(_) => return operand,
                Self::Junction { all: same, parts: inner } if same == all => parts.extend(inner),
                _ => parts.push(operand),
            }
        }
        match parts.len() {
            0 | 1 => parts.pop().unwrap_or(Self::Truth(all)),
            _ => Self::Junction { all, parts },
        }
    }

    pub fn iff(left: Self, right: Self) -> Self {
        match (left, right) {
            (Self::Truth(true), other) | (other, Self::Truth(true)) => other,
            (Self::Truth(false), other) | (other, Self::Truth(false)) => other.negated(),
            (left, right) => Self::Iff(Box::new([left, right])),
        }
    }

    pub fn quantified(all: bool, variables: Vec<Variable>, body: Self) -> Self {
        if variables.is_empty() || matches!(body, Self::Truth(_)) {
            return body;
        }
        Self::Quantified { all, variables, body: Box::new(body) }
    }

    /// The variables that occur with a number below `bound`, in rising order, and the number of nodes looked at.
    pub fn variables_below(&self, bound: u32) -> (Vec<u32>, usize) {
        let (mut found, mut pending, mut nodes) = (Vec::new(), vec![self], 0);
        while let Some(formula) = pending.pop() {
            nodes += 1;
            match formula {
                Self::Truth(_) => {}
                Self::Atom(cells) => found.extend(cells.iter().filter_map(|cell| match *cell {
                    Cell::Variable(number) if number < bound => Some(number),
                    _ => None,
                })),
                Self::Not(body) | Self::Quantified { body, .. } => pending.push(body),
                Self::Junction { parts, .. } => pending.extend(parts),
                Self::Iff(sides) => pending.extend(&sides[..]),
            }
        }
        found.sort_unstable();
        found.dedup();
        (found, nodes)
    }
}

/// Adds a new symbol, and applies it to `arguments`.
pub(super) fn introduce(
    locals: &mut Vec<Local>,
    arguments: &[Variable],
    result: Sort,
) -> Rc<[Cell]> {
    let head = Cell::Symbol(locals.len() as u32);
    locals.push(Local::Introduced { arguments: arguments.iter().map(|it| it.1).collect(), result });
    [head].into_iter().chain(arguments.iter().map(|it| Cell::Variable(it.0))).collect()
}

/// The sort of the variable that `binder` binds.
pub(super) fn bound_sort(binder: Term<'_>, symbols: &Symbols) -> Sort {
    match binder.nodes()[1].head() {
        Head::Symbol(sort) if binder.children().count() == 2 => Sort::named(sort, symbols),
        _ => Sort::Individual,
    }
}

/// Reads formulas that have a profile, and so are first-order.
pub(super) struct Reader<'a> {
    symbols: &'a Symbols,
    pub locals: Vec<Local>,
    places: FxHashMap<Local, u32>,
    sorts: Vec<Sort>,
}

impl<'a> Reader<'a> {
    pub fn new(symbols: &'a Symbols) -> Self {
        Self { symbols, locals: Vec::new(), places: FxHashMap::default(), sorts: Vec::new() }
    }

    pub fn formula(&mut self, term: Term<'_>) -> Formula {
        let operator = match term.head() {
            Head::Binder(binder) => return self.quantified(binder, term),
            Head::Operator(operator) if operator != Operator::Equal => operator,
            _ => return self.atom(term),
        };
        let mut parts: Vec<_> = term.children().map(|child| self.formula(child)).collect();
        let mut negate = |index: usize| {
            parts[index] = std::mem::replace(&mut parts[index], Formula::Truth(true)).negated();
        };
        match operator {
            Operator::Not | Operator::Implies => negate(0),
            Operator::ImpliedBy => negate(1),
            _ => {}
        }
        let formula = match operator {
            Operator::True | Operator::And | Operator::Nand => Formula::junction(true, parts),
            Operator::Iff | Operator::Xor => Formula::iff(parts.remove(0), parts.remove(0)),
            _ => Formula::junction(false, parts),
        };
        let is_negated = matches!(operator, Operator::Nand | Operator::Nor | Operator::Xor);
        if is_negated { formula.negated() } else { formula }
    }

    fn quantified(&mut self, binder: Binder, mut term: Term<'_>) -> Formula {
        let (outer, mut variables) = (self.sorts.len(), Vec::new());
        while term.head() == Head::Binder(binder) {
            let sort = bound_sort(term, self.symbols);
            variables.push((self.sorts.len() as u32, sort));
            self.sorts.push(sort);
            term = term.last_child();
        }
        let body = self.formula(term);
        self.sorts.truncate(outer);
        Formula::quantified(binder != Binder::Exists, variables, body)
    }

    fn atom(&mut self, atom: Term<'_>) -> Formula {
        let cell = |term: Term<'_>| {
            let local = match term.head() {
                Head::Variable(level) => return Cell::Variable(level),
                Head::Symbol(symbol) => {
                    Local::Input { symbol, arity: term.children().count() as u32 }
                }
                _ => Local::Equality(term.children().find_map(|side| match side.head() {
                    Head::Variable(level) => Some(self.sorts[level as usize]),
                    _ => None,
                })),
            };
            Cell::Symbol(*self.places.entry(local).or_insert_with_key(|local| {
                self.locals.push(local.clone());
                self.locals.len() as u32 - 1
            }))
        };
        Formula::Atom(atom.subterms().map(cell).collect())
    }
}
