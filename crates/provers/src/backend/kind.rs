//! The kinds of backend. A kind says how a backend is found, and how a worker runs its attempts.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use super::{builtin, smt, tptp, vampire};
use crate::output::Reading;
use crate::{Attempt, Backend, BackendError, Command, Definition, Ending, ProofFormat};

/// Every kind. The first is the default, and a portfolio lists its backends in this order.
const KINDS: &[Kind] = &[tptp::KIND, vampire::KIND, smt::KIND, builtin::KIND];

type Finder = fn(&str, &Definition, &Path) -> Result<Box<dyn Backend>, BackendError>;

pub struct Kind {
    /// What the key `kind` of a definition calls it.
    pub name: &'static str,
    pub find: Finder,
    /// Fails with the cause if a backend of this kind cannot run these arguments.
    pub check: fn(&[String]) -> Result<(), String>,
    pub execution: Execution,
}

pub enum Execution {
    /// Each attempt starts a process.
    Process(Dialect),
    /// Each slot keeps a process with one such engine, which runs attempt after attempt.
    Resident(fn() -> Box<dyn Engine>),
}

/// A prover that is part of premisa.
pub trait Engine {
    /// Runs an attempt within its limits of CPU time and memory, and ends it soon after `cancel` is raised. Also
    /// returns the work that it has counted.
    fn run(&mut self, attempt: &Attempt, cancel: &AtomicBool) -> (Ending, u64);
}

/// How to talk to a process.
#[derive(Clone, Copy)]
pub struct Dialect {
    /// Turns a TPTP problem into the process's input, and may adapt the command to it. If there is nothing to
    /// run, it says how the attempt ends.
    pub write: fn(String, &mut Command) -> Result<String, Ending>,
    /// Reads the process's output.
    pub read: fn(&str, ProofFormat) -> Reading,
}

impl Kind {
    pub fn names() -> impl Iterator<Item = &'static str> {
        KINDS.iter().map(|kind| kind.name)
    }

    /// The kind of this name, or else the default.
    pub fn named(name: Option<&str>) -> &'static Self {
        KINDS.iter().find(|kind| Some(kind.name) == name).unwrap_or(&KINDS[0])
    }
}
