//! Training episodes: simulated runs on a library with known proofs.
//!
//! An episode learns some proofs, and then ranks premises for *training queries*: goals whose proofs it has not seen.
//! Episodes differ in the size of the library, in the share of its proofs that they know, and in whether those include
//! proofs that come after the query.

use fixedbitset::FixedBitSet;
use premisa_tptp::FormulaId;
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::cascade::statistics::Statistics;
use crate::library::goal::{Goal, Query};
use crate::library::knowledge::Knowledge;
use crate::library::proofs::ProofChoice;
use crate::util::sorted_set;

/// A library of at most this many formulas is small already, and is not cut into parts.
const SMALL_LIBRARY: usize = 6000;
/// A section is a run of at most this many proved goals, with at most this gap between two of them.
const SECTION_GOALS: usize = 64;
const SECTION_GAP: usize = 40;
/// The most queries of an episode on a part of a library.
pub const QUERIES_IN_PART: usize = 150;

/// Why nothing can be trained or validated.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("no goal has a known proof from premises that stand before it")]
pub struct NoExamples;

/// A goal, and the premises of its proof in ascending order.
pub type Example = (FormulaId, Vec<FormulaId>);

/// The first proof of each goal, in library order.
pub fn examples_of(knowledge: &Knowledge) -> Vec<Example> {
    let proved = knowledge.order().iter();
    proved.filter_map(|&goal| Some((goal, knowledge.proofs().of(goal).first()?.clone()))).collect()
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Scenario {
    /// Whether the library is a part of a few thousand formulas.
    pub is_part: bool,
    /// The share of the other goals whose proofs are known.
    pub known: f32,
    /// Whether only proofs before the goal are known.
    pub is_chronological: bool,
    /// Whether the goals come in whole sections, so that their surroundings are unproved.
    pub in_sections: bool,
    /// Whether the library's order is shuffled. Only a part can be.
    pub is_shuffled: bool,
    /// Whether some queries may use other premises than exactly those before them.
    pub varies_allowed: bool,
}

pub struct Episode {
    /// It has no proofs yet.
    pub knowledge: Knowledge,
    /// The order that decides what a goal may use, whatever order the ranker sees.
    pub order: Vec<FormulaId>,
    pub known: Vec<Example>,
    pub queries: Vec<Example>,
    pub scenario: Scenario,
}

/// A library with proofs, from which episodes are drawn.
pub struct TrainingLibrary<'a> {
    knowledge: &'a Knowledge,
    examples: Vec<Example>,
    /// The goals that may serve as queries.
    eligible: FixedBitSet,
    /// Ranges of `examples`.
    sections: Vec<std::ops::Range<usize>>,
}

impl<'a> TrainingLibrary<'a> {
    pub fn new(
        knowledge: &'a Knowledge,
        may_query: impl Fn(FormulaId) -> bool,
    ) -> Result<Self, NoExamples> {
        let examples = examples_of(knowledge);
        let mut eligible = FixedBitSet::with_capacity(knowledge.formula_count());
        for (goal, proof) in &examples {
            let is_ordered =
                proof.iter().all(|&it| knowledge.position(it) < knowledge.position(*goal));
            eligible.set(goal.index(), is_ordered && !proof.is_empty() && may_query(*goal));
        }
        let mut sections = Vec::new();
        let mut start = 0;
        let runs = examples
            .chunk_by(|a, b| knowledge.position(b.0) - knowledge.position(a.0) <= SECTION_GAP);
        for section in runs.flat_map(|run| run.chunks(SECTION_GOALS)) {
            sections.push(start..start + section.len());
            start += section.len();
        }
        let is_usable = !eligible.is_clear();
        is_usable.then_some(Self { knowledge, examples, eligible, sections }).ok_or(NoExamples)
    }

    pub fn eligible_count(&self) -> usize {
        self.eligible.count_ones(..)
    }

    pub fn is_small(&self) -> bool {
        self.knowledge.formula_count() <= SMALL_LIBRARY
    }

    /// An episode with at most `most` queries.
    pub fn episode(&self, scenario: Scenario, most: usize, random: &mut SmallRng) -> Episode {
        let (mut sections, members) = if scenario.is_part && !self.is_small() {
            self.choose_part(random)
        } else {
            ((0..self.sections.len()).collect(), self.knowledge.order().to_vec())
        };
        sections.shuffle(random);
        let examples =
            sections.iter().flat_map(|&section| &self.examples[self.sections[section].clone()]);
        let mut examples: Vec<&Example> = examples.collect();
        if !scenario.in_sections {
            examples.shuffle(random);
        }
        // A query's proof is not known, so an episode that knows most proofs has room for only a few queries.
        let most =
            most.min((examples.len() as f32 * (1.0 - scenario.known).max(0.125)).ceil() as usize);
        let queries = examples.extract_if(.., |(goal, _)| self.eligible.contains(goal.index()));
        let queries: Vec<&Example> = queries.take(most).collect();
        // A run finds the short proofs first.
        examples.retain(|(_, proof)| {
            random.random::<f32>() < scenario.known.powf((proof.len() as f32 / 6.0).sqrt().max(0.5))
        });

        let mut seen_order = members.clone();
        let mut numbers: Vec<FormulaId> =
            (0..self.knowledge.formula_count()).map(FormulaId::from_index).collect();
        let knowledge = if scenario.is_part {
            if scenario.is_shuffled {
                seen_order.shuffle(random);
                seen_order
                    .sort_by_cached_key(|formula| queries.iter().any(|(goal, _)| goal == formula));
            }
            for (number, formula) in seen_order.iter().enumerate() {
                numbers[formula.index()] = FormulaId::from_index(number);
            }
            self.knowledge.sublibrary(&seen_order)
        } else {
            self.knowledge.without_proofs()
        };
        let renumber = |formulas: &[FormulaId]| {
            formulas.iter().map(|it| numbers[it.index()]).collect::<Vec<_>>()
        };
        let example =
            |(goal, proof): &Example| (numbers[goal.index()], sorted_set(renumber(proof)));
        let [known, queries] = [examples, queries].map(|it| it.into_iter().map(example).collect());
        Episode { knowledge, order: renumber(&members), known, queries, scenario }
    }

    /// Some sections that build on each other, and the formulas that they need, in library order.
    fn choose_part(&self, random: &mut SmallRng) -> (Vec<usize>, Vec<FormulaId>) {
        let knowledge = self.knowledge;
        let position = |formula| knowledge.position(formula);
        let section_at = |at: usize| {
            let after =
                self.sections.partition_point(|it| position(self.examples[it.start].0) <= at);
            after.saturating_sub(1)
        };
        let eligible: Vec<usize> = self.eligible.ones().collect();
        let mut positions = FixedBitSet::with_capacity(knowledge.formula_count());
        let (mut sections, mut used) = (Vec::new(), Vec::new());
        let size = random.random_range(800..2800);
        for attempt in 0..400 {
            let fresh =
                eligible.choose(random).map_or(0, |&it| position(FormulaId::from_index(it)));
            let needed = used.choose(random).copied().filter(|_| attempt % 6 != 0);
            let section = section_at(needed.unwrap_or(fresh));
            if !sections.contains(&section) && positions.count_ones(..) < size {
                let examples = &self.examples[self.sections[section].clone()];
                let [first, last] = [0, examples.len() - 1].map(|at| position(examples[at].0));
                positions.insert_range(first.saturating_sub(4)..last + 1);
                used.extend(examples.iter().flat_map(|(_, proof)| proof).map(|&it| position(it)));
                sections.push(section);
            }
        }
        // Unused formulas come along too, or the trees would learn that every old formula in a part is needed.
        for at in used {
            if !positions.put(at) && random.random_bool(0.5) {
                positions.insert(at.saturating_sub(random.random_range(1..12)));
            }
        }
        let symbols =
            positions.ones().flat_map(|it| knowledge.symbols().features(knowledge.order()[it]));
        let symbols: FixedBitSet = symbols.map(|&symbol| symbol as usize).collect();
        for symbol in symbols.ones() {
            let introducers = knowledge.symbols().formulas(symbol as u32).iter().take(2);
            positions
                .extend(introducers.filter(|_| random.random_bool(0.6)).map(|&it| position(it)));
        }
        (sections, positions.ones().map(|at| knowledge.order()[at]).collect())
    }
}

impl Episode {
    /// Calls `visit` for each query, with the premises of its proof.
    pub fn run(
        mut self,
        random: &mut SmallRng,
        mut visit: impl FnMut(&Statistics, &Goal, &[FormulaId], &mut SmallRng),
    ) {
        let count = self.knowledge.formula_count();
        let mut places = vec![0; count];
        self.order.iter().enumerate().for_each(|(place, formula)| places[formula.index()] = place);
        self.known.sort_by_key(|(goal, _)| places[goal.index()]);
        self.queries.sort_by_key(|(goal, _)| places[goal.index()]);
        let mut unlearned = self.known.into_iter().peekable();
        let (mut earlier, mut earlier_count) = (FixedBitSet::with_capacity(count), 0);
        let mut statistics = Statistics::default();
        for (goal, proof) in &self.queries {
            let place = places[goal.index()];
            let is_due = |(other, _): &Example| {
                !self.scenario.is_chronological || places[other.index()] < place
            };
            while let Some((other, premises)) = unlearned.next_if(is_due) {
                self.knowledge.add_proof(other, &premises, ProofChoice::Shortest);
            }
            statistics.update(&self.knowledge);
            earlier.extend(self.order[earlier_count..place].iter().map(|it| it.index()));
            earlier_count = place;

            let mut allowed = earlier.clone();
            match random.random_range(0..24) {
                _ if !self.scenario.varies_allowed => {}
                // A problem that holds the whole library.
                0 => allowed.insert_range(..),
                // A pruned problem, with some similar premises beside the needed ones.
                1 => {
                    let query = Query { goal: &[*goal], allowed: &earlier, hide_own_proof: false };
                    let goal = Goal::new(&self.knowledge, query);
                    let near = goal.best(goal.similarities(), random.random_range(8..400));
                    allowed.clear();
                    let kept = near.iter().filter(|_| random.random_bool(0.3));
                    allowed.extend(kept.map(|(premise, _)| premise.index()));
                }
                _ => {}
            }
            allowed.extend(proof.iter().map(|it| it.index()));
            allowed.remove(goal.index());
            let query = Query { goal: &[*goal], allowed: &allowed, hide_own_proof: false };
            visit(&statistics, &Goal::new(&self.knowledge, query), proof, random);
        }
    }
}
