//! Turns an outline into features. A feature is a 64-bit hash of a symbol, a subterm or a walk.

use std::hash::{BuildHasher, Hash};

use premisa_tptp::{Head, Symbol, Term};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::outline::Outline;

/// A larger formula gives only its symbols, which bounds the cost of the other kinds.
const LARGEST_DETAILED_FORMULA: usize = 2000;
/// Larger subterms hardly ever recur with the same variables.
const LARGEST_EXACT_SUBTERM: usize = 32;

/// A kind of feature that describes formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FeatureKind {
    /// The set of symbols.
    Symbols,
    /// The symbols, each with its number of occurrences.
    SymbolBag,
    /// Subterms, with their variables numbered in order: `f(X, X)` and `f(X, Y)` differ.
    Subterms,
    /// Subterms, with all variables alike.
    GenericSubterms,
    /// Each head with the head of each argument, and each predicate with its polarity.
    Walks,
    /// The other kinds once more, with each symbol that only renames an older one replaced by that.
    Synonyms,
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Every occurrence of a symbol in the literals, and each symbol of the types once.
pub(crate) fn symbol_occurrences(outline: &Outline) -> Vec<Symbol> {
    let mut symbols: Vec<Symbol> = outline.types().flat_map(Term::symbols).collect();
    symbols.sort_unstable();
    symbols.dedup();
    symbols.extend(outline.literals().flat_map(|literal| literal.atom.symbols()));
    symbols
}

/// The features of an outline. Only those of [`FeatureKind::SymbolBag`] are repeated.
pub(crate) fn extract(
    outline: &Outline,
    kinds: &[FeatureKind],
    symbol_key: impl Fn(Symbol) -> u64,
) -> Vec<u64> {
    let mut extractor = Extractor { symbol_key, features: Vec::new(), subterm_hashes: Vec::new() };
    let wants = |kind| kinds.contains(&kind);
    let is_detailed = outline.size() <= LARGEST_DETAILED_FORMULA;
    if is_detailed {
        for literal in outline.literals() {
            if wants(FeatureKind::Subterms) {
                extractor.add_subterms(literal.atom);
            }
            if wants(FeatureKind::GenericSubterms) {
                extractor.add_generic_subterms(literal.atom);
            }
            if wants(FeatureKind::Walks) {
                extractor.add_walks(literal.atom);
                if !literal.is_guard {
                    let predicate = extractor.label(literal.atom.head());
                    extractor.features.push(hash((
                        FeatureKind::Walks,
                        predicate,
                        literal.polarity,
                    )));
                }
            }
        }
        if wants(FeatureKind::GenericSubterms) {
            outline.types().for_each(|type_term| extractor.add_generic_subterms(type_term));
        }
    }
    let Extractor { symbol_key, mut features, .. } = extractor;
    let symbols = symbol_occurrences(outline).into_iter().map(&symbol_key);
    if !wants(FeatureKind::SymbolBag) && (wants(FeatureKind::Symbols) || !is_detailed) {
        features.extend(symbols.clone());
    }
    features.sort_unstable();
    features.dedup();
    if wants(FeatureKind::SymbolBag) {
        features.extend(symbols);
    }
    features
}

struct Extractor<Key> {
    symbol_key: Key,
    features: Vec<u64>,
    subterm_hashes: Vec<u64>,
}

impl<Key: Fn(Symbol) -> u64> Extractor<Key> {
    fn label(&self, head: Head) -> u64 {
        match head {
            Head::Symbol(symbol) => (self.symbol_key)(symbol),
            Head::Variable(_) => 0,
            _ => hash(head),
        }
    }

    fn add_subterms(&mut self, atom: Term) {
        let mut variables = Vec::new();
        for subterm in atom
            .subterms()
            .filter(|subterm| (2..=LARGEST_EXACT_SUBTERM).contains(&subterm.nodes().len()))
        {
            variables.clear();
            let feature =
                subterm.nodes().iter().fold(hash(FeatureKind::Subterms), |so_far, node| match node
                    .head()
                {
                    Head::Variable(variable) => {
                        hash((so_far, number_in_order(&mut variables, variable)))
                    }
                    head => hash((so_far, self.label(head), node.size())),
                });
            self.features.push(feature);
        }
    }

    fn add_generic_subterms(&mut self, atom: Term) {
        // Backwards through prefix order, a node finds the hashes of its children on top of the stack.
        self.subterm_hashes.clear();
        for subterm in atom.subterms().rev() {
            let first_child = self.subterm_hashes.len() - subterm.children().count();
            let label = self.label(subterm.head());
            let feature = self
                .subterm_hashes
                .drain(first_child..)
                .fold(label, |so_far, child| hash((1, so_far, child)));
            self.subterm_hashes.push(feature);
            // A symbol applied to variables alone says no more than the symbol.
            if subterm.nodes()[1..].iter().any(|node| !matches!(node.head(), Head::Variable(_))) {
                self.features.push(feature);
            }
        }
    }

    fn add_walks(&mut self, atom: Term) {
        for parent in atom.subterms() {
            for child in
                parent.children().filter(|child| !matches!(child.head(), Head::Variable(_)))
            {
                self.features.push(hash((
                    FeatureKind::Walks,
                    self.label(parent.head()),
                    self.label(child.head()),
                )));
            }
        }
    }
}

/// The position of `item` among those seen so far, which it joins if it is new.
pub(crate) fn number_in_order<Item: PartialEq>(seen: &mut Vec<Item>, item: Item) -> usize {
    seen.iter().position(|known| *known == item).unwrap_or_else(|| {
        seen.push(item);
        seen.len() - 1
    })
}
