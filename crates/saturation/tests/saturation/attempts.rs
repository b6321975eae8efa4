//! Limits, repeatability, ranking, and input that is refused.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use premisa_saturation::{Input, Limit, Limits, Model, Outcome, Prover, Strategy};

use crate::{attempt, outcome, proof, random, strategy};

const ENDLESS: &str =
    "cnf(a,axiom,p(a)). cnf(b,axiom,~p(X) | ~p(Y) | p(f(X,Y))). cnf(c,axiom,~p(b)).";

fn stopped_by(limits: Limits<'_>) -> Outcome {
    let strategy = strategy("--selection=negative");
    Prover::new().prove(&[Input::certain(ENDLESS)], &strategy, &limits).outcome
}

#[test]
fn each_limit_ends_an_endless_search() {
    let (limits, cancel) = (Limits::default(), AtomicBool::new(true));
    let cpu = Some(Duration::from_millis(5));
    assert_eq!(stopped_by(Limits { work: 1_000_000, ..limits }), Outcome::Stopped(Limit::Work));
    assert_eq!(stopped_by(Limits { cpu, ..limits }), Outcome::Stopped(Limit::Time));
    assert_eq!(stopped_by(Limits { memory: 1 << 20, ..limits }), Outcome::Stopped(Limit::Memory));
    let cancelled = stopped_by(Limits { cancel: Some(&cancel), ..limits });
    assert_eq!(cancelled, Outcome::Stopped(Limit::Cancelled));
}

#[test]
fn an_attempt_repeats_exactly_whatever_came_before() {
    let (mut used, limits) = (Prover::new(), Limits { work: 1_000_000, ..Limits::default() });
    for seed in (0..40).chain((0..40).rev()) {
        let (problem, strategy) = (random::problem(seed), strategy(&random::strategy(seed)));
        let input = |(line, text)| Input {
            key: Some(u128::from(seed) << 32 | line),
            text,
            probability: 1.0 / (1 + line % 3) as f32,
        };
        let inputs: Vec<_> = (0..).zip(problem.lines()).map(input).collect();
        let fresh = Prover::new().prove(&inputs, &strategy, &limits);
        assert_eq!(used.prove(&inputs, &strategy, &limits), fresh);
    }
}

#[test]
fn unlikely_premises_enter_only_when_they_are_needed() {
    let texts: Vec<_> = (0..50).map(|it| format!("fof(a{it},axiom,p{it}).")).collect();
    let entered = |goal: &str| {
        let input = |(rank, text)| Input { key: None, text, probability: 1.0 / (2 + rank) as f32 };
        let mut inputs: Vec<_> =
            texts.iter().map(String::as_str).enumerate().map(input).rev().collect();
        inputs.push(Input::certain(goal));
        let report = Prover::new().prove(&inputs, &strategy("--first=4"), &Limits::default());
        (report.outcome == Outcome::Saturated, report.statistics.premises)
    };
    assert_eq!(entered("fof(g,conjecture,p3)."), (false, 5));
    assert_eq!(entered("fof(g,conjecture,p49)."), (false, 51));
    assert_eq!(entered("fof(g,conjecture,q)."), (true, 51));
}

#[test]
fn no_model_is_claimed_without_completeness() {
    assert_eq!(outcome("fof(g,conjecture,a = b).", ""), Outcome::Saturated);
    assert_eq!(outcome("fof(g,conjecture,a = b).", "--selection=always"), Outcome::GaveUp);
    assert_eq!(outcome("fof(g,conjecture,1 != 2).", ""), Outcome::GaveUp);
    assert_eq!(outcome(r#"fof(g,conjecture,"a" != "b")."#, ""), Outcome::GaveUp);
    let doubling = "cnf(a,axiom,p(a)). cnf(b,axiom,~p(X) | p(f(X,X))).";
    assert_eq!(outcome(doubling, "--selection=negative"), Outcome::GaveUp);
}

#[test]
fn unreadable_input_is_refused_with_its_cause() {
    let sorts = "tff(s,type,s: $tType). tff(c,type,c: s).";
    for (text, cause) in [
        ("fof(a,axiom,p &).".to_owned(), "expected a formula"),
        ("thf(a,axiom,$true).".to_owned(), "not CNF, FOF or TF0"),
        ("tff(a,axiom,![X: $o]: X).".to_owned(), "not CNF, FOF or TF0"),
        ("fof(a,axiom,p(c)). fof(b,axiom,c).".to_owned(), "`c` is used in two different ways"),
        (format!("{sorts} tff(a,axiom,p(c))."), "`p` has an argument of the wrong sort"),
        (format!("{sorts} tff(a,axiom,![X]: X = c)."), "different sorts"),
        (format!("{sorts} tff(d,type,c: $i)."), "already has another type"),
    ] {
        let outcome = outcome(&text, "");
        assert!(
            matches!(&outcome, Outcome::Inappropriate(it) if it.contains(cause)),
            "{outcome:?}"
        );
    }
}

#[test]
fn a_wrong_argument_is_named() {
    for argument in
        ["--order=kbo", "--ordering=rpo", "--first=-1", "--queue=0:age", "--queue=1:age,novel=1"]
    {
        assert!(Strategy::parse([argument]).unwrap_err().to_string().contains(argument));
    }
}

#[test]
fn deep_input_overflows_no_stack() {
    let nest = |open: &str, core: &str| format!("{}{core}{}", open.repeat(6000), ")".repeat(6000));
    let (ground, open) = (nest("f(", "a"), nest("f(", "X"));
    for ordering in ["--ordering=kbo", "--ordering=lpo"] {
        proof(&format!("cnf(a,axiom,p({ground},X)). cnf(b,axiom,~p({open},b))."), ordering);
        proof(
            &format!("cnf(a,axiom,a = b). cnf(b,axiom,{ground} != {}).", nest("f(", "b")),
            ordering,
        );
    }
    let alternating = (0..3000).fold("p".to_owned(), |inner, _| format!("(q | (p & {inner}))"));
    proof(&format!("fof(a,axiom,{alternating}). fof(g,conjecture,p | q)."), "");
}

#[test]
fn exponential_unifiers_and_normal_forms_keep_to_the_limit() {
    let list = |item: fn(u32) -> String| (0..60).map(item).collect::<Vec<_>>().join(",");
    let (pairs, singles) =
        (list(|it| format!("f(X{it},X{it})")), list(|it| format!("X{}", it + 1)));
    let unifier = format!("cnf(a,axiom,p({pairs}) != p({singles}) | q(X60)). cnf(b,axiom,~q(a)).");
    let ackermann = "cnf(a,axiom,a(z,Y) = s(Y)). cnf(b,axiom,a(s(X),z) = a(X,s(z))).
        cnf(c,axiom,a(s(X),s(Y)) = a(X,a(s(X),Y))). cnf(d,axiom,a(s(s(s(s(z)))),s(s(s(z)))) != z).";
    for problem in [&unifier, ackermann] {
        let report =
            attempt(problem, "--ordering=lpo --precedence=arity --inputs-first=on", 5_000_000);
        assert!(matches!(report.outcome, Outcome::GaveUp | Outcome::Stopped(_)), "{report:?}");
        assert!(report.statistics.work < 50_000_000, "{report:?}");
    }
}

#[test]
fn a_search_labels_its_clauses() {
    let problem =
        "cnf(a,axiom,r(a) | ~r(b)). cnf(b,axiom,r(b) | ~r(c)). cnf(c,axiom,p). cnf(d,axiom,~p).";
    let inputs: Vec<_> = problem.split_inclusive(").").collect();
    let inputs: Vec<_> = (1..)
        .zip(inputs)
        .map(|(rank, text)| Input { key: None, text, probability: 1.0 / rank as f32 })
        .collect();
    let (_, examples) = Prover::new().prove_and_teach(
        &inputs,
        &strategy("--splitting=off --queue=1:age"),
        &Limits::default(),
        10,
    );
    let labels: Vec<_> = examples.iter().filter(|it| it.given).map(|it| it.in_proof).collect();
    assert_eq!(labels, [true, true, false, false]);
}

#[test]
fn a_model_is_read_as_it_was_written() {
    let text = Model::shipped().to_string();
    assert_eq!(&text.parse::<Model>().unwrap(), Model::shipped());
    assert!(text.replace("depth", "height").parse::<Model>().unwrap_err().contains("`depth`"));
}
