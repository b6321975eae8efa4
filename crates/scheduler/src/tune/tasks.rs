//! What strategies are measured on: goals, each with a selection of premises that holds a known proof.

use std::time::Duration;

use premisa_learner::{Learner, Ranking};
use premisa_proof::{Logics, Problem};
use premisa_provers::{Language, StrategyId};
use premisa_tptp::{FormulaId, ProblemId, Theory};
use rand::Rng;
use rand::seq::SliceRandom;

use super::settings::Settings;
use crate::attempt::Attempt;
use crate::config::Search;
use crate::error::Error;
use crate::logics::languages;
use crate::question::{Question, with_probabilities};
use crate::trials::Trials;

/// The range of premise counts. Smaller selections are easy for any strategy, and larger ones go mostly to reading.
const COUNTS: std::ops::RangeInclusive<usize> = 16..=128;
/// One task in this many is held out.
const HELD_OUT_STRIDE: usize = 4;

pub(super) struct Task {
    pub problem: ProblemId,
    premises: Ranking,
}

pub(super) struct Tasks {
    pub training: Vec<Task>,
    pub held_out: Vec<Task>,
    /// What a prover must read to take all of them.
    pub languages: Vec<Language>,
    pub limit: Duration,
}

pub(super) fn proof_of<'a>(
    learner: &'a Learner,
    theory: &Theory,
    problem: ProblemId,
) -> Option<&'a [FormulaId]> {
    let goal = theory.goal_formulas(problem).next()?;
    learner.knowledge().proofs().of(goal).first().map(Vec::as_slice)
}

impl Tasks {
    pub fn draw(
        learner: &Learner,
        theory: &Theory,
        problems: &[ProblemId],
        search: &Search,
        settings: &Settings,
        rng: &mut impl Rng,
    ) -> Self {
        let mut problems = problems.to_vec();
        problems.shuffle(rng);
        let mut tasks = Self {
            training: Vec::new(),
            held_out: Vec::new(),
            languages: Vec::new(),
            limit: settings.limit,
        };
        let mut goals = rustc_hash::FxHashSet::default();
        for problem in problems {
            if tasks.len() == settings.tasks {
                break;
            }
            let Some(proof) = proof_of(learner, theory, problem) else { continue };
            let question = Question::of(theory, problem);
            let query = question.query(true);
            // A goal's twin must not be on the other side of the split.
            if !proof.iter().all(|it| query.allowed.contains(it.index()))
                || !goals.insert(query.goal[0])
            {
                continue;
            }
            let (least, most) = (*COUNTS.start() as f32, *COUNTS.end() as f32);
            let count = (least * (most / least).powf(rng.random())) as usize;
            let mut premises = learner.rank(&search.selectors[0].ranker, query, count);
            with_probabilities(&mut premises, &search.selectors[0].ranker);
            let least = premises.last().map_or(1.0, |&(_, probability)| probability);
            let is_missed = |it: &&FormulaId| premises.iter().all(|(premise, _)| premise != *it);
            let missed: Vec<_> = proof.iter().filter(is_missed).map(|&it| (it, least)).collect();
            premises.extend(missed);
            let is_held_out = (tasks.len() + 1).is_multiple_of(HELD_OUT_STRIDE);
            let side = if is_held_out { &mut tasks.held_out } else { &mut tasks.training };
            side.push(Task { problem, premises });
        }
        let drawn = tasks.training.iter().chain(&tasks.held_out).map(|task| task.problem);
        tasks.languages = languages(&Logics::of_all(theory, drawn));
        tasks
    }

    pub fn len(&self) -> usize {
        self.training.len() + self.held_out.len()
    }

    pub fn attempt(&self, task: &Task, strategy: StrategyId) -> Attempt {
        Attempt::new(Problem::new(task.problem, task.premises.clone()), strategy, self.limit)
    }

    /// How many held-out tasks some of the strategies solve.
    pub async fn solved_when_held_out(
        &self,
        trials: &mut Trials<'_>,
        strategies: &[StrategyId],
    ) -> Result<usize, Error> {
        let attempts =
            |&strategy| self.held_out.iter().map(|task| self.attempt(task, strategy)).collect();
        solved_in_turn(trials, strategies.iter().map(attempts)).await
    }
}

/// How many tasks are solved, if each list's attempt on a task is run only when no earlier list has solved it.
pub(super) async fn solved_in_turn(
    trials: &mut Trials<'_>,
    lists: impl IntoIterator<Item = Vec<Attempt>>,
) -> Result<usize, Error> {
    let mut solved = rustc_hash::FxHashSet::default();
    for mut attempts in lists {
        attempts.retain(|attempt| !solved.contains(&attempt.problem.id));
        let problems: Vec<_> = attempts.iter().map(|attempt| attempt.problem.id).collect();
        let results = problems.into_iter().zip(trials.run(attempts).await?);
        solved.extend(results.filter_map(|(problem, trial)| trial.is_proof.then_some(problem)));
    }
    Ok(solved.len())
}
