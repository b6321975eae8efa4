//! Looks one inference ahead: applies the likeliest premises to the goal, and matches the others against the results.
//!
//! The second step of a proof often shares no term with the goal, only with what the first step makes of it.

use premisa_tptp::{FormulaId, Node, Term};

use super::matching::Match;
use super::pairs::Pairs;
use super::sites::{
    Bindings, EQUAL, Site, Sites, core_literals, is_variable, signs, signs_in_goal,
};
use crate::outline::Outline;

pub(super) const LOOKAHEAD_INPUTS: usize = 6;
const MOST_LEADERS: usize = 14;
const LARGEST_RESULT: usize = 64;
/// Only so many of the goal's literals are rewritten, and so many of a premise's are instantiated.
const MOST_LITERALS: usize = 6;

pub(super) struct Lookahead<'a> {
    pairs: &'a Pairs<'a>,
    /// A site's depth is the number, from 1, of the leader that gave it.
    results: Sites,
    leaders: Vec<(FormulaId, f32)>,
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
        pairs: &'a Pairs<'a>,
        likeliest: impl Iterator<Item = (FormulaId, &'b Match, f32)>,
    ) -> Self {
        let mut lookahead = Self { pairs, results: Sites::empty(), leaders: Vec::new() };
        let applicable = likeliest.filter(|(premise, found, _)| {
            found.sites != 0 && !pairs.typing.firings.contains_key(premise)
        });
        for (premise, found, probability) in applicable.take(MOST_LEADERS) {
            lookahead.leaders.push((premise, probability));
            lookahead.apply(pairs.goal.knowledge.plain_outline(premise), &found.bindings);
        }
        lookahead
    }

    fn apply(&mut self, premise: &Outline, bindings: &Bindings) {
        let mut instance = Vec::new();
        for literal in core_literals(premise).take(MOST_LITERALS) {
            instance.clear();
            self.pairs.sites.instantiate(literal.atom, bindings, &mut instance);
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
        let goal = self.pairs.goal;
        if self.pairs.sites.find(from).is_none() {
            return;
        }
        let core = goal.formulas.iter().flat_map(|&formula| {
            let core = core_literals(goal.knowledge.plain_outline(formula));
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
            let like = Site::derived(signs, self.leaders.len() as u8);
            let is_new = |term: Term| self.pairs.sites.find(term).is_none();
            self.results.add_where(self.pairs.goal.knowledge, atom, like, is_new);
        }
    }

    /// How well the premise's terms and literals match what the other leaders give, weighed by their probabilities.
    pub fn describe(&self, premise: FormulaId) -> [f32; LOOKAHEAD_INPUTS] {
        let [
            mut best_term,
            mut all_terms,
            mut best_closing,
            mut all_closing,
            mut best_nested,
            mut support,
        ] = [0.0f32; _];
        let mut bindings = Bindings::default();
        let core = core_literals(self.pairs.goal.knowledge.plain_outline(premise));
        for literal in core.take(2 * MOST_LITERALS) {
            for (offset, pattern) in
                literal.atom.subterms().enumerate().filter(|(_, it)| !is_variable(*it))
            {
                let mut best = 0.0f32;
                for site in self.results.like(pattern) {
                    let (leader, probability) = self.leaders[usize::from(site.depth) - 1];
                    bindings.bound = 0;
                    if leader != premise
                        && (offset > 0 || site.signs & signs(literal.polarity) != 0)
                        && let Some(weight) = self.results.fit(pattern, site, &mut bindings)
                    {
                        best = best.max(weight * probability);
                    }
                }
                let is_nested = pattern.symbols().nth(1).is_some();
                best_nested = best_nested.max(if is_nested { best } else { 0.0 });
                support += best / literal.atom.nodes().len() as f32;
                let (highest, sum) = if offset == 0 {
                    (&mut best_closing, &mut all_closing)
                } else {
                    (&mut best_term, &mut all_terms)
                };
                (*highest, *sum) = (highest.max(best), *sum + best);
            }
        }
        [best_term, all_terms, best_closing, all_closing, best_nested, support]
    }
}
