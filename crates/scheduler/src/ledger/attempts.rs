//! Attempts: a cache by content, and each open problem's history.

use std::time::Duration;

use premisa_store::{AttemptRecord, Batch, Ending, Hash, LoggedAttempt, Store, StoreError};
use premisa_tptp::ProblemId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::past::Past;
use super::{KEPT_RUNS, Ledger};
use crate::dispatcher::milliseconds;

/// The most attempts that a run takes over, newest first. They need 35 bytes each on disk, and 130 in memory.
const KEPT_ATTEMPTS: usize = 3_000_000;

/// Stands for a problem in the log.
pub(super) type Tag = [u8; 8];

pub(super) fn tag(identity: &Hash) -> Tag {
    *identity.first_chunk().expect("a hash is longer than a tag")
}

/// How an attempt ended, as the cache has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cached {
    /// What came of it.
    pub ending: Ending,
    /// Its CPU limit.
    pub limit_ms: u32,
    /// The CPU time that it took.
    pub cpu_ms: u32,
}

#[derive(Default)]
pub(super) struct Attempts {
    cache: FxHashMap<Hash, Cached>,
    /// Earlier runs' failures, newest first, until their problem enters.
    histories: FxHashMap<Tag, Vec<AttemptRecord>>,
    unsaved: Vec<LoggedAttempt>,
    /// What is left of the chunks that hold unused attempts.
    thinned: Vec<(i64, Vec<LoggedAttempt>)>,
}

impl Attempts {
    /// Reads the log. An old attempt is dropped unless its problem is still open.
    pub fn read(store: &Store, past: &Past) -> Result<Self, StoreError> {
        let oldest = (past.last_run + 1).saturating_sub(KEPT_RUNS);
        let open: FxHashSet<Tag> = (past.problems.iter())
            .filter(|problem| problem.run >= oldest && !problem.record.result.status.is_solved())
            .map(|problem| tag(&problem.identity))
            .collect();
        let (mut attempts, mut room) = (Self::default(), KEPT_ATTEMPTS);
        store.visit_attempts(|chunk, run, mut logged| {
            let count = logged.len();
            logged.retain(|it| run >= oldest || it.problem.is_some_and(|tag| open.contains(&tag)));
            logged.truncate(room);
            room -= logged.len();
            if logged.len() < count {
                attempts.thinned.push((chunk, logged.clone()));
            }
            for LoggedAttempt { problem, record } in logged.into_iter().rev() {
                attempts.remember(&record);
                if let Some(problem) = problem.filter(|_| record.ending != Ending::Proof) {
                    attempts.histories.entry(problem).or_default().push(record);
                }
            }
        })?;
        Ok(attempts)
    }

    /// An answer says more than a timeout, and a long timeout more than a short one.
    fn remember(&mut self, record: &AttemptRecord) {
        let worth = |Cached { ending, limit_ms, .. }| {
            (ending == Ending::Proof, ending != Ending::Timeout, limit_ms)
        };
        let outcome =
            Cached { ending: record.ending, limit_ms: record.limit_ms, cpu_ms: record.cpu_ms };
        let known = self.cache.entry(record.key).or_insert(outcome);
        if worth(outcome) > worth(*known) {
            *known = outcome;
        }
    }

    fn add(&mut self, problem: Option<Tag>, record: AttemptRecord) {
        self.remember(&record);
        self.unsaved.push(LoggedAttempt { problem, record });
    }

    /// A problem's failures in earlier runs, oldest first.
    pub fn take_history(&mut self, identity: &Hash) -> Vec<AttemptRecord> {
        let mut history = self.histories.remove(&tag(identity)).unwrap_or_default();
        history.reverse();
        history
    }

    pub fn write(&self, batch: &Batch<'_>, run: u32) -> Result<(), StoreError> {
        self.thinned.iter().try_for_each(|(chunk, kept)| batch.thin_attempts(*chunk, kept))?;
        if self.unsaved.is_empty() { Ok(()) } else { batch.add_attempts(run, &self.unsaved) }
    }

    pub fn mark_written(&mut self) {
        self.thinned = Vec::new();
        self.unsaved.clear();
    }
}

impl Ledger {
    /// Notes a finished attempt on a problem, and caches it.
    pub fn record(&mut self, problem: ProblemId, record: AttemptRecord) {
        let index = self.place(problem);
        if self.entries[index].note_ending(record.ending) {
            self.unsaved.entries.push(index);
        }
        self.attempts.add(Some(tag(&self.entries[index].identity)), record);
    }

    /// Notes how work on an open problem ended, if any was done, and returns the problem's status.
    pub(crate) fn close(
        &mut self,
        problem: ProblemId,
        ending: Option<Ending>,
    ) -> premisa_proof::Status {
        let index = self.place(problem);
        if ending.is_some_and(|ending| self.entries[index].note_ending(ending)) {
            self.unsaved.entries.push(index);
        }
        self.entries[index].record.result.status
    }

    /// Caches a finished attempt that is part of no problem's history.
    pub fn cache(&mut self, record: AttemptRecord) {
        self.attempts.add(None, record);
    }

    /// The most telling attempt with this key, unless it only timed out under less than `limit`.
    pub fn cached(&self, key: &Hash, limit: Duration) -> Option<Cached> {
        let tells =
            |it: &Cached| it.ending != Ending::Timeout || it.limit_ms >= milliseconds(limit);
        self.attempts.cache.get(key).copied().filter(tells)
    }

    /// Whether an attempt with this key is known to saturate.
    pub(crate) fn is_saturated(&self, key: &Hash) -> bool {
        self.attempts.cache.get(key).is_some_and(|it| it.ending == Ending::Saturated)
    }
}
