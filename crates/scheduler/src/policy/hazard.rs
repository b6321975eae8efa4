//! A discrete-time hazard model of attempts: the chance that an arm finds a proof, and what it costs.
//!
//! The odds that a stage finds a proof, given that the attempt reaches it, are exp(w · x) for the
//! [features](super::features) x. An arm's *rate* is its chance of a proof divided by its expected CPU time.

use std::time::Duration;

use premisa_provers::{Portfolio, StrategyId};

use super::features::{Cell, Features, Situation, Startup, Tally, milliseconds};
use super::posterior::{Posterior, Slot};
use crate::config::Config;

/// How many stages longer than a problem's longest attempt the next one may be.
const STAGES_AHEAD: usize = 3;

pub(super) struct Model {
    pub posterior: Posterior,
    pub features: Features,
    /// What an attempt costs beyond its own time, while the coordinator is overloaded.
    pub overhead: Duration,
    /// Whether each selector erases type tags.
    erases: Vec<bool>,
    /// By level and stage: how many attempts reached it, and how many of them saturated there.
    endings: Vec<(f32, f32)>,
}

/// What a stage adds to an attempt at some level, whatever the strategy.
#[derive(Clone, Copy)]
struct Stage {
    /// The odds of a proof in it, times the chance that it is reached.
    odds: f32,
    /// The expected milliseconds of an attempt that may run to its end.
    cost: f32,
}

/// exp(w · x) for one group of features.
macro_rules! odds {
    ($features:expr, $weights:expr, $group:ident($($argument:expr),*)) => {{
        let mut logit = 0.0_f32;
        $features.$group($($argument,)* |slot: Slot, value: f32| logit += $weights[slot] * value);
        logit.clamp(-12.0, 12.0).exp()
    }};
}

impl Model {
    pub fn new(config: &Config, portfolio: &Portfolio) -> Self {
        let mut posterior = Posterior::new(config.prior.clone());
        let features = Features::new(&config.search, portfolio, &mut posterior);
        Self {
            endings: vec![(5.0, 0.0); features.counts.len() * features.limits.len()],
            erases: config.search.selectors.iter().map(|selector| selector.erase).collect(),
            overhead: Duration::ZERO,
            posterior,
            features,
        }
    }

    /// Learns from an attempt that ended in the stage `cell.last`. Each stage that it reached is one example.
    pub fn learn(&mut self, situation: &Situation, cell: Cell, is_proof: bool, is_saturated: bool) {
        let (features, Cell { selector, level, strategy, last }) = (&self.features, cell);
        let (tally, startup) = (features.tally(situation.failures), features.startup_of(strategy));
        let reading = features.reading_time(situation, startup, level);
        let mut example = Vec::new();
        let mut add = |slot, value| example.push((slot, value));
        features.of_problem(situation, &mut add);
        features.of_selector(&tally, selector, &mut add);
        features.of_level(situation, &tally, level, &mut add);
        features.of_strategy(situation, strategy, &mut add);
        features.of_strategy_level(&tally, (strategy, level), &mut add);
        let common = example.len();
        for stage in features.first_stage(startup)..=last {
            example.truncate(common);
            let mut add = |slot, value| example.push((slot, value));
            let reading_share = reading / milliseconds(features.limits[stage]);
            features.of_level_stage(&tally, (level, stage), reading_share, &mut add);
            features.of_strategy_stage(&tally, (strategy, stage), &mut add);
            self.posterior.update(&example, is_proof && stage == last);
            let (reached, saturated) = &mut self.endings[level * features.limits.len() + stage];
            *reached += 1.0;
            *saturated += f32::from(is_saturated && stage == last);
        }
    }

    /// The cell with the highest rate under `weights`, and that rate. `first_open` gives the first stage with which an
    /// attempt of a strategy at a level may end.
    pub fn best(
        &self,
        situation: &Situation,
        weights: &[f32],
        first_open: impl Fn(StrategyId, usize) -> usize,
    ) -> Option<(Cell, f32)> {
        let longest = situation.failures.iter().map(|failure| failure.cell.last).max();
        self.best_within(longest.unwrap_or(0), situation, weights, &first_open).or_else(|| {
            self.best_within(self.features.limits.len(), situation, weights, &first_open)
        })
    }

    fn best_within(
        &self,
        longest: usize,
        situation: &Situation,
        weights: &[f32],
        first_open: impl Fn(StrategyId, usize) -> usize,
    ) -> Option<(Cell, f32)> {
        let features = &self.features;
        let tally = features.tally(situation.failures);
        let (selector, selector_odds) = (0..self.erases.len())
            .filter(|&selector| situation.profile.has_tags || !self.erases[selector])
            .map(|selector| (selector, odds!(features, weights, of_selector(&tally, selector))))
            .max_by(|left, right| left.1.total_cmp(&right.1))?;
        let common = odds!(features, weights, of_problem(situation)) * selector_odds;
        let top = features.level_of(situation.size());
        let levels = if situation.profile.goal_size == 0 { top..top + 1 } else { 0..top + 1 };
        let level_odds: Vec<_> = (levels.clone())
            .map(|level| common * odds!(features, weights, of_level(situation, &tally, level)))
            .collect();

        let (mut best, mut best_rate) = (None, 0.0);
        let (mut table, mut stage_odds) = (Vec::new(), Vec::new());
        for startup in Startup::KINDS {
            let strategies = situation.profile.strategies.iter().copied();
            let mut strategies =
                strategies.filter(|&it| features.startup_of(it) == startup).peekable();
            if strategies.peek().is_none() {
                continue;
            }
            let first = features.first_stage(startup);
            let stages = first..(longest.max(first) + STAGES_AHEAD + 1).min(features.limits.len());
            table.clear();
            for (level, odds) in levels.clone().zip(&level_odds) {
                let row =
                    self.stages(situation, &tally, weights, startup, level).take(stages.len());
                table.extend(row.map(|stage| Stage { odds: odds * stage.odds, ..stage }));
            }
            for strategy in strategies {
                let own = odds!(features, weights, of_strategy(situation, strategy));
                stage_odds.clear();
                stage_odds.extend(stages.clone().map(|stage| {
                    own * odds!(features, weights, of_strategy_stage(&tally, (strategy, stage)))
                }));
                for (level, row) in levels.clone().zip(table.chunks(stages.len())) {
                    let at_level =
                        odds!(features, weights, of_strategy_level(&tally, (strategy, level)));
                    let mut total = 0.0;
                    for ((last, stage), odds) in stages.clone().zip(row).zip(&stage_odds) {
                        total += stage.odds * odds * at_level;
                        // The rate is total / (1 + total) / cost.
                        if total > best_rate * (1.0 + total) * stage.cost
                            && last >= first_open(strategy, level)
                        {
                            best_rate = total / (1.0 + total) / stage.cost;
                            best = Some(Cell { selector, level, strategy, last });
                        }
                    }
                }
            }
        }
        Some((best?, best_rate))
    }

    /// The stages of an attempt at one level.
    fn stages(
        &self,
        situation: &Situation,
        tally: &Tally,
        weights: &[f32],
        startup: Startup,
        level: usize,
    ) -> impl Iterator<Item = Stage> {
        let (features, count) = (&self.features, self.features.limits.len());
        let reading = features.reading_time(situation, startup, level);
        let (mut reach, mut start) = (1.0, 0.0);
        let mut cost = startup.overhead + milliseconds(self.overhead);
        (features.first_stage(startup)..count).map(move |stage| {
            let end = milliseconds(features.limits[stage]);
            cost += reach * (end - start);
            let odds = match reading > end && stage + 1 < count {
                true => 0.0,
                false => {
                    reach
                        * odds!(
                            features,
                            weights,
                            of_level_stage(tally, (level, stage), reading / end)
                        )
                }
            };
            let (reached, saturated) = self.endings[level * count + stage];
            (reach, start) = (reach * (1.0 - saturated / reached), end);
            Stage { odds, cost }
        })
    }
}
