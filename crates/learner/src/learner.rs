//! The facade: takes in formulas and proofs, and answers queries with any ranker.

use std::sync::RwLock;

use premisa_tptp::{FormulaId, Theory};

use crate::combination::LEAST_DEPTH;
use crate::config::Config;
use crate::goal::{Goal, Query, Ranking};
use crate::knowledge::Knowledge;
use crate::model::Countermodel;
use crate::name::{Meaning, RankerName};
use crate::rankers::{RANKERS, Ranker};
use crate::reranker::retraining::{Adaptation, Retraining};

/// A ranker's model, which is made and updated only when the ranker is used.
#[derive(Default)]
struct Slot {
    ranker: Option<Box<dyn Ranker>>,
    /// The numbers of formulas and of changes to proofs that the ranker has seen.
    seen: Option<(usize, usize)>,
}

/// Learns from proofs and ranks premises. Ranking takes `&self`, so several threads can rank at once.
pub struct Learner {
    knowledge: Knowledge,
    /// One for each of [`RANKERS`].
    models: Vec<RwLock<Slot>>,
}

const UNPOISONED: &str = "no ranker has panicked";

impl Learner {
    /// A learner that knows no formulas yet.
    pub fn new(config: Config, seed: u64) -> Self {
        Self {
            knowledge: Knowledge::new(config, seed),
            models: RANKERS.iter().map(|_| RwLock::default()).collect(),
        }
    }

    /// Takes in the formulas that the theory has gained. Call it before using their ids, always with the same theory.
    pub fn sync(&mut self, theory: &Theory) {
        if self.knowledge.sync(theory) {
            self.models.fill_with(RwLock::default);
        }
    }

    /// Learns that `premises` prove `goal`. Returns whether that is news.
    ///
    /// A proof of a goal from its own twin teaches nothing, and is ignored.
    pub fn learn(&mut self, goal: FormulaId, premises: &[FormulaId]) -> bool {
        let mut premises = premises.to_vec();
        premises.retain(|premise| self.knowledge.rankable().contains(premise.index()));
        premises.sort_unstable();
        premises.dedup();
        let choice = self.knowledge.config().several_proofs;
        !premises.contains(&goal) && self.knowledge.proofs.add(goal, premises, choice)
    }

    /// Learns in which of the theory's formulas a model fails. Returns whether that is news.
    pub fn learn_countermodel(&mut self, theory: &Theory, model: &Countermodel) -> bool {
        self.sync(theory);
        self.knowledge.countermodels.add(theory, model)
    }

    /// Withdraws every proof of `goal`, and all that was learned from them. Returns whether it had any.
    pub fn forget(&mut self, goal: FormulaId) -> bool {
        let was_proved = self.knowledge.proofs.remove(goal);
        if was_proved {
            self.knowledge.adaptation = Default::default();
            self.drop_learned_models();
        }
        was_proved
    }

    /// The settings.
    pub fn config(&self) -> &Config {
        self.knowledge.config()
    }

    /// Forgets every proof and model, and keeps what was computed from the formulas alone.
    pub fn forget_proofs(&mut self) {
        self.knowledge = self.knowledge.without_proofs();
        self.drop_learned_models();
    }

    fn drop_learned_models(&mut self) {
        for model in &mut self.models {
            let model = model.get_mut().expect(UNPOISONED);
            model.ranker.take_if(|ranker| ranker.remembers_proofs());
            model.seen = None;
        }
    }

    /// A job that adapts the default ranker to the proofs learned, if there are enough new ones. The snapshot is
    /// cheap, and the job takes a few CPU seconds at most. The same job is offered until its update is applied.
    pub fn retraining(&self) -> Option<Retraining> {
        Retraining::if_worthwhile(&self.knowledge)
    }

    /// Makes the default ranker use what a job has fitted, in place of what earlier jobs did.
    pub fn apply(&mut self, update: Adaptation) {
        self.knowledge.adaptation = update.adaptation;
    }

    /// The features, order and proofs that all rankers share.
    pub fn knowledge(&self) -> &Knowledge {
        &self.knowledge
    }

    /// The best `top` allowed premises, or all if there are fewer. `$true` and type declarations are never ranked.
    ///
    /// The default ranker's score is the probability that a proof uses the premise. Other scores only give an order.
    pub fn rank(&self, ranker: &RankerName, query: Query, top: usize) -> Ranking {
        self.rank_goal(ranker, &Goal::new(&self.knowledge, query), top)
    }

    fn rank_goal(&self, ranker: &RankerName, goal: &Goal, top: usize) -> Ranking {
        match &ranker.meaning {
            Meaning::Registered(index) => self.rank_with_model(*index, goal, top),
            Meaning::Knn(member) => member.rank(goal, top),
            Meaning::Combination(mean, parts) => {
                let ranked = parts.iter().map(|(weight, part)| {
                    (*weight, self.rank_goal(part, goal, top.max(LEAST_DEPTH)))
                });
                mean.combine(&ranked.collect::<Vec<_>>(), top)
            }
        }
    }

    fn rank_with_model(&self, index: usize, goal: &Goal, top: usize) -> Ranking {
        let current =
            Some((self.knowledge.formula_count(), self.knowledge.proofs().changed_goals().len()));
        loop {
            if let Slot { ranker: Some(ranker), seen } =
                &*self.models[index].read().expect(UNPOISONED)
                && *seen == current
            {
                return ranker.rank(goal, top);
            }
            let mut model = self.models[index].write().expect(UNPOISONED);
            if model.seen != current {
                model.ranker.get_or_insert_with(RANKERS[index].1).update(&self.knowledge);
                model.seen = current;
            }
        }
    }
}
