//! Symbols, shared by spelling.

use std::borrow::Cow;
use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::formula::Language;
use crate::numeral::Numeral;
use crate::print::Naming;

/// The `$words` that provers read as TPTP defines them. They give others, such as `$answer`, meanings of their own.
#[rustfmt::skip]
const STANDARD_WORDS: [&str; 35] = [
    "$i", "$o", "$tType", "$iType", "$oType", "$int", "$rat", "$real", "$ite", "$let",
    "$less", "$lesseq", "$greater", "$greatereq", "$is_int", "$is_rat", "$to_int", "$to_rat", "$to_real",
    "$uminus", "$sum", "$difference", "$product", "$quotient", "$quotient_e", "$quotient_t", "$quotient_f",
    "$remainder_e", "$remainder_t", "$remainder_f", "$floor", "$ceiling", "$truncate", "$round", "$abs",
];

/// A symbol of a theory. Numbers are dense, in order of first occurrence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Symbol(pub u32);

impl Symbol {
    /// The symbol's number, for indexing.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a symbol's spelling says about its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// An uninterpreted function, predicate or type.
    Plain,
    /// An integer, rational or real.
    Number,
    /// A `"distinct object"`.
    DistinctObject,
    /// A `$word`, or a connective used as a term.
    Defined,
    /// A `$$word`, which has a meaning in some system other than ours.
    System,
}

/// The symbol table. Spellings are canonical: they keep only the quotes that they need.
#[derive(Clone, Default)]
pub struct Symbols(IndexSet<Box<str>, FxBuildHasher>);

impl Symbols {
    /// The symbol with this canonical spelling, which is added if need be.
    pub fn intern(&mut self, spelling: &str) -> Symbol {
        Symbol(intern(&mut self.0, spelling))
    }

    /// The number of symbols.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The symbol as TPTP text.
    pub fn spelling(&self, symbol: Symbol) -> &str {
        &self.0[symbol.index()]
    }

    /// The symbol with this canonical spelling.
    pub fn find(&self, spelling: &str) -> Option<Symbol> {
        self.0.get_index_of(spelling).map(|index| Symbol(index as u32))
    }

    /// Whether and how the symbol is interpreted.
    pub fn kind(&self, symbol: Symbol) -> SymbolKind {
        match self.spelling(symbol).as_bytes()[0] {
            b'a'..=b'z' | b'\'' => SymbolKind::Plain,
            b'0'..=b'9' | b'+' | b'-' => SymbolKind::Number,
            b'"' => SymbolKind::DistinctObject,
            _ if self.spelling(symbol).starts_with("$$") => SymbolKind::System,
            _ => SymbolKind::Defined,
        }
    }

    /// The symbol's value, if it is a numeral that [`Numeral::parse`] takes.
    pub fn numeral(&self, symbol: Symbol) -> Option<Numeral> {
        Numeral::parse(self.spelling(symbol))
    }

    /// Whether a defined symbol means to every prover that reads it what it means in TPTP.
    pub fn is_standard(&self, symbol: Symbol) -> bool {
        let spelling = self.spelling(symbol);
        !spelling.starts_with('$') || STANDARD_WORDS.contains(&spelling)
    }

    /// Appends the symbol's name in a formula of `language`.
    pub fn write(&self, out: &mut String, symbol: Symbol, language: Language, naming: Naming) {
        match (naming, self.kind(symbol)) {
            (Naming::User, _) => out.push_str(self.spelling(symbol)),
            (_, SymbolKind::Number | SymbolKind::Defined)
                if language.is_typed() && self.is_standard(symbol) =>
            {
                // Vampire refuses `+1`.
                out.push_str(self.spelling(symbol).trim_start_matches('+'));
            }
            (_, SymbolKind::DistinctObject) => _ = write!(out, "\"s{}\"", symbol.0),
            _ => Self::write_generated(out, symbol),
        }
    }

    /// Appends the name under which a prover gets the symbol as an uninterpreted one.
    pub fn write_generated(out: &mut String, symbol: Symbol) {
        let _ = write!(out, "s{}", symbol.0);
    }

    /// The symbol behind a word in a prover's output, if it is one that [`crate::Naming::Generated`] prints.
    pub fn from_generated(&self, word: &str) -> Option<Symbol> {
        let number = word.trim_matches('"').strip_prefix('s')?.parse().ok()?;
        ((number as usize) < self.count()).then_some(Symbol(number))
    }
}

pub(crate) fn intern(table: &mut IndexSet<Box<str>, FxBuildHasher>, text: &str) -> u32 {
    table.get_index_of(text).unwrap_or_else(|| table.insert_full(text.into()).0) as u32
}

pub(crate) fn is_lower_word(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// `text` between single quotes, with TPTP's escapes.
pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"))
}

/// A unit's name as TPTP text: in quotes, unless it is a lower-case word or an integer.
pub fn quote_name(name: &str) -> Cow<'_, str> {
    let is_integer = name == "0" || name.starts_with(['1', '2', '3', '4', '5', '6', '7', '8', '9']);
    if is_lower_word(name) || is_integer && name.bytes().all(|byte| byte.is_ascii_digit()) {
        name.into()
    } else {
        quote(name).into()
    }
}

/// The text that a word token stands for, without its quotes and escapes.
pub fn unquote(token: &str) -> Cow<'_, str> {
    let Some(inner) = token.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) else {
        return token.strip_prefix('`').unwrap_or(token).into();
    };
    if !inner.contains('\\') {
        return inner.into();
    }
    let mut characters = inner.chars();
    std::iter::from_fn(|| {
        characters.next().and_then(|next| if next == '\\' { characters.next() } else { Some(next) })
    })
    .collect()
}
