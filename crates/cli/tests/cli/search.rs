//! How `prove` spends its time, stops and goes on. Scripts stand in for provers, or watch the real E.

use std::collections::HashSet;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::prove::{results, summary};
use crate::sandbox::{PREMISA, Sandbox};

/// Keeps each problem that it gets in a file of `seen/`, after a line with its own arguments.
const RECORD: &str = "file=$(mktemp seen/$(date +%s%N).XXXXXX); { echo \"% $*\"; cat; } >$file";

/// A sandbox in which `--config mock.toml --provers mock` runs this script.
fn with_prover(script: &str, search: &str, files: &[(&str, &str)]) -> Sandbox {
    let script = format!("#!/bin/sh\n[ \"$1\" = --version ] && exec echo mock 1\n{script}\n");
    let config = format!("[search]\n{search}\n[provers.mock]\nprogram = './mock'\n");
    let own = [("mock", script.as_str()), ("mock.toml", &config), ("seen/.keep", "")];
    let sandbox = Sandbox::with(&[&own, files].concat());
    std::fs::set_permissions(sandbox.path("mock"), PermissionsExt::from_mode(0o755)).unwrap();
    sandbox
}

/// The problems that the prover was given, in order, each as its set of lines.
fn seen(sandbox: &Sandbox) -> Vec<HashSet<String>> {
    let mut files: Vec<_> =
        std::fs::read_dir(sandbox.path("seen")).unwrap().map(|it| it.unwrap().path()).collect();
    files.sort();
    let lines = |file| std::fs::read_to_string(file).unwrap().lines().map(String::from).collect();
    files.iter().map(lines).filter(|lines: &HashSet<_>| lines.len() > 1).collect()
}

fn library(axioms: usize, goals: usize) -> String {
    let axioms = (0..axioms).map(|it| format!("fof(a{it}, axiom, p{}({it}) | r{it}).\n", it % 7));
    axioms.chain((0..goals).map(|it| format!("fof(g{it}, conjecture, p{it}(c)).\n"))).collect()
}

const MOCK: &str = "prove --library library.p --config mock.toml --provers mock --out run --jobs 1";
/// Limits that a shell script stays within, however busy the machine is.
const AMPLE: &str = "time-limits-ms = [2000]\npremise-counts = [2, 4, 8, 16]";

#[test]
fn no_attempt_is_repeated_even_by_the_next_run() {
    let script = format!("{RECORD}; echo '% SZS status GaveUp'");
    let sandbox = with_prover(
        &script,
        "time-limits-ms = [2000]\npremise-counts = [2, 4, 8, 16]\nselectors = [{ ranker = 'knn' }]",
        &[("library.p", &library(40, 2))],
    );
    sandbox.run(MOCK, 0);
    sandbox.run(MOCK, 0);
    let seen = seen(&sandbox);
    assert!(seen.len() >= 2);
    assert!((0..seen.len()).all(|place| !seen[..place].contains(&seen[place])));
    assert_eq!(results(&sandbox)["g0"]["status"], "GaveUp");
}

#[test]
fn subsets_of_a_saturated_slice_are_skipped_and_nothing_unconfirmed_is_a_disproof() {
    let script = format!("{RECORD}; echo '% SZS status CounterSatisfiable'");
    let sandbox = with_prover(&script, AMPLE, &[("library.p", &library(40, 1))]);
    sandbox.run(MOCK, 0);
    let seen = seen(&sandbox);
    // The attempt after the running one is already queued when a saturation arrives.
    for (place, slice) in seen.iter().enumerate().skip(2) {
        assert!(seen[..place - 1].iter().all(|earlier| !slice.is_subset(earlier)));
    }
    assert!(seen.iter().any(|slice| slice.len() == 42), "the whole problem comes last");
    assert_eq!(results(&sandbox)["g0"]["status"], "GaveUp");
}

#[test]
fn an_ordered_run_follows_its_list_and_never_returns() {
    let problem = |goal: &str| format!("{}fof(g, conjecture, {goal}).", library(20, 0));
    let files = [
        ("a.p", problem("x & x")),
        ("b.p", problem("x | x")),
        ("c.p", problem("x => x")),
        ("list", "c.p\r\na.p\r\nb.p".into()),
    ];
    let files = files.each_ref().map(|(name, text)| (*name, text.as_str()));
    let sandbox = with_prover(&format!("{RECORD}; echo '% SZS status GaveUp'"), AMPLE, &files);
    sandbox.run("prove --problems list --ordered --problem-wall 60 --config mock.toml --provers mock --jobs 1", 0);
    let connective = |slice: &HashSet<String>| {
        let goal = slice.iter().find(|line| line.contains("conjecture")).unwrap();
        ["=>", "&", "|"].into_iter().find(|it| goal.contains(it)).unwrap()
    };
    let mut order: Vec<_> = seen(&sandbox).iter().map(connective).collect();
    order.dedup();
    assert_eq!(order, ["=>", "&", "|"]);
}

#[test]
fn a_proof_is_tried_again_on_the_premises_that_it_used() {
    let script =
        format!("{RECORD}; exec eprover --auto --tstp-format --silent --proof-object <$file");
    let text = format!(
        "{}fof(rule, axiom, x => y). fof(fact, axiom, x). fof(g, theorem, y).",
        library(20, 0)
    );
    let sandbox = with_prover(
        &script,
        "time-limits-ms = [2000]\npremise-counts = [16]",
        &[("library.p", &text)],
    );
    sandbox.run(MOCK, 0);
    assert_eq!(results(&sandbox)["g"]["premises"], serde_json::json!(["rule", "fact"]));
    // A rerun gets little time, so the script may be stopped before it has kept anything.
    assert!(summary(&sandbox)["attempts"].as_u64().unwrap() >= 2);
    assert!(seen(&sandbox).iter().all(|slice| slice.len() >= 18 || slice.len() == 4));
}

#[test]
fn a_broken_or_lying_prover_is_an_error_with_its_cause() {
    let lie = "echo '% SZS status Theorem\n% SZS output start Proof\nfof(x, axiom, $false, file(y, nobody)).\n% SZS output end Proof'";
    for (script, cause) in
        [("echo out of cheese >&2; exit 7", "out of cheese"), (lie, "proof was rejected")]
    {
        let sandbox = with_prover(script, AMPLE, &[("library.p", &library(40, 3))]);
        let (_, error) = sandbox.run(MOCK, 1);
        assert!(error.contains(cause), "{error}");
        for line in results(&sandbox).values() {
            assert_eq!(line["status"], "Error");
            assert!(line["error"].as_str().unwrap().contains(cause));
        }
    }
}

#[test]
fn a_prover_that_crashes_now_and_then_is_not_taken_for_broken() {
    let script = format!(
        "{RECORD}; [ $(ls seen | wc -l) -gt 4 ] || kill -SEGV $$
         exec eprover --auto --tstp-format --silent --proof-object <$file"
    );
    let goals: String = (0..8).map(|it| format!("fof(g{it}, theorem, x{it} | ~x{it}).")).collect();
    let sandbox = with_prover(&script, "time-limits-ms = [2000]", &[("library.p", &goals)]);
    let error = String::from_utf8(sandbox.command(MOCK).output().unwrap().stderr).unwrap();
    assert!(error.contains("SIGSEGV") && !error.contains("does not work"), "{error}");
    assert!(summary(&sandbox)["proved"].as_u64().unwrap() >= 4);
}

#[test]
fn a_strategy_that_its_prover_refuses_is_left_out() {
    let config = "search.builtin-strategies = false\nprior.'strategy odd' = 9\n\
                  [[strategy]]\nname = 'odd'\nprover = 'e'\narguments = ['--no-such-option']";
    let sandbox = Sandbox::with(&[("odd.toml", config)]);
    let (out, error) = sandbox.run("prove problems/examples --provers e --config odd.toml", 0);
    assert!(out.starts_with("Proved 4 of 5") && error.contains("no-such-option"), "{out}{error}");
}

#[test]
fn the_cpu_budget_covers_the_provers_and_their_children() {
    let sandbox =
        with_prover("sh -c 'while :; do :; done'; true", "", &[("library.p", &library(40, 7))]);
    let script = format!("\"$0\" {MOCK} --cpu 1.5 >/dev/null; LC_ALL=C times");
    let output = Command::new("bash")
        .current_dir(sandbox.path(""))
        .args(["-c", &script, PREMISA])
        .output()
        .unwrap();
    let times = String::from_utf8(output.stdout).unwrap();
    let seconds =
        |time: &str| time.trim_start_matches("0m").trim_end_matches('s').parse::<f64>().unwrap();
    let counted: f64 = times.lines().nth(1).unwrap().split(' ').map(seconds).sum();
    let claimed = summary(&sandbox)["cpu_seconds"].as_f64().unwrap();
    assert!(
        (1.0..2.0).contains(&counted) && (counted - claimed).abs() < 0.3,
        "{counted} and {claimed}"
    );
    assert_eq!(summary(&sandbox)["stop_reason"], "cpu");
}

#[test]
fn what_a_shell_ran_before_is_not_charged() {
    let sandbox = Sandbox::with(&[]);
    let script = "(ulimit -t 1; while :; do :; done); exec \"$0\" prove problems/examples/grandparent.p --cpu 1";
    let mut shell = Command::new("sh");
    let output =
        shell.current_dir(sandbox.path("")).args(["-c", script, PREMISA]).output().unwrap();
    assert!(output.stdout.starts_with(b"% SZS status Theorem"), "{output:?}");
}

#[test]
fn a_problem_gets_its_time_however_long_its_attempts_might_have_been() {
    let script = format!("{RECORD}; echo '% SZS status GaveUp'");
    let search = "time-limits-ms = [60000]\npremise-counts = [2, 4]";
    let sandbox = with_prover(&script, search, &[("library.p", &library(40, 1))]);
    sandbox.run(&format!("{MOCK} --problem-wall 60"), 0);
    assert!(seen(&sandbox).iter().any(|slice| slice.len() == 42));
    assert_eq!(results(&sandbox)["g0"]["status"], "GaveUp");
}

#[test]
fn each_kind_of_limit_ends_a_hopeless_search_with_a_timeout() {
    let problem = library(40, 1);
    for limit in
        ["--problem-wall 0.2", "--problem-wall 1 --ordered", "--wall 3", "--cpu 0.6 --ordered"]
    {
        let sandbox = with_prover("while :; do :; done", "", &[("it.p", &problem)]);
        let (out, _) = sandbox
            .run(&format!("prove it.p --config mock.toml --provers mock --out run {limit}"), 0);
        assert_eq!(out, "% SZS status Timeout for it.p\n", "{limit}");
        assert_eq!(results(&sandbox)["it.p"]["status"], "Timeout", "{limit}");
    }
}

#[test]
fn an_ordered_run_finishes_an_attempt_on_each_problem_however_small_its_share() {
    let goals: String =
        (0..400).map(|it| format!("fof(g{it}, theorem, p{it} | ~p{it}).\n")).collect();
    let sandbox = Sandbox::with(&[("library.p", &goals)]);
    sandbox.run("prove --library library.p --ordered --provers e --cpu 1.5 --jobs 16 --out run", 0);
    assert!(summary(&sandbox)["proved"].as_u64().unwrap() >= 10, "{}", summary(&sandbox));
}

#[test]
fn a_terminal_shows_live_progress_and_a_pipe_does_not() {
    let sandbox = with_prover("while :; do :; done", "", &[("library.p", &library(40, 2))]);
    let mut script = Command::new("script");
    script.args(["-qec", &format!("stty cols 100; \"$PREMISA\" {MOCK} --cpu 1"), "/dev/null"]);
    let shown = script
        .envs([("PREMISA", PREMISA), ("TERM", "xterm")])
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    let shown = String::from_utf8_lossy(&shown.stdout);
    assert!(shown.contains("0 of 2 solved, 0.00 per CPU s") && shown.contains(" left"), "{shown}");
    let (out, error) = sandbox.run(&format!("{MOCK} --cpu 0.5"), 0);
    assert!(
        out.lines().count() + error.lines().count() <= 4 && !error.contains('\x1b'),
        "{out}{error}"
    );
}

/// Starts on the project's library, and waits until it has written this many proofs.
#[expect(clippy::zombie_processes, reason = "the caller waits for it")]
fn start_proving(sandbox: &Sandbox, proofs: usize) -> (Child, Vec<std::path::PathBuf>) {
    let arguments = "prove --library problems/library.p --provers e --wall 1h --out run".split(' ');
    // A shell's background job ignores SIGINT, and premisa would leave it so.
    let mut command = Command::new("env");
    let child = command
        .args(["--default-signal=INT", PREMISA])
        .current_dir(sandbox.path(""))
        .args(arguments)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let deadline = Instant::now() + Duration::from_secs(300);
    loop {
        let files = std::fs::read_dir(sandbox.path("run/proofs"))
            .into_iter()
            .flatten()
            .map(|it| it.unwrap().path());
        let files: Vec<_> =
            files.filter(|file| file.extension().is_some_and(|it| it == "tstp")).collect();
        if files.len() >= proofs || Instant::now() > deadline {
            return (child, files);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn a_run_goes_on_after_sigkill_and_finishes_cleanly_on_ctrl_c() {
    let sandbox = Sandbox::with(&[]);
    let (mut child, early) = start_proving(&sandbox, 5);
    child.kill().unwrap();
    child.wait().unwrap();
    sandbox.run("prove --library problems/library.p --provers e --recheck --out run", 0);
    assert!(summary(&sandbox)["proved"].as_u64().unwrap() >= 5);
    assert!(summary(&sandbox)["attempts"] == 0 && early.iter().all(|file| file.exists()));

    let kept = summary(&sandbox)["proved"].as_u64().unwrap() as usize;
    let (mut child, later) = start_proving(&sandbox, kept + 3);
    assert!(
        Command::new("sh")
            .args(["-c", "kill -INT $0", &child.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    assert!(child.wait().unwrap().success());
    assert_eq!(summary(&sandbox)["stop_reason"], "interrupted");
    assert!(
        results(&sandbox).values().filter(|line| line["status"] == "Theorem").count()
            >= later.len()
    );
    assert!(later.len() >= kept + 3 && early.iter().all(|file| file.exists()));
}
