//! Takes one goal through the stages of the cascade. Each stage's forest corrects the log odds of the stage before.
//!
//! 1. The first stage scores a pool of about a thousand premises on cheap inputs.
//! 2. The second stage scores the best [`SHORTLIST`] of them on more costly inputs, such as matching.
//! 3. The third stage scores each candidate in the context of the other likely ones. Before that, an *expansion* adds
//!    premises that the likely ones suggest, such as the definitions of their symbols.
//! 4. Each later stage does the same for the best [`LAST_SHORTLIST`], with the improved probabilities.

use fixedbitset::FixedBitSet;
use premisa_tptp::FormulaId;

use super::analysis::GoalAnalysis;
use super::context::Context;
use super::inputs::{EstimateInputs, Inputs};
use super::lookahead::Lookahead;
use super::matching::Match;
use super::statistics::Statistics;
use crate::library::goal::Goal;
use crate::ranking::{Ranking, best_of};
use crate::trees::forest::{Forest, Row, probability};

/// The log odds of a premise before the first stage.
const PRIOR: f32 = -4.5;
const SHORTLIST: usize = 224;
/// The number of premises that the expansion adds.
const EXPANSION: usize = 96;
const LAST_SHORTLIST: usize = 128;
/// The first stage's probability is multiplied by this for a premise that reached no later stage.
const UNLISTED_DISCOUNT: f32 = 0.5;

/// The premises that a stage scores, as parallel lists.
#[derive(Default)]
pub struct Candidates {
    pub premises: Vec<FormulaId>,
    pub rows: Vec<Row>,
    pub log_odds: Vec<f32>,
    /// Empty before the second stage.
    matches: Vec<Match>,
}

impl Candidates {
    fn for_first_stage(analysis: &GoalAnalysis, premises: Vec<FormulaId>) -> Self {
        let rows = premises.iter().map(|&premise| analysis.first_stage_row(premise)).collect();
        Self { rows, log_odds: vec![PRIOR; premises.len()], premises, matches: Vec::new() }
    }

    fn add_second_stage_inputs(&mut self, analysis: &GoalAnalysis) {
        for (at, row) in self.rows.iter_mut().enumerate() {
            self.matches.push(analysis.add_second_stage_inputs(self.premises[at], row));
            EstimateInputs { probability: probability(self.log_odds[at]) }.write_to(row);
        }
    }

    fn add_context_inputs(&mut self, analysis: &GoalAnalysis, context: &Context) {
        let probabilities = self.probabilities();
        let likeliest =
            self.likeliest().map(|at| (self.premises[at], &self.matches[at], probabilities[at]));
        let lookahead = Lookahead::new(analysis, likeliest);
        for (at, row) in self.rows.iter_mut().enumerate() {
            lookahead.describe(self.premises[at]).write_to(row);
            context.describe(self.premises[at], &self.matches[at], probabilities[at], row);
        }
    }

    pub fn score(&mut self, forest: &Forest) {
        forest.add_to(&self.rows, &mut self.log_odds);
    }

    /// The places in the lists, in descending order of probability.
    fn likeliest(&self) -> impl Iterator<Item = usize> + use<> {
        let places = (0..).map(FormulaId::from_index).zip(self.log_odds.iter().copied());
        best_of(places, usize::MAX).into_iter().map(|(at, _)| at.index())
    }

    fn probabilities(&self) -> Vec<f32> {
        self.log_odds.iter().copied().map(probability).collect()
    }
}

/// The state of one goal's ranking between stages.
pub struct Cascade<'a> {
    analysis: GoalAnalysis<'a>,
    pub candidates: Candidates,
    /// The pool in ascending order of id, with the log odds of the first stage.
    pool: Vec<(FormulaId, f32)>,
    /// The candidates that were dropped after the third stage or later, with their probabilities.
    dropped: Vec<(FormulaId, f32)>,
}

impl<'a> Cascade<'a> {
    /// Runs the given stages.
    pub fn run(statistics: &'a Statistics, goal: &'a Goal<'a>, stages: &[Forest]) -> Self {
        let mut cascade = Self {
            analysis: GoalAnalysis::new(statistics, goal),
            candidates: Candidates::default(),
            pool: Vec::new(),
            dropped: Vec::new(),
        };
        for (stage, forest) in stages.iter().enumerate() {
            cascade.prepare(&stages[..stage]);
            cascade.candidates.score(forest);
        }
        cascade
    }

    /// Chooses the candidates, and computes their inputs, for the stage that follows those that are `done`.
    pub fn prepare(&mut self, done: &[Forest]) {
        let Self { analysis, candidates, pool, dropped } = self;
        match done {
            [] => *candidates = Candidates::for_first_stage(analysis, analysis.pool()),
            [_] => {
                *pool =
                    candidates.premises.iter().copied().zip(candidates.log_odds.clone()).collect();
                *candidates = shortlist(pool, &candidates.rows);
                candidates.add_second_stage_inputs(analysis);
            }
            _ => {
                let probabilities = candidates.probabilities();
                let context = Context::new(
                    analysis,
                    &candidates.premises,
                    &candidates.matches,
                    &probabilities,
                );
                match done {
                    [first, second] => expand(candidates, analysis, &context, [first, second]),
                    _ => drop_unlikely(candidates, dropped),
                }
                candidates.add_context_inputs(analysis, &context);
            }
        }
    }

    /// The best `top` allowed premises, with their probabilities.
    pub fn ranking(&self, top: usize) -> Ranking {
        let (goal, candidates) = (self.analysis.goal, &self.candidates);
        let mut scored: Ranking =
            candidates.premises.iter().copied().zip(candidates.probabilities()).collect();
        scored.extend(&self.dropped);
        let mut unscored = goal.allowed.clone();
        scored.iter().for_each(|(premise, _)| unscored.remove(premise.index()));
        let unlisted = self.pool.iter().filter(|(premise, _)| take(&mut unscored, *premise));
        scored.extend(
            unlisted.map(|&(it, log_odds)| (it, UNLISTED_DISCOUNT * probability(log_odds))),
        );
        // A goal follows from an earlier copy of itself.
        if let Some(copy) = scored.iter_mut().find(|(premise, _)| goal.formulas == [*premise]) {
            copy.1 = 1.0;
        }
        let mut ranking = best_of(scored, top);
        if ranking.len() < top {
            // The premises outside the pool follow by similarity, with probabilities that fall slowly.
            let floor = ranking.last().map_or(0.0, |last| last.1);
            let rest =
                unscored.ones().map(|it| (FormulaId::from_index(it), goal.similarities()[it]));
            let rest = best_of(rest, top - ranking.len()).into_iter().zip(257..);
            ranking
                .extend(rest.map(|((premise, _), place)| (premise, floor * 256.0 / place as f32)));
        }
        ranking
    }
}

/// Removes a formula from a set, and tells whether it was there.
fn take(set: &mut FixedBitSet, formula: FormulaId) -> bool {
    let was_there = set.contains(formula.index());
    if was_there {
        set.remove(formula.index());
    }
    was_there
}

fn shortlist(pool: &[(FormulaId, f32)], rows: &[Row]) -> Candidates {
    let (premises, log_odds): (Vec<_>, _) =
        best_of(pool.iter().copied(), SHORTLIST).into_iter().unzip();
    let rows = premises.iter().map(|premise| rows[pool.partition_point(|(it, _)| it < premise)]);
    Candidates { rows: rows.collect(), premises, log_odds, matches: Vec::new() }
}

/// Adds the premises that the context suggests, after taking them through the first two stages.
fn expand(
    candidates: &mut Candidates,
    analysis: &GoalAnalysis,
    context: &Context,
    [first, second]: [&Forest; 2],
) {
    let mut unlisted = analysis.goal.allowed.clone();
    candidates.premises.iter().for_each(|premise| unlisted.remove(premise.index()));
    let suggestions =
        context.suggestions().filter(|(premise, _)| unlisted.contains(premise.index()));
    // A premise can be suggested more than once.
    let best = best_of(suggestions, 2 * EXPANSION).into_iter().map(|(premise, _)| premise);
    let best = best.filter(|&premise| take(&mut unlisted, premise)).take(EXPANSION);
    let mut added = Candidates::for_first_stage(analysis, best.collect());
    added.score(first);
    added.add_second_stage_inputs(analysis);
    added.score(second);
    candidates.premises.extend(added.premises);
    candidates.rows.extend(added.rows);
    candidates.log_odds.extend(added.log_odds);
    candidates.matches.extend(added.matches);
}

fn drop_unlikely(candidates: &mut Candidates, dropped: &mut Vec<(FormulaId, f32)>) {
    let Some(first_dropped) = candidates.likeliest().nth(LAST_SHORTLIST) else { return };
    let Candidates { premises, rows, log_odds, matches } = candidates;
    let cutoff = log_odds[first_dropped];
    for at in (0..premises.len()).rev() {
        if log_odds[at] <= cutoff {
            dropped.push((premises.swap_remove(at), probability(log_odds.swap_remove(at))));
            rows.swap_remove(at);
            matches.swap_remove(at);
        }
    }
}
