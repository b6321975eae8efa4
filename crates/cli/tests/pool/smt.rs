//! The translation to SMT-LIB means what TPTP says, as judged by real solvers.

use std::time::Duration;

use premisa_provers::{Backend, Ending, Limits};

use crate::{AMPLE, backend, ending};

const DECLARATIONS: &str =
    "tff(t, type, thing: $tType). tff(c, type, c: thing). tff(d, type, d: thing).
    tff(p, type, p: $o). tff(q, type, q: $o). tff(size, type, size: (thing * $int) > $int).";

const THEOREMS: &[&str] = &[
    "(p <= q) <=> (q => p)",
    "((p ~| q) <=> (~p & ~q)) & ((p ~& q) <=> (~p | ~q)) & ((p <~> q) <=> ~(p <=> q))",
    "\"one\" != \"two\"",
    "$ite(p, c, d) = $ite(~p, d, c)",
    "![X: thing, N: $int]: (X = c => size(X, $sum(N, 0)) = size(c, N))",
    "![X: $real, Y: $real]: (($sum(X, Y) = 10.0 & $difference(X, Y) = 4.0) => X = 7.0)",
    "$sum(1/3, 1/6) = 2/4 & $product(-2/3, 3/1) = -2/1 & $quotient(1/2, 1/4) = 2/1",
    "![X: $rat]: ($product(2/1, X) = 1/1 => X = 1/2)",
    "1.5E2 = 150.0 & -25E-2 = -0.25 & +7 = 7 & $to_real(3) = 3.0",
    "$to_rat(3) = 6/2 & $is_int(4/2) & ~$is_int(1/2) & $is_rat(1/2)",
    "$floor(-1.5) = -2.0 & $ceiling(-1.5) = -1.0 & $truncate(-1.5) = -1.0 & $round(-1.6) = -2.0",
    "$to_int(-1.5) = -2 & $is_int(2.0) & $uminus($abs(-3)) = -3",
    "$quotient_e(-7.0, -2.0) = 4.0 & $quotient_t(-7.0, 2.0) = -3.0 & $remainder_f(7.0, -2.0) = -1.0",
];

const NON_THEOREMS: &[&str] = &[
    "(p <= q) <=> (p => q)",
    "c = d",
    "c != d",
    "?[X: $rat]: $product(X, X) = 2/1",
    "![X: $rat]: ($greater(X, 0/1) => ?[Y: $rat]: $quotient(X, Y) = Y)",
    "?[X: $rat]: $product($to_real(X), $to_real(X)) = 2.0",
    "![X: $real]: $is_rat(X)",
    "![X: $real]: ?[Y: $rat]: $to_real(Y) = X",
    "?[X: $int]: $product(2, X) = 1",
    "$quotient_e(1, 0) = $quotient_t(1, 0)",
    "$quotient_f(0, 0) = $quotient_e(0, 0)",
    "$remainder_t(1, 0) = 1",
    "$quotient(0.0, 0.0) = 0.0",
    "$round(0.5) = 1.0",
];

async fn proves(solver: &dyn Backend, problem: &str, is_expected: bool) {
    let cpu = if is_expected { AMPLE } else { Duration::from_millis(300) };
    let limits = Limits { wall: AMPLE, ..Limits::for_cpu(cpu) };
    match ending(solver, &solver.automatic_strategy(), problem, limits).await {
        Ending::ForeignProof { .. } if is_expected => {}
        Ending::GaveUp | Ending::Timeout if !is_expected => {}
        other => panic!("{problem}: {other:?}"),
    }
}

/// Every quotient and remainder of small integers, by Rust's own operations.
fn divisions() -> String {
    let mut equations = Vec::new();
    for (x, y) in (-7..=7_i32).flat_map(|x| [-3, -2, -1, 1, 2, 3].map(|y| (x, y))) {
        let floored = (f64::from(x) / f64::from(y)).floor() as i32;
        for (kind, quotient) in [("e", x.div_euclid(y)), ("t", x / y), ("f", floored)] {
            equations.push(format!("$quotient_{kind}({x}, {y}) = {quotient}"));
            equations.push(format!("$remainder_{kind}({x}, {y}) = {}", x - y * quotient));
        }
    }
    equations.join(" & ")
}

async fn follows_tptp(solver: &dyn Backend) {
    let problem = |goal: &str| format!("{DECLARATIONS} tff(goal, conjecture, {goal}).");
    for goal in THEOREMS.iter().copied().chain([&*divisions()]) {
        proves(solver, &problem(goal), true).await;
    }
    for goal in NON_THEOREMS {
        proves(solver, &problem(goal), false).await;
    }
    // Were the rationals taken for the reals, this true axiom would be contradictory.
    let irrational =
        "tff(a, axiom, ![X: $rat]: $product(X, X) != 2/1). tff(goal, conjecture, $false).";
    proves(solver, irrational, false).await;
    let one_thing = "tff(t, type, t: $tType). tff(a, axiom, ![X: t, Y: t]: X = Y). fof(goal, conjecture, a = b).";
    proves(solver, one_thing, false).await;
    proves(solver, "cnf(a, axiom, p(X) | p(Y)). cnf(n, negated_conjecture, ~p(and)).", true).await;
}

#[tokio::test]
#[ignore = "needs z3"]
async fn z3_follows_tptp() {
    follows_tptp(&*backend("z3")).await;
}

#[tokio::test]
#[ignore = "needs cvc5"]
async fn cvc5_follows_tptp_also_in_higher_order_logic() {
    let cvc5 = &*backend("cvc5");
    follows_tptp(cvc5).await;
    let declarations = "thf(f, type, f: $i > $i > $i). thf(g, type, g: $i > $i).
        thf(c, type, c: $i). thf(p, type, p: ($i > $i) > $o).";
    for (goal, is_theorem) in [
        ("((f @ c) = g) => ((p @ g) => (p @ (f @ c)))", true),
        ("((^[X: $i, Y: $i]: (f @ Y @ X)) @ c @ (g @ c)) = (f @ (g @ c) @ c)", true),
        ("(![X: $i]: ((g @ X) = (f @ c @ X))) => (g = (f @ c))", true),
        ("(![F: $i > $i]: ((F @ c) = c)) => ((g @ c) = c)", true),
        ("((^[X: $i]: g) = f) => ((f @ c @ c) = (g @ c))", true),
        ("![R: ($i > $i > $i) > $o]: ((R @ (^[X: $i]: g)) => (c = c))", true),
        ("(p @ g) => (p @ (f @ c))", false),
    ] {
        proves(cvc5, &format!("{declarations} thf(goal, conjecture, {goal})."), is_theorem).await;
    }
}
