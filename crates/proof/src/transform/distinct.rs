//! Expands `$distinct`, which no prover is sent: Vampire assumes a list of five or more wherever it stands, E 3 reads
//! it only as a whole formula, and E 2.6 refuses it.
//!
//! A short list becomes its pairwise disequations. A long one is split in halves `L` and `R`, and
//!
//! ```text
//! $distinct(L, R)  <=>  $distinct(L) & $distinct(R) & ![X]: ((X = l1 | X = l2 | ...) => (X != r1 & X != r2 & ...))
//! ```
//!
//! gives a formula of size n log n. It has no fresh symbol, so it is right in either polarity. Where a long list is
//! assumed, it is first cut down to the members that the rest of the problem mentions, and a few more.

use std::sync::Arc;

use premisa_tptp::{
    Binder, Head, Node, Operator, Role, Symbol, SymbolKind, Term, Theory, with_stack,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Fidelity, Reader, Transform};
use crate::formula::{Formula, application, write_equation, write_junction};
use crate::input::{Input, Statement};
use crate::problem::Problem;
use crate::signature::{NumberKind, Signature};

const RULE: &str = "expand_distinct";
/// The longest list that is expanded pairwise.
const PAIRWISE: usize = 32;
/// The longest part of a longer list that is not split again.
const UNSPLIT: usize = 4;

#[derive(Debug)]
struct Expansion;

pub(super) fn adapt(problem: &mut Problem, reader: &Reader<'_>) -> Option<Arc<dyn Transform>> {
    let (theory, distinct) = (reader.theory, reader.theory.symbols().find("$distinct")?);
    let has_it =
        |it| theory.traits(it).interpreted && theory.term(it).symbols().any(|it| it == distinct);
    problem.statements(theory).any(has_it).then(|| Arc::new(Expansion) as _)
}

impl Transform for Expansion {
    fn rewrite(&self, input: &mut Input<'_>) {
        expand_all(input);
    }

    fn fidelity(&self) -> Fidelity {
        Fidelity::Sound
    }

    fn extend_key(&self, _: &Theory, key: &mut Vec<u8>) {
        key.extend(RULE.as_bytes());
    }
}

/// Replaces each unit that has a `$distinct` by its expansion, in a step.
pub(super) fn expand_all(input: &mut Input<'_>) {
    let (theory, distinct) = (input.theory, input.signature.intern("$distinct"));
    let (mut occurrences, mut sorts) = (FxHashMap::default(), FxHashMap::default());
    for unit in &input.units {
        let term = unit.term(theory);
        match (&unit.statement, term.symbols().next()) {
            (&Statement::Original(declaration), Some(symbol)) if unit.role == Role::Type => {
                sorts.insert(symbol, theory.term(declaration).last_child());
            }
            _ => term.symbols().for_each(|symbol| *occurrences.entry(symbol).or_default() += 1),
        }
    }
    for place in 0..input.units.len() {
        let unit = &input.units[place];
        if unit.term(theory).symbols().all(|symbol| symbol != distinct) {
            continue;
        }
        let (formula, mut nodes) = (unit.closed(theory), Vec::new());
        let mut expander = Expander {
            signature: &mut input.signature,
            distinct,
            is_typed: formula.language.is_typed(),
            occurrences: &occurrences,
            sorts: &sorts,
        };
        // A conjecture must stay equivalent, so nothing in it is cut down.
        let polarity = (!unit.role.is_conjecture()).then_some(true);
        expander.formula(&mut nodes, formula.term(), polarity, 0);
        input.infer(place, RULE, &[], Formula { language: formula.language, nodes });
    }
}

struct Expander<'a, 's> {
    signature: &'a mut Signature<'s>,
    distinct: Symbol,
    is_typed: bool,
    /// How often each symbol occurs in the problem.
    occurrences: &'a FxHashMap<Symbol, usize>,
    /// The declared type of each symbol.
    sorts: &'a FxHashMap<Symbol, Term<'a>>,
}

impl Expander<'_, '_> {
    /// `polarity` is `Some(true)` where `term` may be weakened. `level` is the number of binders around it.
    fn formula(&mut self, out: &mut Vec<Node>, term: Term<'_>, polarity: Option<bool>, level: u32) {
        if let Some((_, members)) =
            application(term).filter(|it| it.0 == self.distinct && !it.1.is_empty())
        {
            return self.list(out, members, polarity == Some(true), level);
        }
        let count = term.children().count();
        Node::write(out, term.head(), |out| {
            for (position, child) in term.children().enumerate() {
                use Operator::{And, ImpliedBy, Implies, Nand, Nor, Not, Or};
                let polarity = match (term.head(), position) {
                    (Head::Operator(Not | Nor | Nand), _)
                    | (Head::Operator(Implies), 0)
                    | (Head::Operator(ImpliedBy), 1) => polarity.map(|it| !it),
                    (Head::Operator(And | Or | Implies | ImpliedBy), _)
                    | (Head::Binder(Binder::Forall | Binder::Exists), _) => polarity,
                    _ => None,
                };
                let is_body = matches!(term.head(), Head::Binder(_)) && position + 1 == count;
                with_stack(|| self.formula(out, child, polarity, level + u32::from(is_body)));
            }
        });
    }

    fn list(
        &mut self,
        out: &mut Vec<Node>,
        mut members: Vec<Term<'_>>,
        is_assumed: bool,
        level: u32,
    ) {
        if FxHashSet::from_iter(&members).len() < members.len() {
            return out.push(Node::new(Head::Operator(Operator::False), 1));
        }
        if is_assumed && members.len() > PAIRWISE {
            let is_idle = |member: &Term<'_>| matches!(member.nodes(), [only] if matches!(only.head(), Head::Symbol(it) if self.occurrences[&it] == 1));
            let mut spare =
                PAIRWISE.saturating_sub(members.iter().filter(|it| !is_idle(it)).count());
            members.retain(|it| {
                !is_idle(it) || spare.checked_sub(1).inspect(|&left| spare = left).is_some()
            });
        }
        let expanded: Vec<_> = (members.iter())
            .map(|&member| {
                let mut nodes = Vec::new();
                self.formula(&mut nodes, member, None, level);
                nodes
            })
            .collect();
        // A member with a binder could not move under another one as it is.
        let is_binder = |node: &Node| matches!(node.head(), Head::Binder(_));
        let is_split = members.len() > PAIRWISE && !expanded.iter().flatten().any(is_binder);
        let sort = members.iter().filter(|_| is_split).find_map(|&member| self.sort(member));
        write_distinct(out, &expanded, sort.as_deref(), level);
    }

    /// The nodes of a term's sort, if its head shows it. In an untyped formula there are none.
    fn sort(&mut self, term: Term<'_>) -> Option<Vec<Node>> {
        if !self.is_typed {
            return Some(Vec::new());
        }
        let (symbol, arguments) = application(term)?;
        let name = match (self.sorts.get(&symbol), self.signature.kind(symbol)) {
            (Some(declared), _) => {
                let (parameters, result) = declared.function_type();
                let is_known =
                    parameters.len() == arguments.len() && matches!(result.head(), Head::Symbol(_));
                return is_known.then(|| result.nodes().to_vec());
            }
            (None, SymbolKind::Number) => NumberKind::of(self.signature.spelling(symbol)).sort(),
            (None, SymbolKind::Defined) => return None,
            (None, _) => "$i",
        };
        Some(vec![Node::new(Head::Symbol(self.signature.intern(name)), 1)])
    }
}

/// Appends a formula by which the members are all different. It is pairwise unless their `sort` is given.
fn write_distinct(out: &mut Vec<Node>, members: &[Vec<Node>], sort: Option<&[Node]>, level: u32) {
    let Some(sort) = sort.filter(|_| members.len() > UNSPLIT) else {
        let pairs = (0..members.len())
            .flat_map(|left| (left + 1..members.len()).map(move |right| (left, right)));
        return write_junction(out, Operator::And, pairs, |out, (left, right)| {
            write_equation(out, false, &members[left], &members[right]);
        });
    };
    let (halves, variable) =
        (members.split_at(members.len() / 2), [Node::new(Head::Variable(level), 1)]);
    Node::write(out, Head::Operator(Operator::And), |out| {
        Node::write(out, Head::Binder(Binder::Forall), |out| {
            out.extend(sort);
            Node::write(out, Head::Operator(Operator::Implies), |out| {
                write_junction(out, Operator::Or, halves.0, |out, it| {
                    write_equation(out, true, &variable, it)
                });
                write_junction(out, Operator::And, halves.1, |out, it| {
                    write_equation(out, false, &variable, it)
                });
            });
        });
        write_distinct(out, halves.0, Some(sort), level);
        write_distinct(out, halves.1, Some(sort), level);
    });
}
