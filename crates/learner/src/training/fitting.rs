//! Trains the default ranker's stages one after another, each on fresh episodes.

use premisa_tptp::FormulaId;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use super::episodes::{NoExamples, QUERIES_IN_PART, Scenario, TrainingLibrary};
use crate::cascade::model::Model;
use crate::cascade::stages::{Candidates, Cascade};
use crate::library::knowledge::Knowledge;
use crate::trees::boosting::{Examples, Label, Schedule, fit};
use crate::trees::forest::{Forest, probability};
use crate::util::hash;

/// For each stage, its share of the training queries, and its schedule if there are [`USUAL_QUERIES`].
const STAGES: [(f32, Schedule); 4] = [
    (0.3, Schedule { trees: 64, shrinkage: 0.35, l2_penalty: 10.0 }),
    (0.8, Schedule { trees: 300, shrinkage: 0.2, l2_penalty: 20.0 }),
    (1.0, Schedule { trees: 400, shrinkage: 0.12, l2_penalty: 20.0 }),
    (1.2, Schedule { trees: 500, shrinkage: 0.06, l2_penalty: 20.0 }),
];
/// The number of trees follows the square root of the number of queries, up to twice the usual.
const USUAL_QUERIES: f32 = 40_000.0;
/// Successive episodes know these shares of the proofs.
const KNOWN_SHARES: [f32; 11] = [1.0, 0.0, 0.3, 1.0, 0.03, 0.6, 1.0, 0.1, 0.0, 1.0, 0.5];
/// One episode in this many uses the whole of a large library, and has this many queries.
const WHOLE_EVERY: usize = 8;
const QUERIES_IN_WHOLE: usize = 500;
/// Proofs with more premises than this count for less, since provers seldom find them.
const TYPICAL_PROOF: f32 = 8.0;

/// Trains a model on the proofs that `libraries` know. Each stage sees about `queries` goals, which the libraries
/// share by the square roots of their numbers of proofs.
pub fn train(libraries: &[&Knowledge], queries: usize, seed: u64) -> Result<Model, NoExamples> {
    let libraries: Vec<_> =
        libraries.iter().flat_map(|it| TrainingLibrary::new(it, |_| true)).collect();
    if libraries.is_empty() {
        return Err(NoExamples);
    }
    let mut stages: Vec<Forest> = Vec::new();
    for (stage, (share, schedule)) in STAGES.into_iter().enumerate() {
        let plan = plan_episodes(&libraries, queries as f32 * share);
        let parts = plan.par_iter().enumerate().map(|(number, &(library, scenario))| {
            let mut random = SmallRng::seed_from_u64(hash((seed, stage, number)));
            let mut examples = Examples::default();
            let episode = library.episode(scenario, queries_in(scenario), &mut random);
            episode.run(&mut random, |statistics, goal, proof, random| {
                let mut cascade = Cascade::run(statistics, goal, &stages);
                cascade.prepare(&stages);
                add_examples(&cascade.candidates, proof, &mut examples, random);
            });
            examples
        });
        let mut examples = Examples::default();
        for part in parts.collect::<Vec<_>>() {
            examples.rows.extend(part.rows);
            examples.labels.extend(part.labels);
        }
        let trees = schedule.trees as f32 * (queries as f32 / USUAL_QUERIES).sqrt().min(2.0);
        stages.push(fit(examples, Schedule { trees: trees.ceil() as usize, ..schedule }, seed));
    }
    Ok(Model { stages: stages.into() })
}

fn plan_episodes<'a>(
    libraries: &'a [TrainingLibrary],
    queries: f32,
) -> Vec<(&'a TrainingLibrary<'a>, Scenario)> {
    let weight = |library: &TrainingLibrary| (library.eligible_count() as f32).sqrt();
    let total_weight: f32 = libraries.iter().map(weight).sum();
    let mut plan = Vec::new();
    for library in libraries {
        let mut left = (queries * weight(library) / total_weight) as usize;
        for episode in 0_usize.. {
            // The periods share no factor, so that all combinations come up.
            let scenario = Scenario {
                is_part: library.is_small() || !episode.is_multiple_of(WHOLE_EVERY),
                known: KNOWN_SHARES[episode % KNOWN_SHARES.len()],
                is_chronological: episode % 3 == 1,
                in_sections: episode % 7 == 3,
                is_shuffled: episode % 13 == 5,
                varies_allowed: true,
            };
            plan.push((library, scenario));
            left = left.saturating_sub(queries_in(scenario));
            if left == 0 {
                break;
            }
        }
    }
    plan
}

fn queries_in(scenario: Scenario) -> usize {
    if scenario.is_part { QUERIES_IN_PART } else { QUERIES_IN_WHOLE }
}

/// Adds the candidates that the proof uses as positive examples, and a weighted sample of the others as negative ones.
/// The sample favours those that the earlier stages found likely.
pub(super) fn add_examples(
    candidates: &Candidates,
    proof: &[FormulaId],
    examples: &mut Examples,
    random: &mut SmallRng,
) {
    let weight = (TYPICAL_PROOF / proof.len() as f32).min(1.0);
    for (at, &log_odds) in candidates.log_odds.iter().enumerate() {
        let is_positive = proof.binary_search(&candidates.premises[at]).is_ok();
        let if_negative = (weight * (0.06 + 10.0 * probability(log_odds))).min(1.0);
        let chance = if is_positive { 1.0 } else { if_negative };
        if random.random::<f32>() < chance {
            examples.rows.push(candidates.rows[at]);
            examples.labels.push(Label { is_positive, weight: weight / chance, log_odds });
        }
    }
}
