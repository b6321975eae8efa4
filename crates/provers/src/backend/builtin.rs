//! The built-in prover. It needs no installation, and runs in resident processes that clausify each premise once.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use premisa_saturation::{self as saturation, Input, Limit, Prover};

use super::kind::{Engine, Execution, Kind};
use crate::{Attempt, Backend, Command, Definition, Ending, Failure, Language, Strategy, probe};

pub const KIND: Kind = Kind {
    name: "builtin",
    find: |name, definition, premisa| Ok(Box::new(Builtin::new(name, definition, premisa))),
    check,
    execution: Execution::Resident(|| Box::new(Prover::new())),
};

#[derive(Debug)]
struct Builtin {
    name: String,
    definition: Definition,
    /// The executable whose worker runs the self-test.
    premisa: PathBuf,
}

impl Builtin {
    fn new(name: &str, definition: &Definition, premisa: &Path) -> Self {
        Self { name: name.into(), definition: definition.clone(), premisa: premisa.into() }
    }
}

impl Backend for Builtin {
    fn name(&self) -> &str {
        &self.name
    }

    fn reads(&self, language: Language) -> bool {
        matches!(language, Language::Cnf | Language::Fof | Language::Tf0)
    }

    fn knows_distinct_objects(&self) -> bool {
        false
    }

    fn family(&self) -> &str {
        KIND.name
    }

    fn version(&self) -> &str {
        concat!("premisa ", env!("CARGO_PKG_VERSION"))
    }

    fn definition(&self) -> &Definition {
        &self.definition
    }

    fn command(&self, strategy: &Strategy) -> Command {
        let arguments = self.definition.arguments.iter().flatten().chain(&strategy.arguments);
        Command {
            kind: Some(KIND.name.into()),
            program: self.name.clone(),
            arguments: arguments.cloned().collect(),
            ..Command::default()
        }
    }

    fn check(&self, strategy: &Strategy) -> Result<(), String> {
        check(&self.command(strategy).arguments)
    }

    fn accepts(&self, strategy: &Strategy) -> bool {
        self.check(strategy).is_ok()
    }

    fn self_test(&self) -> Result<Duration, Failure> {
        probe::prove_toy(&self.premisa, &self.command(&self.automatic_strategy()), Language::Fof)
    }
}

fn check(arguments: &[String]) -> Result<(), String> {
    saturation::Strategy::parse(arguments).map(drop).map_err(|error| error.to_string())
}

impl Engine for Prover {
    fn run(&mut self, attempt: &Attempt, cancel: &AtomicBool) -> (Ending, u64) {
        let refusal = |cause| Failure::of_input(&attempt.command, cause);
        let strategy = match saturation::Strategy::parse(&attempt.command.arguments) {
            Ok(strategy) => strategy,
            Err(error) => return (Ending::Failed(refusal(error.to_string())), 0),
        };
        let inputs = attempt.pieces.iter().map(|piece| Input {
            key: piece.id.map(u128::from),
            text: &piece.text,
            // A ranking may round a probability down to 0, and the prover takes its logarithm.
            probability: piece.probability.clamp(f32::MIN_POSITIVE, 1.0),
        });
        let limits = saturation::Limits {
            work: attempt.limits.work.unwrap_or(u64::MAX),
            cpu: Some(attempt.limits.cpu),
            // The other half is for the cache of clauses, and for tables while they grow.
            memory: usize::try_from(attempt.limits.memory_bytes() / 2).unwrap_or(usize::MAX),
            cancel: Some(cancel),
        };
        let report = self.prove(&inputs.collect::<Vec<_>>(), &strategy, &limits);
        let ending = match report.outcome {
            saturation::Outcome::Refutation(text) => Ending::Proof { text, answers: Vec::new() },
            saturation::Outcome::Saturated => Ending::Saturated { model: None },
            saturation::Outcome::GaveUp => Ending::GaveUp,
            saturation::Outcome::Stopped(Limit::Work | Limit::Time) => Ending::Timeout,
            saturation::Outcome::Stopped(Limit::Memory) => Ending::MemoryOut,
            saturation::Outcome::Stopped(Limit::Cancelled) => Ending::Cancelled,
            saturation::Outcome::Inappropriate(cause) => Ending::Failed(refusal(cause)),
            saturation::Outcome::Panicked(message) => Ending::Failed(Failure {
                cause: "the built-in prover has a bug".into(),
                status: "it panicked".into(),
                is_crash: true,
                ..refusal(message)
            }),
        };
        (ending, report.statistics.work)
    }
}
