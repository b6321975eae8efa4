//! ProoVer's rules, which reject some proofs that logic accepts.

use premisa_checker::Options;

use crate::steps::{assert_outcome, outcome};

#[test]
fn an_annotated_skolemisation_is_exactly_what_its_note_says() {
    let problem =
        "fof(given, axiom, ![A,B]: ?[X,Y]: (p(A,X) & ~ ![Z]: q(Y,Z))). fof(unused, axiom, r(old)).";
    let cases = [
        ("![A,B]: ?[Y]: (p(A,sk(A,B)) & ~ ![Z]: q(Y,Z))", "esa", "sk", "X, sk(A,B)", None),
        ("![A,B]: ?[Y]: (p(A,sk(B,A)) & ~ ![Z]: q(Y,Z))", "esa", "sk", "X, sk(B,A)", None),
        ("![A,B]: ?[Y]: (p(A,sk(A)) & ~ ![Z]: q(Y,Z))", "esa", "sk", "X, sk(A)", Some("exactly")),
        (
            "![A,B]: ?[Y]: (p(A,sk(A)) & ~ ![Z]: q(Y,Z))",
            "esa",
            "sk",
            "X, sk(A,B)",
            Some("not its parent"),
        ),
        ("![A,B]: p(A,sk(A,B))", "esa", "sk", "X, sk(A,B)", Some("not its parent")),
        (
            "![A,B]: ?[Y]: (p(A,sk(A,B)) & ~ ![Z]: q(Y,Z))",
            "esa",
            "sk",
            "B, sk(A)",
            Some("no existential variable B"),
        ),
        (
            "![A,B]: ?[Y]: (p(A,sk(A,B)) & ~ ![Z]: q(Y,Z))",
            "esa",
            "other",
            "X, sk(A,B)",
            Some("does not list sk"),
        ),
        (
            "![A,B]: ?[Y]: (p(A,sk(A,B)) & ~ ![Z]: q(Y,Z))",
            "thm",
            "sk",
            "X, sk(A,B)",
            Some("status `esa`"),
        ),
    ];
    for (formula, status, listed, note, fault) in cases {
        let notes = format!("status({status}), new_symbols(skolem, [{listed}]), skolemize({note})");
        let step =
            format!("fof(wrong, plain, {formula}, inference(skolemize, [{notes}], [given])).");
        assert_outcome(
            outcome(problem, &step, Options { proover: true, ..Options::default() }),
            fault,
            &step,
        );
        assert_outcome(outcome(problem, &step, Options::default()), None, &step);
    }
}

#[test]
fn other_steps_answer_to_logic_and_to_their_status() {
    let cases = [
        (
            "fof(wrong, plain, ![A]: (p(A) & q(sk)), inference(skolemize, [status(esa)], [given])).",
            None,
        ),
        (
            "fof(wrong, plain, q(sk), inference(instantiate, [status(thm)], [given])).",
            Some("model"),
        ),
        (
            "fof(d, definition, d <=> q(a), introduced(definition, [], [])).
          fof(wrong, plain, d | ~ q(a), inference(unfold, [status(thm)], [given])).",
            Some("model"),
        ),
        (
            "fof(wrong, axiom, ![A]: ?[X]: (p(A) & q(X)), file(f, misnamed)).",
            Some("no formula misnamed"),
        ),
    ];
    for (step, fault) in cases {
        let options = Options { proover: true, ..Options::default() };
        assert_outcome(
            outcome("fof(given, axiom, ![A]: ?[X]: (p(A) & q(X))).", step, options),
            fault,
            step,
        );
    }
}
