//! Expands TXF's `$let`, `$ite` and equations between tuples. E takes the first two for ordinary symbols or refuses
//! them, and Vampire prints them in a form that is not TPTP.
//!
//! Definitions are substituted, `p($ite(c, a, b))` becomes `(c => p(a)) & (~c => p(b))`, and `[a, b] = [c, d]` becomes
//! `a = c & b = d`. Each is an equivalence. The first two can make a formula exponentially larger, so one that would
//! outgrow its limit stays as it is.

use std::rc::Rc;
use std::sync::Arc;

use premisa_tptp::{Binder, Head, Language, Node, Operator, Role, Term, Theory, with_stack};

use super::{Fidelity, Reader, Transform};
use crate::formula::{Formula, copy_with, write_equation, write_junction};
use crate::input::Input;
use crate::problem::Problem;

const RULE: &str = "expand_conditionals";
/// Expanding a formula may handle this many nodes, and this many more for each of its own.
const ROOM: (usize, usize) = (20_000, 20);
const TUPLE: Head = Head::Operator(Operator::Tuple);

#[derive(Debug)]
struct Expansion;

pub(super) fn adapt(problem: &mut Problem, reader: &Reader<'_>) -> Option<Arc<dyn Transform>> {
    let theory = reader.theory;
    let has_any = |it| {
        theory.traits(it).extended && is_expandable(theory, theory.language(it), theory.term(it))
    };
    problem.statements(theory).any(has_any).then(|| Arc::new(Expansion) as _)
}

fn is_expandable(theory: &Theory, language: Language, formula: Term<'_>) -> bool {
    let special = [word(theory, "$ite"), word(theory, "$let"), Some(TUPLE)];
    language == Language::Tff
        && formula.nodes().iter().any(|node| special.contains(&Some(node.head())))
}

fn word(theory: &Theory, spelling: &str) -> Option<Head> {
    theory.symbols().find(spelling).map(Head::Symbol)
}

impl Transform for Expansion {
    fn rewrite(&self, input: &mut Input<'_>) {
        let theory = input.theory;
        for place in 0..input.units.len() {
            let (unit, formula) = (&input.units[place], input.units[place].term(theory));
            if unit.role == Role::Type || !is_expandable(theory, unit.language(theory), formula) {
                continue;
            }
            let room = ROOM.0 + ROOM.1 * formula.nodes().len();
            let mut expander =
                Expander { ite: word(theory, "$ite"), r#let: word(theory, "$let"), room };
            let (mut substituted, mut nodes) = (Vec::new(), Vec::new());
            if expander.substitute(&mut substituted, formula, &None, 0).is_some()
                && expander.split(&mut nodes, Term::new(&substituted)).is_some()
                && nodes != formula.nodes()
            {
                input.infer(place, RULE, &[], Formula { language: Language::Tff, nodes });
            }
        }
    }

    fn fidelity(&self) -> Fidelity {
        Fidelity::Exact
    }

    fn extend_key(&self, _: &Theory, key: &mut Vec<u8>) {
        key.extend(RULE.as_bytes());
    }
}

/// What the variables and the defined symbols stand for, innermost first.
type Scope<'a> = Option<Rc<Entry<'a>>>;

struct Entry<'a> {
    head: Head,
    meaning: Meaning<'a>,
    outer: Scope<'a>,
}

enum Meaning<'a> {
    /// The variable of this level in the result.
    Variable(u32),
    /// A term with these parameters, to be read in the scope where it was written.
    Term(Vec<Head>, Term<'a>, Scope<'a>),
}

fn extended<'a>(outer: &Scope<'a>, head: Head, meaning: Meaning<'a>) -> Scope<'a> {
    Some(Rc::new(Entry { head, meaning, outer: outer.clone() }))
}

/// A chain can be too long to be dropped by recursion.
impl Drop for Entry<'_> {
    fn drop(&mut self) {
        let links = (self.outer.take(), std::mem::replace(&mut self.meaning, Meaning::Variable(0)));
        with_stack(|| drop(links));
    }
}

fn entries<'s, 'a>(scope: &'s Scope<'a>) -> impl Iterator<Item = &'s Entry<'a>> {
    std::iter::successors(scope.as_deref(), |entry| entry.outer.as_deref())
}

/// Its methods give `None` when there is no more room, or for a definition that cannot be substituted.
struct Expander {
    ite: Option<Head>,
    r#let: Option<Head>,
    room: usize,
}

impl Expander {
    /// Appends `term` without `$let`. `level` is the number of binders around it in the result.
    fn substitute<'a>(
        &mut self,
        out: &mut Vec<Node>,
        term: Term<'a>,
        scope: &Scope<'a>,
        level: u32,
    ) -> Option<()> {
        self.room = self.room.checked_sub(1)?;
        let (head, children) = (term.head(), term.children().collect::<Vec<_>>());
        with_stack(|| {
            match (entries(scope).find(|it| it.head == head).map(|it| &it.meaning), head) {
                (Some(&Meaning::Variable(level)), _) => {
                    Node::write(out, Head::Variable(level), |_| Some(()))
                }
                (Some(Meaning::Term(parameters, body, home)), _) => {
                    (parameters.len() == children.len()).then_some(())?;
                    let bind = |inner, (&parameter, argument)| {
                        extended(
                            &inner,
                            parameter,
                            Meaning::Term(Vec::new(), argument, scope.clone()),
                        )
                    };
                    self.substitute(
                        out,
                        *body,
                        &parameters.iter().zip(children).fold(home.clone(), bind),
                        level,
                    )
                }
                _ if Some(head) == self.r#let => {
                    let [_, definitions, body] = children[..] else { return None };
                    self.substitute(out, body, &define(definitions, scope, scope.clone())?, level)
                }
                (_, Head::Binder(_)) => Node::write(out, head, |out| {
                    let (&body, sort) = children.split_last()?;
                    sort.iter().try_for_each(|&sort| self.substitute(out, sort, scope, level))?;
                    let own =
                        entries(scope).filter(|it| matches!(it.head, Head::Variable(_))).count();
                    let inner =
                        extended(scope, Head::Variable(own as u32), Meaning::Variable(level));
                    self.substitute(out, body, &inner, level + 1)
                }),
                _ => Node::write(out, head, |out| {
                    children.into_iter().try_for_each(|it| self.substitute(out, it, scope, level))
                }),
            }
        })
    }

    /// Appends a formula without the `$ite`s and the equations between tuples in its atoms.
    fn split(&mut self, out: &mut Vec<Node>, formula: Term<'_>) -> Option<()> {
        use Operator::{And, Equal, Implies, Not};
        let head = formula.head();
        if matches!(head, Head::Binder(_) | Head::Operator(_)) && head != Head::Operator(Equal) {
            let mut children = formula.children();
            return with_stack(|| {
                Node::write(out, head, |out| children.try_for_each(|it| self.split(out, it)))
            });
        }
        self.room = self.room.checked_sub(formula.nodes().len())?;
        let (mut cases, sides) = (Vec::new(), formula.children().collect::<Vec<_>>());
        if let Some(conditional) = self.conditional_in(formula) {
            let [condition, then, otherwise] = conditional.children().collect::<Vec<_>>()[..]
            else {
                return None;
            };
            write_junction(
                &mut cases,
                And,
                [(false, then), (true, otherwise)],
                |out, (is_negated, branch)| {
                    Node::write(out, Head::Operator(Implies), |out| {
                        out.extend(
                            is_negated.then(|| {
                                Node::new(Head::Operator(Not), 1 + condition.nodes().len())
                            }),
                        );
                        out.extend(condition.nodes());
                        copy_with(out, formula, &mut |out, it| {
                            std::ptr::eq(it.nodes(), conditional.nodes())
                                .then(|| out.extend(branch.nodes()))
                                .is_some()
                        });
                    });
                },
            );
        } else if head == Head::Operator(Equal) && sides.iter().all(|side| side.head() == TUPLE) {
            write_junction(
                &mut cases,
                And,
                sides[0].children().zip(sides[1].children()),
                |out, (left, right)| {
                    write_equation(out, true, left.nodes(), right.nodes());
                },
            );
        } else {
            out.extend(formula.nodes());
            return Some(());
        }
        self.split(out, Term::new(&cases))
    }

    /// The first `$ite` of an atom that stands under none of the atom's own binders.
    fn conditional_in<'a>(&self, atom: Term<'a>) -> Option<Term<'a>> {
        let mut rest = atom.nodes();
        while Some(rest.first()?.head()) != self.ite {
            rest = &rest[if let Head::Binder(_) = rest[0].head() { rest[0].size() } else { 1 }..];
        }
        Some(Term::new(rest))
    }
}

/// Adds the definitions of one `$let` to `inner`. They are simultaneous and not recursive, so all are read in `outer`.
fn define<'a>(mut definition: Term<'a>, outer: &Scope<'a>, inner: Scope<'a>) -> Option<Scope<'a>> {
    if definition.head() == TUPLE {
        return definition
            .children()
            .try_fold(inner, |inner, it| with_stack(|| define(it, outer, inner)));
    }
    let mut variables = 0;
    while definition.head() == Head::Binder(Binder::Implicit) {
        (definition, variables) = (definition.last_child(), variables + 1);
    }
    (definition.head() == Head::Operator(Operator::Assign)).then_some(())?;
    let (left, right) = (definition.children().next()?, definition.last_child());
    let pairs = match (left.head(), right.head()) {
        (TUPLE, TUPLE) => left.children().zip(right.children()).collect(),
        _ => vec![(left, right)],
    };
    pairs.into_iter().try_fold(inner, |inner, (left, right)| {
        let parameters: Vec<_> = left.children().map(Term::head).collect();
        let is_plain = matches!(left.head(), Head::Symbol(_))
            && parameters.len() == variables
            && parameters.iter().all(|it| matches!(it, Head::Variable(_)));
        is_plain
            .then(|| extended(&inner, left.head(), Meaning::Term(parameters, right, outer.clone())))
    })
}
