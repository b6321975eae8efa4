//! One running prover: its start, its limits and its end.
//!
//! All three of its streams are files in memory. So the prover never waits for us, its writes wake
//! no one, the kernel keeps the output limit, and no stray child can hold a pipe open.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::process::Pid;

use crate::backend::Dialect;
use crate::linux::{self, OomKills};
use crate::output::{self, Reading};
use crate::{Command, Ending, Failure, Limits, Outcome};

/// The shortest pause between two looks at a prover's CPU clock.
pub const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
/// The longest pause, since a prover with many threads or children outruns the wall clock.
pub const LONGEST_PAUSE: Duration = Duration::from_millis(250);
/// The CPU time that a prover gets, beyond a tenth of its limit, to finish printing a proof.
pub const GRACE: Duration = Duration::from_millis(200);
/// A prover can be said to hang after this time, if it has computed for less than a hundredth of it.
const HANG: Duration = Duration::from_millis(500);
/// How much of a failed prover's output is shown.
pub const EXCERPT_BYTES: u64 = 2000;

pub struct Run {
    pub id: u64,
    pub leader: Pid,
    /// The earliest time at which a limit can have been reached.
    pub next_check: Instant,
    command: Command,
    dialect: Dialect,
    limits: Limits,
    started: Instant,
    stdout: File,
    stderr: File,
    has_grace: bool,
    /// Why we killed the prover, if we did.
    stopped: Option<Ending>,
    /// Whether it slept then. One that a busy machine starves does not.
    was_asleep: bool,
}

impl Run {
    pub fn start(
        id: u64,
        command: Command,
        dialect: Dialect,
        problem: &str,
        limits: Limits,
    ) -> Result<Self, Failure> {
        let spawn = || {
            let [stdin, stdout, stderr] =
                [linux::memory_file()?, linux::memory_file()?, linux::memory_file()?];
            stdin.write_all_at(problem.as_bytes(), 0)?;
            Ok((linux::spawn(&command, &[&stdin, &stdout, &stderr], &limits)?, stdout, stderr))
        };
        let started = Instant::now();
        let (leader, stdout, stderr) =
            spawn().map_err(|error| Failure::of_system(&command, &error))?;
        Ok(Self {
            id,
            leader,
            next_check: started + limits.cpu.min(limits.wall).min(LONGEST_PAUSE),
            command,
            dialect,
            limits,
            started,
            stdout,
            stderr,
            has_grace: false,
            stopped: None,
            was_asleep: false,
        })
    }

    /// Stops the prover if it has reached a time limit.
    pub fn check_limits(&mut self, now: Instant) {
        if now < self.next_check {
            return;
        }
        let mut cpu = linux::process_cpu(self.leader);
        if cpu < self.limits.cpu {
            cpu += linux::descendants_cpu(self.leader);
        }
        if cpu >= self.limits.cpu && !self.has_grace && self.is_printing_proof() {
            self.has_grace = true;
            self.limits.cpu = cpu + self.limits.cpu / 10 + GRACE;
        }
        let wall_left = self.limits.wall.saturating_sub(now - self.started);
        let left = self.limits.cpu.saturating_sub(cpu).min(wall_left);
        self.next_check = now + left.clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        if left.is_zero() {
            self.stop(Ending::Timeout);
            self.next_check = now + LONGEST_PAUSE;
        }
    }

    fn is_printing_proof(&self) -> bool {
        read_end(&self.stdout, self.limits.output).is_ok_and(|text| {
            matches!((self.dialect.read)(&text, self.command.proofs), Reading::UnfinishedProof)
        })
    }

    /// Kills the prover, without waiting for it.
    pub fn stop(&mut self, reason: Ending) {
        if self.stopped.is_none() {
            self.was_asleep = self.started.elapsed() >= HANG && linux::is_asleep(self.leader);
            self.stopped = Some(reason);
        }
        linux::kill_group(self.leader);
    }

    /// Ends and reaps the prover's group, calls `end_strays`, and only then reads what it printed.
    pub fn finish(self, kills: &mut OomKills, end_strays: impl FnOnce(&mut Duration)) -> Outcome {
        let mut cpu = Duration::ZERO;
        let status = linux::end_group(self.leader, &mut cpu);
        end_strays(&mut cpu);
        let wall = self.started.elapsed();
        let ending = self
            .ending(status, cpu, kills)
            .unwrap_or_else(|error| Ending::Failed(Failure::of_system(&self.command, &error)));
        Outcome {
            id: self.id,
            cpu,
            wall,
            ending,
            has_hung: self.was_asleep && cpu * 100 <= wall,
            work: 0,
        }
    }

    /// A whole proof counts however the prover ended, since it is checked. Otherwise our own reason comes first.
    fn ending(
        &self,
        status: ExitStatus,
        cpu: Duration,
        kills: &mut OomKills,
    ) -> io::Result<Ending> {
        let stdout = read_end(&self.stdout, self.limits.output)?;
        if self.command.wants_output && self.stopped.is_none() {
            return Ok(Ending::Printed(stdout));
        }
        let is_crash = status.code().is_none() && self.stopped.is_none();
        let reading = match (self.dialect.read)(&stdout, self.command.proofs) {
            Reading::Answer(Ending::Saturated { .. }) if is_crash => {
                Reading::Error("the prover claimed a saturation and crashed".into())
            }
            Reading::Answer(answer) => return Ok(answer),
            reading => reading,
        };
        let longest = self.stdout.metadata()?.len().max(self.stderr.metadata()?.len());
        if longest >= self.limits.output {
            return Ok(Ending::OutputLimit);
        }
        if let Some(reason) = &self.stopped {
            return Ok(reason.clone());
        }
        let mut message = read_end(&self.stderr, EXCERPT_BYTES)?;
        if output::tells_of_memory_out(&stdout) || is_memory_out(status, &message, kills) {
            return Ok(Ending::MemoryOut);
        }
        let cause = match reading {
            Reading::Answer(ending) | Reading::NoAnswer(ending) => return Ok(ending),
            Reading::Nothing if cpu >= self.limits.cpu => return Ok(Ending::Timeout),
            Reading::Nothing => "the prover ended without a status".into(),
            Reading::UnfinishedProof => {
                "the prover claimed a proof but printed no whole one".into()
            }
            Reading::Error(cause) => cause,
        };
        if message.trim().is_empty() {
            message = read_end(&self.stdout, EXCERPT_BYTES)?;
        }
        Ok(Ending::Failed(Failure {
            cause,
            command: self.command.to_string(),
            status: status.to_string(),
            stderr: message.trim().into(),
            is_crash,
        }))
    }
}

/// Whether a process that ended by itself says that it ran out of memory, or was killed by the kernel for that.
pub fn is_memory_out(status: ExitStatus, stderr: &str, kills: &mut OomKills) -> bool {
    // A shell reports a signal that ended its child as 128 and the signal's number.
    let is_killed =
        status.signal() == Some(libc::SIGKILL) || status.code() == Some(128 + libc::SIGKILL);
    output::tells_of_memory_out(stderr) || is_killed && kills.claim()
}

/// At most the last `bytes` of a file, without moving the position that the prover shares.
pub fn read_end(file: &File, bytes: u64) -> io::Result<String> {
    let length = file.metadata()?.len();
    let start = length.saturating_sub(bytes);
    let mut buffer = vec![0; (length - start) as usize];
    file.read_exact_at(&mut buffer, start)?;
    Ok(String::from_utf8(buffer)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}
