//! The loop, on simulated backends and a simulated clock.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use premisa_proof::{Checked, Status};
use premisa_provers::{Attempt, Ending, ProofFormat};
use premisa_store::Stop;
use premisa_tptp::ProblemId;
use tokio::time::Instant;

use super::Session;
use crate::simulation::{SimulatedBackend, library, right_answer, session};
use crate::{Agenda, Event, Limits};

const QUICK: Duration = Duration::from_millis(5);
const AMPLE: (&str, Duration) = ("search.time-limits-ms = [100]", Duration::from_secs(3600));

fn complete(name: &'static str) -> SimulatedBackend {
    SimulatedBackend { has_complete_strategy: true, ..SimulatedBackend::new(name) }
}

fn without_tstp(name: &'static str) -> SimulatedBackend {
    SimulatedBackend { proof_format: ProofFormat::Other, ..SimulatedBackend::new(name) }
}

fn claim() -> Ending {
    Ending::ForeignProof { used: None, text: "trust me".into() }
}

fn honest(attempt: &Attempt) -> (Ending, Duration) {
    (right_answer(attempt, false), QUICK)
}

/// Works on all problems, and returns the status with which each ended and why the run stopped.
async fn run(session: &mut Session) -> (Vec<Status>, Stop) {
    let mut agenda = Agenda::new(session, None);
    agenda.extend(session.theory().problems());
    let mut events = Vec::new();
    let stop = loop {
        match agenda.next_event(session).await.unwrap() {
            Event::Idle => break Stop::Done,
            Event::Stopped(stop) => break stop,
            event => events.push(event),
        }
    };
    session.finish(stop).await.unwrap();
    events.extend(session.take_events().unwrap());
    let mut ended = Vec::new();
    for event in events {
        if let Event::Ended { problem, status } = event {
            ended.push((problem, status));
        }
    }
    ended.sort_by_key(|&(problem, _)| problem);
    (ended.into_iter().map(|(_, status)| status).collect(), stop)
}

#[tokio::test(start_paused = true)]
async fn a_wasteful_proof_is_minimised_and_checked_step_by_step() {
    let wasteful = |attempt: &Attempt| (right_answer(attempt, attempt.pieces.len() > 5), QUICK);
    let config = ("search = { time-limits-ms = [100], premise-counts = [32] }", AMPLE.1);
    let mut session =
        session(library(100, &[&[3, 70]]), vec![complete("prover")], config, wasteful);
    assert_eq!(run(&mut session).await, (vec![Status::Theorem], Stop::Done));
    let verdict = session.verdict(ProblemId(0)).unwrap();
    assert_eq!((verdict.premises().len(), verdict.checked()), (2, Checked::Steps));
}

#[tokio::test(start_paused = true)]
async fn the_cpu_budget_is_used_and_never_exceeded() {
    let (goals, budget) = (vec![&[1, 2][..]; 30], Duration::from_secs(20));
    let slow = |_: &Attempt| (Ending::GaveUp, Duration::MAX);
    let mut session = session(library(100, &goals), vec![complete("prover")], ("", budget), slow);
    assert_eq!(run(&mut session).await, (vec![Status::Timeout; 30], Stop::Cpu));
    assert!((budget.mul_f64(0.99)..=budget).contains(&session.usage().total()));
}

#[tokio::test(start_paused = true)]
async fn a_problem_ends_at_its_deadline_although_an_attempt_is_running() {
    let slow = |_: &Attempt| (Ending::GaveUp, Duration::MAX);
    let config = ("search.time-limits-ms = [60000]", AMPLE.1);
    let mut session = session(library(9, &[&[1]]), vec![complete("prover")], config, slow);
    let (problem, deadline) = (ProblemId(0), Instant::now() + Duration::from_secs(3));
    session.activate(problem, Limits { deadline: Some(deadline), ..Limits::default() }).unwrap();
    while session.next_event().await.unwrap() != (Event::Ended { problem, status: Status::Timeout })
    {
    }
    assert_eq!(Instant::now(), deadline);
}

#[tokio::test(start_paused = true)]
async fn only_a_complete_strategy_on_the_whole_problem_disproves() {
    let mut unsure =
        session(library(40, &[&[1, 99]]), vec![SimulatedBackend::new("prover")], AMPLE, honest);
    assert_eq!(run(&mut unsure).await.0, [Status::GaveUp]);

    let sizes = Rc::new(RefCell::new(Vec::new()));
    let seen = sizes.clone();
    let mut sure =
        session(library(40, &[&[1, 99]]), vec![complete("prover")], AMPLE, move |attempt| {
            if attempt.command.arguments == ["complete"] {
                seen.borrow_mut().push(attempt.pieces.len());
            }
            honest(attempt)
        });
    assert_eq!(run(&mut sure).await.0, [Status::CounterSatisfiable]);
    assert_eq!(*sizes.borrow(), [41]);
}

#[tokio::test(start_paused = true)]
async fn a_proof_with_the_right_leaves_and_a_false_step_is_rejected_and_teaches_nothing() {
    let forger = |attempt: &Attempt| {
        let goal = attempt.pieces.last().unwrap().text.replace(").", ",file(input,goal)).");
        let text = goal
            + "fof(n, negated_conjecture, ~ s1, inference(negate, [status(cth)], [goal])).
               fof(end, plain, $false, inference(magic, [status(thm)], [n])).";
        (Ending::Proof { text, answers: Vec::new() }, QUICK)
    };
    let mut session = session(library(1, &[&[1]]), vec![complete("forger")], AMPLE, forger);
    assert_eq!(run(&mut session).await.0, [Status::Error]);
    let goal = session.theory().goal_formulas(ProblemId(0)).next().unwrap();
    assert!(session.state.selection.learner.knowledge().proofs().of(goal).is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_bare_claim_is_replaced_by_a_checked_proof() {
    // The other prover is too slow for the search, so only the claim can lead to its proof.
    let answer = |attempt: &Attempt| match right_answer(attempt, false) {
        Ending::Proof { .. } if attempt.command.program == "terse" => (claim(), QUICK),
        ending => (ending, Duration::from_millis(50)),
    };
    let config = ("search.time-limits-ms = [20]", AMPLE.1);
    let backends = vec![complete("slow"), without_tstp("terse")];
    let mut session = session(library(40, &[&[1, 2]]), backends, config, answer);
    assert_eq!(run(&mut session).await.0, [Status::Theorem]);
    let verdict = session.verdict(ProblemId(0)).unwrap();
    assert_eq!((verdict.premises().len(), verdict.checked()), (2, Checked::Steps));
}

#[tokio::test(start_paused = true)]
async fn a_bare_claim_is_not_believed_once_its_premises_have_been_saturated() {
    let answer = |attempt: &Attempt| match &*attempt.command.program {
        "liar" => (claim(), QUICK),
        _ => honest(attempt),
    };
    let config = ("search.time-limits-ms = [100]\nprior.'prover liar' = 9", AMPLE.1);
    let backends = vec![complete("honest"), without_tstp("liar")];
    let mut session = session(library(40, &[&[1, 98], &[2, 99]]), backends, config, answer);
    assert_eq!(run(&mut session).await.0, [Status::CounterSatisfiable; 2]);
    assert!(session.state.faults.had_errors);
}

#[tokio::test(start_paused = true)]
async fn a_bare_claim_that_cannot_be_repeated_is_kept_and_says_how_far_it_was_checked() {
    for (other, checked) in
        [(complete("slow"), Checked::Leaves), (without_tstp("second"), Checked::SecondProver)]
    {
        let answer = |attempt: &Attempt| match right_answer(attempt, false) {
            _ if attempt.command.program == "slow" => (Ending::GaveUp, Duration::MAX),
            Ending::Proof { .. } => (claim(), QUICK),
            ending => (ending, QUICK),
        };
        let mut session =
            session(library(9, &[&[1]]), vec![other, without_tstp("terse")], AMPLE, answer);
        assert_eq!(run(&mut session).await.0, [Status::Theorem]);
        assert_eq!(session.verdict(ProblemId(0)).unwrap().checked(), checked);
    }
}

#[tokio::test(start_paused = true)]
async fn a_backend_that_suits_the_library_soon_gets_most_attempts_whatever_the_prior_says() {
    let goals: Vec<_> = (0..150).map(|it| [it, it + 150]).collect();
    let goals: Vec<_> = goals.iter().map(|it| &it[..]).collect();
    let answer = |attempt: &Attempt| match &*attempt.command.program {
        "newcomer" => honest(attempt),
        _ => (Ending::GaveUp, Duration::MAX),
    };
    let config =
        ("prior = { 'prover favourite' = 1, 'prover newcomer' = -1 }", Duration::from_secs(3));
    let backends = vec![complete("favourite"), complete("newcomer")];
    let mut session = session(library(300, &goals), backends, config, answer);
    let proved = run(&mut session).await.0.into_iter().filter(|it| it.is_proof()).count();
    assert!(proved >= 140, "{proved}");
}
