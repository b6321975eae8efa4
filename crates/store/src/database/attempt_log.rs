//! Attempts, kept as a log. A night makes millions, so they are packed into one row for each commit, at about
//! 35 bytes each, and indexed in memory by whoever reads them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Database, Hash, to_bytes};
use crate::error::Result;

/// How many chunks are read in one transaction, so that a reader never holds up a run for long.
const CHUNKS_PER_READ: u32 = 256;

/// Stands for a problem in the log.
pub(crate) type Tag = [u8; 8];

pub(crate) fn tag(identity: &Hash) -> Tag {
    *identity.first_chunk().expect("a hash is longer than a tag")
}

/// How a finished attempt ended. Interrupted and crashed attempts are not recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// The prover found a proof.
    Proof,
    /// The prover ran out of inferences.
    Saturated,
    /// The prover stopped by itself with no answer.
    GaveUp,
    /// The prover ran out of time.
    Timeout,
}

/// One finished run of a prover.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AttemptRecord {
    /// The hash of all that decides the outcome, apart from the time limit.
    pub key: Hash,
    /// The ranker that chose the premises.
    pub ranker: Arc<str>,
    /// How many premises were asked of it.
    pub count: u32,
    /// The prover's strategy.
    pub strategy: Arc<str>,
    /// The CPU time allowed.
    pub limit_ms: u32,
    /// The CPU time used.
    pub cpu_ms: u32,
    /// How it ended.
    pub ending: Ending,
}

/// An attempt with what it was made for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LoggedAttempt {
    /// Stands for the problem, if the attempt had one.
    pub problem: Option<Tag>,
    /// The attempt.
    pub record: AttemptRecord,
}

#[derive(Serialize, Deserialize)]
struct Chunk {
    names: Vec<Arc<str>>,
    attempts: Vec<Packed>,
}

/// Rankers and strategies are places in the chunk's `names`.
#[derive(Serialize, Deserialize)]
struct Packed {
    problem: Option<Tag>,
    key: Hash,
    ranker: usize,
    count: u32,
    strategy: usize,
    limit_ms: u32,
    cpu_ms: u32,
    ending: Ending,
}

impl Database {
    /// Calls `visit` with the number, the run and the attempts of each chunk of the log, newest first.
    pub fn visit_attempts(
        &self,
        mut visit: impl FnMut(i64, u32, Vec<LoggedAttempt>),
    ) -> Result<()> {
        let query = "SELECT id, run, records FROM attempts WHERE id < ? ORDER BY id DESC LIMIT ?";
        let mut before = i64::MAX;
        loop {
            let chunks: Vec<(i64, u32, Vec<u8>)> = self.rows(query, (before, CHUNKS_PER_READ))?;
            let Some(last) = chunks.last() else { return Ok(()) };
            before = last.0;
            for (chunk, run, bytes) in chunks {
                let attempts =
                    unpack(&bytes).ok_or_else(|| self.damaged("its attempts cannot be read"));
                visit(chunk, run, attempts?);
            }
        }
    }

    /// Appends a chunk to the log.
    pub fn add_attempts(&self, run: u32, attempts: &[LoggedAttempt]) -> Result<()> {
        self.execute("INSERT INTO attempts VALUES (NULL, ?, ?)", (run, pack(attempts)))
    }

    /// Leaves only `kept` in a chunk of the log.
    pub fn thin_attempts(&self, chunk: i64, kept: &[LoggedAttempt]) -> Result<()> {
        match kept {
            [] => self.execute("DELETE FROM attempts WHERE id = ?", [chunk]),
            _ => self.execute("UPDATE attempts SET records = ? WHERE id = ?", (pack(kept), chunk)),
        }
    }
}

fn pack(attempts: &[LoggedAttempt]) -> Vec<u8> {
    let (mut names, mut places) = (Vec::new(), BTreeMap::new());
    let mut place = |name: &Arc<str>| {
        *places.entry(name.clone()).or_insert_with(|| {
            names.push(name.clone());
            names.len() - 1
        })
    };
    let attempts = (attempts.iter())
        .map(|LoggedAttempt { problem, record }| Packed {
            problem: *problem,
            key: record.key,
            ranker: place(&record.ranker),
            count: record.count,
            strategy: place(&record.strategy),
            limit_ms: record.limit_ms,
            cpu_ms: record.cpu_ms,
            ending: record.ending,
        })
        .collect();
    to_bytes(&Chunk { names, attempts })
}

fn unpack(bytes: &[u8]) -> Option<Vec<LoggedAttempt>> {
    let Chunk { names, attempts } = postcard::from_bytes(bytes).ok()?;
    (attempts.into_iter())
        .map(|Packed { problem, key, ranker, count, strategy, limit_ms, cpu_ms, ending }| {
            let (ranker, strategy) = (names.get(ranker)?.clone(), names.get(strategy)?.clone());
            let record = AttemptRecord { key, ranker, count, strategy, limit_ms, cpu_ms, ending };
            Some(LoggedAttempt { problem, record })
        })
        .collect()
}
