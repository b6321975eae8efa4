//! Runs attempts, for every command that runs any.
//!
//! An attempt goes through three steps: [`Executor::prepare`] adapts its problem to its backend,
//! [`Executor::submit`] sends it to a worker, and [`Executor::next`] judges what the backend answers.

use std::future::poll_fn;
use std::time::Duration;

use premisa_proof::{Finding, Output, Translation};
use premisa_provers::{
    Ending, Limits, Outcome as Report, Piece, PoolError, Portfolio, Usage, Workers,
};
use premisa_store::{AttemptRecord, Credit, Hash, milliseconds};
use premisa_tptp::Theory;
use rustc_hash::FxHashMap;

use crate::attempt::{Attempt, AttemptId, Finished, Outcome, Solution};
use crate::logics::adapt;

/// Each slot has at least the first and at most the second number of attempts, running or queued.
const QUEUE_LENGTH: [usize; 2] = [2, 6];
/// Between those bounds, a slot's attempts have limits of this much in all, so that it stays busy while we rank.
const QUEUE_TIME: Duration = Duration::from_millis(20);

/// An attempt that is ready for its backend.
pub struct Prepared {
    pub(crate) attempt: Attempt,
    /// Its identity in the attempt cache, which holds neither its limit nor the order of its premises.
    pub(crate) key: Hash,
}

/// A portfolio, the workers that run it, and the attempts that they have been given.
pub struct Executor {
    portfolio: Portfolio,
    workers: Box<dyn Workers>,
    translation: Translation,
    /// The bytes that each attempt may use, if the user has set that.
    memory: Option<u64>,
    running: FxHashMap<AttemptId, Prepared>,
    /// The sum of the running attempts' limits.
    reserved: Duration,
    last_id: u64,
}

impl Executor {
    /// `memory` is the number of bytes that all attempts together may use.
    pub fn new(portfolio: Portfolio, workers: impl Workers + 'static, memory: Option<u64>) -> Self {
        Self {
            portfolio,
            memory: memory.map(|total| total / workers.slots().max(1) as u64),
            workers: Box::new(workers),
            translation: Translation::default(),
            running: FxHashMap::default(),
            reserved: Duration::ZERO,
            last_id: 0,
        }
    }

    /// The backends and their strategies.
    pub fn portfolio(&self) -> &Portfolio {
        &self.portfolio
    }

    pub(crate) fn portfolio_mut(&mut self) -> &mut Portfolio {
        &mut self.portfolio
    }

    /// How many attempts run at once.
    pub fn slots(&self) -> usize {
        self.workers.slots()
    }

    /// The CPU time so far.
    pub fn usage(&self) -> Usage {
        self.workers.usage()
    }

    /// As [`Workers::is_counted`].
    pub(crate) fn is_counted(&self) -> bool {
        self.workers.is_counted()
    }

    /// As [`Workers::real_usage`].
    pub(crate) fn real_usage(&self) -> Usage {
        self.workers.real_usage()
    }

    /// How many attempts are running or queued.
    pub fn outstanding(&self) -> usize {
        self.running.len()
    }

    /// The sum of their limits.
    pub(crate) fn reserved(&self) -> Duration {
        self.reserved
    }

    /// How many more attempts should be queued.
    pub fn room(&self) -> usize {
        let (slots, outstanding) = (self.slots(), self.outstanding());
        let [least, most] = QUEUE_LENGTH.map(|length| length * slots);
        let is_short = outstanding < most && self.reserved < QUEUE_TIME * slots as u32;
        least.saturating_sub(outstanding).max(is_short.into())
    }

    /// An id that no other attempt has.
    pub fn new_id(&mut self) -> AttemptId {
        self.last_id += 1;
        AttemptId(self.last_id)
    }

    /// Applies the transforms that the attempt's backend needs.
    pub fn prepare(&self, theory: &Theory, mut attempt: Attempt) -> Prepared {
        let backend = self.portfolio.backend_of(attempt.strategy);
        adapt(&mut attempt.problem, theory, backend);
        let fingerprint = self.portfolio.fingerprint(attempt.strategy);
        Prepared { key: attempt.problem.key(theory, fingerprint, attempt.seed), attempt }
    }

    /// Queues an attempt with a worker.
    pub fn submit(&mut self, theory: &Theory, id: AttemptId, prepared: Prepared) {
        let Attempt { problem, strategy, limit, seed, .. } = &prepared.attempt;
        let pieces = (self.translation.units(theory, problem).into_iter())
            .map(|it| Piece { id: it.shared_id, text: it.text, probability: it.probability })
            .collect();
        let limits = Limits { memory: self.memory, ..Limits::for_cpu(*limit) };
        self.workers.submit(self.portfolio.attempt(id.0, *strategy, pieces, limits, *seed));
        self.reserved += *limit;
        self.running.insert(id, prepared);
    }

    /// Whether one of these attempts is the same as `prepared`, with at least its time.
    pub(crate) fn is_among(&self, prepared: &Prepared, ids: &[AttemptId]) -> bool {
        let mut others = ids.iter().filter_map(|id| self.running.get(id));
        others.any(|it| it.key == prepared.key && it.attempt.limit >= prepared.attempt.limit)
    }

    /// Stops an attempt. It still finishes, perhaps with a proof.
    pub(crate) fn cancel(&mut self, id: AttemptId) {
        self.workers.cancel(id.0);
    }

    /// Stops all attempts, and drops what comes of them.
    pub(crate) fn abandon_all(&mut self) {
        self.running.drain().for_each(|(id, _)| self.workers.cancel(id.0));
        self.reserved = Duration::ZERO;
    }

    /// Waits for an attempt to finish. It is cancel-safe.
    pub async fn next(&mut self, theory: &Theory) -> Result<Finished, PoolError> {
        loop {
            let report = poll_fn(|context| self.workers.poll_outcome(context)).await?;
            if let Some(finished) = self.judge(theory, report) {
                return Ok(finished);
            }
        }
    }

    /// An attempt that has already finished, if there is one.
    pub(crate) fn try_next(&mut self, theory: &Theory) -> Result<Option<Finished>, PoolError> {
        while let Some(report) = self.workers.try_next_outcome()? {
            if let Some(finished) = self.judge(theory, report) {
                return Ok(Some(finished));
            }
        }
        Ok(None)
    }

    /// Ends all attempts and workers, and returns the attempts that had not been taken.
    pub async fn shutdown(&mut self, theory: &Theory) -> Vec<Finished> {
        let reports = self.workers.shutdown().await;
        reports.into_iter().filter_map(|report| self.judge(theory, report)).collect()
    }

    /// What the results say of an attempt that has solved its problem. The session adds its ranker.
    pub(crate) fn credit(&self, attempt: &Attempt, cpu: Duration) -> Credit {
        Credit {
            prover: self.portfolio.backend_of(attempt.strategy).name().into(),
            strategy: self.portfolio.name(attempt.strategy).into(),
            ranker: String::new(),
            count: attempt.problem.premises.len() as u32,
            cpu_ms: milliseconds(cpu),
            elapsed_cpu_s: self.usage().total().as_secs_f64(),
        }
    }

    /// Reads a worker's report, unless its attempt was abandoned.
    fn judge(&mut self, theory: &Theory, report: Report) -> Option<Finished> {
        let Report { id, cpu, wall, ending, has_hung, .. } = report;
        let Prepared { attempt, key } = self.running.remove(&AttemptId(id))?;
        self.reserved -= attempt.limit;
        let outcome = self.outcome(theory, &attempt, ending, cpu);
        let ending = match outcome {
            Outcome::Solved(_) => Some(premisa_store::Ending::Proof),
            Outcome::Saturated(_) => Some(premisa_store::Ending::Saturated),
            Outcome::Suggested(_) | Outcome::GaveUp => Some(premisa_store::Ending::GaveUp),
            Outcome::Timeout => Some(premisa_store::Ending::Timeout),
            Outcome::Cancelled | Outcome::Failed(_) => None,
        };
        let record = ending.map(|ending| AttemptRecord {
            key,
            ranker: Default::default(),
            count: attempt.problem.premises.len() as u32,
            strategy: self.portfolio.name(attempt.strategy).into(),
            limit_ms: milliseconds(attempt.limit),
            cpu_ms: milliseconds(cpu),
            ending,
        });
        Some(Finished { id: AttemptId(id), attempt, outcome, cpu, wall, has_hung, record })
    }

    fn outcome(
        &self,
        theory: &Theory,
        attempt: &Attempt,
        ending: Ending,
        cpu: Duration,
    ) -> Outcome {
        let problem = &attempt.problem;
        let judge = |output| match problem.judge(theory, output) {
            Ok(Finding::Verdict(verdict)) => {
                Outcome::Solved(Box::new(Solution { verdict, credit: self.credit(attempt, cpu) }))
            }
            Ok(Finding::Premises(premises)) => Outcome::Suggested(premises),
            Ok(Finding::Nothing) => Outcome::GaveUp,
            Err(_) if problem.is_outdated(theory) => Outcome::Cancelled,
            Err(rejection) => Outcome::rejected(rejection),
        };
        match ending {
            Ending::Proof { text, answers } => {
                judge(Output::Derivation { text: &text, answers: &answers })
            }
            Ending::ForeignProof { used, text } => {
                judge(Output::Foreign { used: used.as_deref(), text: &text })
            }
            Ending::Timeout => Outcome::Timeout,
            Ending::Cancelled => Outcome::Cancelled,
            // We altered such a problem, so neither its saturation nor a failure on it says anything of the user's.
            _ if !problem.proofs_count() => Outcome::GaveUp,
            Ending::Saturated { model } => Outcome::Saturated(model),
            Ending::GaveUp | Ending::Printed(_) => Outcome::GaveUp,
            Ending::MemoryOut => {
                Outcome::Failed("it ran out of memory. --memory sets the limit".into())
            }
            Ending::OutputLimit => Outcome::Failed("its output passed the limit of 64 MiB".into()),
            Ending::Failed(failure) => {
                Outcome::Failed(problem.in_user_names(theory, &failure.to_string()))
            }
        }
    }
}
