//! Typed and higher-order problems, end to end.

use crate::sandbox::Sandbox;

const HIGHER_ORDER: &str =
    "thf(s, type, s: $tType). thf(c, type, c: s). thf(f, type, f: s > s > s).
    thf(p, type, p: s > $o). thf(idle, type, idle: $tType). thf(all, type, all: (s > $o) > $o).
    thf(all_def, axiom, all = (^[P: s > $o]: ![X: s]: (P @ X))).
    thf(closed, axiom, ![X: s, Y: s]: ((p @ X) => (p @ (f @ X @ Y)))).
    thf(goal, conjecture, ![X: s]: ((p @ X) => (p @ (f @ (f @ X @ c) @ X)))).";
const ARITHMETIC: &str = "tff(f, type, f: $int > $int). tff(r, type, r: $real).
    tff(real, axiom, $less(r, 0.5)).
    tff(grows, axiom, ![X: $int]: $less(X, f($sum(X, 1)))).
    tff(goal, conjecture, ?[Y: $int]: $less(-2, f(Y))).";
/// A prover that passes the probes for each language and proves nothing else, so that proofs come from E.
const IDLE_PROVER: &str = "[provers.idle]\nprogram = './idle'\nproofs = 'other'\n\
    languages = ['fof', 'tf0', 'arithmetic', 'th0']";

fn sandbox(problem: &str) -> Sandbox {
    let script = "#!/bin/sh\ngrep -q 'goal, ' && echo '% SZS status Theorem' || echo '% SZS status GaveUp'\n";
    let sandbox = Sandbox::with(&[("p.p", problem), ("idle.toml", IDLE_PROVER), ("idle", script)]);
    let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(sandbox.path("idle"), executable).unwrap();
    sandbox
}

#[test]
fn a_first_order_prover_gets_the_first_order_part_and_its_proof_comes_back_as_thf() {
    let sandbox = sandbox(HIGHER_ORDER);
    let (proof, _) = sandbox.run("prove p.p --provers e,idle --config idle.toml --out out", 0);
    assert!(proof.starts_with("% SZS status Theorem"), "{proof}");
    assert!(proof.lines().all(|line| line.starts_with("thf(") || line.starts_with('%')), "{proof}");
    assert!(
        !proof.contains("f(X") && !proof.contains("idle") && !proof.contains("all_def"),
        "{proof}"
    );
    sandbox.run("verify out --sample 0", 0);
}

#[test]
fn a_prover_without_arithmetic_gets_the_integers_as_a_sort() {
    let (proof, warnings) =
        sandbox(ARITHMETIC).run("prove p.p --provers e,idle --config idle.toml", 0);
    assert!(
        proof.starts_with("% SZS status Theorem") && !warnings.contains("warning"),
        "{proof}{warnings}"
    );
}

#[test]
fn a_part_of_a_problem_disproves_nothing() {
    let true_by_arithmetic = "tff(goal, conjecture, $less(1, 2)).";
    let true_by_definition = HIGHER_ORDER.replace(
        "closed, axiom, ![X: s, Y: s]: ((p @ X) => (p @ (f @ X @ Y)))",
        "every, axiom, all @ p",
    );
    for problem in [true_by_arithmetic, &true_by_definition] {
        let (output, _) =
            sandbox(problem).run("prove p.p --provers e,idle --config idle.toml --cpu 1", 0);
        assert!(output.contains("status GaveUp") || output.contains("status Timeout"), "{output}");
    }
}

#[test]
fn a_problem_that_no_prover_reads_whole_is_inappropriate() {
    for (problem, language) in [(HIGHER_ORDER, "TH0"), (ARITHMETIC, "ARITHMETIC")] {
        let (output, reason) = sandbox(problem).run("prove p.p --provers e", 0);
        assert!(output.contains("status Inappropriate") && reason.contains(language), "{reason}");
    }
}
