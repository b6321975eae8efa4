//! Unification of terms from two clauses, and the building of a conclusion under the unifier.
//!
//! The clauses are never renamed apart. Each term comes with a bank, which says whose variables it has.

use crate::clause::Literal;
use crate::terms::{Term, Terms, descend};

/// Which of the two clauses a term belongs to: 0 or 1.
pub(crate) type Bank = u32;

/// Shared terms can make one unification take exponential time. It is abandoned after this many steps.
const MOST_STEPS: u32 = 1 << 20;
const MEMO: usize = 256;

pub(crate) struct Unifier {
    bindings: Vec<(Term, Bank)>,
    bound: Vec<usize>,
    pending: Vec<(Term, Bank, Term, Bank)>,
    unvisited: Vec<(Term, Bank)>,
    steps: u32,
    /// Whether a unification was abandoned, so that an inference may be missing.
    pub gave_up: bool,
    /// For each variable, the conclusion in which it last had an image, and that image.
    images: Vec<(u64, Term)>,
    /// The same for some of the other terms, by a hash of the term and its bank.
    memo: Box<[(u64, u32, Term); MEMO]>,
    conclusion: u64,
    fresh: u32,
}

#[inline]
fn slot(variable: Term, bank: Bank) -> usize {
    2 * variable.number() + bank as usize
}

impl Unifier {
    pub fn new() -> Self {
        Self {
            bindings: vec![(Term::NONE, 0); 64],
            bound: Vec::new(),
            pending: Vec::new(),
            unvisited: Vec::new(),
            steps: 0,
            gave_up: false,
            images: vec![(0, Term::NONE); 64],
            memo: Box::new([(0, 0, Term::NONE); MEMO]),
            conclusion: 0,
            fresh: 0,
        }
    }

    /// Goes back to the empty substitution, under which a conclusion is only renamed.
    pub fn clear(&mut self) {
        for slot in self.bound.drain(..) {
            self.bindings[slot].0 = Term::NONE;
        }
        self.start_conclusion();
    }

    /// Starts another conclusion under the same unifier. Its variables are numbered from 0 as they turn up.
    #[inline]
    pub fn start_conclusion(&mut self) {
        self.conclusion += 1;
        self.fresh = 0;
    }

    #[inline]
    fn resolve(&self, mut term: Term, mut bank: Bank) -> (Term, Bank) {
        while term.is_variable() {
            match self.bindings.get(slot(term, bank)) {
                Some(&binding) if binding.0 != Term::NONE => (term, bank) = binding,
                _ => break,
            }
        }
        (term, bank)
    }

    /// Finds the most general unifier, in place of any earlier one. Equations are unified only as they stand.
    pub fn unify(&mut self, terms: &Terms, left: (Term, Bank), right: (Term, Bank)) -> bool {
        self.clear();
        self.pending.clear();
        self.pending.push((left.0, left.1, right.0, right.1));
        self.steps = 0;
        let unified = self.solve(terms);
        terms.spend(15 + 9 * u64::from(self.steps));
        self.gave_up |= self.steps > MOST_STEPS;
        unified
    }

    fn solve(&mut self, terms: &Terms) -> bool {
        while let Some((left, left_bank, right, right_bank)) = self.pending.pop() {
            self.steps += 1;
            let (left, right) = (self.resolve(left, left_bank), self.resolve(right, right_bank));
            let solved = if left == right {
                true
            } else if left.0.is_variable() {
                self.bind(terms, left, right)
            } else if right.0.is_variable() {
                self.bind(terms, right, left)
            } else if terms.is_ground(left.0) && terms.is_ground(right.0) {
                left.0 == right.0
            } else if terms.symbol(left.0) == terms.symbol(right.0) {
                let pairs = terms.arguments(left.0).iter().zip(terms.arguments(right.0));
                self.pending.extend(pairs.map(|(&a, &b)| (a, left.1, b, right.1)));
                true
            } else {
                false
            };
            if !solved || self.steps > MOST_STEPS {
                return false;
            }
        }
        true
    }

    #[inline]
    fn bind(&mut self, terms: &Terms, variable: (Term, Bank), value: (Term, Bank)) -> bool {
        if !value.0.is_variable()
            && !terms.is_ground(value.0)
            && self.occurs(terms, variable, value)
        {
            return false;
        }
        let slot = slot(variable.0, variable.1);
        if slot >= self.bindings.len() {
            self.bindings.resize(2 * slot, (Term::NONE, 0));
        }
        self.bindings[slot] = value;
        self.bound.push(slot);
        true
    }

    fn occurs(&mut self, terms: &Terms, variable: (Term, Bank), value: (Term, Bank)) -> bool {
        self.unvisited.clear();
        self.unvisited.push(value);
        while let Some((term, bank)) = self.unvisited.pop() {
            self.steps += 1;
            for &argument in terms.arguments(term) {
                let argument = self.resolve(argument, bank);
                if argument == variable || self.steps > MOST_STEPS {
                    return true;
                }
                if !argument.0.is_variable() && !terms.is_ground(argument.0) {
                    self.unvisited.push(argument);
                }
            }
        }
        false
    }

    /// The term's instance in the current conclusion.
    #[inline]
    pub fn instance(&mut self, terms: &mut Terms, term: Term, bank: Bank) -> Term {
        if term.is_variable() {
            match self.images.get(slot(term, bank)) {
                Some(&(conclusion, image)) if conclusion == self.conclusion => image,
                _ => self.first_image(terms, term, bank),
            }
        } else if terms.is_ground(term) {
            term
        } else {
            self.compound_instance(terms, term, bank)
        }
    }

    fn first_image(&mut self, terms: &mut Terms, variable: Term, bank: Bank) -> Term {
        let slot = slot(variable, bank);
        let image = match self.bindings.get(slot) {
            Some(&(value, bank)) if value != Term::NONE => {
                // Chains of bindings can make the instance far deeper than any one term.
                descend(25 * self.bound.len() as u32, || self.instance(terms, value, bank))
            }
            _ => {
                self.fresh += 1;
                Term::variable(self.fresh - 1)
            }
        };
        if slot >= self.images.len() {
            self.images.resize(2 * slot, (0, Term::NONE));
        }
        self.images[slot] = (self.conclusion, image);
        image
    }

    fn compound_instance(&mut self, terms: &mut Terms, term: Term, bank: Bank) -> Term {
        let key = 2 * term.0 + bank;
        let place = (key.wrapping_mul(0x9E37_79B1) >> 24) as usize;
        let (conclusion, known, image) = self.memo[place];
        if conclusion == self.conclusion && known == key {
            return image;
        }
        let image = descend(terms.size(term), || {
            terms.map_arguments(term, |terms, argument| self.instance(terms, argument, bank))
        });
        self.memo[place] = (self.conclusion, key, image);
        image
    }

    #[inline]
    pub fn literal(&mut self, terms: &mut Terms, literal: Literal, bank: Bank) -> Literal {
        literal.with_atom(self.instance(terms, literal.atom(), bank))
    }

    /// The term's instance, with `to` wherever the term itself has `from`.
    pub fn replaced(&mut self, terms: &mut Terms, term: Term, bank: Bank, swap: [Term; 2]) -> Term {
        let [from, to] = swap;
        if term == from {
            to
        } else if terms.size(term) <= terms.size(from)
            || terms.variables(from) & !terms.variables(term) != 0
        {
            self.instance(terms, term, bank)
        } else {
            descend(terms.size(term), || {
                terms.map_arguments(term, |terms, it| self.replaced(terms, it, bank, swap))
            })
        }
    }
}
