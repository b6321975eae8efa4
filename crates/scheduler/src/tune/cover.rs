//! Greedy cover, and the ensemble that it picks from attempts with many rankers, counts, strategies and limits.

use std::time::Duration;

use premisa_learner::{Learner, RankerName};
use premisa_proof::Problem;
use premisa_provers::StrategyId;
use premisa_store::milliseconds;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::output::Check;
use super::settings::{Allowance, Settings};
use super::tasks::{Task, Tasks, solved_in_turn};
use crate::attempt::Attempt;
use crate::config::{Member, Search};
use crate::error::Error;
use crate::question::{Question, with_probabilities};
use crate::trials::Trials;

/// How many arms are tried for each member that is wanted.
const ARMS_PER_MEMBER: usize = 3;
const LARGEST_COUNT: usize = 256;
/// Roughly what starting an attempt costs beyond its limit.
const OVERHEAD: Duration = Duration::from_millis(4);

/// Picks up to `count` rows, each time the one that gains most. A row lists its gain on some of `tasks` tasks.
/// Each pick leaves only `leftover` of the worth of its tasks.
pub(super) fn greedy_cover(
    rows: &[Vec<(usize, f32)>],
    tasks: usize,
    count: usize,
    leftover: f32,
) -> Vec<usize> {
    let (mut worth, mut picks) = (vec![1.0; tasks], Vec::new());
    while picks.len() < count {
        let gain = |row: usize| {
            (row, rows[row].iter().map(|&(task, gain)| worth[task] * gain).sum::<f32>())
        };
        let gains = (0..rows.len()).rev().filter(|row| !picks.contains(row)).map(gain);
        let Some((best, _)) =
            gains.filter(|it| it.1 > 0.0).max_by(|left, right| left.1.total_cmp(&right.1))
        else {
            break;
        };
        rows[best].iter().for_each(|&(task, _)| worth[task] *= leftover);
        picks.push(best);
    }
    picks
}

#[derive(Clone, PartialEq)]
struct Arm<'a> {
    ranker: &'a RankerName,
    count: usize,
    strategy: StrategyId,
    limit: Duration,
}

/// The ensemble, and what its first member and all of it solve of the held-out problems. Here selections are plain
/// prefixes of rankings that have not seen the goal's proof.
pub(super) async fn ensemble(
    trials: &mut Trials<'_>,
    learner: &Learner,
    tasks: &Tasks,
    strategies: &[StrategyId],
    search: &Search,
    settings: &Settings,
    allowance: &Allowance,
) -> Result<(Vec<Member>, Check), Error> {
    let theory = trials.theory();
    let attempts = |arm: &Arm, tasks: &[Task]| -> Vec<Attempt> {
        let attempt = |task: &Task| {
            let question = Question::of(theory, task.problem);
            let mut ranking = learner.rank(arm.ranker, question.query(true), arm.count);
            with_probabilities(&mut ranking, arm.ranker);
            Attempt::new(Problem::new(task.problem, ranking), arm.strategy, arm.limit)
        };
        tasks.iter().map(attempt).collect()
    };
    let counts = &search.premise_counts;
    let counts = &counts[..counts.partition_point(|&count| count <= LARGEST_COUNT).max(1)];
    let mut rng = SmallRng::seed_from_u64(settings.seed);
    let (mut arms, mut rows) = (Vec::new(), Vec::new());
    for (tried, &strategy) in
        strategies.iter().cycle().take(ARMS_PER_MEMBER * settings.members).enumerate()
    {
        let checks = tasks.held_out.len() * (tried + 1).min(settings.members);
        if allowance.left(trials) < tasks.limit * (tasks.training.len() + checks) as u32 {
            break;
        }
        let ranker = &search.selectors.choose(&mut rng).expect("there is a selector").ranker;
        let count = *counts.choose(&mut rng).expect("there is a count");
        let arm = Arm { ranker, count, strategy, limit: tasks.limit };
        let results = trials.run(attempts(&arm, &tasks.training)).await?;
        // One run gives the results of all shorter limits.
        for limit in [tasks.limit / 4, tasks.limit / 2, tasks.limit] {
            let solved = (0..results.len())
                .filter(|&it| results[it].is_proof && results[it].cpu.min(tasks.limit) <= limit);
            rows.push(
                solved.map(|task| (task, (limit + OVERHEAD).as_secs_f32().recip())).collect(),
            );
            arms.push(Arm { limit, ..arm.clone() });
        }
    }
    let picks = greedy_cover(&rows, tasks.training.len(), settings.members, 0.0);
    let lists: Vec<_> = picks.iter().map(|&pick| attempts(&arms[pick], &tasks.held_out)).collect();
    let check = Check {
        before: solved_in_turn(trials, lists.iter().take(1).cloned()).await?,
        after: solved_in_turn(trials, lists).await?,
        of: tasks.held_out.len(),
    };
    let member = |pick: usize| {
        let Arm { ranker, count, strategy, limit } = arms[pick].clone();
        let strategy = Some(trials.portfolio().name(strategy).to_owned());
        Member {
            ranker: ranker.clone(),
            count,
            strategy,
            limit_ms: Some(milliseconds(limit).into()),
        }
    };
    Ok((picks.into_iter().map(member).collect(), check))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cover_takes_what_adds_most_and_nothing_that_adds_nothing() {
        let row = |tasks: &[usize]| tasks.iter().map(|&task| (task, 1.0)).collect::<Vec<_>>();
        let rows = [row(&[0, 1]), row(&[0, 1, 2]), row(&[3]), row(&[])];
        assert_eq!(greedy_cover(&rows, 5, 9, 0.0), [1, 2]);
        assert_eq!(greedy_cover(&rows, 5, 1, 0.0), [1]);
        assert_eq!(greedy_cover(&rows, 5, 9, 0.3), [1, 2, 0]);
    }
}
