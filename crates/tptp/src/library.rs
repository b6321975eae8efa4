//! An ordered library, with snapshots of its premises, so that a goal's premises cost a copy and a short walk.

use fixedbitset::FixedBitSet;

use crate::formula::FormulaId;
use crate::occurrence::Occurrences;
use crate::sources::Expansion;
use crate::theory::{Theory, units_of};

/// A fixed number keeps memory linear in the size of the library.
const SNAPSHOTS: usize = 256;

pub(crate) struct Library {
    pub expansion: Expansion,
    pub occurrences: Occurrences,
    step: usize,
    /// The formulas of the premises among the first `step * index` units.
    snapshots: Vec<FixedBitSet>,
}

impl Library {
    pub fn new(theory: &Theory, expansion: Expansion) -> Self {
        let step = 1 + expansion.iter().map(ExactSizeIterator::len).sum::<usize>() / SNAPSHOTS;
        let mut premises = FixedBitSet::with_capacity(theory.formula_count());
        let mut snapshots = vec![premises.clone()];
        for (count, unit) in (1..).zip(units_of(&expansion)) {
            if theory.is_usable(unit) {
                premises.insert(theory.unit(unit).formula.index());
            }
            if count % step == 0 {
                snapshots.push(premises.clone());
            }
        }
        Self { expansion, occurrences: Occurrences::new(), step, snapshots }
    }

    /// The premises among the first units, and how many units that covers: at most `length`.
    pub fn snapshot(&self, length: usize) -> (FixedBitSet, usize) {
        let index = (length / self.step).min(self.snapshots.len() - 1);
        (self.snapshots[index].clone(), index * self.step)
    }

    /// Makes a premise of `formula`, which follows `position` other units.
    pub fn admit(&mut self, formula: FormulaId, position: usize) {
        for snapshot in self.snapshots.iter_mut().skip(position / self.step + 1) {
            snapshot.insert(formula.index());
        }
    }
}
