//! Writes a problem as axioms and one conjecture, with no clauses and no distinct objects.
//!
//! SPASS skips a `negated_conjecture` or a `question` in FOF, and refuses clauses beside formulas and distinct objects.
//! The disequations between those objects have been added by now, with those between numerals.

use std::sync::Arc;

use premisa_tptp::{Language, Role, SymbolKind, Theory};

use super::{Fidelity, Reader, Transform};
use crate::input::Input;
use crate::logic::Logic;
use crate::problem::Problem;

#[derive(Debug)]
struct PlainSyntax;

pub(super) fn adapt(_: &mut Problem, reader: &Reader<'_>) -> Option<Arc<dyn Transform>> {
    (!(reader.reads)(Logic::FullSyntax)).then(|| Arc::new(PlainSyntax) as _)
}

impl Transform for PlainSyntax {
    fn rewrite(&self, input: &mut Input<'_>) {
        let Input { theory, signature, units, .. } = input;
        for unit in units {
            unit.role = match unit.role {
                Role::NegatedConjecture => Role::Axiom,
                Role::Question => Role::Conjecture,
                role => role,
            };
            let is_object = |&it: &_| signature.kind(it) == SymbolKind::DistinctObject;
            let objects: Vec<_> = unit.term(theory).symbols().filter(is_object).collect();
            if !objects.is_empty() || unit.language(theory) == Language::Cnf {
                objects.into_iter().for_each(|object| signature.uninterpret(object));
                unit.restate(unit.closed(theory));
            }
        }
    }

    fn fidelity(&self) -> Fidelity {
        Fidelity::Exact
    }

    fn extend_key(&self, _: &Theory, key: &mut Vec<u8>) {
        key.extend(b"plain syntax");
    }
}
