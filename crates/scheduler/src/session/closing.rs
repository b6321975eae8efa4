//! Writes a run's results, along the way and at its end.

use super::{Error, Session};
use crate::Usage;
use premisa_store::{RunFacts, Stop, Summary};

/// What a finished run leaves.
pub struct Closing {
    /// The counts that were published.
    pub summary: Summary,
    /// The CPU time that was used.
    pub usage: Usage,
    /// Whether a prover was broken, or failed on every attempt at some problem.
    pub had_errors: bool,
}

impl Session {
    /// Writes the results so far.
    pub fn publish(&mut self, stop: Option<Stop>) -> Result<Summary, Error> {
        let beliefs = self.policy.beliefs();
        if !beliefs.is_empty() {
            self.store.learned.posterior = beliefs;
        }
        self.note_first_rankings();
        let facts = self.facts(stop);
        Ok(self.store.publish(&self.theory, &facts)?)
    }

    /// Ends all attempts, keeps the proofs that came in time, and writes the results. Events that arise from this
    /// are left for [`Session::take_events`].
    pub async fn finish(&mut self, stop: Stop) -> Result<Closing, Error> {
        for outcome in self.dispatcher.shutdown().await {
            self.absorb(outcome)?;
        }
        let mut open: Vec<_> = self.active.keys().copied().collect();
        open.sort_unstable();
        open.into_iter().for_each(|problem| self.retire(problem));
        let summary = self.publish(Some(stop))?;
        self.failure.take().map_or(Ok(()), Err)?;
        Ok(Closing { summary, usage: self.usage(), had_errors: self.faults.had_errors })
    }

    fn facts(&self, stop: Option<Stop>) -> RunFacts {
        let (usage, provers) =
            (self.usage(), self.dispatcher.portfolio().backends().map(|(_, it)| it));
        RunFacts {
            seed: self.seed,
            // Asking for a version costs a run of the prover.
            provers: provers
                .filter(|_| self.store.is_persistent())
                .map(|prover| (prover.name().into(), prover.version().into()))
                .collect(),
            cpu_seconds: usage.total().as_secs_f64(),
            own_cpu_seconds: usage.own.as_secs_f64(),
            wall_seconds: self.budget.start.elapsed().as_secs_f64(),
            attempts: usage.attempts,
            stop_reason: stop,
            input: self.input.clone(),
        }
    }
}
