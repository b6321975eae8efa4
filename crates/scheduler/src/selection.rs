//! Keeps each open problem's ranking fresh enough, and cuts slices from it.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use fixedbitset::FixedBitSet;
use premisa_learner::{Learner, Model, Query, RankerName, Ranking, Update};
use premisa_provers::thread_cpu;
use premisa_tptp::{Corpus, FormulaId, ProblemId, Role};
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::config::{Config, Search};
use crate::ledger::Mark;
use crate::policy::{Arm, Outlook, WHOLE};

/// How much of a main ranking is kept. Larger slices are rare, and rank afresh.
const KEPT: usize = 256;
/// With more hypotheses than this, a problem does not mean them to be special.
const MOST_HYPOTHESES: usize = 32;
/// The chance that a proof uses a hinted premise.
const HINT_CHANCE: f32 = 0.7;
/// A later run remembers the premises that were tried among the best so many, and looks for others in half as many.
const REMEMBERED: usize = 64;
/// Fewer rankings than this are not worth waking other threads for.
const PARALLEL_FROM: usize = 8;
/// Roughly what one retraining costs, and the part of the learning share that retraining may take.
const RETRAINING_CPU: Duration = Duration::from_secs(3);
const RETRAINING_PART: f64 = 0.25;

/// A problem's goal and the premises to rank for it.
pub struct Question {
    goal: Vec<FormulaId>,
    hypotheses: Vec<FormulaId>,
    allowed: FixedBitSet,
}

impl Question {
    /// The question that a problem asks of the learner. A problem file's hypotheses count as part of the goal.
    pub fn of(corpus: &Corpus, problem: ProblemId) -> Self {
        let mut hypotheses = Vec::new();
        if !corpus.is_in_library(problem) {
            let units = corpus.premises(problem).map(|unit| corpus.unit(unit));
            hypotheses.extend(units.filter(|it| it.role == Role::Hypothesis).map(|it| it.formula));
        }
        if hypotheses.len() > MOST_HYPOTHESES {
            hypotheses.clear();
        }
        let goals = corpus.goal_formulas(problem);
        let goal = goals.chain(hypotheses.iter().copied()).collect();
        Self { goal, hypotheses, allowed: corpus.allowed(problem) }
    }

    /// The query for it.
    pub fn query(&self, hide_own_proof: bool) -> Query<'_> {
        Query { goal: &self.goal, allowed: &self.allowed, hide_own_proof }
    }

    /// A ranking that starts with the hypotheses and the allowed hints.
    fn rank(
        &self,
        learner: &Learner,
        ranker: &RankerName,
        hints: &[FormulaId],
        top: usize,
    ) -> Ranking {
        let ranking = learner.rank(ranker, self.query(false), top);
        if hints.is_empty() && self.hypotheses.is_empty() {
            return ranking;
        }
        let front = self.hypotheses.iter().chain(hints).map(|&formula| (formula, HINT_CHANCE));
        let mut unseen = self.allowed.clone();
        let mut is_new = |&(formula, _): &(FormulaId, f32)| {
            let is_new = unseen.contains(formula.index());
            if is_new {
                unseen.remove(formula.index());
            }
            is_new
        };
        front.chain(ranking).filter(&mut is_new).take(top).collect()
    }
}

#[derive(Default)]
struct Ranked {
    hints: Vec<FormulaId>,
    ranking: Ranking,
    /// For each ranked premise, its best place in any ranking that an attempt was cut from.
    tried_at: Vec<u16>,
    /// The best premises that earlier runs tried.
    tried_before: Vec<Mark>,
    outlook: Option<Arc<Outlook>>,
    /// The number of lessons when it was ranked.
    lessons: usize,
}

/// The learner, with the rankings of the open problems.
pub(crate) struct Selection {
    pub learner: Learner,
    /// The selectors' names.
    pub names: Vec<Arc<str>>,
    search: Search,
    rng: SmallRng,
    ranked: FxHashMap<ProblemId, Ranked>,
    /// How often the learner has changed.
    lessons: usize,
    /// The CPU time spent on learning and ranking.
    spent: Duration,
    /// The thread that adapts the default ranker to this run's proofs. It tells its CPU time.
    retraining: Option<JoinHandle<(Update, Duration)>>,
    retraining_cpu: Duration,
}

impl Selection {
    pub fn new(config: &Config, seed: u64) -> Self {
        Self {
            learner: Learner::new(config.learner.clone(), seed),
            names: config.search.selectors.iter().map(|it| it.name().into()).collect(),
            search: config.search.clone(),
            rng: SmallRng::seed_from_u64(seed),
            ranked: FxHashMap::default(),
            lessons: 0,
            spent: Duration::ZERO,
            retraining: None,
            retraining_cpu: Duration::ZERO,
        }
    }

    pub fn learn(&mut self, goal: FormulaId, premises: &[FormulaId]) {
        self.lessons += usize::from(self.learner.learn(goal, premises));
    }

    pub fn learn_model(&mut self, corpus: &Corpus, model: &Model) {
        let start = thread_cpu();
        self.lessons += usize::from(self.learner.learn_model(corpus, model));
        self.spent += thread_cpu() - start;
    }

    /// Takes in a finished retraining, or starts one beside the provers if it is due and the run can afford it.
    pub fn retrain(&mut self, run: Duration, cpu_left: Option<Duration>) {
        if let Some(thread) = self.retraining.take_if(|thread| thread.is_finished()) {
            let (update, cpu) = thread.join().expect("retraining does not panic");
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

    pub fn open(&mut self, problem: ProblemId, hints: Vec<FormulaId>, tried_before: Vec<Mark>) {
        self.ranked.insert(problem, Ranked { hints, tried_before, ..Ranked::default() });
    }

    pub fn close(&mut self, problem: ProblemId) {
        self.ranked.remove(&problem);
    }

    /// The best premises of an open problem, if it has been ranked.
    pub fn best(&self, problem: ProblemId) -> impl Iterator<Item = FormulaId> {
        let ranking = self.ranked.get(&problem).into_iter().flat_map(|ranked| &ranked.ranking);
        ranking.map(|&(formula, _)| formula)
    }

    /// The best premises that this run has tried on an open problem.
    pub fn tried(&self, corpus: &Corpus, problem: ProblemId) -> Vec<Mark> {
        let places = self.best(problem).zip(&self.ranked[&problem].tried_at);
        let tried = places.filter(|&(_, &place)| usize::from(place) < REMEMBERED);
        tried.map(|(formula, _)| Mark::of(corpus, formula)).collect()
    }

    /// Whether learning has taken less than `part` of its share of the run's CPU time.
    pub fn is_within(&self, part: f64, run: Duration) -> bool {
        self.spent <= run.mul_f64(self.search.learning_share * part)
    }

    pub fn is_ranked(&self, problem: ProblemId) -> bool {
        self.ranked[&problem].outlook.is_some()
    }

    /// Whether enough has been learned since the problem was ranked.
    pub fn is_stale(&self, problem: ProblemId) -> bool {
        let then = self.ranked[&problem].lessons;
        self.lessons as f64 > then as f64 * (1.0 + self.search.relearn_growth)
    }

    /// The outlook of a problem that has been ranked.
    pub fn outlook(&self, problem: ProblemId) -> Arc<Outlook> {
        self.ranked[&problem].outlook.clone().expect("the problem has been ranked")
    }

    /// Ranks these open problems afresh.
    pub fn refresh(&mut self, corpus: &Corpus, problems: &[ProblemId]) {
        let (learner, ranked, ranker) =
            (&self.learner, &self.ranked, &self.search.selectors[0].ranker);
        let rank = |problem: &ProblemId| {
            let (start, question) = (thread_cpu(), Question::of(corpus, *problem));
            let ranking = question.rank(learner, ranker, &ranked[problem].hints, KEPT);
            (ranking, question.allowed.count_ones(..), thread_cpu() - start)
        };
        let rankings: Vec<_> = if problems.len() < PARALLEL_FROM {
            problems.iter().map(rank).collect()
        } else {
            problems.par_iter().map(rank).collect()
        };
        for (problem, (ranking, size, cpu)) in problems.iter().zip(rankings) {
            let ranked = self.ranked.get_mut(problem).expect("the problem is open");
            let earlier = ranked.ranking.iter().map(|&(formula, _)| formula);
            let places: FxHashMap<_, _> = earlier.zip(ranked.tried_at.iter().copied()).collect();
            let place =
                |(formula, _): &(FormulaId, f32)| places.get(formula).map_or(u16::MAX, |&it| it);
            ranked.tried_at =
                if places.is_empty() { Vec::new() } else { ranking.iter().map(place).collect() };
            (ranked.ranking, ranked.lessons) = (ranking, self.lessons);
            let novelty = ranked.take_novelty(corpus, &self.search);
            ranked.outlook =
                Some(Arc::new(Outlook { novelty, ..ranked.survey(size, &self.search) }));
            self.spent += cpu;
        }
    }

    /// The premises for an arm, and the seed for its prover.
    pub fn slice(
        &mut self,
        corpus: &Corpus,
        problem: ProblemId,
        arm: Arm,
    ) -> (Vec<FormulaId>, u32) {
        let size = self.outlook(problem).size;
        let ranked = self.ranked.get_mut(&problem).expect("the problem is open");
        let selector = &self.search.selectors[arm.selector];
        if arm.count >= size || corpus.goals(problem).is_empty() {
            let mut all: Vec<_> =
                corpus.allowed(problem).ones().map(FormulaId::from_index).collect();
            // No selector can vary the whole problem's premises, but noise can vary their order.
            let seed = if selector.noise > 0.0 { self.rng.random_range(1..1 << 30) } else { 0 };
            if seed != 0 {
                all.shuffle(&mut self.rng);
            }
            return (all, seed);
        }
        let depth = if selector.noise > 0.0 {
            (4 * arm.count).min(KEPT.max(2 * arm.count))
        } else {
            arm.count
        };
        let mut premises: Vec<_>;
        if selector.ranker == self.search.selectors[0].ranker && depth <= KEPT {
            premises = ranked.ranking.iter().take(depth).map(|&(formula, _)| formula).collect();
            ranked.note_attempt(size, &self.search);
        } else {
            let start = thread_cpu();
            let ranking = Question::of(corpus, problem).rank(
                &self.learner,
                &selector.ranker,
                &ranked.hints,
                depth,
            );
            premises = ranking.into_iter().map(|(formula, _)| formula).collect();
            self.spent += thread_cpu() - start;
        }
        if selector.noise > 0.0 {
            let mut place = 2.0_f32;
            premises.sort_by_cached_key(|_| {
                place += 1.0;
                let shift = selector.noise * self.rng.sample::<f32, _>(StandardNormal);
                (place * shift.exp()).to_bits()
            });
            premises.truncate(arm.count);
        }
        (premises, 0)
    }
}

impl Ranked {
    fn note_attempt(&mut self, size: usize, search: &Search) {
        self.tried_at.resize(self.ranking.len(), u16::MAX);
        (0..).zip(&mut self.tried_at).for_each(|(place, best)| *best = place.min(*best));
        if self.outlook.as_ref().is_some_and(|outlook| outlook.fresh.iter().any(|&it| it > 0.0)) {
            self.outlook = Some(Arc::new(self.survey(size, search)));
        }
    }

    /// The chance of each ranked premise, or 0 if the ranker gives none.
    fn chances(&self, search: &Search) -> impl Iterator<Item = f32> + Clone {
        let has_chances = search.selectors[0].ranker == RankerName::default();
        self.ranking.iter().map(move |it| if has_chances { it.1.clamp(0.0, 1.0) } else { 0.0 })
    }

    fn take_novelty(&mut self, corpus: &Corpus, search: &Search) -> f32 {
        let tried = std::mem::take(&mut self.tried_before);
        let is_new = |formula| !tried.is_empty() && !tried.contains(&Mark::of(corpus, formula));
        let best = self.ranking.iter().zip(self.chances(search)).take(REMEMBERED / 2);
        best.filter(|&(&(formula, _), _)| is_new(formula)).map(|(_, chance)| chance).sum()
    }

    fn survey(&self, size: usize, search: &Search) -> Outlook {
        let chances = self.chances(search);
        let counts = search.premise_counts.iter().copied().chain([WHOLE]);
        let fresh = |count: usize| {
            let tried = chances.clone().zip(&self.tried_at).take(count);
            tried.filter(|&(_, &best)| usize::from(best) >= count).map(|(chance, _)| chance).sum()
        };
        Outlook {
            size,
            expected: chances.clone().sum(),
            missing: counts.clone().map(|count| chances.clone().skip(count).sum()).collect(),
            fresh: counts.map(fresh).collect(),
            novelty: 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ranks the goal after these axioms and makes one attempt. Returns the novelty, and what was tried.
    fn night(axioms: &str, tried_before: Vec<Mark>) -> (f32, Vec<Mark>) {
        let others: String =
            (0..90).map(|it| format!("fof(a{it}, axiom, p{it}(c{it})).")).collect();
        let text = format!("{others}{axioms} fof(goal, conjecture, man(plato) => mortal(plato)).");
        let mut corpus = Corpus::new();
        let problem = corpus.load_query("night".as_ref(), text.as_bytes()).unwrap();
        let mut selection = Selection::new(&Config::default(), 0);
        selection.learner.sync(&corpus);
        selection.open(problem, Vec::new(), tried_before);
        selection.refresh(&corpus, &[problem]);
        let novelty = selection.outlook(problem).novelty;
        selection.slice(
            &corpus,
            problem,
            Arm { selector: 0, count: 8, tool: 0, limit: Duration::MAX },
        );
        (novelty, selection.tried(&corpus, problem))
    }

    #[test]
    fn only_a_new_premise_that_bears_on_a_goal_is_news_to_the_next_run() {
        let (novelty, tried) = night("", Vec::new());
        assert_eq!((novelty, tried.len()), (0.0, REMEMBERED));
        assert_eq!(night("", tried.clone()).0, 0.0);
        assert!(night("fof(fish, axiom, ![X]: (fish(X) => swims(X))).", tried.clone()).0 < 0.1);
        assert!(night("fof(men, axiom, ![X]: (man(X) => mortal(X))).", tried).0 > 0.3);
    }
}
