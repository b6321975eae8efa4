//! Tuning, on a simulated backend whose speed depends on its arguments in a way that tuning is not told.

use std::time::Duration;

use premisa_provers::Attempt;
use premisa_tptp::{FormulaId, KnownProof};

use super::{Settings, tune};
use crate::simulation::{SimulatedBackend, library, right_answer, session};

/// Each of these arguments makes the backend four times as fast.
const GOOD: [&str; 3] = ["-tLPO4", "--prefer-initial-clauses", "--simul-paramod"];

#[tokio::test(start_paused = true)]
async fn tuning_finds_the_arguments_that_matter() {
    let goals: Vec<_> = (0..80).map(|it| [it, it + 80]).collect();
    let theory = library(160, &goals.iter().map(|it| &it[..]).collect::<Vec<_>>());
    let answer = |attempt: &Attempt| {
        let good =
            attempt.command.arguments.iter().filter(|it| GOOD.contains(&it.as_str())).count();
        let goal = attempt.pieces.last().unwrap().text.bytes().map(u64::from).sum::<u64>();
        // From 20 ms to 1.3 s without any of them.
        (right_answer(attempt, false), Duration::from_millis(20 << (goal % 7) >> (2 * good)))
    };
    let budget = ("", Duration::from_secs(150));
    let mut session = session(theory, vec![SimulatedBackend::new("e")], budget, answer);
    let problems: Vec<_> = session.theory().problems().collect();
    for (&problem, atoms) in problems.iter().zip(goals) {
        let goal = session.theory().goal_formulas(problem).next().unwrap();
        session.learn(&KnownProof { goal, premises: atoms.map(FormulaId::from_index).into() });
    }
    let limit = Duration::from_millis(25);
    let settings = Settings { limit, tasks: 80, strategies: 2, members: 0, seed: 0 };
    let check = tune(&mut session, &problems, &settings).await.unwrap().strategy_check;
    assert!(check.before <= 6 && check.after == check.of && check.of == 20, "{check:?}");
}
