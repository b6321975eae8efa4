//! What runs attempts: the real [`Pool`](crate::Pool), or a simulation in tests.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use crate::{Attempt, Outcome, PoolError};

/// The CPU time of a run so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// The time of premisa itself and its workers, outside attempts.
    pub own: Duration,
    /// The time of the attempts that have ended, and of toy problems.
    pub provers: Duration,
    /// How many attempts have ended.
    pub attempts: u64,
}

impl Usage {
    /// The time of premisa and all its descendants.
    pub fn total(&self) -> Duration {
        self.own + self.provers
    }
}

/// Runs attempts on some number of slots. Each attempt that is submitted has exactly one outcome.
pub trait Workers {
    /// How many attempts run at once. It falls when a worker is lost.
    fn slots(&self) -> usize;

    /// How many attempts have been submitted whose outcome has not been taken.
    fn outstanding(&self) -> usize;

    /// The CPU time so far. An attempt counts once its outcome has been taken.
    fn usage(&self) -> Usage;

    /// Whether their time is [counted work](crate::Counted). Their caller must then go by no other clock.
    fn is_counted(&self) -> bool {
        false
    }

    /// The CPU time so far as the kernel has measured it, even if [`Workers::usage`] is counted.
    fn real_usage(&self) -> Usage {
        self.usage()
    }

    /// Queues an attempt. This never blocks, and the attempt goes ahead whether or not the workers are polled.
    fn submit(&mut self, attempt: Attempt);

    /// Stops an attempt, if it is unfinished. Its outcome still comes, and may be an answer.
    fn cancel(&mut self, id: u64);

    /// Takes the next outcome, or has the task woken when there is one.
    fn poll_outcome(&mut self, context: &mut Context<'_>) -> Poll<Result<Outcome, PoolError>>;

    /// Ends all attempts, waits until every process is gone, and returns the outcomes that were not yet taken. Most
    /// of them are cancelled, but some may be proofs.
    fn shutdown(&mut self) -> Pin<Box<dyn Future<Output = Vec<Outcome>> + '_>>;

    /// The next outcome, if one has already arrived.
    fn try_next_outcome(&mut self) -> Result<Option<Outcome>, PoolError> {
        match self.poll_outcome(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => outcome.map(Some),
            Poll::Pending => Ok(None),
        }
    }

    /// Waits for the next outcome, for ever if nothing is outstanding. It is cancel-safe.
    fn next_outcome(&mut self) -> impl Future<Output = Result<Outcome, PoolError>>
    where
        Self: Sized,
    {
        std::future::poll_fn(|context| self.poll_outcome(context))
    }
}
