//! The symbols that an untyped encoding of typed logic wraps around terms.
//!
//! A *type tag* pairs a term with its type, as in `s(num, X)`. A *truth wrapper* turns a Boolean term into an atom,
//! as in `p(T)`. Neither says anything about a formula's subject, so features ignore them.

use premisa_tptp::{Head, Node, Symbol, Term, with_stack};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag {
    pub symbol: Symbol,
    pub type_comes_first: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Wrappers {
    pub tag: Option<Tag>,
    pub truth: Option<Symbol>,
}

impl Wrappers {
    /// If `term` is wrapped: the term inside, and its type if the wrapper gives one.
    pub fn unwrap<'a>(&self, term: Term<'a>) -> Option<(Term<'a>, Option<Term<'a>>)> {
        let Head::Symbol(symbol) = term.head() else { return None };
        let mut children = term.children();
        if self.truth == Some(symbol) {
            return Some((children.next()?, None));
        }
        let tag = self.tag.filter(|tag| tag.symbol == symbol)?;
        let (first, second) = (children.next()?, children.next()?);
        Some(if tag.type_comes_first { (second, Some(first)) } else { (first, Some(second)) })
    }
}

/// Erases the type tags of one theory. Provers search far faster without them, but the erasure is unsound, so a proof
/// from such formulas only suggests premises.
#[derive(Clone, Debug)]
pub struct TagEraser(pub(crate) Wrappers);

impl TagEraser {
    /// The formula without its tags.
    pub fn erase(&self, formula: Term) -> Vec<Node> {
        let mut nodes = Vec::new();
        self.write(formula, &mut nodes);
        nodes
    }

    fn write(&self, term: Term, out: &mut Vec<Node>) {
        with_stack(|| match self.0.unwrap(term) {
            Some((inner, Some(_))) => self.write(inner, out),
            _ => Node::write(out, term.head(), |out| {
                term.children().for_each(|it| self.write(it, out))
            }),
        });
    }
}
