//! Infers the types of the goal's terms by forward chaining, and records which premises that took.
//!
//! A *typing rule* asserts predicates of one subject, under guards. The subject is a variable, as in
//! `nat(X) => real(X)`, or a shallow term, as in `real(X) => real(sin(X))`. Such premises share few features with a
//! goal, yet a proof needs them to satisfy the guards of the theorems that it applies.

use fixedbitset::FixedBitSet;
use premisa_tptp::{FormulaId, Symbol, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::inputs::DemandInputs;
use super::targets::{Bindings, EQUAL, Target, Targets, literals, signs};
use crate::formula::outline::{Literal, Polarity, is_existential, is_variable};
use crate::library::goal::Goal;
use crate::library::knowledge::Knowledge;
use crate::util::raise;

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
    /// The symbols that must occur among the targets before it can apply, rarest first.
    needs: Box<[Symbol]>,
}

/// The library's typing rules, each under the rarest symbol that it needs.
#[derive(Clone, Default)]
pub struct Rules(FxHashMap<Symbol, Vec<Rule>>);

fn subject<'a>(literal: &Literal<'a>) -> Option<Term<'a>> {
    literal.atom.children().next()
}

impl Rules {
    pub fn add_if_rule(&mut self, knowledge: &Knowledge, formula: FormulaId) {
        let outline = knowledge.outline(formula);
        let Some(term) = outline.core().next().as_ref().and_then(subject) else { return };
        let is_typing = |literal: Literal| {
            subject(&literal) == Some(term)
                && literal.atom.head() != EQUAL
                && literal.polarity != Polarity::Both
        };
        let is_rule = outline.size() <= LARGEST_RULE
            && term.nodes().len() <= LARGEST_SUBJECT
            && outline.core().all(is_typing)
            && !outline.variables().any(is_existential);
        if !is_rule {
            return;
        }
        let guards = knowledge.canonical_outline(formula).guards();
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
pub struct Firing {
    /// The depth of its first fact.
    pub depth: f32,
    pub new_facts: f32,
    pub known_facts: f32,
    /// The number of its facts that contradict the negated goal.
    pub refutations: f32,
}

/// One derivation of a fact.
struct Derivation {
    fact: u16,
    rule: FormulaId,
    parents: Vec<u16>,
}

#[derive(Default)]
pub struct Typing {
    pub firings: FxHashMap<FormulaId, Firing>,
    /// Ascending by fact. Parents have lower numbers than their fact.
    derivations: Vec<Derivation>,
    /// The rules whose facts contradict the negated goal, each with the facts that it used.
    refutations: Vec<(FormulaId, Vec<u16>)>,
}

struct Inference<'a> {
    knowledge: &'a Knowledge,
    targets: &'a mut Targets,
    typing: Typing,
    /// The symbols that occur among the targets, as a set and in order.
    seen: FixedBitSet,
    symbols: Vec<Symbol>,
    /// Each rule that was applied, with the target that it matched.
    applied: FxHashSet<(FormulaId, u16)>,
}

impl Inference<'_> {
    fn add_symbols(&mut self, term: Term) {
        for symbol in term.symbols() {
            if !self.seen.contains(symbol.index()) {
                self.seen.grow_and_insert(symbol.index());
                self.symbols.push(symbol);
            }
        }
    }

    /// Applies a rule wherever its subject, or else its guard with the rarest symbol, matches a target.
    fn apply(&mut self, rule: &Rule) {
        let outline = self.knowledge.canonical_outline(rule.formula);
        let guards = || literals(outline).filter(|literal| literal.is_guard);
        let Some(term) = outline.core().next().as_ref().and_then(subject) else { return };
        let (trigger, wanted_signs) =
            match guards().find(|it| it.atom.symbols().any(|it| it == rule.needs[0])) {
                Some(guard) if is_variable(term) => (guard.atom, signs(guard.polarity)),
                _ => (term, 0),
            };
        let (mut bindings, mut parents) = (Bindings::default(), Vec::new());
        for at in 0..self.targets.with_head_of(trigger).len() {
            let target = self.targets.with_head_of(trigger)[at];
            bindings.bound = 0;
            if target.signs & wanted_signs != wanted_signs
                || self.targets.match_against(trigger, &target, &mut bindings).is_none()
            {
                continue;
            }
            parents.clear();
            let mut depth = target.depth;
            let holds = self.applied.len() < MOST_STEPS
                && !self.applied.contains(&(rule.formula, target.number))
                && guards().all(|guard| {
                    let signs = signs(guard.polarity);
                    let closed = self.targets.close(guard.atom, signs, &mut bindings);
                    parents.extend(closed.map(|(parent, _)| parent.number));
                    depth = closed.map_or(depth, |(parent, _)| depth.max(parent.depth));
                    closed.is_some()
                });
            if holds {
                self.applied.insert((rule.formula, target.number));
                let depth = depth.saturating_add(1);
                for conclusion in outline.core() {
                    self.conclude(rule.formula, conclusion, &bindings, &parents, depth);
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
        if !self.targets.instantiate(conclusion.atom, bindings, &mut fact)
            || fact.len() > LARGEST_FACT
        {
            return;
        }
        let signs = signs(conclusion.polarity.flipped());
        let first = Firing { depth: depth.into(), ..Firing::default() };
        let firing = self.typing.firings.entry(rule).or_insert(first);
        let target = match self.targets.find(Term::new(&fact)) {
            Some(target) if target.depth == 0 && target.signs & !signs != 0 => {
                firing.refutations += 1.0;
                return self.typing.refutations.push((rule, parents.to_vec()));
            }
            Some(target) => {
                firing.known_facts += 1.0;
                Some(target).filter(|target| {
                    target.depth > 0 && parents.iter().all(|&parent| parent < target.number)
                })
            }
            None => {
                firing.new_facts += 1.0;
                self.add_symbols(Term::new(&fact));
                self.targets.add(self.knowledge, &fact, Target::derived(signs, depth), |_| true)
            }
        };
        let derivation = |it: Target| Derivation { fact: it.number, rule, parents: parents.into() };
        self.typing.derivations.extend(target.map(derivation));
    }
}

impl Typing {
    /// Adds to `targets` the facts that the allowed `rules` derive about them.
    pub fn infer(goal: &Goal, rules: &Rules, targets: &mut Targets) -> Self {
        let knowledge = goal.knowledge;
        let mut inference = Inference {
            knowledge,
            targets,
            typing: Self::default(),
            seen: FixedBitSet::new(),
            symbols: Vec::new(),
            applied: FxHashSet::default(),
        };
        let both = |&it: &FormulaId| [knowledge.outline(it), knowledge.canonical_outline(it)];
        let outlines = goal.formulas.iter().flat_map(both);
        outlines.flat_map(literals).for_each(|literal| inference.add_symbols(literal.atom));
        let (mut waiting, mut ready, mut symbols_read): (Vec<&Rule>, Vec<&Rule>, _) =
            (Vec::new(), Vec::new(), 0);
        for _ in 0..PASSES {
            let (count_before, mut tried) = (inference.targets.count, 0);
            loop {
                let new_symbols = inference.symbols[symbols_read..].iter();
                let indexed = new_symbols.filter_map(|it| rules.0.get(it)).flatten();
                waiting.extend(indexed.filter(|rule| goal.allowed.contains(rule.formula.index())));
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
            if inference.targets.count == count_before {
                break;
            }
        }
        inference.typing.derivations.sort_by_key(|derivation| derivation.fact);
        inference.typing
    }

    /// Passes the demand for each target back to the rules that derive it, and returns the demand for each rule.
    pub fn demand(&self, mut wanted: Vec<f32>) -> FxHashMap<FormulaId, DemandInputs> {
        let mut demand: FxHashMap<FormulaId, DemandInputs> = FxHashMap::default();
        let mut pass_on = |rule, parents: &[u16], whole: f32, share: f32, wanted: &mut [f32]| {
            let demand = demand.entry(rule).or_default();
            demand.shared += share;
            raise(&mut demand.whole, whole);
            parents.iter().for_each(|&parent| wanted[usize::from(parent)] += share);
        };
        for (rule, parents) in &self.refutations {
            pass_on(*rule, parents, 1.0, 0.7, &mut wanted);
        }
        for alternatives in self.derivations.chunk_by(|a, b| a.fact == b.fact).rev() {
            let whole = wanted[usize::from(alternatives[0].fact)].min(1.5);
            // The first derivation is the shortest.
            let total: f32 = (1..=alternatives.len()).map(|place| 1.0 / place as f32).sum();
            for (place, derivation) in alternatives.iter().enumerate().filter(|_| whole > 0.0) {
                let share = whole / (total * (place + 1) as f32);
                pass_on(derivation.rule, &derivation.parents, whole, share, &mut wanted);
            }
        }
        demand
    }
}
