//! The default ranker: a cascade of boosted trees over inputs that name no symbol.

mod analogy;
mod cascade;
mod context;
mod episodes;
mod evidence;
mod lookahead;
mod matching;
mod model;
mod pairs;
mod profile;
pub(crate) mod retraining;
mod sites;
mod sparse;
#[cfg(test)]
mod tests;
mod training;
mod typing;
mod usage;

use self::cascade::Cascade;
pub use self::model::{Model, ModelError, ModelFile};
use self::pairs::Pairs;
use self::profile::Profiles;
pub use self::training::{NoExamples, Validation, train, validate};
use self::usage::Usage;
use crate::goal::{Goal, Ranking};
use crate::knowledge::Knowledge;
use crate::rankers::Ranker;
use crate::trees::Forest;

#[derive(Default)]
pub(crate) struct Reranker {
    profiles: Profiles,
    usage: Usage,
}

fn configured_model(knowledge: &Knowledge) -> &Model {
    knowledge.config().model.as_ref().map_or_else(|| Model::shipped(), |file| &file.model)
}

impl Reranker {
    fn rank_with(
        &self,
        model: &Model,
        adaptation: Option<&Forest>,
        goal: &Goal,
        top: usize,
    ) -> Ranking {
        let pairs = Pairs::new(self, goal);
        let mut cascade = Cascade::run(&pairs, &model.stages);
        if let Some(forest) = adaptation {
            cascade.sheet.score(forest);
        }
        cascade.ranking(top)
    }
}

impl Ranker for Reranker {
    fn update(&mut self, knowledge: &Knowledge) {
        self.profiles.extend(knowledge);
        self.usage.update(knowledge, &self.profiles);
    }

    fn remembers_proofs(&self) -> bool {
        true
    }

    fn rank(&self, goal: &Goal, top: usize) -> Ranking {
        self.rank_with(
            configured_model(goal.knowledge),
            goal.knowledge.adaptation.forest.as_deref(),
            goal,
            top,
        )
    }
}
