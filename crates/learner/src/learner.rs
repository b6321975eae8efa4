//! The entry point of the crate: takes in formulas and proofs, and answers queries with any ranker.

use std::sync::RwLock;

use fixedbitset::FixedBitSet;
use premisa_tptp::{FormulaId, Theory};
use rustc_hash::FxHashSet;

use crate::config::Config;
use crate::countermodel::interpretation::Countermodel;
use crate::library::goal::{Goal, Query};
use crate::library::knowledge::Knowledge;
use crate::rankers::ranker::Ranker;
use crate::ranking::Ranking;
use crate::registry::{Kind, RANKERS, RankerName, Source};
use crate::training::retraining::{Adaptation, Retraining};

const UNPOISONED: &str = "no ranker has panicked";

/// The ranking that each external ranker has given for the goal at hand.
pub type Given<'a> = &'a dyn Fn(&Source) -> Option<&'a [(FormulaId, f32)]>;

/// A ranker, which is made and updated only when it is used.
#[derive(Default)]
struct Slot {
    ranker: Option<Box<dyn Ranker>>,
    is_current: bool,
}

/// Learns from proofs and ranks premises. Ranking takes `&self`, so several threads can rank at once.
pub struct Learner {
    config: Config,
    seed: u64,
    knowledge: Knowledge,
    adaptation: Adaptation,
    /// One for each of [`RANKERS`].
    slots: Vec<RwLock<Slot>>,
}

impl Learner {
    /// A learner that knows no formulas yet. All its random choices follow from `seed`.
    pub fn new(config: Config, seed: u64) -> Self {
        Self {
            knowledge: Knowledge::new(config.for_features()),
            config,
            seed,
            adaptation: Adaptation::default(),
            slots: RANKERS.iter().map(|_| RwLock::default()).collect(),
        }
    }

    /// The settings.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The features, order and proofs that all rankers share.
    pub fn knowledge(&self) -> &Knowledge {
        &self.knowledge
    }

    /// Takes in the formulas that the theory has gained. Call it before using their ids, always with the same theory.
    pub fn sync(&mut self, theory: &Theory) {
        let count = self.knowledge.formula_count();
        let is_renumbered = self.knowledge.sync(theory);
        if self.knowledge.formula_count() != count {
            self.invalidate(|_| is_renumbered);
        }
    }

    /// Learns that `premises` prove `goal`. Returns whether that changed what is known.
    ///
    /// A proof that has the goal's own formula among its premises says nothing about other goals, and is ignored.
    pub fn learn(&mut self, goal: FormulaId, premises: &[FormulaId]) -> bool {
        let is_new = self.knowledge.add_proof(goal, premises, self.config.several_proofs);
        if is_new {
            self.invalidate(|_| false);
        }
        is_new
    }

    /// Learns which of the theory's formulas are false in a model. Returns whether that changed what is known.
    pub fn learn_countermodel(&mut self, theory: &Theory, model: &Countermodel) -> bool {
        self.sync(theory);
        self.knowledge.add_countermodel(theory, model)
    }

    /// Withdraws every proof of `goal`, and all that was learned from them. Returns whether it had any.
    ///
    /// To replace a proof, call this and then [`Self::learn`]. Rankers refit their models at their next use, once for
    /// any number of withdrawals. The default ranker loses its adaptation, and one that is being fitted is ignored.
    pub fn forget(&mut self, goal: FormulaId) -> bool {
        let was_proved = self.knowledge.remove_proofs(goal);
        if was_proved {
            self.discard_learned_models();
        }
        was_proved
    }

    /// Forgets every proof and countermodel, and keeps what was computed from the formulas alone.
    pub fn forget_proofs(&mut self) {
        self.knowledge = self.knowledge.without_proofs();
        self.discard_learned_models();
    }

    /// A job that adapts the default ranker to the proofs learned, if there are enough new ones. Making it is cheap,
    /// and running it takes a few CPU seconds at most. The same job is offered until its result is applied.
    pub fn retraining(&self) -> Option<Retraining> {
        self.adaptation.retraining(&self.knowledge, || self.config.cascade_model(), self.seed)
    }

    /// Makes the default ranker use what a retraining has fitted, in place of what earlier ones did.
    pub fn apply(&mut self, adaptation: Adaptation) {
        self.adaptation.replace(adaptation);
        self.invalidate(|_| false);
    }

    /// The best `top` allowed premises, or all if there are fewer. `$true` and type declarations are never ranked.
    ///
    /// The default ranker's score is the probability that a proof uses the premise. Other scores only give an order.
    pub fn rank(&self, ranker: &RankerName, query: Query, top: usize) -> Ranking {
        self.rank_with(ranker, query, top, &|_| None)
    }

    /// The same with the rankings of external rankers, of which only the allowed premises count. Where none is `given`,
    /// the default ranker stands in.
    pub fn rank_with(
        &self,
        ranker: &RankerName,
        query: Query,
        top: usize,
        given: Given,
    ) -> Ranking {
        self.rank_goal(ranker, &Goal::new(&self.knowledge, query), top, given)
    }

    /// Brings a ranker's model up to date now, and not at its next use.
    pub fn prepare(&self, ranker: &RankerName) {
        // A query without candidates pays for the learning alone.
        let allowed = FixedBitSet::with_capacity(self.knowledge.formula_count());
        let query = Query { goal: &[], allowed: &allowed, hide_own_proof: false };
        self.rank_with(ranker, query, 1, &|_| Some(&[]));
    }

    fn rank_goal(&self, ranker: &RankerName, goal: &Goal, top: usize, given: Given) -> Ranking {
        match &ranker.kind {
            Kind::Registered(index) => self.rank_in_slot(*index, goal, top),
            Kind::Knn(member) => member.rank(goal, top),
            Kind::External(source) => {
                let Some(ranking) = given(source) else {
                    return self.rank_goal(&RankerName::default(), goal, top, given);
                };
                let mut seen = FxHashSet::default();
                let counts = |it: &(FormulaId, f32)| {
                    goal.allowed.contains(it.0.index()) && seen.insert(it.0)
                };
                ranking.iter().copied().filter(counts).take(top).collect()
            }
            Kind::Combination(mean, parts) => {
                let ranked = parts.iter().map(|(weight, part)| {
                    (*weight, self.rank_goal(part, goal, ranker.depth_of_parts(top), given))
                });
                mean.combine(&ranked.collect::<Vec<_>>(), top)
            }
        }
    }

    fn rank_in_slot(&self, index: usize, goal: &Goal, top: usize) -> Ranking {
        let (slot, (_, make)) = (&self.slots[index], RANKERS[index]);
        loop {
            if let Slot { ranker: Some(ranker), is_current: true } =
                &*slot.read().expect(UNPOISONED)
            {
                return ranker.rank(goal, top);
            }
            let mut slot = slot.write().expect(UNPOISONED);
            if !std::mem::replace(&mut slot.is_current, true) {
                let ranker = slot.ranker.get_or_insert_with(|| make(&self.config, self.seed));
                ranker.adapt(self.adaptation.correction());
                ranker.update(&self.knowledge);
            }
        }
    }

    fn discard_learned_models(&mut self) {
        self.adaptation.withdraw();
        self.invalidate(|ranker| ranker.remembers_proofs());
    }

    /// Marks every ranker as needing an update, and drops those that an update cannot mend.
    fn invalidate(&mut self, must_drop: impl Fn(&dyn Ranker) -> bool) {
        for slot in &mut self.slots {
            let slot = slot.get_mut().expect(UNPOISONED);
            slot.ranker.take_if(|ranker| must_drop(ranker.as_ref()));
            slot.is_current = false;
        }
    }
}
