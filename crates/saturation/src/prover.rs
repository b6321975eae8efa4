//! The prover as its callers see it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::budget::{Limit, Limits, Stop};
use crate::features::Features;
use crate::input::Cache;
use crate::model::Model;
use crate::proof;
use crate::search::Search;
use crate::strategy::Strategy;

/// A part of a problem.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// Spares the parsing of text that the prover has seen. One key must always come with the same text.
    pub key: Option<u128>,
    /// Any number of CNF, FOF or TF0 units. The conjectures of all inputs are proved together.
    pub text: &'a str,
    /// How likely a proof is to need the premises in the text, above 0 and at most 1. The likely ones enter first.
    pub probability: f32,
}

impl<'a> Input<'a> {
    /// Text without a key or a ranking, such as a goal or a whole problem.
    pub fn certain(text: &'a str) -> Self {
        Self { key: None, text, probability: 1.0 }
    }
}

/// How an attempt ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// A TSTP derivation of `$false`, one unit a line.
    Refutation(String),
    /// The premises and the negated conjecture have a model.
    Saturated,
    /// No clause is left, but the strategy is incomplete, a clause was dropped, or a symbol is interpreted.
    GaveUp,
    /// A limit was reached.
    Stopped(Limit),
    /// The input cannot be read, for this cause.
    Inappropriate(String),
    /// The prover has a bug, and this is its message. Later attempts are not affected.
    Panicked(String),
}

/// What an attempt did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// As [`Limits::work`] counts it.
    pub work: u64,
    /// The part of it that came before the first given clause.
    pub preparation: u64,
    /// The premises that entered the search, goals included.
    pub premises: u64,
    /// The clauses that were taken from the passive set.
    pub given: u64,
    /// Those of them that became active.
    pub activated: u64,
    /// The conclusions of generating inferences.
    pub generated: u64,
    /// The clauses that were split.
    pub splits: u64,
    /// As [`Limits::memory`] counts it.
    pub bytes: usize,
}

/// The result of an attempt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// How it ended.
    pub outcome: Outcome,
    /// What it did.
    pub statistics: Statistics,
}

/// A clause of a successful search, to train a [`Model`] on.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    /// The clause as it entered the passive set.
    pub features: Features,
    /// Whether it was chosen as a given clause.
    pub given: bool,
    /// Whether the proof uses it.
    pub in_proof: bool,
    /// How many clauses it stands for. Those outside the proof are sampled.
    pub weight: f32,
}

/// The cache is emptied between attempts once it is larger than this.
const CACHE_BYTES: usize = 192 << 20;

/// Makes attempts, one at a time. No result depends on the attempts before it.
#[derive(Default)]
pub struct Prover {
    cache: Cache,
    model: Option<Box<Model>>,
}

impl Prover {
    /// A prover that has seen nothing, and has the shipped model.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses `model` in the place of the shipped one from now on.
    pub fn set_model(&mut self, model: Model) {
        self.model = Some(Box::new(model));
    }

    /// Looks for a refutation of the premises and the negated conjecture.
    pub fn prove(
        &mut self,
        inputs: &[Input<'_>],
        strategy: &Strategy,
        limits: &Limits<'_>,
    ) -> Report {
        self.prove_and_teach(inputs, strategy, limits, 0).0
    }

    /// Like [`Prover::prove`]. After a refutation, also returns the proof's clauses, about `samples` of the other given
    /// clauses, and as many of those that stayed passive.
    pub fn prove_and_teach(
        &mut self,
        inputs: &[Input<'_>],
        strategy: &Strategy,
        limits: &Limits<'_>,
        samples: usize,
    ) -> (Report, Vec<Example>) {
        let model = self.model.as_deref().unwrap_or_else(|| Model::shipped());
        let result = catch_unwind(AssertUnwindSafe(|| {
            let mut search = Search::new(&mut self.cache, strategy, model, *limits);
            let Err(stop) = search.run(inputs);
            let (statistics, mut examples) = (search.statistics(), Vec::new());
            let outcome = match stop {
                Stop::Refuted(last) => {
                    let used = search.ancestors(&last);
                    if samples > 0 {
                        examples = search.examples(&used, samples);
                    }
                    Outcome::Refutation(proof::print(&mut search, &used, &last))
                }
                Stop::Saturated if search.is_complete() => Outcome::Saturated,
                Stop::Saturated => Outcome::GaveUp,
                Stop::Limit(limit) => Outcome::Stopped(limit),
                Stop::Inappropriate(cause) => Outcome::Inappropriate(cause),
            };
            (Report { outcome, statistics }, examples)
        }));
        if result.is_err() || self.cache.bytes > CACHE_BYTES {
            self.cache = Cache::default();
        }
        result.unwrap_or_else(|panic| {
            let message = (panic.downcast_ref::<String>().map(String::as_str))
                .or(panic.downcast_ref::<&str>().copied());
            let outcome = Outcome::Panicked(message.unwrap_or("no message").into());
            (Report { outcome, statistics: Statistics::default() }, Vec::new())
        })
    }
}
