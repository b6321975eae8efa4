//! The features by which the adaptive policy judges an arm, and their weights.
//!
//! The time limits cut an attempt into *stages*, and the premise counts are its *levels*. The features fall into
//! groups that each depend on at most two of selector, level, strategy and stage, so that all arms can be weighed with
//! few exponentials. Most features count a problem's earlier failures, because an arm that has failed on a problem is
//! unlikely to succeed when it is repeated with a small change.

use std::sync::LazyLock;
use std::time::Duration;

use premisa_provers::{Portfolio, StrategyId};

use super::interface::{Profile, RankingStatistics, WHOLE};
use super::posterior::{Posterior, Slot};
use crate::config::Search;

/// An arm as indices: its count is a level, and its limit is the end of its `last` stage.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    pub selector: usize,
    pub level: usize,
    pub strategy: StrategyId,
    pub last: usize,
}

/// An attempt that found no proof. A running attempt counts as one until it ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Failure {
    pub cell: Cell,
    pub is_saturated: bool,
}

/// A problem at one moment, as the model sees it.
pub(super) struct Situation<'a> {
    pub profile: &'a Profile,
    pub statistics: Option<&'a RankingStatistics>,
    pub failures: &'a [Failure],
    /// The share of proved problems among its neighbours in the library.
    pub ease: f32,
    /// The strategies that proved those neighbours.
    pub winners: &'a [StrategyId],
    pub variant: Option<&'a VariantSlots>,
}

impl Situation<'_> {
    pub fn size(&self) -> usize {
        self.statistics.map_or(self.profile.size, |it| it.size)
    }
}

/// What it costs a backend to reach its search, in milliseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Startup {
    /// Our own time for each attempt, and the backend's overshoot of its limit.
    pub overhead: f32,
    /// The time to read and clausify one premise, and one node of a very large formula.
    premise: f32,
    node: f32,
    /// Shorter limits are not worth a start.
    shortest: f32,
}

impl Startup {
    /// That of a prover which is started for each attempt, and that of one which stays loaded in the worker.
    pub const KINDS: [Self; 2] = [
        Self { overhead: 3.0, premise: 0.05, node: 0.005, shortest: 10.0 },
        Self { overhead: 1.0, premise: 0.005, node: 0.001, shortest: 0.0 },
    ];
}

/// The weight of an encoding, and what it adds with each backend.
pub(super) struct VariantSlots {
    own: Slot,
    by_backend: Vec<Slot>,
}

struct StrategySlots {
    backend: usize,
    /// An index into [`Startup::KINDS`].
    startup: usize,
    own: Slot,
    by_count: Slot,
    by_time: Slot,
}

struct BackendSlots {
    name: String,
    /// What its strategies have in common. It varies most from one library to the next.
    own: Option<Slot>,
    stages: Vec<Slot>,
}

/// Declares the weights that all arms share, each with its name in a `[prior]`, a first guess and its deviation.
macro_rules! shared_weights {
    ($($field:ident: $name:literal, $guess:expr, $deviation:expr;)*) => {
        struct Shared { $($field: Slot,)* }
        impl Shared {
            fn new(posterior: &mut Posterior) -> Self {
                Self { $($field: posterior.slot($name, $guess, $deviation),)* }
            }
        }
    };
}

shared_weights! {
    bias: "bias", -2.0, 0.6;
    goal_size: "goal_size", -0.3, 0.2;
    hint: "hint", 1.5, 0.6;
    ease: "ease", 1.5, 0.4;
    proof_length: "proof_length", -0.3, 0.3;
    failures: "failures", -0.3, 0.15;
    failures_of_selector: "failures_of_selector", -0.1, 0.1;
    missing: "missing", -0.8, 0.3;
    missing_after_failures: "missing_after_failures", 0.1, 0.1;
    fresh: "fresh", 0.8, 0.4;
    failures_at_count: "failures_at_count", -0.1, 0.1;
    saturated_with_more: "dry_with_more", -0.7, 0.2;
    whole_problem: "whole_problem", 0.3, 0.3;
    failures_at_stage: "failures_at_stage", -0.3, 0.1;
    failures_near_count_at_stage: "failures_near_count_at_stage", -0.3, 0.1;
    count_and_time: "count_and_time", 0.15, 0.1;
    reading_time: "reading_time", -1.5, 0.5;
    neighbours_won: "neighbours_won", 0.3, 0.15;
    failures_of_backend_at_stage: "failures_of_prover_at_stage", -0.1, 0.1;
    failures_of_strategy_at_stage: "failures_of_tool_at_stage", -0.3, 0.15;
    failures_of_strategy_near_count: "failures_of_tool_near_count", -0.4, 0.15;
}

/// A table of counts, with the column running fastest.
struct Counts {
    columns: usize,
    cells: Vec<u32>,
}

impl Counts {
    fn new(rows: usize, columns: usize) -> Self {
        Self { columns, cells: vec![0; rows * columns] }
    }

    fn add(&mut self, row: usize, columns: std::ops::Range<usize>) {
        self.cells[row * self.columns..][columns].iter_mut().for_each(|count| *count += 1);
    }

    /// ln(1 + count).
    #[inline]
    fn log(&self, row: usize, column: usize) -> f32 {
        log_count(self.cells[row * self.columns + column])
    }
}

/// The counts of a situation's failures. A failure counts for each stage that it reached.
pub(super) struct Tally {
    by_selector: Counts,
    by_level: Counts,
    /// Those that saturated at least a level's premises.
    saturated_above: Counts,
    by_stage: Counts,
    near_level_by_stage: Counts,
    backend_by_stage: Counts,
    strategy_by_stage: Counts,
    strategy_near_level: Counts,
}

#[inline]
fn log_count(count: u32) -> f32 {
    static SMALL: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|count| (count as f32).ln_1p()));
    if count == 0 {
        return 0.0;
    }
    SMALL.get(count as usize).copied().unwrap_or_else(|| (count as f32).ln_1p())
}

pub(super) fn milliseconds(time: Duration) -> f32 {
    time.as_secs_f32() * 1000.0
}

/// Takes each feature's slot and value: into a sum, or into a training example.
pub(super) trait Sink: FnMut(Slot, f32) {}
impl<T: FnMut(Slot, f32)> Sink for T {}

/// The levels and stages, and the slot of each feature's weight.
pub(super) struct Features {
    pub counts: Vec<usize>,
    pub limits: Vec<Duration>,
    /// The logarithms of counts and limits, centred on those of a typical attempt.
    log_counts: Vec<f32>,
    log_limits: Vec<f32>,
    shared: Shared,
    /// Each selector's weight, and how it changes with a problem's failures.
    selectors: Vec<(Slot, Slot)>,
    levels: Vec<Slot>,
    strategies: Vec<StrategySlots>,
    backends: Vec<BackendSlots>,
}

impl Features {
    pub fn new(search: &Search, portfolio: &Portfolio, posterior: &mut Posterior) -> Self {
        let counts: Vec<_> = search.premise_counts.iter().copied().chain([WHOLE]).collect();
        let log_counts: Vec<_> =
            counts.iter().map(|&count| (count.min(4096) as f32 / 48.0).ln()).collect();
        let limits = search.time_limits();
        let log_limits: Vec<_> = limits.iter().map(|&it| (milliseconds(it) / 40.0).ln()).collect();
        let selectors = (search.selectors.iter().enumerate())
            .map(|(index, selector)| {
                let (name, guess) = (selector.name(), if index == 0 { 0.0 } else { -0.5 });
                let own = posterior.slot(format!("selector {name}"), guess, 0.3);
                (own, posterior.slot(format!("selector {name} after failures"), -guess / 4.0, 0.15))
            })
            .collect();
        let levels = (counts.iter().zip(&log_counts))
            .map(|(&count, log)| {
                let name =
                    if count == WHOLE { "count all".into() } else { format!("count {count}") };
                posterior.slot(name, -0.3 * log.max(0.0), 0.25)
            })
            .collect();
        let has_rivals = portfolio.backends().len() > 1;
        let backends = (portfolio.backends())
            .map(|(_, backend)| {
                let name = backend.name().to_owned();
                let own = has_rivals.then(|| posterior.slot(format!("prover {name}"), 0.0, 0.6));
                let stage = |(limit, log): (&u64, &f32)| {
                    posterior.slot(format!("{name} until {limit} ms"), -0.1 * log.max(0.0), 0.3)
                };
                let stages = search.time_limits_ms.iter().zip(&log_limits).map(stage).collect();
                BackendSlots { name, own, stages }
            })
            .collect();
        let strategies = (portfolio.strategies())
            .map(|id| {
                let name = portfolio.name(id);
                StrategySlots {
                    backend: portfolio.backend_id(id).index(),
                    startup: portfolio.backend_of(id).program().is_none().into(),
                    own: posterior.slot(format!("strategy {name}"), -0.3, 0.4),
                    by_count: posterior.slot(format!("strategy {name} by count"), 0.0, 0.12),
                    by_time: posterior.slot(format!("strategy {name} by time"), 0.0, 0.12),
                }
            })
            .collect();
        let shared = Shared::new(posterior);
        Self {
            counts,
            limits,
            log_counts,
            log_limits,
            shared,
            selectors,
            levels,
            strategies,
            backends,
        }
    }

    pub fn variant_slots(&self, label: &str, posterior: &mut Posterior) -> VariantSlots {
        let own = posterior.slot(format!("variant {label}"), 0.0, 0.7);
        let slot = |backend: &BackendSlots| {
            posterior.slot(format!("variant {label} with {}", backend.name), 0.0, 0.4)
        };
        VariantSlots { own, by_backend: self.backends.iter().map(slot).collect() }
    }

    /// The lowest level that holds this many premises.
    pub fn level_of(&self, count: usize) -> usize {
        self.counts.partition_point(|&other| other < count)
    }

    /// The stage in which an attempt is after this much time.
    pub fn stage_of(&self, time: Duration) -> usize {
        self.limits.partition_point(|&limit| limit < time).min(self.limits.len() - 1)
    }

    pub fn startup_of(&self, strategy: StrategyId) -> Startup {
        Startup::KINDS[self.strategies[strategy.index()].startup]
    }

    /// The first stage that a backend with this startup has. It includes all shorter ones.
    pub fn first_stage(&self, startup: Startup) -> usize {
        self.stage_of(Duration::from_secs_f32(startup.shortest / 1000.0))
    }

    pub fn tally(&self, failures: &[Failure]) -> Tally {
        let (levels, stages) = (self.counts.len(), self.limits.len());
        let mut tally = Tally {
            by_selector: Counts::new(1, self.selectors.len()),
            by_level: Counts::new(1, levels),
            saturated_above: Counts::new(1, levels),
            by_stage: Counts::new(1, stages),
            near_level_by_stage: Counts::new(levels, stages),
            backend_by_stage: Counts::new(self.backends.len(), stages),
            strategy_by_stage: Counts::new(self.strategies.len(), stages),
            strategy_near_level: Counts::new(self.strategies.len(), levels),
        };
        for &Failure { cell: Cell { selector, level, strategy, last }, is_saturated } in failures {
            let (nearby, reached) = (level.saturating_sub(1)..(level + 2).min(levels), 0..last + 1);
            tally.by_selector.add(0, selector..selector + 1);
            tally.by_level.add(0, level..level + 1);
            if is_saturated {
                tally.saturated_above.add(0, 0..level + 1);
            }
            tally.by_stage.add(0, reached.clone());
            tally.backend_by_stage.add(self.strategies[strategy.index()].backend, reached.clone());
            tally.strategy_by_stage.add(strategy.index(), reached.clone());
            tally.strategy_near_level.add(strategy.index(), nearby.clone());
            nearby.for_each(|level| tally.near_level_by_stage.add(level, reached.clone()));
        }
        tally
    }

    pub fn of_problem(&self, situation: &Situation, mut add: impl Sink) {
        let shared = &self.shared;
        add(shared.bias, 1.0);
        add(shared.goal_size, (situation.profile.goal_size.clamp(4, 1000) as f32 / 40.0).ln());
        add(shared.hint, situation.profile.has_hint.into());
        add(shared.ease, situation.ease - 0.4);
        add(shared.failures, log_count(situation.failures.len() as u32));
        if let Some(statistics) = situation.statistics.filter(|it| it.expected > 0.0) {
            add(shared.proof_length, ((1.0 + statistics.expected) / 6.0).ln());
        }
        if let Some(variant) = situation.variant {
            add(variant.own, 1.0);
        }
    }

    pub fn of_selector(&self, tally: &Tally, selector: usize, mut add: impl Sink) {
        add(self.selectors[selector].0, 1.0);
        add(self.selectors[selector].1, tally.by_stage.log(0, 0));
        add(self.shared.failures_of_selector, tally.by_selector.log(0, selector));
    }

    pub fn of_level(&self, situation: &Situation, tally: &Tally, level: usize, mut add: impl Sink) {
        let shared = &self.shared;
        add(self.levels[level], 1.0);
        add(shared.failures_at_count, tally.by_level.log(0, level));
        add(shared.saturated_with_more, tally.saturated_above.log(0, level));
        add(shared.whole_problem, (self.counts[level] >= situation.size()).into());
        if let Some(statistics) = situation.statistics {
            // Without probabilities, a figure that is typical of rankings stands in.
            let typical = || 5.0 / (self.counts[level] as f32).sqrt();
            let has_probabilities = statistics.expected > 0.0;
            let missing = if has_probabilities { statistics.missing[level] } else { typical() };
            let missing = (1.0 + missing).ln() - 0.6;
            add(shared.missing, missing);
            add(shared.missing_after_failures, missing * tally.by_stage.log(0, 0));
            add(shared.fresh, (1.0 + statistics.fresh[level]).ln());
        }
    }

    /// `reading_share` is the part of the stage's limit that [reading](Self::reading_time) takes.
    #[inline]
    pub fn of_level_stage(
        &self,
        tally: &Tally,
        (level, stage): (usize, usize),
        reading_share: f32,
        mut add: impl Sink,
    ) {
        let shared = &self.shared;
        add(shared.failures_at_stage, tally.by_stage.log(0, stage));
        add(shared.failures_near_count_at_stage, tally.near_level_by_stage.log(level, stage));
        add(shared.count_and_time, self.log_counts[level] * self.log_limits[stage].min(2.0));
        add(shared.reading_time, reading_share.min(1.0));
    }

    #[inline]
    pub fn of_strategy(&self, situation: &Situation, strategy: StrategyId, mut add: impl Sink) {
        let slots = &self.strategies[strategy.index()];
        let wins = situation.winners.iter().filter(|&&winner| winner == strategy).count();
        add(slots.own, 1.0);
        self.backends[slots.backend].own.into_iter().for_each(|slot| add(slot, 1.0));
        if let Some(variant) = situation.variant {
            add(variant.by_backend[slots.backend], 1.0);
        }
        add(self.shared.neighbours_won, log_count(wins as u32));
    }

    #[inline]
    pub fn of_strategy_level(
        &self,
        tally: &Tally,
        (strategy, level): (StrategyId, usize),
        mut add: impl Sink,
    ) {
        let nearby = tally.strategy_near_level.log(strategy.index(), level);
        add(self.strategies[strategy.index()].by_count, self.log_counts[level]);
        add(self.shared.failures_of_strategy_near_count, nearby);
    }

    #[inline]
    pub fn of_strategy_stage(
        &self,
        tally: &Tally,
        (strategy, stage): (StrategyId, usize),
        mut add: impl Sink,
    ) {
        let (shared, slots) = (&self.shared, &self.strategies[strategy.index()]);
        add(self.backends[slots.backend].stages[stage], 1.0);
        add(slots.by_time, self.log_limits[stage].min(3.0));
        add(shared.failures_of_backend_at_stage, tally.backend_by_stage.log(slots.backend, stage));
        let failures = tally.strategy_by_stage.log(strategy.index(), stage);
        add(shared.failures_of_strategy_at_stage, failures);
    }

    /// The milliseconds that it takes to read a level's premises.
    pub fn reading_time(&self, situation: &Situation, startup: Startup, level: usize) -> f32 {
        let count = self.counts[level].min(situation.size());
        let outsize = situation.statistics.into_iter().flat_map(|it| &it.outsize);
        let nodes: usize = outsize.filter(|&&(rank, _)| rank <= count).map(|it| it.1).sum();
        count as f32 * startup.premise + nodes as f32 * startup.node
    }
}
