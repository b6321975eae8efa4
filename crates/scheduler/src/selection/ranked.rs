//! One open problem's ranking: what it promises, and which of its premises have been tried.

use std::sync::Arc;

use premisa_learner::{RankerName, Ranking};
use premisa_store::Fingerprint;
use premisa_tptp::{FormulaId, ProblemId, Theory};
use rustc_hash::FxHashMap;

use crate::config::Search;
use crate::policy::{RankingStatistics, WHOLE};

/// A later run remembers the premises that were tried among the best so many, and looks for others in half as many.
pub(super) const REMEMBERED: usize = 64;
/// A formula with more nodes takes a prover longer to read than a whole slice of others.
const OUTSIZE: usize = 10_000;

#[derive(Default)]
pub(super) struct Ranked {
    pub hints: Vec<FormulaId>,
    pub ranking: Ranking,
    /// A longer ranking by the same ranker, if an attempt has needed one since.
    pub long: Ranking,
    /// For each ranked premise, its best place in any ranking that an attempt was cut from.
    tried_at: Vec<u16>,
    /// The best premises that earlier runs tried.
    tried_before: Vec<Fingerprint>,
    /// As in the statistics.
    outsize: Vec<(usize, usize)>,
    pub statistics: Option<Arc<RankingStatistics>>,
    /// The number of examples when it was ranked.
    pub examples: usize,
    /// Whether a live ranker has answered since.
    pub has_answer: bool,
    /// Whether the problem's premises have changed since.
    pub is_outdated: bool,
}

impl Ranked {
    pub fn new(hints: Vec<FormulaId>, tried_before: Vec<Fingerprint>) -> Self {
        Self { hints, tried_before, ..Self::default() }
    }

    /// Takes a new ranking, of a problem with `size` premises.
    pub fn replace(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        ranking: Ranking,
        size: usize,
        search: &Search,
    ) {
        let earlier = self.ranking.iter().map(|&(formula, _)| formula);
        let places: FxHashMap<_, _> = earlier.zip(self.tried_at.iter().copied()).collect();
        let place =
            |(formula, _): &(FormulaId, f32)| places.get(formula).map_or(u16::MAX, |&it| it);
        self.tried_at =
            if places.is_empty() { Vec::new() } else { ranking.iter().map(place).collect() };
        let goals = theory.goal_formulas(problem).map(|goal| (0, goal));
        let placed = goals.chain((1..).zip(ranking.iter().map(|&(formula, _)| formula)));
        let sizes = placed.map(|(place, formula)| (place, theory.term(formula).nodes().len()));
        self.outsize = sizes.filter(|&(_, nodes)| nodes > OUTSIZE).collect();
        (self.ranking, self.long, self.is_outdated) = (ranking, Ranking::new(), false);
        let novelty = self.take_novelty(theory, search);
        self.statistics =
            Some(Arc::new(RankingStatistics { novelty, ..self.summarise(size, search) }));
    }

    /// Leaves a premise out until the next ranking.
    pub fn outdate(&mut self, premise: FormulaId) {
        self.is_outdated = true;
        if let Some(place) = self.ranking.iter().position(|&(formula, _)| formula == premise) {
            self.ranking.remove(place);
            if place < self.tried_at.len() {
                self.tried_at.remove(place);
            }
        }
    }

    pub fn tried(&self, theory: &Theory) -> Vec<Fingerprint> {
        let places = self.ranking.iter().zip(&self.tried_at);
        let tried = places.filter(|&(_, &place)| usize::from(place) < REMEMBERED);
        tried.map(|(&(formula, _), _)| Fingerprint::of(theory, formula)).collect()
    }

    pub fn note_attempt(&mut self, size: usize, search: &Search) {
        self.tried_at.resize(self.ranking.len(), u16::MAX);
        (0..).zip(&mut self.tried_at).for_each(|(place, best)| *best = place.min(*best));
        if self
            .statistics
            .as_ref()
            .is_some_and(|statistics| statistics.fresh.iter().any(|&it| it > 0.0))
        {
            self.statistics = Some(Arc::new(self.summarise(size, search)));
        }
    }

    /// The probability of each ranked premise, or 0 if the ranker gives none.
    fn probabilities(&self, search: &Search) -> impl Iterator<Item = f32> + Clone {
        let has_probabilities = search.selectors[0].ranker == RankerName::default();
        self.ranking
            .iter()
            .map(move |it| if has_probabilities { it.1.clamp(0.0, 1.0) } else { 0.0 })
    }

    fn take_novelty(&mut self, theory: &Theory, search: &Search) -> f32 {
        let tried = std::mem::take(&mut self.tried_before);
        let is_new =
            |formula| !tried.is_empty() && !tried.contains(&Fingerprint::of(theory, formula));
        let best = self.ranking.iter().zip(self.probabilities(search)).take(REMEMBERED / 2);
        best.filter(|&(&(formula, _), _)| is_new(formula)).map(|(_, probability)| probability).sum()
    }

    fn summarise(&self, size: usize, search: &Search) -> RankingStatistics {
        let probabilities = self.probabilities(search);
        let counts = search.premise_counts.iter().copied().chain([WHOLE]);
        let fresh = |count: usize| {
            let tried = probabilities.clone().zip(&self.tried_at).take(count);
            tried
                .filter(|&(_, &best)| usize::from(best) >= count)
                .map(|(probability, _)| probability)
                .sum()
        };
        RankingStatistics {
            size,
            expected: probabilities.clone().sum(),
            missing: counts.clone().map(|count| probabilities.clone().skip(count).sum()).collect(),
            fresh: counts.map(fresh).collect(),
            novelty: 0.0,
            outsize: self.outsize.clone(),
        }
    }
}
