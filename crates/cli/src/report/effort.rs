//! Sums up the attempts: the time and the solutions of each strategy, ranker and premise count, and the failures on
//! each open problem.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use premisa_store::{AttemptRecord, Ending, Snapshot, StoreError};

/// The attempts of the latest run that made any, and the failed attempts of all runs on open problems.
#[derive(Default)]
pub struct Effort {
    pub run: u32,
    strategies: HashMap<Arc<str>, Tally>,
    rankers: HashMap<Arc<str>, Tally>,
    counts: BTreeMap<u32, Tally>,
    /// For each problem, by the bound of the premise count.
    pub tried: Vec<BTreeMap<u32, Tried>>,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub proofs: u32,
    pub attempts: u32,
    cpu_ms: u64,
}

/// The failures on one problem with about one number of premises.
#[derive(Clone, Copy, Default)]
pub struct Tried {
    pub timeouts: u32,
    pub saturations: u32,
    pub others: u32,
    pub longest_ms: u32,
    pub cpu_ms: u64,
}

/// The tallies of all strategies, of all rankers, or of all premise counts.
pub struct Payoff {
    pub title: &'static str,
    pub rows: Vec<(String, Tally)>,
    /// The descriptions of some of the rows, by name.
    pub remarks: BTreeMap<String, String>,
}

impl Tally {
    pub fn cpu_seconds(&self) -> f64 {
        self.cpu_ms as f64 / 1000.0
    }

    pub fn proofs_per_second(&self) -> f64 {
        f64::from(self.proofs) / self.cpu_seconds().max(0.001)
    }
}

impl Payoff {
    /// The length of a row's bar, in percent.
    pub fn bar(&self, tally: &Tally) -> u32 {
        100 * tally.proofs / self.rows.iter().fold(1, |most, (_, other)| other.proofs.max(most))
    }
}

/// Whole problems have any number of premises, so counts are grouped up to powers of two.
fn bound(count: u32) -> u32 {
    count.clamp(4, 1 << 31).next_power_of_two()
}

impl Effort {
    pub fn new(snapshot: &Snapshot) -> Result<Self, StoreError> {
        let mut effort =
            Self { tried: vec![BTreeMap::new(); snapshot.problems.len()], ..Self::default() };
        snapshot.visit_attempts(|run, problem, attempt| {
            // The newest come first.
            effort.run = effort.run.max(run);
            if run == effort.run {
                effort.charge(&attempt.strategy, &attempt.ranker, attempt.count, |tally| {
                    tally.attempts += 1;
                    tally.cpu_ms += u64::from(attempt.cpu_ms);
                });
            }
            if !snapshot.problems[problem].0.result.status.is_solved() {
                effort.tried[problem].entry(bound(attempt.count)).or_default().add(attempt);
            }
        })?;
        for origin in snapshot.problems.iter().filter_map(|(record, _)| record.origin.as_ref()) {
            if origin.run == effort.run {
                let (strategy, ranker) = (&*origin.first.strategy, &*origin.first.ranker);
                effort.charge(strategy, ranker, origin.first.count, |tally| tally.proofs += 1);
            }
        }
        Ok(effort)
    }

    fn charge(&mut self, strategy: &str, ranker: &str, count: u32, change: impl Fn(&mut Tally)) {
        for (tallies, name) in [(&mut self.strategies, strategy), (&mut self.rankers, ranker)] {
            match tallies.get_mut(name) {
                Some(tally) => change(tally),
                None => change(tallies.entry(name.into()).or_default()),
            }
        }
        change(self.counts.entry(bound(count)).or_default());
    }

    pub fn payoffs(&self, strategies: BTreeMap<String, String>) -> Vec<Payoff> {
        let best_first = |tallies: &HashMap<Arc<str>, Tally>| {
            let mut rows: Vec<_> =
                tallies.iter().map(|(name, &it)| (name.to_string(), it)).collect();
            rows.sort_by(|left, right| (right.1.proofs, &left.0).cmp(&(left.1.proofs, &right.0)));
            rows
        };
        let counts =
            self.counts.iter().map(|(bound, &it)| (format!("up to {bound}"), it)).collect();
        let tables = [
            Payoff { title: "Strategy", rows: best_first(&self.strategies), remarks: strategies },
            Payoff { title: "Ranker", rows: best_first(&self.rankers), remarks: BTreeMap::new() },
            Payoff { title: "Premises", rows: counts, remarks: BTreeMap::new() },
        ];
        tables.into_iter().filter(|table| !table.rows.is_empty()).collect()
    }
}

impl Tried {
    pub fn sum<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        parts.fold(Self::default(), |sum, it| Self {
            timeouts: sum.timeouts + it.timeouts,
            saturations: sum.saturations + it.saturations,
            others: sum.others + it.others,
            longest_ms: sum.longest_ms.max(it.longest_ms),
            cpu_ms: sum.cpu_ms + it.cpu_ms,
        })
    }

    pub fn failures(&self) -> u32 {
        self.timeouts + self.saturations + self.others
    }

    fn add(&mut self, attempt: &AttemptRecord) {
        match attempt.ending {
            Ending::Timeout => self.timeouts += 1,
            Ending::Saturated => self.saturations += 1,
            Ending::GaveUp => self.others += 1,
            Ending::Proof => return,
        }
        self.longest_ms = self.longest_ms.max(attempt.limit_ms);
        self.cpu_ms += u64::from(attempt.cpu_ms);
    }
}
