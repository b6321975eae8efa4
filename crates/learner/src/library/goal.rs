//! A query to the learner, and the prepared goal in which rankers share their work on it.

use std::cell::OnceCell;

use fixedbitset::FixedBitSet;
use premisa_tptp::FormulaId;

use super::knowledge::Knowledge;
use crate::ranking::{Ranking, best_of};

/// A goal for which premises are wanted.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// The goal's formulas: its conjectures, and any hypotheses.
    pub goal: &'a [FormulaId],
    /// The formulas that may be ranked, by index. The goal itself is among them only if it also occurs earlier.
    pub allowed: &'a FixedBitSet,
    /// Whether to rank as if the goal's formulas had no known proofs.
    pub hide_own_proof: bool,
}

/// The similarity of every formula to a goal, and the most similar proved goals.
pub struct Neighbourhood {
    pub similarities: Vec<f32>,
    pub nearest_proved: Ranking,
}

/// A query as a ranker sees it.
pub struct Goal<'a> {
    pub knowledge: &'a Knowledge,
    pub formulas: &'a [FormulaId],
    /// The goal's entries in [`Knowledge::features`], ascending, with their counts.
    pub features: Vec<(u32, u16)>,
    /// The goal's entries in [`Knowledge::symbols`], ascending, with their counts.
    pub symbols: Vec<(u32, u16)>,
    /// The formulas to rank, by index.
    pub allowed: FixedBitSet,
    /// The goals whose proofs must play no part.
    pub hidden: &'a [FormulaId],
    similarities: OnceCell<Vec<f32>>,
    /// One search for each measure of similarity, which all k-NN rankers with that measure share.
    pub neighbourhoods: [OnceCell<Neighbourhood>; 4],
}

impl<'a> Goal<'a> {
    pub fn new(knowledge: &'a Knowledge, query: Query<'a>) -> Self {
        let mut allowed = knowledge.rankable().clone();
        allowed.intersect_with(query.allowed);
        Self {
            knowledge,
            formulas: query.goal,
            features: knowledge.features().bag(query.goal),
            symbols: knowledge.symbols().bag(query.goal),
            allowed,
            hidden: if query.hide_own_proof { query.goal } else { &[] },
            similarities: OnceCell::new(),
            neighbourhoods: Default::default(),
        }
    }

    /// The premise sets of `formula` that this query may see.
    pub fn proofs_of(&self, formula: FormulaId) -> &'a [Vec<FormulaId>] {
        if self.hidden.contains(&formula) { &[] } else { self.knowledge.proofs().of(formula) }
    }

    /// The premises of all those sets.
    pub fn premises_of(&self, formula: FormulaId) -> impl Iterator<Item = FormulaId> + use<'a> {
        self.proofs_of(formula).iter().flatten().copied()
    }

    /// The first of those sets, or no premises if there is none.
    pub fn first_proof_of(&self, formula: FormulaId) -> &'a [FormulaId] {
        self.proofs_of(formula).first().map_or(&[], Vec::as_slice)
    }

    /// The goals whose proofs this query may see.
    pub fn proved(&self) -> impl Iterator<Item = FormulaId> + Clone {
        self.knowledge.proofs().goals().iter().copied().filter(|it| !self.hidden.contains(it))
    }

    /// Those of them whose proofs use `premise`.
    pub fn users_of(&self, premise: FormulaId) -> impl DoubleEndedIterator<Item = FormulaId> {
        let users = self.knowledge.proofs().users(premise).iter();
        users.copied().filter(|it| !self.hidden.contains(it))
    }

    /// The `count` nearest of them. `similarities` has an entry for every formula.
    pub fn nearest_proved(&self, similarities: &[f32], count: usize) -> Ranking {
        best_of(self.proved().map(|proved| (proved, similarities[proved.index()])), count)
    }

    /// For each formula, the total `weight` of the features that it shares with the goal. A feature that the goal has
    /// c times counts 1 + ln c times.
    pub fn overlaps(&self, weight: impl Fn(u32) -> f32) -> Vec<f32> {
        self.knowledge.features().overlaps(self.weighted(weight))
    }

    fn weighted(&self, weight: impl Fn(u32) -> f32) -> impl Iterator<Item = (u32, f32)> {
        let weigh = move |&(it, count)| (it, weight(it) * (1.0 + f32::from(count).ln()));
        self.features.iter().map(weigh)
    }

    /// For each formula, the cosine between its IDF-weighted features and the goal's, raised by shared countermodels.
    pub fn similarities(&self) -> &[f32] {
        self.similarities.get_or_init(|| {
            let index = self.knowledge.features();
            let squared_norm: f32 = self.weighted(|it| index.weight(it)).map(|(_, w)| w * w).sum();
            let mut products = self.overlaps(|feature| index.weight(feature).powi(2));
            for (product, other) in products.iter_mut().zip(index.squared_norms()) {
                *product /= (squared_norm * other).sqrt().max(f32::MIN_POSITIVE);
            }
            self.knowledge.countermodels().raise_similarities(self.formulas, &mut products);
            products
        })
    }

    /// One of [`Self::similarities`].
    pub fn similarity(&self, formula: FormulaId) -> f32 {
        self.similarities()[formula.index()]
    }

    pub fn allowed_premises(&self) -> impl Iterator<Item = FormulaId> {
        self.allowed.ones().map(FormulaId::from_index)
    }

    /// The `top` allowed premises by `scores`, which has an entry for every formula.
    pub fn best(&self, scores: &[f32], top: usize) -> Ranking {
        best_of(self.allowed_premises().map(|it| (it, scores[it.index()])), top)
    }
}
