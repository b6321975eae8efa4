//! Distance-weighted k nearest neighbours, as a family: four measures of similarity times eight values of k.
//!
//! Each of the k nearest proved goals gives `similarity / sqrt(|D|)` to each premise of its proof D. Every formula
//! also gets its own similarity, so the ranker works without proofs and can suggest an unused premise.

use premisa_tptp::FormulaId;

use super::ranker::Ranker;
use crate::library::goal::{Goal, Neighbourhood};
use crate::ranking::Ranking;

const NEIGHBOUR_COUNTS: [usize; 8] = [5, 10, 20, 40, 80, 120, 160, 240];

/// A measure of similarity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Measure {
    /// The square of the sum of IDF² over the shared features.
    Idf,
    /// The cube of the cosine between IDF-weighted vectors.
    IdfNormalised,
    /// The sum of 1 / sqrt(df) over the shared features, squared.
    Inverse,
    /// The same, divided by the formula's number of features.
    InverseNormalised,
}

const MEASURES: [(Measure, &str); 4] = [
    (Measure::Idf, "idf"),
    (Measure::IdfNormalised, "idf-normalised"),
    (Measure::Inverse, "inverse"),
    (Measure::InverseNormalised, "inverse-normalised"),
];

impl Measure {
    fn of_all_formulas(self, goal: &Goal) -> Vec<f32> {
        let index = goal.knowledge.features();
        let mut sums = match self {
            Self::IdfNormalised => {
                return goal.similarities().iter().map(|cosine| cosine.powi(3)).collect();
            }
            Self::Idf => goal.overlaps(|feature| index.weight(feature).powi(2)),
            _ => goal.overlaps(|feature| (index.formulas(feature).len() as f32).sqrt().recip()),
        };
        goal.knowledge.countermodels().raise_similarities(goal.formulas, &mut sums);
        sums.iter_mut().for_each(|sum| *sum *= *sum);
        if self == Self::InverseNormalised {
            for (formula, sum) in sums.iter_mut().enumerate() {
                *sum /= index.features(FormulaId::from_index(formula)).len().max(1) as f32;
            }
        }
        sums
    }

    fn search(self, goal: &Goal) -> Neighbourhood {
        let similarities = self.of_all_formulas(goal);
        let [.., largest_count] = NEIGHBOUR_COUNTS;
        let nearest_proved = goal.nearest_proved(&similarities, largest_count);
        Neighbourhood { similarities, nearest_proved }
    }
}

/// One member of the family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Knn {
    measure: Measure,
    neighbours: usize,
}

impl Knn {
    /// The member that plain `knn` names.
    pub const STANDARD: Self = Self { measure: Measure::IdfNormalised, neighbours: 80 };

    pub fn family() -> impl Iterator<Item = Self> {
        MEASURES.into_iter().flat_map(|(measure, _)| {
            NEIGHBOUR_COUNTS.map(|neighbours| Self { measure, neighbours })
        })
    }

    pub fn name(self) -> String {
        format!("knn-{}-{}", MEASURES[self.measure as usize].1, self.neighbours)
    }

    /// The pattern of the members' names, for messages.
    pub fn name_pattern() -> String {
        let counts = NEIGHBOUR_COUNTS.map(|count| count.to_string());
        format!("knn-{{{}}}-{{{}}}", MEASURES.map(|(_, name)| name).join(","), counts.join(","))
    }
}

impl Ranker for Knn {
    fn rank(&self, goal: &Goal, top: usize) -> Ranking {
        let neighbourhood =
            goal.neighbourhoods[self.measure as usize].get_or_init(|| self.measure.search(goal));
        let mut scores = neighbourhood.similarities.clone();
        let nearest = &neighbourhood.nearest_proved;
        vote(goal, &nearest[..nearest.len().min(self.neighbours)], &mut scores);
        goal.best(&scores, top)
    }
}

/// Adds each neighbour's votes for the premises of its proofs.
pub fn vote(goal: &Goal, neighbours: &[(FormulaId, f32)], scores: &mut [f32]) {
    for &(neighbour, similarity) in neighbours {
        for proof in goal.proofs_of(neighbour) {
            let vote = similarity / (proof.len() as f32).sqrt();
            proof.iter().for_each(|premise| scores[premise.index()] += vote);
        }
    }
}
