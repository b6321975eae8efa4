//! The worker: one thread that starts provers, keeps their limits and reports how they ended.
//!
//! It blocks only in `poll`. So limits are kept while the coordinator is busy or suspended.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::time::Instant;

use rustix::event::{PollFd, PollFlags};

use crate::backend::{Dialect, Execution, Kind};
use crate::linux::{self, OomKills, Signals};
use crate::resident::{self, Resident};
use crate::run::Run;
use crate::wire::{self, Decoder, Receiver, Report, Request};
use crate::{Attempt, Ending, Failure, Limits, Outcome};

/// No prover works with less memory than this.
const LEAST_MEMORY: u64 = 128 << 20;

/// Serves a [`Pool`](crate::Pool) on standard input and output, until the input closes or the
/// process is told to terminate. No prover is left when it returns.
///
/// This takes over the signals and children of the process, which must have no other thread.
pub fn serve() -> io::Result<()> {
    if resident::is_this_process() {
        return resident::serve();
    }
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
    receiver: Receiver,
    queue: VecDeque<Attempt>,
    runs: Vec<Run>,
    /// An idle resident takes up no slot.
    residents: Vec<Resident>,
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
            let is_ready = self.wait(input, output, signals, next_beat)?;
            let (has_input, has_signal) = (is_ready[0], is_ready[1]);
            if has_signal {
                if signals.next_is_stop()? {
                    return Ok(());
                }
                self.finish_exited();
            }
            for place in (0..self.residents.len()).rev().filter(|place| is_ready[2 + place]) {
                self.hear_resident(place);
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
            self.residents.iter_mut().for_each(|resident| resident.check_limits(now));
            self.fill_slots();
            if now >= next_beat {
                next_beat = now + wire::HEARTBEAT;
                self.post(&Report::Alive);
            }
            self.send(output)?;
        }
    }

    /// Sleeps until there is something to do, and says whether the input, the signals and each resident are ready.
    fn wait(
        &self,
        input: &File,
        output: &File,
        signals: &Signals,
        latest: Instant,
    ) -> io::Result<Vec<bool>> {
        let mut files =
            vec![PollFd::new(input, PollFlags::IN), PollFd::new(signals, PollFlags::IN)];
        files.extend(self.residents.iter().map(|resident| PollFd::new(resident, PollFlags::IN)));
        files.extend((!self.outbox.is_empty()).then(|| PollFd::new(output, PollFlags::OUT)));
        let next_check = (self.runs.iter().map(|run| run.next_check))
            .chain(self.residents.iter().filter_map(Resident::next_check))
            .fold(latest, Instant::min);
        let pause = next_check.saturating_duration_since(Instant::now()).try_into().ok();
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut files, pause.as_ref()))?;
        Ok(files.iter().map(|file| !file.revents().is_empty()).collect())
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
            Request::Cancel(id) => self.cancel(id),
            other => self.queue.extend(self.receiver.receive(other)?),
        }
        Ok(())
    }

    fn cancel(&mut self, id: u64) {
        if let Some(run) = self.runs.iter_mut().find(|run| run.id == id) {
            run.stop(Ending::Cancelled);
        } else if let Some(resident) = self.residents.iter_mut().find(|it| it.attempt() == Some(id))
        {
            resident.cancel();
        } else if let Some(place) = self.queue.iter().position(|attempt| attempt.id == id) {
            self.queue.remove(place);
            self.report(Outcome::unstarted(id, Ending::Cancelled));
        }
    }

    fn fill_slots(&mut self) {
        while self.runs.len() + self.residents.iter().filter_map(Resident::attempt).count()
            < self.slots
            && let Some(mut attempt) = self.queue.pop_front()
        {
            attempt.limits.memory = attempt.limits.memory.or(self.memory_share);
            let id = attempt.id;
            let started = match Kind::named(attempt.command.kind.as_deref()).execution {
                Execution::Process(dialect) => self.start_process(&attempt, dialect),
                Execution::Resident(_) => self.start_on_resident(attempt),
            };
            started.unwrap_or_else(|ending| self.report(Outcome::unstarted(id, ending)));
        }
    }

    fn start_process(&mut self, attempt: &Attempt, dialect: Dialect) -> Result<(), Ending> {
        let mut command = attempt.command.instantiate(&attempt.limits, attempt.seed);
        let problem = attempt.pieces.iter().map(|piece| &*piece.text).collect();
        let input = (dialect.write)(problem, &mut command)?;
        let run = Run::start(attempt.id, command, dialect, &input, attempt.limits);
        self.runs.push(run.map_err(Ending::Failed)?);
        Ok(())
    }

    fn start_on_resident(&mut self, attempt: Attempt) -> Result<(), Ending> {
        if let Some(place) = self.residents.iter().position(|it| it.attempt().is_none()) {
            let idle = &mut self.residents[place];
            if !idle.is_killed && idle.memory == attempt.limits.memory {
                idle.submit(attempt);
                return Ok(());
            }
            self.end_resident(place);
        }
        let mut resident = Resident::start(&attempt.limits)
            .map_err(|error| Ending::Failed(Failure::of_system(&attempt.command, &error)))?;
        resident.submit(attempt);
        self.residents.push(resident);
        Ok(())
    }

    fn hear_resident(&mut self, place: usize) {
        match self.residents[place].read() {
            Ok(outcome) => outcome.into_iter().for_each(|outcome| self.report(outcome)),
            Err(_) => self.end_resident(place),
        }
    }

    fn end_resident(&mut self, place: usize) {
        if let Some(outcome) = self.residents.remove(place).end(&mut self.oom_kills) {
            self.report(outcome);
        }
    }

    fn finish_exited(&mut self) {
        while let Some(place) = self.runs.iter().position(|run| linux::has_exited(run.leader)) {
            self.finish(place);
        }
    }

    fn finish(&mut self, place: usize) {
        let run = self.runs.swap_remove(place);
        let groups: Vec<_> = self
            .runs
            .iter()
            .map(|run| run.leader)
            .chain(self.residents.iter().map(|it| it.process))
            .collect();
        let outcome = run.finish(&mut self.oom_kills, |usage| linux::end_strays(&groups, usage));
        self.report(outcome);
    }

    fn stop_all(&mut self) {
        self.runs.iter_mut().for_each(|run| run.stop(Ending::Cancelled));
        while !self.runs.is_empty() {
            self.finish(0);
        }
        self.residents.iter_mut().for_each(Resident::cancel);
        while !self.residents.is_empty() {
            self.end_resident(0);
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
