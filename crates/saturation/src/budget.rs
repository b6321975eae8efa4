//! The limits of an attempt, and the reasons for which a search ends.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use crate::clause::ClauseId;

/// What an attempt may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits<'a> {
    /// Counted work. A unit is about a nanosecond of CPU time. Parsing and clausifying are not counted, since a
    /// prover does them only once, so an attempt that ends at this limit always ends in the same state.
    pub work: u64,
    /// CPU time of the calling thread.
    pub cpu: Option<Duration>,
    /// The bytes of the search's own data. More than [`Limits::MOST_MEMORY`] counts as that much.
    pub memory: usize,
    /// Ends the attempt once it is set. It is read about every 50 microseconds.
    pub cancel: Option<&'a AtomicBool>,
}

impl Limits<'_> {
    /// Terms and clauses are numbered with 30 bits, which is enough for this much memory.
    pub const MOST_MEMORY: usize = 3 << 30;
}

impl Default for Limits<'_> {
    /// About ten seconds, and 1 GB.
    fn default() -> Self {
        Self { work: 10_000_000_000, cpu: None, memory: 1 << 30, cancel: None }
    }
}

/// The limit that ended an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// [`Limits::work`].
    Work,
    /// [`Limits::cpu`].
    Time,
    /// [`Limits::memory`].
    Memory,
    /// [`Limits::cancel`].
    Cancelled,
}

pub(crate) enum Stop {
    /// These clauses have no literals, and no choice of assumptions escapes them all.
    Refuted(Vec<ClauseId>),
    Saturated,
    Limit(Limit),
    Inappropriate(String),
}

/// Reading the clock is a system call, so it is done only at every few checks.
const WORK_BETWEEN_CHECKS: u64 = 50_000;
const CHECKS_BETWEEN_CLOCKS: u32 = 4;
const BYTES_BETWEEN_CLOCKS: usize = 30_000;

pub(crate) struct Budget<'a> {
    limits: Limits<'a>,
    deadline: Option<Duration>,
    next_check: u64,
    checks: u32,
    read: usize,
}

fn cpu_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}

impl<'a> Budget<'a> {
    pub fn new(limits: Limits<'a>) -> Self {
        let deadline = limits.cpu.map(|cpu| cpu_time().saturating_add(cpu));
        Self { limits, deadline, next_check: 0, checks: 0, read: 0 }
    }

    #[inline]
    pub fn is_due(&self, work: u64) -> bool {
        work >= self.next_check
    }

    pub fn check(&mut self, work: u64, bytes: usize) -> Result<(), Stop> {
        let is_late = work > self.next_check + WORK_BETWEEN_CHECKS;
        self.next_check = self.limits.work.min(work + WORK_BETWEEN_CHECKS);
        self.checks += 1;
        if work >= self.limits.work {
            Err(Stop::Limit(Limit::Work))
        } else if bytes > self.limits.memory.min(Limits::MOST_MEMORY) {
            Err(Stop::Limit(Limit::Memory))
        } else {
            self.check_outside(is_late || self.checks.is_multiple_of(CHECKS_BETWEEN_CLOCKS))
        }
    }

    /// Looks after time while formulas are parsed and clausified, which has just added `bytes` to the cache.
    pub fn notice_reading(&mut self, bytes: usize) -> Result<(), Stop> {
        self.read += bytes;
        let is_due = self.read > BYTES_BETWEEN_CLOCKS;
        if is_due {
            self.read = 0;
        }
        self.check_outside(is_due)
    }

    fn check_outside(&self, read_clock: bool) -> Result<(), Stop> {
        if self.limits.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            Err(Stop::Limit(Limit::Cancelled))
        } else if read_clock && self.deadline.is_some_and(|deadline| cpu_time() >= deadline) {
            Err(Stop::Limit(Limit::Time))
        } else {
            Ok(())
        }
    }
}
