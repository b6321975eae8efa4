//! For each model found so far, the formulas of the library that are false in it.
//!
//! If a goal is false in a model, then every proof of it needs a premise that is false there too. So
//! "false in this model" is a feature, and a set of premises that lacks it is known to be too weak.

use premisa_tptp::{FormulaId, Theory};
use rustc_hash::{FxHashMap, FxHashSet};

use super::interpretation::Countermodel;
use crate::util::hash;

/// Only this many of a goal's countermodels are used: the newest, which satisfy the strongest sets of premises.
const MOST_PER_GOAL: usize = 24;
/// With more pairs of a model and a false formula than this, all are forgotten.
const MOST_PAIRS: usize = 1 << 23;

/// For each model the formulas that are false in it, and the other way round.
#[derive(Clone, Debug, Default)]
pub struct Countermodels {
    /// Each list is ascending.
    falsified: Vec<Vec<FormulaId>>,
    /// Each list has the oldest model first.
    by_formula: FxHashMap<FormulaId, Vec<u32>>,
    hashes: FxHashSet<u64>,
    pairs: usize,
}

impl Countermodels {
    /// Evaluates a model on every formula. Returns whether no earlier model falsifies the same formulas.
    pub(crate) fn add(&mut self, theory: &Theory, model: &Countermodel) -> bool {
        if self.pairs > MOST_PAIRS {
            *self = Self::default();
        }
        let is_false = |&formula: &FormulaId| model.evaluate(theory, formula) == Some(false);
        let falsified: Vec<_> = theory.formulas().filter(is_false).collect();
        let is_new = self.hashes.insert(hash(&falsified));
        if is_new {
            for &formula in &falsified {
                self.by_formula.entry(formula).or_default().push(self.falsified.len() as u32);
            }
            self.pairs += falsified.len();
            self.falsified.push(falsified);
        }
        is_new
    }

    /// For each of a goal's newest countermodels, the formulas that are false in it.
    fn of(&self, goal: FormulaId) -> impl Iterator<Item = &[FormulaId]> + Clone {
        let newest = self.by_formula.get(&goal).into_iter().flatten().rev().take(MOST_PER_GOAL);
        newest.map(|&model| &self.falsified[model as usize][..])
    }

    /// Multiplies each formula's similarity to a goal by up to 1.5, for the goal's countermodels in which it is false
    /// too. A model in which few formulas are false has more weight.
    pub(crate) fn raise_similarities(&self, goal: &[FormulaId], similarities: &mut [f32]) {
        let models = goal.iter().take(1).flat_map(|&goal| self.of(goal));
        let weight = |falsified: &[FormulaId]| (falsified.len() as f32).ln_1p().recip();
        let total: f32 = models.clone().map(weight).sum();
        for falsified in models {
            let factor = 1.5_f32.powf(weight(falsified) / total);
            falsified.iter().for_each(|formula| similarities[formula.index()] *= factor);
        }
    }

    /// The `candidates` that, taken in order, each rule out one more of the goal's countermodels. A model is ruled
    /// out once a `chosen` or added premise is false in it.
    pub fn ruling_out(
        &self,
        goal: FormulaId,
        chosen: &[FormulaId],
        candidates: impl IntoIterator<Item = FormulaId>,
    ) -> Vec<FormulaId> {
        let survives = |model: &[FormulaId], premise| model.binary_search(&premise).is_err();
        let remains = |model: &&[FormulaId]| chosen.iter().all(|&it| survives(model, it));
        let mut remaining: Vec<_> = self.of(goal).filter(remains).collect();
        let mut added = Vec::new();
        for candidate in candidates {
            let before = remaining.len();
            if before == 0 {
                break;
            }
            remaining.retain(|model| survives(model, candidate));
            added.extend((remaining.len() < before).then_some(candidate));
        }
        added
    }
}
