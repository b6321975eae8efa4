//! Says what is wrong with an ill-typed unit, in the user's names.

use super::checker::{Checker, function_and_arguments};
use super::signature::{Name, Typing};
use super::types::{INDIVIDUAL, TypeId};
use crate::symbol::Symbol;
use crate::term::{Binder, Head, Operator, Term};

/// Where a term stands, and so why it must have a certain type.
#[derive(Clone, Copy)]
pub(super) enum Place<'t> {
    Formula,
    /// As an argument of this function, at this position from 0.
    Argument(Term<'t>, usize),
    /// On the right of an equation or definition that has this term on the left.
    Opposite(Term<'t>),
}

impl Checker<'_> {
    #[cold]
    pub fn mismatch(
        &self,
        term: Term<'_>,
        found: TypeId,
        wanted: TypeId,
        place: Place<'_>,
    ) -> String {
        let (subject, found_text, wanted_text) =
            (self.describe(term), self.show(found), self.show(wanted));
        let (fault, other) = match place {
            Place::Formula => {
                (format!("{subject} has the type {found_text}, but a formula is needed"), None)
            }
            Place::Argument(function, _) => {
                let place = self.describe_place(place);
                (
                    format!(
                        "{place} must have the type {wanted_text}, but {subject} has the type {found_text}"
                    ),
                    Some(function),
                )
            }
            Place::Opposite(left) => {
                let first = self.describe(left);
                (
                    format!(
                        "{first} of the type {wanted_text} is equated with {subject} of the type {found_text}"
                    ),
                    Some(left),
                )
            }
        };
        let hint = self.hint(term).or_else(|| self.hint(other?));
        fault + &hint.unwrap_or_default()
    }

    #[cold]
    pub fn wrong_count(&self, function: Term<'_>, function_type: TypeId, count: usize) -> String {
        let (arity, _) = self.types.arity_and_result(function_type);
        let (subject, plural) = (self.describe(function), if arity == 1 { "" } else { "s" });
        let (shown, hint) = (self.show(function_type), self.hint(function).unwrap_or_default());
        format!(
            "{subject} has the type {shown} and takes {arity} argument{plural}, but is given {count}{hint}"
        )
    }

    #[cold]
    pub fn lacks_types(&self, function: Term<'_>, function_type: TypeId) -> String {
        let (subject, shown) = (self.describe(function), self.show(function_type));
        format!("{subject} has the type {shown}, and must be given all its type arguments")
    }

    #[cold]
    pub fn not_a_number(&self, function: Term<'_>, argument: Term<'_>, found: TypeId) -> String {
        let (function, subject) = (self.describe(function), self.describe(argument));
        let (found, hint) = (self.show(found), self.hint(argument).unwrap_or_default());
        format!("{function} takes numbers, but {subject} has the type {found}{hint}")
    }

    #[cold]
    pub fn not_a_type(&self, term: Term<'_>, place: Place<'_>) -> String {
        format!("{} must be a type, but it is {}", self.describe_place(place), self.describe(term))
    }

    #[cold]
    pub fn undeclared(&self, symbol: Symbol) -> String {
        let spelling = self.theory.symbols().spelling(symbol);
        match self.signature.get(Name::of_sort(symbol)) {
            Some(_) => format!("the type `{spelling}` stands where a term or a formula is needed"),
            None => format!("`{spelling}` has not been declared, and `thf` has no default types"),
        }
    }

    #[cold]
    pub fn two_defaults(&self, symbol: Symbol, default: TypeId, earlier: Typing) -> String {
        let (spelling, unit) =
            (self.theory.symbols().spelling(symbol), self.theory.cite(earlier.unit));
        let (default, other) = (self.show(default), self.show(earlier.type_id));
        format!(
            "`{spelling}` has not been declared, and is used as {default} here but as {other} in {unit}"
        )
    }

    #[cold]
    pub fn redeclared(&self, symbol: Symbol, declared: TypeId, earlier: Typing) -> String {
        let (spelling, unit) =
            (self.theory.symbols().spelling(symbol), self.theory.cite(earlier.unit));
        let (declared, other) = (self.show(declared), self.show(earlier.type_id));
        let conflict = match earlier.is_declared {
            true => format!("{unit} declares it as {other}"),
            false => format!(
                "{unit} has already used it as {other}: a declaration must come before the first use"
            ),
        };
        format!("`{spelling}` is declared as {declared}, but {conflict}")
    }

    /// A term by its function. The names of variables are not kept.
    pub fn describe(&self, term: Term<'_>) -> String {
        match function_and_arguments(term).0.head() {
            Head::Symbol(symbol) => format!("`{}`", self.theory.symbols().spelling(symbol)),
            Head::Variable(_) if term.nodes().len() > 1 => "an applied variable".into(),
            Head::Variable(_) => "a variable".into(),
            Head::Binder(Binder::Lambda) => "a `^` term".into(),
            Head::Binder(Binder::Choice | Binder::Description | Binder::Epsilon) => {
                "a choice term".into()
            }
            Head::Operator(Operator::Tuple) => "a tuple".into(),
            _ => "a formula".into(),
        }
    }

    fn describe_place(&self, place: Place<'_>) -> String {
        match place {
            Place::Argument(function, position) => {
                format!("argument {} of {}", position + 1, self.describe(function))
            }
            Place::Formula | Place::Opposite(_) => "this term".into(),
        }
    }

    /// A sentence on where the term's type comes from, if the user may not have written it.
    fn hint(&self, term: Term<'_>) -> Option<String> {
        match function_and_arguments(term).0.head() {
            Head::Variable(level) if self.variables[level as usize] == INDIVIDUAL => {
                Some(". A variable that is written without a type has the type `$i`".into())
            }
            Head::Symbol(symbol) if self.locals.get(&symbol).is_none_or(Vec::is_empty) => {
                let typing =
                    self.signature.get(Name::of_term(symbol)).filter(|it| !it.is_declared)?;
                let (subject, default) = (self.describe(term), self.show(typing.type_id));
                Some(format!(". {subject} has not been declared, so it has the type {default}"))
            }
            _ => None,
        }
    }

    fn show(&self, type_id: TypeId) -> String {
        format!("`{}`", self.types.show(type_id, self.theory.symbols()))
    }
}
