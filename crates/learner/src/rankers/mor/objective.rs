//! What Multi-Output Ranking fits: the vectors of the goals, their outputs, and the loss.

use premisa_numerics::Relevance;
use premisa_tptp::FormulaId;

use super::config::MorConfig;
use super::kernel::Vector;
use crate::library::knowledge::Knowledge;

/// Which errors the regression minimises.
#[derive(Clone, Copy)]
pub enum Loss {
    /// Those in each goal's use of each premise.
    Regression,
    /// Those in the differences between two goals' uses of each premise.
    Pairs,
}

#[derive(Clone, Copy)]
pub(super) struct Objective<'a> {
    pub knowledge: &'a Knowledge,
    pub config: &'a MorConfig,
    pub loss: Loss,
}

impl Objective<'_> {
    /// The vector that the kernel compares.
    pub fn vector(self, formulas: &[FormulaId]) -> Vector {
        let make = if self.config.weigh_features { Vector::weighted } else { Vector::counts };
        make(self.knowledge.features(), formulas)
    }

    /// The outputs of a proved goal: each premise, with the share of the goal's proofs that use it.
    pub fn outputs(self, goal: FormulaId) -> impl Iterator<Item = (FormulaId, f64)> {
        let proofs = self.knowledge.proofs().of(goal);
        proofs.iter().flatten().map(|&premise| (premise, 1.0 / proofs.len() as f64))
    }

    /// What a premise's own features add to its score, given its similarity to the goal.
    pub fn own_score(self, similarity: f64) -> f64 {
        self.config.own_features * similarity * similarity
    }

    pub fn relevance(self, goals: &[FormulaId]) -> Relevance {
        match (self.loss, self.config.pair_window) {
            (Loss::Regression, _) => Relevance::Identity,
            (Loss::Pairs, None) => Relevance::AllPairs,
            (Loss::Pairs, Some(_)) => Relevance::Pairs(
                (0..goals.len()).map(|last| self.partners(&goals[..=last])).collect(),
            ),
        }
    }

    /// The places of the other goals that are within the configured window of the last one, with their relevance.
    pub fn partners(self, goals: &[FormulaId]) -> Vec<(usize, f64)> {
        let (Some(window), [others @ .., last]) = (self.config.pair_window, goals) else {
            return Vec::new();
        };
        let position = |goal| self.knowledge.position(goal);
        let is_near = |&at: &usize| position(others[at]).abs_diff(position(*last)) <= window.get();
        (0..others.len()).filter(is_near).map(|at| (at, 1.0)).collect()
    }
}
