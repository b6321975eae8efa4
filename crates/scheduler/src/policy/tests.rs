//! The policies against a simulated prover.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use premisa_provers::{Strategy, StrategyId};
use premisa_tptp::ProblemId;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::*;
use crate::simulation::SimulatedBackend;

const STRATEGIES: usize = 6;
/// This strategy gives up at once, and proves only the trivial problems.
const QUITTER: usize = 0;

/// A problem needs `premises`, and then takes each strategy some time, or for ever.
struct Task {
    premises: usize,
    times_ms: [Option<u64>; STRATEGIES],
}

fn tasks(count: usize) -> Vec<Task> {
    let mut rng = StdRng::seed_from_u64(7);
    let task = |number: usize| {
        let is_trivial = number.is_multiple_of(5);
        let premises = if is_trivial { 2 } else { 1 << rng.random_range(4..8) };
        let mut time = |strategy| match strategy {
            QUITTER => is_trivial.then_some(1),
            _ => rng.random_bool(0.1 * strategy as f64).then(|| 4 << rng.random_range(0..8)),
        };
        Task { premises, times_ms: std::array::from_fn(&mut time) }
    };
    (0..count).map(task).collect()
}

fn run_arm(task: &Task, arm: Arm) -> Feedback {
    let needed = task.times_ms[arm.strategy.index()].map(Duration::from_millis);
    let (outcome, cpu) = match needed {
        Some(time) if arm.count >= task.premises && time <= arm.limit => (ArmOutcome::Proved, time),
        _ if arm.strategy.index() == QUITTER || arm.count < 8 => {
            (ArmOutcome::Saturated, Duration::from_millis(2))
        }
        _ => (ArmOutcome::TimedOut, arm.limit),
    };
    Feedback { arm, outcome, cpu }
}

fn policy_of(toml: &str) -> Box<dyn Policy> {
    let mut config = Config::parse(toml).unwrap();
    config.prior.clear();
    let named =
        |it| Strategy { name: format!("s{it}"), prover: "prover".into(), ..Strategy::default() };
    let strategies: Vec<_> = (0..STRATEGIES).map(named).collect();
    let portfolio = Portfolio::new(vec![Box::new(SimulatedBackend::new("prover"))], &strategies);
    configured(&config, &portfolio.unwrap(), 1)
}

fn profile() -> Profile {
    Profile {
        strategies: (0..STRATEGIES).map(StrategyId::new).collect(),
        size: 1000,
        goal_size: 40,
        ..Profile::default()
    }
}

fn statistics(novelty: f32) -> Arc<RankingStatistics> {
    Arc::new(RankingStatistics {
        size: 1000,
        fresh: vec![0.0; 33],
        novelty,
        ..RankingStatistics::default()
    })
}

/// Returns the number of proofs, the attempts, and whether the policy ran out of them.
fn simulate(toml: &str, tasks: &[Task], budget: Duration) -> (usize, Vec<Arm>, bool) {
    let (mut policy, statistics) = (policy_of(toml), statistics(0.0));
    for number in 0..tasks.len() {
        policy.open(ProblemId(number as u32), profile(), &[]);
    }
    let (mut proofs, mut spent, mut arms, mut seen) =
        (0, Duration::ZERO, Vec::new(), HashSet::new());
    while spent < budget {
        let Some(problem) = policy.next_problem() else { return (proofs, arms, true) };
        match policy.choose(problem, &statistics) {
            Choice::Later => {}
            Choice::Exhausted => policy.close(problem, false),
            Choice::Attempt { arm, ticket } => {
                let mut feedback = run_arm(&tasks[problem.index()], arm);
                if seen.insert((problem, Arm { selector: 0, ..arm })) {
                    spent += feedback.cpu + Duration::from_millis(3);
                    arms.push(arm);
                } else {
                    feedback.outcome = ArmOutcome::Skipped;
                }
                policy.observe(problem, ticket, feedback);
                if feedback.outcome == ArmOutcome::Proved {
                    proofs += 1;
                    policy.close(problem, true);
                }
            }
        }
    }
    (proofs, arms, false)
}

#[test]
fn the_adaptive_policy_beats_fixed_passes_and_escapes_the_quitter() {
    let (tasks, budget) = (tasks(200), Duration::from_secs(40));
    let (adaptive, arms, _) = simulate("", &tasks, budget);
    let (passes, ..) = simulate("search.policy = 'passes'", &tasks, budget);
    assert!(adaptive > passes * 6 / 5, "{adaptive} against {passes}");
    let late = &arms[arms.len() / 2..];
    let futile = late.iter().filter(|arm| arm.strategy.index() == QUITTER || arm.count < 8).count();
    assert!(futile < late.len() / 3, "{futile} of {}", late.len());
}

#[test]
fn limits_start_short_and_grow_as_short_attempts_stop_paying() {
    let (_, arms, _) = simulate("", &tasks(10), Duration::from_secs(30));
    assert!(arms[..10].iter().all(|arm| arm.limit <= Duration::from_millis(50)));
    assert!(arms.iter().any(|arm| arm.limit >= Duration::from_millis(200)));
}

#[test]
fn every_policy_ends_when_nothing_is_left_to_try() {
    let hopeless = [Task { premises: 5000, times_ms: [None; STRATEGIES] }];
    for policy in ["adaptive", "passes", "ensemble"] {
        let toml = format!(
            "[search]\npolicy = '{policy}'\npremise-counts = [4, 16]\ntime-limits-ms = [50, 100]\n\
             ensemble = [{{ ranker = 'knn', count = 16 }}]"
        );
        let (proofs, arms, is_exhausted) = simulate(&toml, &hopeless, Duration::from_secs(1000));
        assert!(proofs == 0 && is_exhausted, "{policy}");
        assert!(arms.iter().any(|arm| arm.limit == Duration::from_millis(100)), "{policy}");
    }
}

#[test]
fn a_problem_that_long_resisted_comes_first_once_new_premises_bear_on_it() {
    let hopeless = Task { premises: 5000, times_ms: [None; STRATEGIES] };
    let (_, arms, _) = simulate("", std::slice::from_ref(&hopeless), Duration::from_secs(20));
    let past: Vec<_> = arms.into_iter().map(|arm| run_arm(&hopeless, arm)).collect();
    for (novelty, first) in [(0.05, 0), (0.8, 1)] {
        let mut policy = policy_of("");
        for (problem, failures, novelty) in [(0, 10, 0.0), (1, past.len(), novelty)] {
            policy.open(ProblemId(problem), profile(), &past[..failures]);
            policy.reconsider(ProblemId(problem), &statistics(novelty));
        }
        assert_eq!(policy.next_problem(), Some(ProblemId(first)));
    }
}

#[test]
fn a_new_theorem_goes_first_but_does_not_starve_the_others() {
    let (mut policy, statistics, new) = (policy_of(""), statistics(0.0), ProblemId(57));
    for problem in (0..100).map(ProblemId) {
        policy.open(problem, Profile { is_new: problem == new, ..profile() }, &[]);
    }
    let (hopeless, mut tried) = (Task { premises: 5000, times_ms: [None; STRATEGIES] }, Vec::new());
    while tried.len() < 40 {
        let problem = policy.next_problem().unwrap();
        if let Choice::Attempt { arm, ticket } = policy.choose(problem, &statistics) {
            policy.observe(problem, ticket, run_arm(&hopeless, arm));
            tried.push(problem);
        }
    }
    assert_eq!(tried[..16], [new; 16]);
    assert!(tried[16..].iter().filter(|&&it| it == new).count() < 5, "{tried:?}");
}
