//! BliStr: strategies evolve on the tasks where they are best.
//!
//! Each task belongs to the strategy that solves it fastest. A strategy that owns enough hard tasks is versatile,
//! and the versatile one whose tasks have been tuned on least is improved next, by local search. Every third step
//! races random newcomers instead, which keeps the pool diverse. Candidates are compared by successive halving, on
//! new proofs for their time: a proof is worth less for each strategy of the pool that has it too.

use std::time::Duration;

use premisa_provers::{BackendId, Point, Portfolio, Space, StrategyId};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use super::cover::greedy_cover;
use super::tasks::Tasks;
use crate::error::Error;
use crate::trials::{Trial, Trials};

/// How many hard tasks a strategy must own to be improved.
const VERSATILITY: usize = 3;
/// A task is easy if this share of the pool solves it. Easy tasks tell nothing, and are no longer run.
const EASY_SHARE: f32 = 0.7;
/// No task is taken for easy before the pool has this many strategies.
const SMALL_POOL: usize = 5;
/// The number of candidates in each round of a race, and of the tasks that they have all run by its end.
const ROUNDS: [(usize, usize); 4] = [(14, 10), (7, 22), (4, 40), (2, 70)];

/// A strategy of the pool, with its time on each training task that it solves.
struct Member {
    strategy: StrategyId,
    times: Vec<Option<Duration>>,
}

pub(super) struct Evolution<'a> {
    tasks: &'a Tasks,
    /// For each prover.
    spaces: Vec<Option<&'static Space>>,
    rng: SmallRng,
    pool: Vec<Member>,
    is_easy: Vec<bool>,
    /// How much each task has been tuned on.
    attention: Vec<f32>,
    steps: usize,
}

impl<'a> Evolution<'a> {
    pub fn new(tasks: &'a Tasks, spaces: Vec<Option<&'static Space>>, rng: SmallRng) -> Self {
        let count = tasks.training.len();
        Self {
            tasks,
            spaces,
            rng,
            pool: Vec::new(),
            is_easy: vec![false; count],
            attention: vec![0.0; count],
            steps: 0,
        }
    }

    pub fn pool_size(&self) -> usize {
        self.pool.len()
    }

    /// Roughly the most attempts that a step makes: two races, and a run on all hard tasks.
    pub fn attempts_per_step(&self) -> usize {
        let (hard, mut done) = (self.hard_tasks().count(), 0);
        let leg = |(size, end): (usize, usize)| {
            size * (end.min(hard) - std::mem::replace(&mut done, end.min(hard)))
        };
        2 * ROUNDS.into_iter().map(leg).sum::<usize>() + hard
    }

    pub fn hard_share(&self) -> f32 {
        self.hard_tasks().count() as f32 / self.is_easy.len() as f32
    }

    fn hard_tasks(&self) -> impl Iterator<Item = usize> {
        (0..self.is_easy.len()).filter(|&task| !self.is_easy[task])
    }

    fn solvers(&self, task: usize) -> impl Iterator<Item = &Member> {
        self.pool.iter().filter(move |member| member.times[task].is_some())
    }

    async fn run(
        &self,
        trials: &mut Trials<'_>,
        strategies: &[StrategyId],
        tasks: &[usize],
    ) -> Result<Vec<Trial>, Error> {
        let attempts = |&strategy| {
            tasks.iter().map(move |&task| self.tasks.attempt(&self.tasks.training[task], strategy))
        };
        trials.run(strategies.iter().flat_map(attempts).collect()).await
    }

    /// Runs a strategy on all hard tasks, and adds it to the pool unless its prover failed on any.
    pub async fn admit(
        &mut self,
        trials: &mut Trials<'_>,
        strategy: StrategyId,
    ) -> Result<(), Error> {
        let hard: Vec<_> = self.hard_tasks().collect();
        let results = self.run(trials, &[strategy], &hard).await?;
        if results.iter().any(|it| it.is_fault)
            || self.pool.iter().any(|it| it.strategy == strategy)
        {
            return Ok(());
        }
        let mut times = vec![None; self.is_easy.len()];
        for (&task, trial) in hard.iter().zip(&results) {
            times[task] = trial.is_proof.then_some(trial.cpu);
        }
        let is_new = |&&task: &&usize| times[task].is_some() && self.solvers(task).next().is_none();
        tracing::info!(
            "{}: solves {} of {} hard tasks, {} of them first",
            trials.portfolio().name(strategy),
            times.iter().flatten().count(),
            hard.len(),
            hard.iter().filter(is_new).count(),
        );
        self.pool.push(Member { strategy, times });
        for task in hard.into_iter().filter(|_| self.pool.len() >= SMALL_POOL) {
            self.is_easy[task] =
                self.solvers(task).count() as f32 >= EASY_SHARE * self.pool.len() as f32;
        }
        Ok(())
    }

    /// Makes one new strategy. Returns whether there is anything left to improve.
    pub async fn step(&mut self, trials: &mut Trials<'_>) -> Result<bool, Error> {
        let reads = |prover: BackendId, portfolio: &Portfolio| {
            self.tasks.languages.iter().all(|&language| portfolio.backend(prover).reads(language))
        };
        let portfolio = trials.portfolio();
        let tunable: Vec<_> = (0..self.spaces.len())
            .map(BackendId::new)
            .filter(|&it| self.spaces[it.index()].is_some() && reads(it, portfolio))
            .collect();
        if tunable.is_empty() || self.hard_tasks().next().is_none() {
            return Ok(false);
        }
        self.steps += 1;
        let explores = self.steps.is_multiple_of(3) || self.pool.len() < SMALL_POOL;
        let parent = if explores { None } else { self.next_parent(portfolio) };
        let winner = match parent {
            Some((parent, own)) => {
                own.iter().for_each(|&task| self.attention[task] += 1.0 / own.len() as f32);
                let prover = portfolio.backend_id(parent);
                let mut best = parent;
                for _ in 0..2 {
                    let candidates = self.candidates(trials.portfolio(), prover, Some(best));
                    best = self.race(trials, candidates, Some(parent), &own).await?;
                }
                best
            }
            None => {
                let candidates =
                    self.candidates(portfolio, tunable[self.steps % tunable.len()], None);
                self.race(trials, candidates, None, &[]).await?
            }
        };
        self.admit(trials, winner).await?;
        Ok(true)
    }

    /// The versatile strategy whose tasks have had least attention, with those tasks.
    fn next_parent(&self, portfolio: &Portfolio) -> Option<(StrategyId, Vec<usize>)> {
        let owner =
            |task: usize| self.solvers(task).min_by_key(|it| it.times[task]).map(|it| it.strategy);
        let tunable = self.pool.iter().filter(|it| portfolio.strategy(it.strategy).point.is_some());
        let owned = |member: &Member| {
            let own: Vec<_> =
                self.hard_tasks().filter(|&it| owner(it) == Some(member.strategy)).collect();
            (member.strategy, own)
        };
        let attention = |own: &[usize]| {
            (own.iter().map(|&task| self.attention[task]).sum::<f32>() + 0.5) / own.len() as f32
        };
        let versatile = tunable.map(owned).filter(|(_, own)| own.len() >= VERSATILITY);
        versatile.min_by(|left, right| attention(&left.1).total_cmp(&attention(&right.1)))
    }

    /// A parent and its neighbours in the space, or else random strategies.
    fn candidates(
        &mut self,
        portfolio: &mut Portfolio,
        prover: BackendId,
        parent: Option<StrategyId>,
    ) -> Vec<StrategyId> {
        let space = self.spaces[prover.index()].expect("only provers with a space are tuned");
        let origin: Option<Point> =
            parent.and_then(|strategy| portfolio.strategy(strategy).point.clone());
        let mut candidates = Vec::from_iter(parent);
        for _ in candidates.len()..ROUNDS[0].0 {
            let point = match &origin {
                Some(origin) => (0..self.rng.random_range(1..=4))
                    .fold(origin.clone(), |point, _| space.mutate(&point, &mut self.rng)),
                None => space.random(&mut self.rng),
            };
            candidates.push(portfolio.add(prover, space.strategy(&point)));
        }
        candidates
    }

    /// The best of some candidates to replace `parent`, on its `own` tasks and others that few strategies solve.
    async fn race(
        &mut self,
        trials: &mut Trials<'_>,
        candidates: Vec<StrategyId>,
        parent: Option<StrategyId>,
        own: &[usize],
    ) -> Result<StrategyId, Error> {
        let rivals =
            |task| self.solvers(task).filter(|it| Some(it.strategy) != parent).count() as f32;
        let worth: Vec<_> =
            (0..self.is_easy.len()).map(|task| 1.0 / (1.0 + rivals(task))).collect();
        // Most tasks that no strategy solves are out of reach, and would only cost time.
        let appeal = |task: usize| match self.solvers(task).next() {
            None => 0.15,
            Some(_) if own.contains(&task) => 1.0,
            Some(_) => worth[task].sqrt(),
        };
        let mut course: Vec<_> = self.hard_tasks().map(|task| (task, appeal(task))).collect();
        course.shuffle(&mut self.rng);
        course
            .sort_by_cached_key(|&(_, appeal)| (-self.rng.random::<f32>().ln() / appeal).to_bits());
        let course: Vec<_> = course.into_iter().map(|(task, _)| task).collect();

        let mut field: Vec<_> = candidates.into_iter().map(|strategy| (strategy, 0.0)).collect();
        let mut done = 0;
        for (size, end) in ROUNDS {
            field.truncate(size);
            let leg = &course[done..end.min(course.len())];
            let strategies: Vec<_> = field.iter().map(|&(strategy, _)| strategy).collect();
            let results = self.run(trials, &strategies, leg).await?;
            for ((_, score), results) in field.iter_mut().zip(results.chunks(leg.len().max(1))) {
                for (&task, trial) in leg.iter().zip(results) {
                    *score += match trial {
                        Trial { is_fault: true, .. } => f32::NEG_INFINITY,
                        Trial { is_proof: true, cpu, .. } => worth[task].sqrt() * self.speed(*cpu),
                        _ => 0.0,
                    };
                }
            }
            field.sort_by(|left, right| right.1.total_cmp(&left.1));
            done += leg.len();
        }
        Ok(field[0].0)
    }

    /// From 1 for an instant proof to a third for one at the limit.
    fn speed(&self, cpu: Duration) -> f32 {
        1.0 / (1.0 + 2.0 * cpu.div_duration_f32(self.tasks.limit))
    }

    /// Up to `count` strategies of each prover, which between them solve most, soonest.
    pub fn choose(&self, portfolio: &Portfolio, count: usize) -> Vec<StrategyId> {
        let of_prover = |prover| {
            let strategies = self.pool.iter().map(|member| member.strategy);
            let strategies: Vec<_> =
                strategies.filter(|&strategy| portfolio.backend_id(strategy) == prover).collect();
            self.choose_among(&strategies, count)
        };
        (0..self.spaces.len()).map(BackendId::new).flat_map(of_prover).collect()
    }

    /// Up to `count` of these strategies, by greedy cover. A task that is covered keeps a little worth, since a
    /// second way to solve it suggests proofs of like tasks.
    pub fn choose_among(&self, strategies: &[StrategyId], count: usize) -> Vec<StrategyId> {
        let members: Vec<_> =
            self.pool.iter().filter(|it| strategies.contains(&it.strategy)).collect();
        let gains = |member: &&Member| {
            let solved =
                self.hard_tasks().filter_map(|task| Some((task, self.speed(member.times[task]?))));
            solved.collect()
        };
        let rows: Vec<_> = members.iter().map(gains).collect();
        let mut picks = greedy_cover(&rows, self.is_easy.len(), count, 0.3);
        // If every task is easy, any strategy will do.
        picks.extend((picks.is_empty() && !members.is_empty()).then_some(0));
        picks.into_iter().map(|pick| members[pick].strategy).collect()
    }
}
