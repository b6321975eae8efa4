//! Premise selection: keeps each active problem's ranking fresh enough, and makes the problem for an arm from it.

mod ranked;

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use premisa_learner::{Adaptation, Countermodel, Learner, RankerName, Ranking};
use premisa_proof::Problem;
use premisa_provers::thread_cpu;
use premisa_store::Fingerprint;
use premisa_tptp::{FormulaId, ProblemId, Theory};
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::ranked::Ranked;
use crate::config::{Config, Search, Selector};
use crate::external::{ExternalRankers, RankerError};
use crate::policy::{Arm, RankingStatistics};
use crate::question::{Question, with_probabilities};
use crate::transforms::{Request, Transforms};

/// How much of a main ranking is kept. A longer one is made only for an attempt that needs it.
const KEPT: usize = 256;
/// Fewer rankings than this are not worth waking other threads for.
const PARALLEL_FROM: usize = 8;
/// Roughly what one retraining costs, and the part of the learning share that retraining may take.
const RETRAINING_CPU: Duration = Duration::from_secs(3);
const RETRAINING_PART: f64 = 0.25;
/// What a ranking is charged if time is counted work: a fixed part, and a part for each formula of the theory.
const RANKING_COST: [Duration; 2] = [Duration::from_micros(600), Duration::from_nanos(25)];

/// The learner, with the rankings of the open problems.
pub(crate) struct Selection {
    pub learner: Learner,
    pub external: ExternalRankers,
    /// Whether time is counted work, so that each job is charged a fixed cost.
    pub is_counted: bool,
    /// The selectors' names.
    pub names: Vec<Arc<str>>,
    search: Search,
    transforms: Transforms,
    rng: SmallRng,
    ranked: FxHashMap<ProblemId, Ranked>,
    /// How many training examples the learner has gained or lost.
    examples: usize,
    /// The CPU time spent on learning and ranking.
    spent: Duration,
    /// The thread that adapts the default ranker to this run's proofs. It tells its CPU time.
    retraining: Option<JoinHandle<(Adaptation, Duration)>>,
    retraining_cpu: Duration,
}

impl Selection {
    pub fn new(config: &Config, seed: u64) -> Self {
        Self {
            learner: Learner::new(config.learner.clone(), seed),
            external: ExternalRankers::default(),
            is_counted: false,
            names: config.search.selectors.iter().map(|it| it.name().into()).collect(),
            search: config.search.clone(),
            transforms: Transforms::default(),
            rng: SmallRng::seed_from_u64(seed),
            ranked: FxHashMap::default(),
            examples: 0,
            spent: Duration::ZERO,
            retraining: None,
            retraining_cpu: Duration::ZERO,
        }
    }

    pub fn learn(&mut self, goal: FormulaId, premises: &[FormulaId]) {
        if self.learner.learn(goal, premises) {
            self.examples += 1;
            self.external.learn(goal, premises);
        }
    }

    pub fn forget(&mut self, goal: FormulaId) {
        if self.learner.forget(goal) {
            self.examples += 1;
            self.external.forget(Some(goal));
        }
    }

    /// Takes the answers of live rankers. Returns the open problems that have one, and lack no other.
    pub fn poll_external(&mut self, theory: &Theory) -> Result<Vec<ProblemId>, RankerError> {
        let counts = self.search.premise_counts.iter().copied();
        let top =
            counts.chain(self.search.members().iter().map(|it| it.count)).fold(KEPT, usize::max);
        let mut problems = self.external.poll(theory, top)?;
        problems.retain(|problem| {
            let ranked = self.ranked.get_mut(problem).map(|it| it.has_answer = true);
            ranked.is_some() && self.external.has_ranked(*problem)
        });
        Ok(problems)
    }

    /// The part of the run's time that the workers' clock does not show: that of live rankers or, if time is counted
    /// work, that of all ranking.
    pub fn unseen_time(&self) -> Duration {
        if self.is_counted { self.spent } else { self.external.cpu() }
    }

    /// What to charge for a ranking that took this CPU time.
    fn ranking_cost(&self, cpu: Duration) -> Duration {
        let ([fixed, per_formula], formulas) =
            (RANKING_COST, self.learner.knowledge().formula_count());
        if self.is_counted { fixed + per_formula * formulas as u32 } else { cpu }
    }

    /// Follows a formula that has ceased to be a premise, or is one again: all rankings are due, and none has it.
    pub fn reconsider_premise(&mut self, formula: FormulaId) {
        self.ranked.values_mut().for_each(|ranked| ranked.outdate(formula));
    }

    pub fn main_ranker(&self) -> &RankerName {
        &self.search.selectors[0].ranker
    }

    pub fn learn_countermodel(&mut self, theory: &Theory, model: &Countermodel) {
        let start = thread_cpu();
        self.examples += usize::from(self.learner.learn_countermodel(theory, model));
        self.spent += thread_cpu() - start;
    }

    /// Takes in a finished retraining, or starts one beside the provers if it is due and the run can afford it.
    pub fn retrain(&mut self, run: Duration, cpu_left: Option<Duration>) {
        if let Some(thread) = self.retraining.take_if(|it| self.is_counted || it.is_finished()) {
            let (update, cpu) = thread.join().expect("retraining does not panic");
            let cpu = if self.is_counted { RETRAINING_CPU } else { cpu };
            self.learner.apply(update);
            self.retraining_cpu += cpu;
            self.spent += cpu;
        }
        let allowance = run.mul_f64(self.search.learning_share * RETRAINING_PART);
        if self.retraining.is_none()
            && self.search.selectors[0].ranker == RankerName::default()
            && self.retraining_cpu + RETRAINING_CPU <= allowance
            && cpu_left.is_none_or(|left| left > run / 2)
            && let Some(job) = self.learner.retraining()
        {
            self.retraining = Some(std::thread::spawn(|| (job.run(), thread_cpu())));
        }
    }

    pub fn open(
        &mut self,
        problem: ProblemId,
        hints: Vec<FormulaId>,
        tried_before: Vec<Fingerprint>,
    ) {
        self.ranked.insert(problem, Ranked::new(hints, tried_before));
    }

    pub fn close(&mut self, problem: ProblemId) {
        self.ranked.remove(&problem);
        self.external.close(problem);
    }

    /// The best premises of an open problem, if it has been ranked.
    pub fn best(&self, problem: ProblemId) -> impl Iterator<Item = FormulaId> {
        let ranking = self.ranked.get(&problem).into_iter().flat_map(|ranked| &ranked.ranking);
        ranking.map(|&(formula, _)| formula)
    }

    /// The best premises that this run has tried on an open problem.
    pub fn tried(&self, theory: &Theory, problem: ProblemId) -> Vec<Fingerprint> {
        self.ranked[&problem].tried(theory)
    }

    /// Whether learning has taken less than `part` of its share of the run's CPU time.
    pub fn is_within_share(&self, part: f64, run: Duration) -> bool {
        self.spent + self.external.cpu() <= run.mul_f64(self.search.learning_share * part)
    }

    /// Whether a problem has no ranking, or `may_rank_again` and enough has been learned since. With a live ranker, it is
    /// never due before the first answer, and always after a new one.
    pub fn is_due(&self, problem: ProblemId, may_rank_again: bool) -> bool {
        let Ranked { statistics, examples, has_answer, is_outdated, .. } = &self.ranked[&problem];
        let is_stale = self.examples as f64 > *examples as f64 * (1.0 + self.search.relearn_growth);
        self.external.has_ranked(problem)
            && (*has_answer || *is_outdated || statistics.is_none() || may_rank_again && is_stale)
    }

    /// The statistics of a problem that has been ranked.
    pub fn statistics(&self, problem: ProblemId) -> &Arc<RankingStatistics> {
        self.ranked[&problem].statistics.as_ref().expect("the problem has been ranked")
    }

    /// Ranks these open problems afresh.
    pub fn refresh(&mut self, theory: &Theory, problems: &[ProblemId]) {
        let (rankers, ranked, ranker) =
            ((&self.learner, &self.external), &self.ranked, &self.search.selectors[0].ranker);
        let rank = |problem: &ProblemId| {
            let (start, question) = (thread_cpu(), Question::of(theory, *problem));
            let ranking = question.rank(rankers, ranker, &ranked[problem].hints, KEPT);
            (ranking, question.size(), thread_cpu() - start)
        };
        let rankings: Vec<_> = if problems.len() < PARALLEL_FROM {
            problems.iter().map(rank).collect()
        } else {
            problems.par_iter().map(rank).collect()
        };
        for (problem, (ranking, size, cpu)) in problems.iter().zip(rankings) {
            self.spent += self.ranking_cost(cpu);
            let ranked = self.ranked.get_mut(problem).expect("the problem is open");
            if !std::mem::take(&mut ranked.has_answer) {
                self.external.ask(*problem);
            }
            ranked.replace(theory, *problem, ranking, size, &self.search);
            ranked.examples = self.examples;
        }
    }

    /// The problem for an arm, and the seed for its backend.
    pub fn problem(
        &mut self,
        theory: &Theory,
        goal: ProblemId,
        arm: Arm,
        writes_tstp: bool,
    ) -> (Problem, u32) {
        if arm.count >= self.statistics(goal).size || theory.goals(goal).is_empty() {
            return self.whole_problem(
                theory,
                goal,
                self.search.selectors[arm.selector].noise > 0.0,
            );
        }
        let mut problem = Problem::new(goal, self.select(theory, goal, arm));
        let request = Request {
            theory,
            knowledge: self.learner.knowledge(),
            selector: &self.search.selectors[arm.selector],
            ranking: &|| self.ranked[&goal].ranking.iter().map(|&(formula, _)| formula).collect(),
            writes_tstp,
        };
        self.transforms.apply(&mut problem, &request);
        (problem, 0)
    }

    /// No selector can vary the premises of the whole problem, but noise can vary their order.
    fn whole_problem(
        &mut self,
        theory: &Theory,
        goal: ProblemId,
        is_shuffled: bool,
    ) -> (Problem, u32) {
        let mut ranking = self.ranked[&goal].ranking.clone();
        with_probabilities(&mut ranking, self.main_ranker());
        let least = ranking.last().map_or(1.0, |&(_, probability)| probability / 2.0);
        let (known, is_ranked) = (FxHashMap::from_iter(ranking), !theory.goals(goal).is_empty());
        let probability =
            |formula| if is_ranked { *known.get(&formula).unwrap_or(&least) } else { 1.0 };
        let allowed = theory.allowed(goal);
        let mut problem = Problem::new(
            goal,
            allowed.ones().map(FormulaId::from_index).map(|it| (it, probability(it))),
        );
        if !is_shuffled {
            return (problem, 0);
        }
        problem.premises.shuffle(&mut self.rng);
        (problem, self.rng.random_range(1..1 << 30))
    }

    /// An arm's premises, best first, with their probabilities.
    fn select(&mut self, theory: &Theory, goal: ProblemId, arm: Arm) -> Ranking {
        let size = self.statistics(goal).size;
        let ranked = self.ranked.get_mut(&goal).expect("the problem is open");
        let Selector { ranker, noise, .. } = &self.search.selectors[arm.selector];
        let depth =
            if *noise > 0.0 { (4 * arm.count).min(KEPT.max(2 * arm.count)) } else { arm.count };
        let mut ranking: Ranking;
        let is_main = *ranker == self.search.selectors[0].ranker;
        if is_main && depth <= KEPT {
            ranking = ranked.ranking.iter().take(depth).copied().collect();
            ranked.note_attempt(size, &self.search);
        } else if is_main && ranked.long.len() >= depth.min(size) && !ranked.is_outdated {
            ranking = ranked.long.iter().take(depth).copied().collect();
        } else {
            let start = thread_cpu();
            let rankers = (&self.learner, &self.external);
            ranking = Question::of(theory, goal).rank(rankers, ranker, &ranked.hints, depth);
            if is_main {
                ranked.long.clone_from(&ranking);
            }
            self.spent += self.ranking_cost(thread_cpu() - start);
        }
        with_probabilities(&mut ranking, ranker);
        if *noise > 0.0 {
            let shifted = |(rank, &(formula, _)): (u16, &(FormulaId, f32))| {
                let shift = noise * self.rng.sample::<f32, _>(StandardNormal);
                ((f32::from(rank) * shift.exp()).to_bits(), formula)
            };
            let mut order: Vec<_> = (3..=u16::MAX).zip(&ranking).map(shifted).collect();
            order.sort_unstable();
            // Each rank keeps its probability, so that the noise also reaches a backend that goes by those.
            ranking.truncate(arm.count);
            ranking.iter_mut().zip(order).for_each(|(premise, (_, formula))| premise.0 = formula);
        }
        ranking
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranked(text: &str, tried_before: Vec<Fingerprint>) -> (Selection, Theory, ProblemId) {
        let mut theory = Theory::new();
        let problem = theory.load_query("night".as_ref(), text.as_bytes()).unwrap();
        let mut selection = Selection::new(&Config::default(), 0);
        selection.learner.sync(&theory);
        selection.open(problem, Vec::new(), tried_before);
        selection.refresh(&theory, &[problem]);
        (selection, theory, problem)
    }

    /// Ranks the goal after these axioms and makes one attempt. Returns the novelty, and what was tried.
    fn night(axioms: &str, tried_before: Vec<Fingerprint>) -> (f32, Vec<Fingerprint>) {
        let others: String =
            (0..90).map(|it| format!("fof(a{it}, axiom, p{it}(c{it})).")).collect();
        let text = format!("{others}{axioms} fof(goal, conjecture, man(plato) => mortal(plato)).");
        let (mut selection, theory, problem) = ranked(&text, tried_before);
        let novelty = selection.statistics(problem).novelty;
        selection.select(
            &theory,
            problem,
            Arm { selector: 0, count: 8, strategy: Default::default(), limit: Duration::MAX },
        );
        (novelty, selection.tried(&theory, problem))
    }

    #[test]
    fn the_statistics_tell_where_an_outsize_premise_stands() {
        let parts: Vec<_> = (0..20_000).map(|it| format!("p{it}")).collect();
        let text = format!("fof(a, axiom, {}). fof(goal, conjecture, p7).", parts.join(" & "));
        let (selection, _, problem) = ranked(&text, Vec::new());
        assert_eq!(selection.statistics(problem).outsize, [(1, 20_001)]);
    }

    #[test]
    fn only_a_new_premise_that_bears_on_a_goal_is_news_to_the_next_run() {
        let (novelty, tried) = night("", Vec::new());
        assert_eq!((novelty, tried.len()), (0.0, ranked::REMEMBERED));
        assert_eq!(night("", tried.clone()).0, 0.0);
        assert!(night("fof(fish, axiom, ![X]: (fish(X) => swims(X))).", tried.clone()).0 < 0.1);
        assert!(night("fof(men, axiom, ![X]: (man(X) => mortal(X))).", tried).0 > 0.3);
    }
}
