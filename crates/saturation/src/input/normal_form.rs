//! Negation normal form, Skolemisation and distribution.
//!
//! Skolem terms and distribution can make a formula quadratically larger, so both draw on an [`Allowance`].

use std::rc::Rc;

use super::formula::{Cell, Formula, Local, Variable, introduce};

/// How many more nodes the clausification of one formula may make or look at.
pub(super) struct Allowance(pub usize);

impl Allowance {
    pub fn spend(&mut self, nodes: usize) -> Option<()> {
        self.0 = self.0.checked_sub(nodes)?;
        Some(())
    }
}

/// `formula` or its negation, without equivalences and with negations only on atoms.
pub(super) fn negation_normal(formula: &Formula, is_positive: bool) -> Formula {
    match formula {
        Formula::Truth(_) | Formula::Atom(_) if is_positive => formula.clone(),
        Formula::Truth(_) | Formula::Atom(_) => formula.clone().negated(),
        Formula::Not(body) => negation_normal(body, !is_positive),
        Formula::Junction { all, parts } => Formula::junction(
            *all == is_positive,
            parts.iter().map(|part| negation_normal(part, is_positive)),
        ),
        Formula::Iff(sides) => {
            let direction = |sign: bool| {
                let left = negation_normal(&sides[0], sign);
                Formula::junction(false, [left, negation_normal(&sides[1], sign != is_positive)])
            };
            Formula::junction(true, [direction(false), direction(true)])
        }
        Formula::Quantified { all, variables, body } => {
            let body = negation_normal(body, is_positive);
            Formula::quantified(*all == is_positive, variables.clone(), body)
        }
    }
}

pub(super) struct Skolemizer<'a> {
    pub locals: &'a mut Vec<Local>,
    pub allowance: &'a mut Allowance,
    /// What each variable in scope has become.
    pub values: Vec<Rc<[Cell]>>,
    /// The universal variables so far. Each gets a number of its own, so that the quantifiers can be dropped.
    pub universals: Vec<Variable>,
}

impl Skolemizer<'_> {
    /// A Skolem function takes only the variables that are free where it is introduced.
    pub fn skolemize(&mut self, formula: &Formula) -> Option<Formula> {
        Some(match formula {
            Formula::Atom(cells) => {
                let mut atom = Vec::with_capacity(cells.len());
                for cell in cells.iter() {
                    let value = match cell {
                        Cell::Variable(number) => &self.values[*number as usize][..],
                        Cell::Symbol(_) => std::slice::from_ref(cell),
                    };
                    self.allowance.spend(value.len())?;
                    atom.extend_from_slice(value);
                }
                Formula::Atom(atom.into())
            }
            Formula::Not(body) => self.skolemize(body)?.negated(),
            Formula::Junction { all, parts } => {
                let parts = parts.iter().map(|part| self.skolemize(part)).collect::<Option<_>>()?;
                Formula::Junction { all: *all, parts }
            }
            Formula::Quantified { all: true, variables, body } => {
                let first = self.universals.len();
                for &(number, sort) in variables {
                    let fresh = self.universals.len() as u32;
                    self.universals.push((fresh, sort));
                    self.set(number, Rc::new([Cell::Variable(fresh)]));
                }
                Formula::quantified(true, self.universals[first..].to_vec(), self.skolemize(body)?)
            }
            Formula::Quantified { variables, body, .. } => {
                let arguments = self.dependencies(body, variables[0].0)?;
                for &(number, sort) in variables {
                    self.allowance.spend(arguments.len())?;
                    let term = introduce(self.locals, &arguments, sort);
                    self.set(number, term);
                }
                self.skolemize(body)?
            }
            Formula::Truth(_) | Formula::Iff(_) => formula.clone(),
        })
    }

    fn set(&mut self, variable: u32, value: Rc<[Cell]>) {
        self.values.resize(self.values.len().max(variable as usize + 1), value.clone());
        self.values[variable as usize] = value;
    }

    /// The universal variables in what the variables of `body` below `bound` have become.
    fn dependencies(&mut self, body: &Formula, bound: u32) -> Option<Vec<Variable>> {
        let (free, nodes) = body.variables_below(bound);
        self.allowance.spend(nodes)?;
        let mut found = Vec::new();
        for value in free.into_iter().map(|number| &self.values[number as usize]) {
            self.allowance.spend(value.len())?;
            found.extend(value.iter().filter_map(|cell| match *cell {
                Cell::Variable(number) => Some(self.universals[number as usize]),
                Cell::Symbol(_) => None,
            }));
        }
        found.sort_unstable_by_key(|it| it.0);
        found.dedup();
        Some(found)
    }
}

pub(super) type Disjunction<'a> = Vec<(bool, &'a [Cell])>;

/// The clauses of a Skolemised formula.
pub(super) fn distribute<'a>(
    formula: &'a Formula,
    allowance: &mut Allowance,
) -> Option<Vec<Disjunction<'a>>> {
    Some(match formula {
        Formula::Truth(true) => Vec::new(),
        Formula::Truth(false) => vec![Vec::new()],
        Formula::Atom(atom) => vec![vec![(true, &atom[..])]],
        Formula::Not(atom) => {
            let mut clauses = distribute(atom, allowance)?;
            clauses[0][0].0 = false;
            clauses
        }
        Formula::Quantified { body, .. } => distribute(body, allowance)?,
        Formula::Junction { all: true, parts } => {
            let mut clauses = Vec::new();
            for part in parts {
                clauses.append(&mut distribute(part, allowance)?);
            }
            clauses
        }
        Formula::Junction { parts, .. } => {
            let mut clauses = vec![Vec::new()];
            for part in parts {
                let endings = distribute(part, allowance)?;
                let mut longer = Vec::with_capacity(clauses.len() * endings.len());
                for start in clauses {
                    for (mut clause, ending) in
                        std::iter::repeat_n(start, endings.len()).zip(&endings)
                    {
                        allowance
                            .spend(ending.len() + clause.len() * usize::from(endings.len() > 1))?;
                        clause.extend(ending);
                        longer.push(clause);
                    }
                }
                clauses = longer;
            }
            clauses
        }
        Formula::Iff(_) => unreachable!("negation normal form has no equivalence"),
    })
}
