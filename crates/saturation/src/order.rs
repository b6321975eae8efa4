//! The Knuth-Bendix and lexicographic path orderings, and their extension to literals.
//!
//! `None` means incomparable: which is greater depends on the instance.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use smallvec::{SmallVec, smallvec};

use crate::clause::Literal;
use crate::strategy::{Equations, TermOrdering};
use crate::terms::{Term, Terms, descend};

#[derive(Clone, Copy)]
pub(crate) struct Order {
    pub terms: TermOrdering,
    pub equations: Equations,
}

impl Order {
    pub fn compare(self, terms: &Terms, left: Term, right: Term) -> Option<Ordering> {
        if left == right {
            Some(Equal)
        } else if self.greater(terms, left, right) {
            Some(Greater)
        } else {
            self.greater(terms, right, left).then_some(Less)
        }
    }

    #[inline]
    pub fn greater(self, terms: &Terms, left: Term, right: Term) -> bool {
        match self.terms {
            TermOrdering::Kbo => kbo(terms, left, right),
            TermOrdering::Lpo => lpo(terms, left, right),
        }
    }

    #[inline]
    pub fn at_least(self, terms: &Terms, left: Term, right: Term) -> bool {
        left == right || self.greater(terms, left, right)
    }

    /// Whether `left` is the greater literal in every instance.
    pub fn greater_literal(self, terms: &Terms, left: Literal, right: Literal) -> bool {
        let (atom, other) = (left.atom(), right.atom());
        if atom == other {
            return !left.is_positive() && right.is_positive();
        }
        match (terms.sides(atom), terms.sides(other)) {
            (None, None) => self.greater(terms, atom, other),
            (None, Some(sides)) => {
                self.equations == Equations::Lowest
                    || sides.iter().all(|&side| self.greater(terms, atom, side))
            }
            (Some(sides), None) => {
                self.equations != Equations::Lowest
                    && sides.iter().any(|&side| self.greater(terms, side, other))
            }
            (Some(sides), Some(others)) => {
                // As multisets, `s = t` is {s, t} and `s != t` is {s, s, t, t}.
                let multiset = |literal: Literal, [s, t]: [Term; 2]| -> SmallVec<[Term; 4]> {
                    if literal.is_positive() { smallvec![s, t] } else { smallvec![s, s, t, t] }
                };
                let (mut ours, mut theirs) = (multiset(left, sides), multiset(right, others));
                theirs.retain(|it| {
                    ours.iter().position(|our| our == it).map(|at| ours.swap_remove(at)).is_none()
                });
                ours.sort_unstable();
                ours.dedup();
                theirs.dedup();
                !ours.is_empty()
                    && theirs.iter().all(|&it| ours.iter().any(|&our| self.greater(terms, our, it)))
            }
        }
    }

    /// Whether no literal of `clause` is greater than `literal`.
    pub fn is_maximal(self, terms: &Terms, literal: Literal, clause: &[Literal]) -> bool {
        !clause.iter().any(|&it| it != literal && self.greater_literal(terms, it, literal))
    }
}

/// Settles `left > right` where no ordering needs to look at the symbols.
#[inline]
fn by_variables(terms: &Terms, left: Term, right: Term) -> Option<bool> {
    terms.spend(8);
    if left == right || left.is_variable() || terms.variables(right) & !terms.variables(left) != 0 {
        Some(false)
    } else {
        right.is_variable().then(|| terms.contains(left, right))
    }
}

fn kbo(terms: &Terms, left: Term, right: Term) -> bool {
    by_variables(terms, left, right).unwrap_or_else(|| {
        let precedence = |term| terms.operator(term).precedence;
        let by_weight = terms.weight(left).cmp(&terms.weight(right));
        let greater = match by_weight.then_with(|| precedence(left).cmp(&precedence(right))) {
            Equal => (terms.arguments(left).iter().zip(terms.arguments(right)))
                .find(|(a, b)| a != b)
                .is_some_and(|(&a, &b)| descend(terms.size(a), || kbo(terms, a, b))),
            decided => decided == Greater,
        };
        greater && (terms.is_ground(right) || has_all_occurrences(terms, left, right))
    })
}

/// Whether each variable occurs in `left` at least as often as in `right`.
fn has_all_occurrences(terms: &Terms, left: Term, right: Term) -> bool {
    let mut missing: SmallVec<[u32; 32]> = SmallVec::from_buf([0; 32]);
    let mut total = 0;
    terms.each_variable(right, &mut |variable| {
        if variable.number() >= missing.len() {
            missing.resize(variable.number() + 1, 0);
        }
        missing[variable.number()] += 1;
        total += 1;
    });
    terms.each_variable(left, &mut |variable| {
        if let Some(count @ 1..) = missing.get_mut(variable.number()) {
            *count -= 1;
            total -= 1;
        }
    });
    total == 0
}

/// Each pair of subterms is compared at most once, since each case rules out the comparisons that the others make.
fn lpo(terms: &Terms, left: Term, right: Term) -> bool {
    by_variables(terms, left, right).unwrap_or_else(|| {
        let (ours, theirs) = (terms.arguments(left), terms.arguments(right));
        let any_at_least = |ours: &[Term]| ours.iter().any(|&a| a == right || lpo(terms, a, right));
        let above_all = |theirs: &[Term]| theirs.iter().all(|&b| lpo(terms, left, b));
        descend(terms.size(left).max(terms.size(right)), || {
            match terms.operator(left).precedence.cmp(&terms.operator(right).precedence) {
                Greater => above_all(theirs),
                Less => any_at_least(ours),
                Equal => match ours.iter().zip(theirs).position(|(a, b)| a != b) {
                    Some(at) if lpo(terms, ours[at], theirs[at]) => above_all(&theirs[at + 1..]),
                    Some(at) => any_at_least(&ours[at + 1..]),
                    None => false,
                },
            }
        })
    })
}
