//! Perfectly shared terms: equal terms have equal numbers.
//!
//! A term is a header and its arguments in one arena. The header holds what would otherwise take a traversal: the
//! size, the weight, the variables, the counts for clause selection, and what rewriting knows. Atoms are terms too.

use std::cell::Cell;

use crate::signature::{Operator, Origin, Sort};
use crate::table::{Table, hash};

/// A variable, or a place in the arena.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term(pub u32);

const VARIABLE: u32 = 1 << 31;

impl Term {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(HEADER as u32);
    /// Marks an empty place in a table of terms.
    pub const NONE: Self = Self(u32::MAX);

    #[inline]
    pub fn variable(number: u32) -> Self {
        Self(VARIABLE | number)
    }

    #[inline]
    pub fn is_variable(self) -> bool {
        self.0 >= VARIABLE
    }

    /// The number of a variable.
    #[inline]
    pub fn number(self) -> usize {
        (self.0 & !VARIABLE) as usize
    }
}

/// Five sums over a term's occurrences, of 12 bits each, so that one addition updates them all.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts(pub u64);

#[derive(Clone, Copy)]
pub(crate) enum Count {
    Variables,
    /// Symbols that the goal lacks.
    Foreign,
    /// Subterms that the goal lacks, other than variables.
    Novel,
    /// How far down the ranking each symbol first occurs, from 0 to 4.
    Remoteness,
    /// Skolem symbols and names from the premises.
    Introduced,
}

impl Counts {
    /// Sums over more occurrences than this may have overflowed.
    pub const EXACT_SIZE: u32 = 1000;

    #[inline]
    pub const fn with(self, count: Count, value: u32) -> Self {
        Self(self.0 | (value as u64) << (12 * count as u32))
    }

    #[inline]
    pub fn get(self, count: Count) -> u32 {
        (self.0 >> (12 * count as u32)) as u32 & 0xFFF
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

const SYMBOL: usize = 0;
const ARITY: usize = 1;
const VARIABLES: usize = 2;
const SIZE: usize = 3;
const WEIGHT: usize = 4;
const COUNTS: usize = 5;
const NOTE: usize = 7;
const HEADER: usize = 8;
const IS_EQUATION: u32 = 1 << 31;

pub(crate) struct Terms {
    arena: Vec<Term>,
    shared: Table,
    pub operators: Vec<Operator>,
    equalities: Vec<(Sort, u32)>,
    /// While this holds, new terms count as the goal's.
    pub in_goal: bool,
    /// The attempt's counted work. It is here because everything that works has the terms at hand.
    work: Cell<u64>,
}

/// Runs one step of a recursion on a term of this size. Only a large term can be deep enough to need more stack.
#[inline(always)]
pub(crate) fn descend<T>(size: u32, step: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn with_stack<T>(step: impl FnOnce() -> T) -> T {
        stacker::maybe_grow(256 << 10, 4 << 20, step)
    }
    if size > 100 { with_stack(step) } else { step() }
}

impl Terms {
    pub fn new() -> Self {
        let mut terms = Self {
            arena: Vec::with_capacity(1 << 15),
            shared: Table::with_slots(1 << 12),
            operators: vec![Operator::new(Origin::Truth, 0, Sort::Boolean); 2],
            equalities: Vec::new(),
            in_goal: false,
            work: Cell::new(0),
        };
        terms.apply(0, &[]);
        terms.apply(1, &[]);
        terms
    }

    #[inline]
    pub fn spend(&self, work: u64) {
        self.work.set(self.work.get() + work);
    }

    #[inline]
    pub fn work(&self) -> u64 {
        self.work.get()
    }

    /// How many different terms there are.
    pub fn count(&self) -> usize {
        self.shared.count()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.arena[..]) + self.shared.bytes()
    }

    /// The symbol for equality on `sort`.
    pub fn equality(&mut self, sort: Sort) -> u32 {
        if let Some(&(_, symbol)) = self.equalities.iter().find(|(known, _)| *known == sort) {
            return symbol;
        }
        let symbol = self.operators.len() as u32;
        self.operators.push(Operator::new(Origin::Equality(sort), 2, Sort::Boolean));
        self.equalities.push((sort, symbol));
        symbol
    }

    /// `symbol(arguments)`. An equation is the same atom whichever way round it is given.
    #[inline]
    pub fn apply(&mut self, symbol: u32, arguments: &[Term]) -> Term {
        let is_equation = matches!(self.operators[symbol as usize].origin, Origin::Equality(_));
        let swapped;
        let arguments = match *arguments {
            [left, right] if is_equation && left < right => {
                swapped = [right, left];
                &swapped
            }
            _ => arguments,
        };
        self.spend(20);
        let (arena, new) = (&self.arena, self.arena.len() as u32);
        let is_it = |known: u32| {
            let known = &arena[known as usize..];
            known[SYMBOL].0 == symbol && arguments.iter().zip(&known[HEADER..]).all(|(a, b)| a == b)
        };
        let hash = hash(symbol, arguments.iter().map(|argument| argument.0));
        match self.shared.find_or_add(hash, new, is_it) {
            Some(known) => Term(known),
            None => self.create(symbol, arguments, is_equation),
        }
    }

    fn create(&mut self, symbol: u32, arguments: &[Term], is_equation: bool) -> Term {
        self.spend(40);
        let operator = &self.operators[symbol as usize];
        let (mut variables, mut size, mut weight) = (0, 1u32, operator.weight);
        let mut counts = operator.counts.with(Count::Novel, u32::from(!self.in_goal));
        for &argument in arguments {
            variables |= self.variables(argument);
            size = size.saturating_add(self.size(argument));
            weight = weight.saturating_add(self.weight(argument));
            counts = counts.plus(self.counts(argument));
        }
        let arity = arguments.len() as u32 | if is_equation { IS_EQUATION } else { 0 };
        let (low, high) = (counts.0 as u32, (counts.0 >> 32) as u32);
        let term = Term(self.arena.len() as u32);
        self.arena.extend([symbol, arity, variables, size, weight, low, high, 0].map(Term));
        self.arena.extend(arguments.iter().copied());
        term
    }

    #[inline]
    fn field(&self, term: Term, field: usize) -> u32 {
        self.arena[term.0 as usize + field].0
    }

    /// The top symbol of a term that is no variable.
    #[inline]
    pub fn symbol(&self, term: Term) -> u32 {
        self.field(term, SYMBOL)
    }

    #[inline]
    pub fn operator(&self, term: Term) -> &Operator {
        &self.operators[self.symbol(term) as usize]
    }

    #[inline]
    pub fn arity(&self, term: Term) -> usize {
        (self.field(term, ARITY) & !IS_EQUATION) as usize
    }

    #[inline]
    pub fn arguments(&self, term: Term) -> &[Term] {
        &self.arena[term.0 as usize + HEADER..][..self.arity(term)]
    }

    #[inline]
    pub fn argument(&self, term: Term, index: usize) -> Term {
        Term(self.field(term, HEADER + index))
    }

    #[inline]
    pub fn is_equation(&self, atom: Term) -> bool {
        self.field(atom, ARITY) & IS_EQUATION != 0
    }

    /// The sides of an atom that is an equation.
    #[inline]
    pub fn sides(&self, atom: Term) -> Option<[Term; 2]> {
        self.is_equation(atom).then(|| [self.argument(atom, 0), self.argument(atom, 1)])
    }

    /// The term's variables, each as the bit of its number modulo 32.
    #[inline]
    pub fn variables(&self, term: Term) -> u32 {
        if term.is_variable() { 1 << (term.0 % 32) } else { self.field(term, VARIABLES) }
    }

    #[inline]
    pub fn is_ground(&self, term: Term) -> bool {
        self.variables(term) == 0
    }

    /// How many symbols and variables the term has when written out.
    #[inline]
    pub fn size(&self, term: Term) -> u32 {
        if term.is_variable() { 1 } else { self.field(term, SIZE) }
    }

    #[inline]
    pub fn weight(&self, term: Term) -> u32 {
        if term.is_variable() { 1 } else { self.field(term, WEIGHT) }
    }

    #[inline]
    pub fn counts(&self, term: Term) -> Counts {
        if term.is_variable() {
            return Counts::default().with(Count::Variables, 1);
        }
        Counts(u64::from(self.field(term, COUNTS)) | u64::from(self.field(term, COUNTS + 1)) << 32)
    }

    /// A word that the rewriter keeps with each term. It starts as 0.
    #[inline]
    pub fn note(&self, term: Term) -> u32 {
        self.field(term, NOTE)
    }

    #[inline]
    pub fn set_note(&mut self, term: Term, note: u32) {
        self.arena[term.0 as usize + NOTE] = Term(note);
    }

    /// Calls `visit` on each occurrence of a variable, from left to right.
    pub fn each_variable(&self, term: Term, visit: &mut impl FnMut(Term)) {
        self.spend(3);
        if term.is_variable() {
            visit(term);
        } else if !self.is_ground(term) {
            descend(self.size(term), || {
                self.arguments(term).iter().for_each(|&it| self.each_variable(it, visit));
            });
        }
    }

    /// Whether `part` is `term` or occurs in it.
    pub fn contains(&self, term: Term, part: Term) -> bool {
        self.spend(3);
        term == part
            || self.size(term) > self.size(part)
                && self.variables(part) & !self.variables(term) == 0
                && descend(self.size(term), || {
                    self.arguments(term).iter().any(|&it| self.contains(it, part))
                })
    }

    /// `term` with `to` for each occurrence of `from`.
    pub fn replace(&mut self, term: Term, from: Term, to: Term) -> Term {
        if term == from {
            return to;
        }
        if self.size(term) <= self.size(from) {
            return term;
        }
        descend(self.size(term), || {
            self.map_arguments(term, |terms, argument| terms.replace(argument, from, to))
        })
    }

    /// `term` with the image of each argument in its place.
    #[inline(always)]
    pub fn map_arguments(
        &mut self,
        term: Term,
        mut image: impl FnMut(&mut Self, Term) -> Term,
    ) -> Term {
        let (mut few, mut many) = ([Term::NONE; 8], Vec::new());
        let images = match self.arity(term) {
            arity @ ..=8 => &mut few[..arity],
            arity => {
                many.resize(arity, Term::NONE);
                &mut many[..]
            }
        };
        let mut changed = false;
        for (index, place) in images.iter_mut().enumerate() {
            let argument = self.argument(term, index);
            *place = image(self, argument);
            changed |= *place != argument;
        }
        self.spend(6 * images.len() as u64);
        if changed { self.apply(self.symbol(term), images) } else { term }
    }
}
