//! The chance that an attempt succeeds, and what it costs.
//!
//! The time limits cut an attempt into stages. The odds that a stage which is reached finds a proof are
//! exp(w · x). The features x fall into groups that each depend on at most two of selector, count, tool
//! and stage, so all arms can be weighed with few exponentials. Most features count a problem's earlier
//! failures: an arm's worth depends on what the problem has already survived.

use std::time::Duration;

use super::beliefs::{Beliefs, Slot};
use super::{Outlook, Profile, ToolNames, WHOLE};
use crate::config::Config;

/// Our own milliseconds for each attempt, and a prover's overshoot of its limit.
const OVERHEAD_MS: f32 = 3.0;
/// Roughly what a prover takes to read and clausify a premise. It only rules out hopeless limits.
const READING_MS: f32 = 0.05;
/// The same for each node of an outsize formula.
const READING_NODE_MS: f32 = 0.005;
/// How many stages longer than a problem's longest attempt the next one may be.
const STAGES_AHEAD: usize = 3;

/// An arm in terms of places: its count is a level, and its limit ends the `last` stage.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    pub selector: usize,
    pub level: usize,
    pub tool: usize,
    pub last: usize,
}

/// An attempt that found no proof, or is assumed not to while it runs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Failure {
    pub cell: Cell,
    pub ran_dry: bool,
}

/// A problem at one moment, as the model sees it.
pub(super) struct Situation<'a> {
    pub profile: &'a Profile,
    pub outlook: Option<&'a Outlook>,
    pub failures: &'a [Failure],
    /// The share of proved problems among the library's neighbours.
    pub ease: f32,
    /// The tools that proved those neighbours.
    pub winners: &'a [usize],
    pub variant: Option<&'a VariantSlots>,
}

/// What an encoding is worth, and what it adds with each prover.
pub(super) struct VariantSlots {
    own: Slot,
    by_prover: Vec<Slot>,
}

/// Counts of a situation's failures. Tables are flat, with the last index running fastest.
struct Tally {
    by_selector: Vec<u32>,
    by_level: Vec<u32>,
    /// Those that ran dry with at least a level's premises.
    dry_above: Vec<u32>,
    /// Those that reached a stage: all of them, then by level nearby, by prover and by tool.
    by_stage: Vec<u32>,
    by_level_stage: Vec<u32>,
    by_prover_stage: Vec<u32>,
    by_tool_stage: Vec<u32>,
    by_tool_level: Vec<u32>,
}

struct ToolSlots {
    prover: usize,
    own: Slot,
    by_count: Slot,
    by_time: Slot,
}

/// Declares the weights that all arms share, each with a first guess and its deviation.
macro_rules! shared_weights {
    ($($name:ident: $guess:expr, $deviation:expr;)*) => {
        struct Shared { $($name: Slot,)* }
        impl Shared {
            fn new(beliefs: &mut Beliefs) -> Self {
                Self { $($name: beliefs.slot(stringify!($name), $guess, $deviation),)* }
            }
        }
    };
}

shared_weights! {
    bias: -2.0, 0.6;
    goal_size: -0.3, 0.2;
    hint: 1.5, 0.6;
    ease: 1.5, 0.4;
    proof_length: -0.3, 0.3;
    failures: -0.3, 0.15;
    failures_of_selector: -0.1, 0.1;
    missing: -0.8, 0.3;
    missing_after_failures: 0.1, 0.1;
    fresh: 0.8, 0.4;
    failures_at_count: -0.1, 0.1;
    dry_with_more: -0.7, 0.2;
    whole_problem: 0.3, 0.3;
    failures_at_stage: -0.3, 0.1;
    failures_near_count_at_stage: -0.3, 0.1;
    count_and_time: 0.15, 0.1;
    reading_time: -1.5, 0.5;
    neighbours_won: 0.3, 0.15;
    failures_of_prover_at_stage: -0.1, 0.1;
    failures_of_tool_at_stage: -0.3, 0.15;
    failures_of_tool_near_count: -0.4, 0.15;
}

pub(super) struct Model {
    pub beliefs: Beliefs,
    pub counts: Vec<usize>,
    pub limits: Vec<Duration>,
    /// What an attempt costs beyond its own time, while the coordinator is short of time.
    pub toll: Duration,
    /// The logarithms of counts and limits, centred on those of a typical attempt.
    log_counts: Vec<f32>,
    log_limits: Vec<f32>,
    shared: Shared,
    /// Each selector's weight, and how it changes with a problem's failures.
    selectors: Vec<(Slot, Slot)>,
    erases: Vec<bool>,
    levels: Vec<Slot>,
    tools: Vec<ToolSlots>,
    provers: Vec<String>,
    prover_stages: Vec<Vec<Slot>>,
    /// By level and stage: how many attempts reached it, and how many of them ran dry there.
    endings: Vec<(f32, f32)>,
}

/// Where features go: into a sum, or into an example.
trait Sink: FnMut(Slot, f32) {}
impl<T: FnMut(Slot, f32)> Sink for T {}

fn log_count(count: u32) -> f32 {
    if count == 0 { 0.0 } else { (count as f32 + 1.0).ln() }
}

fn milliseconds(time: Duration) -> f32 {
    time.as_secs_f32() * 1000.0
}

impl Model {
    pub fn new(config: &Config, tool_names: &ToolNames) -> Self {
        let mut beliefs = Beliefs::new(config.prior.clone());
        let search = &config.search;
        let counts: Vec<_> = search.premise_counts.iter().copied().chain([WHOLE]).collect();
        let log_counts: Vec<_> =
            counts.iter().map(|&count| (count.min(4096) as f32 / 48.0).ln()).collect();
        let limits = search.time_limits();
        let log_limits: Vec<_> = limits.iter().map(|&it| (milliseconds(it) / 40.0).ln()).collect();
        let selectors = (search.selectors.iter().enumerate())
            .map(|(place, selector)| {
                let (name, guess) = (selector.name(), if place == 0 { 0.0 } else { -0.5 });
                let own = beliefs.slot(format!("selector {name}"), guess, 0.3);
                (own, beliefs.slot(format!("selector {name} after failures"), -guess / 4.0, 0.15))
            })
            .collect();
        let levels = (counts.iter().zip(&log_counts))
            .map(|(&count, log)| {
                let name =
                    if count == WHOLE { "count all".into() } else { format!("count {count}") };
                beliefs.slot(name, -0.3 * log.max(0.0), 0.25)
            })
            .collect();
        let mut provers = Vec::new();
        let mut prover_stages = Vec::new();
        let mut tools = Vec::new();
        for (tool, prover) in tool_names {
            let prover = provers.iter().position(|known| known == prover).unwrap_or_else(|| {
                provers.push(prover.clone());
                let stage = |(limit, log): (&u64, &f32)| {
                    beliefs.slot(format!("{prover} until {limit} ms"), -0.1 * log.max(0.0), 0.3)
                };
                prover_stages
                    .push(search.time_limits_ms.iter().zip(&log_limits).map(stage).collect());
                prover_stages.len() - 1
            });
            tools.push(ToolSlots {
                prover,
                own: beliefs.slot(format!("strategy {tool}"), -0.3, 0.4),
                by_count: beliefs.slot(format!("strategy {tool} by count"), 0.0, 0.12),
                by_time: beliefs.slot(format!("strategy {tool} by time"), 0.0, 0.12),
            });
        }
        Self {
            shared: Shared::new(&mut beliefs),
            endings: vec![(5.0, 0.0); counts.len() * limits.len()],
            beliefs,
            counts,
            limits,
            toll: Duration::ZERO,
            log_counts,
            log_limits,
            selectors,
            erases: search.selectors.iter().map(|selector| selector.erase).collect(),
            levels,
            tools,
            provers,
            prover_stages,
        }
    }

    pub fn variant_slots(&mut self, label: &str) -> VariantSlots {
        let own = self.beliefs.slot(format!("variant {label}"), 0.0, 0.7);
        let slot = |prover| self.beliefs.slot(format!("variant {label} with {prover}"), 0.0, 0.4);
        VariantSlots { own, by_prover: self.provers.iter().map(slot).collect() }
    }

    /// The lowest level that holds this many premises.
    pub fn level_of(&self, count: usize) -> usize {
        self.counts.partition_point(|&other| other < count)
    }

    /// The stage in which an attempt is after this much time.
    pub fn stage_of(&self, time: Duration) -> usize {
        self.limits.partition_point(|&limit| limit < time).min(self.limits.len() - 1)
    }

    fn tally(&self, failures: &[Failure]) -> Tally {
        let (levels, stages) = (self.counts.len(), self.limits.len());
        let mut tally = Tally {
            by_selector: vec![0; self.selectors.len()],
            by_level: vec![0; levels],
            dry_above: vec![0; levels],
            by_stage: vec![0; stages],
            by_level_stage: vec![0; levels * stages],
            by_prover_stage: vec![0; self.prover_stages.len() * stages],
            by_tool_stage: vec![0; self.tools.len() * stages],
            by_tool_level: vec![0; self.tools.len() * levels],
        };
        for &Failure { cell: Cell { selector, level, tool, last }, ran_dry } in failures {
            let bump = |table: &mut [u32]| table.iter_mut().for_each(|count| *count += 1);
            let nearby = level.saturating_sub(1)..(level + 2).min(levels);
            tally.by_selector[selector] += 1;
            tally.by_level[level] += 1;
            if ran_dry {
                bump(&mut tally.dry_above[..=level]);
            }
            bump(&mut tally.by_stage[..=last]);
            bump(&mut tally.by_prover_stage[self.tools[tool].prover * stages..][..=last]);
            bump(&mut tally.by_tool_stage[tool * stages..][..=last]);
            bump(&mut tally.by_tool_level[tool * levels..][nearby.clone()]);
            nearby.for_each(|level| bump(&mut tally.by_level_stage[level * stages..][..=last]));
        }
        tally
    }

    fn of_problem(&self, situation: &Situation, mut add: impl Sink) {
        let shared = &self.shared;
        add(shared.bias, 1.0);
        add(shared.goal_size, (situation.profile.goal_size.clamp(4, 1000) as f32 / 40.0).ln());
        add(shared.hint, situation.profile.has_hint.into());
        add(shared.ease, situation.ease - 0.4);
        add(shared.failures, log_count(situation.failures.len() as u32));
        if let Some(outlook) = situation.outlook.filter(|outlook| outlook.expected > 0.0) {
            add(shared.proof_length, ((1.0 + outlook.expected) / 6.0).ln());
        }
        if let Some(variant) = situation.variant {
            add(variant.own, 1.0);
        }
    }

    fn of_selector(&self, tally: &Tally, selector: usize, mut add: impl Sink) {
        add(self.selectors[selector].0, 1.0);
        add(self.selectors[selector].1, log_count(tally.by_stage[0]));
        add(self.shared.failures_of_selector, log_count(tally.by_selector[selector]));
    }

    fn of_level(&self, situation: &Situation, tally: &Tally, level: usize, mut add: impl Sink) {
        let shared = &self.shared;
        add(self.levels[level], 1.0);
        add(shared.failures_at_count, log_count(tally.by_level[level]));
        add(shared.dry_with_more, log_count(tally.dry_above[level]));
        add(shared.whole_problem, (self.counts[level] >= situation.size()).into());
        if let Some(outlook) = situation.outlook {
            // Without probabilities, a guess that is typical of rankings stands in.
            let typical = || 5.0 / (self.counts[level] as f32).sqrt();
            let missing = if outlook.expected > 0.0 { outlook.missing[level] } else { typical() };
            let missing = missing.ln_1p() - 0.6;
            add(shared.missing, missing);
            add(shared.missing_after_failures, missing * log_count(tally.by_stage[0]));
            add(shared.fresh, outlook.fresh[level].ln_1p());
        }
    }

    fn of_level_stage(
        &self,
        situation: &Situation,
        tally: &Tally,
        cell: (usize, usize),
        mut add: impl Sink,
    ) {
        let (shared, (level, stage)) = (&self.shared, cell);
        let nearby = tally.by_level_stage[level * self.limits.len() + stage];
        add(shared.failures_at_stage, log_count(tally.by_stage[stage]));
        add(shared.failures_near_count_at_stage, log_count(nearby));
        add(shared.count_and_time, self.log_counts[level] * self.log_limits[stage].min(2.0));
        add(shared.reading_time, self.reading_share(situation, level, stage).min(1.0));
    }

    fn of_tool(&self, situation: &Situation, tool: usize, mut add: impl Sink) {
        let wins = situation.winners.iter().filter(|&&winner| winner == tool).count();
        add(self.tools[tool].own, 1.0);
        if let Some(variant) = situation.variant {
            add(variant.by_prover[self.tools[tool].prover], 1.0);
        }
        add(self.shared.neighbours_won, log_count(wins as u32));
    }

    fn of_tool_level(&self, tally: &Tally, tool: usize, level: usize, mut add: impl Sink) {
        let nearby = tally.by_tool_level[tool * self.counts.len() + level];
        add(self.tools[tool].by_count, self.log_counts[level]);
        add(self.shared.failures_of_tool_near_count, log_count(nearby));
    }

    fn of_tool_stage(&self, tally: &Tally, tool: usize, stage: usize, mut add: impl Sink) {
        let (shared, slots, stages) = (&self.shared, &self.tools[tool], self.limits.len());
        let of_prover = tally.by_prover_stage[slots.prover * stages + stage];
        add(self.prover_stages[slots.prover][stage], 1.0);
        add(slots.by_time, self.log_limits[stage].min(3.0));
        add(shared.failures_of_prover_at_stage, log_count(of_prover));
        add(
            shared.failures_of_tool_at_stage,
            log_count(tally.by_tool_stage[tool * stages + stage]),
        );
    }

    /// The share of a stage's limit that reading a level's premises takes.
    fn reading_share(&self, situation: &Situation, level: usize, stage: usize) -> f32 {
        let count = self.counts[level].min(situation.size());
        let bulk = situation.outlook.map_or(0, |outlook| outlook.bulk_of_best(count));
        (count as f32 * READING_MS + bulk as f32 * READING_NODE_MS)
            / milliseconds(self.limits[stage])
    }

    /// Learns from an attempt that ended in the stage `cell.last`.
    pub fn learn(&mut self, situation: &Situation, cell: Cell, is_proof: bool, ran_dry: bool) {
        let Cell { selector, level, tool, last } = cell;
        let tally = self.tally(situation.failures);
        let mut example = Vec::new();
        for stage in 0..=last {
            example.clear();
            let mut add = |slot, value| example.push((slot, value));
            self.of_problem(situation, &mut add);
            self.of_selector(&tally, selector, &mut add);
            self.of_level(situation, &tally, level, &mut add);
            self.of_level_stage(situation, &tally, (level, stage), &mut add);
            self.of_tool(situation, tool, &mut add);
            self.of_tool_level(&tally, tool, level, &mut add);
            self.of_tool_stage(&tally, tool, stage, &mut add);
            self.beliefs.update(&example, is_proof && stage == last);
            let (reached, dry) = &mut self.endings[level * self.limits.len() + stage];
            *reached += 1.0;
            *dry += f32::from(ran_dry && stage == last);
        }
    }

    /// The cell with most proofs per millisecond under `weights`, and that rate. `first_open` gives the
    /// first stage with which an attempt of a tool at a level may end.
    pub fn best(
        &self,
        situation: &Situation,
        weights: &[f32],
        first_open: impl Fn(usize, usize) -> usize,
    ) -> Option<(Cell, f32)> {
        let longest = situation.failures.iter().map(|failure| failure.cell.last).max();
        let horizon = (longest.unwrap_or(0) + STAGES_AHEAD + 1).min(self.limits.len());
        self.best_within(horizon, situation, weights, &first_open)
            .or_else(|| self.best_within(self.limits.len(), situation, weights, &first_open))
    }

    fn best_within(
        &self,
        stages: usize,
        situation: &Situation,
        weights: &[f32],
        first_open: impl Fn(usize, usize) -> usize,
    ) -> Option<(Cell, f32)> {
        macro_rules! odds {
            ($group:ident($($argument:expr),*)) => {{
                let mut logit = 0.0_f32;
                self.$group($($argument,)* |slot: Slot, value: f32| logit += weights[slot] * value);
                logit.clamp(-12.0, 12.0).exp()
            }};
        }
        let (tally, size) = (self.tally(situation.failures), situation.size());
        let (selector, selector_odds) = (0..self.selectors.len())
            .filter(|&selector| situation.profile.has_tags || !self.erases[selector])
            .map(|selector| (selector, odds!(of_selector(&tally, selector))))
            .max_by(|left, right| left.1.total_cmp(&right.1))?;
        let common = odds!(of_problem(situation)) * selector_odds;
        let top = self.level_of(size);
        let levels = if situation.profile.goal_size == 0 { top..top + 1 } else { 0..top + 1 };

        // For each level and stage: the odds if it is reached, times the chance of that, and the cost so far.
        let mut stakes = Vec::with_capacity(levels.len() * stages);
        for level in levels.clone() {
            let level_odds = common * odds!(of_level(situation, &tally, level));
            let (mut reach, mut cost, mut start) =
                (1.0, OVERHEAD_MS + milliseconds(self.toll), 0.0);
            for stage in 0..stages {
                let end = milliseconds(self.limits[stage]);
                cost += reach * (end - start);
                let is_hopeless = self.reading_share(situation, level, stage) > 1.0
                    && stage + 1 < self.limits.len();
                let stage_odds = odds!(of_level_stage(situation, &tally, (level, stage)));
                stakes
                    .push((if is_hopeless { 0.0 } else { level_odds * stage_odds * reach }, cost));
                let (reached, dry) = self.endings[level * self.limits.len() + stage];
                (reach, start) = (reach * (1.0 - dry / reached), end);
            }
        }

        let (mut best, mut best_rate) = (None, 0.0);
        let mut stage_odds = vec![0.0; stages];
        for &tool in situation.profile.tools.iter() {
            let tool_odds = odds!(of_tool(situation, tool));
            for (stage, odds) in stage_odds.iter_mut().enumerate() {
                *odds = tool_odds * odds!(of_tool_stage(&tally, tool, stage));
            }
            for (level, stakes) in levels.clone().zip(stakes.chunks(stages)) {
                let (level_odds, first) =
                    (odds!(of_tool_level(&tally, tool, level)), first_open(tool, level));
                let mut total = 0.0;
                for (last, (&(stake, cost), odds)) in stakes.iter().zip(&stage_odds).enumerate() {
                    total += stake * odds * level_odds;
                    // The rate is total / (1 + total) / cost.
                    if total > best_rate * (1.0 + total) * cost && last >= first {
                        best_rate = total / (1.0 + total) / cost;
                        best = Some(Cell { selector, level, tool, last });
                    }
                }
            }
        }
        Some((best?, best_rate))
    }
}

impl Situation<'_> {
    pub fn size(&self) -> usize {
        self.outlook.map_or(self.profile.size, |outlook| outlook.size)
    }
}
