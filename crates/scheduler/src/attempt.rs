//! An attempt, and what came of it.

use std::time::Duration;

use premisa_proof::{Problem, Verdict};
use premisa_provers::StrategyId;
use premisa_store::{AttemptRecord, Credit};
use premisa_tptp::FormulaId;

use crate::policy::Arm;

/// Tells an executor's attempts apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AttemptId(pub(crate) u64);

/// One run of a strategy on a goal and some of its premises.
#[derive(Clone, Debug)]
pub struct Attempt {
    /// What the backend is to prove.
    pub problem: Problem,
    /// The strategy, which also determines the backend.
    pub strategy: StrategyId,
    /// The CPU limit.
    pub limit: Duration,
    /// The seed of the backend's own shuffling, or 0 for none.
    pub seed: u32,
    pub(crate) origin: Origin,
}

/// Who asked for an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The policy, which expects feedback with the same ticket.
    Policy { arm: Arm, ticket: usize },
    /// A technique. The problem stays open until the attempt has ended.
    FollowUp,
    /// A technique or a command. No problem waits for the attempt.
    Background,
}

impl Attempt {
    /// An attempt with no shuffling.
    pub fn new(problem: Problem, strategy: StrategyId, limit: Duration) -> Self {
        Self { problem, strategy, limit, seed: 0, origin: Origin::Background }
    }
}

/// A verdict, and the attempt that is credited with it.
#[derive(Clone, Debug)]
pub struct Solution {
    /// The proof or disproof.
    pub verdict: Verdict,
    /// What the results say of how it was found.
    pub credit: Credit,
}

/// What an attempt has shown.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// A proof whose leaves have been checked, or a confirmed disproof.
    Solved(Box<Solution>),
    /// The premises that a type-erased attempt used. Its proof does not count.
    Suggested(Vec<FormulaId>),
    /// The backend says that the premises do not imply the goal, and may have printed a model.
    Saturated(Option<String>),
    /// The backend stopped by itself with no answer.
    GaveUp,
    /// The limit was reached.
    Timeout,
    /// The attempt was stopped from outside.
    Cancelled,
    /// The backend failed or its proof was rejected, for this reason.
    Failed(String),
}

/// An attempt that has ended.
#[derive(Clone, Debug)]
pub struct Finished {
    /// The id with which it was submitted.
    pub id: AttemptId,
    /// The attempt.
    pub attempt: Attempt,
    /// What it has shown.
    pub outcome: Outcome,
    /// The CPU time that it took.
    pub cpu: Duration,
    pub(crate) wall: Duration,
    /// Whether the backend slept instead of working, until it was stopped.
    pub(crate) has_hung: bool,
    /// What the attempt cache keeps of it, unless it was cancelled or failed.
    pub(crate) record: Option<AttemptRecord>,
}

impl Finished {
    /// An attempt whose outcome is known without running it.
    pub(crate) fn unstarted(id: AttemptId, attempt: Attempt, outcome: Outcome) -> Self {
        let (cpu, wall) = (Duration::ZERO, Duration::ZERO);
        Self { id, attempt, outcome, cpu, wall, has_hung: false, record: None }
    }

    /// Its verdict, if it solved its problem.
    pub fn verdict(&self) -> Option<&Verdict> {
        match &self.outcome {
            Outcome::Solved(solution) => Some(&solution.verdict),
            _ => None,
        }
    }

    /// Turns a proof that has been shown wrong into a failure.
    pub(crate) fn reject(&mut self, cause: &str) {
        (self.outcome, self.record) = (Outcome::rejected(cause), None);
    }
}

impl Outcome {
    pub(crate) fn rejected(cause: impl std::fmt::Display) -> Self {
        Self::Failed(format!("its proof was rejected: {cause}"))
    }
}
