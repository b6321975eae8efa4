//! The built-in prover's resident processes: reused, accounted for, cancelled, crashed and killed.

use std::time::Duration;

use premisa_provers::{Attempt, Ending, Limits, Outcome, Piece, Pool, StrategyId, Workers};

use crate::real::{ENDLESS, THEOREM};
use crate::workers::worker_behind;
use crate::{AMPLE, ECHO_PROOF, Roll, backend, eventually, is_running, script, signal};

fn attempt(id: u64, pieces: Vec<Piece>, cpu: Duration) -> Attempt {
    let builtin = backend("builtin");
    let command = builtin.command(&builtin.automatic_strategy()).into();
    let limits = Limits { wall: AMPLE * 10, ..Limits::for_cpu(cpu) };
    Attempt { id, strategy: StrategyId::new(1000), command, pieces, limits, seed: 0 }
}

fn endless(id: u64, cpu: Duration) -> Attempt {
    attempt(id, vec![Piece::inline(ENDLESS)], cpu)
}

/// A pool with one slot, whose worker's process id is known.
struct Watched {
    pool: Pool,
    worker: String,
}

impl Watched {
    async fn start() -> Self {
        let mut pool = Pool::start(&[worker_behind("exec \"$0\" worker")], 0, &[]).await.unwrap();
        let roll = Roll::new();
        pool.submit(roll.script(0, r#"echo $PPID >>"$ROLL""#));
        pool.next_outcome().await.unwrap();
        Self { pool, worker: roll.ids(1).remove(0) }
    }

    async fn run(&mut self, attempt: Attempt) -> Outcome {
        self.pool.submit(attempt);
        self.pool.next_outcome().await.unwrap()
    }

    async fn proves(&mut self) {
        let outcome = self.run(attempt(1, vec![Piece::inline(THEOREM)], AMPLE)).await;
        assert!(matches!(outcome.ending, Ending::Proof { .. }), "{outcome:?}");
    }

    /// Waits until the worker has a child, and returns its id.
    fn resident(&self) -> String {
        let path = format!("/proc/{0}/task/{0}/children", self.worker);
        let children = || std::fs::read_to_string(&path).unwrap().trim().to_owned();
        eventually(|| !children().is_empty());
        children()
    }
}

#[tokio::test]
async fn one_resident_serves_all_attempts_and_each_has_only_its_own_premises() {
    let mut watched = Watched::start().await;
    watched.proves().await;
    let resident = watched.resident();
    let premises = ["fof(a, axiom, p => q).", "fof(b, axiom, p).", "fof(c, axiom, r)."];
    for (chosen, is_proof) in [([0, 1], true), ([0, 2], false), ([1, 0], true), ([2, 1], false)] {
        let pieces = chosen.map(|id| Piece::shared(id, premises[id as usize].into(), 0.5));
        let pieces = pieces.into_iter().chain([Piece::inline("fof(goal, conjecture, q).")]);
        let ending = watched.run(attempt(1, pieces.collect(), AMPLE)).await.ending;
        assert_eq!(matches!(ending, Ending::Proof { .. }), is_proof, "{chosen:?}: {ending:?}");
        // The end of another prover must not sweep the resident away.
        watched.run(script(2, ECHO_PROOF)).await;
    }
    assert_eq!(watched.resident(), resident);
    watched.pool.shutdown().await;
    assert!(!is_running(&resident));
}

#[tokio::test]
async fn the_attempts_are_charged_all_of_the_residents_time() {
    let (mut watched, limit) = (Watched::start().await, Duration::from_millis(30));
    let mut charged = Duration::ZERO;
    for id in 1..6 {
        let outcome = watched.run(endless(id, limit)).await;
        assert!(outcome.ending == Ending::Timeout && outcome.cpu >= limit, "{outcome:?}");
        charged += outcome.cpu;
    }
    // The 14th and 15th fields are its CPU time, in hundredths of a second.
    let status = std::fs::read_to_string(format!("/proc/{}/stat", watched.resident())).unwrap();
    let ticks: u64 = status.split(' ').skip(13).take(2).map(|it| it.parse::<u64>().unwrap()).sum();
    assert!(charged.abs_diff(Duration::from_millis(ticks * 10)) <= limit, "{charged:?}, {ticks}");
    watched.pool.shutdown().await;
}

#[tokio::test]
async fn cancelling_keeps_the_resident_and_spares_the_next_attempt() {
    let mut watched = Watched::start().await;
    watched.pool.submit(endless(1, AMPLE));
    let resident = watched.resident();
    watched.pool.cancel(1);
    assert_eq!(watched.pool.next_outcome().await.unwrap().ending, Ending::Cancelled);
    watched.proves().await;
    assert_eq!(watched.resident(), resident);
    watched.pool.shutdown().await;
}

#[tokio::test]
async fn a_crash_or_a_stall_costs_one_attempt() {
    let mut watched = Watched::start().await;
    watched.pool.submit(endless(1, AMPLE));
    signal("ABRT", &watched.resident());
    let ending = watched.pool.next_outcome().await.unwrap().ending;
    assert!(matches!(&ending, Ending::Failed(it) if it.status.contains("SIGABRT")), "{ending:?}");
    watched.proves().await;

    signal("STOP", &watched.resident());
    let mut stalled = endless(1, AMPLE);
    stalled.limits.wall = Duration::from_millis(50);
    assert_eq!(watched.run(stalled).await.ending, Ending::Timeout);
    watched.proves().await;
    watched.pool.shutdown().await;
}

#[tokio::test]
async fn no_resident_outlives_a_killed_worker() {
    let mut watched = Watched::start().await;
    watched.pool.submit(endless(1, AMPLE * 10));
    let resident = watched.resident();
    signal("KILL", &watched.worker);
    eventually(|| !is_running(&resident));
    watched.pool.shutdown().await;
}
