//! A resident: a process that runs one slot's attempts inside itself, and keeps what it has parsed between them.
//!
//! It is the worker's own executable, and speaks the worker's protocol over a socket. It keeps its own limits and
//! stops when a flag in shared memory is raised. If it fails to, or crashes, the worker replaces it, which costs one
//! attempt and its cache. All of its CPU time, its start included, is charged to its attempts.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::process::Pid;

use crate::backend::{Execution, Kind};
use crate::linux::{self, OWN_EXECUTABLE, OomKills, SharedFlag};
use crate::run::{self, EXCERPT_BYTES, GRACE, LONGEST_PAUSE, SHORTEST_PAUSE};
use crate::wire::{self, Decoder, Receiver, Report, Sender};
use crate::{Attempt, Command, Ending, Failure, Limits, Outcome};

/// Set in the environment of a `premisa worker` that is to be a resident.
const MARK: &str = "PREMISA_RESIDENT";

pub fn is_this_process() -> bool {
    std::env::var_os(MARK).is_some()
}

/// The resident's side: runs attempts until the socket on standard input closes.
pub fn serve() -> io::Result<()> {
    let mut socket = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let cancel = SharedFlag::inherited()?;
    let (mut decoder, mut receiver) = (Decoder::new(), Receiver::default());
    let (mut engines, mut bytes) = (HashMap::new(), Vec::new());
    while let Some(requests) = decoder.read(&mut socket)? {
        for request in requests {
            let Some(attempt) = receiver.receive(request)? else { continue };
            let kind = Kind::named(attempt.command.kind.as_deref());
            let Execution::Resident(start) = kind.execution else {
                return Err(io::Error::other("a resident was sent another kind of attempt"));
            };
            let (ending, work) =
                engines.entry(kind.name).or_insert_with(start).run(&attempt, &cancel);
            let outcome = Outcome { work, ..Outcome::unstarted(attempt.id, ending) };
            bytes.clear();
            wire::encode(&Report::Finished { outcome, worker_cpu: linux::own_cpu() }, &mut bytes);
            socket.write_all(&bytes)?;
        }
    }
    Ok(())
}

/// The worker's side of a resident.
pub struct Resident {
    pub process: Pid,
    /// The limit that it was started with.
    pub memory: Option<u64>,
    socket: UnixStream,
    /// Its standard output and standard error.
    log: File,
    cancel: SharedFlag,
    sender: Sender,
    decoder: Decoder,
    /// Its CPU time at the end of its last attempt.
    charged: Duration,
    task: Option<Task>,
    /// Whether it has been killed. Its last outcome may still be on the way.
    pub is_killed: bool,
}

/// The attempt that a resident is running.
struct Task {
    attempt: Attempt,
    started: Instant,
    /// The resident is killed when its CPU clock reaches this time.
    cpu_deadline: Duration,
    next_check: Instant,
    /// How the attempt ends if the resident is killed, once there is a reason to kill it.
    stopped: Option<Ending>,
}

impl Resident {
    pub fn start(limits: &Limits) -> io::Result<Self> {
        let command = Command {
            program: OWN_EXECUTABLE.into(),
            arguments: vec!["worker".into()],
            environment: BTreeMap::from([(MARK.into(), "1".into())]),
            ..Command::default()
        };
        let (socket, theirs) = UnixStream::pair()?;
        let (theirs, log) = (File::from(OwnedFd::from(theirs)), linux::memory_file()?);
        let (cancel, flag) = SharedFlag::new()?;
        let limits = Limits { cpu: Duration::MAX, ..*limits };
        Ok(Self {
            process: linux::spawn(&command, &[&theirs, &log, &log, &flag], &limits)?,
            memory: limits.memory,
            socket,
            log,
            cancel,
            sender: Sender::default(),
            decoder: Decoder::new(),
            charged: Duration::ZERO,
            task: None,
            is_killed: false,
        })
    }

    /// The id of the attempt that it is running.
    pub fn attempt(&self) -> Option<u64> {
        Some(self.task.as_ref()?.attempt.id)
    }

    /// The earliest time at which it can have overrun a limit.
    pub fn next_check(&self) -> Option<Instant> {
        Some(self.task.as_ref()?.next_check)
    }

    /// Gives an idle resident an attempt. It is waiting to read, so this does not block for long.
    pub fn submit(&mut self, attempt: Attempt) {
        let mut bytes = Vec::new();
        self.sender.encode(&attempt, &mut bytes);
        self.cancel.set(false);
        // If it has died, the next read says so.
        _ = self.socket.write_all(&bytes);
        let (started, limits) = (Instant::now(), attempt.limits);
        let allowed = limits.cpu.saturating_add(limits.cpu / 10 + GRACE);
        self.task = Some(Task {
            attempt,
            started,
            cpu_deadline: self.charged.saturating_add(allowed),
            next_check: started + limits.wall.min(allowed).min(LONGEST_PAUSE),
            stopped: None,
        });
    }

    /// Asks it to stop its attempt, and leaves it a little time to do so.
    pub fn cancel(&mut self) {
        let Some(task) = &mut self.task else { return };
        self.cancel.set(true);
        task.stopped.get_or_insert(Ending::Cancelled);
        task.cpu_deadline = task.cpu_deadline.min(linux::process_cpu(self.process) + GRACE);
    }

    /// Kills it if it has overrun a time limit.
    pub fn check_limits(&mut self, now: Instant) {
        let Some(task) = self.task.as_mut().filter(|task| now >= task.next_check) else { return };
        let cpu_left = task.cpu_deadline.saturating_sub(linux::process_cpu(self.process));
        let left = cpu_left.min(task.attempt.limits.wall.saturating_sub(now - task.started));
        task.next_check = now + left.clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        if left.is_zero() {
            task.stopped.get_or_insert(Ending::Timeout);
            self.is_killed = true;
            linux::kill_group(self.process);
        }
    }

    /// Reads once from its socket, and returns the outcome if all of it has come. It fails if the resident is gone.
    pub fn read(&mut self) -> io::Result<Option<Outcome>> {
        let reports = self.decoder.read(&mut self.socket)?.ok_or(io::ErrorKind::UnexpectedEof)?;
        let Some(Report::Finished { outcome, worker_cpu }) = reports.into_iter().next() else {
            return Ok(None);
        };
        let cpu = worker_cpu - std::mem::replace(&mut self.charged, worker_cpu);
        Ok(self.task.take().map(|task| Outcome { cpu, wall: task.started.elapsed(), ..outcome }))
    }

    /// Kills and reaps it, and returns the outcome of the attempt that it was running.
    pub fn end(self, kills: &mut OomKills) -> Option<Outcome> {
        let mut cpu = Duration::ZERO;
        let status = linux::end_group(self.process, &mut cpu);
        let Task { attempt, started, stopped, .. } = self.task?;
        let message = run::read_end(&self.log, EXCERPT_BYTES).unwrap_or_default();
        let ending = stopped.unwrap_or_else(|| match run::is_memory_out(status, &message, kills) {
            true => Ending::MemoryOut,
            false => Ending::Failed(Failure {
                cause: "the prover crashed".into(),
                command: attempt.command.to_string(),
                status: status.to_string(),
                stderr: message.trim().into(),
                is_crash: true,
            }),
        });
        let (cpu, wall) = (cpu.saturating_sub(self.charged), started.elapsed());
        Some(Outcome { cpu, wall, ..Outcome::unstarted(attempt.id, ending) })
    }
}

impl AsFd for Resident {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}
