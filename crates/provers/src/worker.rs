//! The worker: one thread that starts provers, keeps their limits and reports how they ended.
//!
//! It blocks only in `poll`. So limits are kept while the coordinator is busy or suspended.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::Instant;

use rustix::event::{PollFd, PollFlags};

use crate::backend::{Execution, Kind};
use crate::linux::{self, OomKills, Signals};
use crate::run::Run;
use crate::wire::{self, Decoder, Job, Part, Report, Request};
use crate::{Command, Ending, Limits, Outcome, StrategyId};

/// No prover works with less memory than this.
const LEAST_MEMORY: u64 = 128 << 20;

/// Serves a [`Pool`](crate::Pool) on standard input and output, until the input closes or the
/// process is told to terminate. No prover is left when it returns.
///
/// This takes over the signals and children of the process, which must have no other thread.
pub fn serve() -> io::Result<()> {
    linux::adopt_orphans()?;
    let mut signals = Signals::take_over()?;
    // The standard handles buffer, which would hide bytes from `poll`.
    let mut input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    writeln!(output, "{}", wire::GREETING)?;

    let mut worker = Worker { oom_kills: OomKills::watch(), ..Worker::default() };
    rustix::io::ioctl_fionbio(&output, true)?;
    let served = worker.serve(&mut input, &mut output, &mut signals);
    worker.stop_all();
    rustix::io::ioctl_fionbio(&output, false)?;
    match served.and_then(|()| output.write_all(worker.outbox.make_contiguous())) {
        // The coordinator is gone, and no one is left to tell.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

#[derive(Default)]
struct Worker {
    slots: usize,
    /// The memory for an attempt that has no limit of its own, if it is less than usual.
    memory_share: Option<u64>,
    oom_kills: OomKills,
    commands: HashMap<StrategyId, Arc<Command>>,
    shared: HashMap<u32, Arc<str>>,
    queue: VecDeque<Job>,
    runs: Vec<Run>,
    /// Reports that the pool has not taken yet.
    outbox: VecDeque<u8>,
}

impl Worker {
    fn serve(
        &mut self,
        input: &mut File,
        output: &mut File,
        signals: &mut Signals,
    ) -> io::Result<()> {
        let mut decoder = Decoder::new();
        let mut next_beat = Instant::now() + wire::HEARTBEAT;
        loop {
            let [has_input, has_signal] = self.wait(input, output, signals, next_beat)?;
            if has_signal {
                if signals.next_is_stop()? {
                    return Ok(());
                }
                self.finish_exited();
            }
            if has_input {
                let Some(requests) = decoder.read(input)? else { return Ok(()) };
                requests.into_iter().try_for_each(|request| self.obey(request))?;
                if decoder.awaits_rest() && self.outbox.is_empty() {
                    self.post(&Report::Alive);
                }
            }
            let now = Instant::now();
            self.runs.iter_mut().for_each(|run| run.check_limits(now));
            self.fill_slots()?;
            if now >= next_beat {
                next_beat = now + wire::HEARTBEAT;
                self.post(&Report::Alive);
            }
            self.send(output)?;
        }
    }

    /// Sleeps until there is something to do, and says whether input and signals are among it.
    fn wait(
        &self,
        input: &File,
        output: &File,
        signals: &Signals,
        latest: Instant,
    ) -> io::Result<[bool; 2]> {
        let mut files = [
            PollFd::new(input, PollFlags::IN),
            PollFd::new(signals, PollFlags::IN),
            PollFd::new(output, PollFlags::OUT),
        ];
        let watched = if self.outbox.is_empty() { 2 } else { 3 };
        let next_check = self.runs.iter().map(|run| run.next_check).fold(latest, Instant::min);
        let pause = next_check.saturating_duration_since(Instant::now()).try_into().ok();
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut files[..watched], pause.as_ref()))?;
        Ok([&files[0], &files[1]].map(|file| !file.revents().is_empty()))
    }

    fn obey(&mut self, request: Request) -> io::Result<()> {
        match request {
            Request::Setup { slots, host_slots, niceness, mut programs } => {
                self.slots = slots;
                self.memory_share =
                    linux::memory_allowance().map(|it| memory_share(it, host_slots));
                rustix::process::nice(niceness)?;
                programs.retain(|program| which::which(program).is_err());
                self.post(&Report::Ready {
                    process: std::process::id(),
                    missing_programs: programs,
                });
            }
            Request::Share { id, text } => _ = self.shared.insert(id, text),
            Request::Define { strategy, command } => _ = self.commands.insert(strategy, command),
            Request::Nudge => {}
            Request::Attempt(job) => self.queue.push_back(job),
            Request::Cancel(id) => {
                if let Some(run) = self.runs.iter_mut().find(|run| run.id == id) {
                    run.stop(Ending::Cancelled);
                } else if let Some(place) = self.queue.iter().position(|job| job.id == id) {
                    self.queue.remove(place);
                    self.report(Outcome::unstarted(id, Ending::Cancelled));
                }
            }
        }
        Ok(())
    }

    fn fill_slots(&mut self) -> io::Result<()> {
        while self.runs.len() < self.slots
            && let Some(mut job) = self.queue.pop_front()
        {
            job.limits.memory = job.limits.memory.or(self.memory_share);
            let command = self.commands.get(&job.strategy);
            let command = command.ok_or_else(|| io::Error::other("a command was never sent"))?;
            let started = match Kind::named(command.kind.as_deref()).execution {
                Execution::Process(dialect) => {
                    let mut command = command.instantiate(&job.limits, job.seed);
                    (dialect.write)(self.text_of(&job)?, &mut command).and_then(|input| {
                        let run = Run::start(job.id, command, dialect, &input, job.limits);
                        run.map(|run| self.runs.push(run)).map_err(Ending::Failed)
                    })
                }
            };
            started.unwrap_or_else(|ending| self.report(Outcome::unstarted(job.id, ending)));
        }
        Ok(())
    }

    fn text_of(&self, job: &Job) -> io::Result<String> {
        let texts = job.parts.iter().map(|part| match part {
            Part::Shared { id, .. } => self.shared.get(id).map(AsRef::as_ref),
            Part::Inline { text, .. } => Some(&**text),
        });
        texts
            .collect::<Option<_>>()
            .ok_or_else(|| io::Error::other("a shared piece was never sent"))
    }

    fn finish_exited(&mut self) {
        while let Some(place) = self.runs.iter().position(|run| linux::has_exited(run.leader)) {
            self.finish(place);
        }
    }

    fn finish(&mut self, place: usize) {
        let run = self.runs.swap_remove(place);
        let groups: Vec<_> = self.runs.iter().map(|run| run.leader).collect();
        let outcome = run.finish(&mut self.oom_kills, |usage| linux::end_strays(&groups, usage));
        self.report(outcome);
    }

    fn stop_all(&mut self) {
        self.runs.iter_mut().for_each(|run| run.stop(Ending::Cancelled));
        while !self.runs.is_empty() {
            self.finish(0);
        }
    }

    fn report(&mut self, outcome: Outcome) {
        let worker_cpu = linux::own_cpu();
        self.post(&Report::Finished { outcome, worker_cpu });
    }

    fn post(&mut self, report: &Report) {
        let mut bytes = Vec::new();
        wire::encode(report, &mut bytes);
        self.outbox.extend(bytes);
    }

    /// Writes as much of the outbox as fits without waiting.
    fn send(&mut self, output: &mut File) -> io::Result<()> {
        while !self.outbox.is_empty() {
            match output.write(self.outbox.as_slices().0) {
                Ok(count) => _ = self.outbox.drain(..count),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// A slot's share of the memory that a machine allows. A quarter is left for the coordinator and the workers.
fn memory_share(allowance: u64, slots: usize) -> u64 {
    let usual = Limits::for_cpu(std::time::Duration::ZERO).memory_bytes();
    (allowance / 4 * 3 / slots.max(1) as u64).clamp(LEAST_MEMORY, usual)
}
