//! What a problem asks of the learner.

use fixedbitset::FixedBitSet;
use premisa_learner::{Learner, Query, RankerName, Ranking};
use premisa_tptp::{FormulaId, ProblemId, Theory};
use rustc_hash::FxHashSet;

use crate::external::ExternalRankers;

/// With more hypotheses than this, a problem does not mean them to be special.
const MOST_HYPOTHESES: usize = 32;
/// The probability that a proof uses a hinted premise.
const HINT_PROBABILITY: f32 = 0.7;

/// A problem's goal and the premises to rank for it.
pub struct Question {
    problem: ProblemId,
    goal: Vec<FormulaId>,
    hypotheses: Vec<FormulaId>,
    allowed: FixedBitSet,
}

impl Question {
    /// The question that a problem asks of the learner. A problem file's hypotheses count as part of the goal.
    pub fn of(theory: &Theory, problem: ProblemId) -> Self {
        let own = theory.own_hypotheses(problem);
        let mut hypotheses: Vec<_> = own.map(|unit| theory.unit(unit).formula).collect();
        if hypotheses.len() > MOST_HYPOTHESES {
            hypotheses.clear();
        }
        let goals = theory.goal_formulas(problem);
        let goal = goals.chain(hypotheses.iter().copied()).collect();
        Self { problem, goal, hypotheses, allowed: theory.allowed(problem) }
    }

    /// How many premises there are.
    pub(crate) fn size(&self) -> usize {
        self.allowed.count_ones(..)
    }

    /// The query for it.
    pub fn query(&self, hide_own_proof: bool) -> Query<'_> {
        Query { goal: &self.goal, allowed: &self.allowed, hide_own_proof }
    }

    /// A ranking that starts with the hypotheses and the allowed hints.
    pub(crate) fn rank(
        &self,
        (learner, external): (&Learner, &ExternalRankers),
        ranker: &RankerName,
        hints: &[FormulaId],
        top: usize,
    ) -> Ranking {
        let ranking = external.rank(learner, ranker, self.problem, self.query(false), top);
        if hints.is_empty() && self.hypotheses.is_empty() {
            return ranking;
        }
        let front = self.hypotheses.iter().chain(hints).map(|&formula| (formula, HINT_PROBABILITY));
        let mut seen = FxHashSet::default();
        let is_new = |&(formula, _): &(FormulaId, f32)| {
            self.allowed.contains(formula.index()) && seen.insert(formula)
        };
        front.chain(ranking).filter(is_new).take(top).collect()
    }
}

/// Only the default ranker's scores are probabilities. For the others, one that is typical of each rank stands in.
pub fn with_probabilities(ranking: &mut Ranking, ranker: &RankerName) {
    let has_probabilities = *ranker == RankerName::default();
    for (rank, (_, score)) in ranking.iter_mut().enumerate() {
        *score = if has_probabilities { score.clamp(1e-6, 1.0) } else { 1.0 / (rank + 2) as f32 };
    }
}
