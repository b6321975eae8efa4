//! A step without parents must define a fresh symbol, or be true by itself.

use premisa_proof::{Rejection, Status};

use crate::Task;

/// Checks a proof that introduces these formulas, and in which `sk` is a Skolem constant.
fn check(language: &str, formulas: &[&str]) -> Result<(), Rejection> {
    let task = Task::new(
        "tff(t, type, t: $tType). tff(a, type, a: t). tff(b, type, b: t). tff(p, type, p: t > $o).
                          tff(g, conjecture, p(a) | p(b)).",
    );
    let mut proof = String::from(
        "tff(f1, conjecture, p(a) | p(b), file(x, goal)).
                                  tff(f2, plain, p(sk), inference(skolemize, [], [f1])).",
    );
    let mut parents = String::from("f2");
    for (number, formula) in formulas.iter().enumerate() {
        proof += &format!("{language}(i{number}, plain, {formula}, introduced(definition)).\n");
        parents += &format!(",i{number}");
    }
    let verdict = task.check(
        &task.generated(&format!("{proof} tff(f3, plain, $false, inference(r, [], [{parents}])).")),
    )?;
    assert_eq!(task.audit(&task.render(&verdict)), Ok(Status::Theorem));
    Ok(())
}

#[test]
fn definitions_and_axioms_of_theories_are_accepted() {
    let first_order: [&[&str]; 13] = [
        &["![X: t]: (d(X) <=> (p(X) & ?[Y: t]: X != Y))"],
        &["![X: t]: (~d(X) | p(X))"],
        &["d <=> p(sk)", "e <=> ~d"],
        &["c = a"],
        &["p(a) <=> ($true = c)"],
        &["(![X: t]: (p(X) => c(X) = a)) & (![X: t]: (~p(X) => c(X) = b))"],
        &["![X: t]: ((?[Y: t]: (p(Y) & X != Y)) => (p(w(X)) & X != w(X)))"],
        &["p(a) | ~p(a)"],
        &["![X: $o]: (X = $true | X = $false)"],
        &["![X: $int, Y: $int]: ($less(X, Y) | $less(Y, $sum(X, 1)))"],
        &["![X: $real, Y: $real]: (Y = 0.0 | $product($quotient(X, Y), Y) = X)"],
        &["100000000000000000000 != 100000000000000000001", r#""x" != "y""#],
        &["![X: t, Y: t, U: t, V: t]: ([X, Y] != [U, V] | X = U)"],
    ];
    first_order.iter().for_each(|it| assert_eq!(check("tff", it), Ok(()), "{it:?}"));
    for formula in [
        "![X: t]: ((c @ X) = (^[Y: t]: (p @ X)))",
        "![F: t > t, G: t > t]: ((F = G) | ((F @ (w @ F @ G)) != (G @ (w @ F @ G))))",
        "![P: t > $o, X: t]: (~(P @ X) | (P @ (w @ P)))",
    ] {
        assert_eq!(check("thf", &[formula]), Ok(()), "{formula}");
    }
}

#[test]
fn anything_else_is_rejected_in_every_language() {
    let first_order: [&[&str]; 22] = [
        &["p(a)"],
        &["a != b"],
        &["![X: t, Y: t]: X = Y"],
        &["d & ~d"],
        &["d & p(a)"],
        &["d <=> ~d"],
        &["d", "~d"],
        &["d <=> e", "e <=> ~d"],
        &["![X: t]: c = X"],
        &["![X: t]: c(a) != X"],
        &["c != a"],
        &["![X: t]: c(X) != X"],
        &["sk = a"],
        &["p(c)"],
        &["(p(a) => c = a) & (p(a) => c = b)"],
        &["![X: t]: ((?[Y: t]: X = Y) => X = w)"],
        &["(?[Y: t]: p(Y)) => ~p(w)"],
        &["$less(1, 0)"],
        &["1/2 != 2/4"],
        &["![X: $int]: $less(X, 2)"],
        &["![X: $int]: X != 12345"],
        &["$quotient_e(1, 0) = 0"],
    ];
    for formulas in first_order {
        assert!(matches!(check("tff", formulas), Err(Rejection::Unfounded(_))), "{formulas:?}");
    }
    for (language, formula) in [
        ("fof", "p(a) & 1 != 2"),
        ("thf", "![F: t > t, G: t > t]: ((F = G) | ((F @ w) != (G @ w)))"),
        ("thf", "![P: t > $o]: (P @ (w @ P))"),
        ("thf", "![X: $o]: X"),
    ] {
        assert_eq!(
            check(language, &[formula]),
            Err(Rejection::Unfounded("i0".into())),
            "{formula}"
        );
    }
}

#[test]
fn es_unrolled_definition_gets_back_its_parent() {
    let task = Task::new(
        "thf(f, type, f: $o > $i). thf(q, type, q: $o). thf(g, conjecture, (f @ q) = (f @ q)).",
    );
    let proof = "thf(c1, conjecture, (f @ q) = (f @ q), file(x, goal)).
        thf(c3, plain, ~q | (esk1_0 = (f @ $true)), inference(nnf,[],[inference(fool_unroll,[],[])])).
        thf(c2, plain, esk1_0 = (f @ q), introduced(definition)).
        thf(c4, plain, $false, inference(r,[],[c1,c2,c3])).";
    let text = task.render(&task.check(&task.generated(proof)).unwrap());
    assert!(text.contains("inference(nnf,[],[inference(fool_unroll,[],[step_1])])"), "{text}");
}
