//! What all rankers share: the formulas' outlines, features and order, and the proofs and countermodels found so far.

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use premisa_tptp::{FormulaId, Head, Operator, ProblemId, Role, Symbol, Term, Theory};
use rustc_hash::FxHashSet;

use super::index::FeatureIndex;
use super::proofs::{ProofChoice, Proofs};
use crate::countermodel::index::Countermodels;
use crate::countermodel::interpretation::Countermodel;
use crate::formula::content_names::ContentNames;
use crate::formula::definitions::Definitions;
use crate::formula::encoding::{detect_guards, detect_wrappers};
use crate::formula::features::{FeatureConfig, symbol_occurrences};
use crate::formula::outline::{Literal, Outline};
use crate::formula::synonyms::Synonyms;
use crate::formula::wrappers::{TagEraser, Wrappers};
use crate::util::{hash, sorted_set};

/// Encodings and weights are computed anew once the theory has grown by this factor, at constant amortised cost.
const REBUILD_GROWTH: f64 = 1.25;
/// The library's order is inferred anew once the problems have grown by this factor. Until then formulas are appended.
const REORDER_GROWTH: f64 = 1.001;

/// Everything known about a theory, whose formula ids it shares. A clone shares the large parts with the original.
#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    config: FeatureConfig,
    wrappers: Wrappers,
    guards: FxHashSet<Symbol>,
    synonyms: Arc<Synonyms>,
    names: Arc<ContentNames>,
    outlines: Arc<Vec<Outline>>,
    /// Set only for the formulas that contain a synonym.
    canonical_outlines: Arc<Vec<Option<Outline>>>,
    features: Arc<FeatureIndex>,
    symbols: Arc<FeatureIndex>,
    /// Built on first use, since only some runs unfold definitions.
    definitions: OnceLock<Arc<Definitions>>,
    rankable: FixedBitSet,
    assumed: FixedBitSet,
    renamings: FixedBitSet,
    order: Vec<FormulaId>,
    positions: Vec<u32>,
    proofs: Arc<Proofs>,
    countermodels: Arc<Countermodels>,
    units_read: usize,
    size_at_rebuild: usize,
    problems_at_reorder: usize,
}

/// Reading what is known.
impl Knowledge {
    /// The number of formulas.
    pub fn formula_count(&self) -> usize {
        self.outlines.len()
    }

    pub(crate) fn outline(&self, formula: FormulaId) -> &Outline {
        &self.outlines[formula.index()]
    }

    /// A formula's outline, with each synonym replaced by the older symbol that it renames.
    pub(crate) fn canonical_outline(&self, formula: FormulaId) -> &Outline {
        self.canonical_outlines[formula.index()].as_ref().unwrap_or_else(|| self.outline(formula))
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

    /// The numbers of the symbols in some literals, ascending and distinct.
    pub(crate) fn symbols_in<'a>(&self, literals: impl Iterator<Item = Literal<'a>>) -> Vec<u32> {
        let symbols = literals.flat_map(|literal| literal.atom.symbols());
        sorted_set(symbols.filter_map(|symbol| self.symbol_number(symbol)))
    }

    /// The number of formulas that contain a symbol.
    pub(crate) fn frequency(&self, symbol: Symbol) -> usize {
        self.symbol_number(symbol).map_or(0, |number| self.symbols.formulas(number).len())
    }

    /// All formulas but `$true` and type declarations.
    pub fn rankable(&self) -> &FixedBitSet {
        &self.rankable
    }

    /// Whether the formula is a hypothesis or a negated conjecture: part of a goal that is assumed, not claimed.
    pub fn is_assumed(&self, formula: FormulaId) -> bool {
        self.assumed.contains(formula.index())
    }

    /// Whether the formula defines a symbol as a synonym of an older one.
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

    /// The proofs learned.
    pub fn proofs(&self) -> &Proofs {
        &self.proofs
    }

    /// The countermodels learned.
    pub fn countermodels(&self) -> &Countermodels {
        &self.countermodels
    }

    /// Whether the theory encodes types by pairing each term with its type, as in `s(num, X)`.
    pub fn has_tags(&self) -> bool {
        self.wrappers.tag.is_some()
    }

    /// What erases those tags.
    pub fn tag_eraser(&self) -> TagEraser {
        TagEraser(self.wrappers.clone())
    }

    /// Up to `top` allowed premises that define the symbols of `goal`, then the symbols in those definitions, and so
    /// on. Within one round, the definitions of rare symbols come first.
    pub fn unfolding(
        &self,
        theory: &Theory,
        goal: impl IntoIterator<Item = FormulaId>,
        allowed: &FixedBitSet,
        top: usize,
    ) -> Vec<FormulaId> {
        let read_all = || self.read_definitions(theory, Arc::default(), &self.order);
        let definitions = self.definitions.get_or_init(read_all);
        definitions
            .unfold(theory, goal.into_iter().collect(), allowed, top, |it| self.frequency(it))
    }

    fn read_definitions(
        &self,
        theory: &Theory,
        mut known: Arc<Definitions>,
        formulas: &[FormulaId],
    ) -> Arc<Definitions> {
        Arc::make_mut(&mut known).read(theory, formulas, &self.wrappers, |it| self.frequency(it));
        known
    }
}

/// Taking in formulas, proofs and countermodels.
impl Knowledge {
    pub(crate) fn new(config: FeatureConfig) -> Self {
        Self { config, ..Self::default() }
    }

    /// Returns whether the proof changed what is known.
    pub(crate) fn add_proof(
        &mut self,
        goal: FormulaId,
        premises: &[FormulaId],
        choice: ProofChoice,
    ) -> bool {
        let is_rankable = |premise: &FormulaId| self.rankable.contains(premise.index());
        let premises = sorted_set(premises.iter().copied().filter(is_rankable));
        !premises.contains(&goal) && Arc::make_mut(&mut self.proofs).add(goal, premises, choice)
    }

    pub(crate) fn remove_proofs(&mut self, goal: FormulaId) -> bool {
        Arc::make_mut(&mut self.proofs).remove(goal)
    }

    pub(crate) fn add_countermodel(&mut self, theory: &Theory, model: &Countermodel) -> bool {
        Arc::make_mut(&mut self.countermodels).add(theory, model)
    }

    /// Takes in the theory's new formulas. Returns whether features were numbered and weighed anew.
    pub(crate) fn sync(&mut self, theory: &Theory) -> bool {
        self.read_roles(theory);
        let count = theory.formula_count();
        if count == self.formula_count() {
            return false;
        }
        let rebuild = count as f64 >= REBUILD_GROWTH * self.size_at_rebuild as f64;
        if rebuild {
            *self = Self {
                proofs: std::mem::take(&mut self.proofs),
                countermodels: std::mem::take(&mut self.countermodels),
                assumed: std::mem::take(&mut self.assumed),
                units_read: self.units_read,
                size_at_rebuild: count,
                ..Self::new(self.config.clone())
            };
        }
        let new = self.formula_count()..count;
        let terms: Vec<Term> = new.map(|it| theory.term(FormulaId::from_index(it))).collect();
        let outlines = self.make_outlines(&terms, rebuild && self.config.detect_encodings);
        let new_in_order = self.place_new(theory);
        if self.config.content_names {
            Arc::make_mut(&mut self.names).read(new_in_order.iter().map(|&it| theory.term(it)));
        }
        self.renamings.grow(count);
        for formula in new_in_order.iter().filter(|_| self.config.detect_encodings) {
            let outline = &outlines[formula.index() - self.outlines.len()];
            self.renamings.set(formula.index(), Arc::make_mut(&mut self.synonyms).read(outline));
        }
        self.rankable.grow(count);
        Arc::make_mut(&mut self.outlines).reserve(terms.len());
        Arc::make_mut(&mut self.canonical_outlines).reserve(terms.len());
        terms.into_iter().zip(outlines).for_each(|(term, outline)| self.add_formula(term, outline));
        self.finish();
        if let Some(known) = self.definitions.take() {
            self.definitions = self.read_definitions(theory, known, &new_in_order).into();
        }
        rebuild
    }

    fn read_roles(&mut self, theory: &Theory) {
        for unit in theory.units().skip(self.units_read).map(|unit| theory.unit(unit)) {
            if matches!(unit.role, Role::NegatedConjecture | Role::Hypothesis) {
                self.assumed.grow_and_insert(unit.formula.index());
            } else if unit.role.is_conjecture() && self.is_assumed(unit.formula) {
                // A query may ask for what an earlier one assumed.
                self.assumed.remove(unit.formula.index());
            }
        }
        self.units_read = theory.units().len();
    }

    fn make_outlines(&mut self, terms: &[Term], detect_encodings: bool) -> Vec<Outline> {
        if detect_encodings {
            self.wrappers = detect_wrappers(terms);
        }
        let mut outlines: Vec<_> =
            terms.iter().map(|&it| Outline::new(it, &self.wrappers)).collect();
        if detect_encodings {
            self.guards = detect_guards(&outlines);
        }
        outlines.iter_mut().for_each(|outline| outline.keep_guards(|it| self.guards.contains(&it)));
        outlines
    }

    /// Gives the theory's new formulas their places in the library, and returns them in that order.
    fn place_new(&mut self, theory: &Theory) -> Vec<FormulaId> {
        let (first_new, problems) = (self.order.len(), theory.problems().len());
        // What is asked of a library, or added to it, simply follows it.
        let follows_library = first_new > 0
            && problems.checked_sub(1).is_none_or(|last| {
                let last = ProblemId(last as u32);
                theory.claim(last).is_none() && theory.shared_units(last) > 0
            });
        if follows_library || (problems as f64) < REORDER_GROWTH * self.problems_at_reorder as f64 {
            self.append_places(theory.formula_count());
            return self.order[first_new..].to_vec();
        }
        self.problems_at_reorder = problems;
        self.order = theory.library_order();
        self.positions.resize(self.order.len(), 0);
        for (position, formula) in (0..).zip(&self.order) {
            self.positions[formula.index()] = position;
        }
        self.order.iter().copied().filter(|it| it.index() >= first_new).collect()
    }

    fn append_places(&mut self, count: usize) {
        self.order.extend((self.order.len()..count).map(FormulaId::from_index));
        self.positions.extend(self.positions.len() as u32..count as u32);
    }

    fn add_formula(&mut self, term: Term, outline: Outline) {
        if matches!(term.head(), Head::Operator(Operator::True | Operator::Typing)) {
            return self.push(Outline::default(), None, []);
        }
        let formula = FormulaId::from_index(self.formula_count());
        self.rankable.insert(formula.index());
        let canonical = self.synonyms.remove_from(&outline).filter(|_| !self.is_renaming(formula));
        let features = self.config.extract(term, &outline, canonical.as_ref(), &self.names);
        self.push(outline, canonical, features);
    }

    fn push(
        &mut self,
        outline: Outline,
        canonical: Option<Outline>,
        features: impl IntoIterator<Item = u64>,
    ) {
        Arc::make_mut(&mut self.features).push(features);
        Arc::make_mut(&mut self.symbols).push(symbol_occurrences(&outline).into_iter().map(hash));
        Arc::make_mut(&mut self.outlines).push(outline);
        Arc::make_mut(&mut self.canonical_outlines).push(canonical);
    }

    fn finish(&mut self) {
        Arc::make_mut(&mut self.features).weigh_new();
        Arc::make_mut(&mut self.symbols).weigh_new();
        Arc::make_mut(&mut self.proofs).grow(self.outlines.len());
    }

    /// A cheap copy that knows the formulas, but no proof and no countermodel.
    pub(crate) fn without_proofs(&self) -> Self {
        let mut proofs = Proofs::default();
        proofs.grow(self.formula_count());
        Self { proofs: proofs.into(), countermodels: Arc::default(), ..self.clone() }
    }

    /// The library of just these formulas, numbered in this order and weighed anew. It has no theory to sync with.
    pub(crate) fn sublibrary(&self, formulas: &[FormulaId]) -> Self {
        let restrict = |set: &FixedBitSet| {
            let mut part = FixedBitSet::with_capacity(formulas.len());
            part.extend((0..formulas.len()).filter(|&at| set.contains(formulas[at].index())));
            part
        };
        let mut part = Self {
            rankable: restrict(&self.rankable),
            assumed: restrict(&self.assumed),
            renamings: restrict(&self.renamings),
            ..Self::new(self.config.clone())
        };
        for &formula in formulas {
            let canonical = self.canonical_outlines[formula.index()].clone();
            let features = self.features.features(formula).iter().map(hash);
            part.push(self.outline(formula).clone(), canonical, features);
        }
        part.append_places(formulas.len());
        part.finish();
        part
    }
}
