//! Runs fixed jobs through the workers and the cache, for tuning and evaluation. No verdict is kept.

use std::time::Duration;

use premisa_provers::{Portfolio, Usage};
use premisa_store::{CachedOutcome, Ending, Hash, Store, milliseconds};
use premisa_tptp::Theory;
use rustc_hash::FxHashMap;

use crate::dispatcher::Dispatcher;
use crate::job::Job;
use crate::session::Error;

/// The cache is committed after this many outcomes, so that an interrupted tuning loses little.
const OUTCOMES_PER_FLUSH: u64 = 64;

/// What became of a job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trial {
    /// Whether it gave a proof that passed the check.
    pub is_proof: bool,
    /// Whether the prover failed, or its proof was rejected.
    pub is_fault: bool,
    /// The CPU time that it took, now or when it was cached.
    pub cpu: Duration,
}

/// A runner of fixed jobs.
pub struct Trials<'a> {
    theory: &'a Theory,
    dispatcher: &'a mut Dispatcher,
    store: &'a mut Store,
}

impl<'a> Trials<'a> {
    /// A runner on an idle dispatcher. `Store::default()` gives a cache in memory.
    pub fn new(theory: &'a Theory, dispatcher: &'a mut Dispatcher, store: &'a mut Store) -> Self {
        Self { theory, dispatcher, store }
    }

    /// The theory of the jobs.
    pub fn theory(&self) -> &'a Theory {
        self.theory
    }

    /// The tools, to which strategies may be added.
    pub fn portfolio(&mut self) -> &mut Portfolio {
        &mut self.dispatcher.portfolio
    }

    /// The CPU time of the process so far.
    pub fn usage(&self) -> Usage {
        self.dispatcher.usage()
    }

    /// Runs the jobs whose outcomes are not cached, and returns a trial for each job.
    pub async fn run(&mut self, jobs: &[Job]) -> Result<Vec<Trial>, Error> {
        let mut trials = vec![Trial::default(); jobs.len()];
        let mut running = FxHashMap::default();
        let mut waiting = jobs.iter().enumerate();
        loop {
            while self.dispatcher.room() > 0
                && let Some((place, job)) = waiting.next()
            {
                let mut job = job.clone();
                let key = self.dispatcher.key(self.theory, &mut job);
                match self.cached(&job, &key) {
                    Some(trial) => trials[place] = trial,
                    None => {
                        _ = running
                            .insert(self.dispatcher.submit(self.theory, &job), (place, job, key))
                    }
                }
            }
            if running.is_empty() {
                return Ok(trials);
            }
            let outcome = self.dispatcher.next_outcome().await?;
            let Some((place, job, key)) = running.remove(&outcome.id) else { continue };
            let (judgement, record) = self.dispatcher.assess(self.theory, &job, key, &outcome);
            let is_fault = judgement.is_err();
            // As the cache would give it, so that a tuning which is started again takes the same course.
            let cpu = Duration::from_millis(milliseconds(outcome.cpu).into());
            trials[place] = Trial { is_proof: matches!(judgement, Ok(Some(_))), is_fault, cpu };
            record.into_iter().for_each(|record| self.store.attempts.insert(record));
            if self.usage().attempts.is_multiple_of(OUTCOMES_PER_FLUSH) {
                self.store.commit(self.theory)?;
            }
        }
    }

    fn cached(&self, job: &Job, key: &Hash) -> Option<Trial> {
        let CachedOutcome { ending, limit_ms, cpu_ms } = self.store.attempts.get(key, job.limit)?;
        let (wanted_ms, cpu) = (milliseconds(job.limit), Duration::from_millis(cpu_ms.into()));
        let is_in_time = limit_ms <= wanted_ms || cpu_ms <= wanted_ms;
        let cpu = if is_in_time { cpu } else { job.limit };
        Some(Trial { is_proof: ending == Ending::Proof && is_in_time, is_fault: false, cpu })
    }
}
