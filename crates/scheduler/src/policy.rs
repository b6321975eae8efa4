//! Policies choose the next attempt. Each is a synchronous state machine: outcomes in, arms out.

mod adaptive;
mod beliefs;
mod ensemble;
mod hazard;
mod passes;
#[cfg(test)]
mod simulation;
mod turns;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use premisa_tptp::ProblemId;

use crate::config::{Config, PolicyKind};
use premisa_provers::Portfolio;

/// The premise count that stands for the whole problem, whatever its size.
pub(crate) const WHOLE: usize = usize::MAX;

/// What an attempt is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Arm {
    /// A place in the configuration's selectors.
    pub selector: usize,
    pub count: usize,
    pub tool: usize,
    pub limit: Duration,
}

/// What became of an arm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Proved,
    /// The prover saturated the slice, gave up or failed: more time would not have helped.
    RanDry,
    TimedOut,
    /// It was not run, since its outcome was known.
    Skipped,
    /// It was stopped from outside, which says nothing about it.
    Cancelled,
}

/// An arm with its fate and the CPU time that it took.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Report {
    pub arm: Arm,
    pub fate: Fate,
    pub cpu: Duration,
}

/// What is known of a problem before it is ranked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    /// The tools that can read it.
    pub tools: Arc<[usize]>,
    /// How many premises it has, roughly.
    pub size: usize,
    /// The number of symbols in its goal. With no goal there is nothing to select by.
    pub goal_size: usize,
    /// Whether a known or fallen proof suggests premises.
    pub has_hint: bool,
    /// Whether it has type tags to erase.
    pub has_tags: bool,
    /// Which of several encodings of one task it is.
    pub variant: Option<Arc<str>>,
}

/// What the main ranking says about a problem. Each list has an entry for each premise count, and one
/// for the whole problem.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outlook {
    /// How many premises the problem has.
    pub size: usize,
    /// The expected number of premises in a proof, or 0 if the ranker gives no probabilities.
    pub expected: f32,
    /// The expected number of those that a slice lacks.
    pub missing: Vec<f32>,
    /// The expected number of those in a slice that no earlier attempt had ranked so high.
    pub fresh: Vec<f32>,
    /// In a problem's first ranking: the expected number of those that earlier runs did not try.
    pub novelty: f32,
    /// The outsize formulas: how many premises it takes to have each, which is 0 for the goal, and its nodes.
    pub outsize: Vec<(usize, usize)>,
}

impl Outlook {
    /// The nodes of the outsize formulas in a slice of the best `count` premises.
    fn bulk_of_best(&self, count: usize) -> usize {
        self.outsize.iter().filter(|&&(place, _)| place <= count).map(|&(_, nodes)| nodes).sum()
    }
}

/// A policy's answer when asked for an attempt on a problem.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    /// Run this. Its report comes back with the same ticket.
    Attempt { arm: Arm, ticket: usize },
    /// Other problems come first.
    Later,
    /// Nothing is left to try.
    Exhausted,
}

pub(crate) trait Policy {
    /// Starts work on a problem. `past` holds its attempts in earlier runs. Problems come in library order.
    fn open(&mut self, problem: ProblemId, profile: Profile, past: &[Report]);

    /// Hears of a problem that needs no work, in its place among the others.
    fn note_solved(&mut self, _problem: ProblemId, _is_proved: bool) {}

    /// Ends work on a problem. Reports on it may still come.
    fn close(&mut self, problem: ProblemId, is_proved: bool);

    /// Takes the problem whose turn it is. [`Policy::choose`] must follow for it.
    fn next_problem(&mut self) -> Option<ProblemId>;

    /// Chooses an attempt on a problem that [`Policy::next_problem`] gave.
    fn choose(&mut self, problem: ProblemId, outlook: &Arc<Outlook>) -> Choice;

    /// Hears what became of an attempt.
    fn observe(&mut self, _problem: ProblemId, _ticket: usize, _report: Report) {}

    /// Hears that a waiting problem has been ranked again.
    fn reconsider(&mut self, _problem: ProblemId, _outlook: &Arc<Outlook>) {}

    /// Hears what an attempt costs for now, beyond its own time.
    fn set_toll(&mut self, _toll: Duration) {}

    /// Never chooses this tool again.
    fn ban(&mut self, tool: usize);

    /// What has been learned about arms, in the form of a configuration's `[prior]`.
    fn beliefs(&self) -> BTreeMap<String, f32> {
        BTreeMap::new()
    }
}

/// The names of the tools, and of the prover of each.
pub(crate) type ToolNames = [(String, String)];

pub(crate) fn tool_names(portfolio: &Portfolio) -> Vec<(String, String)> {
    let names = |id| (portfolio.name(id).into(), portfolio.backend_of(id).name().into());
    portfolio.strategies().map(names).collect()
}

pub(crate) fn configured(config: &Config, tools: &ToolNames, seed: u64) -> Box<dyn Policy> {
    match config.search.policy {
        PolicyKind::Adaptive => Box::new(adaptive::Adaptive::new(config, tools, seed)),
        PolicyKind::Passes => Box::new(passes::Passes::new(&config.search)),
        PolicyKind::Ensemble => Box::new(ensemble::Ensemble::new(&config.search, tools)),
    }
}
