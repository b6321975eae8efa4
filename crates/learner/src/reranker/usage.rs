//! How often each premise, and each shape of premise, was used when there was occasion to use it.

use std::borrow::Cow;

use premisa_tptp::FormulaId;
use rustc_hash::FxHashMap;

use super::profile::Profiles;
use crate::goal::Goal;
use crate::knowledge::Knowledge;

/// Of the formulas that a symbol triggers, only the first so many have their occasions counted.
pub(super) const MOST_TRIGGERED: usize = 192;

/// Occasions, and those on which the premise was used.
#[derive(Clone, Copy, Default)]
pub(super) struct Rate {
    pub occasions: f32,
    pub uses: f32,
}

impl Rate {
    /// The share of uses, drawn towards `prior` as if by two more occasions.
    pub fn smoothed(self, prior: f32) -> f32 {
        (self.uses + 2.0 * prior) / (self.occasions.max(0.0) + 2.0)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Record {
    pub uses: f32,
    /// When the goal had the premise's trigger.
    pub triggered: Rate,
    /// When the goal had all its symbols.
    pub covered: Rate,
    /// When the goal and the proof's other premises together had all its symbols.
    pub surrounded: Rate,
}

#[derive(Clone, Default)]
pub(super) struct Counts {
    pub premises: Vec<Record>,
    pub shapes: Vec<Record>,
    pub proofs: f32,
}

#[derive(Default)]
pub(super) struct Usage {
    counts: Counts,
    /// The proofs as they were counted, so that one that is replaced can be taken back.
    counted: FxHashMap<FormulaId, Vec<Vec<FormulaId>>>,
    changes_read: usize,
}

/// Where each symbol occurs in one proof. All zero between proofs.
struct Mentions(Vec<u32>);

const IN_GOAL: u32 = 1 << 30;

impl Mentions {
    fn new(knowledge: &Knowledge) -> Self {
        Self(vec![0; knowledge.symbols().feature_count()])
    }

    /// Adds `times` the proof to the counts.
    fn tally(
        &mut self,
        (knowledge, profiles): (&Knowledge, &Profiles),
        (goal, proof): (FormulaId, &[FormulaId]),
        times: f32,
        counts: &mut Counts,
    ) {
        let index = knowledge.symbols();
        let mut present = Vec::new();
        for (formula, mark) in proof.iter().map(|&premise| (premise, 1)).chain([(goal, IN_GOAL)]) {
            for &symbol in index.features(formula) {
                if self.0[symbol as usize] == 0 {
                    present.push(symbol as usize);
                }
                self.0[symbol as usize] += mark;
            }
        }
        counts.proofs += times;
        for &premise in proof {
            counts.premises[premise.index()].uses += times;
            counts.shapes[profiles.of(premise).shape as usize].uses += times;
        }
        for &trigger in &present {
            let triggered = profiles.symbols[trigger].triggered.iter().take(MOST_TRIGGERED);
            for &premise in
                triggered.filter(|&&it| knowledge.position(it) < knowledge.position(goal))
            {
                let mentions =
                    index.features(premise).iter().map(|&symbol| self.0[symbol as usize]);
                let (least, is_triggered) =
                    (mentions.min().unwrap_or(0), self.0[trigger] >= IN_GOAL);
                if least == 0 && !is_triggered {
                    continue;
                }
                let is_used = proof.binary_search(&premise).is_ok();
                let shape = profiles.of(premise).shape as usize;
                for record in [&mut counts.premises[premise.index()], &mut counts.shapes[shape]] {
                    for (rate, applies) in [
                        (&mut record.triggered, is_triggered),
                        (&mut record.covered, least >= IN_GOAL),
                        (&mut record.surrounded, least > u32::from(is_used)),
                    ] {
                        rate.occasions += if applies { times } else { 0.0 };
                        rate.uses += if applies && is_used { times } else { 0.0 };
                    }
                }
            }
        }
        present.into_iter().for_each(|symbol| self.0[symbol] = 0);
    }
}

impl Usage {
    pub fn update(&mut self, knowledge: &Knowledge, profiles: &Profiles) {
        self.counts.premises.resize(knowledge.formula_count(), Record::default());
        self.counts.shapes.resize(profiles.shapes.len(), Record::default());
        let changes = knowledge.proofs().changed_goals();
        let mut mentions = Mentions::new(knowledge);
        for &goal in &changes[self.changes_read..] {
            let current = knowledge.proofs().of(goal);
            let outdated = self.counted.insert(goal, current.to_vec()).unwrap_or_default();
            for (proofs, times) in [(&outdated[..], -1.0), (current, 1.0)] {
                for proof in proofs {
                    mentions.tally((knowledge, profiles), (goal, proof), times, &mut self.counts);
                }
            }
        }
        self.changes_read = changes.len();
    }

    /// The counts without the proofs that the goal hides.
    pub fn seen_by(&self, goal: &Goal, profiles: &Profiles) -> Cow<'_, Counts> {
        let mut counts = Cow::Borrowed(&self.counts);
        for &hidden in goal.hidden {
            for proof in goal.knowledge.proofs().of(hidden) {
                let mut mentions = Mentions::new(goal.knowledge);
                mentions.tally((goal.knowledge, profiles), (hidden, proof), -1.0, counts.to_mut());
            }
        }
        counts
    }
}
