//! Formulas that belong to no theory: those that a transform writes, and those of a proof's steps.

use premisa_tptp::{Binder, Head, Language, Node, Operator, Symbol, Term, with_stack};
use serde::{Deserialize, Serialize};

/// A formula and its language. A [`crate::Signature`] or a proof spells its symbols.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Formula {
    /// The language in which it is printed.
    pub language: Language,
    /// Its nodes, in prefix order.
    pub nodes: Vec<Node>,
}

impl Formula {
    /// A copy of `term`. A clause gets its quantifiers, so that it can stand inside another formula.
    pub fn closed(term: Term<'_>, language: Language) -> Self {
        let mut nodes = term.nodes().to_vec();
        for node in nodes.iter_mut().take_while(|it| it.head() == Head::Binder(Binder::Implicit)) {
            *node = Node::new(Head::Binder(Binder::Forall), node.size());
        }
        Self { language: without_clauses(language), nodes }
    }

    /// Its structure.
    pub fn term(&self) -> Term<'_> {
        Term::new(&self.nodes)
    }

    pub(crate) fn negated(mut self) -> Self {
        self.nodes.insert(0, Node::new(Head::Operator(Operator::Not), self.nodes.len() + 1));
        self
    }

    pub(crate) fn is_false(&self) -> bool {
        let heads = || self.nodes.iter().map(|node| node.head());
        heads().eq([Head::Operator(Operator::False)])
            || heads().eq([Operator::Not, Operator::True].map(Head::Operator))
    }
}

/// The language of formulas in which a clause of `language` can be written.
pub(crate) fn without_clauses(language: Language) -> Language {
    match language {
        Language::Cnf => Language::Fof,
        Language::Tcf => Language::Tff,
        language => language,
    }
}

/// The symbol and the arguments of `f(a, b)` or of `f @ a @ b`.
pub(crate) fn application(term: Term<'_>) -> Option<(Symbol, Vec<Term<'_>>)> {
    match term.head() {
        Head::Symbol(symbol) => Some((symbol, term.children().collect())),
        Head::Operator(Operator::Apply) => {
            let (symbol, mut arguments) = application(term.children().next()?)?;
            arguments.extend(term.children().skip(1));
            Some((symbol, arguments))
        }
        _ => None,
    }
}

/// Appends a copy of `term`. `replace` may append something else for a subterm, and then returns `true`.
pub(crate) fn copy_with<'a>(
    out: &mut Vec<Node>,
    term: Term<'a>,
    replace: &mut impl FnMut(&mut Vec<Node>, Term<'a>) -> bool,
) {
    if !replace(out, term) {
        with_stack(|| {
            Node::write(out, term.head(), |out| {
                term.children().for_each(|child| copy_with(out, child, replace));
            });
        });
    }
}

/// Gives each symbol among `nodes` another number.
pub(crate) fn map_symbols(nodes: &mut [Node], mut map: impl FnMut(Symbol) -> Symbol) {
    for node in nodes {
        if let Head::Symbol(symbol) = node.head() {
            *node = Node::new(Head::Symbol(map(symbol)), node.size());
        }
    }
}

/// Appends the conjunction or the disjunction of what `write` appends for each item.
pub(crate) fn write_junction<T>(
    out: &mut Vec<Node>,
    junction: Operator,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Vec<Node>, T),
) {
    let start = out.len();
    let count = Node::write(out, Head::Operator(junction), |out| {
        items.into_iter().map(|item| write(out, item)).fold(0, |count, ()| count + 1)
    });
    if count == 0 {
        let neutral = if junction == Operator::And { Operator::True } else { Operator::False };
        out[start] = Node::new(Head::Operator(neutral), 1);
    } else if count == 1 {
        out.remove(start);
    }
}

/// Appends `left = right`, or `left != right`.
pub(crate) fn write_equation(
    out: &mut Vec<Node>,
    is_positive: bool,
    left: &[Node],
    right: &[Node],
) {
    let size = 1 + left.len() + right.len();
    out.extend((!is_positive).then(|| Node::new(Head::Operator(Operator::Not), size + 1)));
    out.push(Node::new(Head::Operator(Operator::Equal), size));
    out.extend(left.iter().chain(right));
}
