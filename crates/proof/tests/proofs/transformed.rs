//! The transforms that fit a problem to a backend, judged by E's answers and by the text that it gets.

use premisa_proof::{Logic, Output, Problem, Status};
use premisa_tptp::ContentHash;

use crate::{E, Task, block, run};

impl Task {
    fn adapted(&self, unread: &[Logic]) -> Problem {
        let mut problem = self.whole();
        problem.adapt(&self.theory, &|logic| !unread.contains(&logic));
        problem
    }
}

/// The rendered proof, or `None` if E saturates what it gets.
fn proof_for(unread: &[Logic], text: &str) -> Option<String> {
    let task = Task::new(text);
    let problem = task.adapted(unread);
    let output = run(E, &task.text(&problem)).expect("the tests need E");
    if output.contains("Satisfiable") {
        return None;
    }
    let verdict =
        task.judge(&problem, Output::Derivation { text: block(&output), answers: &[] }).unwrap();
    let proof = task.render(&verdict);
    assert_eq!(task.audit(&proof), Ok(verdict.status()), "{proof}");
    Some(proof)
}

fn proof(text: &str) -> Option<String> {
    proof_for(&[], text)
}

fn constants(numbers: impl Iterator<Item = usize>) -> String {
    numbers.map(|number| format!("c{number}")).collect::<Vec<_>>().join(",")
}

#[test]
fn distinct_means_its_disequations_wherever_it_stands() {
    for size in [2, 5, 40] {
        let list = format!("$distinct({})", constants(0..size));
        let last = size - 1;
        for (premise, goal, is_theorem) in [
            (list.clone(), format!("c0 != c{last}"), true),
            (format!("p & (p => {list})"), format!("c0 != c{last}"), true),
            (format!("p => {list}"), format!("c0 != c{last}"), false),
            (format!("c0 = c{last}"), format!("~ {list}"), true),
            (format!("c0 = c{last} & (p <=> {list})"), "~ p".into(), true),
            (list.clone(), format!("$distinct({})", constants((0..size).rev())), true),
            ("![X,Y]: X = Y".into(), list.clone(), false),
        ] {
            let text = format!("fof(x, axiom, {premise}). fof(g, conjecture, {goal}).");
            let proof = proof(&text);
            assert_eq!(proof.is_some(), is_theorem, "{text}");
            assert!(
                proof
                    .is_none_or(|it| it.contains("fof(x, axiom") && it.contains("expand_distinct")),
                "{text}"
            );
        }
    }
    assert!(
        proof("cnf(x, axiom, ~p(X) | $distinct(X,f(X),a)). fof(g, conjecture, p(b) => f(b) != a).")
            .is_some()
    );
    assert!(proof("fof(g, conjecture, ~ $distinct(a,b,a) & $distinct(a)).").is_some());
}

#[test]
fn a_list_of_thousands_stays_small() {
    let declarations: String = (0..4000).map(|it| format!("tff(c{it}, type, c{it}: t).")).collect();
    let typed = |units: &str| {
        format!(
            "tff(t, type, t: $tType). {declarations} {}",
            units.replace("ALL", &constants(0..4000))
        )
    };
    assert!(
        proof(&typed("tff(x, axiom, $distinct(ALL)). tff(g, conjecture, c17 != c3999).")).is_some()
    );
    let task = Task::new(&typed("tff(g, conjecture, $distinct(ALL))."));
    let text = task.text(&task.whole());
    assert!(text.matches('=').count() < 60_000 && text.contains("![X0: s0]"));
}

#[test]
fn a_split_list_differs_in_every_pair() {
    // An equivalence is not cut down, and E must find the one equation among 33 constants.
    for (left, right) in [(0, 1), (3, 4), (15, 16), (0, 32), (31, 32)] {
        let list = constants(0..33);
        assert!(proof(&format!("fof(x, axiom, p <=> $distinct({list})). fof(g, conjecture, c{left} = c{right} => ~p).")).is_some());
    }
}

#[test]
fn numerals_are_unequal_where_their_values_differ() {
    for (goal, is_theorem) in [
        ("1 != 2", true),
        ("-1 != 1 & 1/2 != 0.25 & 1E30 != 1E31", true),
        ("1/2 = 2/4 & +1 = 1 & 0.50 = 5E-1", true),
        ("1/2 != 2/4", false),
        ("1 != 1.0", false),
        ("1 = 1.0", false),
        ("1 != a", false),
    ] {
        let proof = proof(&format!("fof(g, conjecture, {goal})."));
        assert_eq!(proof.is_some(), is_theorem, "{goal}");
        assert!(proof.is_none_or(|it| it.contains("introduced(theory,[distinct_values],[])")));
    }
    let numerals = (0..3000).map(|it| it.to_string()).collect::<Vec<_>>().join(",");
    assert!(
        proof(&format!("fof(x, axiom, p({numerals}) & c = 2999). fof(g, conjecture, c != 7)."))
            .is_some()
    );
}

#[test]
fn conditionals_definitions_and_tuples_are_expanded() {
    let declarations = "tff(p, type, p: $i > $o). tff(q, type, q: $o). tff(r, type, r: $o).";
    for (goal, is_theorem) in [
        ("$ite(q, r, p(a)) => (r | p(a))", true),
        ("$ite(q, r, p(a)) => r", false),
        ("![X]: ((p(X) & p(b)) => p($ite(?[Y]: f(Y) = X, X, $ite(r, b, X))))", true),
        ("p(f(a)) => $let(a: $i, a := f(a), p(a))", true),
        ("p(a) => $let(a: $i, a := f(a), p(a))", false),
        ("$let(q: $o, q := ~q, q) => r", false),
        ("p(a) => $let([a: $i, b: $i], [a := b, b := a], p(b))", true),
        ("$let([a: $i, b: $i], [a := b, b := a], a = b)", false),
        ("![X]: $let(d: $i > $o, d(Y) := (?[Z]: (Z = Y & Z = X)), ![U]: (d(U) <=> U = X))", true),
        ("![X]: $let(d: $i > $o, d(Y) := (?[Z]: (Z = Y & Z = X)), ![U]: d(U))", false),
        ("![A, B]: ([A, [B, a]] = [B, [A, a]] <=> A = B)", true),
    ] {
        let proof = proof(&format!("{declarations} tff(g, conjecture, {goal})."));
        assert_eq!(proof.is_some(), is_theorem, "{goal}");
        assert!(proof.is_none_or(|it| it.contains("expand_conditionals")));
    }
    let doubling =
        (0..60).fold("p(c)".to_owned(), |inner, _| format!("$let(c: $i, c := f(c, c), {inner})"));
    let task = Task::new(&format!("tff(g, conjecture, {doubling})."));
    assert_eq!(task.text(&task.whole()).matches("$let").count(), 60);
}

#[test]
fn a_word_that_only_a_prover_defines_is_an_ordinary_symbol() {
    assert_eq!(proof("fof(x, axiom, $answer(c)). fof(g, conjecture, p)."), None);
}

#[test]
fn a_backend_of_plain_syntax_gets_axioms_and_one_conjecture() {
    for (text, status) in [
        ("cnf(x, axiom, p(X)). fof(n, negated_conjecture, ~p(a)).", Status::Unsatisfiable),
        ("fof(x, axiom, p(a)). fof(g, question, ?[X]: p(X)).", Status::Theorem),
        (r#"fof(x, axiom, c = "a"). fof(g, conjecture, c != "b")."#, Status::Theorem),
    ] {
        let task = Task::new(text);
        let sent = task.text(&task.adapted(&[Logic::FullSyntax, Logic::DistinctObjects]));
        assert!(["cnf", "negated", "question", "\""].iter().all(|it| !sent.contains(it)), "{sent}");
        assert!(
            proof_for(&[Logic::FullSyntax, Logic::DistinctObjects], text)
                .unwrap()
                .contains(&status.to_string())
        );
    }
}

#[test]
fn first_order_thf_is_sent_as_tff_and_comes_back_as_thf() {
    let text = "thf(s, type, s: $tType). thf(f, type, f: s > s > s). thf(p, type, p: s > $o). thf(c, type, c: s).
        thf(x, axiom, ![X: s]: (p @ (f @ X @ c))). thf(y, axiom, ![P: s > $o]: (P = P)).
        thf(g, conjecture, ![X: s]: ?[Y: s]: (p @ (f @ X @ Y))).";
    let task = Task::new(text);
    let sent = task.text(&task.adapted(&[Logic::Th0]));
    assert!(
        sent.contains("tff(p1,type,s2: (s0 * s0) > s0).\n")
            && sent.contains("![X0: s0]: s3(s2(X0,s5))"),
        "{sent}"
    );
    assert!(!sent.contains("thf") && task.text(&task.whole()).starts_with("thf"));
    let proof = proof_for(&[Logic::Th0], text).unwrap();
    assert!(
        proof.lines().all(|line| line.starts_with('%') || line.starts_with("thf("))
            && !proof.contains("f(X"),
        "{proof}"
    );
}

#[test]
fn a_key_is_that_of_format_1_unless_the_text_has_changed() {
    let (strategy, seed) = (ContentHash::of(b"strategy"), 7_u32);
    for (premise, is_unchanged) in [("p(1)", true), ("1 = 2", false), ("$distinct(a,b)", false)] {
        let task = Task::new(&format!("fof(x, axiom, {premise}). fof(g, conjecture, q)."));
        let [premise, goal] =
            [0, 1].map(|it| task.theory.content_hash(premisa_tptp::FormulaId(it)).0);
        let bytes =
            [&premise[..], &strategy.0, &seed.to_le_bytes(), &[1, 0, 0, 0], &goal, &[0]].concat();
        assert_eq!(
            task.whole().key(&task.theory, strategy, seed) == ContentHash::of(&bytes).0,
            is_unchanged
        );
    }
}

#[test]
fn a_provers_message_has_the_users_names() {
    let task = Task::new("fof(rain, axiom, wet('the street')). fof(g, conjecture, dry).");
    let message = task.whole().in_user_names(&task.theory, "p0: s0(s1) and s2 differ at line 1");
    assert_eq!(message, "rain: wet('the street') and dry differ at line 1");
}
