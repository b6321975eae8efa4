//! The default ranker: a model, the statistics that its inputs need, and the trees that retraining has added.

use std::sync::Arc;

use super::model::Model;
use super::stages::Cascade;
use super::statistics::Statistics;
use crate::library::goal::Goal;
use crate::library::knowledge::Knowledge;
use crate::rankers::ranker::Ranker;
use crate::ranking::Ranking;
use crate::trees::forest::Forest;

pub struct DefaultRanker {
    model: Model,
    correction: Option<Arc<Forest>>,
    statistics: Statistics,
}

impl DefaultRanker {
    pub fn new(model: Model) -> Self {
        Self { model, correction: None, statistics: Statistics::default() }
    }
}

impl Ranker for DefaultRanker {
    fn update(&mut self, knowledge: &Knowledge) {
        self.statistics.update(knowledge);
    }

    fn adapt(&mut self, correction: Option<Arc<Forest>>) {
        self.correction = correction;
    }

    fn remembers_proofs(&self) -> bool {
        true
    }

    fn rank(&self, goal: &Goal, top: usize) -> Ranking {
        let mut cascade = Cascade::run(&self.statistics, goal, &self.model.stages);
        if let Some(forest) = &self.correction {
            cascade.candidates.score(forest);
        }
        cascade.ranking(top)
    }
}
