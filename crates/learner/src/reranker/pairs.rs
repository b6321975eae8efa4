//! The inputs that describe a premise beside a goal: a cheap glance for the whole pool, and detail for the shortlist.
//!
//! No input names a symbol or a formula, so what the trees learn on one library holds for another.

use std::borrow::Cow;

use fixedbitset::FixedBitSet;
use premisa_tptp::FormulaId;

use super::Reranker;
use super::evidence::{Evidence, outwards};
use super::matching::{MATCH_INPUTS, Match};
use super::profile::{PROFILE_INPUTS, Profiles};
use super::sites::Sites;
use super::sparse::Sparse;
use super::typing::Typing;
use super::usage::Counts;
use crate::goal::{Goal, best_of};
use crate::outline::Polarity;
use crate::trees::{Row, WIDTH, code};

const GOAL_INPUTS: usize = 13;
const GLANCE_INPUTS: usize = 29;
const DETAIL_INPUTS: usize = 29;
/// Where each group of inputs starts in a row.
const PROFILE: usize = GOAL_INPUTS;
const GLANCE: usize = PROFILE + PROFILE_INPUTS;
const DETAIL: usize = GLANCE + GLANCE_INPUTS;
const MATCH: usize = DETAIL + DETAIL_INPUTS;
pub(super) const CONTEXT: usize = MATCH + MATCH_INPUTS;

/// How many premises each source adds to the pool.
const POOL_BY_SIMILARITY: usize = 400;
const POOL_BY_SYMBOLS: usize = 400;
const POOL_BY_VOTES: usize = 384;
const POOL_BY_ORDER: usize = 64;
/// A premise is compared with so many of its users, the latest.
const USERS: usize = 24;

pub(super) fn write<const N: usize>(row: &mut Row, start: usize, values: [f32; N]) {
    row[start..start + N].copy_from_slice(&values.map(code));
}

/// A goal, with all that is worked out once for it.
pub(super) struct Pairs<'a> {
    pub goal: &'a Goal<'a>,
    pub profiles: &'a Profiles,
    pub counts: Cow<'a, Counts>,
    /// The goal's symbols and features, by number.
    pub symbols: FixedBitSet,
    pub features: FixedBitSet,
    evidence: Evidence,
    pub sites: Sites,
    pub typing: Typing,
    /// For each formula, the weight of the symbols that it shares with the goal.
    shared_symbols: Vec<f32>,
    /// The symbols in the goal's conclusions, ascending.
    conclusion_symbols: Vec<u32>,
    /// The basics of the goal's symbols: the highest weight, and the sum of weights times rarity.
    basics: Sparse<[f32; 2]>,
    symbol_weight: f32,
    norm: f32,
    /// The goal's position, and the candidates that come last before it, nearest first.
    position: usize,
    preceding: Vec<FormulaId>,
    most_similar: Vec<(FormulaId, f32)>,
    /// A row with only the goal's own inputs.
    blank: Row,
}

impl<'a> Pairs<'a> {
    pub fn new(reranker: &'a Reranker, goal: &'a Goal<'a>) -> Self {
        let (knowledge, profiles) = (goal.knowledge, &reranker.profiles);
        let (symbols, features) = (knowledge.symbols(), knowledge.features());
        let set_of = |bag: &[(u32, u16)], capacity| {
            let mut set = FixedBitSet::with_capacity(capacity);
            set.extend(bag.iter().map(|&(number, _)| number as usize));
            set
        };
        let plain =
            goal.formulas.iter().flat_map(|&formula| knowledge.plain_outline(formula).literals());
        let plain = plain
            .flat_map(|literal| literal.atom.symbols())
            .filter_map(|it| knowledge.symbol_number(it));
        let mut meant: Vec<u32> =
            plain.chain(goal.symbols.iter().map(|&(symbol, _)| symbol)).collect();
        meant.sort_unstable();
        meant.dedup();
        let weighted_symbols = || meant.iter().map(|&symbol| (symbol, symbols.weight(symbol)));
        let shared_symbols = symbols.overlaps(weighted_symbols());
        let positions = goal.formulas.iter().map(|&formula| knowledge.position(formula));
        let position = positions.max().unwrap_or(knowledge.formula_count());
        let earlier = knowledge.order()[..position].iter().rev().copied();
        let conclusions = goal.formulas.iter().flat_map(|&formula| {
            let assumption =
                if knowledge.is_assumed(formula) { Polarity::Positive } else { Polarity::Negative };
            knowledge.outline(formula).core().filter(move |literal| literal.polarity != assumption)
        });
        let conclusion_symbols = conclusions.flat_map(|literal| literal.atom.symbols());
        let mut conclusion_symbols: Vec<u32> =
            conclusion_symbols.filter_map(|it| knowledge.symbol_number(it)).collect();
        conclusion_symbols.sort_unstable();
        conclusion_symbols.dedup();
        let mut basics: Sparse<[f32; 2]> = Sparse::new(knowledge.formula_count());
        for (symbol, rarity) in weighted_symbols() {
            for (formula, weight) in profiles.basics_of(symbol) {
                let [highest, sum] = basics.entry(formula);
                (*highest, *sum) = (highest.max(weight), *sum + weight * rarity);
            }
        }
        let mut sites = Sites::new(goal);
        let mut pairs = Self {
            goal,
            profiles,
            counts: reranker.usage.seen_by(goal, profiles),
            symbols: set_of(&goal.symbols, symbols.feature_count()),
            features: set_of(&goal.features, features.feature_count()),
            evidence: Evidence::gather(goal, profiles, position, &shared_symbols),
            typing: Typing::infer(goal, &profiles.rules, &mut sites),
            sites,
            shared_symbols,
            conclusion_symbols,
            basics,
            symbol_weight: weighted_symbols().map(|(_, weight)| weight).sum::<f32>() + 1e-3,
            norm: goal
                .features
                .iter()
                .map(|&(it, _)| features.weight(it).powi(2))
                .sum::<f32>()
                .sqrt()
                + 1e-3,
            position,
            preceding: earlier
                .filter(|it| goal.candidates.contains(it.index()))
                .take(POOL_BY_ORDER)
                .collect(),
            most_similar: goal.best(goal.similarities(), POOL_BY_SIMILARITY),
            blank: [0; WIDTH],
        };
        let inputs = pairs.describe_goal();
        write(&mut pairs.blank, 0, inputs);
        pairs
    }

    fn describe_goal(&self) -> [f32; GOAL_INPUTS] {
        let (goal, evidence) = (self.goal, &self.evidence);
        let nth =
            |ranking: &[(FormulaId, f32)], place: usize| ranking.get(place).map_or(0.0, |it| it.1);
        let outlines = || goal.formulas.iter().map(|&formula| goal.knowledge.outline(formula));
        let nearest_proofs =
            evidence.neighbours.iter().take(8).flat_map(|&(it, _)| goal.proofs_of(it));
        [
            goal.candidates.count_ones(..) as f32,
            self.counts.proofs / goal.knowledge.formula_count() as f32,
            nth(&evidence.neighbours, 0),
            nth(&evidence.neighbours, 8),
            nearest_proofs.map(Vec::len).sum::<usize>() as f32,
            evidence.local_weight,
            f32::from(evidence.has_twin),
            nth(&self.most_similar, 0),
            nth(&self.most_similar, 16),
            // Whether the order means anything here.
            self.preceding.iter().take(12).map(|it| goal.similarities()[it.index()]).sum(),
            goal.symbols.len() as f32,
            outlines().map(|outline| outline.core().count()).sum::<usize>() as f32,
            outlines()
                .map(|outline| outline.literals().filter(|it| it.is_guard).count())
                .sum::<usize>() as f32,
        ]
    }

    /// The candidates that deserve a glance.
    pub fn pool(&self) -> Vec<FormulaId> {
        let candidates = &self.goal.candidates;
        let by_symbols = candidates.ones().map(FormulaId::from_index).map(|premise| {
            let (profile, shared) =
                (self.profiles.of(premise), self.shared_symbols[premise.index()]);
            // Early mentions of a symbol are its definition and basic laws, which bring in other symbols.
            let missing =
                (profile.symbol_weight - shared) * (1.0 - 1.5 / (2.0 + profile.seniority));
            let is_about_goal =
                profile.trigger.is_some_and(|it| self.symbols.contains(it as usize));
            let boost = 1.0 + if is_about_goal { 40.0 } else { 4.0 } / (2.0 + profile.seniority);
            (premise, (shared + 2.0).sqrt() / (missing + 2.0) * boost * shared.min(1.0))
        });
        let voted =
            self.evidence.votes.entries().iter().filter(|(it, _)| candidates.contains(it.index()));
        let by_votes = voted.map(|(premise, votes)| {
            let nearness = votes.broad + votes.sharp + votes.by_symbols + votes.local;
            (
                *premise,
                nearness
                    + votes.all_features
                    + votes.analogy
                    + 0.1 * (votes.best_feature + votes.with_goal),
            )
        });
        let mut pool = FixedBitSet::with_capacity(candidates.len());
        for source in [
            &self.most_similar,
            &best_of(by_symbols, POOL_BY_SYMBOLS),
            &best_of(by_votes, POOL_BY_VOTES),
        ] {
            pool.extend(source.iter().map(|(premise, _)| premise.index()));
        }
        pool.extend(self.preceding.iter().map(|premise| premise.index()));
        pool.extend(self.typing.firings.keys().map(|premise| premise.index()));
        pool.extend(self.basics.entries().iter().map(|(premise, _)| premise.index()));
        pool.intersect_with(candidates);
        pool.ones().map(FormulaId::from_index).collect()
    }

    pub fn glance(&self, premise: FormulaId) -> Row {
        let knowledge = self.goal.knowledge;
        let (profile, votes) = (self.profiles.of(premise), self.evidence.votes.get(premise));
        let record = &self.counts.premises[premise.index()];
        let (similarity, shared) =
            (self.goal.similarities()[premise.index()], self.shared_symbols[premise.index()]);
        let norm = knowledge.features().squared_norms()[premise.index()].sqrt() + 1e-3;
        let last_position = self.preceding.first().map_or(0, |&last| knowledge.position(last));
        let firing = self.typing.firings.get(&premise).copied().unwrap_or_default();
        let inputs: [f32; GLANCE_INPUTS] = [
            similarity,
            similarity / (self.most_similar[0].1 + 1e-6),
            similarity * self.norm / norm,
            similarity * norm / self.norm,
            shared / self.symbol_weight,
            (shared + 0.01) / (profile.symbol_weight + 0.01),
            profile.symbol_weight - shared - 1e-3,
            f32::from(profile.trigger.is_some_and(|it| self.symbols.contains(it as usize))),
            // Zero for a premise that comes after the goal.
            (last_position + 1).saturating_sub(knowledge.position(premise)) as f32,
            knowledge.position(premise) as f32 / (self.position + 1) as f32,
            record.uses,
            record.uses / (self.counts.proofs + 1.0),
            record.triggered.smoothed(0.05),
            votes.broad,
            votes.sharp,
            votes.by_symbols,
            votes.nearest_user,
            votes.local,
            votes.best_feature,
            votes.all_features,
            votes.analogy,
            votes.with_goal,
            firing.depth,
            firing.new_facts,
            firing.old_facts,
            firing.answers,
            self.basics.get(premise)[0],
            self.basics.get(premise)[1],
            f32::from(profile.newest.is_some_and(|it| self.symbols.contains(it as usize))),
        ];
        let mut row = self.blank;
        row[PROFILE..GLANCE].copy_from_slice(&profile.inputs);
        write(&mut row, GLANCE, inputs);
        row
    }

    /// Completes a row that has had its glance.
    pub fn detail(&self, premise: FormulaId, row: &mut Row) -> Match {
        let (content, history) = (self.compare_content(premise), self.history(premise));
        const { assert!(DETAIL_INPUTS == 11 + 18) };
        write(row, DETAIL, content);
        write(row, DETAIL + content.len(), history);
        let found = self.sites.compare(self.goal.knowledge.plain_outline(premise));
        write(row, MATCH, found.inputs);
        found
    }

    fn compare_content(&self, premise: FormulaId) -> [f32; 11] {
        let knowledge = self.goal.knowledge;
        let (symbols, features) = (knowledge.symbols(), knowledge.features());
        let [mut missing, mut rarest_missing, mut rarest_shared, mut in_conclusion] = [0.0f32; 4];
        for &symbol in symbols.features(premise) {
            let weight = symbols.weight(symbol);
            if self.symbols.contains(symbol as usize) {
                rarest_shared = rarest_shared.max(weight);
                in_conclusion +=
                    self.conclusion_symbols.binary_search(&symbol).map_or(0.0, |_| weight);
            } else {
                missing += 1.0;
                rarest_missing = rarest_missing.max(weight);
            }
        }
        let shared =
            features.features(premise).iter().filter(|&&it| self.features.contains(it as usize));
        let (shared_count, rarest) =
            shared.fold((0.0, None), |(count, rarest): (f32, Option<u32>), &feature| {
                let rarer = rarest.filter(|&it| features.weight(it) >= features.weight(feature));
                (count + 1.0, rarer.or(Some(feature)))
            });
        // Among the formulas with the rarest shared feature: how many come before the premise, and how many between.
        let hosts = rarest.map_or(&[][..], |feature| features.formulas(feature));
        let before = hosts.partition_point(|&host| host < premise);
        let between =
            hosts[before..].partition_point(|host| Some(host) < self.goal.formulas.last());
        let beside = outwards(knowledge.order(), knowledge.position(premise), 3)
            .filter(|it| it.0 != premise);
        let beside = beside.filter(|(it, _)| !self.goal.formulas.contains(it));
        let shape = self.profiles.of(premise).shape;
        [
            missing,
            rarest_missing,
            rarest_shared,
            in_conclusion,
            shared_count / features.features(premise).len().max(1) as f32,
            features.features(premise).len() as f32 - shared_count,
            hosts.len() as f32,
            before as f32,
            between as f32,
            beside.map(|(it, _)| self.goal.similarities()[it.index()]).sum(),
            f32::from(self.goal.formulas.iter().any(|&it| self.profiles.of(it).shape == shape)),
        ]
    }

    fn history(&self, premise: FormulaId) -> [f32; 18] {
        let (goal, evidence, knowledge) = (self.goal, &self.evidence, self.goal.knowledge);
        let (shape, position) = (self.profiles.of(premise).shape, knowledge.position(premise));
        let (own, alike) =
            (&self.counts.premises[premise.index()], &self.counts.shapes[shape as usize]);
        let (mut count, mut similarity, mut closest, mut distance) =
            (0.0f32, 0.0, 0.0f32, usize::MAX);
        for user in goal.users_of(premise).rev().take(USERS) {
            count += 1.0;
            similarity += goal.similarities()[user.index()];
            closest = closest.max(goal.similarities()[user.index()]);
            distance = distance.min(knowledge.position(user).abs_diff(self.position));
        }
        let could_use = evidence.share_after(position);
        let own_proof = goal.proofs_of(premise).first().map_or(&[][..], Vec::as_slice);
        [
            own.triggered.occasions,
            own.covered.occasions,
            own.surrounded.occasions,
            own.covered.smoothed(alike.covered.smoothed(0.1)),
            own.surrounded.smoothed(alike.surrounded.smoothed(0.1)),
            alike.triggered.smoothed(0.05),
            alike.covered.smoothed(0.1),
            alike.surrounded.smoothed(0.1),
            own.triggered.uses / (own.uses + 0.5),
            similarity / count.max(1.0),
            closest,
            distance as f32,
            could_use,
            (evidence.votes.get(premise).broad + 0.002) / (could_use + 0.04),
            evidence.shape_votes.get(&shape).copied().unwrap_or(0.0),
            evidence.offset_votes.get(self.position.wrapping_sub(position)).copied().unwrap_or(0.0),
            own_proof.len() as f32,
            own_proof.iter().map(|&it| evidence.votes.get(it).broad).sum(),
        ]
    }
}
