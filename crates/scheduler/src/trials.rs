//! Runs a fixed list of attempts through the attempt cache and the executor, for tuning and evaluation.

use std::time::Duration;

use premisa_provers::{Portfolio, Usage};
use premisa_store::{CachedOutcome, Ending, Store, milliseconds};
use premisa_tptp::Theory;
use rustc_hash::FxHashMap;

use crate::attempt::{Attempt, Outcome};
use crate::error::Error;
use crate::executor::{Executor, Prepared};

/// The cache is committed after this much CPU time, so that an interrupted tuning loses little.
const COMMIT_PAUSE: Duration = Duration::from_secs(2);

/// What came of an attempt. Its verdict is not kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trial {
    /// Whether it gave a proof whose leaves passed the check.
    pub is_proof: bool,
    /// Whether the prover failed, or its proof was rejected.
    pub is_fault: bool,
    /// The CPU time that it took, now or when it was cached.
    pub cpu: Duration,
}

/// A runner of fixed attempts.
pub struct Trials<'a> {
    theory: &'a Theory,
    executor: &'a mut Executor,
    store: &'a mut Store,
    uncommitted: Duration,
}

impl<'a> Trials<'a> {
    /// A runner on an idle executor. `Store::default()` gives a cache in memory.
    pub fn new(theory: &'a Theory, executor: &'a mut Executor, store: &'a mut Store) -> Self {
        Self { theory, executor, store, uncommitted: Duration::ZERO }
    }

    /// The theory of the attempts.
    pub fn theory(&self) -> &'a Theory {
        self.theory
    }

    /// The portfolio, to which strategies may be added.
    pub fn portfolio(&mut self) -> &mut Portfolio {
        self.executor.portfolio_mut()
    }

    /// The CPU time of the process so far.
    pub fn usage(&self) -> Usage {
        self.executor.usage()
    }

    /// Runs the attempts whose outcomes are not cached, and returns a trial for each attempt.
    pub async fn run(&mut self, attempts: Vec<Attempt>) -> Result<Vec<Trial>, Error> {
        let mut trials = vec![Trial::default(); attempts.len()];
        let (mut waiting, mut running) = (attempts.into_iter().enumerate(), FxHashMap::default());
        loop {
            while self.executor.room() > 0
                && let Some((index, attempt)) = waiting.next()
            {
                let prepared = self.executor.prepare(self.theory, attempt);
                if let Some(trial) = self.cached(&prepared) {
                    trials[index] = trial;
                } else {
                    let id = self.executor.new_id();
                    running.insert(id, index);
                    self.executor.submit(self.theory, id, prepared);
                }
            }
            if running.is_empty() {
                return Ok(trials);
            }
            let finished = self.executor.next(self.theory).await?;
            trials[running.remove(&finished.id).expect("the executor was idle")] = Trial {
                is_proof: finished.verdict().is_some(),
                is_fault: matches!(finished.outcome, Outcome::Failed(_)),
                // Rounded as in the cache, so that a tuning which is started again takes the same course.
                cpu: Duration::from_millis(milliseconds(finished.cpu).into()),
            };
            finished.record.into_iter().for_each(|record| self.store.attempts.insert(record));
            self.uncommitted += finished.cpu;
            if self.uncommitted >= COMMIT_PAUSE {
                self.uncommitted = Duration::ZERO;
                self.store.commit(self.theory)?;
            }
        }
    }

    fn cached(&self, prepared: &Prepared) -> Option<Trial> {
        let limit = prepared.attempt.limit;
        let CachedOutcome { ending, limit_ms, cpu_ms } =
            self.store.attempts.get(&prepared.key, limit)?;
        let is_in_time = limit_ms.min(cpu_ms) <= milliseconds(limit);
        let cpu = if is_in_time { Duration::from_millis(cpu_ms.into()) } else { limit };
        Some(Trial { is_proof: ending == Ending::Proof && is_in_time, is_fault: false, cpu })
    }
}
