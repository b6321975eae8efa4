//! A stored verdict follows content, and falls with it.

use premisa_proof::Verdict;

use crate::Task;

const PROBLEM: &str = "
    fof(rule, axiom, ![X]: (p(X) => q(X))). fof(fact, axiom, p(c)). fof(idle, axiom, r).
    fof(goal, conjecture, q(c)).";

fn rebound(from: &Task, verdict: &Verdict, to: &Task) -> Option<Verdict> {
    let stored = verdict.to_stored(&from.theory, from.problem);
    stored.bind(&to.theory, to.problem, |hash| to.find(hash))
}

#[test]
fn a_proof_follows_renamed_moved_and_reformatted_formulas() {
    let task = Task::new(PROBLEM);
    let today = Task::new(
        "fof(new, axiom, z(y)). fof(step_2, lemma, ('p'(c))). fof(fact, axiom, ![Any]:\n(p(Any)=>q(Any))).
         fof(aim, conjecture, q(c)).",
    );
    let verdict = rebound(&task, &task.proved_by_e(), &today).unwrap();
    assert_eq!(today.names(&verdict), "fact step_2");
    assert_eq!(today.audit(&today.render(&verdict)), Ok(verdict.status()));
}

#[test]
fn a_proof_falls_with_what_it_used_and_with_nothing_else() {
    let task = Task::new(PROBLEM);
    let verdict = task.proved_by_e();
    let holds =
        |old, new| rebound(&task, &verdict, &Task::new(&PROBLEM.replace(old, new))).is_some();
    assert!(holds("axiom, r", "axiom, ~r"));
    assert!(!holds("p(c)", "p(d)") && !holds("q(c)", "q(d)"));
    assert!(!holds("fact, axiom", "fact, conjecture") && !holds("idle, axiom", "idle, conjecture"));
    assert!(!holds("goal, conjecture", "goal, negated_conjecture"));
}

#[test]
fn a_proof_falls_when_a_symbol_changes_its_type() {
    let text =
        "tff(s, type, s: $tType). tff(t, type, t: $tType). tff(c, type, c: s). tff(d, type, d: s).
                tff(a, axiom, c = d). tff(g, conjecture, d = c).";
    let task = Task::new(text);
    let verdict = task.proved_by_e();
    assert!(rebound(&task, &verdict, &Task::new(text)).is_some());
    assert!(rebound(&task, &verdict, &Task::new(&text.replace(": s)", ": t)"))).is_none());
}

#[test]
fn a_disproof_falls_when_a_premise_is_added_or_changed() {
    let text = PROBLEM.replace("q(c)", "q(d)");
    let task = Task::new(&text);
    let verdict = task.whole().disproof(&task.theory).unwrap();
    let holds = |new| {
        rebound(&task, &verdict, &Task::new(&text.replace("fof(idle, axiom, r).", new))).is_some()
    };
    assert!(holds("fof(renamed, axiom, r).") && holds(""));
    assert!(
        !holds("fof(idle, axiom, ~r).") && !holds("fof(idle, axiom, r). fof(more, axiom, p(d)).")
    );
}
