//! Queueing, cancelling, and every way in which a worker or its parent can go.

use std::path::Path;
use std::process::Stdio;

use premisa_provers::{Ending, Piece, Pool, PoolError, WorkerCommand, Workers};

use crate::misbehaving::FORK;
use crate::{ECHO_PROOF, PREMISA, Roll, eventually, is_running, pool, run, script, signal};

/// Notes the worker and itself, and waits.
const LINGER: &str = r#"echo $PPID >>"$ROLL"; echo $$ >>"$ROLL"; exec sleep 600"#;

/// A worker that is reached through a script, as through `srun`. The script gets premisa as `$0`.
pub fn worker_behind(script: &str) -> WorkerCommand {
    let arguments = ["-c", script, PREMISA].map(Into::into).into();
    WorkerCommand { name: "node7".into(), program: "sh".into(), arguments, slots: 1, host_slots: 1 }
}

#[test]
fn local_workers_share_out_all_slots() {
    for slots in 1..100 {
        let workers = WorkerCommand::local(Path::new(PREMISA), slots);
        assert_eq!(workers.iter().map(|worker| worker.slots).sum::<usize>(), slots);
    }
}

#[tokio::test]
async fn each_attempt_gets_its_own_text_on_any_worker() {
    let workers = [worker_behind("exec \"$0\" worker"), worker_behind("cat | \"$0\" worker | cat")];
    let mut pool = Pool::start(&workers, 0, &[]).await.unwrap();
    // Larger than a pipe holds, in both directions.
    let shared = |id: u64| format!("shared {}\n", id % 3).repeat(20_000);
    for id in 0..12 {
        let mut attempt = script(id, ECHO_PROOF);
        let piece = Piece::shared(id as u32 % 3, shared(id).into(), 1.0);
        attempt.pieces = vec![piece, Piece::inline(format!("own {id}"))];
        pool.submit(attempt);
    }
    while pool.outstanding() > 0 {
        let outcome = pool.next_outcome().await.unwrap();
        let text = format!("{}own {}\n", shared(outcome.id), outcome.id);
        assert!(outcome.ending == Ending::Proof { text, answers: Vec::new() });
    }
    pool.shutdown().await;
    assert!(!pool.worker_cpu().is_zero());
    assert_eq!(pool.usage().attempts, 12);
}

#[tokio::test]
async fn queued_attempts_run_while_the_coordinator_is_busy() {
    let roll = Roll::new();
    let mut pool = pool(2).await;
    (0..9).for_each(|id| pool.submit(roll.script(id, r#"echo $$ >>"$ROLL""#)));
    assert_eq!(roll.ids(9).len(), 9);
    assert_eq!(pool.shutdown().await.len(), 9);
}

#[tokio::test]
async fn running_and_queued_attempts_can_be_cancelled() {
    let roll = Roll::new();
    let mut pool = pool(1).await;
    (0..2).for_each(|id| pool.submit(roll.script(id, LINGER)));
    let prover = &roll.ids(2)[1];
    for id in [1, 0] {
        pool.cancel(id);
        let outcome = pool.next_outcome().await.unwrap();
        assert_eq!((outcome.id, outcome.ending), (id, Ending::Cancelled));
    }
    assert!(!is_running(prover));
    pool.cancel(0);
    assert_eq!(pool.shutdown().await, []);
}

#[tokio::test]
async fn shutdown_leaves_no_process_and_accounts_for_every_attempt() {
    let roll = Roll::new();
    let mut pool = pool(1).await;
    (0..3).for_each(|id| pool.submit(roll.script(id, &format!("{FORK}\n{LINGER}"))));
    let ids = roll.ids(4);
    let endings = pool.shutdown().await.into_iter().map(|outcome| outcome.ending);
    assert_eq!(endings.collect::<Vec<_>>(), vec![Ending::Cancelled; 3]);
    assert!(!ids.iter().any(|id| is_running(id)));
}

/// The parent that the next test kills: this test binary, run again with `ROLL` set.
#[tokio::test]
#[ignore = "is run by another test"]
async fn parent_to_be_killed() {
    let mut pool = pool(1).await;
    pool.submit(script(0, &format!("{FORK}\n{LINGER}")));
    pool.next_outcome().await.unwrap();
}

#[test]
fn nothing_outlives_a_killed_parent() {
    use std::os::unix::process::CommandExt;

    for (name, whole_group) in [("KILL", ""), ("KILL", "-"), ("TERM", "-")] {
        let roll = Roll::new();
        let mut parent = std::process::Command::new(std::env::current_exe().unwrap())
            .args(["--ignored", "parent_to_be_killed"])
            .env("ROLL", roll.0.path())
            .process_group(0)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let ids = roll.ids(4);
        signal(name, &format!("{whole_group}{}", parent.id()));
        parent.wait().unwrap();
        eventually(|| !ids.iter().any(|id| is_running(id)));
    }
}

#[tokio::test]
async fn ctrl_c_is_left_to_the_coordinator() {
    let outcome = run(script(0, &format!("kill -INT $PPID; sleep 0.1; {ECHO_PROOF}"))).await;
    assert!(matches!(outcome.ending, Ending::Proof { .. }));
}

#[tokio::test]
async fn a_signal_that_was_ignored_stays_ignored() {
    let worker = worker_behind("trap '' HUP; exec \"$0\" worker");
    let mut pool = Pool::start(&[worker], 0, &[]).await.unwrap();
    for id in 0..2 {
        pool.submit(script(id, &format!("kill -HUP $PPID $$; {ECHO_PROOF}")));
        assert!(matches!(pool.next_outcome().await.unwrap().ending, Ending::Proof { .. }));
    }
    pool.shutdown().await;
}

#[tokio::test]
async fn the_default_memory_is_a_share_of_slurms_and_a_stated_limit_stays() {
    let worker = worker_behind("SLURM_MEM_PER_NODE=800 exec \"$0\" worker");
    let mut pool = Pool::start(&[WorkerCommand { host_slots: 3, ..worker }], 0, &[]).await.unwrap();
    for (id, memory, mebibytes) in [(0, None, 200), (1, Some(900 << 20), 900)] {
        let mut attempt = script(id, &format!("ulimit -d | {{ {ECHO_PROOF}; }}"));
        attempt.limits.memory = memory;
        pool.submit(attempt);
        let proof = Ending::Proof { text: format!("{}\n\n", mebibytes << 10), answers: Vec::new() };
        assert_eq!(pool.next_outcome().await.unwrap().ending, proof);
    }
    pool.shutdown().await;
}

#[tokio::test]
async fn the_attempts_of_a_lost_worker_are_given_out_again() {
    for name in ["KILL", "TERM"] {
        let roll = Roll::new();
        let worker = worker_behind("exec \"$0\" worker");
        let mut pool = Pool::start(&[worker.clone(), worker], 0, &[]).await.unwrap();
        pool.submit(
            roll.script(0, &format!("if [ ! -s \"$ROLL\" ]; then {LINGER}; fi; {ECHO_PROOF}")),
        );
        let ids = roll.ids(2);
        signal(name, &ids[0]);
        assert!(matches!(pool.next_outcome().await.unwrap().ending, Ending::Proof { .. }));
        assert_eq!(pool.slots(), 1);
        eventually(|| !is_running(&ids[1]));
        pool.shutdown().await;
    }
}

#[tokio::test]
async fn losing_the_last_worker_is_an_error() {
    let mut pool = pool(1).await;
    pool.submit(script(0, "kill -KILL $PPID"));
    assert!(matches!(pool.next_outcome().await, Err(PoolError::NoWorkers)));
    assert_eq!(pool.shutdown().await.len(), 1);
}

#[tokio::test]
async fn an_unfit_worker_is_refused_in_clear_words() {
    for (script, cause) in [
        ("echo premisa worker 0.0.1; cat >/dev/null", "it says \"premisa worker 0.0.1\""),
        ("exit 1", "it has exited"),
        ("exec \"$0\" worker", "it lacks /no/such/prover"),
    ] {
        let programs = ["/bin/sh".into(), "/no/such/prover".into()];
        let error = Pool::start(&[worker_behind(script)], 0, &programs).await.err().unwrap();
        assert!(
            error.to_string().starts_with(&format!("node7 cannot be used: {cause}")),
            "{error}"
        );
    }
}

#[tokio::test]
async fn provers_run_with_the_given_niceness() {
    let mut pool =
        Pool::start(&WorkerCommand::local(Path::new(PREMISA), 1), 40, &[]).await.unwrap();
    pool.submit(script(0, &format!("nice | {{ {ECHO_PROOF}; }}")));
    let proof = Ending::Proof { text: "19\n\n".into(), answers: Vec::new() };
    assert_eq!(pool.next_outcome().await.unwrap().ending, proof);
    pool.shutdown().await;
}
