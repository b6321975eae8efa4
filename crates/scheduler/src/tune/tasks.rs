//! What strategies are measured on: goals, each with a slice that holds a known proof.

use std::time::Duration;

use premisa_learner::Learner;
use premisa_provers::{Language, StrategyId};
use premisa_tptp::{FormulaId, ProblemId, Theory};
use rand::Rng;
use rand::seq::SliceRandom;

use super::Settings;
use crate::config::Search;
use crate::job::Job;
use crate::languages::languages;
use crate::question::Question;
use crate::session::Error;
use crate::trials::Trials;

/// The range of slices. Smaller ones are easy for any strategy, and larger ones are mostly reading.
const COUNTS: std::ops::RangeInclusive<usize> = 16..=128;
/// One task in this many is held out.
const HELD_OUT_STRIDE: usize = 4;

pub(super) struct Task {
    pub problem: ProblemId,
    premises: Vec<FormulaId>,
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
            let ranking = learner.rank(&search.selectors[0].ranker, query, count);
            let mut premises: Vec<_> = ranking.into_iter().map(|(premise, _)| premise).collect();
            let missed: Vec<_> =
                proof.iter().filter(|it| !premises.contains(it)).copied().collect();
            premises.extend(missed);
            let is_held_out = (tasks.len() + 1).is_multiple_of(HELD_OUT_STRIDE);
            let side = if is_held_out { &mut tasks.held_out } else { &mut tasks.training };
            side.push(Task { problem, premises });
        }
        let drawn = tasks.training.iter().chain(&tasks.held_out).map(|task| task.problem);
        tasks.languages = languages(&premisa_proof::Logics::of_all(theory, drawn));
        tasks
    }

    pub fn len(&self) -> usize {
        self.training.len() + self.held_out.len()
    }

    pub fn job(&self, task: &Task, tool: StrategyId) -> Job {
        Job::new(task.problem, task.premises.clone(), tool, self.limit)
    }

    /// How many held-out tasks some of the tools solve.
    pub async fn solved_when_held_out(
        &self,
        trials: &mut Trials<'_>,
        tools: &[StrategyId],
    ) -> Result<usize, Error> {
        let jobs = |&tool| self.held_out.iter().map(|task| self.job(task, tool)).collect();
        super::cover::solved_in_turn(trials, tools.iter().map(jobs)).await
    }
}
