//! Proved goals vote for the premises of their proofs. The kinds of [`Votes`] differ in which goals are the voters.

use premisa_tptp::FormulaId;
use rustc_hash::FxHashMap;

use super::analogy::analogous_premises;
use super::profile::Profiles;
use super::sparse::Sparse;
use crate::library::goal::Goal;
use crate::ranking::{Ranking, best_of};
use crate::util::raise;

const NEIGHBOURS: usize = 96;
const CLOSE_NEIGHBOURS: usize = 24;
/// For one feature, or for the goal's place in the library, at most this many proved goals vote. They are looked for
/// among this many formulas on each side.
const MOST_VOTERS: usize = 16;
const REACH: usize = 64;
/// Only this many of the goal's features, the rarest, have voters.
const RAREST_FEATURES: usize = 40;
/// Offsets in the library's order are compared up to this size.
const LONGEST_OFFSET: usize = 64;

/// The votes for one premise. Sums are shares of the whole vote.
#[derive(Clone, Copy, Default)]
pub struct Votes {
    /// The vote of the nearest goals by features.
    pub broad: f32,
    /// The vote of the very nearest, with steeper weights.
    pub sharp: f32,
    /// The vote of the nearest goals by symbols.
    pub by_symbols: f32,
    /// The similarity of the nearest goal that uses it.
    pub nearest_user: f32,
    /// The vote of the nearest goals in the library's order.
    pub local: f32,
    /// The highest share of users among the goals with one of the goal's features.
    pub best_feature: f32,
    /// The mean of those shares.
    pub all_features: f32,
    /// The total confidence that it is the image of a premise of an analogue.
    pub analogy: f32,
    /// The vote of the proofs that use the goal as a premise.
    pub with_goal: f32,
}

impl Votes {
    /// A rough total, by which premises enter the pool.
    pub fn total(&self) -> f32 {
        let near = self.broad + self.sharp + self.by_symbols + self.local;
        near + self.all_features + self.analogy + 0.1 * (self.best_feature + self.with_goal)
    }
}

pub struct Voting {
    pub votes: Sparse<Votes>,
    /// The nearest proved goals, with their similarities.
    pub neighbours: Ranking,
    /// Votes of the close neighbours for the shapes of their premises.
    pub shape_votes: FxHashMap<u32, f32>,
    /// Their votes for how far before its goal a premise stands.
    pub offset_votes: [f32; LONGEST_OFFSET],
    /// The neighbours' positions in ascending order, each with the share of the broad vote from there on.
    later_shares: Vec<(usize, f32)>,
    /// The total weight of the local voters. It is high if the formulas around the goal have proofs.
    pub local_weight: f32,
    pub has_analogue: bool,
}

/// The items on both sides of `middle`, nearest first, with their distances.
pub fn outwards(
    items: &[FormulaId],
    middle: usize,
    reach: usize,
) -> impl Iterator<Item = (FormulaId, usize)> {
    let reach = reach.min(middle.max(items.len() - middle));
    (0..2 * reach).filter_map(move |step| {
        let distance = step / 2;
        let at = if step % 2 == 0 { middle.wrapping_sub(distance + 1) } else { middle + distance };
        Some((*items.get(at)?, distance))
    })
}

/// Each goal's share of a vote, if its weight is its similarity raised to `power`.
fn shares(goals: &[(FormulaId, f32)], power: i32) -> impl Iterator<Item = (FormulaId, f32)> {
    let total = goals.iter().map(|it| it.1.powi(power)).sum::<f32>().max(f32::MIN_POSITIVE);
    goals.iter().map(move |&(goal, similarity)| (goal, similarity.powi(power) / total))
}

impl Voting {
    /// `shared_symbols` has, for each formula, the weight of the symbols that it shares with the goal.
    pub fn count(
        goal: &Goal,
        profiles: &Profiles,
        position: usize,
        shared_symbols: &[f32],
    ) -> Self {
        let knowledge = goal.knowledge;
        let similarities = goal.similarities();
        let mut voting = Self {
            votes: Sparse::new(knowledge.formula_count()),
            neighbours: goal.nearest_proved(similarities, NEIGHBOURS),
            shape_votes: FxHashMap::default(),
            offset_votes: [0.0; LONGEST_OFFSET],
            later_shares: Vec::new(),
            local_weight: 0.0,
            has_analogue: false,
        };
        if voting.neighbours.is_empty() {
            return voting;
        }
        voting.count_neighbours(goal, profiles);

        let own_weight: f32 =
            goal.symbols.iter().map(|&(symbol, _)| knowledge.symbols().weight(symbol)).sum();
        let jaccard = |other: FormulaId| {
            let shared = shared_symbols[other.index()];
            shared / (own_weight + profiles.of(other).symbol_weight - shared + 1e-3)
        };
        let nearest = best_of(goal.proved().map(|other| (other, jaccard(other))), NEIGHBOURS / 2);
        voting.cast(goal, shares(&nearest, 3), |votes, share| votes.by_symbols += share);

        let around = outwards(knowledge.order(), position, REACH);
        let around = around.filter(|&(it, _)| !goal.proofs_of(it).is_empty()).take(MOST_VOTERS);
        let around: Ranking = around.map(|(it, gap)| (it, 1.0 / (2 + gap) as f32)).collect();
        voting.local_weight = around.iter().map(|&(_, weight)| weight).sum();
        voting.cast(goal, shares(&around, 1), |votes, share| votes.local += share);

        let users = goal.formulas.iter().flat_map(|&formula| goal.users_of(formula));
        let users: Ranking = users.take(MOST_VOTERS).map(|user| (user, 1.0)).collect();
        voting.cast(goal, shares(&users, 1), |votes, share| votes.with_goal += share);

        voting.count_by_feature(goal);
        for (premise, confidence) in analogous_premises(goal, profiles) {
            voting.votes.entry(premise).analogy += confidence;
            voting.has_analogue = true;
        }
        voting
    }

    fn cast(
        &mut self,
        goal: &Goal,
        voters: impl Iterator<Item = (FormulaId, f32)>,
        count: impl Fn(&mut Votes, f32),
    ) {
        for (voter, weight) in voters {
            goal.premises_of(voter).for_each(|premise| count(self.votes.entry(premise), weight));
        }
    }

    fn count_neighbours(&mut self, goal: &Goal, profiles: &Profiles) {
        let (knowledge, neighbours) = (goal.knowledge, self.neighbours.clone());
        let close = &neighbours[..neighbours.len().min(CLOSE_NEIGHBOURS)];
        self.cast(goal, shares(&neighbours, 2), |votes, share| votes.broad += share);
        self.cast(goal, shares(close, 5), |votes, share| votes.sharp += share);
        self.cast(goal, neighbours.iter().copied(), |votes, it| raise(&mut votes.nearest_user, it));
        for (neighbour, share) in shares(close, 3) {
            for premise in goal.premises_of(neighbour) {
                *self.shape_votes.entry(profiles.of(premise).shape).or_default() += share;
                let offset =
                    knowledge.position(neighbour).wrapping_sub(knowledge.position(premise));
                if let Some(votes) = self.offset_votes.get_mut(offset) {
                    *votes += share;
                }
            }
        }
        self.later_shares =
            shares(&neighbours, 2).map(|(it, share)| (knowledge.position(it), share)).collect();
        self.later_shares.sort_unstable_by_key(|&(position, _)| position);
        let mut later = 0.0;
        for (_, share) in self.later_shares.iter_mut().rev() {
            later += *share;
            *share = later;
        }
    }

    fn count_by_feature(&mut self, goal: &Goal) {
        let index = goal.knowledge.features();
        let mut features: Vec<u32> = goal.features.iter().map(|&(feature, _)| feature).collect();
        features.retain(|&feature| index.formulas(feature).len() > 1);
        features.sort_by_key(|&feature| index.formulas(feature).len());
        features.truncate(RAREST_FEATURES);
        let total_weight: f32 = features.iter().map(|&feature| index.weight(feature)).sum();
        let mut voters = Vec::new();
        let mut uses = vec![0u16; goal.knowledge.formula_count()];
        for feature in features {
            let with_feature = index.formulas(feature);
            let middle = with_feature.partition_point(|it| Some(it) < goal.formulas.last());
            let proofs = outwards(with_feature, middle, REACH).flat_map(|it| goal.proofs_of(it.0));
            voters.clear();
            voters.extend(proofs.take(MOST_VOTERS));
            let premises = || voters.iter().copied().flatten();
            premises().for_each(|premise| uses[premise.index()] += 1);
            let (each, weight) =
                (1.0 / (voters.len() as f32 + 1.5), index.weight(feature) / total_weight);
            for &premise in premises() {
                let share = each * f32::from(std::mem::take(&mut uses[premise.index()]));
                let votes = self.votes.entry(premise);
                raise(&mut votes.best_feature, share);
                votes.all_features += weight * share;
            }
        }
    }

    /// The share of the broad vote that was cast by goals that could have used a premise at this position.
    pub fn share_after(&self, position: usize) -> f32 {
        let first_later = self.later_shares.partition_point(|&(voter, _)| voter <= position);
        self.later_shares.get(first_later).map_or(0.0, |&(_, share)| share)
    }
}
