//! A sparse formula-by-feature matrix that can be read by row and by column, with IDF weights.

use premisa_tptp::FormulaId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The features of every formula, and the formulas of every feature. Features are numbered densely.
#[derive(Clone, Debug, Default)]
pub struct FeatureIndex {
    numbers: FxHashMap<u64, u32>,
    row_ends: Vec<usize>,
    features: Vec<u32>,
    counts: Vec<u16>,
    /// Most features are in very few formulas.
    formulas: Vec<SmallVec<[FormulaId; 4]>>,
    weights: Vec<f32>,
    squared_norms: Vec<f32>,
}

impl FeatureIndex {
    /// Adds the next formula. Call [`Self::weigh_new`] after the last one.
    pub(crate) fn push(&mut self, keys: impl IntoIterator<Item = u64>) {
        let formula = FormulaId::from_index(self.row_ends.len());
        let mut row: Vec<u32> = keys
            .into_iter()
            .map(|key| {
                let next = self.numbers.len() as u32;
                *self.numbers.entry(key).or_insert(next)
            })
            .collect();
        row.sort_unstable();
        self.formulas.resize(self.numbers.len(), SmallVec::new());
        for repeats in row.chunk_by(u32::eq) {
            self.features.push(repeats[0]);
            self.counts.push(repeats.len().try_into().unwrap_or(u16::MAX));
            self.formulas[repeats[0] as usize].push(formula);
        }
        self.row_ends.push(self.features.len());
    }

    /// Weighs the features and formulas that are new. Older weights stay, so that models built on them stay valid.
    pub(crate) fn weigh_new(&mut self) {
        // One more than the number of formulas, so that a feature of every formula still counts a little.
        let total = (self.row_ends.len() + 1) as f32;
        self.weights.extend(
            self.formulas[self.weights.len()..]
                .iter()
                .map(|column| (total / column.len() as f32).ln()),
        );
        for row in self.squared_norms.len()..self.row_ends.len() {
            let squares =
                self.features[self.row(row)].iter().map(|&feature| self.weight(feature).powi(2));
            self.squared_norms.push(squares.sum());
        }
    }

    fn row(&self, row: usize) -> std::ops::Range<usize> {
        row.checked_sub(1).map_or(0, |previous| self.row_ends[previous])..self.row_ends[row]
    }

    /// The number of different features.
    pub fn feature_count(&self) -> usize {
        self.formulas.len()
    }

    /// The number of the feature with this key, if any formula has it.
    pub(crate) fn number(&self, key: u64) -> Option<u32> {
        self.numbers.get(&key).copied()
    }

    /// A formula's features, in ascending order.
    pub fn features(&self, formula: FormulaId) -> &[u32] {
        &self.features[self.row(formula.index())]
    }

    /// How often each of [`Self::features`] occurs in the formula.
    pub fn counts(&self, formula: FormulaId) -> &[u16] {
        &self.counts[self.row(formula.index())]
    }

    /// The features of several formulas together, in ascending order, with their counts.
    pub fn bag(&self, formulas: &[FormulaId]) -> Vec<(u32, u16)> {
        let row = |&formula| {
            std::iter::zip(self.features(formula).to_vec(), self.counts(formula).to_vec())
        };
        let mut bag: Vec<(u32, u16)> = formulas.iter().flat_map(row).collect();
        bag.sort_unstable_by_key(|&(feature, count)| (feature, std::cmp::Reverse(count)));
        bag.dedup_by_key(|&mut (feature, _)| feature);
        bag
    }

    /// The formulas that have a feature, in ascending order.
    pub fn formulas(&self, feature: u32) -> &[FormulaId] {
        &self.formulas[feature as usize]
    }

    /// A feature's inverse document frequency, ln((N + 1) / df).
    pub fn weight(&self, feature: u32) -> f32 {
        self.weights[feature as usize]
    }

    /// For each formula, the sum of the squared weights of its features.
    pub fn squared_norms(&self) -> &[f32] {
        &self.squared_norms
    }

    /// For each formula, the sum of the values of those given features that it has.
    pub fn overlaps(&self, values: impl IntoIterator<Item = (u32, f32)>) -> Vec<f32> {
        let mut sums = vec![0.0; self.row_ends.len()];
        for (feature, value) in values {
            for formula in self.formulas(feature) {
                sums[formula.index()] += value;
            }
        }
        sums
    }
}
