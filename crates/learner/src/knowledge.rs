//! What all rankers share: the formulas' outlines, features and order, and the proofs.

use fixedbitset::FixedBitSet;
use premisa_tptp::{Corpus, FormulaId, Head, Operator, Symbol, Term};
use rustc_hash::FxHashSet;

use crate::config::Config;
use crate::encoding::{Wrappers, detect_guards};
use crate::features::{self, hash};
use crate::index::FeatureIndex;
use crate::outline::Outline;
use crate::proofs::Proofs;

/// Encodings and weights are worked out anew once the corpus has grown by this factor, at constant amortised cost.
const REBUILD_GROWTH: f64 = 1.25;

/// Everything known about a corpus. Formulas are those of the corpus, under the same ids.
#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    config: Config,
    seed: u64,
    wrappers: Wrappers,
    guards: FxHashSet<Symbol>,
    outlines: Vec<Outline>,
    features: FeatureIndex,
    symbols: FeatureIndex,
    rankable: FixedBitSet,
    order: Vec<FormulaId>,
    positions: Vec<u32>,
    size_at_rebuild: usize,
    pub(crate) proofs: Proofs,
}

impl Knowledge {
    pub(crate) fn new(config: Config, seed: u64) -> Self {
        Self { config, seed, ..Self::default() }
    }

    /// Takes in the corpus's new formulas. Returns whether features were numbered and weighed anew.
    pub(crate) fn sync(&mut self, corpus: &Corpus) -> bool {
        let count = corpus.formula_count();
        if count == self.formula_count() {
            return false;
        }
        let rebuild = count as f64 >= REBUILD_GROWTH * self.size_at_rebuild as f64;
        if rebuild {
            let proofs = std::mem::take(&mut self.proofs);
            *self = Self {
                proofs,
                size_at_rebuild: count,
                ..Self::new(self.config.clone(), self.seed)
            };
        }
        let new_formulas = (self.formula_count()..count).map(FormulaId::from_index);
        let terms: Vec<Term> = new_formulas.clone().map(|formula| corpus.term(formula)).collect();
        let detect = rebuild && self.config.detect_encodings;
        if detect {
            self.wrappers = Wrappers::detect(&terms);
        }
        let mut outlines: Vec<Outline> =
            terms.iter().map(|&term| Outline::new(term, &self.wrappers)).collect();
        if detect {
            self.guards = detect_guards(&outlines);
        }
        self.rankable.grow(count);
        for (formula, outline) in new_formulas.zip(&mut outlines) {
            outline.keep_guards(|predicate| self.guards.contains(&predicate));
            let says_nothing = matches!(
                corpus.term(formula).head(),
                Head::Operator(Operator::True | Operator::Typing)
            );
            self.rankable.set(formula.index(), !says_nothing);
            if says_nothing {
                *outline = Outline::default();
            }
            self.features.push(formula, features::extract(outline, &self.config.features, hash));
            self.symbols.push(formula, features::symbol_occurrences(outline).into_iter().map(hash));
        }
        self.outlines.append(&mut outlines);
        self.features.weigh_new();
        self.symbols.weigh_new();
        self.proofs.grow(count);
        self.set_order(corpus.library_order());
        rebuild
    }

    /// Formulas that `order` leaves out come last.
    pub(crate) fn set_order(&mut self, mut order: Vec<FormulaId>) {
        let mut placed = FixedBitSet::with_capacity(self.formula_count());
        order.retain(|formula| !placed.put(formula.index()));
        order.extend(placed.zeroes().map(FormulaId::from_index));
        self.positions.resize(order.len(), 0);
        for (position, formula) in order.iter().enumerate() {
            self.positions[formula.index()] = position as u32;
        }
        self.order = order;
    }

    /// The settings.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The seed of all random choices.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The number of formulas.
    pub fn formula_count(&self) -> usize {
        self.outlines.len()
    }

    /// A formula's literals.
    pub fn outline(&self, formula: FormulaId) -> &Outline {
        &self.outlines[formula.index()]
    }

    /// The configured features.
    pub fn features(&self) -> &FeatureIndex {
        &self.features
    }

    /// The bags of symbols, whatever features are configured.
    pub fn symbols(&self) -> &FeatureIndex {
        &self.symbols
    }

    /// A symbol's number in [`Self::symbols`], if an outline has it.
    pub fn symbol_number(&self, symbol: Symbol) -> Option<u32> {
        self.symbols.number(hash(symbol))
    }

    /// All formulas but `$true` and type declarations.
    pub fn rankable(&self) -> &FixedBitSet {
        &self.rankable
    }

    /// All formulas, in library order.
    pub fn order(&self) -> &[FormulaId] {
        &self.order
    }

    /// A formula's place in [`Self::order`].
    pub fn position(&self, formula: FormulaId) -> usize {
        self.positions[formula.index()] as usize
    }

    /// The proofs learned.
    pub fn proofs(&self) -> &Proofs {
        &self.proofs
    }
}
