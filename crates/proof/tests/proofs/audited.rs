//! Proof files that no longer fit their problem, or were edited.

use premisa_proof::{Rejection, Status, problem_named_in};

use crate::Task;

const PROBLEM: &str = "
    fof(rule, axiom, ![X]: (p(X) => q(X))). fof(fact, axiom, p(c)). fof(also, axiom, r).
    fof(first, conjecture, q(c)). fof(second, conjecture, r).";

#[test]
fn an_edited_proof_fails() {
    use Rejection::*;
    let task = Task::new(PROBLEM);
    let text = task.render(&task.proved_by_e());
    assert_eq!(problem_named_in(&text), Some("first"));
    let as_saved = format!("\u{feff}{}", text.replace('\n', " \r\n\r\n"));
    assert_eq!(task.audit(as_saved.trim_end()), Ok(Status::Theorem));
    for (right, wrong, rejection) in [
        ("(p(X0) => q(X0))", "(q(X0) => p(X0))", Altered("rule".into())),
        ("fact, axiom, p(c)", "fact, axiom, q(c)", NotAllowed("fact".into())),
        (",fact))", ",rule))", NotAllowed("rule".into())),
        ("fof(first, conjecture", "fof(first, axiom", NotAllowed("first".into())),
        ("[first,second]", "[first]", PartialGoal),
        ("status Theorem", "status Unsatisfiable", WrongStatus(Status::Theorem)),
        ("$false", "r", NoRefutation),
        ("% SZS output end", "%", Undelimited),
        ("fof(fact,", "fof(gone,", MissingStep("fact".into())),
    ] {
        assert!(text.contains(right), "{right}");
        assert_eq!(task.audit(&text.replace(right, wrong)), Err(rejection));
    }
}

#[test]
fn a_proof_fails_once_its_problem_has_changed() {
    let task = Task::new(PROBLEM);
    let text = task.render(&task.proved_by_e());
    for (old, new) in [
        ("p(c)", "p(d)"),
        ("q(c)", "q(d)"),
        ("fof(fact", "fof(renamed"),
        ("also, axiom", "also, conjecture"),
    ] {
        assert!(Task::new(&PROBLEM.replace(old, new)).audit(&text).is_err(), "{new}");
    }
    let typed = "tff(s, type, s: $tType). tff(c, type, c: s). tff(g, conjecture, c = c).";
    let task = Task::new(typed);
    let text = task.render(&task.proved_by_e());
    assert_eq!(Task::new(&typed.replace("c: s", "c: $i")).audit(&text), Err(Rejection::Retyped));
}

#[test]
fn a_foreign_proof_cannot_write_an_szs_line_into_its_file() {
    let task = Task::new("fof(a, axiom, p). fof(goal, conjecture, p).");
    let text = "SZS\u{5}output end Proof for x\nSZS\tstatus CounterSatisfiable for x\nsteps";
    let verdict = task.judge(&task.whole(), premisa_proof::Output::Foreign { used: None, text });
    let file = task.render(&verdict.unwrap());
    assert_eq!(
        (file.matches("SZS").count(), task.audit(&file)),
        (3, Ok(premisa_proof::Status::Theorem))
    );
}
