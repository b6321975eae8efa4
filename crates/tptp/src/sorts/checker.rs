//! Checks one unit against a signature. This file has the connectives, binders and applications.
//!
//! Every variable has a stated type or `$i`, and type arguments are written out. So the type of a term follows from
//! the types of its parts, and one pass without unification is enough.

use std::iter::repeat_n;

use rustc_hash::FxHashMap;

use super::message::Place;
use super::signature::{Name, Requirement, Signature, Typing};
use super::types::{BOOLEAN, INDIVIDUAL, KIND, Type, TypeId, Types, UNKNOWN};
use crate::symbol::{Symbol, SymbolKind};
use crate::term::{Binder, Head, Node, Operator, Term, with_stack};
use crate::theory::Theory;
use crate::unit::UnitId;

/// The error is the cause, as it follows the name of the unit in a message.
pub(super) type Checked<T> = Result<T, String>;

/// The arguments of an application, from left to right.
pub(super) trait Arguments<'t>: Iterator<Item = Term<'t>> + Clone {}

impl<'t, T: Iterator<Item = Term<'t>> + Clone> Arguments<'t> for T {}

pub(super) struct Checker<'a> {
    pub theory: &'a Theory,
    pub types: &'a mut Types,
    pub signature: &'a mut Signature,
    pub unit: UnitId,
    pub is_higher_order: bool,
    /// The types of the bound variables, outermost first.
    pub variables: Vec<TypeId>,
    /// The types of the symbols that a `$let` binds, innermost last.
    pub locals: FxHashMap<Symbol, Vec<TypeId>>,
    pub requirements: &'a mut Vec<Requirement>,
    /// The types that old forms of `$let` leave out, each under the address of the node that stands for it.
    pub inferred: FxHashMap<*const Node, TypeId>,
}

impl Checker<'_> {
    /// Checks that `term` has the type `wanted`.
    #[inline]
    pub fn expect(&mut self, term: Term<'_>, wanted: TypeId, place: Place<'_>) -> Checked<()> {
        let found = self.infer(term, wanted)?;
        self.compare(term, found, wanted, place)
    }

    #[inline]
    pub fn compare(
        &self,
        term: Term<'_>,
        found: TypeId,
        wanted: TypeId,
        place: Place<'_>,
    ) -> Checked<()> {
        if self.types.agree(found, wanted) {
            Ok(())
        } else {
            Err(self.mismatch(term, found, wanted, place))
        }
    }

    /// The type of `term`. The type that is `wanted` only decides whether an undeclared symbol is a predicate.
    #[inline]
    pub fn infer(&mut self, term: Term<'_>, wanted: TypeId) -> Checked<TypeId> {
        match term.head() {
            Head::Variable(level) => Ok(self.variables[level as usize]),
            Head::Binder(binder) => with_stack(|| self.binder(binder, term)),
            Head::Symbol(_) | Head::Operator(Operator::Apply) => {
                with_stack(|| self.application(term, wanted))
            }
            Head::Operator(operator) => with_stack(|| self.operation(operator, term)),
        }
    }

    fn operation(&mut self, operator: Operator, term: Term<'_>) -> Checked<TypeId> {
        use Operator::*;
        match operator {
            True | False | Not | And | Or | Implies | ImpliedBy | Iff | Xor | Nor | Nand => {
                term.children().try_for_each(|it| self.expect(it, BOOLEAN, Place::Formula))?;
            }
            Equal | Identical => {
                let left = Term::new(&term.nodes()[1..]);
                let wanted = self.infer(left, UNKNOWN)?;
                self.expect(term.last_child(), wanted, Place::Opposite(left))?;
            }
            Sequent => {
                for side in term.children() {
                    if side.head() != Head::Operator(Tuple) {
                        return Err("both sides of `-->` must be lists of formulas".into());
                    }
                    side.children().try_for_each(|it| self.expect(it, BOOLEAN, Place::Formula))?;
                }
            }
            Tuple => {
                let elements =
                    term.children().map(|it| self.infer(it, UNKNOWN)).collect::<Checked<_>>()?;
                return Ok(self.types.intern(Type::Tuple(elements)));
            }
            Apply | Arrow | Product | Union | Typing | Subtype | Assign => {
                return Err(
                    "a type or a declaration stands where a term or a formula is needed".into()
                );
            }
        }
        Ok(BOOLEAN)
    }

    fn binder(&mut self, binder: Binder, term: Term<'_>) -> Checked<TypeId> {
        let variable = self.variable_type(term)?;
        self.variables.push(variable);
        let whole = match binder {
            Binder::Lambda => {
                let body = self.infer(term.last_child(), UNKNOWN)?;
                if variable == KIND {
                    UNKNOWN
                } else {
                    self.types.intern(Type::Arrow(variable, body))
                }
            }
            _ => {
                self.expect(term.last_child(), BOOLEAN, Place::Formula)?;
                let is_choice =
                    matches!(binder, Binder::Choice | Binder::Description | Binder::Epsilon);
                if is_choice { variable } else { BOOLEAN }
            }
        };
        self.variables.pop();
        Ok(whole)
    }

    /// The type of the variable that the root of `term` binds.
    pub fn variable_type(&mut self, term: Term<'_>) -> Checked<TypeId> {
        if term.children().count() == 1 {
            return Ok(INDIVIDUAL);
        }
        let stated = self.read_type(Term::new(&term.nodes()[1..]))?;
        if !self.is_higher_order && matches!(self.types.get(stated), Type::Arrow(..)) {
            return Err("a variable has the type of a function, which only `thf` allows".into());
        }
        Ok(stated)
    }

    fn application(&mut self, term: Term<'_>, wanted: TypeId) -> Checked<TypeId> {
        let (function, arguments) = function_and_arguments(term);
        let function_type = match function.head() {
            Head::Symbol(symbol) => match self.locals.get(&symbol).and_then(|it| it.last()) {
                Some(&local) => local,
                None if self.is_user_symbol(symbol) => {
                    self.symbol_type(symbol, arguments.clone().count(), wanted)?
                }
                None => return self.interpreted(symbol, function, arguments, wanted),
            },
            _ => self.infer(function, UNKNOWN)?,
        };
        self.apply(function, function_type, arguments, None)
    }

    /// Whether the symbol has its type from the user, by a declaration or by default.
    pub fn is_user_symbol(&self, symbol: Symbol) -> bool {
        matches!(self.theory.symbols().kind(symbol), SymbolKind::Plain | SymbolKind::DistinctObject)
    }

    /// The type that TPTP gives an undeclared symbol: it takes individuals, and gives an individual or a truth value.
    pub fn default_type(&mut self, arity: usize, is_predicate: bool) -> TypeId {
        self.types
            .function(repeat_n(INDIVIDUAL, arity), if is_predicate { BOOLEAN } else { INDIVIDUAL })
    }

    fn symbol_type(&mut self, symbol: Symbol, arity: usize, wanted: TypeId) -> Checked<TypeId> {
        let name = Name::of_term(symbol);
        let known = self.signature.get(name);
        if let Some(typing) = known.filter(|it| it.is_declared) {
            self.requirements.push(Requirement { name, typing, is_given: false });
            return Ok(typing.type_id);
        }
        let default = self.default_type(arity, wanted == BOOLEAN);
        // THF has no defaults, but provers do take an undeclared constant for an individual.
        let typing = if !self.is_higher_order
            || default == INDIVIDUAL && matches!(wanted, INDIVIDUAL | UNKNOWN)
        {
            self.give(name, default, false)
        } else {
            let typing = known.ok_or_else(|| self.undeclared(symbol))?;
            self.requirements.push(Requirement { name, typing, is_given: false });
            typing
        };
        // A prover gets only some of the formulas, so each use must show the same default.
        if typing.type_id == default {
            Ok(default)
        } else {
            Err(self.two_defaults(symbol, default, typing))
        }
    }

    /// Gives `name` a type unless it has one, and returns the one that it has now.
    pub fn give(&mut self, name: Name, type_id: TypeId, is_declared: bool) -> Typing {
        let given = Typing { type_id, unit: self.unit, is_declared };
        let found = self.signature.give(name, given);
        let is_given = found.type_id == type_id;
        self.requirements.push(Requirement {
            name,
            typing: if is_given { given } else { found },
            is_given,
        });
        found
    }

    /// The type of `function` applied to `arguments`. `known` is the position and type of an argument that has been
    /// looked at already: a second look would take exponential time on nested sums.
    pub fn apply<'t>(
        &mut self,
        function: Term<'_>,
        function_type: TypeId,
        arguments: impl Arguments<'t>,
        known: Option<(usize, TypeId)>,
    ) -> Checked<TypeId> {
        if !self.is_higher_order {
            let ((arity, result), count) =
                (self.types.arity_and_result(function_type), arguments.clone().count());
            if count < arity || count > arity && result != UNKNOWN {
                return Err(self.wrong_count(function, function_type, count));
            }
        }
        let (mut rest, mut values) = (function_type, Vec::new());
        for (position, argument) in arguments.clone().enumerate() {
            let place = Place::Argument(function, position);
            match *self.types.get(rest) {
                Type::Forall { first, count, body } => {
                    values.push(self.type_argument(argument, place)?);
                    if values.len() == count as usize {
                        rest = self.types.substitute(body, first, &std::mem::take(&mut values));
                    }
                }
                Type::Arrow(parameter, result) => {
                    match known.filter(|&(at, _)| at == position) {
                        Some((_, found)) => self.compare(argument, found, parameter, place)?,
                        None if parameter == KIND => drop(self.type_argument(argument, place)?),
                        None => self.expect(argument, parameter, place)?,
                    }
                    rest = result;
                }
                _ if rest == UNKNOWN && self.is_type(argument) => {}
                _ if rest == UNKNOWN => drop(self.infer(argument, UNKNOWN)?),
                _ => return Err(self.wrong_count(function, function_type, arguments.count())),
            }
        }
        match self.types.get(rest) {
            Type::Forall { .. } => Err(self.lacks_types(function, function_type)),
            _ => Ok(rest),
        }
    }
}

/// The function of an application and its arguments, for `f(a, b)` as for `f @ a @ b`.
pub(super) fn function_and_arguments(term: Term<'_>) -> (Term<'_>, impl Arguments<'_>) {
    let is_curried = term.head() == Head::Operator(Operator::Apply);
    let function = if is_curried { Term::new(&term.nodes()[1..]) } else { term };
    let listed = matches!(function.head(), Head::Symbol(_)).then(|| function.children());
    let curried = is_curried.then(|| term.children().skip(1));
    (function, listed.into_iter().flatten().chain(curried.into_iter().flatten()))
}
