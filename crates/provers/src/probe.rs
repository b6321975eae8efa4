//! Runs one command through a worker of its own, and waits for it. So a probe is held to the same limits as an
//! attempt, and leaves nothing behind if premisa is killed.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::time::Duration;

use crate::wire::{self, Decoder, Report, Request, Sender};
use crate::{
    Attempt, Command, Ending, Failure, Language, Limits, Outcome, Piece, StrategyId, WorkerCommand,
};

/// These limits are ample for any toy problem, even for a prover that starts a virtual machine.
pub const PROBE_LIMITS: Limits =
    Limits { wall: Duration::from_secs(6), ..Limits::for_cpu(Duration::from_secs(3)) };

/// Proves a language's toy problem, and returns the CPU time that it took.
pub fn prove_toy(
    premisa: &Path,
    command: &Command,
    language: Language,
) -> Result<Duration, Failure> {
    let outcome = run_toy(premisa, command, language);
    match outcome.ending {
        Ending::Proof { .. } | Ending::ForeignProof { .. } => Ok(outcome.cpu),
        Ending::Failed(failure) => Err(failure),
        other => Err(Failure {
            cause: "it did not prove a toy problem".into(),
            command: command.instantiate(&PROBE_LIMITS, 0).to_string(),
            status: format!("{other:?}"),
            stderr: String::new(),
            is_crash: false,
        }),
    }
}

/// Runs a toy problem, and again after a crash: on a busy machine Vampire 4.9 now and then crashes as it starts.
pub fn run_toy(premisa: &Path, command: &Command, language: Language) -> Outcome {
    const TRIES: usize = 4;
    let run = || probe(premisa, command, language.toy_problem(), PROBE_LIMITS);
    let is_crash = |outcome: &Outcome| matches!(&outcome.ending, Ending::Failed(it) if it.is_crash);
    std::iter::repeat_with(run).take(TRIES - 1).find(|it| !is_crash(it)).unwrap_or_else(run)
}

pub fn probe(premisa: &Path, command: &Command, problem: &str, limits: Limits) -> Outcome {
    let (strategy, pieces) = (StrategyId::default(), vec![Piece::inline(problem)]);
    let attempt =
        Attempt { id: 0, strategy, command: command.clone().into(), pieces, limits, seed: 0 };
    let mut requests = Vec::new();
    wire::encode(
        &Request::Setup { slots: 1, host_slots: 1, niceness: 0, programs: Vec::new() },
        &mut requests,
    );
    Sender::default().encode(&attempt, &mut requests);
    let outcome = WorkerCommand::local(premisa, 1)[0].spawn().and_then(|mut worker| {
        let (input, output) = (worker.stdin.take(), worker.stdout.take());
        let outcome = converse(
            input.expect("it is piped"),
            BufReader::new(output.expect("it is piped")),
            &requests,
        );
        worker.wait().and(outcome)
    });
    outcome.unwrap_or_else(|error| {
        Outcome::unstarted(0, Ending::Failed(Failure::of_system(command, &error)))
    })
}

/// The worker ends when `input` is dropped.
fn converse(
    mut input: impl Write,
    mut output: impl BufRead,
    requests: &[u8],
) -> io::Result<Outcome> {
    let mut decoder = Decoder::new();
    input.write_all(requests)?;
    // The greeting.
    output.skip_until(b'\n')?;
    while let Some(reports) = decoder.read(&mut output)? {
        for report in reports {
            if let Report::Finished { outcome, .. } = report {
                return Ok(outcome);
            }
        }
    }
    Err(io::Error::other("its worker ended"))
}
