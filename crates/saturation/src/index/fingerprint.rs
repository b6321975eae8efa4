//! A fingerprint index, which finds the stored terms that may unify with a query or be instances of it.
//!
//! A fingerprint has 128 bits. A term's top symbol takes a few of them, and its arguments share the rest equally.
//! Terms that agree down to a position so give it the same bits, and one masked comparison tests all positions.

use rustc_hash::FxHashMap;

use super::{Activation, END, Lists};
use crate::terms::{Term, Terms};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    Unifiable,
    Instance,
}

#[derive(Clone, Copy, Default)]
struct Fingerprint {
    bits: [u64; 2],
    /// The bits that no variable covers.
    known: [u64; 2],
}

impl Fingerprint {
    fn of(terms: &Terms, arguments: &[Term]) -> Self {
        let mut print = [0; 2];
        Self::share(terms, arguments, 0, 128, &mut print);
        let [bits, known] = print.map(|it| [it as u64, (it >> 64) as u64]);
        Self { bits, known }
    }

    fn share(terms: &Terms, arguments: &[Term], start: u32, width: u32, print: &mut [u128; 2]) {
        let count = (arguments.len() as u32).min(width / 2);
        for (index, &argument) in (0..count).zip(arguments) {
            terms.spend(8);
            if argument.is_variable() {
                continue;
            }
            let (start, width) = (start + index * (width / count), width / count);
            let own = width.min(if terms.arity(argument) == 0 { 16 } else { 3 + width / 24 });
            let hash = (terms.symbol(argument) + 1).wrapping_mul(0x9E37_79B1) >> (32 - own);
            print[0] |= u128::from(hash) << start;
            print[1] |= ((1 << own) - 1) << start;
            Self::share(terms, terms.arguments(argument), start + own, width - own, print);
        }
    }

    #[inline]
    fn admits(&self, stored: &Self, relation: Relation) -> bool {
        let clashes = |half: usize| {
            let differs = self.bits[half] ^ stored.bits[half];
            self.known[half]
                & match relation {
                    Relation::Unifiable => differs & stored.known[half],
                    Relation::Instance => differs | !stored.known[half],
                }
        };
        clashes(0) | clashes(1) == 0
    }
}

/// The terms with one top symbol.
#[derive(Clone, Default)]
struct Bucket {
    prints: Vec<Fingerprint>,
    places: Vec<u32>,
}

/// Each different term is stored once, with the list of its occurrences.
pub(crate) struct FingerprintIndex<T> {
    /// By top symbol. Variables are in the first, whose symbol is never stored.
    buckets: Vec<Bucket>,
    places: FxHashMap<Term, u32>,
    stored: Vec<(Term, u32)>,
    occurrences: Lists<T>,
}

impl<T: Copy> FingerprintIndex<T> {
    pub fn new() -> Self {
        let (places, stored) = Default::default();
        Self { buckets: vec![Bucket::default()], places, stored, occurrences: Lists::new() }
    }

    pub fn bytes(&self) -> usize {
        64 * self.stored.len() + self.occurrences.bytes()
    }

    /// Adds an occurrence of `term`. If the activation has one already, returns that instead.
    pub fn insert(
        &mut self,
        terms: &Terms,
        term: Term,
        activation: Activation,
        value: T,
    ) -> Option<&mut T> {
        let place = self.place(terms, term);
        let list = &mut self.stored[place].1;
        if self.occurrences.cells.get(*list as usize).is_some_and(|cell| cell.0 == activation) {
            return Some(&mut self.occurrences.cells[*list as usize].1);
        }
        self.occurrences.push(list, activation, value);
        None
    }

    /// Adds an occurrence of `term`, whatever others it has.
    pub fn push(&mut self, terms: &Terms, term: Term, activation: Activation, value: T) {
        let place = self.place(terms, term);
        self.occurrences.push(&mut self.stored[place].1, activation, value);
    }

    fn place(&mut self, terms: &Terms, term: Term) -> usize {
        terms.spend(35);
        *self.places.entry(term).or_insert_with(|| {
            terms.spend(60);
            let (symbol, print) = match term.is_variable() {
                true => (0, Fingerprint::default()),
                false => (terms.symbol(term), Fingerprint::of(terms, terms.arguments(term))),
            };
            if symbol as usize >= self.buckets.len() {
                self.buckets.resize(terms.operators.len(), Bucket::default());
            }
            let (bucket, place) = (&mut self.buckets[symbol as usize], self.stored.len() as u32);
            bucket.prints.push(print);
            bucket.places.push(place);
            self.stored.push((term, END));
            place
        }) as usize
    }

    /// Replaces `out` by the places of all stored terms that are in `relation` to `query`, and of a few more. An
    /// equation is tried both ways round.
    pub fn candidates(&self, terms: &Terms, query: Term, relation: Relation, out: &mut Vec<u32>) {
        out.clear();
        terms.spend(15);
        if query.is_variable() {
            terms.spend(self.stored.len() as u64);
            return out.extend(0..self.stored.len() as u32);
        }
        if relation == Relation::Unifiable {
            out.extend(&self.buckets[0].places);
        }
        let bucket = self.buckets.get(terms.symbol(query) as usize);
        let Some(bucket) = bucket.filter(|it| !it.places.is_empty()) else { return };
        terms.spend(3 * bucket.places.len() as u64 / 2);
        let print = Fingerprint::of(terms, terms.arguments(query));
        let stored = bucket.prints.iter().zip(&bucket.places);
        if let Some([left, right]) = terms.sides(query) {
            let swapped = Fingerprint::of(terms, &[right, left]);
            let admitted = |it| print.admits(it, relation) || swapped.admits(it, relation);
            out.extend(stored.filter(|it| admitted(it.0)).map(|it| it.1));
        } else if relation == Relation::Unifiable {
            out.extend(stored.filter(|it| print.admits(it.0, Relation::Unifiable)).map(|it| it.1));
        } else {
            out.extend(stored.filter(|it| print.admits(it.0, Relation::Instance)).map(|it| it.1));
        }
    }

    /// The term at a place, unless it is known to have no occurrence left.
    #[inline]
    pub fn term(&self, place: u32) -> Option<Term> {
        let (term, list) = self.stored[place as usize];
        (list != END).then_some(term)
    }

    /// Replaces `out` by the occurrences of the term at a place.
    pub fn occurrences(&mut self, place: u32, lasts: &[bool], out: &mut Vec<(Activation, T)>) {
        self.occurrences.collect(&mut self.stored[place as usize].1, lasts, out);
    }
}
