//! A question to the learner, and its prepared form, in which rankers share their work.

use std::cell::OnceCell;

use fixedbitset::FixedBitSet;
use premisa_tptp::FormulaId;

use crate::knowledge::Knowledge;
use crate::rankers::knn::Neighbourhoods;

/// Premises with their scores, best first.
pub type Ranking = Vec<(FormulaId, f32)>;

/// A goal for which premises are wanted.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// The goal's formulas: its conjectures, and any hypotheses.
    pub goal: &'a [FormulaId],
    /// The formulas that may be ranked, by index. The goal itself is among them only if it has an earlier twin.
    pub allowed: &'a FixedBitSet,
    /// Whether to rank as if the goal's formulas had no known proofs.
    pub hide_own_proof: bool,
}

/// A query as a ranker sees it.
pub(crate) struct Goal<'a> {
    /// What is known.
    pub knowledge: &'a Knowledge,
    /// The goal's formulas.
    pub formulas: &'a [FormulaId],
    /// The goal's entries in [`Knowledge::features`], ascending, with their counts.
    pub features: Vec<(u32, u16)>,
    /// The goal's entries in [`Knowledge::symbols`], ascending, with their counts.
    pub symbols: Vec<(u32, u16)>,
    /// The formulas to rank, by index.
    pub candidates: FixedBitSet,
    /// The goals whose proofs must play no part.
    pub hidden: &'a [FormulaId],
    similarities: OnceCell<Vec<f32>>,
    pub(crate) neighbourhoods: Neighbourhoods,
}

impl<'a> Goal<'a> {
    pub(crate) fn new(knowledge: &'a Knowledge, query: Query<'a>) -> Self {
        let mut candidates = knowledge.rankable().clone();
        candidates.intersect_with(query.allowed);
        Self {
            knowledge,
            formulas: query.goal,
            features: knowledge.features().bag(query.goal),
            symbols: knowledge.symbols().bag(query.goal),
            candidates,
            hidden: if query.hide_own_proof { query.goal } else { &[] },
            similarities: OnceCell::new(),
            neighbourhoods: Neighbourhoods::default(),
        }
    }

    /// The premise sets of `formula` that this query may see.
    pub fn proofs_of(&self, formula: FormulaId) -> &'a [Vec<FormulaId>] {
        if self.hidden.contains(&formula) { &[] } else { self.knowledge.proofs().of(formula) }
    }

    /// The goals whose proofs this query may see.
    pub(crate) fn proved(&self) -> impl Iterator<Item = FormulaId> + Clone {
        self.knowledge.proofs().goals().iter().copied().filter(|it| !self.hidden.contains(it))
    }

    /// Those of them whose proofs use `premise`.
    pub fn users_of(&self, premise: FormulaId) -> impl DoubleEndedIterator<Item = FormulaId> {
        self.knowledge
            .proofs()
            .users(premise)
            .iter()
            .copied()
            .filter(|it| !self.hidden.contains(it))
    }

    /// The `count` nearest of them. `nearness` has an entry for every formula.
    pub fn nearest_proved(&self, nearness: &[f32], count: usize) -> Ranking {
        best_of(self.proved().map(|proved| (proved, nearness[proved.index()])), count)
    }

    /// The goal's features with `weight` of each, raised by a factor of 1 + ln(count) in a bag.
    pub fn weighted_features(
        &self,
        weight: impl Fn(u32) -> f32,
    ) -> impl Iterator<Item = (u32, f32)> {
        self.features.iter().map(move |&(feature, count)| {
            (feature, weight(feature) * (1.0 + f32::from(count).ln()))
        })
    }

    /// For each formula, the cosine between its IDF-weighted features and the goal's, raised by shared countermodels.
    pub fn similarities(&self) -> &[f32] {
        self.similarities.get_or_init(|| {
            let index = self.knowledge.features();
            let squared_norm: f32 =
                self.weighted_features(|feature| index.weight(feature)).map(|(_, w)| w * w).sum();
            let mut products =
                index.overlaps(self.weighted_features(|feature| index.weight(feature).powi(2)));
            for (product, other) in products.iter_mut().zip(index.squared_norms()) {
                *product /= (squared_norm * other).sqrt().max(f32::MIN_POSITIVE);
            }
            self.knowledge.countermodels().raise_nearness(self.formulas, &mut products);
            products
        })
    }

    /// The `top` candidates by `scores`, which has an entry for every formula. Of equals, the later id comes first.
    pub fn best(&self, scores: &[f32], top: usize) -> Ranking {
        best_of(
            self.candidates.ones().map(|index| (FormulaId::from_index(index), scores[index])),
            top,
        )
    }
}

/// The `top` of some scored formulas, in linear time. Of equals, the later id comes first.
pub(crate) fn best_of(scored: impl IntoIterator<Item = (FormulaId, f32)>, top: usize) -> Ranking {
    // Score and id in one integer that sorts as they do. The flip of a negative float's bits is its own inverse.
    let flip = |bits: i32| bits ^ ((bits >> 31) as u32 >> 1) as i32;
    let mut keys: Vec<i64> = Vec::new();
    let mut bar = i64::MAX;
    let keep_top = |keys: &mut Vec<i64>| {
        let first_dropped = *keys.select_nth_unstable(top).1;
        keys.truncate(top);
        first_dropped
    };
    let buffer_size = top.saturating_mul(4).max(256);
    scored.into_iter().for_each(|(formula, score)| {
        let key = !(i64::from(flip((score + 0.0).to_bits() as i32)) << 32 | formula.index() as i64);
        if key < bar {
            keys.push(key);
            if keys.len() == buffer_size {
                bar = keep_top(&mut keys);
            }
        }
    });
    if keys.len() > top {
        keep_top(&mut keys);
    }
    keys.sort_unstable();
    let unpack = |key: i64| {
        (
            FormulaId::from_index(key as u32 as usize),
            f32::from_bits(flip((key >> 32) as i32) as u32),
        )
    };
    keys.into_iter().map(|key| unpack(!key)).collect()
}
