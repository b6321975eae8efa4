//! A leaf may differ from the formula that was sent only in ways that keep its meaning.

use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::oracle::{random_formula, random_model, value};
use crate::{E, Task, block};

/// Declarations, a language, a formula, texts that may stand for it, and texts that may not.
type Case<'a> = (&'a str, &'a str, &'a str, &'a [&'a str], &'a [&'a str]);

/// Whether a proof may print the first premise of `task` as `printed`.
fn is_accepted(task: &Task, language: &str, printed: &str) -> bool {
    let (label, printed) = (task.premises()[0].0, task.generated(printed));
    let leaf = format!("{language}(f1, axiom, {printed}, file(input, p{label})).");
    task.check(&(leaf + "cnf(f2, plain, $false, inference(r, [], [f1])).")).is_ok()
}

#[test]
fn a_leaf_may_be_reordered_and_simplified_but_must_mean_the_same() {
    let typed =
        "thf(t, type, t: $tType). thf(p, type, p: t > $o). thf(k, type, k: (t > t > t) > $o).";
    #[rustfmt::skip]
    let cases: [Case<'_>; 8] = [
        ("", "fof", "p(c)", &["~ ~ p(c)", "p(c) & $true"], &["~p(c)", "$true", "![X]: p(X)", "p(c) | $true"]),
        ("", "fof", "(p & q) => r", &["r <= (q & p)", "~p | r | ~q", "(p ~& q) | r"], &["r => (p & q)", "(p | q) => r"]),
        ("", "fof", "p <~> q", &["~(q <=> p)", "~p <=> q"], &["p <=> q", "~p <=> ~q"]),
        ("", "cnf", "p(X,Y) | X != X | f(Y) = X | p(X,Y)", &["A = f(B) | p(A,B)"], &["B = f(A) | p(A,B)", "p(A,B)", "A != f(B) | p(A,B)"]),
        ("", "fof", "![X,Y]: ?[Z]: p(X,Y,Z)", &["![B,A,U]: ?[C]: p(A,B,C)"], &["?[Z]: ![X,Y]: p(X,Y,Z)", "![X]: ?[Z]: p(X,X,Z)", "![X,Y]: ?[Z]: p(X,Z,Y)"]),
        ("", "fof", "![X]: ?[Y]: ![Z]: (p(X,Y) | p(Z,Y) | q(X))", &["![A]: ?[B]: ![C]: (q(A) | p(C,B) | p(A,B))"], &["![X]: ?[Y]: ![Z]: (p(X,Y) | p(Z,Y) | q(Z))"]),
        ("", "tff", "![X: $real]: $less(X, 0.50)", &["![Y: $real]: $less(Y, 5E-1)", "![Y: $real]: $less(Y, 1/2)"], &["![X: $real]: $less(X, 0.6)", "![X: $int]: $less(X, 0.5)", "![X: $real]: $less(0.5, X)"]),
        (typed, "thf", "(![X: t]: (p @ X)) & (k @ (^[X: t, Y: t]: X))", &["((k @ (^[A: t]: ^[B: t]: A)) = $true) & (![X: t]: p(X))"], &["(![X: t]: (p @ X)) & (k @ (^[X: t, Y: t]: Y))", "(![X: $i]: (p @ X)) & (k @ (^[X: t, Y: t]: X))"]),
    ];
    for (declarations, language, sent, same, others) in cases {
        let task = Task::new(&format!("{declarations} {language}(premise, axiom, {sent})."));
        same.iter().for_each(|it| assert!(is_accepted(&task, language, it), "{sent}: {it}"));
        others.iter().for_each(|it| assert!(!is_accepted(&task, language, it), "{sent}: {it}"));
    }
}

#[test]
fn an_accepted_mutant_of_a_leaf_has_its_value_in_every_model() {
    let (mut rng, mut counts) = (StdRng::seed_from_u64(0), [0; 2]);
    let mutations = [
        ("~ ", ""),
        ("![", "?["),
        (" & ", " | "),
        (" => ", " <= "),
        ("<=>", "<~>"),
        ("f(a)", "a"),
        ("in(X1", "in(a"),
    ];
    for _ in 0..150 {
        let formula = random_formula(3, 0, &mut rng);
        for (old, new) in mutations.into_iter().filter(|it| formula.contains(it.0)) {
            let mutant = formula.replacen(old, new, 1);
            let task =
                Task::new(&format!("fof(one, axiom, {formula}). fof(other, axiom, {mutant})."));
            let is_same = is_accepted(&task, "fof", &mutant);
            counts[usize::from(is_same)] += 1;
            for _ in (0..20).filter(|_| is_same) {
                let model = random_model(&mut rng);
                let [one, other] =
                    [0, 1].map(|it| value(task.theory.term(task.premises()[it]), &model, &[]));
                assert_eq!(one, other, "{formula} {mutant}");
            }
        }
    }
    assert!(counts[0] > 100 && counts[1] > 20, "{counts:?}");
}

#[test]
fn what_e_makes_of_random_formulas_is_accepted() {
    let mut rng = StdRng::seed_from_u64(1);
    for _ in 0..40 {
        let formula = random_formula(3, 0, &mut rng);
        let task = Task::new(&format!(
            "fof(x, axiom, p & ({formula})). fof(g, conjecture, p & (q | ~q | ({formula})))."
        ));
        assert_eq!(task.check(block(&task.output_of(E).unwrap())).err(), None, "{formula}");
    }
}

#[test]
fn a_long_symmetric_clause_is_compared_without_a_long_search() {
    let literals: Vec<_> = (0..300).map(|it| format!("p(X{it},X{})", it + 1)).collect();
    let task = Task::new(&format!("cnf(chain, axiom, {}).", literals.join(" | ")));
    let reversed = literals.into_iter().rev().collect::<Vec<_>>().join(" | ");
    assert!(is_accepted(&task, "cnf", &reversed));
    assert!(!is_accepted(&task, "cnf", &reversed.replace("X300", "X0")));
}

#[test]
fn a_prover_may_print_the_conjecture_already_negated() {
    let task = Task::new("fof(a, axiom, p). fof(g, conjecture, p | q).");
    let proof =
        "fof(f1, axiom, s0, file(x,p0)). fof(f2, negated_conjecture, ~s0 & ~s1, file(x,goal)).
                 fof(f3, plain, $false, inference(r,[],[f1,f2])).";
    let text = task.render(&task.check(proof).unwrap());
    assert!(text.contains("~ (p | q), inference(assume_negation,[status(cth)],[g])"), "{text}");
}
