//! Proofs that are cut, wrong or lying, and disproofs that may not be believed.

use std::fmt::Write;

use premisa_proof::{Output, Problem, Rejection, Status};
use premisa_tptp::FormulaId;

use crate::{E, Task, block};

const PROBLEM: &str = "fof(a, axiom, p). fof(b, axiom, p => q). fof(g, conjecture, q).";
const PROOF: &str = "
fof(f1, axiom, s0, file('x',p0)).
fof(f2, axiom, s0 => s1, file('x','p1')).
fof(f3, conjecture, s1, file('x',goal)).
fof(f4, plain, s1, inference(mp,[status(thm)],[f1,f2:[bind(X,$fot(s0))],theory(equality)])).
fof(f5, plain, ($false), inference(resolve,[],[f4,inference(negate,[],[f3])]), [proof]).
";

#[test]
fn each_kind_of_forgery_is_rejected_with_its_reason() {
    use Rejection::*;
    let task = Task::new(PROBLEM);
    assert_eq!(task.check(PROOF).unwrap().status(), Status::Theorem);
    let rule = "inference(mp,[status(thm)],[f1,f2:[bind(X,$fot(s0))],theory(equality)])";
    for (right, wrong, rejection) in [
        ("'x',p0", "'x',p9", NotGiven("p9".into())),
        ("'x',p0", "'x',unknown", NotGiven("f1".into())),
        ("'x',p0", "'x',n0", NotGiven("a".into())),
        ("axiom, s0,", "axiom, s1,", Altered("a".into())),
        ("axiom, s0,", "axiom, $false,", Altered("a".into())),
        ("axiom, s0,", "axiom, ~s0,", Altered("a".into())),
        ("f1, axiom", "f1, conjecture", Altered("a".into())),
        ("f3, conjecture", "f3, negated_conjecture", Altered("goal".into())),
        ("f3, conjecture", "f3, axiom", Altered("goal".into())),
        ("[f1,f2", "[f0,f2", MissingStep("f0".into())),
        ("[f1,f2", "[f4,f2", Circular("f4".into())),
        ("[f1,f2", "[file('x',p9),f2", Malformed { line: 5 }),
        ("fof(f2,", "fof(f1,", DuplicateStep("f1".into())),
        ("($false)", "($false | s1)", NoRefutation),
        (rule, "introduced(definition)", Unfounded("f4".into())),
        (rule, "inference(magic,[],[])", Unfounded("f4".into())),
        (rule, "unknown", NotGiven("f4".into())),
        (PROOF, "fof(f1, plain, $false, introduced(tautology)).", Unfounded("f1".into())),
        (PROOF, "fof(f1, plain, d, introduced(definition)). fof(f2, plain, $false, f1).", NoLeaves),
        (PROOF, "", NoRefutation),
    ] {
        assert!(PROOF.contains(right));
        assert_eq!(task.check(&PROOF.replace(right, wrong)).unwrap_err(), rejection, "{wrong}");
    }
}

#[test]
fn a_premise_must_be_both_given_and_allowed() {
    let task = Task::new(PROBLEM);
    let checked = |given: &[u32], proof: &str| {
        let problem = Problem::new(task.problem, given.iter().copied().map(FormulaId));
        task.judge(&problem, Output::Derivation { text: proof, answers: &[] }).unwrap_err()
    };
    assert_eq!(checked(&[0], PROOF), Rejection::NotGiven("b".into()));
    let from_the_goal = PROOF.replace("s0, file('x',p0)", "s1, file('x',p2)");
    assert_eq!(checked(&[1, 2], &from_the_goal), Rejection::NotAllowed("g".into()));
}

#[test]
fn only_the_leaves_under_the_refutation_count() {
    let task = Task::new(PROBLEM);
    let verdict = task.check(&PROOF.replace(",inference(negate,[],[f3])", "")).unwrap();
    assert_eq!(verdict.status(), Status::ContradictoryAxioms);
    let verdict = task.check(&PROOF.replace("[f1,f2", "[f2")).unwrap();
    assert_eq!(task.names(&verdict), "b");
}

#[test]
fn steps_may_come_in_any_order_and_between_comments() {
    let task = Task::new(PROBLEM);
    let reversed: Vec<_> = PROOF.lines().rev().collect();
    let verdict = task.check(&reversed.join("\n# it's a comment\r\n% so is this\n")).unwrap();
    assert_eq!(task.render(&verdict), task.render(&task.check(PROOF).unwrap()));
}

#[test]
fn no_cut_of_a_real_proof_is_accepted() {
    let task = Task::new(PROBLEM);
    let output = task.output_of(E).unwrap();
    let proof = block(&output).trim_end();
    assert!(task.check(proof).is_ok());
    assert!((0..proof.len()).all(|length| task.check(&proof[..length]).is_err()));
}

#[test]
fn no_damaged_proof_causes_a_panic_or_a_rendering_that_fails_its_audit() {
    let task = Task::new(PROBLEM);
    for place in 0..PROOF.len() {
        for stray in ["", "(", ")", "[", "]", ",", "'", "é", "\u{2}"] {
            if let Ok(verdict) = task.check(&[&PROOF[..place], stray, &PROOF[place + 1..]].concat())
            {
                let text = task.render(&verdict);
                assert_eq!(task.audit(&text), Ok(verdict.status()), "{text}");
            }
        }
    }
}

#[test]
fn long_and_deep_proofs_need_no_stack() {
    const SIZE: usize = 20_000;
    let mut proof = PROOF.to_owned();
    (5..SIZE).for_each(|step| writeln!(proof, "cnf(f{},plain,$false,f{step}).", step + 1).unwrap());
    let (open, close) = ("inference(r,[],[".repeat(SIZE), "])".repeat(SIZE));
    writeln!(proof, "cnf(last,plain,$false,{open}f{SIZE}{close}).").unwrap();
    let task = Task::new(PROBLEM);
    assert!(task.render(&task.check(&proof).unwrap()).lines().count() > SIZE);
}

#[test]
fn only_a_whole_plain_problem_is_disproved() {
    let status = |text: &str, skipped: usize| {
        let task = Task::new(text);
        Problem::new(task.problem, task.premises().split_off(skipped))
            .disproof(&task.theory)
            .map(|it| it.status())
    };
    assert_eq!(status(PROBLEM, 0), Some(Status::CounterSatisfiable));
    assert_eq!(status(PROBLEM, 1), None);
    assert_eq!(
        status("cnf(a, axiom, p). cnf(n, negated_conjecture, q).", 0),
        Some(Status::Satisfiable)
    );
    for interpreted in [
        "fof(a, axiom, p(1)). fof(g, conjecture, q).",
        r#"fof(g, conjecture, "a" != "b")."#,
        "fof(a, axiom, $distinct(a,b)). fof(g, conjecture, a != b).",
        "tff(c, type, c: $int). tff(g, conjecture, c = c).",
        "thf(p, type, p: $o). thf(g, conjecture, p).",
    ] {
        assert_eq!(status(interpreted, 0), None, "{interpreted}");
    }
}

#[test]
fn a_misprinted_conditional_is_mended_and_a_misprinted_let_leaves_only_the_provers_word() {
    let proof = "tff(f1,axiom,s0(s3),file('<stdin>',p2)).
                 tff(f2,conjecture,s0(GOAL),file('<stdin>',goal)).
                 tff(f3,plain,$false,inference(resolution,[],[f1,f2])).";
    let problem = "tff(p, type, p: $i > $o). tff(c, type, c: $i). tff(a, axiom, p(c)). tff(g, conjecture, p(GOAL)).";
    // A formula that is too large to be expanded goes to the prover as it is.
    let check = |task: &Task, text: &str| {
        task.judge(
            &Problem::new(task.problem, task.premises()),
            Output::Derivation { text, answers: &[] },
        )
    };
    for (goal, printed, is_foreign) in [
        ("$ite(p(c), c, c)", "$ite(s0(s3), (s3,s3)", false),
        ("$let(d: $i, d := c, d)", "$let(s5: $i, s5 = s3, (s5)", true),
    ] {
        let (task, proof) =
            (Task::new(&problem.replace("GOAL", goal)), proof.replace("GOAL", printed));
        let verdict = check(&task, &proof).unwrap();
        assert!(verdict.is_foreign() == is_foreign && task.names(&verdict) == "a");
        for cut in [",inference", "tff(f3"] {
            assert!(check(&task, proof.split_once(cut).unwrap().0).is_err(), "{cut}");
        }
        assert!(check(&Task::new(&problem.replace("GOAL", "c")), &proof).is_err());
    }
}
