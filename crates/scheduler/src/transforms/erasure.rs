//! Erases type tags. Provers search far better without them, but the formulas then say something else, so a proof
//! only names the premises from which to reconstruct a real one.

use premisa_learner::{Knowledge, TagEraser, has_naked_variable};
use premisa_proof::{Fidelity, Formula, Input, Label, Problem, Transform, plain_goal};
use premisa_tptp::{ContentHash, Language, ProblemId, Term, Theory};

use super::{Offer, Request};

/// Whether there are tags to erase in this problem.
pub(crate) fn has_tags(theory: &Theory, knowledge: &Knowledge, problem: ProblemId) -> bool {
    knowledge.has_tags() && plain_goal(theory, problem).is_some()
}

pub(super) struct Erasure;

impl Offer for Erasure {
    fn apply(&mut self, problem: &mut Problem, request: &Request<'_>) {
        if request.selector.erase && has_tags(request.theory, request.knowledge, problem.id) {
            problem.apply(Erased(request.knowledge.tag_eraser()));
        }
    }
}

#[derive(Debug)]
struct Erased(TagEraser);

impl Transform for Erased {
    fn rewrite(&self, input: &mut Input<'_>) {
        let theory = input.theory;
        input.units.retain_mut(|unit| {
            let nodes = self.0.erase(unit.term(theory));
            let is_kept = unit.label == Label::Conjecture
                || !unit.language(theory).is_typed() && !has_naked_variable(Term::new(&nodes));
            unit.restate(Formula::closed(Term::new(&nodes), Language::Fof));
            is_kept
        });
    }

    fn fidelity(&self) -> Fidelity {
        Fidelity::Unsound
    }

    /// Stored keys of type-erased attempts are made from the key of the attempt with tags.
    fn extend_key(&self, _: &Theory, key: &mut Vec<u8>) {
        *key = [&ContentHash::of(key).0[..], b"erased"].concat();
    }
}
