//! A stored verdict follows content, and falls with it.

use premisa_proof::{Checked, Rejection, StoredVerdict, Verdict};

use crate::Task;

const PROBLEM: &str = "
    fof(rule, axiom, ![X]: (p(X) => q(X))). fof(fact, axiom, p(c)). fof(idle, axiom, r).
    fof(goal, conjecture, q(c)).";

fn rebound(from: &Task, verdict: &Verdict, to: &Task) -> Option<Verdict> {
    let bytes = postcard::to_stdvec(&verdict.to_stored(&from.theory, from.problem)).unwrap();
    let stored: StoredVerdict = postcard::from_bytes(&bytes).unwrap();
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

#[test]
fn a_better_checked_proof_wins_and_stays_so() {
    let task = Task::new(PROBLEM);
    let (weaker, mut verdict) = (task.proved_by_e(), task.proved_by_e());
    verdict.raise(Checked::Steps);
    verdict.raise(Checked::SecondProver);
    let verdict = rebound(&task, &verdict, &task).unwrap();
    assert_eq!((weaker.checked(), verdict.checked()), (Checked::Leaves, Checked::Steps));
    assert!(verdict.is_better_than(&weaker) && !weaker.is_better_than(&verdict));
}

#[test]
fn a_damaged_proof_does_not_bind() {
    let task = Task::new(PROBLEM);
    let mut bytes =
        postcard::to_stdvec(&task.proved_by_e().to_stored(&task.theory, task.problem)).unwrap();
    let place = bytes.len() - 40;
    bytes[place] ^= 1;
    let stored: StoredVerdict = postcard::from_bytes(&bytes).unwrap();
    assert_eq!(
        stored.recheck(&task.theory, task.problem, |it| task.find(it)),
        Err(Rejection::Damaged)
    );
}

/// A verdict of format 1 that uses all premises. `body` is a variant's number and its text, if it has one.
fn format_1(task: &Task, body: (u8, Option<&str>)) -> StoredVerdict {
    let hash = |formula| task.theory.content_hash(formula);
    let premises: Vec<_> = task.premises().into_iter().map(hash).collect();
    let goal = premisa_proof::goal_hash(&task.theory, task.problem);
    let no_declarations = premisa_tptp::ContentHash::of(&[]);
    let fields = (goal, premises, [0_u8], body.1.is_some(), no_declarations, [0_u8], body.0);
    let mut bytes = postcard::to_stdvec(&fields).unwrap();
    bytes.extend(body.1.into_iter().flat_map(|text| postcard::to_stdvec(text).unwrap()));
    postcard::from_bytes(&bytes).unwrap()
}

#[test]
fn a_verdict_of_format_1_holds_unless_it_fails_todays_checks() {
    let last = "tff(\u{1}2, plain, $false, inference(r,[],[\u{1}1,\u{2}0\u{2},\u{2}1\u{2}])).\n";
    let introducing =
        |formula| format!("tff(\u{1}1, plain, {formula}, introduced(theory)).\n{last}");
    let (true_axiom, false_axiom) = (introducing("$true != $false"), introducing("a != b"));
    let plain = "tff(x, axiom, p(a)). tff(g, conjecture, p(b)).";
    let distinct =
        |list| format!("fof(x, axiom, p => $distinct({list})). fof(g, conjecture, a != b).");
    let (short, long) = (distinct("a,b,c,d"), distinct("a,b,c,d,e"));
    let ignored = "fof(x, fi_domain, ![X]: X = a). fof(g, conjecture, b = a).";
    for (problem, body, cause) in [
        (plain, (0, Some(&*true_axiom)), None),
        (plain, (0, Some(&*false_axiom)), Some("neither a definition")),
        (plain, (1, Some("its own words")), None),
        (plain, (2, None), None),
        (&short, (0, Some(&*true_axiom)), None),
        (&long, (0, Some(&*true_axiom)), Some("`$distinct`")),
        ("fof(x, axiom, $answer(a)). fof(g, conjecture, p).", (1, Some("")), Some("`$answer`")),
        (ignored, (2, None), Some("ignores a part")),
    ] {
        let task = Task::new(problem);
        let (stored, find) = (format_1(&task, body), |hash| task.find(hash));
        let verdict = stored.bind(&task.theory, task.problem, find);
        assert!(stored.is_suspect() && verdict.is_some() == cause.is_none(), "{problem} {body:?}");
        if let Err(rejection) = stored.recheck(&task.theory, task.problem, find) {
            assert!(rejection.to_string().contains(cause.unwrap()), "{rejection}");
            continue;
        }
        let verdict = verdict.unwrap();
        assert_eq!(verdict.checked(), Checked::Leaves);
        assert!(!verdict.to_stored(&task.theory, task.problem).is_suspect());
        assert_eq!(task.render(&verdict).contains("inference(r,[],[step_1,x,g])"), body.0 == 0);
    }
}
