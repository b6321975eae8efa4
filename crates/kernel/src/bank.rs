//! Well-sorted first-order terms and formulas, each stored once.
//!
//! Variables are de Bruijn indices, negation is one bit, and the only connectives are `&`, `<=>` and `!`. Constructors
//! sort and flatten conjunctions, orient equations and drop `$true` and `$false`, so formulas that differ only in such
//! ways are one [`Id`]. A constructor gives `None` for what is ill-sorted, and once the work limit is reached.

use std::ops::Not;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

/// A term or a formula. The lowest bit negates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u32);

/// A short list of terms or formulas.
pub type Ids = SmallVec<[Id; 4]>;

impl Id {
    /// The empty conjunction.
    pub const TRUE: Self = Self(0);
    /// The empty disjunction.
    pub const FALSE: Self = Self(1);

    /// Whether this is a negation.
    #[inline]
    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// The negation, or else the formula itself.
    #[inline]
    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    /// The formula without its negation.
    #[inline]
    pub fn positive(self) -> Self {
        Self(self.0 & !1)
    }

    /// A dense number that a formula shares with its negation.
    #[inline]
    pub fn index(self) -> usize {
        (self.0 >> 1) as usize
    }
}

impl Not for Id {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

/// A sort. Each has at least one element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sort(pub u32);

impl Sort {
    /// `$o`, which only formulas have.
    pub const FORMULA: Self = Self(0);
    /// `$i`.
    pub const INDIVIDUAL: Self = Self(1);
}

/// A function or predicate symbol. Numbers are dense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub u32);

/// What a symbol stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// Nothing yet, so it may be defined.
    Free,
    /// Whatever the problem says of it.
    Given,
    /// What TPTP says, as for `$sum`. The kernel knows nothing of that.
    Interpreted,
    /// A numeral, which differs from the others. Numerals of one value are one symbol.
    Numeral,
    /// A distinct object, which differs from the others.
    Object,
    /// This term or formula, whose free variables are the arguments.
    Defined(Id),
    /// Part of a counterexample to this universal formula, if it has one.
    Witness(Id),
}

/// A symbol's sorts and meaning.
#[derive(Clone, Debug)]
pub struct Signature {
    /// The sorts of its arguments.
    pub arguments: SmallVec<[Sort; 4]>,
    /// The sort of its result.
    pub result: Sort,
    /// What it stands for.
    pub meaning: Meaning,
}

/// The root of a term or formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// The variable of the quantifier that is this many quantifiers further out.
    Variable(u32, Sort),
    /// A symbol, whose arguments are the children.
    Apply(Symbol),
    /// An equation.
    Equal,
    /// A conjunction.
    And,
    /// An equivalence.
    Iff,
    /// A universal quantifier for one variable.
    Forall(Sort),
}

/// The store of terms, formulas and symbols.
pub struct Bank {
    nodes: IndexSet<(Head, Ids), FxBuildHasher>,
    /// For each node, its sort and how many enclosing quantifiers it needs.
    traits: Vec<(Sort, u32)>,
    pub(crate) symbols: Vec<Signature>,
    pub(crate) witnesses: FxHashMap<Id, Ids>,
    work: u64,
    /// The work at which operations start to fail.
    pub work_limit: u64,
}

impl Bank {
    pub(crate) fn new(work_limit: u64) -> Self {
        let mut nodes = IndexSet::with_capacity_and_hasher(1024, FxBuildHasher);
        nodes.insert((Head::And, Ids::new()));
        let (traits, witnesses) = (vec![(Sort::FORMULA, 0)], FxHashMap::default());
        Self { nodes, traits, symbols: Vec::new(), witnesses, work: 0, work_limit }
    }

    /// Counts work. `None` if the limit is reached.
    #[inline]
    pub fn spend(&mut self, work: usize) -> Option<()> {
        self.work += work as u64;
        (self.work <= self.work_limit).then_some(())
    }

    /// The work that has been counted.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// A new symbol that means nothing yet.
    pub fn free_symbol(&mut self, arguments: &[Sort], result: Sort) -> Symbol {
        self.add_symbol(arguments, result, Meaning::Free)
    }

    pub(crate) fn add_symbol(&mut self, sorts: &[Sort], result: Sort, meaning: Meaning) -> Symbol {
        self.symbols.push(Signature { arguments: sorts.into(), result, meaning });
        Symbol(self.symbols.len() as u32 - 1)
    }

    /// A symbol's sorts and meaning.
    #[inline]
    pub fn signature(&self, symbol: Symbol) -> &Signature {
        &self.symbols[symbol.0 as usize]
    }

    /// How many numerals and distinct objects have been read.
    pub fn value_count(&self) -> usize {
        let is_value = |it: &&Signature| matches!(it.meaning, Meaning::Numeral | Meaning::Object);
        self.symbols.iter().filter(is_value).count()
    }

    /// The root, below any negation.
    #[inline]
    pub fn head(&self, id: Id) -> Head {
        self.nodes[id.index()].0
    }

    /// The root's children.
    #[inline]
    pub fn children(&self, id: Id) -> &[Id] {
        &self.nodes[id.index()].1
    }

    /// The sort of a term, or [`Sort::FORMULA`].
    #[inline]
    pub fn sort(&self, id: Id) -> Sort {
        self.traits[id.index()].0
    }

    /// One more than the highest free variable, or 0 if there is none.
    #[inline]
    pub fn reach(&self, id: Id) -> u32 {
        self.traits[id.index()].1
    }

    /// Whether two terms are different numerals, or different distinct objects.
    pub fn are_distinct(&self, left: Id, right: Id) -> bool {
        let (Head::Apply(one), Head::Apply(other)) = (self.head(left), self.head(right)) else {
            return false;
        };
        let meanings = (self.signature(one).meaning, self.signature(other).meaning);
        one != other
            && matches!(
                meanings,
                (Meaning::Numeral, Meaning::Numeral) | (Meaning::Object, Meaning::Object)
            )
    }

    /// A variable.
    pub fn variable(&mut self, index: u32, sort: Sort) -> Option<Id> {
        (sort != Sort::FORMULA && index < u32::MAX).then_some(())?;
        self.intern(Head::Variable(index, sort), Ids::new(), sort)
    }

    /// The conjunction of formulas.
    pub fn and(&mut self, operands: impl IntoIterator<Item = Id>) -> Option<Id> {
        self.make(Head::And, operands.into_iter().collect())
    }

    /// The disjunction of formulas.
    pub fn or(&mut self, operands: impl IntoIterator<Item = Id>) -> Option<Id> {
        self.and(operands.into_iter().map(Not::not)).map(Not::not)
    }

    /// An equation.
    pub fn equal(&mut self, left: Id, right: Id) -> Option<Id> {
        self.make(Head::Equal, smallvec![left, right])
    }

    /// A universal formula.
    pub fn forall(&mut self, sort: Sort, body: Id) -> Option<Id> {
        self.make(Head::Forall(sort), smallvec![body])
    }

    /// The normal form of a root over its children.
    pub fn make(&mut self, head: Head, mut children: Ids) -> Option<Id> {
        let sorts = children.iter().map(|&child| self.sort(child));
        let is_term = |id: Id| self.sort(id) != Sort::FORMULA && !id.is_negated();
        match (head, &*children) {
            (Head::Apply(symbol), _) => {
                let Signature { arguments, result, .. } = self.signature(symbol);
                let fits = sorts.eq(arguments.iter().copied());
                (fits && children.iter().all(|&it| is_term(it))).then_some(())?;
                self.intern(head, children, *result)
            }
            (Head::Equal, &[left, right]) => {
                (is_term(left) && is_term(right) && self.sort(left) == self.sort(right))
                    .then_some(())?;
                if left == right || self.are_distinct(left, right) {
                    return Some(Id::TRUE.negated_if(left != right));
                }
                children.sort_unstable();
                self.intern(head, children, Sort::FORMULA)
            }
            _ if sorts.clone().any(|sort| sort != Sort::FORMULA) => None,
            (Head::And, _) => self.conjoin(&children),
            (Head::Iff, &[left, right]) => {
                let (one, other) = (left.positive(), right.positive());
                let equivalence = match (one.min(other), one.max(other)) {
                    _ if one == other => Id::TRUE,
                    (Id::TRUE, rest) => rest,
                    (low, high) => self.intern(head, smallvec![low, high], Sort::FORMULA)?,
                };
                Some(equivalence.negated_if(left.is_negated() != right.is_negated()))
            }
            (Head::Forall(Sort::FORMULA), _) => None,
            (Head::Forall(_), &[body]) if self.reach(body) == 0 => Some(body),
            (Head::Forall(_), [_]) => self.intern(head, children, Sort::FORMULA),
            _ => None,
        }
    }

    fn conjoin(&mut self, operands: &[Id]) -> Option<Id> {
        let mut flat = Ids::new();
        for &operand in operands {
            if self.head(operand) == Head::And && !operand.is_negated() {
                self.spend(self.children(operand).len())?;
                flat.extend_from_slice(self.children(operand));
            } else {
                flat.push(operand);
            }
        }
        flat.sort_unstable();
        flat.dedup();
        match *flat {
            [only] => Some(only),
            [Id::FALSE, ..] => Some(Id::FALSE),
            _ if flat.windows(2).any(|pair| pair[0] == !pair[1]) => Some(Id::FALSE),
            _ => self.intern(Head::And, flat, Sort::FORMULA),
        }
    }

    fn intern(&mut self, head: Head, children: Ids, sort: Sort) -> Option<Id> {
        self.spend(3 + children.len())?;
        (self.nodes.len() < 1 << 30).then_some(())?;
        let inner = children.iter().map(|&child| self.reach(child)).max().unwrap_or(0);
        let (index, is_new) = self.nodes.insert_full((head, children));
        if is_new {
            let reach = match head {
                Head::Variable(index, _) => index + 1,
                Head::Forall(_) => inner - 1,
                _ => inner,
            };
            self.traits.push((sort, reach));
        }
        Some(Id((index as u32) << 1))
    }
}
