//! Scores a model on goals that were held out of its training, with small and large libraries and few and many proofs.

use premisa_tptp::FormulaId;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rayon::prelude::*;

use super::episodes::{NoExamples, QUERIES_IN_PART, Scenario, TrainingLibrary};
use crate::cascade::model::Model;
use crate::cascade::stages::Cascade;
use crate::library::knowledge::Knowledge;

const QUERIES: usize = 1200;
/// Each with its name, whether it uses only a part of the library, and the share of the proofs that it knows.
const SCENARIOS: [(&str, bool, f32); 5] = [
    ("part, no proofs", true, 0.0),
    ("part, a fifth of the proofs", true, 0.2),
    ("part, all other proofs", true, 1.0),
    ("whole, no proofs", false, 0.0),
    ("whole, all other proofs", false, 1.0),
];

/// How a model does in one scenario.
#[derive(Clone, Debug, PartialEq)]
pub struct Validation {
    /// The scenario, in words.
    pub scenario: &'static str,
    /// The number of goals that were ranked.
    pub goals: usize,
    /// For each of [`Self::CUTS`], the share of the goals with all their premises among that many.
    pub full_recall: [f32; Self::CUTS.len()],
    /// The sum of the probabilities divided by the number of premises used. It is 1 for a calibrated model.
    pub mass_ratio: f32,
}

impl Validation {
    /// The lengths at which rankings are cut.
    pub const CUTS: [usize; 6] = [8, 16, 32, 64, 256, 1024];
}

/// Scores a model on the goals of `library` that are `held_out` of its training, in several scenarios.
pub fn validate(
    model: &Model,
    library: &Knowledge,
    held_out: impl Fn(FormulaId) -> bool,
) -> Result<Vec<Validation>, NoExamples> {
    let library = TrainingLibrary::new(library, held_out)?;
    let scenarios =
        SCENARIOS.into_par_iter().filter(|&(_, is_part, _)| !(is_part && library.is_small()));
    let validations = scenarios.map(|(name, is_part, known)| {
        let scenario = Scenario { is_part, known, ..Scenario::default() };
        let (mut goals, mut mass, mut used) = (0, 0.0, 0);
        let mut complete = Validation::CUTS.map(|_| 0);
        let mut random = SmallRng::seed_from_u64(0);
        while goals < QUERIES.min(4 * library.eligible_count()) {
            let most = if is_part { QUERIES_IN_PART } else { QUERIES };
            library.episode(scenario, most, &mut random).run(
                &mut random,
                |statistics, goal, proof, _| {
                    let [.., longest] = Validation::CUTS;
                    let ranking = Cascade::run(statistics, goal, &model.stages).ranking(longest);
                    for (complete, cut) in complete.iter_mut().zip(Validation::CUTS) {
                        let found = ranking.iter().take(cut).filter(|(it, _)| proof.contains(it));
                        *complete += usize::from(found.count() == proof.len());
                    }
                    mass += ranking.iter().map(|(_, probability)| probability).sum::<f32>();
                    (goals, used) = (goals + 1, used + proof.len());
                },
            );
        }
        let full_recall = complete.map(|count| count as f32 / goals as f32);
        Validation { scenario: name, goals, full_recall, mass_ratio: mass / used as f32 }
    });
    Ok(validations.collect())
}
