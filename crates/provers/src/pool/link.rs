//! The channel to one worker process.
//!
//! A plain thread reads it, because a task would stand still while the coordinator computes.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, ChildStdout};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};
use rustix::process::Pid;
use tokio::sync::mpsc::UnboundedSender;

use super::WorkerCommand;
use super::outlet::Outlet;
use crate::wire::{self, Decoder, Report, Request, Sender};
use crate::{Attempt, linux};

/// A worker that misses this many heartbeats in a row is given up. They are counted, not timed, so
/// that a job that was suspended as a whole carries on.
const MISSED_BEATS: u32 = 20;

/// A worker's number, and its next report or the reason why no more will come.
pub type Event = (usize, io::Result<Report>);

pub struct Link {
    pub name: String,
    pub slots: usize,
    /// How many attempts it has been given and not yet finished.
    pub load: usize,
    /// The CPU time of the worker itself, at its last report.
    pub cpu: Duration,
    /// The CPU time of `process`, if that only carries the worker's streams.
    pub carrier_cpu: Duration,
    pub process: Child,
    is_carried: bool,
    /// Dropping this closes the worker's input.
    outlet: Option<Arc<Outlet>>,
    sender: Sender,
    buffer: Vec<u8>,
}

impl Link {
    pub fn open(
        command: &WorkerCommand,
        number: usize,
        events: UnboundedSender<Event>,
    ) -> io::Result<Self> {
        let mut process = command.spawn()?;
        let outlet = Arc::new(Outlet::new(process.stdin.take().expect("it is piped"))?);
        let output = process.stdout.take().expect("it is piped");
        let while_open = Arc::downgrade(&outlet);
        let nudge = move || _ = while_open.upgrade().map(|it| it.send(&encoded(&Request::Nudge)));
        thread::Builder::new().spawn(move || {
            let deliver = |report| _ = events.send((number, Ok(report)));
            let Err(error) = read_reports(output, deliver, nudge);
            _ = events.send((number, Err(error)));
        })?;
        Ok(Self {
            name: command.name.clone(),
            slots: command.slots,
            load: 0,
            cpu: Duration::ZERO,
            carrier_cpu: Duration::ZERO,
            process,
            is_carried: false,
            outlet: Some(outlet),
            sender: Sender::default(),
            buffer: Vec::new(),
        })
    }

    /// Notes the process id that the worker gives for itself.
    pub fn meet(&mut self, worker: u32) {
        self.is_carried = worker != self.process.id();
    }

    pub fn read_carrier_cpu(&mut self) {
        if self.is_carried {
            let now = linux::process_cpu(Pid::from_child(&self.process));
            self.carrier_cpu = self.carrier_cpu.max(now);
        }
    }

    pub fn is_open(&self) -> bool {
        self.outlet.is_some()
    }

    /// Tells the worker to end its provers and exit.
    pub fn close(&mut self) {
        self.outlet = None;
    }

    pub fn send(&self, request: &Request) {
        self.outlet.iter().for_each(|outlet| outlet.send(&encoded(request)));
    }

    pub fn submit(&mut self, attempt: &Attempt) {
        self.buffer.clear();
        self.sender.encode(attempt, &mut self.buffer);
        self.outlet.iter().for_each(|outlet| outlet.send(&self.buffer));
        self.load += 1;
    }
}

fn encoded(request: &Request) -> Vec<u8> {
    let mut bytes = Vec::new();
    wire::encode(request, &mut bytes);
    bytes
}

fn read_reports(
    output: ChildStdout,
    mut deliver: impl FnMut(Report),
    nudge: impl Fn(),
) -> io::Result<std::convert::Infallible> {
    let mut output = BufReader::new(output);
    let mut greeting = Vec::new();
    output.by_ref().take(200).read_until(b'\n', &mut greeting)?;
    let greeting = String::from_utf8_lossy(&greeting);
    if !greeting.is_empty() && greeting.trim_end() != wire::GREETING {
        return Err(io::Error::other(format!(
            "it says {:?}, but this is {:?}: install the same version everywhere",
            greeting.trim_end(),
            wire::GREETING
        )));
    }
    let buffered = io::Cursor::new(output.buffer().to_vec());
    let mut output = buffered.chain(Watched(output.into_inner()));
    let mut decoder = Decoder::new();
    while let Some(reports) = decoder.read(&mut output)? {
        reports.into_iter().for_each(&mut deliver);
        if decoder.awaits_rest() {
            nudge();
        }
    }
    Err(io::Error::other("it has exited"))
}

/// A worker's output, which fails when the heartbeats stop.
struct Watched(ChildStdout);

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let beat = wire::HEARTBEAT.try_into().ok();
        for _ in 0..MISSED_BEATS {
            if rustix::event::poll(&mut [PollFd::new(&self.0, PollFlags::IN)], beat.as_ref())? > 0 {
                return self.0.read(buffer);
            }
        }
        let silence = wire::HEARTBEAT * MISSED_BEATS;
        Err(io::Error::other(format!("it has been silent for {silence:?}")))
    }
}
