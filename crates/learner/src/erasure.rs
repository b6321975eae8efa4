//! Formulas without their type tags. They are far easier to search with, but say something else, so a proof from
//! them only suggests premises.

use premisa_tptp::{Head, Node, Operator, Term, with_stack};
use rustc_hash::FxHashSet;

use crate::encoding::Wrappers;
use crate::knowledge::Knowledge;

impl Knowledge {
    /// Whether the corpus pairs its terms with their types.
    pub fn has_tags(&self) -> bool {
        self.wrappers().has_tag()
    }

    /// The formula without its tags.
    pub fn erased(&self, formula: Term<'_>) -> Vec<Node> {
        let mut nodes = Vec::new();
        erase(self.wrappers(), formula, &mut nodes);
        nodes
    }
}

fn erase(wrappers: &Wrappers, term: Term<'_>, out: &mut Vec<Node>) {
    with_stack(|| {
        if let Some((inner, Some(_))) = wrappers.unwrap(term) {
            return erase(wrappers, inner, out);
        }
        let start = out.len();
        out.push(term.nodes()[0]);
        term.children().for_each(|child| erase(wrappers, child, out));
        out[start] = Node::new(term.head(), out.len() - start);
    });
}

/// Whether a variable stands only as a side of equations, as in "all is true or false". Without its tag, such a
/// formula speaks of every type at once, and makes nearly anything provable.
pub fn enumerates(formula: Term<'_>) -> bool {
    let (mut sides, mut arguments) = (FxHashSet::default(), FxHashSet::default());
    for term in formula.subterms() {
        let places = match term.head() {
            Head::Operator(Operator::Equal) => &mut sides,
            Head::Symbol(_) => &mut arguments,
            _ => continue,
        };
        places.extend(
            term.children().map(Term::head).filter(|head| matches!(head, Head::Variable(_))),
        );
    }
    !sides.is_subset(&arguments)
}
