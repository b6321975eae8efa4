//! Tests of the prover through its public interface.

mod attempts;
mod calculus;
mod random;

use premisa_saturation::{Input, Limits, Outcome, Prover, Report, Strategy};

fn strategy(arguments: &str) -> Strategy {
    Strategy::parse(arguments.split_whitespace()).unwrap()
}

fn attempt(text: &str, arguments: &str, work: u64) -> Report {
    let limits = Limits { work, ..Limits::default() };
    Prover::new().prove(&[Input::certain(text)], &strategy(arguments), &limits)
}

fn outcome(text: &str, arguments: &str) -> Outcome {
    attempt(text, arguments, 50_000_000).outcome
}

#[track_caller]
fn proof(text: &str, arguments: &str) -> String {
    match outcome(text, arguments) {
        Outcome::Refutation(proof) => proof,
        other => panic!("{other:?} with `{arguments}` for\n{text}"),
    }
}
