//! Sparse naive Bayes.
//!
//! Let t be the number of uses of a premise, and s(f) the number of those by goals with feature f. Each formula also
//! counts as `SELF_USES` uses of itself. With w the IDF weights, the premise's score for a goal is
//!
//! ```text
//! PRIOR * ln t + sum over the goal's f with s(f) > 0 of  w(f) * ln(HIT * s(f) / t)
//!              + sum over the goal's f with s(f) = 0 of  w(f) * MISS
//!              + sum over other f with s(f) > 0 of       w(f) * ABSENT * ln(1 - (s(f) - 1) / t)
//! ```
//!
//! Each premise caches its score for a goal without features, and an inverted index holds what each feature changes.

use premisa_tptp::FormulaId;

use super::ranker::Ranker;
use crate::library::goal::Goal;
use crate::library::knowledge::Knowledge;
use crate::ranking::Ranking;
use crate::util::sorted_set;

const SELF_USES: f32 = 1000.0;
const PRIOR: f32 = 30.0;
const HIT: f32 = 5.0;
const MISS: f32 = -18.0;
const ABSENT: f32 = 0.2;

#[derive(Default)]
pub struct Bayes {
    baselines: Vec<f32>,
    /// For each feature, the premises whose score it changes, and by how much.
    gains: Vec<Vec<(FormulaId, f32)>>,
    /// For each premise, its entries in `gains`: the feature, and the place in that feature's list.
    entries: Vec<Vec<(u32, u32)>>,
    changes_read: usize,
}

/// Computes one premise's part of the model.
struct Counter {
    /// s(f) for the features in `seen`, and 0 for all others.
    uses_with: Vec<f32>,
    seen: Vec<u32>,
}

impl Counter {
    fn new(knowledge: &Knowledge) -> Self {
        Self { uses_with: vec![0.0; knowledge.features().feature_count()], seen: Vec::new() }
    }

    /// The premise's baseline, and the gain of each feature in ascending order.
    fn model(
        &mut self,
        knowledge: &Knowledge,
        premise: FormulaId,
        hidden: &[FormulaId],
    ) -> (f32, Vec<(u32, f32)>) {
        let index = knowledge.features();
        let users = knowledge.proofs().users(premise).iter().filter(|user| !hidden.contains(user));
        let mut uses = 0.0;
        for (user, weight) in users.map(|&user| (user, 1.0)).chain([(premise, SELF_USES)]) {
            uses += weight;
            for &feature in index.features(user) {
                if self.uses_with[feature as usize] == 0.0 {
                    self.seen.push(feature);
                }
                self.uses_with[feature as usize] += weight;
            }
        }
        self.seen.sort_unstable();
        let mut baseline = PRIOR * uses.ln();
        let gains = self.seen.drain(..).map(|feature| {
            let uses_with = std::mem::take(&mut self.uses_with[feature as usize]);
            let if_absent = ABSENT * ((uses - uses_with + 1.0) / uses).ln();
            baseline += index.weight(feature) * if_absent;
            (feature, index.weight(feature) * ((HIT * uses_with / uses).ln() - MISS - if_absent))
        });
        let gains = gains.collect();
        (baseline, gains)
    }
}

impl Bayes {
    fn store(&mut self, premise: FormulaId, (baseline, gains): (f32, Vec<(u32, f32)>)) {
        self.baselines[premise.index()] = baseline;
        let entries = &mut self.entries[premise.index()];
        for &(feature, place) in entries.iter() {
            self.gains[feature as usize][place as usize].1 = 0.0;
        }
        let old_count = entries.len();
        for (feature, gain) in gains {
            let list = &mut self.gains[feature as usize];
            match entries[..old_count].binary_search_by_key(&feature, |&(feature, _)| feature) {
                Ok(found) => list[entries[found].1 as usize].1 = gain,
                Err(_) => {
                    entries.push((feature, list.len() as u32));
                    list.push((premise, gain));
                }
            }
        }
        entries.sort();
    }
}

impl Ranker for Bayes {
    fn update(&mut self, knowledge: &Knowledge) {
        let changes = knowledge.proofs().changed_premises();
        let new_formulas =
            (self.baselines.len()..knowledge.formula_count()).map(FormulaId::from_index);
        let stale = sorted_set(changes[self.changes_read..].iter().copied().chain(new_formulas));
        self.changes_read = changes.len();
        self.baselines.resize(knowledge.formula_count(), 0.0);
        self.entries.resize(knowledge.formula_count(), Vec::new());
        self.gains.resize(knowledge.features().feature_count(), Vec::new());
        let mut counter = Counter::new(knowledge);
        for premise in stale {
            self.store(premise, counter.model(knowledge, premise, &[]));
        }
    }

    fn remembers_proofs(&self) -> bool {
        true
    }

    fn rank(&self, goal: &Goal, top: usize) -> Ranking {
        let knowledge = goal.knowledge;
        let weights = goal.features.iter().map(|&(it, _)| knowledge.features().weight(it));
        let all_missed = MISS * weights.sum::<f32>();
        let mut scores: Vec<f32> =
            self.baselines.iter().map(|baseline| baseline + all_missed).collect();
        for &(feature, _) in &goal.features {
            for &(premise, gain) in &self.gains[feature as usize] {
                scores[premise.index()] += gain;
            }
        }
        // The premises of hidden proofs are scored again without those proofs.
        let mut counter = None;
        for &premise in goal.hidden.iter().flat_map(|&it| knowledge.proofs().of(it)).flatten() {
            let counter = counter.get_or_insert_with(|| Counter::new(knowledge));
            let (baseline, mut gains) = counter.model(knowledge, premise, goal.hidden);
            gains.retain(|gain| goal.features.binary_search_by_key(&gain.0, |it| it.0).is_ok());
            scores[premise.index()] =
                gains.iter().fold(baseline + all_missed, |score, (_, gain)| score + gain);
        }
        goal.best(&scores, top)
    }
}
