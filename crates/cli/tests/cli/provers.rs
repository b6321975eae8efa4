//! Provers that the configuration adds, and what a run does when they misbehave.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::prove::results;
use crate::sandbox::{PREMISA, Sandbox};

const PROVE: &str = "prove problems/examples/grandparent.p --config mock.toml --out run";
/// Notes itself and a child that leaves its process group, in the file `ids`.
const FORK: &str = "setsid sleep 600 & echo $$ $! >>ids";

/// A sandbox whose `mock.toml` has this text, and defines a prover `mock` that runs this script.
fn with_mock(script: &str, config: &str) -> Sandbox {
    let script = format!("#!/bin/sh\n[ \"$1\" = --version ] && exec echo mock 1\n{script}\n");
    let config = format!("[provers.mock]\nprogram = './mock'\n{config}\n");
    let sandbox = Sandbox::with(&[("mock", &script), ("mock.toml", &config), ("ids", "")]);
    std::fs::set_permissions(sandbox.path("mock"), PermissionsExt::from_mode(0o755)).unwrap();
    sandbox
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    std::fs::read_to_string(sandbox.path(name)).unwrap()
}

fn survivors(sandbox: &Sandbox) -> usize {
    let is_running = |id: &&str| {
        let status = std::fs::read_to_string(format!("/proc/{id}/status"));
        status.is_ok_and(|status| !status.contains("zombie"))
    };
    read(sandbox, "ids").split_whitespace().filter(is_running).count()
}

fn eventually(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_prover_is_added_in_toml_alone_and_is_told_its_limits() {
    let sandbox = with_mock(
        r#"echo "$GREETING $*" >>calls; exec eprover --auto --tstp-format --silent --proof-object "$3""#,
        "arguments = ['{milliseconds}ms', '{seconds}s']\nlast-arguments = ['/dev/stdin']\n\
         environment = { GREETING = 'hello' }\n[search]\ntime-limits-ms = [2500]",
    );
    assert!(sandbox.run("doctor --config mock.toml", 0).0.contains("mock: works"));
    sandbox.run(&format!("{PROVE} --provers mock"), 0);
    assert!(results(&sandbox).values().all(|line| line["status"] == "Theorem"));
    assert!(read(&sandbox, "calls").contains("hello 2500ms 3s /dev/stdin"));
    assert!(read(&sandbox, "run/summary.json").contains("mock 1"));

    std::fs::remove_file(sandbox.path("mock")).unwrap();
    assert!(sandbox.run("doctor --config mock.toml", 1).0.contains("mock: not found"));
}

#[test]
fn no_misbehaviour_gives_a_result_stalls_the_run_or_outlives_it() {
    let half_a_proof = "echo '% SZS status Theorem'; echo '% SZS output start Proof'; cat";
    for (behaviour, code) in
        [("exec sleep 600", 0), ("kill -SEGV $$", 1), ("exec yes", 1), (half_a_proof, 1)]
    {
        let sandbox =
            with_mock(&format!("{FORK}; {behaviour}"), "[search]\ntime-limits-ms = [5000]");
        // Failures end the run by themselves, however slow the machine is. Only a hang needs the clock.
        let budget = if code == 0 { "--wall 2" } else { "--cpu 1h" };
        let mut run = sandbox.command(&format!("{PROVE} --provers mock --jobs 1 {budget}"));
        let status = run.timeout(Duration::from_secs(600)).output().unwrap().status;
        assert_eq!(status.code(), Some(code), "{behaviour}");
        assert!(results(&sandbox).values().all(|line| line["proof"].is_null()), "{behaviour}");
        assert_eq!(survivors(&sandbox), 0, "{behaviour}");
    }
}

#[test]
fn no_prover_outlives_a_killed_premisa() {
    // It hangs in an attempt, and then when it is asked for its version.
    for config in ["[search]\ntime-limits-ms = [60000]", "version-arguments = ['-v']"] {
        let sandbox = with_mock(&format!("{FORK}; exec sleep 600"), config);
        let mut premisa = Command::new(PREMISA)
            .args(PROVE.split(' ').chain(["--provers", "mock", "--cpu", "1h"]))
            .current_dir(sandbox.path(""))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        eventually(|| survivors(&sandbox) >= 2);
        premisa.kill().unwrap();
        premisa.wait().unwrap();
        eventually(|| survivors(&sandbox) == 0);
    }
}

#[test]
fn a_prover_that_keeps_hanging_leaves_its_cores_to_the_others() {
    let member =
        |prover| format!("{{ ranker = 'knn', count = 32, strategy = '{prover}-automatic' }}");
    let search =
        format!("[search]\npolicy = 'ensemble'\nensemble = [{}, {}]", member("mock"), member("e"));
    let sandbox = with_mock("exec sleep 600", &search);
    let prove = "prove --library problems/library.p --config mock.toml --out run --cpu 2 --jobs 3";
    let (_, warnings) = sandbox.run(&format!("{prove} --provers e,mock"), 1);
    assert!(warnings.contains("the prover mock hangs, and is left out"), "{warnings}");
    assert!(results(&sandbox).values().any(|line| line["status"] == "Theorem"));
}

#[test]
fn a_complete_strategy_that_fails_is_reported() {
    let sandbox = Sandbox::with(&[("e.toml", "[provers.e]\ncomplete = ['--no-such-option']")]);
    let (answer, warnings) = sandbox
        .run("prove problems/examples/not_a_theorem.p --config e.toml --provers e --cpu 1", 0);
    assert!(!answer.contains("CounterSatisfiable"), "{answer}");
    assert!(warnings.contains("e-complete failed"), "{warnings}");
}

#[test]
fn a_run_needs_no_helper_program() {
    let sandbox = Sandbox::with(&[]);
    let e = Command::new("sh").args(["-c", "command -v eprover"]).output().unwrap().stdout;
    std::os::unix::fs::symlink(String::from_utf8(e).unwrap().trim(), sandbox.path("eprover"))
        .unwrap();
    let mut run = sandbox.command("prove problems/examples/grandparent.p");
    let output = run.env("PATH", sandbox.path("")).assert().success().get_output().clone();
    assert!(output.stdout.starts_with(b"% SZS status Theorem"));
}

#[test]
fn with_nothing_on_path_the_built_in_prover_proves_and_disproves() {
    let sandbox = Sandbox::with(&[]);
    for (name, status) in [("grandparent", "Theorem"), ("not_a_theorem", "CounterSatisfiable")] {
        let mut run = sandbox.command(&format!("prove problems/examples/{name}.p --cpu 1h"));
        let output = run.env("PATH", "").assert().success().get_output().clone();
        assert!(
            output.stdout.starts_with(format!("% SZS status {status}").as_bytes()),
            "{output:?}"
        );
    }
}

#[test]
fn the_built_in_prover_makes_no_attempt_if_it_is_left_out() {
    let sandbox = with_mock("echo '% SZS status GaveUp'", "");
    sandbox.run(&format!("{PROVE} --provers mock"), 0);
    assert!(results(&sandbox).values().all(|line| line["proof"].is_null()));
    let summary: serde_json::Value =
        serde_json::from_str(&read(&sandbox, "run/summary.json")).unwrap();
    assert_eq!(summary["provers"], serde_json::json!([["mock", "mock 1"]]));
}

#[test]
fn a_mistake_in_a_built_in_strategy_stops_the_run_at_once() {
    let strategy =
        "[[strategy]]\nname = 'mine'\nprover = 'builtin'\narguments = ['--ordering=rpo']";
    let (_, error) = with_mock("", strategy).run(PROVE, 1);
    assert!(error.contains("`mine` cannot be used") && error.contains("--ordering=rpo"), "{error}");
}

#[test]
fn slurm_outside_an_allocation_is_refused() {
    let sandbox = Sandbox::with(&[]);
    let mut run = sandbox.command("prove problems/examples/grandparent.p --slurm");
    let output = run.env_remove("SLURM_JOB_NODELIST").assert().failure().get_output().clone();
    assert!(String::from_utf8(output.stderr).unwrap().contains("inside sbatch or salloc"));
}

/// The mock saturates any two premises, and its model makes every predicate false. Of the premises, only the
/// last is false there.
#[test]
fn a_countermodel_brings_in_the_premise_that_rules_it_out() {
    let script = r"problem=$(cat)
        [ $(echo $problem | grep -o axiom | wc -l) = 3 ] && echo $problem >>extended
        echo '% SZS status CounterSatisfiable'
        [ $1 = model ] && printf '%s\n' '%SZS output start FiniteModel' \
            'tff(d, axiom, ![X: $i]: X = e).' '%SZS output end FiniteModel'";
    let search = "[search]\nmodels = true\npolicy = 'passes'\npremise-counts = [2]\n\
                  time-limits-ms = [2000]\nselectors = [{ ranker = 'jaccard' }]";
    let sandbox = with_mock(script, &format!("model-finding = ['model']\n{search}"));
    let axioms = "fof(a, axiom, (p & q) => r). fof(b, axiom, (q & r) => p). fof(c, axiom, ~p | ~q).
                  fof(d, axiom, ~r | ~q). fof(e, axiom, ~(p <=> q)).";
    let goals = ["p & q & r", "r & q & p", "q & p & r", "q & r & p", "p & r & q", "r & p & q"];
    let goals =
        goals.iter().zip(0..).map(|(goal, number)| format!("fof(g{number}, conjecture, {goal})."));
    std::fs::write(sandbox.path("library.p"), axioms.to_string() + &String::from_iter(goals))
        .unwrap();
    let prove = "prove --library library.p --config mock.toml --out run --jobs 1";
    sandbox.run(&format!("{prove} --provers mock"), 0);
    assert!(read(&sandbox, "extended").lines().all(|problem| problem.contains("<=>")));
    assert!(sandbox.run(&format!("{prove} --provers e"), 1).1.contains("finds models"));
}

#[test]
fn a_refusal_of_rare_higher_order_syntax_is_inappropriate_and_no_error() {
    let script = r#"text=$(cat); case $text in *@+*) echo 'no choice' >&2; exit 1;; esac
        printf '%s\n' '% SZS status Theorem' '% SZS output start Proof' \
            'fof(a, plain, $false).' '% SZS output end Proof'"#;
    let sandbox = with_mock(script, "languages = ['fof', 'th0']");
    let problem = "thf(p, type, p: $i > $o). thf(goal, conjecture, p @ (@+[X: $i]: (p @ X))).";
    std::fs::write(sandbox.path("choice.p"), problem).unwrap();
    let (answer, warnings) = sandbox.run("prove choice.p --config mock.toml --provers mock", 0);
    assert_eq!(answer, "% SZS status Inappropriate for choice.p\n");
    assert!(warnings.contains("no choice"), "{warnings}");
}

#[test]
fn a_checked_clash_corrects_a_foreign_provers_word() {
    let search = "[search]\npolicy = 'ensemble'\nensemble = [{ ranker = 'knn', count = 8, strategy = 'mock-automatic', limit-ms = 9000 }]";
    let sandbox = with_mock("echo '% SZS status Theorem'", &format!("proofs = 'other'\n{search}"));
    std::fs::write(
        sandbox.path("clash.p"),
        "fof(a, axiom, p). fof(b, axiom, ~p). fof(c, conjecture, q).",
    )
    .unwrap();
    let (answer, _) = sandbox.run("prove clash.p --config mock.toml --provers mock,e", 0);
    assert!(answer.starts_with("% SZS status ContradictoryAxioms"), "{answer}");
}

#[test]
fn an_unsound_strategy_is_refused_under_any_name_of_vampire() {
    let config = "family = 'vampire'\n[[strategy]]\nname = 'risky'\nprover = 'mock'\narguments = ['-uwa', 'alasca_main']";
    let (_, error) = with_mock("", config).run(PROVE, 1);
    assert!(error.contains("`risky` cannot be used: `-uwa alasca_main` is unsound"), "{error}");
}

#[test]
fn a_table_that_passes_tptp_to_cvc5_still_does() {
    let sandbox = with_mock("grep -q '^fof(goal' && echo '% SZS status Theorem'", "");
    let config = "[provers.cvc5]\nprogram = './mock'\narguments = ['--lang=tptp', '--full-saturate-quant']\n\
                  proofs = 'other'\n[search]\ntime-limits-ms = [60000]";
    std::fs::write(sandbox.path("mock.toml"), config).unwrap();
    sandbox.run(&format!("{PROVE} --provers cvc5"), 0);
    assert!(results(&sandbox).values().all(|line| line["status"] == "Theorem"));
}

#[test]
#[ignore = "needs z3"]
fn an_smt_solver_proves_arithmetic_with_its_core_and_disproves_nothing() {
    let axioms = "tff(n, type, n: $int). tff(small, axiom, $less(n, 3)). tff(idle, axiom, p).";
    let problem = |goal| format!("{axioms} tff(goal, conjecture, {goal}).");
    let sandbox = Sandbox::with(&[
        ("true.p", &problem("$lesseq($sum(n, n), 4)")),
        ("ample.toml", "[search]\ntime-limits-ms = [60000]"),
        ("false.p", "fof(a, axiom, p). fof(goal, conjecture, q)."),
    ]);
    let (proof, _) = sandbox.run("prove true.p --provers z3 --cpu 1h --config ample.toml", 0);
    assert!(proof.starts_with("% SZS status Theorem"), "{proof}");
    assert!(proof.contains("small") && !proof.contains("idle"), "{proof}");
    let (answer, _) = sandbox.run("prove false.p --provers z3 --cpu 1h --config ample.toml", 0);
    assert!(answer.starts_with("% SZS status GaveUp"), "{answer}");
}

#[test]
fn a_mistyped_built_in_prover_is_pointed_out() {
    let sandbox = Sandbox::with(&[("typo.toml", "[provers.spas]\nprogram = 'missing'")]);
    assert!(sandbox.run("doctor --config typo.toml", 1).1.contains("Did you mean `spass`?"));
}
