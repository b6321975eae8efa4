//! Workers whose time is the built-in prover's counted work, so that nothing depends on the machine's speed or load.
//!
//! Each limit becomes one of work, and each outcome's time is worked out from the work that it took. Outcomes are given
//! in the order of their attempts, and only to a caller that waits for one.

use std::collections::VecDeque;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::{Attempt, Ending, Limits, Outcome, PoolError, Usage, Workers};

/// What is charged for the work that the prover does not count: sending, reading and judging an attempt and each piece.
const ATTEMPT_COST: Duration = Duration::from_micros(500);
const PIECE_COST: Duration = Duration::from_micros(10);
/// Real limits, which only a prover that hangs would reach.
const LAST_RESORT: Duration = Duration::from_secs(24 * 3600);

/// Makes any workers repeat exactly, as long as they run only the built-in prover.
pub struct Counted<Real> {
    real: Real,
    /// The attempts whose outcomes have not been given, oldest first.
    order: VecDeque<Ticket>,
    arrived: FxHashMap<u64, Outcome>,
    usage: Usage,
}

struct Ticket {
    id: u64,
    overhead: Duration,
    is_cancelled: bool,
}

impl<Real: Workers> Counted<Real> {
    /// Counts from nothing.
    pub fn new(real: Real) -> Self {
        Self {
            real,
            order: VecDeque::new(),
            arrived: FxHashMap::default(),
            usage: Usage::default(),
        }
    }

    /// The outcome of the oldest attempt, if it has arrived.
    fn take_oldest(&mut self) -> Option<Outcome> {
        let outcome = self.arrived.remove(&self.order.front()?.id)?;
        let Ticket { id, overhead, is_cancelled } = self.order.pop_front()?;
        // How far a cancelled attempt got is a matter of chance.
        let outcome =
            if is_cancelled { Outcome::unstarted(id, Ending::Cancelled) } else { outcome };
        let time = overhead + Duration::from_nanos(outcome.work);
        self.usage.provers += time;
        self.usage.attempts += 1;
        Some(Outcome { cpu: time, wall: time, ..outcome })
    }
}

impl<Real: Workers> Workers for Counted<Real> {
    fn slots(&self) -> usize {
        self.real.slots()
    }

    fn outstanding(&self) -> usize {
        self.order.len()
    }

    fn usage(&self) -> Usage {
        self.usage
    }

    fn real_usage(&self) -> Usage {
        self.real.usage()
    }

    fn is_counted(&self) -> bool {
        true
    }

    fn submit(&mut self, mut attempt: Attempt) {
        let overhead = ATTEMPT_COST + PIECE_COST * attempt.pieces.len() as u32;
        self.order.push_back(Ticket { id: attempt.id, overhead, is_cancelled: false });
        let work = attempt.limits.cpu.as_nanos().try_into().ok();
        attempt.limits = Limits { work, cpu: LAST_RESORT, wall: LAST_RESORT, ..attempt.limits };
        self.real.submit(attempt);
    }

    fn cancel(&mut self, id: u64) {
        self.order.iter_mut().filter(|it| it.id == id).for_each(|it| it.is_cancelled = true);
        self.real.cancel(id);
    }

    fn poll_outcome(&mut self, context: &mut Context<'_>) -> Poll<Result<Outcome, PoolError>> {
        loop {
            if let Some(outcome) = self.take_oldest() {
                return Poll::Ready(Ok(outcome));
            }
            let outcome = ready!(self.real.poll_outcome(context))?;
            self.arrived.insert(outcome.id, outcome);
        }
    }

    fn try_next_outcome(&mut self) -> Result<Option<Outcome>, PoolError> {
        Ok(None)
    }

    fn shutdown(&mut self) -> Pin<Box<dyn Future<Output = Vec<Outcome>> + '_>> {
        Box::pin(async {
            self.arrived.extend(self.real.shutdown().await.into_iter().map(|it| (it.id, it)));
            std::iter::from_fn(|| self.take_oldest()).collect()
        })
    }
}
