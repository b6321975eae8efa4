//! Looks one inference ahead: applies the likeliest premises to the goal, and matches the others against the results.
//!
//! The second step of a proof often shares no term with the goal, only with what the first step makes of it.

use premisa_tptp::{FormulaId, Node, Term};

use super::analysis::GoalAnalysis;
use super::inputs::LookaheadInputs;
use super::matching::Match;
use super::targets::{
    Bindings, EQUAL, Target, Targets, core_literals, patterns, signs, signs_in_goal,
};
use crate::formula::outline::Outline;
use crate::util::raise;

const MOST_APPLIED: usize = 14;
const LARGEST_RESULT: usize = 64;
/// Only this many of the goal's literals are rewritten, and this many of a premise's are instantiated.
const MOST_LITERALS: usize = 6;

pub struct Lookahead<'a> {
    analysis: &'a GoalAnalysis<'a>,
    /// A target's depth is the number, from 1, of the applied premise that gave it.
    results: Targets,
    /// The premises that were applied, with their probabilities.
    applied: Vec<(FormulaId, f32)>,
}

/// Appends `term` with each occurrence of `from` replaced.
fn replace(term: Term, from: Term, to: Term, out: &mut Vec<Node>) {
    if term == from {
        return out.extend(to.nodes());
    }
    Node::write(out, term.head(), |out| term.children().for_each(|it| replace(it, from, to, out)));
}

impl<'a> Lookahead<'a> {
    /// Takes premises in descending order of probability.
    pub fn new<'b>(
        analysis: &'a GoalAnalysis<'a>,
        likeliest: impl Iterator<Item = (FormulaId, &'b Match, f32)>,
    ) -> Self {
        let mut lookahead = Self { analysis, results: Targets::empty(), applied: Vec::new() };
        let applicable = likeliest.filter(|(premise, found, _)| {
            found.matched_targets != 0 && !analysis.typing.firings.contains_key(premise)
        });
        for (premise, found, probability) in applicable.take(MOST_APPLIED) {
            lookahead.applied.push((premise, probability));
            lookahead.apply(analysis.goal.knowledge.canonical_outline(premise), &found.bindings);
        }
        lookahead
    }

    fn apply(&mut self, premise: &Outline, bindings: &Bindings) {
        let mut instance = Vec::new();
        for literal in core_literals(premise).take(MOST_LITERALS) {
            instance.clear();
            self.analysis.targets.instantiate(literal.atom, bindings, &mut instance);
            self.add(&instance, signs(literal.polarity.flipped()));
            let mut sides = Term::new(&instance).children();
            if let (EQUAL, Some(left), Some(right)) =
                (literal.atom.head(), sides.next(), sides.next())
            {
                self.rewrite_goal(left, right);
                self.rewrite_goal(right, left);
            }
        }
    }

    fn rewrite_goal(&mut self, from: Term, to: Term) {
        let goal = self.analysis.goal;
        if self.analysis.targets.find(from).is_none() {
            return;
        }
        let core = goal.formulas.iter().flat_map(|&formula| {
            let core = core_literals(goal.knowledge.canonical_outline(formula));
            core.map(move |literal| (literal.atom, signs_in_goal(goal, formula, literal)))
        });
        for (atom, signs) in core.take(MOST_LITERALS) {
            let mut rewritten = Vec::new();
            replace(atom, from, to, &mut rewritten);
            self.add(&rewritten, signs);
        }
    }

    fn add(&mut self, atom: &[Node], signs: u8) {
        if atom.len() <= LARGEST_RESULT {
            let template = Target::derived(signs, self.applied.len() as u8);
            let is_new = |term: Term| self.analysis.targets.find(term).is_none();
            self.results.add(self.analysis.goal.knowledge, atom, template, is_new);
        }
    }

    /// How well the premise matches the results of the other premises, weighted by their probabilities.
    pub fn describe(&self, premise: FormulaId) -> LookaheadInputs {
        let mut inputs = LookaheadInputs::default();
        let mut bindings = Bindings::default();
        let core = core_literals(self.analysis.goal.knowledge.canonical_outline(premise));
        for literal in core.take(2 * MOST_LITERALS) {
            for (offset, pattern) in patterns(literal.atom) {
                let mut best = 0.0f32;
                for target in self.results.with_head_of(pattern) {
                    let (source, probability) = self.applied[usize::from(target.depth) - 1];
                    bindings.bound = 0;
                    if source != premise
                        && (offset > 0 || target.signs & signs(literal.polarity) != 0)
                        && let Some(weight) =
                            self.results.match_against(pattern, target, &mut bindings)
                    {
                        raise(&mut best, weight * probability);
                    }
                }
                if pattern.symbols().nth(1).is_some() {
                    raise(&mut inputs.best_nested_term, best);
                }
                inputs.weight_by_size += best / literal.atom.nodes().len() as f32;
                let (highest, sum) = match offset {
                    0 => (&mut inputs.best_atom, &mut inputs.all_atoms),
                    _ => (&mut inputs.best_term, &mut inputs.all_terms),
                };
                (*highest, *sum) = (highest.max(best), *sum + best);
            }
        }
        inputs
    }
}
