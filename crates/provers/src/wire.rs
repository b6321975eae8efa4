//! The messages between a pool and a worker, and between a worker and its residents.
//!
//! The worker first prints [`GREETING`], as a line of text that any version can read. After that
//! each message is a 32-bit length and a `postcard` encoding.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Attempt, Command, Limits, Outcome, Piece, StrategyId};

pub const GREETING: &str = concat!("premisa worker ", env!("CARGO_PKG_VERSION"));
/// How often a worker reports [`Report::Alive`].
pub const HEARTBEAT: Duration = Duration::from_secs(1);

/// From the pool to a worker.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Comes first, and is answered by [`Report::Ready`].
    Setup {
        slots: usize,
        /// The slots of all workers on the same machine, which share its memory.
        host_slots: usize,
        niceness: i32,
        programs: Vec<String>,
    },
    Share {
        id: u32,
        text: Arc<str>,
    },
    Define {
        strategy: StrategyId,
        command: Arc<Command>,
    },
    Attempt(Job),
    Cancel(u64),
    /// Means nothing. See [`Decoder::awaits_rest`].
    Nudge,
}

/// An attempt that names its strategy and its shared pieces by id.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub id: u64,
    pub strategy: StrategyId,
    pub parts: Vec<Part>,
    pub limits: Limits,
    pub seed: u32,
}

#[derive(Serialize, Deserialize)]
pub enum Part {
    Shared { id: u32, probability: f32 },
    Inline { text: Arc<str>, probability: f32 },
}

/// From a worker to the pool.
#[derive(Serialize, Deserialize)]
pub enum Report {
    Ready { process: u32, missing_programs: Vec<String> },
    Alive,
    Finished { outcome: Outcome, worker_cpu: Duration },
}

/// Appends a message to a buffer.
pub fn encode(message: &impl Serialize, buffer: &mut Vec<u8>) {
    const HEADER: usize = size_of::<u32>();
    let start = buffer.len();
    buffer.extend([0; HEADER]);
    *buffer =
        postcard::to_extend(message, std::mem::take(buffer)).expect("messages are plain data");
    let length = u32::try_from(buffer.len() - start - HEADER).expect("a message is below 4 GiB");
    buffer[start..][..HEADER].copy_from_slice(&length.to_le_bytes());
}

/// Turns attempts into requests, and sends each command and each shared piece only once.
#[derive(Default)]
pub struct Sender {
    commands: FxHashSet<StrategyId>,
    pieces: FxHashSet<u32>,
}

impl Sender {
    /// Appends the requests for an attempt to a buffer.
    pub fn encode(&mut self, attempt: &Attempt, buffer: &mut Vec<u8>) {
        let &Attempt { id, strategy, limits, seed, .. } = attempt;
        if self.commands.insert(strategy) {
            encode(&Request::Define { strategy, command: attempt.command.clone() }, buffer);
        }
        let parts = attempt.pieces.iter().map(|&Piece { id, ref text, probability }| {
            let Some(id) = id else { return Part::Inline { text: text.clone(), probability } };
            if self.pieces.insert(id) {
                encode(&Request::Share { id, text: text.clone() }, buffer);
            }
            Part::Shared { id, probability }
        });
        let parts = parts.collect();
        encode(&Request::Attempt(Job { id, strategy, parts, limits, seed }), buffer);
    }
}

/// Turns the requests of a [`Sender`] back into attempts.
#[derive(Default)]
pub struct Receiver {
    commands: FxHashMap<StrategyId, Arc<Command>>,
    pieces: FxHashMap<u32, Arc<str>>,
}

impl Receiver {
    /// Returns the attempt that a request completes, if it completes one.
    pub fn receive(&mut self, request: Request) -> io::Result<Option<Attempt>> {
        match request {
            Request::Share { id, text } => _ = self.pieces.insert(id, text),
            Request::Define { strategy, command } => _ = self.commands.insert(strategy, command),
            Request::Attempt(job) => {
                let unknown = || io::Error::other("an attempt names what was never sent");
                return self.attempt(job).map(Some).ok_or_else(unknown);
            }
            Request::Setup { .. } | Request::Cancel(_) | Request::Nudge => {}
        }
        Ok(None)
    }

    fn attempt(&self, Job { id, strategy, parts, limits, seed }: Job) -> Option<Attempt> {
        let mut pieces = Vec::with_capacity(parts.len());
        for part in parts {
            pieces.push(match part {
                Part::Shared { id, probability } => {
                    Piece::shared(id, self.pieces.get(&id)?.clone(), probability)
                }
                Part::Inline { text, probability } => Piece { id: None, text, probability },
            });
        }
        let command = self.commands.get(&strategy)?.clone();
        Some(Attempt { id, strategy, command, pieces, limits, seed })
    }
}

/// Cuts a stream of bytes into messages.
pub struct Decoder {
    chunk: Vec<u8>,
    pending: Vec<u8>,
}

impl Decoder {
    pub fn new() -> Self {
        Self { chunk: vec![0; 1 << 16], pending: Vec::new() }
    }

    /// Whether a message has come only in part. The reader should then send something back.
    ///
    /// `srun` forwards a stream over TCP in pieces of 1 KiB, with Nagle's algorithm on. The second
    /// piece waits until the first is acknowledged, which takes 40 ms unless data goes the other way.
    pub fn awaits_rest(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Reads once, and returns the messages that are now whole, or `None` at the stream's end.
    pub fn read<M: DeserializeOwned>(
        &mut self,
        stream: &mut impl io::Read,
    ) -> io::Result<Option<Vec<M>>> {
        match stream.read(&mut self.chunk) {
            Ok(0) => return Ok(None),
            Ok(count) => self.pending.extend(&self.chunk[..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        let mut messages = Vec::new();
        let mut rest = self.pending.as_slice();
        while let Some((length, tail)) = rest.split_first_chunk()
            && let Some((body, tail)) = tail.split_at_checked(u32::from_le_bytes(*length) as usize)
        {
            messages.push(postcard::from_bytes(body).map_err(io::Error::other)?);
            rest = tail;
        }
        self.pending.drain(..self.pending.len() - rest.len());
        Ok(Some(messages))
    }
}
