//! The default policy: each attempt goes where it promises most proofs per CPU second.
//!
//! Problems wait in a queue by the rate of their best arm under the model's mean weights. The arm itself is
//! chosen under a draw of the weights (Thompson sampling), so that arms of unknown worth get their turn.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use premisa_tptp::ProblemId;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rustc_hash::FxHashMap;

use super::hazard::{Cell, Failure, Model, Situation, VariantSlots};
use super::{Arm, Choice, Fate, Outlook, Policy, Profile, Report, ToolNames};
use crate::config::Config;

/// How many problems on each side in library order count as neighbours.
const NEIGHBOURS: usize = 10;
/// A problem waits if its new ranking leaves it less than this share of the next one's rate.
const PATIENCE: f32 = 0.6;
/// What each running attempt leaves of a problem's rate, since it may make the next one needless.
const OVERLAP: f32 = 0.4;

#[derive(Default)]
struct Entry {
    /// The problem's number.
    problem: u32,
    profile: Profile,
    variant: Option<VariantSlots>,
    outlook: Option<Arc<Outlook>>,
    /// A ticket is a place in this list.
    failures: Vec<Failure>,
    /// The outlook on which each running attempt was chosen.
    running: Vec<(usize, Arc<Outlook>)>,
    /// For a tool and level, the first stage with which an attempt would be new.
    repeats: FxHashMap<(usize, usize), usize>,
    /// Its rate, while it is in the queue.
    queued: Option<f32>,
    is_proved: bool,
    winner: Option<usize>,
}

pub(super) struct Adaptive {
    model: Model,
    rng: SmallRng,
    /// In library order.
    entries: Vec<Entry>,
    places: FxHashMap<ProblemId, usize>,
    /// The bits of a positive float sort as it does.
    queue: BTreeSet<(Reverse<u32>, usize)>,
    banned: Vec<bool>,
    /// The next entry whose rate is brought up to date with the model.
    sweep: usize,
}

impl Adaptive {
    pub fn new(config: &Config, tools: &ToolNames, seed: u64) -> Self {
        Self {
            model: Model::new(config, tools),
            rng: SmallRng::seed_from_u64(seed),
            entries: Vec::new(),
            places: FxHashMap::default(),
            queue: BTreeSet::new(),
            banned: vec![false; tools.len()],
            sweep: 0,
        }
    }

    fn place(&mut self, problem: ProblemId) -> usize {
        *self.places.entry(problem).or_insert_with(|| {
            self.entries.push(Entry { problem: problem.0, ..Entry::default() });
            self.entries.len() - 1
        })
    }

    /// How easy a problem's neighbours have been, and which tools proved them.
    fn neighbourhood(&self, place: usize) -> (f32, Vec<usize>) {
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
        let situation = entry.situation(entry.outlook.as_deref(), &entry.failures, ease, &winners);
        let first_open = |tool: usize, level| {
            if self.banned[tool] {
                usize::MAX
            } else {
                entry.repeats.get(&(tool, level)).copied().unwrap_or(0)
            }
        };
        self.model.best(&situation, weights, first_open)
    }

    fn rate(&self, place: usize) -> f32 {
        let overlap = OVERLAP.powi(self.entries[place].running.len().min(20) as i32);
        // A problem with nothing left comes first, so that it is soon reported.
        self.best(place, self.model.beliefs.means()).map_or(f32::MAX, |(_, rate)| rate * overlap)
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
    fn cell_of(&self, place: usize, report: &Report) -> Cell {
        let Arm { selector, count, tool, limit } = report.arm;
        let entry = &self.entries[place];
        let size = entry.outlook.as_ref().map_or(entry.profile.size, |outlook| outlook.size);
        let end = if report.fate == Fate::Skipped { limit } else { report.cpu.min(limit) };
        let last = self.model.stage_of(if report.fate == Fate::TimedOut { limit } else { end });
        Cell { selector, level: self.model.level_of(count.min(size)), tool, last }
    }
}

impl Entry {
    /// Takes a ranking, and returns the one before. Earlier runs' failures say little about premises that they never
    /// saw, so most are forgotten if today's proof is likely to need one.
    fn set_outlook(&mut self, outlook: &Arc<Outlook>) -> Option<Arc<Outlook>> {
        if self.outlook.is_none() && outlook.novelty > 0.0 {
            let kept = (self.failures.len() as f32).powf((-3.0 * outlook.novelty.powi(2)).exp());
            self.failures.truncate(kept.ceil() as usize);
        }
        self.outlook.replace(outlook.clone())
    }

    fn situation<'a>(
        &'a self,
        outlook: Option<&'a Outlook>,
        failures: &'a [Failure],
        ease: f32,
        winners: &'a [usize],
    ) -> Situation<'a> {
        Situation {
            profile: &self.profile,
            outlook,
            failures,
            ease,
            winners,
            variant: self.variant.as_ref(),
        }
    }
}

impl Policy for Adaptive {
    fn open(&mut self, problem: ProblemId, profile: Profile, past: &[Report]) {
        let place = self.place(problem);
        let label = profile.variant.as_ref();
        let variant = label.map(|it| self.model.variant_slots(it));
        let entry = &mut self.entries[place];
        (entry.profile, entry.variant) = (profile, variant);
        // An attempt that was dropped with its problem is never reported.
        self.entries[place].running.clear();
        let failure =
            |it| Failure { cell: self.cell_of(place, it), ran_dry: it.fate == Fate::RanDry };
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
        entry.outlook = None;
        entry.is_proved |= is_proved;
    }

    fn next_problem(&mut self) -> Option<ProblemId> {
        let &(_, place) = self.queue.first()?;
        self.dequeue(place);
        Some(ProblemId(self.entries[place].problem))
    }

    fn choose(&mut self, problem: ProblemId, outlook: &Arc<Outlook>) -> Choice {
        let place = self.places[&problem];
        let earlier = self.entries[place].set_outlook(outlook);
        if earlier.is_none_or(|earlier| !Arc::ptr_eq(&earlier, outlook))
            && let Some(&(Reverse(rival), _)) = self.queue.first()
            && let rate = self.rate(place)
            && rate < PATIENCE * f32::from_bits(rival)
        {
            self.enqueue(place, rate);
            return Choice::Later;
        }
        let weights = self.model.beliefs.sample(&mut self.rng);
        let Some((cell, _)) = self.best(place, &weights) else { return Choice::Exhausted };
        let entry = &mut self.entries[place];
        let ticket = entry.failures.len();
        entry.failures.push(Failure { cell, ran_dry: false });
        entry.running.push((ticket, outlook.clone()));
        self.enqueue(place, self.rate(place));
        let Cell { selector, level, tool, last } = cell;
        let (count, limit) = (self.model.counts[level], self.model.limits[last]);
        Choice::Attempt { arm: Arm { selector, count, tool, limit }, ticket }
    }

    fn observe(&mut self, problem: ProblemId, ticket: usize, report: Report) {
        let place = self.places[&problem];
        let (ease, winners) = self.neighbourhood(place);
        let ended = self.cell_of(place, &report);
        let entry = &mut self.entries[place];
        let Some(run) = entry.running.iter().position(|&(other, _)| other == ticket) else {
            return;
        };
        let (_, outlook) = entry.running.swap_remove(run);
        let planned = entry.failures[ticket].cell;
        let (is_proof, ran_dry) = (report.fate == Fate::Proved, report.fate == Fate::RanDry);
        match report.fate {
            Fate::Cancelled => {}
            Fate::Skipped => {
                entry.repeats.insert((planned.tool, planned.level), planned.last + 1);
                // A skip is reported at once, so no later ticket has been given out.
                entry.failures.pop();
            }
            Fate::Proved | Fate::RanDry | Fate::TimedOut => {
                let cell = Cell { last: ended.last, ..planned };
                let earlier = &entry.failures[..ticket];
                let situation = entry.situation(Some(&outlook), earlier, ease, &winners);
                self.model.learn(&situation, cell, is_proof, ran_dry);
                entry.failures[ticket] = Failure { cell, ran_dry };
                entry.winner = entry.winner.or(is_proof.then_some(cell.tool));
                if ran_dry && report.arm.count >= outlook.size {
                    let smaller = (0..=cell.level).map(|level| ((cell.tool, level), usize::MAX));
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

    fn reconsider(&mut self, problem: ProblemId, outlook: &Arc<Outlook>) {
        let place = self.places[&problem];
        self.entries[place].set_outlook(outlook);
        self.requeue(place);
    }

    fn set_toll(&mut self, toll: Duration) {
        self.model.toll = toll;
    }

    fn ban(&mut self, tool: usize) {
        self.banned[tool] = true;
    }

    fn beliefs(&self) -> BTreeMap<String, f32> {
        self.model.beliefs.named_means()
    }
}
