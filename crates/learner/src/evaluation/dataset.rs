//! Known proofs as examples, and their division into those to learn from and those to score on.
//!
//! An example is a goal *formula* with all its proofs, so that a scored ranking never sees the proof of a duplicate.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use premisa_tptp::{FormulaId, KnownProof, ProblemId, Theory};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

use super::score::Score;
use crate::learner::Learner;
use crate::library::goal::Query;
use crate::ranking::Ranking;
use crate::registry::RankerName;

/// A random split scores one goal in this many.
const GOALS_PER_SCORED_GOAL: usize = 10;

/// A goal with its known proofs.
#[derive(Clone, Debug)]
pub struct Example {
    /// The goal.
    pub goal: FormulaId,
    /// The premises of each proof.
    pub proofs: Vec<Vec<FormulaId>>,
    /// The goal's problem, if the goal is to be scored.
    pub problem: Option<ProblemId>,
}

/// How to divide the examples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Splitting {
    /// Each split scores a random tenth of the goals, and learns from all other proofs.
    Random,
    /// Each goal is scored with the proofs before it. A split is a stretch of the library.
    Chronological,
    /// One split scores all the goals, and learns from all other proofs.
    HeldOut,
}

/// A step of an experiment. Examples are given by their places in [`Dataset::examples`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Round {
    /// The split to which the scores belong.
    pub split: usize,
    /// Whether the proofs of earlier rounds are forgotten first.
    pub starts_afresh: bool,
    /// The examples to learn.
    pub learned: Vec<usize>,
    /// The examples to score afterwards.
    pub scored: Vec<usize>,
}

/// The examples of a theory, in library order.
pub struct Dataset<'a> {
    theory: &'a Theory,
    examples: Vec<Example>,
    /// Set if all goals have the same candidates, whatever their problems allow.
    candidates: Option<FixedBitSet>,
}

impl<'a> Dataset<'a> {
    /// The examples of `proofs`. The goals of `scored` are to be scored, each formula in its first problem.
    pub fn new(theory: &'a Theory, proofs: &[KnownProof], scored: &[ProblemId]) -> Self {
        let mut by_goal: BTreeMap<FormulaId, Example> = BTreeMap::new();
        for KnownProof { goal, premises } in proofs {
            let example = Example { goal: *goal, proofs: Vec::new(), problem: None };
            by_goal.entry(*goal).or_insert(example).proofs.push(premises.clone());
        }
        for &problem in scored {
            for &goal in theory.goals(problem) {
                if let Some(example) = by_goal.get_mut(&theory.unit(goal).formula) {
                    example.problem.get_or_insert(problem);
                }
            }
        }
        let order = theory.library_order();
        let examples = order.iter().filter_map(|goal| by_goal.remove(goal)).collect();
        Self { theory, examples, candidates: None }
    }

    /// Makes every premise of any proof a candidate for every other goal, as in the Multi-Output Ranking paper.
    pub fn ignore_order(&mut self) {
        let mut used = FixedBitSet::with_capacity(self.theory.formula_count());
        let premises = self.examples.iter().flat_map(|example| &example.proofs).flatten();
        used.extend(premises.map(|premise| premise.index()));
        self.candidates = Some(used);
    }

    /// The theory that the examples are about.
    pub fn theory(&self) -> &'a Theory {
        self.theory
    }

    /// The examples.
    pub fn examples(&self) -> &[Example] {
        &self.examples
    }

    /// The rounds of an experiment with up to `splits` splits.
    pub fn rounds(
        &self,
        splitting: Splitting,
        splits: usize,
        seed: u64,
    ) -> Box<dyn Iterator<Item = Round>> {
        let count = self.examples.len();
        let goals: Vec<usize> =
            (0..count).filter(|&it| self.examples[it].problem.is_some()).collect();
        let hold_out = move |split, mut scored: Vec<usize>| {
            scored.sort_unstable();
            let learned = (0..count).filter(|it| scored.binary_search(it).is_err()).collect();
            Round { split, starts_afresh: true, learned, scored }
        };
        match splitting {
            Splitting::HeldOut => Box::new(std::iter::once(hold_out(0, goals))),
            Splitting::Random => {
                let mut random = StdRng::seed_from_u64(seed);
                let size = (goals.len() / GOALS_PER_SCORED_GOAL).max(1);
                Box::new((0..splits).map(move |split| {
                    hold_out(split, goals.choose_multiple(&mut random, size).copied().collect())
                }))
            }
            Splitting::Chronological => Box::new((0..goals.len()).map(move |place| {
                let first_new = place.checked_sub(1).map_or(0, |last| goals[last]);
                Round {
                    split: place * splits.min(goals.len()) / goals.len(),
                    starts_afresh: place == 0,
                    learned: (first_new..goals[place]).collect(),
                    scored: vec![goals[place]],
                }
            })),
        }
    }

    /// Gives the learner a round's proofs, and brings the ranker's model up to date.
    pub fn learn(&self, round: &Round, learner: &mut Learner, ranker: &RankerName) {
        if round.starts_afresh {
            learner.forget_proofs();
        }
        for example in round.learned.iter().map(|&place| &self.examples[place]) {
            for proof in &example.proofs {
                learner.learn(example.goal, proof);
            }
        }
        learner.prepare(ranker);
    }

    /// Ranks the best `depth` candidates for an example and scores them, unless the example is only to be learned
    /// or no ranking could hold one of its proofs.
    pub fn score(
        &self,
        example: &Example,
        learner: &Learner,
        ranker: &RankerName,
        depth: usize,
    ) -> Option<(Ranking, Score)> {
        self.score_with(example, learner, depth, |query, top| learner.rank(ranker, query, top))
    }

    /// The same with any way to rank.
    pub fn score_with(
        &self,
        example: &Example,
        learner: &Learner,
        depth: usize,
        rank: impl FnOnce(Query, usize) -> Ranking,
    ) -> Option<(Ranking, Score)> {
        let mut allowed = match &self.candidates {
            Some(candidates) => {
                let mut others = candidates.clone();
                others.remove(example.goal.index());
                others
            }
            None => self.theory.allowed(example.problem?),
        };
        let rankable = learner.knowledge().rankable();
        allowed.intersect_with(rankable);
        let mut proofs = example.proofs.clone();
        for proof in &mut proofs {
            proof.retain(|premise| rankable.contains(premise.index()));
        }
        let reachable = proofs.iter().filter(|proof| {
            !proof.is_empty() && proof.iter().all(|premise| allowed.contains(premise.index()))
        });
        reachable.clone().next()?;
        let query = Query { goal: &[example.goal], allowed: &allowed, hide_own_proof: false };
        let candidates = allowed.count_ones(..);
        let ranking = rank(query, depth.min(candidates));
        let score = Score::of_best_proof(&ranking, candidates, reachable)?;
        Some((ranking, score))
    }
}
