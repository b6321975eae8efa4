//! Runs one ranker through an experiment, and sums up its scores.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::ensure;
use premisa_learner::evaluation::{Dataset, Score, Splitting, Spread, wilcoxon};
use premisa_learner::{Learner, RankerName};
use premisa_provers::own_cpu;
use premisa_scheduler::ExternalRankers;
use premisa_tptp::{FormulaId, ProblemId};
use rayon::prelude::*;

/// Two rankers differ significantly if their p-value is below this.
pub const SIGNIFICANCE: f64 = 0.05;
/// With fewer pairs than this, no outcome of the signed-rank test is significant.
pub const FEWEST_PAIRS: usize = 6;
/// Goals are scored this many at a time, so that few rankings of an external ranker are in memory at once.
const BATCH_SIZE: usize = 256;

pub struct Experiment<'a> {
    pub dataset: &'a Dataset<'a>,
    pub splitting: Splitting,
    pub splits: usize,
    pub seed: u64,
    pub retrain: bool,
    /// How many premises to rank.
    pub depth: usize,
    /// How many of them to keep.
    pub kept: usize,
}

/// A ranker's scores. All measurements of an experiment have the same goals in the same order.
pub struct Measurement {
    /// The ranker.
    pub ranker: RankerName,
    /// The scores of each split that has any.
    pub splits: Vec<Vec<Score>>,
    /// Each scored problem, with the kept premises.
    pub selections: Vec<(ProblemId, Vec<FormulaId>)>,
    /// The AUCs of each goal, from all the splits that score it.
    goal_aucs: BTreeMap<ProblemId, Vec<f64>>,
    /// What a prover made of these premises, if one was asked.
    pub proved: Option<Proved>,
}

/// How many of the scored goals a prover proved.
pub struct Proved {
    /// The strategy and its limit.
    pub method: String,
    /// The number at each premise count.
    pub by_count: Vec<usize>,
    /// The number that at least one premise count proved.
    pub at_any_count: usize,
    /// For each of the selections, the premise counts that proved it.
    pub by_goal: Vec<Vec<usize>>,
}

impl Experiment<'_> {
    /// Scores one ranker. Its CPU times are only logged, so that the results themselves repeat exactly.
    pub fn measure(
        &self,
        learner: &mut Learner,
        ranker: RankerName,
    ) -> anyhow::Result<Measurement> {
        let (mut splits, mut selections) = (vec![Vec::new(); self.splits], Vec::new());
        let mut goal_aucs = BTreeMap::<_, Vec<_>>::new();
        let (mut learning, mut ranking, mut asked) = (Duration::ZERO, Duration::ZERO, 0);
        let (theory, examples) = (self.dataset.theory(), self.dataset.examples());
        let problems = Vec::from_iter(examples.iter().filter_map(|it| it.problem));
        let mut external = ExternalRankers::start([&ranker], theory, &problems)?;
        for round in self.dataset.rounds(self.splitting, self.splits, self.seed) {
            timed(&mut learning, || {
                self.dataset.learn(&round, learner, &ranker);
                if self.retrain
                    && let Some(job) = learner.retraining()
                {
                    learner.apply(job.run());
                }
            });
            if round.starts_afresh {
                external.forget(None);
            }
            for example in round.learned.iter().map(|&place| &examples[place]) {
                example.proofs.iter().for_each(|proof| external.learn(example.goal, proof));
            }
            let mut scored = Vec::new();
            for batch in round.scored.chunks(BATCH_SIZE) {
                let problems = Vec::from_iter(batch.iter().filter_map(|&it| examples[it].problem));
                external.fetch(theory, &problems, ranker.depth_of_parts(self.depth), false)?;
                let score = |&place: &usize| {
                    let (example, problem) = (&examples[place], examples[place].problem?);
                    let (ranking, score) =
                        self.dataset.score_with(example, learner, self.depth, |query, top| {
                            external.rank(learner, &ranker, problem, query, top)
                        })?;
                    let best =
                        ranking.iter().take(self.kept).map(|&(premise, _)| premise).collect();
                    Some((score, (problem, best)))
                };
                timed(&mut ranking, || scored.par_extend(batch.par_iter().filter_map(score)));
            }
            for (score, selection) in scored {
                goal_aucs.entry(selection.0).or_default().push(score.auc());
                splits[round.split].push(score);
                selections.push(selection);
            }
            asked += round.scored.len();
        }
        splits.retain(|scores| !scores.is_empty());
        ensure!(
            !splits.is_empty(),
            "no goal to score has a known proof from premises that it may use"
        );
        let measurement = Measurement { ranker, splits, selections, goal_aucs, proved: None };
        let scored = measurement.goal_count();
        tracing::info!(
            "{}: {:.3} ms of CPU a query, and {:.2} s for learning",
            measurement.ranker,
            ranking.as_secs_f64() * 1000.0 / scored as f64,
            learning.as_secs_f64()
        );
        if scored < asked {
            tracing::warn!(
                "{} of {asked} goals are not scored: their proofs have no premise, or one that they may not use",
                asked - scored
            );
        }
        Ok(measurement)
    }
}

fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = own_cpu();
    let result = work();
    *total += own_cpu() - start;
    result
}

impl Measurement {
    /// How many goals were scored.
    pub fn goal_count(&self) -> usize {
        self.selections.len()
    }

    fn split_means(&self, metric: impl Fn(&Score) -> f64) -> Vec<f64> {
        let mean =
            |scores: &Vec<Score>| scores.iter().map(&metric).sum::<f64>() / scores.len() as f64;
        self.splits.iter().map(mean).collect()
    }

    /// The mean and deviation of a metric over the splits.
    pub fn spread(&self, metric: impl Fn(&Score) -> f64) -> Spread {
        Spread::of(&self.split_means(metric))
    }

    /// What [`Self::aucs`] has a value for.
    pub fn sample_unit(&self) -> &'static str {
        if self.splits.len() < FEWEST_PAIRS { "goal" } else { "split" }
    }

    /// The AUC of each split or, if the splits are too few to test, of each goal. A goal that several splits score
    /// counts once, with its mean.
    pub fn aucs(&self) -> Vec<f64> {
        match self.splits.len() {
            ..FEWEST_PAIRS => self.goal_aucs.values().map(|aucs| Spread::of(aucs).mean).collect(),
            _ => self.split_means(Score::auc),
        }
    }

    /// The p-value of Wilcoxon's signed-rank test on the two rankers' AUCs.
    pub fn p_value(&self, other: &Self) -> f64 {
        wilcoxon(&self.aucs(), &other.aucs())
    }
}

/// The measurements with their mean AUCs, best first.
pub fn best_first(measurements: &[Measurement]) -> Vec<(f64, &Measurement)> {
    let mut sorted: Vec<_> =
        measurements.iter().map(|it| (it.spread(Score::auc).mean, it)).collect();
    sorted.sort_by(|left, right| right.0.total_cmp(&left.0));
    sorted
}

/// Names the best of several rankers, and says how sure that is.
pub fn conclusion(measurements: &[Measurement]) -> Option<String> {
    let sorted = best_first(measurements);
    let (&(auc, best), others) = sorted.split_first().filter(|(_, others)| !others.is_empty())?;
    let tied = others.iter().filter(|(_, other)| best.p_value(other) >= SIGNIFICANCE);
    let tied: Vec<_> = tied.map(|(_, other)| other.ranker.to_string()).collect();
    let certainty = if best.aucs().len() < FEWEST_PAIRS {
        format!("A test of significance needs at least {FEWEST_PAIRS} goals.")
    } else if tied.is_empty() {
        "It differs significantly from every other ranker.".into()
    } else {
        format!("It does not differ significantly from {}.", tied.join(" or "))
    };
    Some(format!("The best ranker is {}, with a mean AUC of {auc:.4}. {certainty}", best.ranker))
}
