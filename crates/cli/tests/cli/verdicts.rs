//! Inputs and provers that invite a wrong verdict.

use std::os::unix::fs::PermissionsExt;

use crate::prove::results;
use crate::sandbox::{PATIENT, Sandbox};

const SUITS: &str = "tff(suit, type, suit: $tType). tff(full, type, full: $o).
    tff(a, type, clubs: suit). tff(b, type, spades: suit). tff(c, type, hearts: suit).
    tff(d, type, diamonds: suit). tff(e, type, trumps: suit).";
const FIVE: &str = "$distinct(clubs, spades, hearts, diamonds, trumps)";

/// What a prover makes of a problem file when it has all the time that it needs.
fn answer(prover: &str, problem: &str) -> String {
    let options = PATIENT.replace("--provers e", &format!("--provers {prover}"));
    Sandbox::with(&[("it.p", problem)]).run(&format!("prove it.p {options}"), 0).0
}

fn is_proof(answer: &str) -> bool {
    answer.starts_with("% SZS status Theorem") || answer.starts_with("% SZS status Unsatisfiable")
}

fn distinct_is_read_as_tptp_defines_it(prover: &str) {
    let proof = answer(
        prover,
        &format!("{SUITS} tff(five, axiom, {FIVE}). tff(g, conjecture, clubs != trumps)."),
    );
    assert!(is_proof(&proof) && proof.contains("expand_distinct,[status(thm)],[five]"), "{proof}");
    for false_claim in [
        format!("tff(x, axiom, trumps = hearts). tff(g, conjecture, {FIVE})."),
        format!("tff(x, axiom, full => {FIVE}). tff(g, conjecture, clubs != spades)."),
    ] {
        let output = answer(prover, &format!("{SUITS} {false_claim}"));
        assert!(output.starts_with("% SZS status GaveUp"), "{output}");
    }
}

fn rarer_forms_are_proved(prover: &str) {
    for (problem, step) in [
        ("fof(x, axiom, age = 7). fof(g, conjecture, age != 8).", "distinct_values"),
        (
            "tff(x, axiom, $ite_f(wet, p(a), p(b))). tff(g, conjecture, ?[X]: p(X)).",
            "expand_conditionals",
        ),
        ("tff(g, conjecture, ![X, Y]: ([X, a] = [a, Y] => X = Y)).", "expand_conditionals"),
    ] {
        let proof = answer(prover, problem);
        assert!(is_proof(&proof) && proof.contains(step), "{proof}");
    }
}

#[test]
fn e_reads_the_interpreted_forms() {
    distinct_is_read_as_tptp_defines_it("e");
    rarer_forms_are_proved("e");
}

#[test]
#[ignore = "needs vampire"]
fn vampire_reads_the_interpreted_forms() {
    distinct_is_read_as_tptp_defines_it("vampire");
    rarer_forms_are_proved("vampire");
    let pair = "tff(u, type, u: [$i, $i]). tff(x, axiom, u = [a, b] & u = [c, c]). tff(g, conjecture, a = b).";
    assert!(is_proof(&answer("vampire", pair)));
}

#[test]
#[ignore = "needs SPASS"]
fn spass_gets_nothing_that_it_skips_or_refuses() {
    for problem in [
        "fof(x, axiom, p). fof(n, negated_conjecture, ~p).",
        "fof(x, axiom, p(a)). fof(g, question, ?[X]: p(X)).",
        "cnf(x, axiom, p(X)). fof(g, conjecture, p(a)).",
        r#"fof(x, axiom, c = "one"). fof(g, conjecture, c != "two")."#,
        "fof(x, axiom, $distinct(a, b, c)). fof(g, conjecture, a != c & 1 != 2).",
        "fof(x, axiom, (a <= b) & (c ~| d) & (e ~& f) & (a <~> h) & b & e). fof(g, conjecture, ~h & ~f & ~d).",
    ] {
        let output = answer("spass", problem);
        assert!(is_proof(&output) && output.contains("(x, axiom"), "{problem}\n{output}");
    }
}

/// The messages of a run on a problem that must stay unproved, with a prover that prints `output` for it.
fn messages_with_a_prover_that_prints(problem: &str, output: &str) -> String {
    let script = "#!/bin/sh\ntext=$(cat)\ncase $text in *'(goal,conjecture'*) cat output;;\n\
                  *) echo \"$text\" | eprover --auto --tstp-format --silent --proof-object;; esac\n";
    let config = "[provers.mock]\nprogram = './mock'\nlanguages = ['fof', 'tf0']\n[search]\ntime-limits-ms = [30000]";
    let sandbox = Sandbox::with(&[
        ("it.p", problem),
        ("mock", script),
        ("mock.toml", config),
        ("output", output),
    ]);
    std::fs::set_permissions(sandbox.path("mock"), PermissionsExt::from_mode(0o755)).unwrap();
    let (status, messages) =
        sandbox.run("prove it.p --provers mock --config mock.toml --cpu 1h", 1);
    assert!(status.starts_with("% SZS status Error"), "{status}");
    messages
}

#[test]
fn a_forged_proof_is_rejected_with_its_cause() {
    let proof = |steps: &str| {
        format!("% SZS status Theorem\n% SZS output start Proof\n{steps}\n% SZS output end Proof\n")
    };
    let dropped_negation =
        "fof(f1, axiom, s0(s1), file(x, p0)). fof(f2, conjecture, s0(s1), file(x, goal)).
        fof(f3, plain, $false, inference(r, [], [f1, inference(negate, [status(cth)], [f2])])).";
    let problem = "fof(wet, axiom, p(c)). fof(g, conjecture, ~p(c)).";
    let messages = messages_with_a_prover_that_prints(problem, &proof(dropped_negation));
    assert!(messages.contains("the leaf `goal` differs"), "{messages}");

    let assumed_goal =
        dropped_negation.replace("fof", "tff").replace("file(x, p0)", "introduced(definition)");
    let messages =
        messages_with_a_prover_that_prints("tff(g, conjecture, p(c)).", &proof(&assumed_goal));
    assert!(messages.contains("the step `f1` has no parents"), "{messages}");
}

#[test]
fn a_provers_error_is_shown_in_the_users_names() {
    let problem = "fof(rain, axiom, wet(street)). fof(g, conjecture, wet(roof)).";
    let messages = messages_with_a_prover_that_prints(problem, "error: cannot read s0(s1) in p0\n");
    assert!(messages.contains("cannot read wet(street) in rain"), "{messages}");
}

#[test]
fn a_librarys_hypothesis_excuses_no_contradiction() {
    let library =
        "fof(a, axiom, p). fof(h, hypothesis, ~p). fof(t, theorem, q). fof(f, theorem, $false).";
    let sandbox = Sandbox::with(&[("library.p", library)]);
    let (_, messages) = sandbox.run(&format!("prove --library library.p --out run {PATIENT}"), 0);
    assert!(messages.contains("contradict each other: a, h"), "{messages}");
    assert!(
        results(&sandbox)
            .values()
            .all(|line| line["status"] == "ContradictoryAxioms" && line["change"] != "new")
    );
    assert_eq!(sandbox.run("export run", 0).0, "");
}

#[test]
fn a_proof_may_rest_on_values_that_none_of_its_leaves_mentions() {
    for (prover, values) in [("e", "p(1) & p(2)"), ("builtin", r#"p("a") & p("b")"#)] {
        let problem = format!("fof(x, axiom, {values}). fof(g, conjecture, ?[X,Y]: X != Y).");
        let output = answer(prover, &problem);
        assert!(is_proof(&output), "{output}");
    }
}
