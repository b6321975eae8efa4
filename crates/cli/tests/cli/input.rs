//! Input that is easy to misread, from the file to the status.

use crate::sandbox::Sandbox;

const ILL_TYPED: &str =
    "tff(thing, type, thing: $tType). tff(p, type, p: thing > $o). tff(c, type, c: thing).
    tff(typo, axiom, ![X]: p(X)). tff(fact, axiom, p(c)). tff(goal, conjecture, p(c)).";

/// Each problem of the run with its status, in alphabetical order.
fn statuses(sandbox: &Sandbox) -> Vec<String> {
    let status = |line: &str| {
        let result: serde_json::Value = serde_json::from_str(line).unwrap();
        ["problem", "status"].map(|key| result[key].as_str().unwrap()).join(" ")
    };
    let mut all = Vec::from_iter(sandbox.read("run/results.jsonl").lines().map(status));
    all.sort_unstable();
    all
}

#[test]
fn two_links_to_one_problem_are_two_problems_with_their_own_includes() {
    let sandbox = Sandbox::with(&[
        ("real.p", "include('own.ax'). fof(goal, conjecture, p)."),
        ("in/a/own.ax", "fof(own, axiom, p)."),
        ("in/b/own.ax", "fof(own, axiom, q)."),
    ]);
    for link in ["in/a/it.p", "in/b/it.p"] {
        std::os::unix::fs::symlink(sandbox.path("real.p"), sandbox.path(link)).unwrap();
    }
    sandbox.run("prove in --provers e --out run", 0);
    assert_eq!(statuses(&sandbox), ["in/a/it.p Theorem", "in/b/it.p CounterSatisfiable"]);
}

#[test]
fn untyped_formulas_keep_the_declared_sorts_of_their_symbols() {
    let coins =
        "tff(coin, type, coin: $tType). tff(h, type, heads: coin). tff(t, type, tails: coin).
        fof(goal, conjecture, heads = tails).";
    let sandbox = Sandbox::with(&[
        ("in/coins.p", &format!("{coins} tff(one, axiom, ![X: coin, Y: coin]: X = Y).")),
        ("in/individuals.p", &format!("{coins} fof(one, axiom, ![X, Y]: X = Y).")),
    ]);
    sandbox.run("prove in --provers e --out run", 0);
    assert_eq!(statuses(&sandbox), ["in/coins.p Theorem", "in/individuals.p CounterSatisfiable"]);
    sandbox.run("verify run --provers e", 0);
}

#[test]
fn a_problem_with_an_ignored_role_is_not_disproved() {
    let sandbox = Sandbox::with(&[(
        "it.p",
        "fof(all, fi_domain, ![X]: X = a). fof(goal, conjecture, b = a).",
    )]);
    let (_, warnings) = sandbox.run("prove it.p --provers e --cpu 1 --out run", 0);
    assert!(warnings.contains("it.p:1: `all` is left out"), "{warnings}");
    assert!(!statuses(&sandbox)[0].contains("Satisfiable"));
}

#[test]
fn an_ill_typed_premise_is_an_error_unless_it_is_skipped() {
    let sandbox =
        Sandbox::with(&[("it.p", ILL_TYPED), ("batch", "limit.time.problem.wc 600\nit.p it")]);
    let cause = "it.p:2: type error in `typo`: argument 1 of `p`";
    assert!(sandbox.run("check it.p", 1).1.contains(cause));
    assert!(sandbox.run("prove it.p --skip-ill-typed --provers e --out run", 0).1.contains(cause));
    assert_eq!(statuses(&sandbox), ["it.p Theorem"]);
    sandbox.run("verify run --provers e", 0);
    let (log, warnings) = sandbox.run("ltb batch out --provers e", 0);
    assert!(
        log.contains("% SZS status Theorem for it.p") && warnings.contains(cause),
        "{log}{warnings}"
    );
}
