//! Infers the types of the goal's terms by forward chaining, and remembers which premises that took.
//!
//! A *typing rule* says, under guards, some things of one subject: a variable (`nat(X) => real(X)`), or a shallow term
//! (`real(X) => real(sin(X))`). Such premises share little with a goal, yet a proof needs them to meet the guards of
//! the theorems that it applies.

use fixedbitset::FixedBitSet;
use premisa_tptp::{FormulaId, Head, Symbol, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sites::{Bindings, EQUAL, Site, Sites, is_variable, literals, signs};
use crate::goal::Goal;
use crate::knowledge::Knowledge;
use crate::outline::{Literal, Polarity, is_existential};

const LARGEST_SUBJECT: usize = 8;
const LARGEST_RULE: usize = 160;
const LARGEST_FACT: usize = 40;
/// How often every rule is tried again, in case its guards have come true.
const PASSES: usize = 3;
/// Bounds on the work for one goal: the rules that are tried, and the times that they are applied.
const MOST_RULES: usize = 400;
const MOST_STEPS: usize = 400;

#[derive(Clone)]
struct Rule {
    formula: FormulaId,
    /// It cannot apply before all these have turned up.
    needs: Box<[Symbol]>,
}

/// The library's typing rules, each under the rarest symbol that it needs.
#[derive(Clone, Default)]
pub(super) struct Rules(FxHashMap<Symbol, Vec<Rule>>);

fn subject<'a>(literal: &Literal<'a>) -> Option<Term<'a>> {
    literal.atom.children().next()
}

impl Rules {
    /// Takes in the formula if it is a typing rule.
    pub fn offer(&mut self, knowledge: &Knowledge, formula: FormulaId) {
        let (outline, plain) = (knowledge.outline(formula), knowledge.plain_outline(formula));
        let Some(term) = outline.core().next().as_ref().and_then(subject) else { return };
        let is_typing = |literal: Literal| {
            subject(&literal) == Some(term)
                && literal.atom.head() != EQUAL
                && literal.polarity != Polarity::Both
        };
        let mut nodes = outline.literals().flat_map(|literal| literal.atom.nodes());
        let is_rule = outline.size() <= LARGEST_RULE
            && term.nodes().len() <= LARGEST_SUBJECT
            && outline.core().all(is_typing)
            && !nodes.any(|node| matches!(node.head(), Head::Variable(it) if is_existential(it)));
        if !is_rule {
            return;
        }
        let guards = plain.literals().filter(|literal| literal.is_guard);
        let mut needs: Vec<Symbol> =
            term.symbols().chain(guards.flat_map(|it| it.atom.symbols())).collect();
        needs.sort_by_cached_key(|&symbol| (knowledge.frequency(symbol), symbol));
        needs.dedup();
        if let Some(&rarest) = needs.first() {
            self.0.entry(rarest).or_default().push(Rule { formula, needs: needs.into() });
        }
    }
}

/// What a rule did for one goal.
#[derive(Clone, Copy, Default)]
pub(super) struct Firing {
    /// The depth of its first fact.
    pub depth: f32,
    pub new_facts: f32,
    /// The facts that it gave which were known already.
    pub old_facts: f32,
    /// The facts that it gave which contradict the goal's denial.
    pub answers: f32,
}

/// One way to a fact.
struct Derivation {
    fact: u16,
    rule: FormulaId,
    parents: Vec<u16>,
}

#[derive(Default)]
pub(super) struct Typing {
    pub firings: FxHashMap<FormulaId, Firing>,
    /// Ascending by fact. Parents have lower numbers than their fact.
    derivations: Vec<Derivation>,
    /// The facts that answer the goal.
    answers: Vec<(FormulaId, Vec<u16>)>,
}

struct Inference<'a> {
    knowledge: &'a Knowledge,
    sites: &'a mut Sites,
    typing: Typing,
    /// The symbols that have turned up, as a set and in order.
    seen: FixedBitSet,
    symbols: Vec<Symbol>,
    /// Each rule that was applied, with the site at which.
    applied: FxHashSet<(FormulaId, u16)>,
}

impl Inference<'_> {
    fn notice(&mut self, term: Term) {
        for symbol in term.symbols() {
            if !self.seen.contains(symbol.index()) {
                self.seen.grow_and_insert(symbol.index());
                self.symbols.push(symbol);
            }
        }
    }

    /// Applies a rule wherever its subject, or else its guard with the rarest symbol, matches a site.
    fn apply(&mut self, rule: &Rule) {
        let outline = self.knowledge.plain_outline(rule.formula);
        let guards = || literals(outline).filter(|literal| literal.is_guard);
        let Some(term) = outline.core().next().as_ref().and_then(subject) else { return };
        let (trigger, wanted_signs) =
            match guards().find(|it| it.atom.symbols().any(|it| it == rule.needs[0])) {
                Some(guard) if is_variable(term) => (guard.atom, signs(guard.polarity)),
                _ => (term, 0),
            };
        let (mut bindings, mut parents) = (Bindings::default(), Vec::new());
        for at in 0..self.sites.like(trigger).len() {
            let site = self.sites.like(trigger)[at];
            bindings.bound = 0;
            if site.signs & wanted_signs != wanted_signs
                || self.sites.fit(trigger, &site, &mut bindings).is_none()
            {
                continue;
            }
            parents.clear();
            let mut depth = site.depth;
            let holds = self.applied.len() < MOST_STEPS
                && !self.applied.contains(&(rule.formula, site.number))
                && guards().all(|guard| {
                    let closed = self.sites.close(guard.atom, signs(guard.polarity), &mut bindings);
                    closed
                        .inspect(|(parent, _)| {
                            parents.push(parent.number);
                            depth = depth.max(parent.depth);
                        })
                        .is_some()
                });
            if holds {
                self.applied.insert((rule.formula, site.number));
                for conclusion in outline.core() {
                    self.conclude(
                        rule.formula,
                        conclusion,
                        &bindings,
                        &parents,
                        depth.saturating_add(1),
                    );
                }
            }
        }
    }

    fn conclude(
        &mut self,
        rule: FormulaId,
        conclusion: Literal,
        bindings: &Bindings,
        parents: &[u16],
        depth: u8,
    ) {
        let mut fact = Vec::new();
        if !self.sites.instantiate(conclusion.atom, bindings, &mut fact)
            || fact.len() > LARGEST_FACT
        {
            return;
        }
        let signs = signs(conclusion.polarity.flipped());
        let firing = self
            .typing
            .firings
            .entry(rule)
            .or_insert(Firing { depth: depth.into(), ..Firing::default() });
        let site = match self.sites.find(Term::new(&fact)) {
            Some(site) if site.depth == 0 && site.signs & !signs != 0 => {
                firing.answers += 1.0;
                return self.typing.answers.push((rule, parents.to_vec()));
            }
            Some(site) => {
                firing.old_facts += 1.0;
                Some(site).filter(|site| {
                    site.depth > 0 && parents.iter().all(|&parent| parent < site.number)
                })
            }
            None => {
                firing.new_facts += 1.0;
                self.notice(Term::new(&fact));
                self.sites.add(self.knowledge, &fact, Site::derived(signs, depth))
            }
        };
        if let Some(site) = site {
            self.typing.derivations.push(Derivation {
                fact: site.number,
                rule,
                parents: parents.to_vec(),
            });
        }
    }
}

impl Typing {
    /// Adds to `sites` what the candidates among `rules` say of them.
    pub fn infer(goal: &Goal, rules: &Rules, sites: &mut Sites) -> Self {
        let knowledge = goal.knowledge;
        let mut inference = Inference {
            knowledge,
            sites,
            typing: Self::default(),
            seen: FixedBitSet::new(),
            symbols: Vec::new(),
            applied: FxHashSet::default(),
        };
        let outlines = goal
            .formulas
            .iter()
            .flat_map(|&it| [knowledge.outline(it), knowledge.plain_outline(it)]);
        outlines.flat_map(literals).for_each(|literal| inference.notice(literal.atom));
        let (mut waiting, mut ready, mut symbols_read): (Vec<&Rule>, Vec<&Rule>, _) =
            (Vec::new(), Vec::new(), 0);
        for _ in 0..PASSES {
            let (count_before, mut tried) = (inference.sites.count, 0);
            loop {
                let called = inference.symbols[symbols_read..]
                    .iter()
                    .filter_map(|it| rules.0.get(it))
                    .flatten();
                waiting
                    .extend(called.filter(|rule| goal.candidates.contains(rule.formula.index())));
                symbols_read = inference.symbols.len();
                let is_ready = |rule: &mut &Rule| {
                    rule.needs.iter().all(|it| inference.seen.contains(it.index()))
                };
                let room = MOST_RULES - ready.len();
                ready.extend(waiting.extract_if(.., is_ready).take(room));
                if tried == ready.len() {
                    break;
                }
                ready[tried..].iter().for_each(|rule| inference.apply(rule));
                tried = ready.len();
            }
            if inference.sites.count == count_before {
                break;
            }
        }
        inference.typing.derivations.sort_by_key(|derivation| derivation.fact);
        inference.typing
    }

    /// Passes the demand for each site back to the rules that derive it. Returns the demand for each rule: with
    /// alternatives sharing, and with each taken as the only way.
    pub fn demand(&self, mut wanted: Vec<f32>) -> FxHashMap<FormulaId, [f32; 2]> {
        let mut demand: FxHashMap<FormulaId, [f32; 2]> = FxHashMap::default();
        let mut pass_on = |rule, parents: &[u16], whole: f32, share: f32, wanted: &mut [f32]| {
            let demand = demand.entry(rule).or_default();
            *demand = [demand[0] + share, demand[1].max(whole)];
            parents.iter().for_each(|&parent| wanted[usize::from(parent)] += share);
        };
        for (rule, parents) in &self.answers {
            pass_on(*rule, parents, 1.0, 0.7, &mut wanted);
        }
        for ways in self.derivations.chunk_by(|a, b| a.fact == b.fact).rev() {
            let whole = wanted[usize::from(ways[0].fact)].min(1.5);
            // The first way is the shortest.
            let total: f32 = (1..=ways.len()).map(|place| 1.0 / place as f32).sum();
            for (place, way) in ways.iter().enumerate().filter(|_| whole > 0.0) {
                pass_on(
                    way.rule,
                    &way.parents,
                    whole,
                    whole / (total * (place + 1) as f32),
                    &mut wanted,
                );
            }
        }
        demand
    }
}
