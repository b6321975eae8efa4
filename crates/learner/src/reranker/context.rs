//! The inputs that describe a premise beside the other likely premises, so that a ranking completes whole sets.
//!
//! The *mass* of a symbol, feature or literal is the sum of the probabilities of the premises that have it. A premise
//! gains if the others bring in its symbols or leave open a literal that it closes, and loses if they do its job.

use premisa_tptp::FormulaId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::evidence::outwards;
use super::matching::{LINK_SLOTS, Match};
use super::pairs::Pairs;
use super::sites::{NEGATIVE, POSITIVE};
use super::sparse::Sparse;
use super::usage::MOST_TRIGGERED;
use crate::goal::best_of;

pub(super) const CONTEXT_INPUTS: usize = 45;
/// Less likely premises add no mass.
const LEAST_PROBABILITY: f32 = 0.015;
/// The facts about a symbol with less mass are not suggested.
const LEAST_SYMBOL_MASS: f32 = 0.04;
/// The users of so many premises, the likeliest, are heard, and so many of each.
const LEADERS: usize = 24;
const USERS: usize = 20;

/// What the likely premises say about one formula.
#[derive(Clone, Copy, Default)]
struct Company {
    /// Its own probability, if that counts.
    mass: f32,
    /// The sum and the highest of P(leader) * P(it is used | the leader is).
    co_use: f32,
    best_co_use: f32,
    /// Over the proofs that use it, how likely their other premises are: the highest, and a sum.
    best_proof: f32,
    all_proofs: f32,
    /// The mass of the leaders whose own proofs use it.
    beneath: f32,
    /// Over the symbols whose basics it is among, the highest product of its weight and their mass.
    basic: f32,
}

pub(super) struct Context<'a> {
    pairs: &'a Pairs<'a>,
    company: Sparse<Company>,
    symbols: Vec<f32>,
    features: FxHashMap<u32, f32>,
    shapes: FxHashMap<u32, f32>,
    triggers: FxHashMap<Option<u32>, f32>,
    sites: [f32; u64::BITS as usize],
    /// For each key of a link, the masses of its positive and of its negative literals.
    links: Vec<[f32; 2]>,
    /// For each typing rule, how far the likely premises need what it derives.
    demand: FxHashMap<FormulaId, [f32; 2]>,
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
    for link in &found.links {
        for (side, _) in
            [POSITIVE, NEGATIVE].iter().enumerate().filter(|&(_, sign)| link.signs & sign != 0)
        {
            keys.extend(link.fine.into_iter().chain([link.coarse]).map(|key| (key, side)));
        }
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}

impl<'a> Context<'a> {
    pub fn new(
        pairs: &'a Pairs<'a>,
        premises: &[FormulaId],
        matches: &[Match],
        probabilities: &[f32],
    ) -> Self {
        let knowledge = pairs.goal.knowledge;
        let mut wanted = vec![0.0; pairs.sites.count.into()];
        for ((premise, found), &mass) in premises.iter().zip(matches).zip(probabilities) {
            // What one rule needs of another is passed on with the demand for it.
            let mass = if pairs.typing.firings.contains_key(premise) { 0.3 * mass } else { mass };
            found.facts.iter().for_each(|&fact| wanted[usize::from(fact)] += mass);
        }
        let mut context = Self {
            pairs,
            company: Sparse::new(knowledge.formula_count()),
            symbols: vec![0.0; knowledge.symbols().feature_count()],
            features: FxHashMap::with_capacity_and_hasher(1024, Default::default()),
            shapes: FxHashMap::default(),
            triggers: FxHashMap::default(),
            sites: [0.0; _],
            links: vec![[0.0; 2]; LINK_SLOTS],
            demand: pairs.typing.demand(wanted),
            probabilities: probabilities.to_vec(),
            total: probabilities.iter().sum(),
        };
        context.probabilities.sort_unstable_by(|a, b| b.total_cmp(a));
        for ((&premise, found), &mass) in premises.iter().zip(matches).zip(probabilities) {
            if mass >= LEAST_PROBABILITY {
                context.add_mass(premise, found, mass);
            }
        }
        context.hear_users();
        for (symbol, &mass) in
            context.symbols.iter().enumerate().filter(|&(_, &mass)| mass > LEAST_SYMBOL_MASS)
        {
            for (formula, weight) in pairs.profiles.basics_of(symbol as u32) {
                let company = context.company.entry(formula);
                company.basic = company.basic.max(weight * (mass - company.mass).min(1.0));
            }
        }
        context
    }

    fn add_mass(&mut self, premise: FormulaId, found: &Match, mass: f32) {
        let (knowledge, profile) = (self.pairs.goal.knowledge, self.pairs.profiles.of(premise));
        self.company.entry(premise).mass = mass;
        knowledge
            .symbols()
            .features(premise)
            .iter()
            .for_each(|&it| self.symbols[it as usize] += mass);
        for &feature in knowledge.features().features(premise) {
            *self.features.entry(feature).or_default() += mass;
        }
        *self.shapes.entry(profile.shape).or_default() += mass;
        *self.triggers.entry(profile.trigger).or_default() += mass;
        bits(found.sites).for_each(|site| self.sites[site] += mass);
        link_keys(found)
            .into_iter()
            .for_each(|(key, side)| self.links[usize::from(key)][side] += mass);
    }

    fn hear_users(&mut self) {
        let goal = self.pairs.goal;
        let mut heard = FxHashSet::default();
        let likely =
            self.company.entries().iter().map(|(premise, company)| (*premise, company.mass));
        for (leader, mass) in best_of(likely, LEADERS) {
            for &premise in goal.proofs_of(leader).iter().flatten() {
                self.company.entry(premise).beneath += mass;
            }
            let users = goal.users_of(leader);
            let users = best_of(users.map(|user| (user, goal.similarities()[user.index()])), USERS);
            let mut companions: Vec<FormulaId> = Vec::new();
            for &(user, _) in &users {
                let is_new = heard.insert(user);
                for proof in goal.proofs_of(user) {
                    companions.extend(proof.iter().filter(|&&premise| premise != leader));
                    if is_new {
                        self.hear_proof(proof);
                    }
                }
            }
            companions.sort_unstable();
            for repeats in companions.chunk_by(FormulaId::eq) {
                let co_use = mass * repeats.len() as f32 / (users.len() + 1) as f32;
                let company = self.company.entry(repeats[0]);
                company.co_use += co_use;
                company.best_co_use = company.best_co_use.max(co_use);
            }
        }
    }

    fn hear_proof(&mut self, proof: &[FormulaId]) {
        let total: f32 = proof.iter().map(|&premise| self.company.get(premise).mass).sum();
        for &premise in proof {
            let company = self.company.entry(premise);
            let others = (total - company.mass) / (proof.len() as f32 * (self.total + 1.0)).sqrt();
            company.best_proof = company.best_proof.max(others);
            company.all_proofs += others.powi(3);
        }
    }

    /// Premises that the likely ones call for, as their companions or as facts about the symbols that they bring.
    pub fn suggestions(&self) -> impl Iterator<Item = (FormulaId, f32)> {
        let (pairs, symbols) = (self.pairs, self.pairs.goal.knowledge.symbols());
        let presence = |symbol: u32| {
            if pairs.symbols.contains(symbol as usize) {
                1.0
            } else {
                self.symbols[symbol as usize].min(1.0)
            }
        };
        let triggers = (0..self.symbols.len()).filter(|&it| self.symbols[it] > LEAST_SYMBOL_MASS);
        let facts = triggers
            .flat_map(|it| pairs.profiles.symbols[it].triggered.iter().take(MOST_TRIGGERED));
        let facts = facts.map(move |&fact| {
            let present: f32 =
                symbols.features(fact).iter().map(|&it| 0.03 + 0.97 * presence(it)).product();
            let prior = 0.03 + 0.3 / (2.0 + pairs.profiles.of(fact).seniority);
            (fact, present * pairs.counts.premises[fact.index()].surrounded.smoothed(prior))
        });
        let companions = self.company.entries().iter();
        facts.chain(self.demand.iter().map(|(&rule, demand)| (rule, demand[0]))).chain(
            companions.map(|(premise, company)| {
                (*premise, 0.5 * company.co_use + 0.2 * company.beneath + 0.04 * company.basic)
            }),
        )
    }

    pub fn describe(
        &self,
        premise: FormulaId,
        found: &Match,
        probability: f32,
    ) -> [f32; CONTEXT_INPUTS] {
        let (pairs, goal, knowledge) = (self.pairs, self.pairs.goal, self.pairs.goal.knowledge);
        let (company, profile) = (self.company.get(premise), pairs.profiles.of(premise));
        let others = |mass: f32| (mass - company.mass).max(0.0);
        let others_in = |mass: Option<&f32>| others(mass.copied().unwrap_or(0.0));
        let symbols = knowledge.symbols().features(premise).iter().map(|&it| {
            (
                knowledge.symbols().weight(it),
                pairs.symbols.contains(it as usize),
                others(self.symbols[it as usize]),
            )
        });
        let features = knowledge.features().features(premise).iter().map(|it| {
            (
                knowledge.features().weight(*it),
                pairs.features.contains(*it as usize),
                others_in(self.features.get(it)),
            )
        });
        let (symbols, features) = (Support::of(symbols), Support::of(features));
        let sites = || bits(found.sites).map(|site| 1.0 / (1.0 + 4.0 * others(self.sites[site])));
        let demand = self.demand.get(&premise).copied().unwrap_or_default();
        let links = self.weigh_links(found, company.mass);
        let beside = outwards(knowledge.order(), knowledge.position(premise), 4)
            .filter(|it| it.0 != premise);
        let own_proof = goal.proofs_of(premise).first().map_or(&[][..], Vec::as_slice);
        let own_proof_mass: f32 = own_proof.iter().map(|&it| self.company.get(it).mass).sum();
        let rate = pairs.counts.premises[premise.index()].surrounded;
        let rate =
            rate.smoothed(pairs.counts.shapes[profile.shape as usize].surrounded.smoothed(0.1));
        [
            probability,
            probability / self.probabilities[0],
            self.probabilities.partition_point(|&higher| higher > probability) as f32,
            self.total,
            self.probabilities[0],
            company.co_use,
            company.co_use / (self.total + 0.1),
            company.best_co_use,
            company.best_proof,
            company.all_proofs,
            company.beneath,
            company.basic,
            profile.newest.map_or(0.0, |it| others(self.symbols[it as usize])),
            own_proof_mass,
            own_proof_mass / (own_proof.len() as f32 + 0.5),
            beside.map(|(it, distance)| self.company.get(it).mass / (1 + distance) as f32).sum(),
            others_in(self.shapes.get(&profile.shape)),
            others_in(self.triggers.get(&profile.trigger)),
            profile.trigger.map_or(0.0, |it| others(self.symbols[it as usize])),
            symbols.least_brought,
            symbols.least_brought * rate,
            symbols.brought,
            symbols.lacking,
            symbols.lacking / (profile.symbol_weight + 0.01),
            symbols.unique,
            symbols.most_unique,
            features.least_brought,
            features.brought,
            features.most_brought,
            features.lacking,
            features.lacking / (features.weight + 0.01),
            features.unique,
            features.most_unique,
            sites().sum(),
            sites().fold(0.0, f32::max),
            links[0],
            links[1],
            links[2],
            links[3],
            links[4],
            links[5],
            links[6],
            links[7],
            demand[0],
            demand[1],
        ]
    }

    /// How far the others want the premise's open conclusions, and how far they supply its open assumptions.
    fn weigh_links(&self, found: &Match, own: f32) -> [f32; 8] {
        let [mut wanted, mut wanted_exactly, mut unmet, mut unmet_exactly, mut fed] = [0.0f32; 5];
        let (mut supplied, mut supplied_exactly, mut unsupplied) = (8.0f32, 8.0f32, 0.0);
        for link in &found.links {
            let others = |key: u16| {
                let [positive, negative] = self.links[usize::from(key)];
                let own_part = |sign| if link.signs & sign == 0 { 0.0 } else { own };
                [(positive - own_part(POSITIVE)).max(0.0), (negative - own_part(NEGATIVE)).max(0.0)]
            };
            let ([supply, demand], fine) = (others(link.coarse), link.fine.map(others));
            if link.signs & POSITIVE != 0 {
                let [exact_supply, exact_demand] = fine.unwrap_or_default();
                wanted = wanted.max(demand);
                wanted_exactly = wanted_exactly.max(exact_demand);
                unmet = unmet.max(demand / (supply + 0.1));
                unmet_exactly = unmet_exactly.max(exact_demand / (exact_supply + 0.1));
            }
            if link.signs & NEGATIVE != 0 {
                supplied = supplied.min(supply);
                supplied_exactly = supplied_exactly.min(fine.map_or(8.0, |[supply, _]| supply));
                fed = fed.max(fine.map_or(0.0, |[supply, _]| supply));
                unsupplied += 1.0 - supply.min(1.0);
            }
        }
        [wanted, wanted_exactly, unmet, unmet_exactly, fed, supplied, supplied_exactly, unsupplied]
    }
}

/// How a premise's symbols, or its features, stand with the goal and the other premises.
#[derive(Default)]
struct Support {
    weight: f32,
    /// Of those that the goal lacks: the least mass, and the weight that others bring and do not bring.
    least_brought: f32,
    brought: f32,
    most_brought: f32,
    lacking: f32,
    /// Of those that the goal has: the weight that no other premise speaks of.
    unique: f32,
    most_unique: f32,
}

impl Support {
    /// Takes the weight of each item, whether the goal has it, and its mass among the other premises.
    fn of(items: impl Iterator<Item = (f32, bool, f32)>) -> Self {
        let mut support = Self { least_brought: 2.0, ..Self::default() };
        for (weight, is_in_goal, mass) in items {
            support.weight += weight;
            if is_in_goal {
                let unique = weight / (1.0 + 4.0 * mass);
                support.unique += unique;
                support.most_unique = support.most_unique.max(unique);
            } else {
                let mass = mass.min(1.0);
                support.least_brought = support.least_brought.min(mass);
                support.brought += weight * mass;
                support.most_brought = support.most_brought.max(weight * mass);
                support.lacking += weight * (1.0 - mass);
            }
        }
        support
    }
}
