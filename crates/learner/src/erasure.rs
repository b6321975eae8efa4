//! Formulas without their type tags. They are far easier to search with, but say something else, so a proof from
//! them only suggests premises.

use premisa_tptp::{Head, Node, Operator, Term, with_stack};
use rustc_hash::FxHashSet;

use crate::encoding::Wrappers;
use crate::knowledge::Knowledge;
use crate::outline::Outline;

impl Knowledge {
    /// Whether the theory pairs its terms with their types.
    pub fn has_tags(&self) -> bool {
        self.wrappers().has_tag()
    }

    /// What erases the theory's tags.
    pub fn tag_eraser(&self) -> TagEraser {
        TagEraser(self.wrappers().clone())
    }
}

/// Erases the type tags of one theory.
#[derive(Clone, Debug)]
pub struct TagEraser(Wrappers);

impl TagEraser {
    /// The formula without its tags.
    pub fn erase(&self, formula: Term<'_>) -> Vec<Node> {
        let mut nodes = Vec::new();
        erase(&self.0, formula, &mut nodes);
        nodes
    }
}

fn erase(wrappers: &Wrappers, term: Term<'_>, out: &mut Vec<Node>) {
    with_stack(|| {
        if let Some((inner, Some(_))) = wrappers.unwrap(term) {
            return erase(wrappers, inner, out);
        }
        Node::write(out, term.head(), |out| {
            term.children().for_each(|it| erase(wrappers, it, out))
        });
    });
}

/// Whether a variable stands only as a side of equations, as in "all is true or false". Without its tag, such a
/// formula speaks of every type at once, and makes nearly anything provable.
pub fn has_naked_variable(formula: Term<'_>) -> bool {
    let (mut sides, mut arguments) = (FxHashSet::default(), FxHashSet::default());
    // In an outline, no two binders share a variable.
    let outline = Outline::new(formula, &Wrappers::default());
    for term in outline.literals().flat_map(|literal| literal.atom.subterms()) {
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

#[cfg(test)]
mod tests {
    use premisa_tptp::Theory;

    fn has_naked_variable(formula: &str) -> bool {
        let (mut theory, text) = (Theory::new(), format!("fof(a, axiom, {formula})."));
        theory.load_query("test".as_ref(), text.as_bytes()).unwrap();
        super::has_naked_variable(theory.term(theory.formulas().next().unwrap()))
    }

    #[test]
    fn a_variable_is_not_confused_with_its_sibling() {
        assert!(has_naked_variable("(![X]: (X = t | X = f)) & (![Y]: p(Y))"));
        assert!(!has_naked_variable("![X]: (X = t | p(X))"));
    }
}
