//! Turns jobs into attempts for the pool, names them for the cache.

use premisa_proof::{Translation, Verdict};
use premisa_provers::{Ending, Limits, Outcome, Piece, Pool, PoolError, Portfolio, Usage, Workers};
use premisa_store::{AttemptRecord, Hash, milliseconds};
use premisa_tptp::Theory;

use crate::job::Job;
use crate::languages::adapt;

/// The way from jobs to provers.
pub struct Dispatcher {
    pub(crate) portfolio: Portfolio,
    pool: Pool,
    translation: Translation,
    memory: Option<u64>,
    next_id: u64,
}

impl Dispatcher {
    /// `memory` is the number of bytes that all provers together may use.
    pub fn new(portfolio: Portfolio, pool: Pool, memory: Option<u64>) -> Self {
        let memory = memory.map(|total| total / pool.slots().max(1) as u64);
        let translation = Translation::default();
        Self { portfolio, pool, translation, memory, next_id: 0 }
    }

    /// The provers and their tools.
    pub fn portfolio(&self) -> &Portfolio {
        &self.portfolio
    }

    /// How many provers run at once.
    pub fn slots(&self) -> usize {
        self.pool.slots()
    }

    /// How many more jobs should be queued, so that no core idles while we learn and choose.
    pub(crate) fn room(&self) -> usize {
        (2 * self.pool.slots()).saturating_sub(self.pool.outstanding())
    }

    pub(crate) fn usage(&self) -> Usage {
        self.pool.usage()
    }

    /// Fits a job's problem to its backend. This must precede [`Self::submit`].
    pub fn adapt(&self, theory: &Theory, job: &mut Job) {
        adapt(&mut job.problem, theory, self.portfolio.backend_of(job.tool));
    }

    /// Adapts a job, and returns its identity in the cache.
    pub(crate) fn key(&self, theory: &Theory, job: &mut Job) -> Hash {
        self.adapt(theory, job);
        job.problem.key(theory, self.portfolio.fingerprint(job.tool), job.seed)
    }

    /// What an outcome shows or why it cannot be believed, and its record if it can be.
    pub(crate) fn assess(
        &self,
        theory: &Theory,
        job: &Job,
        key: Hash,
        outcome: &Outcome,
    ) -> (Result<Option<Verdict>, String>, Option<AttemptRecord>) {
        let judgement = job.judge(theory, &outcome.ending);
        let record = self.record(job, key, outcome).filter(|_| judgement.is_ok());
        (judgement, record)
    }

    /// What the store keeps of a job, unless it was interrupted or the prover failed.
    pub(crate) fn record(&self, job: &Job, key: Hash, outcome: &Outcome) -> Option<AttemptRecord> {
        let ending = match outcome.ending {
            Ending::Proof { .. } | Ending::ForeignProof { .. } => premisa_store::Ending::Proof,
            Ending::Saturated { .. } => premisa_store::Ending::Saturated,
            Ending::GaveUp | Ending::Printed(_) => premisa_store::Ending::GaveUp,
            Ending::Timeout => premisa_store::Ending::Timeout,
            Ending::Cancelled | Ending::MemoryOut | Ending::OutputLimit | Ending::Failed(_) => {
                return None;
            }
        };
        Some(AttemptRecord {
            key,
            ranker: "".into(),
            count: job.problem.premises.len() as u32,
            strategy: self.portfolio.name(job.tool).into(),
            limit_ms: milliseconds(job.limit),
            cpu_ms: milliseconds(outcome.cpu),
            ending,
        })
    }

    /// Queues a job, and returns the id that its outcome will have.
    pub fn submit(&mut self, theory: &Theory, job: &Job) -> u64 {
        let units = self.translation.units(theory, &job.problem).into_iter();
        let pieces = units.map(|unit| match unit.shared_id {
            Some(id) => Piece::shared(id, unit.text, unit.probability),
            None => Piece::inline(unit.text),
        });
        let pieces = pieces.collect();
        let mut limits = Limits::for_cpu(job.limit);
        limits.memory = self.memory;
        self.next_id += 1;
        self.pool.submit(self.portfolio.attempt(self.next_id, job.tool, pieces, limits, job.seed));
        self.next_id
    }

    pub(crate) fn cancel(&mut self, id: u64) {
        self.pool.cancel(id);
    }

    /// Waits for an outcome. It is cancel-safe.
    pub async fn next_outcome(&mut self) -> Result<Outcome, PoolError> {
        self.pool.next_outcome().await
    }

    pub(crate) fn try_next_outcome(&mut self) -> Result<Option<Outcome>, PoolError> {
        self.pool.try_next_outcome()
    }

    /// Ends all provers and workers, and returns the outcomes not yet taken.
    pub async fn shutdown(&mut self) -> Vec<Outcome> {
        self.pool.shutdown().await
    }
}
