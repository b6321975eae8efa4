//! The pool and `premisa worker` together, with real provers and with scripts that misbehave.

mod misbehaving;
mod real;
mod resident;
mod smt;
mod workers;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use premisa_provers::{
    Attempt, Backend, Command, Definition, Ending, Limits, Outcome, Piece, Pool, Strategy,
    StrategyId, WorkerCommand, Workers, find_backend,
};

const PREMISA: &str = env!("CARGO_BIN_EXE_premisa");
/// A limit that no test means to reach, even on a loaded machine.
const AMPLE: Duration = Duration::from_secs(60);
/// A script that prints its input as a proof.
const ECHO_PROOF: &str = "echo '% SZS status Theorem'; echo '% SZS output start Proof'; cat; echo
                          echo '% SZS output end Proof'";

async fn pool(slots: usize) -> Pool {
    Pool::start(&WorkerCommand::local(Path::new(PREMISA), slots), 0, &[]).await.unwrap()
}

/// An attempt whose prover is a shell script.
fn script(id: u64, text: &str) -> Attempt {
    let arguments = vec!["-c".into(), text.into()];
    let command = Command { program: "/bin/sh".into(), arguments, ..Command::default() };
    Attempt {
        id,
        strategy: StrategyId::new(id as usize),
        command: command.into(),
        seed: 0,
        pieces: vec![Piece::inline("steps")],
        limits: Limits::for_cpu(AMPLE),
    }
}

async fn run(attempt: Attempt) -> Outcome {
    let mut pool = pool(1).await;
    pool.submit(attempt);
    let outcome = pool.next_outcome().await.unwrap();
    assert_eq!(pool.shutdown().await, []);
    outcome
}

fn backend(name: &str) -> Box<dyn Backend> {
    find_backend(name, &Definition::all(&BTreeMap::new())[name], PREMISA.as_ref()).unwrap()
}

async fn ending(
    backend: &dyn Backend,
    strategy: &Strategy,
    problem: &str,
    limits: Limits,
) -> Ending {
    let (command, pieces) = (backend.command(strategy).into(), vec![Piece::inline(problem)]);
    run(Attempt { id: 0, strategy: StrategyId::default(), command, pieces, limits, seed: 7 })
        .await
        .ending
}

fn eventually(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + AMPLE;
    while !holds() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A file in which scripts note process ids, one a line.
struct Roll(tempfile::NamedTempFile);

impl Roll {
    fn new() -> Self {
        Self(tempfile::NamedTempFile::new().unwrap())
    }

    /// An attempt whose script can append to the file `$ROLL`.
    fn script(&self, id: u64, text: &str) -> Attempt {
        let mut attempt = script(id, text);
        let path = self.0.path().to_str().unwrap().into();
        Arc::make_mut(&mut attempt.command).environment = BTreeMap::from([("ROLL".into(), path)]);
        attempt
    }

    /// Waits until there are this many ids.
    fn ids(&self, count: usize) -> Vec<String> {
        let read = || std::fs::read_to_string(self.0.path()).unwrap();
        eventually(|| read().matches('\n').count() >= count);
        read().lines().map(String::from).collect()
    }
}

fn is_running(id: &str) -> bool {
    let status = std::fs::read_to_string(PathBuf::from_iter(["/proc", id, "status"]));
    status.is_ok_and(|status| !status.contains("zombie"))
}

fn signal(name: &str, target: &str) {
    let script = format!("kill -{name} {target}");
    assert!(std::process::Command::new("sh").args(["-c", &script]).status().unwrap().success());
}
