//! Shows that one formula entails another of like structure, as in normal forms, Skolemisation and clausification.
//!
//! This is Whitman's procedure for lattices, with unification for the quantifiers: split a conjunction on the right or
//! a disjunction on the left, and otherwise choose an operand. An inequality on the left may also be exchanged by a
//! further premise, as in a connection calculus. The search backtracks through continuations.

use std::cmp::Reverse;

use premisa_kernel::{Bank, Head, Id, Ids, Meaning};
use premisa_tptp::with_stack;
use rustc_hash::FxHashMap;

use crate::shape::{Shape, operands, shape, symbol};
use crate::unifier::{Lemma, Mark, Unifier, orientations};

/// A formula, and the values of its free variables.
type Scoped<'v> = (Id, &'v [Id]);
/// What is left to show after the subgoal at hand.
type Then<'t, 'a> = &'t mut dyn FnMut(&mut Search<'a>) -> bool;
type Each<'e, 'a> = &'e dyn Fn(&mut Search<'a>, Id, Then<'_, 'a>) -> bool;

/// The cut that ends the whole search.
const OUT_OF_WORK: u32 = 0;

pub(crate) struct Search<'a> {
    bank: &'a mut Bank,
    unifier: &'a mut Unifier,
    /// The premises by which an inequality may be exchanged.
    rules: &'a [Id],
    lemmas: Vec<Lemma>,
    is_possible: FxHashMap<(Id, Id), bool>,
    /// How often each symbol occurs in the premise.
    frequencies: FxHashMap<Head, u32>,
    rarities: FxHashMap<Id, u32>,
    /// While Skolem terms are sought, constants stand for the conclusion's universal variables.
    constants: FxHashMap<(Id, Ids), Ids>,

    /// While it is set, no alternative is tried, back to the subgoal with this number.
    cut: Option<u32>,
    subgoals: u32,
}

/// Finds the lemmas by which `premise` and `rules` entail `conclusion`, with at most `depth` rules on a branch.
pub(crate) fn entail(
    bank: &mut Bank,
    unifier: &mut Unifier,
    (premise, conclusion): (Id, Id),
    (rules, depth): (&[Id], u32),
) -> Option<Vec<Lemma>> {
    let mut frequencies = FxHashMap::default();
    let mut pending = vec![premise];
    while let Some(part) = pending.pop() {
        bank.spend(1)?;
        *frequencies.entry(bank.head(part)).or_default() += 1;
        if !is_opaque(bank, unifier, part) {
            pending.extend(bank.children(part));
        }
    }
    let mut search = Search {
        frequencies,
        rarities: FxHashMap::default(),
        bank,
        unifier,
        rules,
        lemmas: Vec::new(),
        is_possible: FxHashMap::default(),
        constants: FxHashMap::default(),

        cut: None,
        subgoals: OUT_OF_WORK,
    };
    search.entail((premise, &[]), (conclusion, &[]), depth, &mut |_| true).then_some(search.lemmas)
}

impl<'a> Search<'a> {
    fn entail(&mut self, left: Scoped, right: Scoped, depth: u32, then: Then<'_, 'a>) -> bool {
        if self.bank.spend(2).is_none() {
            self.cut = Some(OUT_OF_WORK);
            return false;
        }
        with_stack(|| {
            let is_same = left.0 == right.0 && shape(self.bank, left.0) != Shape::Literal;
            is_same && self.attempt(|this| this.unify_values(left, right.1) && then(this))
                || self.attempt(|this| this.decompose(left, right, depth, then).unwrap_or(false))
        })
    }

    fn decompose(
        &mut self,
        left: Scoped,
        right: Scoped,
        depth: u32,
        then: Then<'_, 'a>,
    ) -> Option<bool> {
        use Shape::{And, Exists, Forall, Iff, Literal, Or};
        let shapes = (shape(self.bank, left.0), shape(self.bank, right.0));
        let with_left = |this: &mut Self, operand, then: Then<'_, 'a>| {
            this.entail((operand, left.1), right, depth, then)
        };
        let with_right = |this: &mut Self, operand, then: Then<'_, 'a>| {
            this.entail(left, (operand, right.1), depth, then)
        };
        Some(match shapes {
            (_, Iff) => {
                let implications = self.bank.implications(right.0)?;
                with_right(self, implications, then)
            }
            (_, And) => {
                let operands = self.rarest_first(right.0);
                self.all(&operands, &with_right, then)
            }
            (_, Forall) => self.open_right(left, right, depth, then)?,
            (Iff, _) => {
                // As two implications, or else as two cases.
                let (implications, cases) =
                    (self.bank.implications(left.0)?, !self.bank.implications(!left.0)?);
                [implications, cases]
                    .into_iter()
                    .any(|it| self.is_possible(it, right.0) && with_left(self, it, then))
            }
            (Or, _) => {
                let operands = self.rarest_first(left.0);
                self.all(&operands, &with_left, then)
            }
            (Exists | Forall, _) => {
                let (body, values) = self.open(left)?;
                self.entail((body, &values), right, depth, then)
            }
            (_, Exists) => self.open_right(left, right, depth, then)?,
            (_, Or) if left.0 == Id::TRUE => self.tautology(right, then),
            (And, _) | (_, Or) => {
                let lefts = if shapes.0 == And { operands(self.bank, left.0) } else { Ids::new() };
                let mut rights =
                    if shapes.1 == Or { operands(self.bank, right.0) } else { Ids::new() };
                rights.retain(|it| shapes.0 == Literal || shape(self.bank, *it) != Literal);
                rights.iter().any(|&it| self.is_possible(left.0, it) && with_right(self, it, then))
                    || lefts
                        .iter()
                        .any(|&it| self.is_possible(it, right.0) && with_left(self, it, then))
                    || shapes.0 == Literal && self.exchange(left, right, depth, then)
            }
            (Literal, Literal) => {
                self.unify_literals(left, right, then) || self.exchange(left, right, depth, then)
            }
        })
    }

    /// The operands of a junction. Those with few possible partners come first, and so bind the unknowns of the rest.
    fn rarest_first(&mut self, junction: Id) -> Ids {
        let mut operands = operands(self.bank, junction);
        operands.sort_by_cached_key(|&it| Reverse(self.rarity(it)));
        operands
    }

    /// Sums over the symbols of a formula. One counts the more, the rarer it is.
    fn rarity(&mut self, formula: Id) -> u32 {
        let own = match self.bank.head(formula) {
            head @ (Head::Apply(_) | Head::Equal) => {
                self.frequencies.get(&head).map_or(0, |it| 1 + 1024 / it)
            }
            _ => 0,
        };
        if is_opaque(self.bank, self.unifier, formula) {
            return own;
        }
        if let Some(&known) = self.rarities.get(&formula) {
            return known;
        }
        let operands = Ids::from_slice(self.bank.children(formula)).into_iter();
        let sum = with_stack(|| operands.map(|it| self.rarity(it)).fold(own, u32::saturating_add));
        self.rarities.insert(formula, sum);
        sum
    }

    fn is_exchangeable(&self, literal: Id) -> bool {
        !self.rules.is_empty() && literal.is_negated() && self.bank.head(literal) == Head::Equal
    }

    /// Tries one alternative, and undoes it if it fails.
    fn attempt(&mut self, alternative: impl FnOnce(&mut Self) -> bool) -> bool {
        let (mark, lemmas) = (self.unifier.mark(), self.lemmas.len());
        let is_found = self.cut.is_none() && alternative(self);
        if !is_found {
            self.unifier.undo(mark);
            self.lemmas.truncate(lemmas);
        }
        is_found
    }

    /// Solves a subgoal for each operand. One that constrains nothing older is never solved again in another way.
    fn all(&mut self, operands: &[Id], each: Each<'_, 'a>, then: Then<'_, 'a>) -> bool {
        let Some((&first, rest)) = operands.split_first() else { return then(self) };
        self.subgoals = self.subgoals.wrapping_add(1);
        let (mark, number) = (self.unifier.mark(), self.subgoals);
        let is_found = each(self, first, &mut |this| {
            let is_independent = this.unifier.is_unchanged_since(mark);
            let is_found = with_stack(|| this.all(rest, each, then));
            if !is_found && is_independent {
                this.cut.get_or_insert(number);
            }
            is_found
        });
        self.cut.take_if(|cut| *cut == number);
        is_found
    }

    fn open(&mut self, (formula, values): Scoped) -> Option<(Id, Ids)> {
        let (body, values, lemma) = self.unifier.open(self.bank, formula, values)?;
        self.lemmas.push(lemma);
        Some((body, values))
    }

    fn open_right(
        &mut self,
        left: Scoped,
        (formula, values): Scoped,
        depth: u32,
        then: Then<'_, 'a>,
    ) -> Option<bool> {
        if self.unifier.skolem_symbols.is_empty() || formula.is_negated() {
            let (body, values) = self.open((!formula, values))?;
            return Some(self.entail(left, (!body, &values), depth, then));
        }
        let ((sorts, body), key) = (self.bank.prefix(formula), (formula, Ids::from_slice(values)));
        if !self.constants.contains_key(&key) {
            let mut inner = key.1.clone();
            for sort in sorts {
                let constant = self.bank.free_symbol(&[], sort);

                inner.push(self.bank.make(Head::Apply(constant), Ids::new())?);
            }
            self.constants.insert(key.clone(), inner);
        }
        Some(self.entail(left, (body, &self.constants[&key].clone()), depth, then))
    }

    /// Shows a disjunction from nothing: the negation of one operand entails the others.
    fn tautology(&mut self, (formula, values): Scoped, then: Then<'_, 'a>) -> bool {
        let all = operands(self.bank, formula);
        all.iter().any(|&chosen| {
            let rest = self.bank.or(all.iter().copied().filter(|&it| it != chosen));
            rest.is_some_and(|rest| {
                self.is_possible(!chosen, rest)
                    && self.entail((!chosen, values), (rest, values), 0, then)
            })
        })
    }

    fn exchange(&mut self, literal: Scoped, right: Scoped, depth: u32, then: Then<'_, 'a>) -> bool {
        let (rules, complement) = (self.rules, (!literal.0, literal.1));
        depth > 0
            && self.is_exchangeable(literal.0)
            && rules
                .iter()
                .any(|&rule| self.connect(complement, (rule, &[]), right, depth - 1, then))
    }

    /// Shows that `rule` entails `wanted | right`, by way of a literal of the rule that unifies with `wanted`.
    fn connect(
        &mut self,
        wanted: Scoped,
        (rule, values): Scoped,
        right: Scoped,
        depth: u32,
        then: Then<'_, 'a>,
    ) -> bool {
        let parts = operands(self.bank, rule);
        self.bank.spend(2).is_some()
            && with_stack(|| {
                self.attempt(|this| match shape(this.bank, rule) {
                    Shape::Literal => this.unify_literals((rule, values), wanted, then),
                    Shape::Iff => (this.bank.implications(rule))
                        .is_some_and(|it| this.connect(wanted, (it, values), right, depth, then)),
                    Shape::Forall | Shape::Exists => this
                        .open((rule, values))
                        .is_some_and(|it| this.connect(wanted, (it.0, &it.1), right, depth, then)),
                    Shape::And => parts
                        .iter()
                        .any(|&it| this.connect(wanted, (it, values), right, depth, then)),
                    Shape::Or => parts.iter().any(|&chosen| {
                        this.connect(wanted, (chosen, values), right, depth, &mut |this| {
                            let rest =
                                this.bank.or(parts.iter().copied().filter(|&it| it != chosen));
                            rest.is_some_and(|it| this.entail((it, values), right, depth, then))
                        })
                    }),
                })
            })
    }

    fn unify_values(&mut self, (formula, values): Scoped, others: &[Id]) -> bool {
        let mark = self.unifier.mark();
        self.bank.free_variables(formula).is_some_and(|variables| {
            variables.iter().all(|&variable| {
                let [one, other] = [values, others].map(|it| self.bank.substitute(variable, it));
                one.zip(other).is_some_and(|it| self.unifier.unify(self.bank, it.0, it.1))
            })
        }) && self.skolem_terms_are_determined(mark)
    }

    fn unify_literals(&mut self, left: Scoped, right: Scoped, then: Then<'_, 'a>) -> bool {
        orientations(self.bank, left.0, right.0).iter().any(|&crosswise| {
            self.attempt(|this| {
                // An equation is not instantiated as a whole, since that may turn it round or make it trivial.
                let (count, mark) = (this.bank.children(left.0).len(), this.unifier.mark());
                (0..count).all(|position| {
                    let one = this.bank.children(left.0)[position];
                    let other = this.bank.children(right.0)[position ^ usize::from(crosswise)];
                    let one = this.bank.substitute(one, left.1);
                    let both = one.zip(this.bank.substitute(other, right.1));
                    both.is_some_and(|it| this.unifier.unify(this.bank, it.0, it.1))
                }) && this.skolem_terms_are_determined(mark)
                    && then(this)
            })
        })
    }

    /// Whether each Skolem term has as arguments all the conclusion's variables on which its witness depends.
    fn skolem_terms_are_determined(&mut self, since: Mark) -> bool {
        let (bank, unifier) = (&mut *self.bank, &*self.unifier);
        let (mut pending, mut seen) = (Vec::new(), Vec::new());
        unifier.skolem_terms_changed_since(since).iter().all(|&(term, witness)| {
            seen.clear();
            seen.extend(bank.children(term).iter().map(|&it| unifier.walk(bank, it)));
            pending.extend_from_slice(bank.children(witness));
            while let Some(part) = pending.pop().map(|it| unifier.walk(bank, it)) {
                if seen.contains(&part) {
                    continue;
                }
                let is_variable = symbol(bank, part).is_some_and(|it| {
                    it >= unifier.first_constant && bank.signature(it).meaning == Meaning::Free
                });
                if is_variable || bank.spend(1 + seen.len() / 8).is_none() {
                    return false;
                }
                seen.push(part);
                pending.extend_from_slice(bank.children(part));
            }
            true
        })
    }

    /// Whether the search could succeed if each occurrence of a variable were free to take any value.
    fn is_possible(&mut self, left: Id, right: Id) -> bool {
        use Shape::{And, Exists, Forall, Iff, Literal, Or};
        if left == right || self.cut.is_some() || self.bank.spend(1).is_none() {
            return left == right;
        }
        let shapes = (shape(self.bank, left), shape(self.bank, right));
        match shapes {
            _ if self.is_exchangeable(left) => return true,
            (Literal, Literal) => {
                let mut ways = orientations(self.bank, left, right).iter();
                return ways.any(|&crosswise| may_unify(self.bank, left, right, crosswise, 2));
            }
            (Literal, _) => {}
            _ if let Some(&known) = self.is_possible.get(&(left, right)) => return known,
            _ => {}
        }
        let (lefts, rights) = (operands(self.bank, left), operands(self.bank, right));
        let answer = with_stack(|| match shapes {
            (_, Iff) => self.bank.implications(right).is_some_and(|it| self.is_possible(left, it)),
            (Iff, _) => [false, true].into_iter().any(|sign| {
                let expansion = self.bank.implications(left.negated_if(sign));
                expansion.is_some_and(|it| self.is_possible(it.negated_if(sign), right))
            }),
            (_, And | Forall | Exists) => rights.iter().all(|&it| self.is_possible(left, it)),
            (Or | Forall | Exists, _) => lefts.iter().all(|&it| self.is_possible(it, right)),
            (Literal, _) => rights.iter().any(|&it| self.is_possible(left, it)),
            (And, _) => {
                lefts.iter().any(|&it| self.is_possible(it, right))
                    || shapes.1 == Or
                        && rights.iter().any(|&it| {
                            shape(self.bank, it) != Literal && self.is_possible(left, it)
                        })
            }
        });
        if shapes.0 != Literal {
            self.is_possible.insert((left, right), answer);
        }
        answer
    }
}

/// Whether the symbols below a root are left out of the count. Terms are worth it only where Skolem terms are sought.
fn is_opaque(bank: &Bank, unifier: &Unifier, id: Id) -> bool {
    bank.children(id).is_empty()
        || unifier.skolem_symbols.is_empty() && shape(bank, id) == Shape::Literal
}

/// Compares the arguments of two terms or atoms down to `depth`, with variables as wildcards.
fn may_unify(bank: &Bank, left: Id, right: Id, crosswise: bool, depth: u32) -> bool {
    let (lefts, rights) = (bank.children(left), bank.children(right));
    lefts.iter().enumerate().all(|(position, &one)| {
        let other = rights[position ^ usize::from(crosswise)];
        match (symbol(bank, one), symbol(bank, other)) {
            (Some(a), Some(b)) => {
                a == b && (depth == 0 || may_unify(bank, one, other, false, depth - 1))
            }
            _ => true,
        }
    })
}
