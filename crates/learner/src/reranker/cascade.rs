//! Takes one goal through the stages: a glance at a wide pool, detail for a shortlist, then rounds in context.
//!
//! Each stage's forest corrects the log odds of the stage before.

use fixedbitset::FixedBitSet;
use premisa_tptp::FormulaId;

use super::context::{CONTEXT_INPUTS, Context};
use super::lookahead::{LOOKAHEAD_INPUTS, Lookahead};
use super::matching::Match;
use super::pairs::{CONTEXT, Pairs, write};
use crate::goal::{Ranking, best_of};
use crate::trees::{Forest, Row, WIDTH, probability};

/// The log odds of a premise before any tree has spoken.
const PRIOR: f32 = -4.5;
const SHORTLIST: usize = 224;
/// How many premises the context adds to the shortlist.
const LATECOMERS: usize = 96;
/// How many stay for the later rounds in context.
const FINALISTS: usize = 128;
/// A premise that neither the glance nor the context brought in is less likely than its glance says.
const PASSED_OVER: f32 = 0.5;

const LOOKAHEAD: usize = CONTEXT + CONTEXT_INPUTS;
const _: () = assert!(LOOKAHEAD + LOOKAHEAD_INPUTS <= WIDTH);

/// The premises that are still in the running.
#[derive(Default)]
pub(super) struct Sheet {
    pub premises: Vec<FormulaId>,
    pub rows: Vec<Row>,
    pub log_odds: Vec<f32>,
    matches: Vec<Match>,
}

impl Sheet {
    fn glance(pairs: &Pairs, premises: Vec<FormulaId>) -> Self {
        let rows = premises.iter().map(|&premise| pairs.glance(premise)).collect();
        Self { rows, log_odds: vec![PRIOR; premises.len()], premises, matches: Vec::new() }
    }

    fn add_detail(&mut self, pairs: &Pairs) {
        for ((&premise, row), &log_odds) in
            self.premises.iter().zip(&mut self.rows).zip(&self.log_odds)
        {
            self.matches.push(pairs.detail(premise, row));
            write(row, CONTEXT, [probability(log_odds)]);
        }
    }

    pub fn score(&mut self, forest: &Forest) {
        forest.add_to(&self.rows, &mut self.log_odds);
    }

    /// The places on the sheet, in descending order of probability.
    fn likeliest(&self) -> Vec<usize> {
        let places = self
            .log_odds
            .iter()
            .enumerate()
            .map(|(at, &log_odds)| (FormulaId::from_index(at), log_odds));
        best_of(places, usize::MAX).into_iter().map(|(at, _)| at.index()).collect()
    }

    fn probabilities(&self) -> Vec<f32> {
        self.log_odds.iter().copied().map(probability).collect()
    }
}

pub(super) struct Cascade<'a> {
    pairs: &'a Pairs<'a>,
    pub sheet: Sheet,
    /// The pool with its log odds after the glance.
    glanced: Ranking,
    /// The premises that left the sheet after a round in context, with their probabilities.
    settled: Ranking,
}

impl<'a> Cascade<'a> {
    /// Runs the given stages.
    pub fn run(pairs: &'a Pairs<'a>, stages: &[Forest]) -> Self {
        let mut cascade =
            Self { pairs, sheet: Sheet::default(), glanced: Vec::new(), settled: Vec::new() };
        for (stage, forest) in stages.iter().enumerate() {
            cascade.prepare(&stages[..stage]);
            cascade.sheet.score(forest);
        }
        cascade
    }

    /// Makes the sheet ready for the stage that follows those that are `done`.
    pub fn prepare(&mut self, done: &[Forest]) {
        match done {
            [] => self.sheet = Sheet::glance(self.pairs, self.pairs.pool()),
            [_] => self.shorten(),
            _ => {
                let Sheet { premises, matches, .. } = &self.sheet;
                let context =
                    Context::new(self.pairs, premises, matches, &self.sheet.probabilities());
                if let [glance, detail] = done {
                    self.admit(&context, glance, detail);
                } else {
                    self.keep_finalists();
                }
                let likeliest = self.sheet.likeliest().into_iter();
                let Sheet { premises, matches, log_odds, .. } = &self.sheet;
                let likeliest =
                    likeliest.map(|at| (premises[at], &matches[at], probability(log_odds[at])));
                let lookahead = Lookahead::new(self.pairs, likeliest);
                let Sheet { premises, rows, log_odds, matches } = &mut self.sheet;
                for (at, row) in rows.iter_mut().enumerate() {
                    write(row, LOOKAHEAD, lookahead.describe(premises[at]));
                    write(
                        row,
                        CONTEXT,
                        context.describe(premises[at], &matches[at], probability(log_odds[at])),
                    );
                }
            }
        }
    }

    fn shorten(&mut self) {
        let pool = std::mem::take(&mut self.sheet);
        self.glanced = pool.premises.into_iter().zip(pool.log_odds).collect();
        for (premise, log_odds) in best_of(self.glanced.iter().copied(), SHORTLIST) {
            let at = self.glanced.partition_point(|&(earlier, _)| earlier < premise);
            self.sheet.premises.push(premise);
            self.sheet.rows.push(pool.rows[at]);
            self.sheet.log_odds.push(log_odds);
        }
        self.sheet.add_detail(self.pairs);
    }

    fn keep_finalists(&mut self) {
        let Some(&first_out) = self.sheet.likeliest().get(FINALISTS) else { return };
        let Sheet { premises, rows, log_odds, matches } = &mut self.sheet;
        let bar = log_odds[first_out];
        for at in (0..premises.len()).rev() {
            if log_odds[at] <= bar {
                self.settled
                    .push((premises.swap_remove(at), probability(log_odds.swap_remove(at))));
                rows.swap_remove(at);
                matches.swap_remove(at);
            }
        }
    }

    /// The candidates that have never been on the shortlist.
    fn outsiders(&self) -> FixedBitSet {
        let mut outsiders = self.pairs.goal.candidates.clone();
        self.sheet.premises.iter().for_each(|premise| outsiders.remove(premise.index()));
        self.settled.iter().for_each(|(premise, _)| outsiders.remove(premise.index()));
        outsiders
    }

    fn admit(&mut self, context: &Context, glance: &Forest, detail: &Forest) {
        let mut outsiders = self.outsiders();
        let suggestions =
            context.suggestions().filter(|(premise, _)| outsiders.contains(premise.index()));
        let mut best = best_of(suggestions, 2 * LATECOMERS);
        best.retain(|(premise, _)| {
            let is_first = outsiders.contains(premise.index());
            outsiders.remove(premise.index());
            is_first
        });
        let mut late =
            Sheet::glance(self.pairs, best.iter().take(LATECOMERS).map(|it| it.0).collect());
        late.score(glance);
        late.add_detail(self.pairs);
        late.score(detail);
        self.sheet.premises.extend(late.premises);
        self.sheet.rows.extend(late.rows);
        self.sheet.log_odds.extend(late.log_odds);
        self.sheet.matches.extend(late.matches);
    }

    /// The best `top` candidates, with their probabilities.
    pub fn ranking(&self, top: usize) -> Ranking {
        let goal = self.pairs.goal;
        let mut outsiders = self.outsiders();
        let mut scored: Ranking =
            self.sheet.premises.iter().copied().zip(self.sheet.probabilities()).collect();
        scored.extend(&self.settled);
        for &(premise, log_odds) in &self.glanced {
            if outsiders.contains(premise.index()) {
                outsiders.remove(premise.index());
                scored.push((premise, PASSED_OVER * probability(log_odds)));
            }
        }
        // A goal follows from its own twin.
        if let Some(twin) = scored.iter_mut().find(|(premise, _)| goal.formulas == [*premise]) {
            twin.1 = 1.0;
        }
        let mut ranking = best_of(scored, top);
        if ranking.len() < top {
            let floor = ranking.last().map_or(0.0, |last| last.1);
            let rest =
                outsiders.ones().map(|it| (FormulaId::from_index(it), goal.similarities()[it]));
            let rest = best_of(rest, top - ranking.len()).into_iter().enumerate();
            ranking.extend(
                rest.map(|(place, (premise, _))| (premise, floor * 256.0 / (257 + place) as f32)),
            );
        }
        ranking
    }
}
