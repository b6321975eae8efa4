//! Deep terms, long proofs, little work and text that is no proof.

use premisa_checker::{Options, Outcome, check_text};

use crate::provers::recorded;
use crate::steps::outcome;

#[test]
fn deep_terms_and_formulas_need_no_deep_stack() {
    let nest = |opening: &str, inner: &str| {
        format!("{}{inner}{}", opening.repeat(6_000), ")".repeat(6_000))
    };
    let cases = [
        (format!("![X]: p({})", nest("f(", "X")), format!("p({})", nest("f(", "a"))),
        (
            format!("![X]: {}", nest("(q(X) <=> ", "p(X)")),
            format!("r | ![X]: {}", nest("(q(X) <=> ", "p(X)")),
        ),
    ];
    for (parent, conclusion) in cases {
        let source =
            "inference(copy, [status(thm)], [".repeat(6_000) + "given" + &"])".repeat(6_000);
        let step = format!("fof(step, plain, {conclusion}, {source}).");
        let check =
            move || outcome(&format!("fof(given, axiom, {parent})."), &step, Options::default());
        let small_stack = std::thread::Builder::new().stack_size(512 << 10).spawn(check).unwrap();
        assert_eq!(small_stack.join().unwrap(), Outcome::Checked);
    }
}

#[test]
fn a_long_proof_takes_work_in_proportion() {
    let length = 5_000;
    let mut steps = String::new();
    for number in 1..=length {
        let source = format!("inference(resolution, [status(thm)], [s{}, r{number}])", number - 1);
        steps += &format!("cnf(s{number}, plain, p{number}(X), {source}).\n");
    }
    let rules = (1..=length).map(|it| format!("cnf(r{it}, axiom, ~ p{}(X) | p{it}(X)).\n", it - 1));
    let problem = rules.collect::<String>() + "cnf(s0, axiom, p0(X)).";
    let options = Options { work: 600 * length, ..Options::default() };
    assert_eq!(outcome(&problem, &steps, options), Outcome::Checked);
}

#[test]
fn too_little_work_leaves_a_proof_undecided() {
    for (name, problem, proof) in recorded() {
        let outcomes = (0..17).map(|it| {
            check_text(&problem, &proof, Options { work: 1 << it, proover: it % 2 == 0 })
        });
        let outcomes: Vec<_> = outcomes.collect();
        assert!(matches!(outcomes[0], Outcome::Undecided(_)), "{name}");
        assert!(
            outcomes.iter().all(|it| matches!(it, Outcome::Undecided(_) | Outcome::Checked)),
            "{name}: {outcomes:?}"
        );
    }
}

#[test]
fn text_that_is_no_proof_is_unreadable() {
    for proof in
        ["fof(a, axiom, p", "include('elsewhere.p').", "Proof found!", "fof(a, axiom, p, x)))."]
    {
        let outcome = check_text("fof(a, axiom, p).", proof, Options::default());
        assert!(matches!(outcome, Outcome::Unreadable(_)), "{proof}: {outcome:?}");
    }
}
