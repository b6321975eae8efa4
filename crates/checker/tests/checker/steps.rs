//! Tables of small proofs, each marked right or wrong.

use premisa_checker::{OpenStep, Options, Outcome, check_text};

/// The steps that end every proof here. They make it a refutation whatever the steps under test say.
const ENDING: &str = "fof(end, plain, $false, inference(copy, [status(thm)], [absurd])).
    fof(absurd, axiom, $false, file(problem, absurd)).";

/// Checks `steps` after the units of `problem`, which serve as leaves too.
pub fn outcome(problem: &str, steps: &str, options: Options) -> Outcome {
    let proof = format!("{problem}\n{steps}\n{ENDING}");
    check_text(&format!("{problem}\nfof(absurd, axiom, $false)."), &proof, options)
}

/// Asserts that all steps are checked, or else that the step `wrong` is false for a reason with these words.
#[track_caller]
pub fn assert_outcome(outcome: Outcome, fault: Option<&str>, case: &str) {
    match (&outcome, fault) {
        (Outcome::Checked, None) => {}
        (Outcome::False(flaw), Some(words))
            if flaw.step == "wrong" && flaw.reason.contains(words) => {}
        _ => panic!("{case}\ngave {outcome:?}, and not {fault:?}"),
    }
}

fn assert_inferences(rule: &str, status: &str, cases: &[(&[&str], &str, bool)]) {
    for &(parents, conclusion, is_right) in cases {
        let problem: String = parents
            .iter()
            .enumerate()
            .map(|(at, it)| format!("fof(p{at}, axiom, {it}).\n"))
            .collect();
        let names: Vec<_> = (0..parents.len()).map(|at| format!("p{at}")).collect();
        let step = format!(
            "fof(wrong, plain, {conclusion}, inference({rule}, [status({status})], [{}])).",
            names.join(",")
        );
        let fault = (!is_right).then_some("model");
        assert_outcome(outcome(&problem, &step, Options::default()), fault, &(problem + &step));
    }
}

#[test]
fn clause_steps_are_judged_whatever_their_rule_is_called() {
    let cases: &[(&[&str], &str, bool)] = &[
        (&["![X]: (p(X) | q(X))", "~ p(a)"], "q(a)", true),
        (&["![X]: (p(X) | q(X))", "~ p(a)"], "![X]: q(X)", false),
        (&["![X]: (p(X) | q(X))", "~ p(a)"], "~ q(a)", false),
        (&["![X]: p(X, f(X))", "![Y]: ~ p(Y, Y)"], "$false", false),
        (&["![X]: (p(f(X)) | q(X))", "f(a) = b"], "p(b) | q(a)", true),
        (&["![X]: (p(f(X)) | q(X))", "f(a) = b | r"], "p(b) | q(a)", false),
        (&["p(f(a), f(a))", "![X]: f(X) = X"], "p(a, f(a))", true),
        (&["![X,Y]: (f(X) != f(Y) | p(X,Y))"], "![X]: p(X,X)", true),
        (&["![X,Y]: (f(X) != f(Y) | p(X,Y))"], "![X,Y]: p(X,Y)", false),
        (&["![X]: (f(X) = a | f(b) = c)"], "a != c | f(b) = c", true),
        (&["p | q", "p | ~ q", "~ p | r", "~ p | ~ r"], "$false", true),
        (&["p | q", "p | ~ q", "~ p | r"], "$false", false),
        (&["a = \"x\"", "a = \"y\""], "$false", true),
        (&["a = 1", "a = 2"], "$false", true),
        (&["a = 1/2", "a = 2/4"], "$false", false),
    ];
    for rule in ["superposition", "resolution", "factoring", "guess"] {
        assert_inferences(rule, "thm", cases);
    }
}

#[test]
fn formula_steps_are_judged() {
    assert_inferences(
        "transform",
        "thm",
        &[
            (&["~ ![X]: (p(X) => ?[Y]: q(X,Y))"], "?[X]: (p(X) & ![Y]: ~ q(X,Y))", true),
            (&["?[Y]: ![X]: q(X,Y)"], "![X]: ?[Y]: q(X,Y)", true),
            (&["![X]: ?[Y]: q(X,Y)"], "?[Y]: ![X]: q(X,Y)", false),
            (&["![X]: (p(X) <=> ![Y]: q(X,Y))"], "![X,Y]: (~ p(X) | q(X,Y))", true),
            (&["![X]: (p(X) <=> ![Y]: q(X,Y))"], "![X,Y]: (p(X) | ~ q(X,Y))", false),
            (&["![X]: (p(X) | q(X))"], "(![X]: p(X)) | (![X]: q(X))", false),
            (&["![X,Y]: (p(X) | q(Y))"], "(![X]: p(X)) | (![X]: q(X))", true),
            (&["$distinct(a,b,c)"], "c != a", true),
            (&["~ $distinct(a,b,c)"], "c = a", false),
            (
                &["~ (r => a = b)", "![A,B]: ((![X]: (in(X,A) <=> in(X,B))) => A = B)"],
                "~ (r => ![X]: (in(X,a) <=> in(X,b)))",
                true,
            ),
        ],
    );
}

#[test]
fn skolem_terms_take_the_variables_that_they_depend_on() {
    assert_inferences(
        "skolemize",
        "esa",
        &[
            (&["![X]: ?[Y]: p(X,Y)"], "![X]: p(X,sk(X))", true),
            (&["![X]: ?[Y]: p(X,Y)"], "![X]: p(X,sk)", false),
            (&["![X]: ?[Y]: p(X,Y)"], "![X]: p(sk(X),X)", false),
            (&["![X,Z]: ?[Y]: p(X,Y,Z)"], "![X,Z]: p(X,sk(Z,X),Z)", true),
            (&["![X,Z]: ?[Y]: p(X,Y,Z)"], "![X,Z]: p(X,sk(X,X),Z)", false),
            (&["![X]: ?[Y]: (p(X) & q(Y))"], "![X]: (p(X) & q(sk))", true),
            (&["![X]: ?[Y]: (p(X,Y) | q(Y))"], "![X]: (p(X,sk(X)) | q(other))", true),
            (&["![X]: ?[Y]: (p(X,Y) & q(Y))"], "![X]: (p(X,sk(X)) & q(other))", true),
            (
                &["![X]: ?[Y]: ![Z]: ?[W]: (p(X,Y) & q(Y,Z,W))"],
                "![X,Z]: (p(X,sk(X)) & q(sk(X),Z,other(Z)))",
                false,
            ),
            (&["(?[X]: p(X)) & (?[X]: ~ p(X))"], "p(sk) & ~ p(sk)", false),
            (&["?[X]: p(X,a)"], "p(a,a)", false),
            (
                &["![X]: (p(X) <=> ![Y]: q(X,Y))"],
                "![X,Y]: ((~ p(X) | q(X,Y)) & (p(X) | ~ q(X,sk(X))))",
                true,
            ),
        ],
    );
}

#[test]
fn introduced_symbols_are_new_and_not_circular() {
    let problem =
        "fof(some, axiom, ?[X]: p(X)). fof(other, axiom, ?[X]: ~ p(X)). fof(known, axiom, q(a)).";
    let define = |name: &str, symbol: &str, formula: &str| {
        format!(
            "fof({name}, definition, {formula}, introduced(definition, [new_symbols(definition, [{symbol}])], []))."
        )
    };
    let skolemize = |name: &str, formula: &str, parent: &str| {
        format!("fof({name}, plain, {formula}, inference(skolemize, [status(esa)], [{parent}])).")
    };
    let cases = [
        (define("wrong", "d", "![X]: (d(X) <=> ?[Y]: (p(Y) & q(X)))"), None),
        (define("wrong", "d", "![X]: (p(X) | ~ d(X))"), None),
        (define("wrong", "g", "![X]: f(X,a) = g(X)"), None),
        (define("wrong", "d", "~ d(f(a))"), None),
        (define("wrong", "sk", "(?[X]: p(X)) => p(sk)"), None),
        (define("wrong", "d", "![X]: (d <=> p(X))"), Some("no definition")),
        (define("wrong", "g", "![X]: g = f(X)"), Some("no definition")),
        (define("wrong", "sk", "p(sk)"), Some("no definition")),
        (define("wrong", "q", "![X]: (q(X) <=> p(X))"), Some("q is not new")),
        (define("wrong", "d", "d <=> ~ d"), Some("no definition")),
        (define("wrong", "d", "![X]: (d(X) <=> ~ d(f(X)))"), Some("circular")),
        (define("one", "d", "d <=> e") + &define("wrong", "e", "e <=> ~ d"), Some("circular")),
        (
            define("one", "d", "d <=> q(a)") + &define("wrong", "d", "d <=> ~ q(a)"),
            Some("d is not new"),
        ),
        (
            skolemize("one", "p(sk)", "some") + &skolemize("wrong", "~ p(sk)", "other"),
            Some("sk is not new"),
        ),
        (
            skolemize("one", "p(sk)", "some")
                + "fof(wrong, plain, p(sk), inference(copy, [status(thm)], [some])).",
            Some("model"),
        ),
        (
            skolemize("one", "p(sk)", "some")
                + "fof(again, plain, ?[X]: p(X), some)."
                + &skolemize("wrong", "p(sk)", "again"),
            Some("sk is not new"),
        ),
        (skolemize("wrong", "p(a)", "some"), Some("model")),
        (define("one", "d", "d <=> p(sk)") + &skolemize("wrong", "p(sk)", "some"), None),
    ];
    for (steps, fault) in cases {
        assert_outcome(outcome(problem, &steps, Options::default()), fault, &steps);
    }
}

#[test]
fn a_circular_definition_is_not_checked_even_if_it_has_a_solution() {
    let step = "fof(d, definition, (p & (q | ~ d)) | ~ d, introduced(definition, [new_symbols(definition, [d])], [])).";
    assert_eq!(open_steps("fof(known, axiom, p | q).", step).len(), 1);
}

#[test]
fn a_cycle_through_a_witness_is_not_checked() {
    let steps = "fof(d, definition, ![X]: (d(X) <=> X != sk), introduced(definition, [new_symbols(definition, [d])], [])).
        fof(some, plain, ?[X]: d(X), inference(unfold, [status(thm)], [d, two])).
        fof(wrong, plain, d(sk), inference(skolemize, [status(esa)], [some])).";
    match outcome("fof(two, axiom, ![Y]: ?[X]: X != Y).", steps, Options::default()) {
        Outcome::False(flaw) => assert_eq!(flaw.step, "wrong"),
        other => assert!(
            matches!(&other, Outcome::Undecided(open) if open.iter().any(|it| it.step == "wrong")),
            "{other:?}"
        ),
    }
}

#[test]
fn leaves_roles_and_shape_are_judged() {
    let problem = "fof(rule, axiom, ![X,Y]: (p(X) => q(Y))). fof(absurd, axiom, $false).
        fof(one, conjecture, p(a)). fof(two, conjecture, p(b)).";
    let goals =
        "fof(one, conjecture, p(a), file(f, one)). fof(two, conjecture, p(b), file(f, two)).";
    let cases = [
        ("fof(wrong, axiom, ![B,A]: (q(B) | ~ p(A)), file(f, rule)).", None),
        ("fof(wrong, axiom, ![X,Y]: (p(X) => q(Y))).", None),
        ("fof(wrong, axiom, ![X]: (p(X) => q(X)), file(f, rule)).", Some("differs")),
        ("fof(wrong, axiom, ![Y]: q(Y), file(f, rule)).", Some("differs")),
        ("fof(wrong, axiom, q(a), file(f, invented)).", Some("no formula invented")),
        ("fof(wrong, axiom, p(a), file(f, one)).", Some("assumes a conjecture")),
        ("fof(wrong, conjecture, ![X,Y]: (p(X) => q(Y)), file(f, rule)).", Some("as a premise")),
        ("fof(wrong, plain, p(a), inference(copy, [status(thm)], [one])).", Some("assumes the conjecture")),
        ("fof(wrong, negated_conjecture, p(a), inference(negate, [status(cth)], [one])).", Some("model")),
        ("fof(wrong, negated_conjecture, ~ p(a), inference(negate, [status(cth)], [one])).", Some("model")),
        ("fof(both, conjecture, p(a) & p(b), inference(conjoin, [status(thm)], [one, two])).
          fof(wrong, negated_conjecture, ~ p(a) | ~ p(b), inference(negate, [status(cth)], [both])).", None),
        ("fof(wrong, conjecture, p(a) | p(b), inference(conjoin, [status(thm)], [one, two])).", Some("model")),
        ("fof(wrong, plain, r, inference(copy, [status(thm)], [wrong])).", Some("own ancestors")),
        ("fof(wrong, plain, r, inference(copy, [status(thm)], [nowhere])).", Some("nowhere is not in the proof")),
        ("fof(wrong, plain, $true, inference(a, [], [])). fof(wrong, plain, $true, inference(b, [], [])).", Some("same name")),
        ("fof(wrong, axiom, 1 != 2 & \"a\" != \"b\" & 1/2 = 2/4, introduced(theory, [distinct_values], [])).", None),
    ];
    for (steps, fault) in cases {
        let proof = format!("{goals}\n{steps}\n{ENDING}");
        assert_outcome(check_text(problem, &proof, Options::default()), fault, steps);
    }
    let unfinished = "fof(wrong, axiom, ![X,Y]: (p(X) => q(Y)), file(f, rule)).";
    assert_outcome(check_text(problem, unfinished, Options::default()), Some("$false"), unfinished);
}

fn open_steps(problem: &str, steps: &str) -> Vec<OpenStep> {
    match outcome(problem, steps, Options::default()) {
        Outcome::Undecided(open) => open,
        other => panic!("{steps} gave {other:?}"),
    }
}

#[test]
fn sorts_are_kept_apart() {
    let problem =
        "tff(s, type, s: $tType). tff(one, axiom, ![X: s, Y: s]: X = Y). tff(two, axiom, a != b).";
    let step = "tff(wrong, plain, $false, inference(resolution, [status(thm)], [one, two])).";
    for steps in [step.to_owned(), format!("tff(a, type, a: s). tff(b, type, b: s). {step}")] {
        assert_ne!(outcome(problem, &steps, Options::default()), Outcome::Checked, "{steps}");
    }
}

#[test]
fn what_is_beyond_first_order_logic_is_open_and_stands_alone() {
    let problem =
        "tff(n, type, n: $int). tff(unused, type, m: $int). tff(small, axiom, $less(n, 1)).";
    let open = open_steps(
        problem,
        "tff(step, plain, $less(n, 2), inference(evaluate, [status(thm)], [small])).",
    );
    let [OpenStep { step, rule, problem: Some(text), is_refutable: true }] = &*open else {
        panic!("{open:?}")
    };
    assert_eq!((&**step, &**rule), ("step", "evaluate"));
    let units: Vec<_> = text.lines().map(|line| line.split_once(", ").unwrap().1).collect();
    assert_eq!(units, ["type, n: $int).", "axiom, ($less(n,1))).", "conjecture, ($less(n,2)))."]);

    let problem = "thf(p, type, p: ($i > $i) > $o). thf(some, axiom, ?[F: $i > $i]: (p @ F)).";
    let steps = "thf(sk, type, sk: $i > $i). thf(step, plain, p @ sk, inference(skolemize, [status(esa)], [some])).";
    assert!(matches!(&*open_steps(problem, steps), [OpenStep { problem: None, .. }]));
}

#[test]
fn a_step_that_claims_no_consequence_is_never_false() {
    for source in [
        "introduced(assumption, [], [])",
        "inference(rename, [status(esa)], [given])",
        "inference(polarity_flipping, [], [given])",
    ] {
        let open =
            open_steps("fof(given, axiom, p(a)).", &format!("fof(step, plain, ~ p(a), {source})."));
        assert_eq!(open.len(), 1);
    }
}
