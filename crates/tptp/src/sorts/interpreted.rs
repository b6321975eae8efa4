//! The types of numerals, of TPTP's `$words`, and of connectives that THF uses as terms.
//!
//! Most of these symbols work on several types, and one argument decides which: `$sum(1, X)` adds integers.

use std::iter::repeat_n;

use super::checker::{Arguments, Checked, Checker};
use super::signature::{Name, Requirement};
use super::types::{BOOLEAN, INTEGER, RATIONAL, REAL, Type, TypeId, UNKNOWN, defined_type};
use crate::symbol::{Symbol, SymbolKind};
use crate::term::Term;

/// The type of a symbol, in terms of the type `t` on which it works.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// This many numbers of the type `t`, to a number of the type `t`.
    Operation(usize),
    /// This many numbers of the type `t`, to a fixed type.
    Measure(usize, TypeId),
    /// `t > t > t`, except that integers give a rational.
    Quotient,
    /// This many truth values, to a truth value.
    Connective(usize),
    /// `t > t > $o`.
    Equality,
    /// Any number of arguments of the type `t`, to a truth value.
    Distinct,
    /// `$o > t > t > t`.
    Conditional,
    /// `(t > $o) > $o`.
    Quantifier,
    /// `(t > $o) > t`.
    Choice,
}

impl Shape {
    fn of(spelling: &str) -> Option<Self> {
        Some(match spelling {
            "$uminus" | "$floor" | "$ceiling" | "$truncate" | "$round" => Self::Operation(1),
            "$sum" | "$difference" | "$product" | "$quotient_e" | "$quotient_t" | "$quotient_f" => {
                Self::Operation(2)
            }
            "$remainder_e" | "$remainder_t" | "$remainder_f" => Self::Operation(2),
            "$quotient" => Self::Quotient,
            "$less" | "$lesseq" | "$greater" | "$greatereq" => Self::Measure(2, BOOLEAN),
            "$is_int" | "$is_rat" => Self::Measure(1, BOOLEAN),
            "$to_int" => Self::Measure(1, INTEGER),
            "$to_rat" => Self::Measure(1, RATIONAL),
            "$to_real" => Self::Measure(1, REAL),
            "(~)" => Self::Connective(1),
            "(&)" | "(|)" | "(=>)" | "(<=)" | "(<=>)" | "(<~>)" | "(~|)" | "(~&)" => {
                Self::Connective(2)
            }
            "(=)" | "(!=)" | "@=" => Self::Equality,
            "$distinct" => Self::Distinct,
            "$ite" => Self::Conditional,
            "!!" | "??" => Self::Quantifier,
            "@@+" | "@@-" => Self::Choice,
            _ => return None,
        })
    }

    fn is_arithmetic(self) -> bool {
        matches!(self, Self::Operation(_) | Self::Measure(..) | Self::Quotient)
    }
}

/// Whether a symbol means something only in the typed languages: arithmetic and `$ite`.
pub(super) fn needs_types(spelling: &str) -> bool {
    Shape::of(spelling).is_some_and(|shape| shape.is_arithmetic() || shape == Shape::Conditional)
}

impl Checker<'_> {
    /// The type of an application of a symbol that is not the user's own.
    pub fn interpreted<'t>(
        &mut self,
        symbol: Symbol,
        function: Term<'_>,
        mut arguments: impl Arguments<'t>,
        wanted: TypeId,
    ) -> Checked<TypeId> {
        let spelling = self.theory.symbols().spelling(symbol);
        if spelling == "$let" {
            return self.let_expression(arguments, wanted);
        }
        let Some(shape) = Shape::of(spelling) else {
            let fixed = self.fixed_type(symbol)?;
            return self.apply(function, fixed, arguments, None);
        };
        let (position, wanted) =
            if shape == Shape::Conditional { (1, wanted) } else { (0, UNKNOWN) };
        let takes_type = self.is_higher_order
            && !shape.is_arithmetic()
            && !matches!(shape, Shape::Connective(_));
        let mut known = None;
        let subject = match (arguments.clone().next(), arguments.clone().nth(position)) {
            _ if matches!(shape, Shape::Connective(_)) => BOOLEAN,
            // TH1 states the type as a first argument, and TH0 does not.
            (Some(first), _) if takes_type && self.is_stated_type(first) => {
                arguments.next();
                self.read_type(first)?
            }
            (_, Some(deciding)) => {
                let found = self.infer(deciding, wanted)?;
                if shape.is_arithmetic() && !matches!(found, INTEGER | RATIONAL | REAL | UNKNOWN) {
                    return Err(self.not_a_number(function, deciding, found));
                }
                known = Some((position, found));
                match (shape, self.types.get(found)) {
                    (Shape::Quantifier | Shape::Choice, &Type::Arrow(domain, _)) => domain,
                    (Shape::Quantifier | Shape::Choice, _) => UNKNOWN,
                    _ => found,
                }
            }
            _ => UNKNOWN,
        };
        let instance = self.instance(shape, subject, arguments.clone().count());
        self.apply(function, instance, arguments, known)
    }

    fn is_stated_type(&self, term: Term<'_>) -> bool {
        let is_term_too = |symbol| self.signature.get(Name::of_term(symbol)).is_some();
        self.is_type(term) && !(term.nodes().len() == 1 && term.symbols().any(is_term_too))
    }

    fn instance(&mut self, shape: Shape, subject: TypeId, arguments: usize) -> TypeId {
        let (count, result) = match shape {
            Shape::Operation(count) | Shape::Connective(count) => (count, subject),
            Shape::Measure(count, result) => (count, result),
            Shape::Quotient => (2, if subject == INTEGER { RATIONAL } else { subject }),
            Shape::Equality => (2, BOOLEAN),
            Shape::Distinct => (arguments, BOOLEAN),
            Shape::Conditional => return self.types.function([BOOLEAN, subject, subject], subject),
            Shape::Quantifier | Shape::Choice => {
                let predicate = self.types.function([subject], BOOLEAN);
                return self
                    .types
                    .function([predicate], if shape == Shape::Choice { subject } else { BOOLEAN });
            }
        };
        self.types.function(repeat_n(subject, count), result)
    }

    /// The type of a numeral, or of a word that some prover may know, such as `$select`.
    fn fixed_type(&mut self, symbol: Symbol) -> Checked<TypeId> {
        let (symbols, name) = (self.theory.symbols(), Name::of_term(symbol));
        let spelling = symbols.spelling(symbol);
        Ok(match symbols.kind(symbol) {
            SymbolKind::Number if spelling.contains('/') => RATIONAL,
            SymbolKind::Number if spelling.contains(['.', 'e', 'E']) => REAL,
            SymbolKind::Number => INTEGER,
            _ if defined_type(spelling).is_some() => {
                return Err(format!(
                    "the type `{spelling}` stands where a term or a formula is needed"
                ));
            }
            _ => self.signature.get(name).map_or(UNKNOWN, |typing| {
                self.requirements.push(Requirement { name, typing, is_given: false });
                typing.type_id
            }),
        })
    }
}
