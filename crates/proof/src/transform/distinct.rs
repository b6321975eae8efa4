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
//! assumed, it is first cut down to the members that the rest of the problem mentions, and a few more. Where it is to
//! be proved, it is `$true` if a premise lists all its members.

use std::sync::Arc;

use premisa_tptp::{
    Binder, FormulaId, Head, Node, Operator, Role, Symbol, SymbolKind, Term, Theory, with_stack,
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
        let (theory, distinct) = (input.theory, input.signature.intern("$distinct"));
        let mut facts = Facts::default();
        for unit in &input.units {
            let Statement::Original(formula) = unit.statement else {
                facts.count(unit.term(theory));
                continue;
            };
            match (unit.role, theory.term(formula)) {
                (Role::Type, term) => {
                    facts.types.extend(term.symbols().next().map(|it| (it, term.last_child())))
                }
                (role, term) => {
                    facts.count(term);
                    let list =
                        application(term).filter(|it| role == Role::Axiom && it.0 == distinct);
                    facts
                        .lists
                        .extend(list.map(|(_, members)| (formula, members.into_iter().collect())));
                }
            }
        }
        for place in 0..input.units.len() {
            let unit = &input.units[place];
            if unit.term(theory).symbols().all(|symbol| symbol != distinct) {
                continue;
            }
            // A question must keep its role, and so can only be replaced by an equivalent one.
            if unit.role == Role::Conjecture {
                input.negate(place);
            }
            let (unit, mut nodes) = (&input.units[place], Vec::new());
            let (formula, polarity) =
                (unit.closed(theory), (unit.role != Role::Question).then_some(true));
            let (signature, is_typed) = (&mut input.signature, formula.language.is_typed());
            let mut expander =
                Expander { signature, distinct, is_typed, facts: &facts, used: Vec::new() };
            expander.formula(&mut nodes, formula.term(), polarity, 0);
            let used = expander.used;
            input.infer(place, RULE, &used, Formula { language: formula.language, nodes });
        }
    }

    fn fidelity(&self) -> Fidelity {
        Fidelity::Sound
    }

    fn extend_key(&self, _: &Theory, key: &mut Vec<u8>) {
        key.extend(RULE.as_bytes());
    }
}

/// What the rest of the problem tells of a list's members.
#[derive(Default)]
struct Facts<'a> {
    occurrences: FxHashMap<Symbol, usize>,
    types: FxHashMap<Symbol, Term<'a>>,
    /// The premises that are one `$distinct`, with their members.
    lists: Vec<(FormulaId, FxHashSet<Term<'a>>)>,
}

impl Facts<'_> {
    fn count(&mut self, formula: Term<'_>) {
        formula.symbols().for_each(|symbol| *self.occurrences.entry(symbol).or_default() += 1);
    }
}

struct Expander<'a, 's> {
    signature: &'a mut Signature<'s>,
    distinct: Symbol,
    is_typed: bool,
    facts: &'a Facts<'a>,
    /// The premises by which lists have become `$true`.
    used: Vec<FormulaId>,
}

impl Expander<'_, '_> {
    /// `polarity` is `Some(true)` where `term` is assumed, and `Some(false)` where it is to be proved.
    /// `level` is the number of binders around it.
    fn formula(&mut self, out: &mut Vec<Node>, term: Term<'_>, polarity: Option<bool>, level: u32) {
        if let Some((_, members)) =
            application(term).filter(|it| it.0 == self.distinct && !it.1.is_empty())
        {
            return self.list(out, members, polarity, level);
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
        polarity: Option<bool>,
        level: u32,
    ) {
        if FxHashSet::from_iter(&members).len() < members.len() {
            return out.push(Node::new(Head::Operator(Operator::False), 1));
        }
        let is_known =
            |(_, listed): &&(_, FxHashSet<_>)| members.iter().all(|it| listed.contains(it));
        if polarity == Some(false)
            && members.len() > PAIRWISE
            && let Some(&(premise, _)) = self.facts.lists.iter().find(is_known)
        {
            self.used.extend((!self.used.contains(&premise)).then_some(premise));
            return out.push(Node::new(Head::Operator(Operator::True), 1));
        }
        if polarity == Some(true) && members.len() > PAIRWISE {
            let is_idle = |member: &Term<'_>| matches!(member.nodes(), [only] if matches!(only.head(), Head::Symbol(it) if self.facts.occurrences[&it] == 1));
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
        let name = match (self.facts.types.get(&symbol), self.signature.kind(symbol)) {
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
