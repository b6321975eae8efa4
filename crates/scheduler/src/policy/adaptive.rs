//! The default policy: each attempt goes where it promises most proofs per CPU second.
//!
//! Problems wait in a queue by the rate of their best arm under the model's mean weights. The arm itself is
//! chosen under a draw of the weights (Thompson sampling), so that arms of unknown worth get their turn.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use premisa_provers::{Portfolio, StrategyId};
use premisa_tptp::ProblemId;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rustc_hash::FxHashMap;

use super::features::{Cell, Failure, Situation, VariantSlots};
use super::hazard::Model;
use super::interface::{Arm, ArmOutcome, Choice, Feedback, Policy, Profile, RankingStatistics};
use crate::config::Config;

/// How many problems on each side in library order count as neighbours.
const NEIGHBOURS: usize = 10;
/// A problem goes back into the queue if its new ranking leaves it less than this share of the next one's rate.
const PATIENCE: f32 = 0.6;
/// Each running attempt multiplies a problem's rate by this, because its proof would make the next one needless.
const OVERLAP: f32 = 0.4;
/// A new or changed theorem goes before all others for this many attempts. The factor on its rate sees to that.
const URGENT_ATTEMPTS: usize = 16;
const URGENCY: f32 = 1e9;

#[derive(Default)]
struct Entry {
    /// The problem's number.
    problem: u32,
    profile: Profile,
    variant: Option<VariantSlots>,
    statistics: Option<Arc<RankingStatistics>>,
    /// A ticket is an index into this list.
    failures: Vec<Failure>,
    /// The statistics on which each running attempt was chosen.
    running: Vec<(usize, Arc<RankingStatistics>)>,
    /// For a strategy and level, the first stage with which an attempt would be new.
    repeats: FxHashMap<(StrategyId, usize), usize>,
    /// Its rate, while it is in the queue.
    queued: Option<f32>,
    is_proved: bool,
    winner: Option<StrategyId>,
}

pub(super) struct Adaptive {
    model: Model,
    rng: SmallRng,
    /// In library order.
    entries: Vec<Entry>,
    places: FxHashMap<ProblemId, usize>,
    /// By the bits of the rate, which for a positive float sort as the float does.
    queue: BTreeSet<(Reverse<u32>, usize)>,
    banned: Vec<bool>,
    /// The next entry whose rate is brought up to date with the model.
    sweep: usize,
}

impl Adaptive {
    pub fn new(config: &Config, portfolio: &Portfolio, seed: u64) -> Self {
        Self {
            model: Model::new(config, portfolio),
            rng: SmallRng::seed_from_u64(seed),
            entries: Vec::new(),
            places: FxHashMap::default(),
            queue: BTreeSet::new(),
            banned: vec![false; portfolio.strategies().len()],
            sweep: 0,
        }
    }

    fn place(&mut self, problem: ProblemId) -> usize {
        *self.places.entry(problem).or_insert_with(|| {
            self.entries.push(Entry { problem: problem.0, ..Entry::default() });
            self.entries.len() - 1
        })
    }

    /// How easy a problem's neighbours have been, and which strategies proved them.
    fn neighbourhood(&self, place: usize) -> (f32, Vec<StrategyId>) {
        let range =
            place.saturating_sub(NEIGHBOURS)..self.entries.len().min(place + NEIGHBOURS + 1);
        let others = range.filter(|&other| other != place).map(|other| &self.entries[other]);
        let tried =
            others.clone().filter(|it| it.is_proved || it.failures.len() > it.running.len());
        let proved = others.clone().filter(|entry| entry.is_proved).count();
        let ease = (proved as f32 + 1.2) / (tried.count() as f32 + 3.0);
        (ease, others.filter_map(|entry| entry.winner).collect())
    }

    fn best(&self, place: usize, weights: &[f32]) -> Option<(Cell, f32)> {
        let entry = &self.entries[place];
        let (ease, winners) = self.neighbourhood(place);
        let situation =
            entry.situation(entry.statistics.as_deref(), &entry.failures, ease, &winners);
        let first_open = |strategy: StrategyId, level| {
            if self.banned[strategy.index()] {
                usize::MAX
            } else {
                entry.repeats.get(&(strategy, level)).copied().unwrap_or(0)
            }
        };
        self.model.best(&situation, weights, first_open)
    }

    fn rate(&self, place: usize) -> f32 {
        let Entry { profile, failures, running, .. } = &self.entries[place];
        let is_urgent = profile.is_new && failures.len() < URGENT_ATTEMPTS;
        let factor =
            OVERLAP.powi(running.len().min(20) as i32) * if is_urgent { URGENCY } else { 1.0 };
        // A problem with no arm left comes first, so that it is soon closed.
        self.best(place, self.model.posterior.means()).map_or(f32::MAX, |(_, rate)| rate * factor)
    }

    fn dequeue(&mut self, place: usize) -> bool {
        let queued = self.entries[place].queued.take();
        queued.is_some_and(|rate| self.queue.remove(&(Reverse(rate.to_bits()), place)))
    }

    fn enqueue(&mut self, place: usize, rate: f32) {
        self.entries[place].queued = Some(rate);
        self.queue.insert((Reverse(rate.to_bits()), place));
    }

    fn requeue(&mut self, place: usize) {
        if self.dequeue(place) {
            self.enqueue(place, self.rate(place));
        }
    }

    /// The cell of an attempt that has ended, with the stage in which it did.
    fn cell_of(&self, place: usize, feedback: &Feedback) -> Cell {
        let Arm { selector, count, strategy, limit } = feedback.arm;
        let entry = &self.entries[place];
        let size =
            entry.statistics.as_ref().map_or(entry.profile.size, |statistics| statistics.size);
        let end =
            if feedback.outcome == ArmOutcome::Skipped { limit } else { feedback.cpu.min(limit) };
        let end = if feedback.outcome == ArmOutcome::TimedOut { limit } else { end };
        let features = &self.model.features;
        let last = features.stage_of(end).max(features.first_stage(features.startup_of(strategy)));
        Cell { selector, level: features.level_of(count.min(size)), strategy, last }
    }
}

impl Entry {
    /// Takes a ranking's statistics, and returns the previous ones. If a proof is likely to need a premise that earlier
    /// runs never tried, their failures say little, and most of them are forgotten.
    fn set_statistics(
        &mut self,
        statistics: &Arc<RankingStatistics>,
    ) -> Option<Arc<RankingStatistics>> {
        if self.statistics.is_none() && statistics.novelty > 0.0 {
            let kept = (self.failures.len() as f32).powf((-3.0 * statistics.novelty.powi(2)).exp());
            self.failures.truncate(kept.ceil() as usize);
        }
        self.statistics.replace(statistics.clone())
    }

    fn situation<'a>(
        &'a self,
        statistics: Option<&'a RankingStatistics>,
        failures: &'a [Failure],
        ease: f32,
        winners: &'a [StrategyId],
    ) -> Situation<'a> {
        Situation {
            profile: &self.profile,
            statistics,
            failures,
            ease,
            winners,
            variant: self.variant.as_ref(),
        }
    }
}

impl Policy for Adaptive {
    fn open(&mut self, problem: ProblemId, profile: Profile, past: &[Feedback]) {
        let place = self.place(problem);
        let label = profile.variant.as_ref();
        let variant =
            label.map(|it| self.model.features.variant_slots(it, &mut self.model.posterior));
        let entry = &mut self.entries[place];
        (entry.profile, entry.variant, entry.is_proved) = (profile, variant, false);
        // An attempt that was dropped with its problem is never reported.
        self.entries[place].running.clear();
        let failure = |it| Failure {
            cell: self.cell_of(place, it),
            is_saturated: it.outcome == ArmOutcome::Saturated,
        };
        let failures: Vec<_> = past.iter().map(failure).collect();
        self.entries[place].failures.extend(failures);
        self.enqueue(place, self.rate(place));
    }

    fn note_solved(&mut self, problem: ProblemId, is_proved: bool) {
        let place = self.place(problem);
        self.entries[place].is_proved = is_proved;
    }

    fn close(&mut self, problem: ProblemId, is_proved: bool) {
        let place = self.places[&problem];
        self.dequeue(place);
        let entry = &mut self.entries[place];
        entry.statistics = None;
        entry.is_proved |= is_proved;
    }

    fn next_problem(&mut self) -> Option<ProblemId> {
        let &(_, place) = self.queue.first()?;
        self.dequeue(place);
        Some(ProblemId(self.entries[place].problem))
    }

    fn choose(&mut self, problem: ProblemId, statistics: &Arc<RankingStatistics>) -> Choice {
        let place = self.places[&problem];
        let earlier = self.entries[place].set_statistics(statistics);
        if earlier.is_none_or(|earlier| !Arc::ptr_eq(&earlier, statistics))
            && let Some(&(Reverse(rival), _)) = self.queue.first()
            && let rate = self.rate(place)
            && rate < PATIENCE * f32::from_bits(rival)
        {
            self.enqueue(place, rate);
            return Choice::Later;
        }
        let weights = self.model.posterior.sample(&mut self.rng);
        let Some((cell, _)) = self.best(place, &weights) else { return Choice::Exhausted };
        let entry = &mut self.entries[place];
        let ticket = entry.failures.len();
        entry.failures.push(Failure { cell, is_saturated: false });
        entry.running.push((ticket, statistics.clone()));
        self.enqueue(place, self.rate(place));
        let Cell { selector, level, strategy, last } = cell;
        let (count, limit) = (self.model.features.counts[level], self.model.features.limits[last]);
        Choice::Attempt { arm: Arm { selector, count, strategy, limit }, ticket }
    }

    fn observe(&mut self, problem: ProblemId, ticket: usize, feedback: Feedback) {
        let place = self.places[&problem];
        let (ease, winners) = self.neighbourhood(place);
        let ended = self.cell_of(place, &feedback);
        let entry = &mut self.entries[place];
        let Some(run) = entry.running.iter().position(|&(other, _)| other == ticket) else {
            return;
        };
        let (_, statistics) = entry.running.swap_remove(run);
        let planned = entry.failures[ticket].cell;
        let (is_proof, is_saturated) =
            (feedback.outcome == ArmOutcome::Proved, feedback.outcome == ArmOutcome::Saturated);
        match feedback.outcome {
            ArmOutcome::Cancelled => {}
            ArmOutcome::Skipped => {
                entry.repeats.insert((planned.strategy, planned.level), planned.last + 1);
                // A skip is reported at once, so no later ticket has been given out.
                entry.failures.pop();
            }
            ArmOutcome::Proved | ArmOutcome::Saturated | ArmOutcome::TimedOut => {
                let cell = Cell { last: ended.last, ..planned };
                let earlier = &entry.failures[..ticket];
                let situation = entry.situation(Some(&statistics), earlier, ease, &winners);
                self.model.learn(&situation, cell, is_proof, is_saturated);
                entry.failures[ticket] = Failure { cell, is_saturated };
                entry.winner = entry.winner.or(is_proof.then_some(cell.strategy));
                if is_saturated && feedback.arm.count >= statistics.size {
                    let smaller =
                        (0..=cell.level).map(|level| ((cell.strategy, level), usize::MAX));
                    entry.repeats.extend(smaller);
                }
            }
        }
        if entry.is_proved && entry.running.is_empty() {
            (entry.failures, entry.repeats) = Default::default();
        }
        self.requeue(place);
        self.sweep = (self.sweep + 1) % self.entries.len();
        self.requeue(self.sweep);
    }

    fn reconsider(&mut self, problem: ProblemId, statistics: &Arc<RankingStatistics>) {
        let place = self.places[&problem];
        self.entries[place].set_statistics(statistics);
        self.requeue(place);
    }

    fn set_overhead(&mut self, overhead: Duration) {
        self.model.overhead = overhead;
    }

    fn ban(&mut self, strategy: StrategyId) {
        self.banned[strategy.index()] = true;
    }

    fn posterior(&self) -> BTreeMap<String, f32> {
        self.model.posterior.named_means()
    }
}
