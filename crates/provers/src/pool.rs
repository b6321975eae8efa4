//! Spreads attempts over workers, and gives those of a lost or stalled worker out again.

mod link;
mod outlet;

use std::collections::VecDeque;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::process::{Child, Stdio};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use rustc_hash::FxHashMap;
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::time::{Instant, timeout_at};

use self::link::{Event, Link};
use crate::linux::{children_cpu, own_cpu};
use crate::wire::{Report, Request};
use crate::{Attempt, Ending, Outcome, Usage, Workers};

/// A worker starts its provers one after another, so a large machine gets several.
const SLOTS_PER_LOCAL_WORKER: usize = 8;
/// How long workers may take to answer at first. A cluster can be slow to start them.
const START_PATIENCE: Duration = Duration::from_secs(120);
/// How long workers may take to exit before they are killed.
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(5);

/// A command whose standard input and output lead to a worker, on this machine or another.
#[derive(Clone, Debug)]
pub struct WorkerCommand {
    /// What messages call this worker.
    pub name: String,
    /// The program to run.
    pub program: PathBuf,
    /// Its arguments.
    pub arguments: Vec<OsString>,
    /// How many provers the worker runs at once.
    pub slots: usize,
    /// How many all workers on its machine run at once.
    pub host_slots: usize,
}

impl WorkerCommand {
    /// The workers for `slots` provers on this machine, each run as `premisa worker`.
    pub fn local(premisa: &Path, slots: usize) -> Vec<Self> {
        let host_slots = slots;
        let worker = |(number, slots)| Self {
            name: format!("local worker {number}"),
            program: premisa.into(),
            arguments: vec!["worker".into()],
            slots,
            host_slots,
        };
        (1..).zip(share_out(slots, SLOTS_PER_LOCAL_WORKER)).map(worker).collect()
    }

    /// In a group of its own, the worker gets no Ctrl-C from the terminal, and it survives to end its provers when
    /// our whole group is killed.
    pub(crate) fn spawn(&self) -> std::io::Result<Child> {
        let mut command = std::process::Command::new(&self.program);
        command
            .args(&self.arguments)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
    }
}

/// Cuts `slots` into as few and as equal shares as can be, none above `most`.
pub(crate) fn share_out(slots: usize, most: usize) -> impl Iterator<Item = usize> {
    let count = slots.div_ceil(most);
    (0..count).map(move |number| (slots + number) / count)
}

/// Why a pool cannot work.
#[derive(Debug, thiserror::Error)]
pub enum PoolError {
    /// A worker did not start, is of another version, or lacks a prover.
    #[error("{worker} cannot be used: {cause}")]
    Refused {
        /// The worker's name.
        worker: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The Slurm allocation cannot be read.
    #[error("Slurm cannot be used: {0}")]
    Slurm(String),
    /// All workers are gone.
    #[error("no worker is left to run provers")]
    NoWorkers,
}

/// Workers that run attempts. If it is dropped they still end their provers, but no one waits.
pub struct Pool {
    links: Vec<Link>,
    events: UnboundedReceiver<Event>,
    unfinished: FxHashMap<u64, Assignment>,
    finished: VecDeque<Outcome>,
    /// The CPU time of the outcomes that have been taken, and their number.
    taken: (Duration, u64),
    /// What the children of a shell had used before it made way for this program.
    inherited_cpu: Duration,
    /// The CPU time of probes, fixed before the workers are waited for and can no longer be told from them.
    final_probe_cpu: Option<Duration>,
}

struct Assignment {
    attempt: Attempt,
    worker: usize,
    is_cancelled: bool,
}

impl Pool {
    /// Starts `slots` slots on this machine, with the running executable as the worker.
    pub async fn local(slots: usize, niceness: i32) -> Result<Self, PoolError> {
        let premisa =
            std::env::current_exe().map_err(|error| refused("the local worker", error))?;
        Self::start(&WorkerCommand::local(&premisa, slots), niceness, &[]).await
    }

    /// Starts workers, and waits until each has shown that it is of this version and can run
    /// `programs`. `niceness` is added to that of the workers and their provers.
    pub async fn start(
        workers: &[WorkerCommand],
        niceness: i32,
        programs: &[String],
    ) -> Result<Self, PoolError> {
        let (sender, events) = mpsc::unbounded_channel();
        let mut pool = Self {
            links: Vec::new(),
            events,
            unfinished: FxHashMap::default(),
            finished: VecDeque::new(),
            taken: Default::default(),
            inherited_cpu: children_cpu(),
            final_probe_cpu: None,
        };
        let opened = workers.iter().enumerate().try_for_each(|(number, worker)| {
            let link = Link::open(worker, number, sender.clone()).map_err(|error| {
                refused(&worker.name, format!("{}: {error}", worker.program.display()))
            })?;
            link.send(&Request::Setup {
                slots: worker.slots,
                host_slots: worker.host_slots,
                niceness,
                programs: programs.into(),
            });
            pool.links.push(link);
            Ok(())
        });
        drop(sender);
        let greeted = if opened.is_ok() { pool.await_ready().await } else { opened };
        match greeted {
            Ok(()) => Ok(pool),
            Err(error) => {
                pool.shutdown().await;
                Err(error)
            }
        }
    }

    async fn await_ready(&mut self) -> Result<(), PoolError> {
        let deadline = Instant::now() + START_PATIENCE;
        let mut silent: Vec<usize> = (0..self.links.len()).collect();
        while let Some(&first) = silent.first() {
            let Ok(Some((number, report))) = timeout_at(deadline, self.events.recv()).await else {
                return Err(refused(&self.links[first].name, "it does not answer"));
            };
            let name = &self.links[number].name;
            match report.map_err(|error| refused(name, error))? {
                Report::Ready { missing_programs, .. } if !missing_programs.is_empty() => {
                    return Err(refused(name, format!("it lacks {}", missing_programs.join(", "))));
                }
                Report::Ready { process, .. } => {
                    self.links[number].meet(process);
                    silent.retain(|&other| other != number);
                }
                _ => {}
            }
        }
        if self.slots() == 0 { Err(PoolError::NoWorkers) } else { Ok(()) }
    }

    /// The CPU time of the workers and of commands such as `srun` that lead to them, without their attempts, as of
    /// their last reports.
    pub fn worker_cpu(&self) -> Duration {
        self.links.iter().map(|link| link.cpu + link.carrier_cpu).sum()
    }

    fn take_finished(&mut self) -> Option<Outcome> {
        let outcome = self.finished.pop_front()?;
        self.taken = (self.taken.0 + outcome.cpu, self.taken.1 + 1);
        Some(outcome)
    }

    fn handle(&mut self, (number, report): Event) {
        let link = &mut self.links[number];
        match report {
            Ok(Report::Finished { outcome, worker_cpu }) => {
                link.cpu = worker_cpu;
                // A worker that is told to terminate cancels its attempts unasked. Those stay
                // unfinished, and are given out again when it is gone.
                let is_final = |assignment: &Assignment| {
                    outcome.ending != Ending::Cancelled
                        || assignment.is_cancelled
                        || !link.is_open()
                };
                if self.unfinished.get(&outcome.id).is_some_and(is_final) {
                    self.unfinished.remove(&outcome.id);
                    link.load -= 1;
                    self.finished.push_back(outcome);
                }
            }
            Ok(Report::Ready { .. } | Report::Alive) => link.read_carrier_cpu(),
            Err(error) => {
                link.read_carrier_cpu();
                if link.is_open() {
                    tracing::warn!("{} is lost: {error}", link.name);
                }
                link.close();
                self.reassign(number);
            }
        }
    }

    fn reassign(&mut self, lost: usize) {
        let orphans = self.unfinished.extract_if(|_, assignment| assignment.worker == lost);
        let mut orphans: Vec<_> = orphans.collect();
        orphans.sort_unstable_by_key(|&(id, _)| id);
        for (id, assignment) in orphans {
            if assignment.is_cancelled {
                self.finished.push_back(Outcome::unstarted(id, Ending::Cancelled));
            } else {
                self.submit(assignment.attempt);
            }
        }
    }

    async fn end_workers(&mut self) -> Vec<Outcome> {
        self.final_probe_cpu.get_or_insert_with(children_cpu);
        self.links.iter_mut().for_each(Link::close);
        let deadline = Instant::now() + SHUTDOWN_PATIENCE;
        while let Ok(Some(event)) = timeout_at(deadline, self.events.recv()).await {
            self.handle(event);
        }
        for number in 0..self.links.len() {
            // A worker that has closed its output has no provers left, and any other is stuck.
            let process = &mut self.links[number].process;
            _ = process.kill().and_then(|()| process.wait());
            self.reassign(number);
        }
        std::iter::from_fn(|| self.take_finished()).collect()
    }
}

impl Workers for Pool {
    fn slots(&self) -> usize {
        self.links.iter().filter(|link| link.is_open()).map(|link| link.slots).sum()
    }

    fn outstanding(&self) -> usize {
        self.unfinished.len() + self.finished.len()
    }

    fn usage(&self) -> Usage {
        // Probes are children of this process, while attempts are children of the workers.
        let probes = self.final_probe_cpu.unwrap_or_else(children_cpu) - self.inherited_cpu;
        let (cpu, attempts) = self.taken;
        Usage { own: own_cpu() + self.worker_cpu(), provers: cpu + probes, attempts }
    }

    /// The attempt goes to the least loaded worker, which starts its attempts in order.
    fn submit(&mut self, attempt: Attempt) {
        let open = self.links.iter_mut().enumerate().filter(|(_, link)| link.is_open());
        let emptiest = open.min_by(|(_, left), (_, right)| {
            ((left.load + 1) * right.slots).cmp(&((right.load + 1) * left.slots))
        });
        // With no worker left, `poll_outcome` reports the error.
        let Some((worker, link)) = emptiest else {
            return self.finished.push_back(Outcome::unstarted(attempt.id, Ending::Cancelled));
        };
        link.submit(&attempt);
        let assignment = Assignment { attempt, worker, is_cancelled: false };
        let earlier = self.unfinished.insert(assignment.attempt.id, assignment);
        assert!(earlier.is_none(), "two unfinished attempts have one id");
    }

    fn cancel(&mut self, id: u64) {
        if let Some(assignment) = self.unfinished.get_mut(&id) {
            assignment.is_cancelled = true;
            self.links[assignment.worker].send(&Request::Cancel(id));
        }
    }

    fn poll_outcome(&mut self, context: &mut Context<'_>) -> Poll<Result<Outcome, PoolError>> {
        while self.links.iter().any(Link::is_open) {
            if let Some(outcome) = self.take_finished() {
                return Poll::Ready(Ok(outcome));
            }
            // Unlike `poll_recv`, `try_recv` never holds an event back to make the task yield.
            let event = match self.events.try_recv() {
                Ok(event) => Some(event),
                Err(_) => ready!(self.events.poll_recv(context)),
            };
            let Some(event) = event else { break };
            self.handle(event);
        }
        Poll::Ready(Err(PoolError::NoWorkers))
    }

    fn shutdown(&mut self) -> Pin<Box<dyn Future<Output = Vec<Outcome>> + '_>> {
        Box::pin(self.end_workers())
    }
}

fn refused(worker: &str, cause: impl ToString) -> PoolError {
    PoolError::Refused { worker: worker.into(), cause: cause.to_string() }
}
