//! Provers that hang, crash, fork, flood their output or cut a proof short.

use std::sync::Arc;
use std::time::Duration;

use premisa_provers::{Ending, Failure, Workers};

use crate::{ECHO_PROOF, Roll, is_running, pool, run, script};

const SHORT: Duration = Duration::from_millis(40);
const SPIN: &str = "while :; do :; done";
/// Leaves a child in its group and one in a session of its own, and notes both.
pub const FORK: &str = r#"sleep 600 & echo $! >>"$ROLL"
    sh -c 'setsid sh -c "echo \$\$ >>\"$ROLL\"; exec sleep 600" &'
    until [ "$(wc -l <"$ROLL")" -ge 2 ]; do sleep 0.01; done"#;

fn failure(ending: Ending) -> Failure {
    match ending {
        Ending::Failed(failure) => failure,
        other => panic!("{other:?} is no failure"),
    }
}

#[tokio::test]
async fn cpu_limits_below_a_second_are_kept_also_for_children() {
    for text in [SPIN.into(), format!("({SPIN}) & wait"), format!("trap '' XCPU TERM; {SPIN}")] {
        let mut attempt = script(0, &text);
        attempt.limits.cpu = SHORT;
        let outcome = run(attempt).await;
        assert_eq!(outcome.ending, Ending::Timeout);
        assert!(outcome.cpu >= SHORT && outcome.cpu < Duration::from_secs(1), "{outcome:?}");
    }
}

#[tokio::test]
async fn a_hanging_prover_meets_the_watchdog_and_the_next_attempt_runs() {
    let mut pool = pool(1).await;
    let mut hanging = script(0, "exec sleep 600");
    hanging.limits.wall = SHORT;
    pool.submit(hanging);
    pool.submit(script(1, ECHO_PROOF));
    assert_eq!(pool.next_outcome().await.unwrap().ending, Ending::Timeout);
    assert!(matches!(pool.next_outcome().await.unwrap().ending, Ending::Proof { .. }));
    pool.shutdown().await;
}

#[tokio::test]
async fn a_prover_hangs_only_if_it_sleeps() {
    for (text, has_hung) in [("exec sleep 600".into(), true), (format!("({SPIN}) & wait"), false)] {
        let mut attempt = script(0, &text);
        attempt.limits.wall = Duration::from_millis(if has_hung { 2000 } else { 600 });
        assert_eq!(run(attempt).await.has_hung, has_hung, "{text}");
    }
}

#[tokio::test]
async fn waiting_is_not_cpu_time() {
    let mut attempt = script(0, &format!("sleep 0.4; {ECHO_PROOF}"));
    attempt.limits.cpu = Duration::from_millis(300);
    assert!(matches!(run(attempt).await.ending, Ending::Proof { .. }));
}

#[tokio::test]
async fn children_end_with_a_prover_that_exits_normally() {
    let roll = Roll::new();
    let mut pool = pool(1).await;
    pool.submit(roll.script(0, &format!("{FORK}\n{ECHO_PROOF}")));
    assert!(matches!(pool.next_outcome().await.unwrap().ending, Ending::Proof { .. }));
    assert!(!roll.ids(2).iter().any(|id| is_running(id)));
    pool.shutdown().await;
}

#[tokio::test]
async fn a_crash_shows_command_status_and_error_output() {
    let failure = failure(run(script(0, "echo oh dear >&2; kill -SEGV $$")).await.ending);
    assert_eq!(failure.command, "/bin/sh -c 'echo oh dear >&2; kill -SEGV $$'");
    assert!(failure.status.contains("SIGSEGV"), "{failure}");
    assert_eq!(failure.stderr, "oh dear");
}

#[tokio::test]
async fn a_missing_program_and_a_silent_exit_are_failures() {
    let mut attempt = script(0, "");
    assert!(failure(run(attempt.clone()).await.ending).cause.contains("without a status"));
    Arc::make_mut(&mut attempt.command).program = "/no/such/prover".into();
    assert!(failure(run(attempt).await.ending).status.contains("No such file"));
}

#[tokio::test]
async fn a_flood_on_either_stream_meets_the_output_limit() {
    for text in ["exec yes", "exec yes >&2", "trap '' XFSZ; yes"] {
        let mut attempt = script(0, text);
        attempt.limits.output = 100_000;
        assert_eq!(run(attempt).await.ending, Ending::OutputLimit);
    }
}

#[tokio::test]
async fn half_a_proof_is_no_proof() {
    let text = "echo '% SZS status Theorem'; echo '% SZS output start Proof'; cat";
    assert!(failure(run(script(0, text)).await.ending).cause.contains("no whole one"));
    let mut attempt = script(0, &format!("{text}; {SPIN}"));
    attempt.limits.cpu = SHORT;
    assert_eq!(run(attempt).await.ending, Ending::Timeout);
}

#[tokio::test]
async fn a_proof_that_is_being_printed_may_pass_the_cpu_limit() {
    // The 14th and 15th fields are the shell's CPU time, in hundredths of a second.
    let text = r#"echo '% SZS status Theorem'; echo '% SZS output start Proof'; echo steps
        while read -r line </proc/$$/stat; set -- $line; [ $((${14} + ${15})) -lt 15 ]; do :; done
        echo '% SZS output end Proof'"#;
    let mut attempt = script(0, text);
    attempt.limits.cpu = Duration::from_millis(100);
    let outcome = run(attempt).await;
    assert!(matches!(outcome.ending, Ending::Proof { .. }), "{outcome:?}");
    assert!(outcome.cpu > Duration::from_millis(100));
}

#[tokio::test]
async fn a_whole_proof_counts_whatever_follows() {
    let proof = Ending::Proof { text: "steps\n".into(), answers: Vec::new() };
    for sequel in ["kill -SEGV $$", "exec yes", SPIN] {
        let mut attempt = script(0, &format!("{ECHO_PROOF}\n{sequel}"));
        attempt.limits.cpu = Duration::from_millis(200);
        attempt.limits.output = 100_000;
        assert_eq!(run(attempt).await.ending, proof);
    }
}

#[tokio::test]
async fn a_saturation_does_not_count_if_a_crash_follows() {
    let ending =
        run(script(0, "echo '% SZS status CounterSatisfiable'; kill -SEGV $$")).await.ending;
    assert!(failure(ending).is_crash);
}
