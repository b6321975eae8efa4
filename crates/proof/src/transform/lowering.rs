//! Sends a THF problem that is first-order in all but notation as TFF, on which provers are much faster. Its proof
//! comes back as THF.

use std::sync::Arc;

use premisa_tptp::{Head, Language, Node, Operator, Symbol, Term, Theory, with_stack};

use super::first_order::is_first_order;
use super::{Fidelity, Reader, Transform};
use crate::formula::{Formula, application, write_junction};
use crate::input::Input;
use crate::problem::Problem;
use crate::signature::Signature;

/// Marks the shared id of a lowered premise, whose text is not that of the premise itself.
const LOWERED: u32 = 1 << 31;
const ARROW: Head = Head::Operator(Operator::Arrow);

#[derive(Debug)]
struct Lowering;

pub(super) fn adapt(problem: &mut Problem, reader: &Reader<'_>) -> Option<Arc<dyn Transform>> {
    let theory = reader.theory;
    let mut formulas = problem.statements(theory).chain(problem.declarations(theory));
    let is_needed =
        formulas.any(|it| theory.language(it) == Language::Thf) && is_first_order(theory, problem);
    is_needed.then(|| Arc::new(Lowering) as _)
}

impl Transform for Lowering {
    fn rewrite(&self, input: &mut Input<'_>) {
        let theory = input.theory;
        for unit in input.units.iter_mut().filter(|it| it.language(theory) == Language::Thf) {
            let (mut nodes, shared_id) = (Vec::new(), unit.shared_id);
            uncurry(&mut nodes, unit.term(theory));
            unit.restate(Formula { language: Language::Tff, nodes });
            unit.shared_id = shared_id.map(|id| id | LOWERED);
        }
    }

    fn lift(&self, formula: &mut Formula, signature: &mut Signature<'_>) {
        let (closed, mut nodes) = (Formula::closed(formula.term(), formula.language), Vec::new());
        curry(&mut nodes, closed.term(), signature.intern("$i"));
        *formula = Formula { language: Language::Thf, nodes };
    }

    fn fidelity(&self) -> Fidelity {
        Fidelity::Exact
    }

    /// The formulas settle whether it applies.
    fn extend_key(&self, _: &Theory, _: &mut Vec<u8>) {}
}

/// Writes `f @ a @ b` as `f(a, b)`, and `a > b > c` as `(a * b) > c`.
fn uncurry(out: &mut Vec<Node>, term: Term<'_>) {
    with_stack(|| {
        if term.head() == ARROW {
            let (arguments, result) = term.function_type();
            return Node::write(out, ARROW, |out| {
                write_junction(out, Operator::Product, arguments, |out, it| out.extend(it.nodes()));
                out.extend(result.nodes());
            });
        }
        let (head, children) = match application(term) {
            Some((symbol, arguments)) => (Head::Symbol(symbol), arguments),
            None => (term.head(), term.children().collect()),
        };
        Node::write(out, head, |out| children.into_iter().for_each(|it| uncurry(out, it)));
    });
}

/// The inverse of [`uncurry`]. THF leaves no variable without a type, so the default sort is written out.
fn curry(out: &mut Vec<Node>, term: Term<'_>, default_sort: Symbol) {
    let children =
        |out: &mut Vec<Node>| term.children().for_each(|it| curry(out, it, default_sort));
    with_stack(|| match term.head() {
        ARROW => {
            let (arguments, result) = term.function_type();
            let mut size = arguments.iter().map(|it| 1 + it.nodes().len()).sum::<usize>()
                + result.nodes().len();
            for argument in arguments {
                out.push(Node::new(ARROW, size));
                out.extend(argument.nodes());
                size -= 1 + argument.nodes().len();
            }
            out.extend(result.nodes());
        }
        head @ Head::Symbol(_) if term.nodes().len() > 1 => {
            Node::write(out, Head::Operator(Operator::Apply), |out| {
                out.push(Node::new(head, 1));
                children(out);
            });
        }
        head => Node::write(out, head, |out| {
            let is_untyped = matches!(head, Head::Binder(_)) && term.children().count() == 1;
            out.extend(is_untyped.then(|| Node::new(Head::Symbol(default_sort), 1)));
            children(out);
        }),
    });
}
