//! Clauses with unknowns, and the inferences of the superposition calculus on them, without any ordering.

use std::ops::Range;

use premisa_kernel::{Bank, Head, Id, Ids};
use premisa_tptp::with_stack;

use crate::shape::{Shape, operands, parts, shape};
use crate::unifier::{Lemma, Unifier, orientations};

/// The most clauses that one formula may give.
const MOST_CLAUSES: usize = 64;

#[derive(Clone, Default)]
pub(crate) struct Clause {
    pub literals: Ids,
    /// How it follows from its formula.
    pub lemmas: Vec<Lemma>,
    pub unknowns: Range<u32>,
}

/// The clauses of a premise. Those of a conclusion, if `is_conclusion`: together they imply it.
pub(crate) fn clausify(
    bank: &mut Bank,
    unifier: &mut Unifier,
    formula: Id,
    is_conclusion: bool,
) -> Option<Vec<Clause>> {
    let first = unifier.unknown_count();
    let mut clauses = distribute(bank, unifier, formula, &[], is_conclusion)?;
    clauses.iter_mut().for_each(|it| it.unknowns = first..unifier.unknown_count());
    Some(clauses)
}

fn distribute(
    bank: &mut Bank,
    unifier: &mut Unifier,
    formula: Id,
    values: &[Id],
    is_conclusion: bool,
) -> Option<Vec<Clause>> {
    let mut inside = |bank: &mut Bank, formula| {
        with_stack(|| distribute(bank, unifier, formula, values, is_conclusion))
    };
    let clauses = match shape(bank, formula) {
        Shape::Literal => {
            let literals = Ids::from_slice(&[bank.substitute(formula, values)?]);
            vec![Clause { literals, ..Clause::default() }]
        }
        Shape::Iff => bank.implications(formula).and_then(|it| inside(bank, it))?,
        Shape::And => {
            let mut clauses = Vec::new();
            for operand in operands(bank, formula) {
                clauses.extend(inside(bank, operand)?);
                (clauses.len() <= MOST_CLAUSES).then_some(())?;
            }
            clauses
        }
        Shape::Or => {
            let (mut clauses, mut shared) = (vec![Clause::default()], Ids::new());
            for operand in operands(bank, formula) {
                if shape(bank, operand) == Shape::Literal {
                    shared.push(bank.substitute(operand, values)?);
                    continue;
                }
                let others = inside(bank, operand)?;
                (clauses.len() * others.len() <= MOST_CLAUSES).then_some(())?;
                let pairs = clauses.iter().flat_map(|one| others.iter().map(move |it| (one, it)));
                let joined = pairs.map(|(one, other)| Clause {
                    literals: one.literals.iter().chain(&other.literals).copied().collect(),
                    lemmas: [&*one.lemmas, &other.lemmas].concat(),
                    ..Clause::default()
                });
                clauses = joined.collect();
                bank.spend(clauses.iter().map(|it| it.literals.len() + it.lemmas.len()).sum())?;
            }
            clauses.iter_mut().for_each(|it| it.literals.extend_from_slice(&shared));
            clauses
        }
        Shape::Forall | Shape::Exists => {
            let (body, values, lemma) =
                unifier.open(bank, formula.negated_if(is_conclusion), values)?;
            let body = body.negated_if(is_conclusion);
            let mut clauses =
                with_stack(|| distribute(bank, unifier, body, &values, is_conclusion))?;
            clauses.iter_mut().for_each(|it| it.lemmas.push(lemma.clone()));
            clauses
        }
    };
    Some(clauses)
}

/// Takes a conclusion's literals, and the lemmas of equality behind it, while the unifier holds its bindings.
/// It returns `None` to stop the enumeration.
pub(crate) type Sink<'s> =
    &'s mut dyn FnMut(&mut Bank, &mut Unifier, Ids, Vec<Lemma>) -> Option<()>;

/// Enumerates the conclusions of inferences.
pub(crate) struct Calculus<'a> {
    pub bank: &'a mut Bank,
    pub unifier: &'a mut Unifier,
    pub sink: Sink<'a>,
}

impl Calculus<'_> {
    /// Runs `then` if `unify` succeeds, and undoes the bindings either way.
    fn given(
        &mut self,
        unify: impl FnOnce(&mut Bank, &mut Unifier) -> bool,
        then: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
        let mark = self.unifier.mark();
        let is_unified = unify(self.bank, self.unifier);
        self.unifier.bindable = Unifier::ALL;
        let result = if is_unified { then(self) } else { self.bank.spend(1) };
        self.unifier.undo(mark);
        result
    }

    fn resolved(&mut self, literals: impl Iterator<Item = Id>) -> Option<Ids> {
        literals.map(|it| self.unifier.resolve(self.bank, it)).collect()
    }

    fn conclude(&mut self, literals: impl Iterator<Item = Id>, lemmas: Vec<Lemma>) -> Option<()> {
        let literals = self.resolved(literals)?;
        (self.sink)(self.bank, self.unifier, literals, lemmas)
    }

    /// Resolution, or if `subsumes`, subsumption resolution.
    pub fn resolve(&mut self, main: &[Id], side: &Clause, subsumes: bool) -> Option<()> {
        for (&one, &other) in main.iter().flat_map(|a| side.literals.iter().map(move |b| (a, b))) {
            for &crosswise in orientations(self.bank, !one, other) {
                let (kept, added) = (without(main, one), without(&side.literals, other));
                let unify = |bank: &mut Bank, unifier: &mut Unifier| {
                    if subsumes {
                        unifier.bindable = side.unknowns.clone();
                    }
                    unifier.unify_children(bank, one, other, crosswise)
                        && (!subsumes || {
                            let targets: Ids = kept.clone().chain([!one]).collect();
                            embed(bank, unifier, &added.clone().collect::<Ids>(), &targets)
                        })
                };
                let added = added.clone().filter(|_| !subsumes);
                self.given(unify, |this| this.conclude(kept.clone().chain(added), Vec::new()))?;
            }
        }
        Some(())
    }

    /// Superposition from `side` into `main`, or with `matched` unknowns alone, rewriting.
    pub fn superpose(&mut self, main: &[Id], side: &[Id], matched: Range<u32>) -> Option<()> {
        let mut subterms = None;
        for &equation in side {
            for (from, to) in sides(self.bank, equation) {
                let is_variable = matches!(self.bank.head(from), Head::Variable(..));
                if subterms.is_none() {
                    subterms = Some(parts(self.bank, main)?);
                }
                for &subterm in subterms.iter().flatten() {
                    let head = self.bank.head(subterm);
                    let is_term = is_variable && matches!(head, Head::Apply(_));
                    if !is_term && head != self.bank.head(from) {
                        continue;
                    }
                    let unify = |bank: &mut Bank, unifier: &mut Unifier| {
                        unifier.bindable = matched.clone();
                        unifier.unify(bank, from, subterm)
                    };
                    self.given(unify, |this| {
                        let main = this.resolved(main.iter().copied())?;
                        let terms = this.resolved([from, to].into_iter())?;
                        let rest = this.resolved(without(side, equation))?;
                        this.replace(&main, (terms[0], terms[1]), &rest)
                    })?;
                }
            }
        }
        Some(())
    }

    /// Provers replace all occurrences of a term in the clause, all in one literal, or just one.
    fn replace(&mut self, main: &[Id], (from, to): (Id, Id), rest: &[Id]) -> Option<()> {
        let equation = self.bank.equal(from, to)?;
        let (mut choices, mut ends) = (Vec::new(), Vec::new());
        choices.push(0..usize::MAX);
        while let Some(chosen) = choices.pop() {
            let (mut literals, mut lemmas) = (Ids::from_slice(rest), Vec::new());
            let (mut count, is_first) = (0, chosen.end == usize::MAX);
            for &literal in main {
                let new = replace(self.bank, literal, (from, to), &chosen, &mut count)?;
                if new != literal {
                    lemmas.push(Lemma::Congruence(Ids::from_slice(&[!equation, !literal, new])));
                    ends.extend(is_first.then_some(count));
                }
                literals.push(new);
            }
            (self.sink)(self.bank, self.unifier, literals, lemmas)?;
            if is_first && count > 1 {
                choices.extend((0..count).map(|it| it..it + 1));
                let starts = [0].into_iter().chain(ends.iter().copied());
                let by_literal = starts.zip(&ends).map(|(start, &end)| start..end);
                choices.extend(by_literal.filter(|it| it.len() > 1 && it.len() < count));
            }
        }
        Some(())
    }

    /// Equality resolution.
    pub fn reflect(&mut self, main: &[Id]) -> Option<()> {
        for &literal in main {
            if let Some((left, right)) = sides(self.bank, !literal).next() {
                self.given(
                    |bank, unifier| unifier.unify(bank, left, right),
                    |this| this.conclude(without(main, literal), Vec::new()),
                )?;
            }
        }
        Some(())
    }

    /// Factoring and equality factoring.
    pub fn factor(&mut self, main: &[Id]) -> Option<()> {
        for (&one, &other) in main.iter().flat_map(|a| main.iter().map(move |b| (a, b))) {
            for &crosswise in orientations(self.bank, one, other).iter().filter(|_| one < other) {
                self.given(
                    |bank, unifier| unifier.unify_children(bank, one, other, crosswise),
                    |this| this.conclude(without(main, one), Vec::new()),
                )?;
            }
            for (left, right) in sides(self.bank, one).filter(|_| one != other) {
                for (same, different) in sides(self.bank, other) {
                    self.given(
                        |bank, unifier| unifier.unify(bank, left, same),
                        |this| {
                            let condition = !this.bank.equal(right, different)?;
                            let lemma = Ids::from_slice(&[!one, condition, other]);
                            let literals = without(main, one).chain([condition]);
                            this.conclude(literals, vec![Lemma::Congruence(lemma)])
                        },
                    )?;
                }
            }
        }
        Some(())
    }
}

fn without(literals: &[Id], dropped: Id) -> impl Iterator<Item = Id> + Clone {
    literals.iter().copied().filter(move |&it| it != dropped)
}

/// The sides of a positive equation, both ways round.
fn sides(bank: &Bank, literal: Id) -> impl Iterator<Item = (Id, Id)> + use<> {
    let is_equation = bank.head(literal) == Head::Equal && !literal.is_negated();
    let sides = is_equation.then(|| (bank.children(literal)[0], bank.children(literal)[1]));
    sides.into_iter().flat_map(|(low, high)| [(high, low), (low, high)])
}

/// Replaces the occurrences of a term whose numbers are `chosen`, as counted by `count`.
pub(crate) fn replace(
    bank: &mut Bank,
    id: Id,
    (from, to): (Id, Id),
    chosen: &Range<usize>,
    count: &mut usize,
) -> Option<Id> {
    // A term is stored after its subterms.
    if id.index() < from.index() {
        return Some(id);
    }
    if id.positive() != from {
        return bank.map_children(id, |bank, it| replace(bank, it, (from, to), chosen, count));
    }
    *count += 1;
    Some(if chosen.contains(&(*count - 1)) { to.negated_if(id.is_negated()) } else { id })
}

/// Unifies each literal with one of `targets`, or makes it an inequality between equal terms.
pub(crate) fn embed(
    bank: &mut Bank,
    unifier: &mut Unifier,
    literals: &[Id],
    targets: &[Id],
) -> bool {
    let mut choices = Vec::with_capacity(literals.len());
    for &literal in literals.iter().filter(|&&it| it != Id::FALSE) {
        let ways = targets.iter().flat_map(|&target| {
            orientations(bank, literal, target).iter().map(move |&it| Some((target, it)))
        });
        let mut ways: Vec<_> = ways.chain(sides(bank, !literal).take(1).map(|_| None)).collect();
        ways.retain(|&way| {
            let mark = unifier.mark();
            let fits = place(bank, unifier, literal, way);
            unifier.undo(mark);
            fits
        });
        if ways.is_empty() || bank.spend(targets.len()).is_none() {
            return false;
        }
        choices.push((literal, ways));
    }
    choices.sort_by_key(|it| it.1.len());
    place_all(bank, unifier, &choices)
}

/// A target and whether it is taken crosswise, or `None` for equality resolution.
type Way = Option<(Id, bool)>;

fn place(bank: &mut Bank, unifier: &mut Unifier, literal: Id, way: Way) -> bool {
    match way {
        Some((target, crosswise)) => unifier.unify_children(bank, literal, target, crosswise),
        None => unifier.unify(bank, bank.children(literal)[0], bank.children(literal)[1]),
    }
}

fn place_all(bank: &mut Bank, unifier: &mut Unifier, choices: &[(Id, Vec<Way>)]) -> bool {
    let Some(((literal, ways), rest)) = choices.split_first() else { return true };
    let mark = unifier.mark();
    ways.iter().any(|&way| {
        unifier.undo(mark);
        bank.spend(1).is_some()
            && place(bank, unifier, *literal, way)
            && with_stack(|| place_all(bank, unifier, rest))
    })
}
