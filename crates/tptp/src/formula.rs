//! Formulas, stored once for each content.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::symbol::{SymbolKind, Symbols};
use crate::term::{Binder, Head, Node, Operator, Term};

/// A formula of a theory. Numbers are dense, in order of first occurrence, and equal formulas share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FormulaId(pub u32);

impl FormulaId {
    /// The formula with this number.
    #[inline]
    pub fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    /// The formula's number, for indexing.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The keyword that a unit starts with, from the least to the most expressive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Language {
    /// Clauses.
    Cnf,
    /// First-order formulas.
    Fof,
    /// Typed clauses.
    Tcf,
    /// Typed first-order formulas: TF0, TF1 and TXF.
    Tff,
    /// Higher-order formulas: TH0 and TH1.
    Thf,
}

impl Language {
    /// The language with this keyword.
    pub fn parse(word: &[u8]) -> Option<Self> {
        [Self::Fof, Self::Cnf, Self::Tff, Self::Thf, Self::Tcf]
            .into_iter()
            .find(|it| it.keyword().as_bytes() == word)
    }

    /// The language as TPTP spells it.
    pub fn keyword(self) -> &'static str {
        ["cnf", "fof", "tcf", "tff", "thf"][self as usize]
    }

    /// Whether the language has types.
    pub fn is_typed(self) -> bool {
        self > Self::Fof
    }
}

/// Identifies a formula across runs and files. It ignores the unit's name, role and annotations, layout, and the
/// spelling of bound variables.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ContentHash(pub [u8; 16]);

impl ContentHash {
    /// The hash of any bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(*blake3::hash(bytes).as_bytes().first_chunk().expect("a digest has 32 bytes"))
    }
}

impl fmt::Debug for ContentHash {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// What a formula asks of a prover, beyond its [`Language`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits {
    /// It has numerals, distinct objects, or defined symbols other than the types `$i`, `$o` and `$tType`.
    pub interpreted: bool,
    /// It is typed, and has numbers or their types.
    pub arithmetic: bool,
    /// It has type variables or declares a type constructor: TF1 or TH1.
    pub polymorphic: bool,
    /// It has formulas as terms, tuples, `$ite` or `$let`: in TFF, that makes it TXF.
    pub extended: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Formula {
    pub language: Language,
    pub nodes: Box<[Node]>,
}

impl Formula {
    pub fn term(&self) -> Term<'_> {
        Term::new(&self.nodes)
    }

    /// Stores keep these hashes, so the encoding must never change.
    pub fn content_hash(&self, symbols: &Symbols) -> ContentHash {
        let mut bytes = Vec::with_capacity(16 * self.nodes.len());
        bytes.push(self.language as u8);
        for node in &self.nodes {
            bytes.extend((node.size() as u32).to_le_bytes());
            match node.head() {
                Head::Symbol(symbol) => {
                    bytes.push(0);
                    bytes.extend(symbols.spelling(symbol).as_bytes());
                    bytes.push(0);
                }
                Head::Variable(level) => bytes.extend([1].into_iter().chain(level.to_le_bytes())),
                Head::Operator(operator) => bytes.extend([2, operator as u8]),
                Head::Binder(binder) => bytes.extend([3, binder as u8]),
            }
        }
        ContentHash::of(&bytes)
    }

    pub fn traits(&self, symbols: &Symbols) -> Traits {
        let typed = self.language.is_typed();
        let is = |term: Term<'_>, spelling: &str| matches!(term.head(), Head::Symbol(symbol) if symbols.spelling(symbol) == spelling);
        let mut traits = Traits::default();
        for term in self.term().subterms() {
            match term.head() {
                Head::Symbol(symbol) => {
                    let (kind, spelling) = (symbols.kind(symbol), symbols.spelling(symbol));
                    traits.interpreted |=
                        kind != SymbolKind::Plain && !matches!(spelling, "$i" | "$o" | "$tType");
                    if typed {
                        traits.arithmetic |= kind == SymbolKind::Number
                            || matches!(spelling, "$int" | "$rat" | "$real");
                        traits.extended |=
                            matches!(spelling, "$ite" | "$let") || term.children().any(is_formula);
                    }
                }
                _ if !typed => {}
                Head::Binder(Binder::ForallType | Binder::ExistsType) => traits.polymorphic = true,
                Head::Operator(Operator::Tuple) => traits.extended = true,
                Head::Operator(Operator::Equal) => {
                    traits.extended |= term.children().any(is_formula)
                }
                Head::Binder(_) | Head::Operator(Operator::Arrow | Operator::Product) => {
                    let argument_types =
                        term.children().count() - usize::from(term.head() != PRODUCT);
                    for argument in term.children().take(argument_types) {
                        traits.polymorphic |= is(argument, "$tType");
                        traits.extended |= is(argument, "$o");
                    }
                }
                _ => {}
            }
        }
        traits
    }
}

const PRODUCT: Head = Head::Operator(Operator::Product);

fn is_formula(term: Term<'_>) -> bool {
    matches!(term.head(), Head::Operator(_) | Head::Binder(_))
}
