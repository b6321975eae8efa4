//! What is computed once for a goal, the pool of premises drawn from that, and their inputs for the first two stages.

use std::borrow::Cow;

use fixedbitset::FixedBitSet;
use premisa_tptp::FormulaId;

use super::inputs::{GoalInputs, Inputs, OverlapInputs, PairInputs, PremiseInputs, UsageInputs};
use super::matching::Match;
use super::profile::Profiles;
use super::sparse::Sparse;
use super::statistics::{Counts, Statistics};
use super::targets::Targets;
use super::typing::Typing;
use super::voting::{Voting, outwards};
use crate::formula::outline::Polarity;
use crate::library::goal::Goal;
use crate::ranking::{Ranking, best_of};
use crate::trees::forest::{Row, WIDTH};
use crate::util::{raise, sorted_set};

/// The number of premises that each source adds to the pool.
const POOL_BY_SIMILARITY: usize = 400;
const POOL_BY_SYMBOLS: usize = 400;
const POOL_BY_VOTES: usize = 384;
const POOL_BY_ORDER: usize = 64;
/// The goal is compared with at most this many of the goals that used a premise, the latest.
const MOST_USERS: usize = 24;

pub struct GoalAnalysis<'a> {
    pub goal: &'a Goal<'a>,
    pub profiles: &'a Profiles,
    pub counts: Cow<'a, Counts>,
    /// The goal's symbols and features, by number.
    pub symbols: FixedBitSet,
    pub features: FixedBitSet,
    pub targets: Targets,
    pub typing: Typing,
    voting: Voting,
    /// For each formula, the weight of the symbols that it shares with the goal.
    shared_symbols: Vec<f32>,
    /// The symbols in the goal's conclusions, ascending.
    conclusion_symbols: Vec<u32>,
    /// For each basic fact about a symbol of the goal: its highest weight, and the sum of its weights times IDF.
    basic_facts: Sparse<[f32; 2]>,
    /// The total weight of the goal's symbols, and the norm of its feature vector.
    symbol_weight: f32,
    norm: f32,
    /// The goal's position in the library, and the allowed premises just before it, nearest first.
    position: usize,
    preceding: Vec<FormulaId>,
    most_similar: Ranking,
    /// A row with only the goal's own inputs.
    goal_row: Row,
}

fn set_of(bag: &[(u32, u16)], capacity: usize) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(capacity);
    set.extend(bag.iter().map(|&(number, _)| number as usize));
    set
}

impl<'a> GoalAnalysis<'a> {
    pub fn new(statistics: &'a Statistics, goal: &'a Goal<'a>) -> Self {
        let (knowledge, profiles) = (goal.knowledge, &statistics.profiles);
        let (symbols, features) = (knowledge.symbols(), knowledge.features());
        let canonical =
            goal.formulas.iter().flat_map(|&it| knowledge.canonical_outline(it).literals());
        let own = goal.symbols.iter().map(|&(symbol, _)| symbol);
        let with_synonyms = sorted_set(own.chain(knowledge.symbols_in(canonical)));
        let weighted_symbols =
            || with_synonyms.iter().map(|&symbol| (symbol, symbols.weight(symbol)));
        let shared_symbols = symbols.overlaps(weighted_symbols());
        let positions = goal.formulas.iter().map(|&formula| knowledge.position(formula));
        let position = positions.max().unwrap_or(knowledge.formula_count());
        let earlier = knowledge.order()[..position].iter().rev().copied();
        let preceding = earlier.filter(|it| goal.allowed.contains(it.index())).take(POOL_BY_ORDER);
        let conclusions = goal.formulas.iter().flat_map(|&formula| {
            let assumption =
                if knowledge.is_assumed(formula) { Polarity::Positive } else { Polarity::Negative };
            knowledge.outline(formula).core().filter(move |literal| literal.polarity != assumption)
        });
        let mut basic_facts: Sparse<[f32; 2]> = Sparse::new(knowledge.formula_count());
        for (symbol, idf) in weighted_symbols() {
            for (formula, weight) in profiles.basic_facts_of(symbol) {
                let [highest, sum] = basic_facts.entry(formula);
                (*highest, *sum) = (highest.max(weight), *sum + weight * idf);
            }
        }
        let squares = goal.features.iter().map(|&(feature, _)| features.weight(feature).powi(2));
        let mut targets = Targets::new(goal);
        let mut analysis = Self {
            goal,
            profiles,
            counts: statistics.counts_for(goal),
            symbols: set_of(&goal.symbols, symbols.feature_count()),
            features: set_of(&goal.features, features.feature_count()),
            voting: Voting::count(goal, profiles, position, &shared_symbols),
            typing: Typing::infer(goal, &profiles.rules, &mut targets),
            targets,
            shared_symbols,
            conclusion_symbols: knowledge.symbols_in(conclusions),
            basic_facts,
            symbol_weight: weighted_symbols().map(|(_, weight)| weight).sum::<f32>() + 1e-3,
            norm: squares.sum::<f32>().sqrt() + 1e-3,
            position,
            preceding: preceding.collect(),
            most_similar: goal.best(goal.similarities(), POOL_BY_SIMILARITY),
            goal_row: [0; WIDTH],
        };
        analysis.goal_inputs().write_to(&mut analysis.goal_row);
        analysis
    }

    fn goal_inputs(&self) -> GoalInputs {
        let (goal, voting) = (self.goal, &self.voting);
        let nth = |ranking: &Ranking, place: usize| ranking.get(place).map_or(0.0, |it| it.1);
        let literals =
            || goal.formulas.iter().flat_map(|&it| goal.knowledge.outline(it).literals());
        let nearest_proofs =
            voting.neighbours.iter().take(8).flat_map(|&(it, _)| goal.proofs_of(it));
        let preceding = self.preceding.iter().take(12);
        GoalInputs {
            allowed_premises: goal.allowed.count_ones(..) as f32,
            proved_share: self.counts.proofs / goal.knowledge.formula_count() as f32,
            first_neighbour_similarity: nth(&voting.neighbours, 0),
            ninth_neighbour_similarity: nth(&voting.neighbours, 8),
            neighbour_proof_sizes: nearest_proofs.map(Vec::len).sum::<usize>() as f32,
            local_vote_weight: voting.local_weight,
            has_proved_analogue: voting.has_analogue.into(),
            best_similarity: nth(&self.most_similar, 0),
            seventeenth_similarity: nth(&self.most_similar, 16),
            // This is low if the library's order means nothing.
            preceding_similarity: preceding.map(|&it| goal.similarity(it)).sum(),
            symbols: goal.symbols.len() as f32,
            literals: literals().filter(|it| !it.is_guard).count() as f32,
            guards: literals().filter(|it| it.is_guard).count() as f32,
        }
    }

    fn has_symbol(&self, symbol: Option<u32>) -> bool {
        symbol.is_some_and(|it| self.symbols.contains(it as usize))
    }

    /// The candidates of the first stage, in ascending order of id.
    pub fn pool(&self) -> Vec<FormulaId> {
        let allowed = &self.goal.allowed;
        let by_symbols = self.goal.allowed_premises().map(|premise| {
            let (profile, shared) =
                (self.profiles.of(premise), self.shared_symbols[premise.index()]);
            // The early mentions of a symbol are its definition and basic laws. They bring in symbols that the goal
            // lacks, so those cost them less.
            let lateness = 2.0 + profile.earlier_mentions;
            let missing = (profile.symbol_weight - shared) * (1.0 - 1.5 / lateness);
            let boost = 1.0 + if self.has_symbol(profile.trigger) { 40.0 } else { 4.0 } / lateness;
            (premise, (shared + 2.0).sqrt() / (missing + 2.0) * boost * shared.min(1.0))
        });
        let voted =
            self.voting.votes.entries().iter().filter(|(it, _)| allowed.contains(it.index()));
        let by_symbols = best_of(by_symbols, POOL_BY_SYMBOLS);
        let by_votes =
            best_of(voted.map(|(premise, votes)| (*premise, votes.total())), POOL_BY_VOTES);
        let best = [&self.most_similar, &by_symbols, &by_votes].into_iter().flatten();
        let mut pool = FixedBitSet::with_capacity(allowed.len());
        pool.extend(best.map(|(premise, _)| premise.index()));
        pool.extend(self.preceding.iter().map(|premise| premise.index()));
        pool.extend(self.typing.firings.keys().map(|premise| premise.index()));
        pool.extend(self.basic_facts.entries().iter().map(|(premise, _)| premise.index()));
        pool.intersect_with(allowed);
        pool.ones().map(FormulaId::from_index).collect()
    }

    pub fn first_stage_row(&self, premise: FormulaId) -> Row {
        let knowledge = self.goal.knowledge;
        let (profile, votes) = (self.profiles.of(premise), self.voting.votes.get(premise));
        let usage = &self.counts.premises[premise.index()];
        let similarity = self.goal.similarity(premise);
        let shared = self.shared_symbols[premise.index()];
        let norm = knowledge.features().squared_norms()[premise.index()].sqrt() + 1e-3;
        let last_position = self.preceding.first().map_or(0, |&last| knowledge.position(last));
        let firing = self.typing.firings.get(&premise).copied().unwrap_or_default();
        let &[best_basic_fact, basic_fact_sum] = self.basic_facts.get(premise);
        let mut row = self.goal_row;
        row[PremiseInputs::COLUMNS].copy_from_slice(&profile.codes);
        PairInputs {
            similarity,
            relative_similarity: similarity / (self.most_similar[0].1 + 1e-6),
            premise_coverage: similarity * self.norm / norm,
            goal_coverage: similarity * norm / self.norm,
            goal_symbol_coverage: shared / self.symbol_weight,
            premise_symbol_coverage: (shared + 0.01) / (profile.symbol_weight + 0.01),
            missing_symbol_weight: profile.symbol_weight - shared - 1e-3,
            trigger_in_goal: self.has_symbol(profile.trigger).into(),
            // This is zero for a premise that comes after the goal.
            distance: (last_position + 1).saturating_sub(knowledge.position(premise)) as f32,
            relative_position: knowledge.position(premise) as f32 / (self.position + 1) as f32,
            uses: usage.uses,
            use_share: usage.uses / (self.counts.proofs + 1.0),
            triggered_rate: usage.triggered.smoothed(0.05),
            broad_votes: votes.broad,
            sharp_votes: votes.sharp,
            symbol_votes: votes.by_symbols,
            nearest_user_similarity: votes.nearest_user,
            local_votes: votes.local,
            best_feature_votes: votes.best_feature,
            mean_feature_votes: votes.all_features,
            analogy: votes.analogy,
            used_with_goal: votes.with_goal,
            typing_depth: firing.depth,
            new_typing_facts: firing.new_facts,
            known_typing_facts: firing.known_facts,
            typing_refutations: firing.refutations,
            best_basic_fact,
            basic_fact_sum,
            newest_symbol_in_goal: self.has_symbol(profile.newest).into(),
        }
        .write_to(&mut row);
        row
    }

    /// Extends a row of the first stage. Later stages need the match again.
    pub fn add_second_stage_inputs(&self, premise: FormulaId, row: &mut Row) -> Match {
        self.overlap_inputs(premise).write_to(row);
        self.usage_inputs(premise).write_to(row);
        let found = Match::new(self.goal.knowledge.canonical_outline(premise), &self.targets);
        found.inputs.write_to(row);
        found
    }

    fn overlap_inputs(&self, premise: FormulaId) -> OverlapInputs {
        let (goal, knowledge) = (self.goal, self.goal.knowledge);
        let (symbols, features) = (knowledge.symbols(), knowledge.features());
        let own_features = features.features(premise);
        let (mut shared, mut rarest) = (0.0, None);
        for &feature in own_features.iter().filter(|&&it| self.features.contains(it as usize)) {
            shared += 1.0;
            rarest = rarest
                .filter(|&it| features.weight(it) >= features.weight(feature))
                .or(Some(feature));
        }
        let with_rarest = rarest.map_or(&[][..], |feature| features.formulas(feature));
        let before = with_rarest.partition_point(|&it| it < premise);
        let between = with_rarest[before..].partition_point(|it| Some(it) < goal.formulas.last());
        let adjacent = outwards(knowledge.order(), knowledge.position(premise), 3)
            .filter(|(it, _)| *it != premise && !goal.formulas.contains(it));
        let shape = self.profiles.of(premise).shape;
        let mut inputs = OverlapInputs {
            shared_feature_share: shared / own_features.len().max(1) as f32,
            missing_features: own_features.len() as f32 - shared,
            rarest_feature_frequency: with_rarest.len() as f32,
            rarest_feature_before: before as f32,
            rarest_feature_between: between as f32,
            adjacent_similarity: adjacent.map(|(it, _)| goal.similarity(it)).sum(),
            has_goal_shape: goal
                .formulas
                .iter()
                .any(|&it| self.profiles.of(it).shape == shape)
                .into(),
            ..OverlapInputs::default()
        };
        for &symbol in symbols.features(premise) {
            let weight = symbols.weight(symbol);
            if self.symbols.contains(symbol as usize) {
                raise(&mut inputs.rarest_shared_symbol, weight);
                inputs.weight_in_conclusion +=
                    self.conclusion_symbols.binary_search(&symbol).map_or(0.0, |_| weight);
            } else {
                inputs.missing_symbols += 1.0;
                raise(&mut inputs.rarest_missing_symbol, weight);
            }
        }
        inputs
    }

    fn usage_inputs(&self, premise: FormulaId) -> UsageInputs {
        let (goal, voting, knowledge) = (self.goal, &self.voting, self.goal.knowledge);
        let (shape, position) = (self.profiles.of(premise).shape, knowledge.position(premise));
        let (own, alike) =
            (&self.counts.premises[premise.index()], &self.counts.shapes[shape as usize]);
        let (mut users, mut similarity, mut best, mut distance) = (0.0f32, 0.0, 0.0f32, usize::MAX);
        for user in goal.users_of(premise).rev().take(MOST_USERS) {
            users += 1.0;
            similarity += goal.similarity(user);
            raise(&mut best, goal.similarity(user));
            distance = distance.min(knowledge.position(user).abs_diff(self.position));
        }
        let later_voter_share = voting.share_after(position);
        let offset = self.position.wrapping_sub(position);
        let own_proof = goal.first_proof_of(premise);
        UsageInputs {
            times_triggered: own.triggered.opportunities,
            times_covered_by_goal: own.covered_by_goal.opportunities,
            times_covered_by_proof: own.covered_by_proof.opportunities,
            covered_by_goal_rate: own.covered_by_goal.smoothed(alike.covered_by_goal.smoothed(0.1)),
            covered_by_proof_rate: own
                .covered_by_proof
                .smoothed(alike.covered_by_proof.smoothed(0.1)),
            shape_triggered_rate: alike.triggered.smoothed(0.05),
            shape_covered_by_goal_rate: alike.covered_by_goal.smoothed(0.1),
            shape_covered_by_proof_rate: alike.covered_by_proof.smoothed(0.1),
            triggered_share_of_uses: own.triggered.uses / (own.uses + 0.5),
            mean_user_similarity: similarity / users.max(1.0),
            best_user_similarity: best,
            nearest_user_distance: distance as f32,
            later_voter_share,
            later_voter_rate: (voting.votes.get(premise).broad + 0.002)
                / (later_voter_share + 0.04),
            shape_votes: voting.shape_votes.get(&shape).copied().unwrap_or(0.0),
            offset_votes: voting.offset_votes.get(offset).copied().unwrap_or(0.0),
            own_proof_size: own_proof.len() as f32,
            own_proof_votes: own_proof.iter().map(|&it| voting.votes.get(it).broad).sum(),
        }
    }
}
