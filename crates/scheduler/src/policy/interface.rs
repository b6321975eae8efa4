//! What a policy is told, and what it answers.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use premisa_provers::StrategyId;
use premisa_tptp::ProblemId;

/// The premise count that stands for the whole problem, whatever its size.
pub(crate) const WHOLE: usize = usize::MAX;

/// One of the choices that a policy has, named as in a multi-armed bandit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Arm {
    /// An index into the configuration's selectors.
    pub selector: usize,
    /// How many premises are selected.
    pub count: usize,
    pub strategy: StrategyId,
    pub limit: Duration,
}

/// How the attempt of an arm ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArmOutcome {
    Proved,
    /// The prover saturated the premises, gave up or failed, so more time would not have helped.
    Saturated,
    TimedOut,
    /// The attempt was not run, because it was known to fail.
    Skipped,
    /// The attempt was stopped from outside, which says nothing about the arm.
    Cancelled,
}

/// An arm with its outcome and the CPU time that it took.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Feedback {
    pub arm: Arm,
    pub outcome: ArmOutcome,
    pub cpu: Duration,
}

/// What is known of a problem before it is ranked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    /// The strategies that can work on it.
    pub strategies: Arc<[StrategyId]>,
    /// How many premises it has, roughly.
    pub size: usize,
    /// The number of nodes in its goal. A problem with no goal has nothing to select premises by.
    pub goal_size: usize,
    /// Whether a known or invalidated proof suggests premises.
    pub has_hint: bool,
    /// Whether it has been added to its library, or changed, since the first run.
    pub is_new: bool,
    /// Whether it has type tags to erase.
    pub has_tags: bool,
    /// Which of several encodings of one task it is.
    pub variant: Option<Arc<str>>,
}

/// What the main ranking says about a problem. `missing` and `fresh` have an entry for each configured premise
/// count, and a last one for the whole problem.
#[derive(Clone, Debug, Default)]
pub(crate) struct RankingStatistics {
    /// How many premises the problem has.
    pub size: usize,
    /// The expected number of premises in a proof, or 0 if the ranker gives no probabilities.
    pub expected: f32,
    /// The expected number of a proof's premises that rank below the count.
    pub missing: Vec<f32>,
    /// The expected number of a proof's premises that are within the count for the first time.
    pub fresh: Vec<f32>,
    /// The expected number of a proof's premises that earlier runs never tried. Only the first ranking has it.
    pub novelty: f32,
    /// The rank of each very large formula, which is 0 for the goal, and its number of nodes.
    pub outsize: Vec<(usize, usize)>,
}

/// A policy's answer when it is asked for an attempt on a problem.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    /// Run this arm. Its feedback comes back with the same ticket.
    Attempt { arm: Arm, ticket: usize },
    /// Other problems come first.
    Later,
    /// Nothing is left to try.
    Exhausted,
}

pub(crate) trait Policy {
    /// Starts work on a problem. `past` holds its attempts in earlier runs. Problems come in library order.
    fn open(&mut self, problem: ProblemId, profile: Profile, past: &[Feedback]);

    /// Notes a problem that needs no work, in its place among the others.
    fn note_solved(&mut self, _problem: ProblemId, _is_proved: bool) {}

    /// Ends work on a problem. Feedback on it may still come.
    fn close(&mut self, problem: ProblemId, is_proved: bool);

    /// Takes the next problem from the queue. [`Policy::choose`] must follow for it.
    fn next_problem(&mut self) -> Option<ProblemId>;

    /// Chooses an attempt on a problem that [`Policy::next_problem`] gave.
    fn choose(&mut self, problem: ProblemId, statistics: &Arc<RankingStatistics>) -> Choice;

    /// Learns how an attempt ended.
    fn observe(&mut self, _problem: ProblemId, _ticket: usize, _feedback: Feedback) {}

    /// Notes that a waiting problem has been ranked again.
    fn reconsider(&mut self, _problem: ProblemId, _statistics: &Arc<RankingStatistics>) {}

    /// Sets what each attempt costs beyond its own time, while the coordinator is overloaded.
    fn set_overhead(&mut self, _overhead: Duration) {}

    /// Never chooses this strategy again.
    fn ban(&mut self, strategy: StrategyId);

    /// What has been learned about arms, in the form of a configuration's `[prior]`.
    fn posterior(&self) -> BTreeMap<String, f32> {
        BTreeMap::new()
    }
}
