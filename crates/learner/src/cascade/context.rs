//! The inputs that describe a premise among the other likely premises, so that a ranking completes whole proofs.
//!
//! The *mass* of a symbol, feature or literal is the sum of the probabilities of the premises that have it. A premise
//! becomes more likely if the others supply its symbols, or have an open literal that it would resolve with. It becomes
//! less likely if the others already cover the same parts of the goal.

use fixedbitset::FixedBitSet;
use premisa_tptp::FormulaId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::GoalAnalysis;
use super::inputs::{ContextInputs, DemandInputs, EstimateInputs, Inputs, LinkInputs};
use super::matching::{LINK_SLOTS, Link, Match};
use super::sparse::Sparse;
use super::statistics::MOST_TRIGGERED;
use super::targets::{NEGATIVE, POSITIVE};
use super::voting::outwards;
use crate::library::index::FeatureIndex;
use crate::ranking::best_of;
use crate::trees::forest::Row;
use crate::util::{raise, sorted_set};

/// Less likely premises add no mass.
const LEAST_PROBABILITY: f32 = 0.015;
/// The facts about a symbol with less mass are not suggested.
const LEAST_SYMBOL_MASS: f32 = 0.04;
/// Co-use is counted for this many premises, the likeliest, in the proofs of this many goals that use each.
const LIKELIEST: usize = 24;
const USERS: usize = 20;

/// What the likely premises say about one formula.
#[derive(Clone, Copy, Default)]
struct Association {
    /// Its own probability, if that is at least [`LEAST_PROBABILITY`].
    mass: f32,
    /// The sum and the highest of P(L) * P(it is used | L is used), over the likeliest premises L.
    co_use: f32,
    best_co_use: f32,
    /// Over the proofs that use it, how likely their other premises are: the highest, and a sum.
    best_proof: f32,
    all_proofs: f32,
    /// The mass of the likeliest premises whose own proofs use it.
    in_likely_proofs: f32,
    /// Over the symbols of which it is a basic fact, the highest product of its weight and their mass.
    basic_fact: f32,
}

pub struct Context<'a> {
    analysis: &'a GoalAnalysis<'a>,
    associations: Sparse<Association>,
    symbols: Vec<f32>,
    features: FxHashMap<u32, f32>,
    shapes: FxHashMap<u32, f32>,
    triggers: FxHashMap<Option<u32>, f32>,
    targets: [f32; u64::BITS as usize],
    /// For each key of a link, the masses of its positive and of its negative literals.
    links: Vec<[f32; 2]>,
    /// For each typing rule, how far the likely premises need what it derives.
    demand: FxHashMap<FormulaId, DemandInputs>,
    /// The probabilities of all premises, descending.
    probabilities: Vec<f32>,
    total: f32,
}

fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// The keys of a premise's links, each with its side: 0 if positive, 1 if negative.
fn link_keys(found: &Match) -> Vec<(u16, usize)> {
    let mut keys = Vec::new();
    for Link { coarse, fine, signs } in found.links.iter().copied() {
        for side in (0..2).filter(|&side| signs & [POSITIVE, NEGATIVE][side] != 0) {
            keys.extend(fine.into_iter().chain([coarse]).map(|key| (key, side)));
        }
    }
    sorted_set(keys)
}

impl<'a> Context<'a> {
    pub fn new(
        analysis: &'a GoalAnalysis<'a>,
        premises: &[FormulaId],
        matches: &[Match],
        probabilities: &[f32],
    ) -> Self {
        let knowledge = analysis.goal.knowledge;
        let mut wanted = vec![0.0; analysis.targets.count.into()];
        for ((premise, found), &mass) in premises.iter().zip(matches).zip(probabilities) {
            // A typing rule counts for less, since `demand` already passes the demand for it on to its parents.
            let mass =
                if analysis.typing.firings.contains_key(premise) { 0.3 * mass } else { mass };
            found.facts.iter().for_each(|&fact| wanted[usize::from(fact)] += mass);
        }
        let mut context = Self {
            analysis,
            associations: Sparse::new(knowledge.formula_count()),
            symbols: vec![0.0; knowledge.symbols().feature_count()],
            features: FxHashMap::with_capacity_and_hasher(1024, Default::default()),
            shapes: FxHashMap::default(),
            triggers: FxHashMap::default(),
            targets: [0.0; _],
            links: vec![[0.0; 2]; LINK_SLOTS],
            demand: analysis.typing.demand(wanted),
            probabilities: probabilities.to_vec(),
            total: probabilities.iter().sum(),
        };
        context.probabilities.sort_unstable_by(|a, b| b.total_cmp(a));
        for ((&premise, found), &mass) in premises.iter().zip(matches).zip(probabilities) {
            if mass >= LEAST_PROBABILITY {
                context.add_mass(premise, found, mass);
            }
        }
        context.count_co_use();
        for (symbol, &mass) in (0..).zip(&context.symbols).filter(|it| *it.1 > LEAST_SYMBOL_MASS) {
            for (formula, weight) in analysis.profiles.basic_facts_of(symbol) {
                let fact = context.associations.entry(formula);
                raise(&mut fact.basic_fact, weight * (mass - fact.mass).min(1.0));
            }
        }
        context
    }

    fn add_mass(&mut self, premise: FormulaId, found: &Match, mass: f32) {
        let (knowledge, profile) =
            (self.analysis.goal.knowledge, self.analysis.profiles.of(premise));
        self.associations.entry(premise).mass = mass;
        for &symbol in knowledge.symbols().features(premise) {
            self.symbols[symbol as usize] += mass;
        }
        for &feature in knowledge.features().features(premise) {
            *self.features.entry(feature).or_default() += mass;
        }
        *self.shapes.entry(profile.shape).or_default() += mass;
        *self.triggers.entry(profile.trigger).or_default() += mass;
        bits(found.matched_targets).for_each(|target| self.targets[target] += mass);
        for (key, side) in link_keys(found) {
            self.links[usize::from(key)][side] += mass;
        }
    }

    fn count_co_use(&mut self) {
        let goal = self.analysis.goal;
        let mut counted = FxHashSet::default();
        let likely = self.associations.entries().iter().map(|(premise, it)| (*premise, it.mass));
        for (likely_premise, mass) in best_of(likely, LIKELIEST) {
            for premise in goal.premises_of(likely_premise) {
                self.associations.entry(premise).in_likely_proofs += mass;
            }
            let users = goal.users_of(likely_premise);
            let users = best_of(users.map(|user| (user, goal.similarity(user))), USERS);
            let mut used_with: Vec<FormulaId> = Vec::new();
            for &(user, _) in &users {
                let is_new = counted.insert(user);
                for proof in goal.proofs_of(user) {
                    used_with.extend(proof.iter().filter(|&&premise| premise != likely_premise));
                    if is_new {
                        self.count_proof(proof);
                    }
                }
            }
            used_with.sort_unstable();
            for repeats in used_with.chunk_by(FormulaId::eq) {
                let co_use = mass * repeats.len() as f32 / (users.len() + 1) as f32;
                let association = self.associations.entry(repeats[0]);
                association.co_use += co_use;
                raise(&mut association.best_co_use, co_use);
            }
        }
    }

    fn count_proof(&mut self, proof: &[FormulaId]) {
        let total: f32 = proof.iter().map(|&premise| self.associations.get(premise).mass).sum();
        for &premise in proof {
            let association = self.associations.entry(premise);
            let others =
                (total - association.mass) / (proof.len() as f32 * (self.total + 1.0)).sqrt();
            raise(&mut association.best_proof, others);
            association.all_proofs += others.powi(3);
        }
    }

    /// Premises that the likely ones suggest, with scores: facts about their symbols, typing rules for their guards,
    /// and premises that are used with them. One premise can occur more than once.
    pub fn suggestions(&self) -> impl Iterator<Item = (FormulaId, f32)> {
        let (analysis, symbols) = (self.analysis, self.analysis.goal.knowledge.symbols());
        let presence = |symbol: u32| match analysis.symbols.contains(symbol as usize) {
            true => 1.0,
            false => self.symbols[symbol as usize].min(1.0),
        };
        let triggers = (0..self.symbols.len()).filter(|&it| self.symbols[it] > LEAST_SYMBOL_MASS);
        let facts = triggers
            .flat_map(|it| analysis.profiles.symbols[it].triggered.iter().take(MOST_TRIGGERED));
        let facts = facts.map(move |&fact| {
            let present: f32 =
                symbols.features(fact).iter().map(|&it| 0.03 + 0.97 * presence(it)).product();
            let prior = 0.03 + 0.3 / (2.0 + analysis.profiles.of(fact).earlier_mentions);
            let rate = analysis.counts.premises[fact.index()].covered_by_proof;
            (fact, present * rate.smoothed(prior))
        });
        let rules = self.demand.iter().map(|(&rule, demand)| (rule, demand.shared));
        let associated = self.associations.entries().iter().map(|(premise, it)| {
            (*premise, 0.5 * it.co_use + 0.2 * it.in_likely_proofs + 0.04 * it.basic_fact)
        });
        facts.chain(rules).chain(associated)
    }

    /// Writes a candidate's inputs into its row. The mass of "the others" leaves out the candidate's own.
    pub fn describe(&self, premise: FormulaId, found: &Match, probability: f32, row: &mut Row) {
        let GoalAnalysis { goal, profiles, counts, .. } = self.analysis;
        let (knowledge, profile) = (goal.knowledge, profiles.of(premise));
        let association = self.associations.get(premise);
        let others = |mass: f32| (mass - association.mass).max(0.0);
        let others_in = |mass: Option<&f32>| others(mass.copied().unwrap_or(0.0));
        let symbols = Support::of(premise, knowledge.symbols(), &self.analysis.symbols, |it| {
            others(self.symbols[it as usize])
        });
        let features = Support::of(premise, knowledge.features(), &self.analysis.features, |it| {
            others_in(self.features.get(&it))
        });
        let uniqueness = |target: usize| 1.0 / (1.0 + 4.0 * others(self.targets[target]));
        let adjacent = outwards(knowledge.order(), knowledge.position(premise), 4)
            .filter(|it| it.0 != premise)
            .map(|(it, distance)| self.associations.get(it).mass / (1 + distance) as f32);
        let own_proof = goal.first_proof_of(premise);
        let own_proof_mass: f32 = own_proof.iter().map(|&it| self.associations.get(it).mass).sum();
        let prior = counts.shapes[profile.shape as usize].covered_by_proof.smoothed(0.1);
        let rate = counts.premises[premise.index()].covered_by_proof.smoothed(prior);
        ContextInputs {
            relative_probability: probability / self.probabilities[0],
            rank: self.probabilities.partition_point(|&higher| higher > probability) as f32,
            total_probability: self.total,
            best_probability: self.probabilities[0],
            co_use: association.co_use,
            relative_co_use: association.co_use / (self.total + 0.1),
            best_co_use: association.best_co_use,
            best_proof: association.best_proof,
            all_proofs: association.all_proofs,
            in_likely_proofs: association.in_likely_proofs,
            basic_fact: association.basic_fact,
            newest_symbol_mass: profile.newest.map_or(0.0, |it| others(self.symbols[it as usize])),
            own_proof_mass,
            mean_own_proof_mass: own_proof_mass / (own_proof.len() as f32 + 0.5),
            adjacent_mass: adjacent.sum(),
            same_shape_mass: others_in(self.shapes.get(&profile.shape)),
            same_trigger_mass: others_in(self.triggers.get(&profile.trigger)),
            trigger_mass: profile.trigger.map_or(0.0, |it| others(self.symbols[it as usize])),
            least_supplied_symbol: symbols.least_supplied,
            expected_use_rate: symbols.least_supplied * rate,
            supplied_symbols: symbols.supplied,
            unsupplied_symbols: symbols.unsupplied,
            unsupplied_symbol_share: symbols.unsupplied / (profile.symbol_weight + 0.01),
            unique_symbols: symbols.unique,
            best_unique_symbol: symbols.best_unique,
            least_supplied_feature: features.least_supplied,
            supplied_features: features.supplied,
            best_supplied_feature: features.best_supplied,
            unsupplied_features: features.unsupplied,
            unsupplied_feature_share: features.unsupplied / (features.weight + 0.01),
            unique_features: features.unique,
            best_unique_feature: features.best_unique,
            unique_targets: bits(found.matched_targets).map(uniqueness).sum(),
            best_unique_target: bits(found.matched_targets).map(uniqueness).fold(0.0, f32::max),
        }
        .write_to(row);
        EstimateInputs { probability }.write_to(row);
        self.link_inputs(found, association.mass).write_to(row);
        self.demand.get(&premise).copied().unwrap_or_default().write_to(row);
    }

    /// `own` is the premise's own mass. The exact inputs compare the fine keys of links, and the others the coarse.
    fn link_inputs(&self, found: &Match, own: f32) -> LinkInputs {
        const AMPLE: f32 = 8.0;
        let mut inputs =
            LinkInputs { least_supply: AMPLE, least_exact_supply: AMPLE, ..LinkInputs::default() };
        for link in &found.links {
            let others = |key: u16| {
                let [positive, negative] = self.links[usize::from(key)];
                let own_part = |sign| if link.signs & sign == 0 { 0.0 } else { own };
                [(positive - own_part(POSITIVE)).max(0.0), (negative - own_part(NEGATIVE)).max(0.0)]
            };
            let ([supply, demand], fine) = (others(link.coarse), link.fine.map(others));
            if link.signs & POSITIVE != 0 {
                let [exact_supply, exact_demand] = fine.unwrap_or_default();
                raise(&mut inputs.demand, demand);
                raise(&mut inputs.exact_demand, exact_demand);
                raise(&mut inputs.unmet_demand, demand / (supply + 0.1));
                raise(&mut inputs.unmet_exact_demand, exact_demand / (exact_supply + 0.1));
            }
            if link.signs & NEGATIVE != 0 {
                let exact_supply = fine.map(|[supply, _]| supply);
                inputs.least_supply = inputs.least_supply.min(supply);
                inputs.least_exact_supply =
                    inputs.least_exact_supply.min(exact_supply.unwrap_or(AMPLE));
                raise(&mut inputs.best_exact_supply, exact_supply.unwrap_or(0.0));
                inputs.unsupplied += 1.0 - supply.min(1.0);
            }
        }
        inputs
    }
}

/// How far the goal and the other premises supply a premise's symbols, or its features.
#[derive(Default)]
struct Support {
    weight: f32,
    /// Of those that the goal lacks: the least mass, and the weights that the others do and do not supply.
    least_supplied: f32,
    supplied: f32,
    best_supplied: f32,
    unsupplied: f32,
    /// Of those that the goal has: the weight that no other premise covers.
    unique: f32,
    best_unique: f32,
}

impl Support {
    /// `mass` gives the mass of an entry of the index among the other premises.
    fn of(
        premise: FormulaId,
        index: &FeatureIndex,
        in_goal: &FixedBitSet,
        mass: impl Fn(u32) -> f32,
    ) -> Self {
        let mut support = Self { least_supplied: 2.0, ..Self::default() };
        for &item in index.features(premise) {
            let (weight, mass) = (index.weight(item), mass(item));
            support.weight += weight;
            if in_goal.contains(item as usize) {
                let unique = weight / (1.0 + 4.0 * mass);
                support.unique += unique;
                raise(&mut support.best_unique, unique);
            } else {
                let mass = mass.min(1.0);
                support.least_supplied = support.least_supplied.min(mass);
                support.supplied += weight * mass;
                raise(&mut support.best_supplied, weight * mass);
                support.unsupplied += weight * (1.0 - mass);
            }
        }
        support
    }
}
