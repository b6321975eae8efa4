//! Matching of terms, and on top of it subsumption and subsumption resolution of clauses.

use crate::clause::Literal;
use crate::terms::{Term, Terms, descend};

/// Longer clauses neither subsume nor are subsumed, unless by a unit.
pub(crate) const LONGEST_SUBSUMED: usize = 64;

/// Subsumption is NP-complete, so one test tries only this many pairs of literals.
const MOST_TRIES: u32 = 2000;

#[derive(Default)]
pub(crate) struct Matcher {
    bindings: Vec<Term>,
    bound: Vec<usize>,
    tries: u32,
}

/// How one clause simplifies another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subsumption {
    Whole,
    /// It would subsume the other if this literal of the other had the opposite sign, so the literal can be cut.
    Cuts(Literal),
}

impl Matcher {
    #[inline]
    fn undo_to(&mut self, mark: usize) {
        while self.bound.len() > mark {
            if let Some(variable) = self.bound.pop() {
                self.bindings[variable] = Term::NONE;
            }
        }
    }

    pub fn clear(&mut self) {
        self.undo_to(0);
    }

    /// The image of each variable, by its number.
    pub fn bindings(&self) -> &[Term] {
        &self.bindings
    }

    /// Extends the substitution so that it takes `pattern` to `target`. A failure may leave bindings behind.
    #[inline]
    pub fn extend(&mut self, terms: &Terms, pattern: Term, target: Term) -> bool {
        terms.spend(5);
        if pattern.is_variable() {
            if pattern.number() >= self.bindings.len() {
                self.bindings.resize(pattern.number() + 32, Term::NONE);
            }
            let binding = &mut self.bindings[pattern.number()];
            if *binding == Term::NONE {
                *binding = target;
                self.bound.push(pattern.number());
            }
            return *binding == target;
        }
        if terms.is_ground(pattern) {
            return pattern == target;
        }
        !target.is_variable()
            && terms.symbol(pattern) == terms.symbol(target)
            && terms.size(pattern) <= terms.size(target)
            && self.extend_arguments(terms, pattern, target)
    }

    fn extend_arguments(&mut self, terms: &Terms, pattern: Term, target: Term) -> bool {
        let mut pairs = terms.arguments(pattern).iter().zip(terms.arguments(target));
        descend(terms.size(pattern), || pairs.all(|(&a, &b)| self.extend(terms, a, b)))
    }

    /// Matches two equations of one sort crosswise.
    pub fn extend_swapped(&mut self, terms: &Terms, pattern: Term, target: Term) -> bool {
        terms.is_equation(pattern)
            && self.extend(terms, terms.argument(pattern, 0), terms.argument(target, 1))
            && self.extend(terms, terms.argument(pattern, 1), terms.argument(target, 0))
    }

    /// Whether an instance of `general` is a sub-multiset of `special`, but for the sign of at most one literal.
    /// The test is fastest if `general` starts with its largest literals.
    pub fn subsumption(
        &mut self,
        terms: &Terms,
        general: &[Literal],
        special: &[Literal],
    ) -> Option<Subsumption> {
        if general.len() > special.len() || special.len() > LONGEST_SUBSUMED {
            return None;
        }
        self.clear();
        self.tries = 0;
        self.embed(terms, general, special, 0, Subsumption::Whole)
    }

    fn embed(
        &mut self,
        terms: &Terms,
        general: &[Literal],
        special: &[Literal],
        used: u64,
        so_far: Subsumption,
    ) -> Option<Subsumption> {
        let Some((&literal, rest)) = general.split_first() else { return Some(so_far) };
        let (pattern, mark) = (literal.atom(), self.bound.len());
        let symbol = terms.symbol(pattern);
        terms.spend(10 + 3 * special.len() as u64);
        for (index, &target) in special.iter().enumerate() {
            if used >> index & 1 != 0 || terms.symbol(target.atom()) != symbol {
                continue;
            }
            let next = match so_far {
                _ if target.is_positive() == literal.is_positive() => so_far,
                Subsumption::Whole => Subsumption::Cuts(target),
                Subsumption::Cuts(_) => continue,
            };
            self.tries += 1;
            if self.tries > MOST_TRIES {
                return None;
            }
            for swapped in [false, true] {
                let matches = match swapped {
                    false => self.extend(terms, pattern, target.atom()),
                    true => self.extend_swapped(terms, pattern, target.atom()),
                };
                if matches
                    && let Some(found) = self.embed(terms, rest, special, used | 1 << index, next)
                {
                    return Some(found);
                }
                self.undo_to(mark);
            }
        }
        None
    }
}

/// `term` with `bindings[n]` for each variable `n`.
pub(crate) fn substitute(terms: &mut Terms, term: Term, bindings: &[Term]) -> Term {
    if term.is_variable() {
        bindings[term.number()]
    } else if terms.is_ground(term) {
        term
    } else {
        descend(terms.size(term), || {
            terms.map_arguments(term, |terms, argument| substitute(terms, argument, bindings))
        })
    }
}

/// A summary of a clause that rules out most subsumptions in a few instructions.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outline {
    /// A bit for each path from a predicate down to a symbol. An instance has all of them too.
    paths: [u64; 2],
    /// A bit for each predicate with its sign.
    signs: u64,
}

impl Outline {
    pub fn of(terms: &Terms, clause: &[Literal]) -> Self {
        let mut outline = Self::default();
        for literal in clause {
            let bit = 2 * terms.symbol(literal.atom()) + u32::from(literal.is_positive());
            outline.signs |= 1 << (bit.wrapping_mul(0x9E37_79B1) >> 26);
            outline.add_paths(terms, literal.atom(), 0, 7);
        }
        outline
    }

    fn add_paths(&mut self, terms: &Terms, term: Term, path: u32, depth: u32) {
        terms.spend(8);
        let path = (path.rotate_left(9) ^ (terms.symbol(term) + 1)).wrapping_mul(0x9E37_79B1);
        self.paths[(path >> 31) as usize] |= 1 << (path >> 25 & 63);
        let step = if terms.is_equation(term) { 0 } else { 0x632B_E5AB };
        for (index, &argument) in (0u32..).zip(terms.arguments(term)) {
            if depth > 0 && !argument.is_variable() {
                self.add_paths(terms, argument, path ^ index.wrapping_mul(step), depth - 1);
            }
        }
    }

    /// If this fails, so does [`Matcher::subsumption`].
    #[inline]
    pub fn may_subsume(&self, special: &Self) -> bool {
        let missing = self.signs & !special.signs;
        (self.paths[0] & !special.paths[0])
            | (self.paths[1] & !special.paths[1])
            | (missing & missing.wrapping_sub(1))
            == 0
    }
}
