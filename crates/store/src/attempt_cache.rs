//! The attempt cache: how each prover call ended, by content, and the history of each open problem.

use std::time::Duration;

use premisa_proof::Status;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::database::{AttemptRecord, Database, Ending, Hash, LoggedAttempt, Tag, tag};
use crate::error::Result;

/// The most attempts that a run takes over, newest first. They need 35 bytes each on disk, and 130 in memory.
const KEPT_ATTEMPTS: usize = 3_000_000;

/// A time as the cache keeps it.
pub fn milliseconds(time: Duration) -> u32 {
    time.as_micros().div_ceil(1000).try_into().unwrap_or(u32::MAX)
}

/// How an attempt ended, as the cache has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CachedOutcome {
    /// What came of it.
    pub ending: Ending,
    /// Its CPU limit.
    pub limit_ms: u32,
    /// The CPU time that it took.
    pub cpu_ms: u32,
}

/// The outcomes of finished attempts, so that none is run twice.
#[derive(Default)]
pub struct AttemptCache {
    outcomes: FxHashMap<Hash, CachedOutcome>,
    /// The failures of earlier runs, newest first, until their problem enters.
    histories: FxHashMap<Tag, Vec<AttemptRecord>>,
    uncommitted: Vec<LoggedAttempt>,
    /// What is left of the log's chunks that hold expired attempts.
    thinned: Vec<(i64, Vec<LoggedAttempt>)>,
}

impl AttemptCache {
    /// Reads the log. An attempt from before the run `oldest` has expired, unless its problem is still open.
    pub(crate) fn read(database: &Database, oldest: u32) -> Result<Self> {
        let query = "SELECT identity, record -> '$.result.status' FROM problems
                     WHERE record ->> '$.is_gone' IS NULL";
        let mut open = FxHashSet::default();
        for (identity, status) in database.rows::<(Hash, String)>(query, [])? {
            if !database.decode_json::<Status>(&status)?.is_solved() {
                open.insert(tag(&identity));
            }
        }
        let query = "SELECT ifnull(min(id), 1 << 31) FROM runs WHERE format > 1";
        let first_trusted_run: u32 = database.value(query, [])?;
        let (mut cache, mut room) = (Self::default(), KEPT_ATTEMPTS);
        database.visit_attempts(|chunk, run, mut logged| {
            let count = logged.len();
            logged.retain(|it| run >= oldest || it.problem.is_some_and(|tag| open.contains(&tag)));
            logged.truncate(room);
            room -= logged.len();
            if logged.len() < count {
                cache.thinned.push((chunk, logged.clone()));
            }
            for LoggedAttempt { problem, record } in logged.into_iter().rev() {
                // A cached saturation can settle a problem, and those of format 1 may come from a misread one.
                if record.ending != Ending::Saturated || run >= first_trusted_run {
                    cache.remember(&record);
                }
                if let Some(problem) = problem.filter(|_| record.ending != Ending::Proof) {
                    cache.histories.entry(problem).or_default().push(record);
                }
            }
        })?;
        Ok(cache)
    }

    /// Caches a finished attempt that is part of no problem's history, such as a minimisation.
    pub fn insert(&mut self, record: AttemptRecord) {
        self.log(None, record);
    }

    /// The most informative outcome with this key, unless that is a timeout under less than `limit`.
    pub fn get(&self, key: &Hash, limit: Duration) -> Option<CachedOutcome> {
        let applies =
            |it: &CachedOutcome| it.ending != Ending::Timeout || it.limit_ms >= milliseconds(limit);
        self.outcomes.get(key).copied().filter(applies)
    }

    /// Whether an attempt with this key is known to saturate.
    pub fn is_saturated(&self, key: &Hash) -> bool {
        self.outcomes.get(key).is_some_and(|it| it.ending == Ending::Saturated)
    }

    pub(crate) fn log(&mut self, problem: Option<&Hash>, record: AttemptRecord) {
        self.remember(&record);
        self.uncommitted.push(LoggedAttempt { problem: problem.map(tag), record });
    }

    /// An answer says more than a timeout, and a long timeout more than a short one.
    fn remember(&mut self, record: &AttemptRecord) {
        let worth = |CachedOutcome { ending, limit_ms, .. }| {
            (ending == Ending::Proof, ending != Ending::Timeout, limit_ms)
        };
        let &AttemptRecord { ending, limit_ms, cpu_ms, .. } = record;
        let outcome = CachedOutcome { ending, limit_ms, cpu_ms };
        let known = self.outcomes.entry(record.key).or_insert(outcome);
        if worth(outcome) > worth(*known) {
            *known = outcome;
        }
    }

    /// A problem's failures in earlier runs, oldest first.
    pub(crate) fn take_history(&mut self, identity: &Hash) -> Vec<AttemptRecord> {
        let mut history = self.histories.remove(&tag(identity)).unwrap_or_default();
        history.reverse();
        history
    }

    /// Writes the new attempts. Expired ones go only then, so a run that does not search removes none.
    pub(crate) fn write(&self, database: &Database, run: u32) -> Result<()> {
        if self.uncommitted.is_empty() {
            return Ok(());
        }
        self.thinned.iter().try_for_each(|(chunk, kept)| database.thin_attempts(*chunk, kept))?;
        database.add_attempts(run, &self.uncommitted)
    }

    pub(crate) fn note_committed(&mut self) {
        if !self.uncommitted.is_empty() {
            self.thinned = Vec::new();
            self.uncommitted.clear();
        }
    }
}
