//! The symbols of one attempt.
//!
//! They are numbered in the order in which the attempt meets them, so that nothing depends on earlier attempts.

use premisa_tptp::{Symbol, Symbols};

use crate::terms::Counts;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Individual,
    Boolean,
    Integer,
    Rational,
    Real,
    Declared(Symbol),
}

const BUILT_IN: [(Sort, &str); 5] = [
    (Sort::Individual, "$i"),
    (Sort::Boolean, "$o"),
    (Sort::Integer, "$int"),
    (Sort::Rational, "$rat"),
    (Sort::Real, "$real"),
];

impl Sort {
    pub fn named(symbol: Symbol, symbols: &Symbols) -> Self {
        let built_in = BUILT_IN.iter().find(|(_, name)| *name == symbols.spelling(symbol));
        built_in.map_or(Self::Declared(symbol), |&(sort, _)| sort)
    }

    pub fn spelling(self, symbols: &Symbols) -> &str {
        match self {
            Self::Declared(symbol) => symbols.spelling(symbol),
            _ => BUILT_IN.iter().find(|(sort, _)| *sort == self).map_or("", |(_, name)| name),
        }
    }
}

/// Where a symbol comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// One of the two truth values that atoms are rewritten to.
    Truth,
    /// Equality on a sort. Each sort has its own, so that variables need no sorts.
    Equality(Sort),
    Input(Symbol),
    /// A Skolem function or a subformula's name: this symbol of this premise's clausal form.
    Introduced {
        premise: u32,
        index: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operator {
    pub origin: Origin,
    pub arity: u32,
    /// The sort of the result, which is `Boolean` for a predicate.
    pub sort: Sort,
    /// Its weight in the Knuth-Bendix ordering, at least 1.
    pub weight: u32,
    /// Its place in the precedence. No two symbols share one.
    pub precedence: u64,
    /// What an occurrence adds to a term's counts.
    pub counts: Counts,
    /// How many premises have it.
    pub premises: u32,
}

impl Operator {
    pub fn new(origin: Origin, arity: u32, sort: Sort) -> Self {
        Self {
            origin,
            arity,
            sort,
            weight: 1,
            precedence: 0,
            counts: Counts::default(),
            premises: 0,
        }
    }
}
