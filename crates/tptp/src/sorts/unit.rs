//! Checks one unit, and works out the formula that stands for it if the written one leaves types unsaid.
//!
//! Types are global, so `fof(a, axiom, heads = tails)` speaks of coins if `heads` is declared to be a coin. Such a
//! unit is read as `tff`. All later stages may then take an untyped formula to be about individuals alone.

use rustc_hash::FxHashMap;

use super::checker::{Checked, Checker};
use super::interpreted::needs_types;
use super::message::Place;
use super::signature::{Name, Requirement, Signature};
use super::types::{BOOLEAN, TypeId, Types};
use crate::arity::usages;
use crate::formula::{Formula, FormulaId, Language};
use crate::symbol::Symbols;
use crate::term::{Binder, Head, Node, Term, with_stack};
use crate::theory::Theory;
use crate::unit::{Role, UnitId};

/// Checks a unit, and appends what it needs of the signature to `requirements`. The result is the formula to use
/// in place of the unit's own, if there is one.
pub(super) fn check_unit(
    theory: &mut Theory,
    types: &mut Types,
    signature: &mut Signature,
    unit: UnitId,
    requirements: &mut Vec<Requirement>,
) -> Checked<Option<FormulaId>> {
    let formula = theory.unit(unit).formula;
    let (term, language) = (theory.term(formula), theory.language(formula));
    let mut checker = Checker {
        theory,
        types,
        signature,
        unit,
        is_higher_order: language == Language::Thf,
        variables: Vec::new(),
        locals: FxHashMap::default(),
        requirements,
        inferred: FxHashMap::default(),
    };
    if theory.unit(unit).role == Role::Type {
        return checker.declare(term).map(|()| None);
    }
    if !language.is_typed() && checker.is_about_individuals(formula) {
        return Ok(None);
    }
    checker.expect(term, BOOLEAN, Place::Formula)?;
    let inferred = checker.inferred;
    if language.is_typed() && inferred.is_empty() {
        return Ok(None);
    }
    let tables = &mut theory.sources.tables;
    let written = tables.formulas[formula.index()].term();
    let is_clause = language == Language::Cnf;
    let mut completion = Completion { types, inferred, symbols: &mut tables.symbols, is_clause };
    let mut nodes = Vec::new();
    completion.write(written, &mut nodes);
    let language = if language.is_typed() { language } else { Language::Tff };
    Ok(Some(FormulaId::from_index(
        tables.formulas.insert_full(Formula { language, nodes: nodes.into() }).0,
    )))
}

impl Checker<'_> {
    /// Whether each symbol of an untyped formula has its default type. If so, the signature now says that.
    fn is_about_individuals(&mut self, formula: FormulaId) -> bool {
        let (mark, known_requirements) = (self.signature.mark(), self.requirements.len());
        let has_defaults = usages(self.theory, formula).all(|(symbol, usage)| {
            if !self.is_user_symbol(symbol) {
                return !needs_types(self.theory.symbols().spelling(symbol));
            }
            let default = self.default_type(usage.arity as usize, usage.is_predicate);
            self.give(Name::of_term(symbol), default, false).type_id == default
        });
        if !has_defaults {
            self.signature.return_to(mark);
            self.requirements.truncate(known_requirements);
        }
        has_defaults
    }
}

/// Copies a formula, with the inferred types of old `$let`s and with the quantifiers of a clause written out.
struct Completion<'a> {
    types: &'a Types,
    inferred: FxHashMap<*const Node, TypeId>,
    symbols: &'a mut Symbols,
    is_clause: bool,
}

impl Completion<'_> {
    fn write(&mut self, term: Term<'_>, out: &mut Vec<Node>) {
        if let Some(&inferred) = self.inferred.get(&term.nodes().as_ptr()) {
            return self.types.write(inferred, self.symbols, out);
        }
        let head = match term.head() {
            Head::Binder(Binder::Implicit) if self.is_clause => Head::Binder(Binder::Forall),
            head => head,
        };
        Node::write(out, head, |out| {
            term.children().for_each(|it| with_stack(|| self.write(it, out)))
        });
    }
}
