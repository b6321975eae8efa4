//! The plain data that goes to a worker and comes back.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::StrategyId;

/// One run of a strategy on one problem.
#[derive(Clone, Debug)]
pub struct Attempt {
    /// Comes back in the [`Outcome`]. No two unfinished attempts may share it.
    pub id: u64,
    /// The strategy. It must stand for the same command for as long as the pool lives.
    pub strategy: StrategyId,
    /// How a worker runs the strategy. Each worker is sent it once.
    pub command: Arc<Command>,
    /// The problem: declarations, then premises with the best first, then the goal.
    pub pieces: Vec<Piece>,
    /// When the attempt is stopped.
    pub limits: Limits,
    /// 0, or the seed of the backend's own shuffling.
    pub seed: u32,
}

/// One or more whole TPTP units of a problem.
#[derive(Clone, Debug)]
pub struct Piece {
    /// The sharing id, which must stand for the same text for as long as the pool lives. A worker is sent such a
    /// piece once, and translates or clausifies it once.
    pub id: Option<u32>,
    /// The units.
    pub text: Arc<str>,
    /// The probability that a proof needs it. It is 1 for goals and declarations.
    pub probability: f32,
}

impl Piece {
    /// A piece that many attempts use.
    pub fn shared(id: u32, text: Arc<str>, probability: f32) -> Self {
        Self { id: Some(id), text, probability }
    }

    /// A piece for this attempt alone.
    pub fn inline(text: impl Into<Arc<str>>) -> Self {
        Self { id: None, text: text.into(), probability: 1.0 }
    }
}

/// How a worker runs a strategy, without a shell, and how it reads the output.
///
/// The arguments may hold the placeholders of [`Definition`](crate::Definition).
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    /// The kind of backend, which says how problems are written and output is read. The default is `tptp`.
    pub kind: Option<String>,
    /// The path of the executable. `PATH` is not searched.
    pub program: String,
    /// Its first arguments.
    pub arguments: Vec<String>,
    /// The arguments that follow them if the seed is not 0.
    pub seed_arguments: Vec<String>,
    /// The arguments that come last.
    pub last_arguments: Vec<String>,
    /// Variables that are added to the worker's own.
    pub environment: BTreeMap<String, String>,
    /// What its proofs look like.
    pub proofs: ProofFormat,
    /// Whether its output is wanted as it is, as when it is asked for its version.
    pub wants_output: bool,
}

impl Command {
    /// The command for one attempt, with all its arguments in one list and no placeholder left.
    pub(crate) fn instantiate(&self, limits: &Limits, seed: u32) -> Self {
        let arguments = (self.arguments.iter())
            .chain(self.seed_arguments.iter().filter(|_| seed != 0))
            .chain(&self.last_arguments);
        Self {
            kind: self.kind.clone(),
            program: self.program.clone(),
            arguments: arguments.map(|argument| fill_in(argument, limits, seed)).collect(),
            seed_arguments: Vec::new(),
            last_arguments: Vec::new(),
            environment: self.environment.clone(),
            ..*self
        }
    }
}

fn fill_in(argument: &str, limits: &Limits, seed: u32) -> String {
    if !argument.contains('{') {
        return argument.into();
    }
    // Provers read a limit of 0 as no limit.
    let cpu_in = |unit_micros: u128| limits.cpu.as_micros().div_ceil(unit_micros).max(1);
    let values = [
        ("{seconds}", cpu_in(1_000_000)),
        ("{deciseconds}", cpu_in(100_000)),
        ("{milliseconds}", cpu_in(1_000)),
        ("{megabytes}", u128::from(limits.memory_bytes() >> 20)),
        ("{seed}", u128::from(seed)),
    ];
    values
        .iter()
        .fold(argument.into(), |text, (name, value)| text.replace(name, &value.to_string()))
}

impl fmt::Display for Command {
    /// Prints the command so that it can be pasted into a shell.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = std::iter::once(&self.program).chain(&self.arguments);
        let line = shlex::try_join(words.map(String::as_str));
        formatter.write_str(line.as_deref().unwrap_or(&self.program))
    }
}

/// What a prover prints when it has found a proof.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ProofFormat {
    /// An SZS status, and a TSTP derivation between SZS output lines.
    #[default]
    Tstp,
    /// An SZS status, and anything else or nothing.
    Other,
    /// SPASS's own verdict, proof and list of formulas used.
    Spass,
}

/// What an attempt may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// CPU time of the prover and its descendants.
    pub cpu: Duration,
    /// Time from the prover's start, against provers that hang. Queueing does not count.
    pub wall: Duration,
    /// Bytes of writable memory, for each process. By default it is 2 GiB, or the slot's share of what the worker's
    /// cgroup or Slurm job allows if that is less.
    pub memory: Option<u64>,
    /// Bytes of output, for each stream.
    pub output: u64,
    /// The built-in prover's counted work, of which a unit is about a nanosecond. Other provers ignore it.
    pub work: Option<u64>,
}

impl Limits {
    /// Limits for this much CPU time: the default memory, 64 MiB of output, and enough wall-clock
    /// time for a heavily loaded machine.
    pub const fn for_cpu(cpu: Duration) -> Self {
        let wall = cpu.saturating_mul(10).saturating_add(Duration::from_secs(2));
        Self { cpu, wall, memory: None, output: 64 << 20, work: None }
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.memory.unwrap_or(2 << 30)
    }
}

/// What became of an attempt. Each attempt has exactly one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// The attempt's id.
    pub id: u64,
    /// User and system time of the prover and its descendants, as the kernel counted it.
    pub cpu: Duration,
    /// Time from the prover's start to its end.
    pub wall: Duration,
    /// How it ended.
    pub ending: Ending,
    /// Whether it had to be stopped while it slept, after a long time with hardly any work.
    pub has_hung: bool,
    /// The work that it took, as [`Limits::work`] counts it.
    pub work: u64,
}

impl Outcome {
    /// The outcome of an attempt whose prover never started.
    pub fn unstarted(id: u64, ending: Ending) -> Self {
        Self { id, cpu: Duration::ZERO, wall: Duration::ZERO, ending, has_hung: false, work: 0 }
    }
}

/// How an attempt ended. This is the prover's word: nothing here has been checked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// A whole TSTP derivation.
    Proof {
        /// The lines between `SZS output start` and `SZS output end`.
        text: String,
        /// What follows `SZS answers` on each such line, such as `Tuple [[a]|_]`.
        answers: Vec<String>,
    },
    /// A proof by a prover that prints no TSTP.
    ForeignProof {
        /// The names of the formulas that it used, if it tells them.
        used: Option<Vec<String>>,
        /// The proof in its own words.
        text: String,
    },
    /// `Satisfiable` or `CounterSatisfiable`, for the given formulas and strategy only.
    Saturated {
        /// The lines of a whole model block, if one was printed.
        model: Option<String>,
    },
    /// The standard output, if the command [wants it](Command::wants_output).
    Printed(String),
    /// The prover stopped by itself with no answer.
    GaveUp,
    /// The CPU or wall-clock limit was reached.
    Timeout,
    /// The memory limit was reached.
    MemoryOut,
    /// The output limit was reached.
    OutputLimit,
    /// The attempt was cancelled, or the pool shut down.
    Cancelled,
    /// The prover did not start, crashed, refused its input or cut its proof short.
    Failed(Failure),
}

/// What a user needs to find out why a prover failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{cause} ({status})\n  command: {command}\n  {stderr}")]
pub struct Failure {
    /// What went wrong, in a few words.
    pub cause: String,
    /// The command line.
    pub command: String,
    /// Its exit status or signal.
    pub status: String,
    /// The end of its standard error, or of its standard output if it wrote only there.
    pub stderr: String,
    /// Whether a signal ended it.
    pub is_crash: bool,
}

impl Failure {
    /// The failure of a problem that was refused before any process had started for it.
    pub(crate) fn of_input(command: &Command, message: String) -> Self {
        Self {
            cause: "the problem was refused".into(),
            command: command.to_string(),
            status: "no search was started".into(),
            stderr: message,
            is_crash: false,
        }
    }

    /// The failure of a command that could not be started or watched.
    pub(crate) fn of_system(command: &Command, error: &std::io::Error) -> Self {
        Self {
            cause: "the prover could not be run".into(),
            command: command.to_string(),
            status: error.to_string(),
            stderr: String::new(),
            is_crash: false,
        }
    }
}
