//! Trains the default ranker's stages one after another, each on fresh episodes, and checks the result.

use premisa_tptp::FormulaId;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use super::cascade::{Cascade, Sheet};
use super::episodes::{Regime, Source};
use super::model::Model;
use super::pairs::Pairs;
use crate::features::hash;
use crate::knowledge::Knowledge;
use crate::trees::boosting::{Examples, Schedule, Target, fit};
use crate::trees::{Forest, probability};

/// For each stage, its share of the goals, and its trees if there are [`USUAL_GOALS`].
const STAGES: [(f32, Schedule); 4] = [
    (0.3, Schedule { trees: 64, shrinkage: 0.35, damping: 10.0 }),
    (0.8, Schedule { trees: 300, shrinkage: 0.2, damping: 20.0 }),
    (1.0, Schedule { trees: 400, shrinkage: 0.12, damping: 20.0 }),
    (1.2, Schedule { trees: 500, shrinkage: 0.06, damping: 20.0 }),
];
/// The number of trees follows the square root of the number of goals, up to twice the usual.
const USUAL_GOALS: f32 = 40_000.0;
/// The shares of known proofs that episodes go through.
const KNOWN_SHARES: [f32; 11] = [1.0, 0.0, 0.3, 1.0, 0.03, 0.6, 1.0, 0.1, 0.0, 1.0, 0.5];
const GOALS_IN_PART: usize = 150;
const GOALS_IN_WHOLE: usize = 500;
/// One episode in so many plays on the whole of a large library.
const WHOLE_EVERY: usize = 8;
/// Goals with longer proofs than this count for less, since provers seldom find such proofs.
const TYPICAL_PROOF: f32 = 8.0;

/// Why nothing can be trained or checked.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("no goal has a known proof from premises that stand before it")]
pub struct NoExamples;

/// Adds every premise of the proof that is on the sheet, and a sample of the others that favours the likely ones.
pub(super) fn add_examples(
    sheet: &Sheet,
    proof: &[FormulaId],
    examples: &mut Examples,
    random: &mut SmallRng,
) {
    let goal_weight = (TYPICAL_PROOF / proof.len() as f32).min(1.0);
    for ((premise, row), &log_odds) in sheet.premises.iter().zip(&sheet.rows).zip(&sheet.log_odds) {
        let is_positive = proof.binary_search(premise).is_ok();
        let chance = if is_positive {
            1.0
        } else {
            (goal_weight * (0.06 + 10.0 * probability(log_odds))).min(1.0)
        };
        if random.random::<f32>() < chance {
            examples.rows.push(*row);
            examples.targets.push(Target { is_positive, weight: goal_weight / chance, log_odds });
        }
    }
}

/// The regime of a source's episode. The periods share no factor, so that all combinations come up.
fn regime(source: &Source, episode: usize) -> Regime {
    Regime {
        is_part: source.is_small() || !episode.is_multiple_of(WHOLE_EVERY),
        known: KNOWN_SHARES[episode % KNOWN_SHARES.len()],
        is_chronological: episode % 3 == 1,
        in_sections: episode % 7 == 3,
        is_scrambled: episode % 13 == 5,
        varies_candidates: true,
    }
}

fn goals_in(regime: Regime) -> usize {
    if regime.is_part { GOALS_IN_PART } else { GOALS_IN_WHOLE }
}

/// Trains a model on the proofs that `libraries` know. Each stage sees about `goals` goals, which the libraries share
/// by the square roots of their numbers of proofs.
pub fn train(libraries: &[&Knowledge], goals: usize, seed: u64) -> Result<Model, NoExamples> {
    let mut sources: Vec<Source> =
        libraries.iter().map(|library| Source::new(library, |_| true)).collect();
    sources.retain(|source| source.askable_count() > 0);
    if sources.is_empty() {
        return Err(NoExamples);
    }
    let weight = |source: &Source| (source.askable_count() as f32).sqrt();
    let total_weight: f32 = sources.iter().map(weight).sum();
    let mut stages: Vec<Forest> = Vec::new();
    for (stage, (share, schedule)) in STAGES.into_iter().enumerate() {
        let mut plan = Vec::new();
        for source in &sources {
            let mut left = (goals as f32 * share * weight(source) / total_weight) as usize;
            for regime in (0..).map(|episode| regime(source, episode)) {
                plan.push((source, regime));
                left = left.saturating_sub(goals_in(regime));
                if left == 0 {
                    break;
                }
            }
        }
        let played = plan.par_iter().enumerate().map(|(number, &(source, regime))| {
            let mut random = SmallRng::seed_from_u64(hash((seed, stage, number)));
            let mut examples = Examples::default();
            let episode = source.episode(regime, goals_in(regime), &mut random);
            episode.play(&mut random, |reranker, goal, proof, random| {
                let pairs = Pairs::new(reranker, goal);
                let mut cascade = Cascade::run(&pairs, &stages);
                cascade.prepare(&stages);
                add_examples(&cascade.sheet, proof, &mut examples, random);
            });
            examples
        });
        let mut examples = Examples::default();
        for part in played.collect::<Vec<_>>() {
            examples.rows.extend(part.rows);
            examples.targets.extend(part.targets);
        }
        let trees = schedule.trees as f32 * (goals as f32 / USUAL_GOALS).sqrt().min(2.0);
        stages.push(fit(examples, Schedule { trees: trees.ceil() as usize, ..schedule }, seed));
    }
    Ok(Model { stages })
}

/// How a model does in one regime.
#[derive(Clone, Debug, PartialEq)]
pub struct Validation {
    /// The regime, in words.
    pub scenario: &'static str,
    /// The number of goals asked about.
    pub goals: usize,
    /// For each of [`Self::CUTS`], the share of the goals with all their premises among so many.
    pub full_recall: [f32; Self::CUTS.len()],
    /// The sum of the probabilities over the number of premises used: 1 if calibrated.
    pub mass_ratio: f32,
}

impl Validation {
    /// The lengths at which rankings are cut.
    pub const CUTS: [usize; 6] = [8, 16, 32, 64, 256, 1024];
}

/// Scores a model on the goals of `library` that are `held_out` of its training, in several regimes.
pub fn validate(
    model: &Model,
    library: &Knowledge,
    held_out: impl Fn(FormulaId) -> bool,
) -> Result<Vec<Validation>, NoExamples> {
    const GOALS: usize = 1200;
    let source = Source::new(library, held_out);
    if source.askable_count() == 0 {
        return Err(NoExamples);
    }
    let regimes = [
        ("part, no proofs", true, 0.0),
        ("part, a fifth of the proofs", true, 0.2),
        ("part, all other proofs", true, 1.0),
        ("whole, no proofs", false, 0.0),
        ("whole, all other proofs", false, 1.0),
    ];
    let regimes =
        regimes.into_par_iter().filter(|&(_, is_part, _)| !(is_part && source.is_small()));
    let checks = regimes.map(|(name, is_part, known)| {
        let regime = Regime { is_part, known, ..Regime::default() };
        let (mut goals, mut complete, mut mass, mut used) =
            (0, [0; Validation::CUTS.len()], 0.0, 0);
        let mut random = SmallRng::seed_from_u64(0);
        let wanted = GOALS.min(4 * source.askable_count());
        while goals < wanted {
            let most = if is_part { GOALS_IN_PART } else { GOALS };
            let episode = source.episode(regime, most, &mut random);
            episode.play(&mut random, |reranker, goal, proof, _| {
                let ranking = reranker.rank_with(
                    model,
                    None,
                    goal,
                    Validation::CUTS[Validation::CUTS.len() - 1],
                );
                for (complete, cut) in complete.iter_mut().zip(Validation::CUTS) {
                    let found = ranking.iter().take(cut).filter(|(it, _)| proof.contains(it));
                    *complete += usize::from(found.count() == proof.len());
                }
                mass += ranking.iter().map(|(_, probability)| probability).sum::<f32>();
                (goals, used) = (goals + 1, used + proof.len());
            });
        }
        let full_recall = complete.map(|count| count as f32 / goals as f32);
        Validation { scenario: name, goals, full_recall, mass_ratio: mass / used as f32 }
    });
    Ok(checks.collect())
}
