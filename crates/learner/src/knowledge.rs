//! What all rankers share: the formulas' outlines, features and order, and the proofs.

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use premisa_tptp::{FormulaId, Head, Operator, Role, Symbol, Term, Theory};
use rustc_hash::FxHashSet;

use crate::config::Config;
use crate::definitions::Definitions;
use crate::encoding::{Wrappers, detect_guards};
use crate::features::{self, FeatureKind, hash};
use crate::index::FeatureIndex;
use crate::model::Countermodels;
use crate::normaliser::Names;
use crate::outline::Outline;
use crate::proofs::Proofs;
use crate::reranker::retraining::Fitted;
use crate::synonyms::Synonyms;

/// Encodings and weights are worked out anew once the theory has grown by this factor, at constant amortised cost.
const REBUILD_GROWTH: f64 = 1.25;
/// The library's order is inferred anew once the problems have grown by this factor. Until then formulas are appended.
const REORDER_GROWTH: f64 = 1.001;

/// Everything known about a theory. Formulas are those of the theory, under the same ids.
#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    config: Config,
    seed: u64,
    wrappers: Wrappers,
    guards: FxHashSet<Symbol>,
    // Snapshots share the bulky parts.
    outlines: Arc<Vec<Outline>>,
    /// Without synonyms, for the formulas that have any.
    plain_outlines: Arc<Vec<Option<Outline>>>,
    synonyms: Arc<Synonyms>,
    features: Arc<FeatureIndex>,
    symbols: Arc<FeatureIndex>,
    names: Arc<Names>,
    /// Only some runs unfold.
    definitions: OnceLock<Arc<Definitions>>,
    rankable: FixedBitSet,
    assumed: FixedBitSet,
    renamings: FixedBitSet,
    units_read: usize,
    order: Vec<FormulaId>,
    positions: Vec<u32>,
    size_at_rebuild: usize,
    problems_at_reorder: usize,
    pub(crate) proofs: Proofs,
    pub(crate) countermodels: Countermodels,
    pub(crate) adaptation: Fitted,
}

impl Knowledge {
    pub(crate) fn new(config: Config, seed: u64) -> Self {
        Self { config, seed, ..Self::default() }
    }

    /// Takes in the theory's new formulas. Returns whether features were numbered and weighed anew.
    pub(crate) fn sync(&mut self, theory: &Theory) -> bool {
        for unit in theory.units().skip(self.units_read).map(|unit| theory.unit(unit)) {
            if matches!(unit.role, Role::NegatedConjecture | Role::Hypothesis) {
                self.assumed.grow_and_insert(unit.formula.index());
            } else if unit.role.is_conjecture() && self.is_assumed(unit.formula) {
                // A query may ask for what an earlier one assumed.
                self.assumed.remove(unit.formula.index());
            }
        }
        self.units_read = theory.units().len();
        let count = theory.formula_count();
        if count == self.formula_count() {
            return false;
        }
        let rebuild = count as f64 >= REBUILD_GROWTH * self.size_at_rebuild as f64;
        if rebuild {
            *self = Self {
                proofs: std::mem::take(&mut self.proofs),
                countermodels: std::mem::take(&mut self.countermodels),
                adaptation: std::mem::take(&mut self.adaptation),
                assumed: std::mem::take(&mut self.assumed),
                units_read: self.units_read,
                size_at_rebuild: count,
                ..Self::new(self.config.clone(), self.seed)
            };
        }
        let new_formulas = (self.formula_count()..count).map(FormulaId::from_index);
        let terms: Vec<Term> = new_formulas.clone().map(|formula| theory.term(formula)).collect();
        let detect = rebuild && self.config.detect_encodings;
        if detect {
            self.wrappers = Wrappers::detect(&terms);
        }
        let mut outlines: Vec<Outline> =
            terms.iter().map(|&term| Outline::new(term, &self.wrappers)).collect();
        if detect {
            self.guards = detect_guards(&outlines);
        }
        let first_new = self.formula_count();
        let new_in_order = self.place_new(theory);
        if self.config.content_names {
            Arc::make_mut(&mut self.names)
                .read(new_in_order.iter().map(|&formula| theory.term(formula)));
        }
        self.renamings.grow(count);
        let synonyms = Arc::make_mut(&mut self.synonyms);
        for at in new_in_order.iter().map(|formula| formula.index() - first_new) {
            outlines[at].keep_guards(|predicate| self.guards.contains(&predicate));
            self.renamings
                .set(first_new + at, self.config.detect_encodings && synonyms.read(&outlines[at]));
        }
        self.rankable.grow(count);
        Arc::make_mut(&mut self.outlines).reserve(outlines.len());
        Arc::make_mut(&mut self.plain_outlines).reserve(outlines.len());
        for (formula, outline) in new_formulas.zip(&mut outlines) {
            let says_nothing = matches!(
                theory.term(formula).head(),
                Head::Operator(Operator::True | Operator::Typing)
            );
            self.rankable.set(formula.index(), !says_nothing);
            if says_nothing {
                *outline = Outline::default();
            }
            let plain = self.synonyms.remove_from(outline).filter(|_| !self.is_renaming(formula));
            let mut features = self.extract_features(outline, plain.as_ref());
            if self.config.split_conjunctions && !says_nothing {
                features.extend(self.names.of_conjuncts(theory.term(formula)));
            }
            self.push(std::mem::take(outline), plain, features);
        }
        self.finish();
        if let Some(known) = self.definitions.take() {
            self.definitions = self.read_definitions(theory, known, &new_in_order).into();
        }
        rebuild
    }

    /// Gives the theory's new formulas their places in the library, and returns them in that order.
    fn place_new(&mut self, theory: &Theory) -> Vec<FormulaId> {
        let (first_new, problems) = (self.order.len(), theory.problems().len());
        if problems as f64 >= REORDER_GROWTH * self.problems_at_reorder as f64 {
            self.problems_at_reorder = problems;
            self.place_all(theory.library_order());
            return self.order.iter().copied().filter(|it| it.index() >= first_new).collect();
        }
        self.append_places(theory.formula_count());
        self.order[first_new..].to_vec()
    }

    fn append_places(&mut self, count: usize) {
        self.order.extend((self.order.len()..count).map(FormulaId::from_index));
        self.positions.extend(self.positions.len() as u32..count as u32);
    }

    /// Adds the definitions among some formulas.
    fn read_definitions(
        &self,
        theory: &Theory,
        mut known: Arc<Definitions>,
        formulas: &[FormulaId],
    ) -> Arc<Definitions> {
        let definitions = Arc::make_mut(&mut known);
        for &formula in formulas {
            definitions
                .read(formula, theory.term(formula), &self.wrappers, |it| self.frequency(it));
        }
        known
    }

    pub(crate) fn definitions(&self, theory: &Theory) -> &Definitions {
        self.definitions.get_or_init(|| self.read_definitions(theory, Arc::default(), &self.order))
    }

    /// In how many formulas a symbol is.
    pub(crate) fn frequency(&self, symbol: Symbol) -> usize {
        self.symbol_number(symbol).map_or(0, |number| self.symbols.formulas(number).len())
    }

    pub(crate) fn wrappers(&self) -> &Wrappers {
        &self.wrappers
    }

    fn extract_features(&self, outline: &Outline, plain: Option<&Outline>) -> Vec<u64> {
        let extract = |outline| {
            features::extract(outline, &self.config.features, |symbol| self.names.of(symbol))
        };
        let mut features = extract(outline);
        if let Some(plain) = plain.filter(|_| self.config.features.contains(&FeatureKind::Synonyms))
        {
            let mut known = features.clone();
            known.sort_unstable();
            features.extend(
                extract(plain).into_iter().filter(|feature| known.binary_search(feature).is_err()),
            );
        }
        features
    }

    fn push(
        &mut self,
        outline: Outline,
        plain: Option<Outline>,
        features: impl IntoIterator<Item = u64>,
    ) {
        let formula = FormulaId::from_index(self.formula_count());
        let symbols = features::symbol_occurrences(&outline).into_iter().map(hash);
        Arc::make_mut(&mut self.features).push(formula, features);
        Arc::make_mut(&mut self.symbols).push(formula, symbols);
        Arc::make_mut(&mut self.outlines).push(outline);
        Arc::make_mut(&mut self.plain_outlines).push(plain);
    }

    fn finish(&mut self) {
        Arc::make_mut(&mut self.features).weigh_new();
        Arc::make_mut(&mut self.symbols).weigh_new();
        self.proofs.grow(self.formula_count());
    }

    /// A cheap copy that knows the formulas, and nothing that was learned.
    pub(crate) fn without_proofs(&self) -> Self {
        let mut copy = Self {
            config: self.config.clone(),
            wrappers: self.wrappers.clone(),
            guards: self.guards.clone(),
            outlines: self.outlines.clone(),
            plain_outlines: self.plain_outlines.clone(),
            synonyms: self.synonyms.clone(),
            features: self.features.clone(),
            symbols: self.symbols.clone(),
            names: self.names.clone(),
            definitions: self.definitions.clone(),
            rankable: self.rankable.clone(),
            assumed: self.assumed.clone(),
            renamings: self.renamings.clone(),
            order: self.order.clone(),
            positions: self.positions.clone(),
            proofs: Proofs::default(),
            countermodels: Countermodels::default(),
            adaptation: Fitted::default(),
            ..*self
        };
        copy.proofs.grow(self.formula_count());
        copy
    }

    /// The library of just these formulas, numbered in this order and weighed anew. It has no theory to sync with.
    pub(crate) fn part(&self, formulas: &[FormulaId]) -> Self {
        let mut part = Self::new(self.config.clone(), self.seed);
        part.rankable.grow(formulas.len());
        part.assumed.grow(formulas.len());
        part.renamings.grow(formulas.len());
        for (number, &formula) in formulas.iter().enumerate() {
            part.rankable.set(number, self.rankable.contains(formula.index()));
            part.renamings.set(number, self.is_renaming(formula));
            part.assumed.set(number, self.is_assumed(formula));
            part.push(
                self.outline(formula).clone(),
                self.plain_outlines[formula.index()].clone(),
                self.features.features(formula).iter().map(hash),
            );
        }
        part.append_places(formulas.len());
        part.finish();
        part
    }

    fn place_all(&mut self, order: Vec<FormulaId>) {
        self.positions.resize(order.len(), 0);
        for (position, formula) in order.iter().enumerate() {
            self.positions[formula.index()] = position as u32;
        }
        self.order = order;
    }

    /// The settings.
    pub(crate) fn config(&self) -> &Config {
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
    pub(crate) fn outline(&self, formula: FormulaId) -> &Outline {
        &self.outlines[formula.index()]
    }

    /// A formula's literals, with each symbol that only renames an older one replaced by that.
    pub(crate) fn plain_outline(&self, formula: FormulaId) -> &Outline {
        self.plain_outlines[formula.index()].as_ref().unwrap_or_else(|| self.outline(formula))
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
    pub(crate) fn symbol_number(&self, symbol: Symbol) -> Option<u32> {
        self.symbols.number(hash(symbol))
    }

    /// All formulas but `$true` and type declarations.
    pub fn rankable(&self) -> &FixedBitSet {
        &self.rankable
    }

    /// Whether the formula is a hypothesis or a negated conjecture: part of a goal that is assumed, not claimed.
    pub fn is_assumed(&self, formula: FormulaId) -> bool {
        self.assumed.contains(formula.index())
    }

    /// Whether the formula defines a symbol as a mere new name of an older one.
    pub(crate) fn is_renaming(&self, formula: FormulaId) -> bool {
        self.renamings.contains(formula.index())
    }

    /// All formulas, in library order.
    pub fn order(&self) -> &[FormulaId] {
        &self.order
    }

    /// A formula's place in [`Self::order`].
    pub fn position(&self, formula: FormulaId) -> usize {
        self.positions[formula.index()] as usize
    }

    /// What the models learned say about each formula.
    pub fn countermodels(&self) -> &Countermodels {
        &self.countermodels
    }

    /// The proofs learned.
    pub fn proofs(&self) -> &Proofs {
        &self.proofs
    }
}
