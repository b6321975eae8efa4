//! The statistics of a library that the default ranker keeps between goals: a profile of each formula, and how often
//! each premise and each shape of premise was used.
//!
//! A count of uses favours old premises. So uses are also counted as rates, among the later proofs that had an
//! *opportunity* to use the premise, in each of the three senses of [`Usage`].

use std::borrow::Cow;

use premisa_tptp::FormulaId;
use rustc_hash::FxHashMap;

use super::profile::Profiles;
use crate::library::goal::Goal;
use crate::library::knowledge::Knowledge;

/// Of the formulas that a symbol triggers, only this many have their opportunities counted.
pub const MOST_TRIGGERED: usize = 192;
/// What the goal adds to the mentions of a symbol. A premise adds 1.
const IN_GOAL: u32 = 1 << 30;

#[derive(Clone, Copy, Default)]
pub struct Rate {
    pub opportunities: f32,
    pub uses: f32,
}

impl Rate {
    /// The share of uses, drawn towards `prior` as if by two more opportunities.
    pub fn smoothed(self, prior: f32) -> f32 {
        (self.uses + 2.0 * prior) / (self.opportunities.max(0.0) + 2.0)
    }
}

/// How a premise, or a shape of premise, has been used.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub uses: f32,
    /// When the goal had the premise's trigger, which is its rarest symbol.
    pub triggered: Rate,
    /// When the goal had all its symbols.
    pub covered_by_goal: Rate,
    /// When the goal and the proof's other premises together had all its symbols.
    pub covered_by_proof: Rate,
}

#[derive(Clone, Default)]
pub struct Counts {
    pub premises: Vec<Usage>,
    pub shapes: Vec<Usage>,
    pub proofs: f32,
}

#[derive(Default)]
pub struct Statistics {
    pub(super) profiles: Profiles,
    counts: Counts,
    /// The proofs as they were counted, so that one that is replaced can be subtracted.
    counted: FxHashMap<FormulaId, Vec<Vec<FormulaId>>>,
    changes_read: usize,
}

impl Statistics {
    /// Takes in the new formulas and proofs.
    pub fn update(&mut self, knowledge: &Knowledge) {
        self.profiles.extend(knowledge);
        self.counts.premises.resize(knowledge.formula_count(), Usage::default());
        self.counts.shapes.resize(self.profiles.shapes.len(), Usage::default());
        let changes = knowledge.proofs().changed_goals();
        let mut counter = Counter::new(knowledge, &self.profiles);
        for &goal in &changes[self.changes_read..] {
            let current = knowledge.proofs().of(goal);
            for outdated in self.counted.insert(goal, current.to_vec()).unwrap_or_default() {
                counter.add(goal, &outdated, -1.0, &mut self.counts);
            }
            current.iter().for_each(|proof| counter.add(goal, proof, 1.0, &mut self.counts));
        }
        self.changes_read = changes.len();
    }

    /// The counts without the proofs that the goal hides.
    pub(super) fn counts_for(&self, goal: &Goal) -> Cow<'_, Counts> {
        let mut counts = Cow::Borrowed(&self.counts);
        for &hidden in goal.hidden {
            for proof in goal.knowledge.proofs().of(hidden) {
                Counter::new(goal.knowledge, &self.profiles).add(
                    hidden,
                    proof,
                    -1.0,
                    counts.to_mut(),
                );
            }
        }
        counts
    }
}

struct Counter<'a> {
    knowledge: &'a Knowledge,
    profiles: &'a Profiles,
    /// For each symbol, its mentions in the proof that is being counted. All zero between proofs.
    mentions: Vec<u32>,
}

impl<'a> Counter<'a> {
    fn new(knowledge: &'a Knowledge, profiles: &'a Profiles) -> Self {
        Self { knowledge, profiles, mentions: vec![0; knowledge.symbols().feature_count()] }
    }

    /// Adds a proof to the counts, `times` times.
    fn add(&mut self, goal: FormulaId, proof: &[FormulaId], times: f32, counts: &mut Counts) {
        let Self { knowledge, profiles, mentions } = self;
        let index = knowledge.symbols();
        let mut present = Vec::new();
        for (formula, mark) in proof.iter().map(|&premise| (premise, 1)).chain([(goal, IN_GOAL)]) {
            for &symbol in index.features(formula) {
                if mentions[symbol as usize] == 0 {
                    present.push(symbol as usize);
                }
                mentions[symbol as usize] += mark;
            }
        }
        counts.proofs += times;
        for &premise in proof {
            counts.premises[premise.index()].uses += times;
            counts.shapes[profiles.of(premise).shape as usize].uses += times;
        }
        for &trigger in &present {
            let is_triggered = mentions[trigger] >= IN_GOAL;
            let triggered = profiles.symbols[trigger].triggered.iter().take(MOST_TRIGGERED);
            for &premise in
                triggered.filter(|&&it| knowledge.position(it) < knowledge.position(goal))
            {
                let least = index
                    .features(premise)
                    .iter()
                    .map(|&it| mentions[it as usize])
                    .min()
                    .unwrap_or(0);
                if least == 0 && !is_triggered {
                    continue;
                }
                let is_used = proof.binary_search(&premise).is_ok();
                let shape = profiles.of(premise).shape as usize;
                for usage in [&mut counts.premises[premise.index()], &mut counts.shapes[shape]] {
                    for (rate, applies) in [
                        (&mut usage.triggered, is_triggered),
                        (&mut usage.covered_by_goal, least >= IN_GOAL),
                        (&mut usage.covered_by_proof, least > u32::from(is_used)),
                    ] {
                        rate.opportunities += if applies { times } else { 0.0 };
                        rate.uses += if applies && is_used { times } else { 0.0 };
                    }
                }
            }
        }
        present.into_iter().for_each(|symbol| mentions[symbol] = 0);
    }
}
