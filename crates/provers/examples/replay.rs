//! A simulated worker for `scripts/bench-slurm`. It runs no prover, and replays recorded outcomes.
//!
//! Usage: `replay REQUESTS REPORTS TALLY`. The first two files are copies of a real worker's streams on
//! the same input. An attempt that has the premises and the time for a recorded proof of its goal may get
//! that proof. Any other ends as a random recorded failure did, or at its own limit. So the
//! load is realistic, but the results mean nothing.
//!
//! At the end, a line is added to `TALLY`: attempts, busy core seconds, and the core seconds that there
//! were since the first attempt came.

#[path = "../src/wire.rs"]
#[allow(dead_code, reason = "a simulated worker needs only a part")]
mod wire;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use premisa_provers::{Attempt, Command, Ending, Limits, Outcome, Piece, StrategyId};
use rand::Rng;
use rand::seq::IndexedRandom;
use serde::de::DeserializeOwned;
use wire::{Decoder, Job, Part, Report, Request};

/// The chance that an attempt finds a proof that is within its reach.
const LUCK: f64 = 0.5;

#[derive(Default)]
struct Recording {
    /// For each goal's text, its proofs with the pieces that they cite.
    proofs: HashMap<String, Vec<(Vec<u32>, Outcome)>>,
    failures: Vec<Outcome>,
}

impl Recording {
    fn read(requests: &str, reports: &str) -> io::Result<Self> {
        let mut goals = HashMap::new();
        each_message(File::open(requests)?, |request| {
            if let Request::Attempt(job) = request {
                goals.insert(job.id, goal(&job).to_string());
            }
        })?;
        let mut reports = BufReader::new(File::open(reports)?);
        reports.skip_until(b'\n')?;
        let mut recording = Self::default();
        each_message(reports, |report| {
            let Report::Finished { outcome, .. } = report else { return };
            match &outcome.ending {
                Ending::Proof { text, .. } => {
                    let proofs = recording.proofs.entry(goals[&outcome.id].clone()).or_default();
                    proofs.push((cited(text), outcome));
                }
                Ending::Timeout | Ending::GaveUp | Ending::Saturated { .. } => {
                    recording.failures.push(outcome);
                }
                _ => {}
            }
        })?;
        Ok(recording)
    }

    fn outcome(&self, job: &Job) -> Outcome {
        let (mut rng, limit) = (rand::rng(), job.limits.cpu);
        let has = |id: &u32| {
            job.parts.iter().any(|part| matches!(part, Part::Shared { id: it, .. } if it == id))
        };
        let mut proofs = self.proofs.get(goal(job)).into_iter().flatten();
        let proof = proofs.find(|(cited, proof)| proof.cpu <= limit && cited.iter().all(has));
        let proof = proof.filter(|_| rng.random_bool(LUCK)).map(|(_, proof)| proof);
        let model = proof.or(self.failures.choose(&mut rng)).expect("failures were recorded");
        if model.ending == Ending::Timeout || model.cpu > limit {
            Outcome {
                id: job.id,
                cpu: limit,
                wall: limit,
                ending: Ending::Timeout,
                has_hung: false,
                work: 0,
            }
        } else {
            Outcome { id: job.id, wall: model.cpu, ..model.clone() }
        }
    }
}

fn goal(job: &Job) -> &str {
    match job.parts.last() {
        Some(Part::Inline { text, .. }) => text,
        _ => "",
    }
}

/// The numbers in leaves such as `file('<stdin>', p12)`.
fn cited(proof: &str) -> Vec<u32> {
    let number = |source: &str| {
        let name = source.split_once(')')?.0.rsplit_once(',')?.1;
        name.trim_matches([' ', '\'']).strip_prefix('p')?.parse().ok()
    };
    proof.split("file(").skip(1).filter_map(number).collect()
}

fn each_message<M: DeserializeOwned>(
    mut stream: impl Read,
    mut take: impl FnMut(M),
) -> io::Result<()> {
    let mut decoder = Decoder::new();
    while let Some(messages) = decoder.read(&mut stream)? {
        messages.into_iter().for_each(&mut take);
    }
    Ok(())
}

#[derive(Default)]
struct Node {
    slots: usize,
    /// Each outcome to come, and when its attempt arrived.
    queue: VecDeque<(Instant, Outcome)>,
    /// By the time at which they end.
    running: BTreeMap<(Instant, u64), Outcome>,
    outbox: Vec<u8>,
    first_attempt: Option<Instant>,
    attempts: u64,
    busy: Duration,
}

impl Node {
    fn obey(&mut self, request: Request, recording: &Recording, now: Instant) {
        match request {
            Request::Setup { slots, .. } => {
                self.slots = slots;
                let ready = Report::Ready { process: std::process::id(), missing_programs: vec![] };
                wire::encode(&ready, &mut self.outbox);
            }
            Request::Attempt(job) => {
                self.first_attempt.get_or_insert(now);
                self.queue.push_back((now, recording.outcome(&job)));
            }
            Request::Cancel(id) => {
                let cancelled = |cpu| Outcome {
                    id,
                    cpu,
                    wall: cpu,
                    ending: Ending::Cancelled,
                    has_hung: false,
                    work: 0,
                };
                if let Some(place) = self.queue.iter().position(|(_, it)| it.id == id) {
                    self.queue.remove(place);
                    self.finish(cancelled(Duration::ZERO));
                } else if let Some(&key) = self.running.keys().find(|key| key.1 == id)
                    && let Some(outcome) = self.running.remove(&key)
                {
                    self.finish(cancelled(outcome.cpu.saturating_sub(key.0 - now)));
                }
            }
            Request::Share { .. } | Request::Define { .. } | Request::Nudge => {}
        }
        self.fill_slots(now);
    }

    /// A core goes on with its next attempt at once, even if this process wakes late.
    fn advance(&mut self, now: Instant) {
        while let Some(first) = self.running.first_entry().filter(|first| first.key().0 <= now) {
            let ((end, _), outcome) = first.remove_entry();
            self.finish(outcome);
            self.fill_slots(end);
        }
    }

    fn fill_slots(&mut self, free_since: Instant) {
        while self.running.len() < self.slots
            && let Some((arrival, outcome)) = self.queue.pop_front()
        {
            self.running.insert((arrival.max(free_since) + outcome.cpu, outcome.id), outcome);
        }
    }

    fn finish(&mut self, outcome: Outcome) {
        self.attempts += 1;
        self.busy += outcome.cpu;
        wire::encode(&Report::Finished { outcome, worker_cpu: Duration::ZERO }, &mut self.outbox);
    }

    fn tally(&self, now: Instant) -> String {
        let begun = self.running.iter().map(|(&(end, _), it)| it.cpu.saturating_sub(end - now));
        let busy = self.busy + begun.sum::<Duration>();
        let offered = (now - self.first_attempt.unwrap_or(now)) * self.slots as u32;
        format!("{} {} {}\n", self.attempts, busy.as_secs_f64(), offered.as_secs_f64())
    }
}

fn main() -> io::Result<()> {
    let [_, requests, reports, tally] = &Vec::from_iter(std::env::args())[..] else {
        return Err(io::Error::other("usage: replay REQUESTS REPORTS TALLY"));
    };
    let recording = Recording::read(requests, reports)?;
    let (sender, incoming) = mpsc::channel();
    std::thread::spawn(move || each_message(io::stdin(), |request| _ = sender.send(request)));
    let mut output = io::stdout().lock();
    writeln!(output, "{}", wire::GREETING)?;
    let mut node = Node::default();
    loop {
        let next_end = node.running.keys().next().map(|&(end, _)| end - Instant::now());
        let request = incoming.recv_timeout(next_end.unwrap_or(Duration::MAX).min(wire::HEARTBEAT));
        let now = Instant::now();
        node.advance(now);
        match request {
            Ok(request) => node.obey(request, &recording, now),
            Err(RecvTimeoutError::Timeout) if node.outbox.is_empty() => {
                wire::encode(&Report::Alive, &mut node.outbox);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                let mut tally = File::options().append(true).create(true).open(tally)?;
                return tally.write_all(node.tally(now).as_bytes());
            }
        }
        output.write_all(&std::mem::take(&mut node.outbox))?;
        output.flush()?;
    }
}
