//! Turns an outline into features. A feature is a 64-bit hash of a symbol, a subterm or a walk.

use premisa_tptp::{Head, Symbol, Term};
use serde::{Deserialize, Serialize};

use super::content_names::ContentNames;
use super::outline::{Outline, is_variable};
use crate::util::{hash, number_in_order, sorted_set};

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

/// The settings that decide how formulas are described. They are documented with their keys in `Config`.
#[derive(Clone, Debug, Default)]
pub struct FeatureConfig {
    pub kinds: Vec<FeatureKind>,
    pub detect_encodings: bool,
    pub split_conjunctions: bool,
    pub content_names: bool,
}

impl FeatureConfig {
    /// The features of a formula. `canonical` is its outline without synonyms, if it has any.
    pub fn extract(
        &self,
        formula: Term,
        outline: &Outline,
        canonical: Option<&Outline>,
        names: &ContentNames,
    ) -> Vec<u64> {
        let mut features = extract(outline, &self.kinds, names);
        if let Some(canonical) = canonical.filter(|_| self.kinds.contains(&FeatureKind::Synonyms)) {
            let known = sorted_set(features.clone());
            let more = extract(canonical, &self.kinds, names).into_iter();
            features.extend(more.filter(|feature| known.binary_search(feature).is_err()));
        }
        if self.split_conjunctions {
            features.extend(names.of_conjuncts(formula));
        }
        features
    }
}

/// Every occurrence of a symbol in the literals, and each symbol of the types once.
pub fn symbol_occurrences(outline: &Outline) -> Vec<Symbol> {
    let mut symbols = sorted_set(outline.types().flat_map(Term::symbols));
    symbols.extend(outline.symbols());
    symbols
}

/// The features of an outline. Only those of [`FeatureKind::SymbolBag`] are repeated.
fn extract(outline: &Outline, kinds: &[FeatureKind], names: &ContentNames) -> Vec<u64> {
    let mut extractor = Extractor { names, features: Vec::new(), subterm_hashes: Vec::new() };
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
                    let walk = (FeatureKind::Walks, predicate, literal.polarity);
                    extractor.features.push(hash(walk));
                }
            }
        }
        if wants(FeatureKind::GenericSubterms) {
            outline.types().for_each(|type_term| extractor.add_generic_subterms(type_term));
        }
    }
    let mut features = extractor.features;
    let symbols = symbol_occurrences(outline).into_iter().map(|symbol| names.of(symbol));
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

struct Extractor<'a> {
    names: &'a ContentNames,
    features: Vec<u64>,
    subterm_hashes: Vec<u64>,
}

impl Extractor<'_> {
    fn label(&self, head: Head) -> u64 {
        match head {
            Head::Symbol(symbol) => self.names.of(symbol),
            Head::Variable(_) => 0,
            _ => hash(head),
        }
    }

    fn add_subterms(&mut self, atom: Term) {
        let mut variables = Vec::new();
        let is_small =
            |subterm: &Term| (2..=LARGEST_EXACT_SUBTERM).contains(&subterm.nodes().len());
        for subterm in atom.subterms().filter(is_small) {
            variables.clear();
            let mut feature = hash(FeatureKind::Subterms);
            for node in subterm.nodes() {
                feature = match node.head() {
                    Head::Variable(it) => hash((feature, number_in_order(&mut variables, it))),
                    head => hash((feature, self.label(head), node.size())),
                };
            }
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
            for child in parent.children().filter(|it| !is_variable(*it)) {
                let walk =
                    (FeatureKind::Walks, self.label(parent.head()), self.label(child.head()));
                self.features.push(hash(walk));
            }
        }
    }
}
