//! Turns jobs into attempts for the pool, names them for the cache.

use premisa_proof::{Translation, Verdict, first_order_text};
use premisa_provers::{
    Ending, Language, Limits, Outcome, Piece, Pool, PoolError, Portfolio, Usage, Workers,
};
use premisa_store::{AttemptRecord, Hash, milliseconds};
use premisa_tptp::{ContentHash, Theory};

use crate::job::Job;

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

    /// The job's identity in the cache. It holds neither the limit nor the order of the premises.
    pub(crate) fn key(&self, theory: &Theory, job: &Job) -> Hash {
        let formulas = job.formulas(theory);
        let hashes = formulas.map(|formula| u128::from_le_bytes(theory.content_hash(formula).0));
        let mut bytes = hashes.fold(0, u128::wrapping_add).to_le_bytes().to_vec();
        bytes.extend(self.portfolio.fingerprint(job.tool).0);
        bytes.extend(job.seed.to_le_bytes());
        bytes.extend(Translation::VERSION.to_le_bytes());
        for &goal in job.goals(theory) {
            bytes.extend(theory.content_hash(theory.unit(goal).formula).0);
            bytes.push(theory.is_negated(goal).into());
        }
        bytes.extend(job.rules().iter().flat_map(|&rule| theory.content_hash(rule).0));
        ContentHash::of(&bytes).0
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
            count: job.premises.len() as u32,
            strategy: self.portfolio.name(job.tool).into(),
            limit_ms: milliseconds(job.limit),
            cpu_ms: milliseconds(outcome.cpu),
            ending,
        })
    }

    /// Queues a job, and returns the id that its outcome will have.
    pub fn submit(&mut self, theory: &Theory, job: &Job) -> u64 {
        let pieces = self.pieces(theory, job);
        self.submit_pieces(job, pieces)
    }

    /// Queues a job with this text in place of its own.
    pub(crate) fn submit_pieces(&mut self, job: &Job, pieces: Vec<Piece>) -> u64 {
        let mut limits = Limits::for_cpu(job.limit);
        limits.memory = self.memory.unwrap_or(limits.memory);
        self.next_id += 1;
        self.pool.submit(self.portfolio.attempt(self.next_id, job.tool, pieces, limits, job.seed));
        self.next_id
    }

    fn pieces(&mut self, theory: &Theory, job: &Job) -> Vec<Piece> {
        let mut formulas: Vec<_> = job.formulas(theory).collect();
        let texts: Vec<_> =
            formulas.iter().map(|&it| self.translation.premise(theory, it)).collect();
        let goal = match job.has_goal {
            true => self.translation.reduced_goal(theory, job.problem, job.reduction.as_deref()),
            false => "".into(),
        };
        formulas.extend(job.goals(theory).iter().map(|&goal| theory.unit(goal).formula));
        let knows_arithmetic = || self.portfolio.backend_of(job.tool).reads(Language::Arithmetic);
        if let Some(text) =
            first_order_text(theory, &formulas, knows_arithmetic, || texts.concat() + &goal)
        {
            return vec![Piece::inline(text)];
        }
        let shared = formulas.iter().zip(texts).map(|(it, text)| Piece::shared(it.0, text, 1.0));
        shared.chain([Piece::inline(goal)]).collect()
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
