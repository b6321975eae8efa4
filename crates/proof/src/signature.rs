//! The symbols of one attempt: the theory's, and those that a transform or the prover adds.

use premisa_tptp::{Language, Naming, Symbol, SymbolKind, Symbols};
use rustc_hash::FxHashSet;

/// Added symbols are numbered from here, far above those of any theory.
const FIRST_ADDED: u32 = 1 << 29;

/// Extends a theory's symbol table without changing it.
pub struct Signature<'a> {
    theory: &'a Symbols,
    added: Symbols,
    uninterpreted: FxHashSet<Symbol>,
}

impl<'a> Signature<'a> {
    pub(crate) fn new(theory: &'a Symbols) -> Self {
        Self { theory, added: Symbols::default(), uninterpreted: FxHashSet::default() }
    }

    /// The symbol with this spelling, if there is one.
    pub fn find(&self, spelling: &str) -> Option<Symbol> {
        let added = || Some(Symbol(self.added.find(spelling)?.0 + FIRST_ADDED));
        self.theory.find(spelling).or_else(added)
    }

    /// The symbol with this spelling, which is added if need be.
    pub fn intern(&mut self, spelling: &str) -> Symbol {
        let known = self.theory.find(spelling);
        known.unwrap_or_else(|| Symbol(self.added.intern(spelling).0 + FIRST_ADDED))
    }

    /// A symbol that is none of the theory's: `word`, with as many underscores as that takes.
    pub fn apart_from_theory(&mut self, word: &str) -> Symbol {
        let mut spelling = word.to_owned();
        while self.theory.find(&spelling).is_some() {
            let end = spelling.len() - usize::from(spelling.ends_with(['\'', '"']));
            spelling.insert(end, '_');
        }
        self.intern(&spelling)
    }

    /// Whether the symbol is none of the theory's.
    pub(crate) fn is_added(&self, symbol: Symbol) -> bool {
        symbol.0 >= FIRST_ADDED
    }

    fn table(&self, symbol: Symbol) -> (&Symbols, Symbol) {
        match symbol.0.checked_sub(FIRST_ADDED) {
            Some(number) => (&self.added, Symbol(number)),
            None => (self.theory, symbol),
        }
    }

    /// The symbol as the user or the proof spells it.
    pub fn spelling(&self, symbol: Symbol) -> &str {
        let (table, symbol) = self.table(symbol);
        table.spelling(symbol)
    }

    /// Whether and how the symbol is interpreted.
    pub fn kind(&self, symbol: Symbol) -> SymbolKind {
        let (table, symbol) = self.table(symbol);
        table.kind(symbol)
    }

    /// Sends one of the theory's interpreted symbols as a plain one, in the units that have been rewritten.
    pub fn uninterpret(&mut self, symbol: Symbol) {
        self.uninterpreted.insert(symbol);
    }

    /// Appends the name under which a prover gets the symbol.
    pub(crate) fn write_generated(&self, out: &mut String, symbol: Symbol, language: Language) {
        if self.is_added(symbol) {
            out.push_str(self.spelling(symbol));
        } else if self.uninterpreted.contains(&symbol) {
            Symbols::write_generated(out, symbol);
        } else {
            self.theory.write(out, symbol, language, Naming::Generated);
        }
    }

    /// The theory's symbol that a prover got under the name `word`.
    pub(crate) fn sent_as(&self, word: &str) -> Option<Symbol> {
        self.theory.from_generated(word)
    }
}

/// How a numeral is written. TPTP gives each kind its own sort, so `1` and `1.0` are not known to be the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NumberKind {
    Integer,
    Rational,
    Real,
}

impl NumberKind {
    pub fn of(spelling: &str) -> Self {
        match spelling.chars().find(|it| "/.eE".contains(*it)) {
            None => Self::Integer,
            Some('/') => Self::Rational,
            Some(_) => Self::Real,
        }
    }

    pub fn sort(self) -> &'static str {
        ["$int", "$rat", "$real"][self as usize]
    }
}
