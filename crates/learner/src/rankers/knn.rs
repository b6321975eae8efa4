//! Distance-weighted k nearest neighbours, as a family: four measures of nearness times eight values of k.
//!
//! Each of the k nearest proved formulas gives `nearness / sqrt(|D|)` to each premise of its proof D. Every
//! formula also gets its own nearness, so the ranker works without proofs and can suggest an unused premise.
//! All members of a subfamily share one search.

use std::cell::OnceCell;

use premisa_tptp::FormulaId;

use crate::goal::{Goal, Ranking};
use crate::rankers::Ranker;

pub(crate) const NEIGHBOUR_COUNTS: [usize; 8] = [5, 10, 20, 40, 80, 120, 160, 240];

/// How nearness is measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Nearness {
    /// The square of the sum of IDF² over the shared features.
    Idf,
    /// The cube of the cosine between IDF-weighted vectors.
    IdfNormalised,
    /// The sum of 1 / sqrt(df) over the shared features, squared.
    Inverse,
    /// The same, divided by the formula's number of features.
    InverseNormalised,
}

const SUBFAMILIES: [(Nearness, &str); 4] = [
    (Nearness::Idf, "idf"),
    (Nearness::IdfNormalised, "idf-normalised"),
    (Nearness::Inverse, "inverse"),
    (Nearness::InverseNormalised, "inverse-normalised"),
];

struct Neighbourhood {
    nearness: Vec<f32>,
    nearest_proved: Ranking,
}

/// The searches made so far for one goal.
#[derive(Default)]
pub(crate) struct Neighbourhoods([OnceCell<Neighbourhood>; SUBFAMILIES.len()]);

impl Nearness {
    fn of_all_formulas(self, goal: &Goal) -> Vec<f32> {
        let index = goal.knowledge.features();
        let mut sums = match self {
            Self::IdfNormalised => {
                return goal.similarities().iter().map(|cosine| cosine.powi(3)).collect();
            }
            Self::Idf => {
                index.overlaps(goal.weighted_features(|feature| index.weight(feature).powi(2)))
            }
            Self::Inverse | Self::InverseNormalised => {
                index.overlaps(goal.weighted_features(|feature| {
                    (index.formulas(feature).len() as f32).sqrt().recip()
                }))
            }
        };
        goal.knowledge.countermodels().raise_nearness(goal.formulas, &mut sums);
        sums.iter_mut().for_each(|sum| *sum *= *sum);
        if self == Self::InverseNormalised {
            for (formula, sum) in sums.iter_mut().enumerate() {
                *sum /= index.features(FormulaId::from_index(formula)).len().max(1) as f32;
            }
        }
        sums
    }

    fn search(self, goal: &Goal) -> Neighbourhood {
        let nearness = self.of_all_formulas(goal);
        let largest_count = NEIGHBOUR_COUNTS[NEIGHBOUR_COUNTS.len() - 1];
        let nearest_proved = goal.nearest_proved(&nearness, largest_count);
        Neighbourhood { nearness, nearest_proved }
    }
}

/// One member of the family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Knn {
    nearness: Nearness,
    neighbours: usize,
}

impl Knn {
    /// The member that plain `knn` names.
    pub const STANDARD: Self = Self { nearness: Nearness::IdfNormalised, neighbours: 80 };

    pub fn family() -> impl Iterator<Item = Self> {
        SUBFAMILIES.into_iter().flat_map(|(nearness, _)| {
            NEIGHBOUR_COUNTS.map(|neighbours| Self { nearness, neighbours })
        })
    }

    pub fn name(self) -> String {
        format!("knn-{}-{}", SUBFAMILIES[self.nearness as usize].1, self.neighbours)
    }

    /// The pattern of the members' names, for messages.
    pub fn name_pattern() -> String {
        let counts = NEIGHBOUR_COUNTS.map(|count| count.to_string());
        format!("knn-{{{}}}-{{{}}}", SUBFAMILIES.map(|(_, name)| name).join(","), counts.join(","))
    }
}

impl Ranker for Knn {
    fn rank(&self, goal: &Goal, top: usize) -> Ranking {
        let neighbourhood = goal.neighbourhoods.0[self.nearness as usize]
            .get_or_init(|| self.nearness.search(goal));
        let mut scores = neighbourhood.nearness.clone();
        vote(goal, neighbourhood.nearest_proved.iter().copied().take(self.neighbours), &mut scores);
        goal.best(&scores, top)
    }
}

/// Adds each neighbour's votes for the premises of its proofs.
pub(super) fn vote(
    goal: &Goal,
    neighbours: impl IntoIterator<Item = (FormulaId, f32)>,
    scores: &mut [f32],
) {
    for (neighbour, nearness) in neighbours {
        for proof in goal.proofs_of(neighbour) {
            let vote = nearness / (proof.len() as f32).sqrt();
            proof.iter().for_each(|premise| scores[premise.index()] += vote);
        }
    }
}
