//! Runs one command through a worker of its own, and waits for it. So a probe is held to the same limits as an
//! attempt, and leaves nothing behind if premisa is killed.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use crate::wire::{self, Decoder, Job, Part, Report, Request};
use crate::{Command, Ending, Failure, Limits, Outcome, StrategyId, WorkerCommand};

pub fn probe(premisa: &Path, command: &Command, problem: &str, limits: Limits) -> Outcome {
    let (strategy, parts) =
        (StrategyId::default(), vec![Part::Inline { text: problem.into(), probability: 1.0 }]);
    let requests = [
        Request::Setup { slots: 1, host_slots: 1, niceness: 0, programs: Vec::new() },
        Request::Define { strategy, command: command.clone().into() },
        Request::Attempt(Job { id: 0, strategy, parts, limits, seed: 0 }),
    ];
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
    requests: &[Request],
) -> io::Result<Outcome> {
    let (mut bytes, mut decoder) = (Vec::new(), Decoder::new());
    requests.iter().for_each(|request| wire::encode(request, &mut bytes));
    input.write_all(&bytes)?;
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
