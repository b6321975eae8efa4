//! SInE as a ranking.
//!
//! The generality of a symbol is the number of allowed premises that have it. At tolerance t, a symbol triggers a
//! premise if it is at most t times as general as the premise's rarest symbol. Level 1 is what the goal's symbols
//! trigger, and level d + 1 what the symbols of level d trigger. Premises are sorted by the lowest tolerance that
//! reaches them, then by level, then by similarity to the goal.

use fixedbitset::FixedBitSet;

use super::ranker::Ranker;
use crate::library::goal::Goal;
use crate::ranking::Ranking;

const TOLERANCES: [f32; 3] = [1.2, 2.0, 5.0];

pub struct Sine;

impl Ranker for Sine {
    fn rank(&self, goal: &Goal, top: usize) -> Ranking {
        let symbols = goal.knowledge.symbols();
        let mut generality = vec![0u32; symbols.feature_count()];
        for &symbol in goal.allowed_premises().flat_map(|premise| symbols.features(premise)) {
            generality[symbol as usize] += 1;
        }
        let mut least_generality = vec![0; goal.knowledge.formula_count()];
        for premise in goal.allowed_premises() {
            let generalities =
                symbols.features(premise).iter().map(|&symbol| generality[symbol as usize]);
            least_generality[premise.index()] = generalities.min().unwrap_or(0);
        }

        // A similarity is at most 1, so a step of 2 keeps the levels apart.
        let mut scores = vec![f32::NAN; least_generality.len()];
        let (mut floor, mut scored) = (0.0, 0);
        for tolerance in TOLERANCES {
            let mut frontier: Vec<u32> = goal.symbols.iter().map(|&(symbol, _)| symbol).collect();
            let mut seen = FixedBitSet::with_capacity(symbols.feature_count());
            seen.extend(frontier.iter().map(|&symbol| symbol as usize));
            while !frontier.is_empty() && scored < top {
                for trigger in std::mem::take(&mut frontier) {
                    for &premise in symbols.formulas(trigger) {
                        let least = least_generality[premise.index()];
                        if least == 0
                            || generality[trigger as usize] as f32 > tolerance * least as f32
                        {
                            continue;
                        }
                        let own = symbols.features(premise).iter();
                        frontier.extend(own.filter(|&&symbol| !seen.put(symbol as usize)));
                        if scores[premise.index()].is_nan() {
                            scores[premise.index()] = floor + goal.similarity(premise);
                            scored += 1;
                        }
                    }
                }
                floor -= 2.0;
            }
        }
        let unreached = scores.iter_mut().zip(goal.similarities()).filter(|it| it.0.is_nan());
        unreached.for_each(|(score, similarity)| *score = floor + similarity);
        goal.best(&scores, top)
    }
}
