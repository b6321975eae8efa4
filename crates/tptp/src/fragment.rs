//! The part of the richer logics that is many-sorted first-order logic in another notation.
//!
//! Many formulas of higher-order, polymorphic and arithmetic libraries are in it, and first-order provers are much
//! faster on them. A proof that takes the integers as just another sort, and ignores the rest, is still a proof.

use rustc_hash::FxHashMap;

use crate::formula::FormulaId;
use crate::symbol::{Symbol, SymbolKind};
use crate::term::{Binder, Head, Operator, Term, with_stack};
use crate::theory::Theory;

/// A symbol's arity, and whether it is a predicate.
type Signature = (usize, bool);

/// Tells which formulas are in TF0 with, at most, sums, products and comparisons of integers.
pub struct Fragment<'a> {
    theory: &'a Theory,
    /// `None` for a symbol whose type is outside the fragment.
    signatures: FxHashMap<Symbol, Option<Signature>>,
}

impl<'a> Fragment<'a> {
    /// The fragment under the type declarations among `formulas`.
    pub fn new(theory: &'a Theory, formulas: impl IntoIterator<Item = FormulaId>) -> Self {
        let mut fragment = Self { theory, signatures: FxHashMap::default() };
        for term in formulas.into_iter().map(|formula| theory.term(formula)) {
            if term.head() == Head::Operator(Operator::Typing)
                && let Some(symbol) = term.symbols().next()
            {
                fragment.signatures.insert(symbol, fragment.signature(term.last_child()));
            }
        }
        fragment
    }

    /// Whether the formula or declaration is in the fragment.
    pub fn contains(&self, formula: FormulaId) -> bool {
        let (term, language) = (self.theory.term(formula), self.theory.language(formula));
        match term.head() {
            Head::Operator(Operator::Typing) => self.signature(term.last_child()).is_some(),
            _ => !language.is_typed() || self.is_formula(term),
        }
    }

    fn spelling(&self, term: Term<'_>) -> Option<&'a str> {
        match term.nodes() {
            [_] => term.symbols().next().map(|symbol| self.theory.symbols().spelling(symbol)),
            _ => None,
        }
    }

    fn is_sort(&self, term: Term<'_>) -> bool {
        self.spelling(term).is_some_and(|it| !it.starts_with('$') || matches!(it, "$i" | "$int"))
    }

    fn signature(&self, declared: Term<'_>) -> Option<Signature> {
        let (arguments, result) = declared.function_type();
        let is_predicate = self.spelling(result) == Some("$o");
        let is_new_sort = self.spelling(result) == Some("$tType") && arguments.is_empty();
        let has_sorts = arguments.iter().all(|&argument| self.is_sort(argument));
        (has_sorts && (is_predicate || is_new_sort || self.is_sort(result)))
            .then_some((arguments.len(), is_predicate))
    }

    fn is_formula(&self, term: Term<'_>) -> bool {
        use Operator::*;
        with_stack(|| match term.head() {
            Head::Operator(
                True | False | Not | And | Or | Implies | ImpliedBy | Iff | Xor | Nor | Nand,
            ) => term.children().all(|operand| self.is_formula(operand)),
            Head::Operator(Equal) => term.children().all(|side| self.is_term(side)),
            Head::Binder(Binder::Forall | Binder::Exists) => {
                let mut sort = term.children().take(term.children().count() - 1);
                sort.all(|sort| self.is_sort(sort)) && self.is_formula(term.last_child())
            }
            _ => self.is_application(term, true),
        })
    }

    fn is_term(&self, term: Term<'_>) -> bool {
        matches!(term.head(), Head::Variable(_)) || with_stack(|| self.is_application(term, false))
    }

    fn is_application(&self, term: Term<'_>, is_predicate: bool) -> bool {
        let mut arguments = term.children();
        let head = match term.head() {
            Head::Operator(Operator::Apply) => arguments.next().filter(|it| it.nodes().len() == 1),
            _ => Some(term),
        };
        let Some(Head::Symbol(symbol)) = head.map(Term::head) else { return false };
        let usage = (arguments.clone().count(), is_predicate);
        let symbols = self.theory.symbols();
        let signature = match (symbols.kind(symbol), symbols.spelling(symbol)) {
            (SymbolKind::Plain, _) => self.signatures.get(&symbol).map_or(Some(usage), |&it| it),
            // A prover may take `+1` and `1` for different objects.
            (SymbolKind::Number, number) => {
                number.parse::<i64>().is_ok_and(|it| it.to_string() == number).then_some((0, false))
            }
            (_, "$less" | "$lesseq" | "$greater" | "$greatereq") => Some((2, true)),
            (_, "$sum" | "$difference" | "$product") => Some((2, false)),
            (_, "$distinct") => Some((usage.0, true)),
            (_, "$uminus") => Some((1, false)),
            _ => None,
        };
        signature == Some(usage) && arguments.all(|argument| self.is_term(argument))
    }
}
