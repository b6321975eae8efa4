//! The *targets* against which premises are matched: the goal's terms and atoms, and facts inferred from them.
//!
//! A premise's universal variables match any term of the goal, and the goal's existential variables match any term of
//! the premise. A literal *closes* with a target that it matches and that shares one of its signs, since the two would
//! resolve once the goal is negated. The weight of a match is the total IDF of the symbols that the pattern spells out.

use premisa_tptp::{FormulaId, Head, Node, Operator, Term};

use crate::formula::outline::{Literal, Outline, Polarity, is_existential, is_variable};
use crate::library::goal::Goal;
use crate::library::knowledge::Knowledge;

/// Bounds on the work for large formulas.
const MOST_LITERALS: usize = 48;
const LARGEST_ATOM: usize = 128;
const MOST_IN_BUCKET: usize = 40;
const BUCKETS: usize = 512;
const VARIABLES: usize = 32;
/// Sets the variables of an instantiated premise apart from the goal's.
const FRESH: u32 = 1 << 28;

pub const EQUAL: Head = Head::Operator(Operator::Equal);
/// The signs of a conclusion and of an assumption, as bits of a set.
pub const POSITIVE: u8 = 1;
pub const NEGATIVE: u8 = 2;

pub fn signs(polarity: Polarity) -> u8 {
    match polarity {
        Polarity::Positive => POSITIVE,
        Polarity::Negative => NEGATIVE,
        Polarity::Both => POSITIVE | NEGATIVE,
    }
}

/// Those of the [`literals`] that are not guards.
pub fn core_literals(outline: &Outline) -> impl Iterator<Item = Literal<'_>> {
    literals(outline).filter(|literal| !literal.is_guard)
}

/// The signs of a literal of one of the goal's formulas.
pub fn signs_in_goal(goal: &Goal, formula: FormulaId, literal: Literal) -> u8 {
    let is_assumed = goal.knowledge.is_assumed(formula);
    signs(if is_assumed { literal.polarity.flipped() } else { literal.polarity })
}

/// The subterms of an atom that are not variables, each with its offset in the atom.
pub fn patterns(atom: Term<'_>) -> impl Iterator<Item = (usize, Term<'_>)> {
    atom.subterms().enumerate().filter(|&(_, it)| !is_variable(it))
}

/// The literals that matching considers. They are taken from the end, where the conclusions are.
pub fn literals(outline: &Outline) -> impl Iterator<Item = Literal<'_>> + Clone {
    outline.literals().rev().take(MOST_LITERALS).filter(|it| it.atom.nodes().len() <= LARGEST_ATOM)
}

/// A distinct term or atom.
#[derive(Clone, Copy, Default)]
pub struct Target {
    start: u32,
    /// Targets are numbered as they are made.
    pub number: u16,
    /// Its signs as an atom.
    pub signs: u8,
    /// The signs of the goal's literals, other than guards, in which it occurs.
    pub within: u8,
    /// How many steps of inference it is from the goal.
    pub depth: u8,
    /// Its bit in a set of targets, if `within` is not empty.
    pub bit: u64,
}

impl Target {
    /// The template for an inferred fact.
    pub fn derived(signs: u8, depth: u8) -> Self {
        Self { signs, depth, ..Self::default() }
    }
}

/// For each bound variable of a premise, where its term starts.
#[derive(Clone, Copy, Default)]
pub struct Bindings {
    pub bound: u32,
    starts: [u32; VARIABLES],
}

fn slot(variable: u32) -> usize {
    variable as usize / 2 % VARIABLES
}

pub struct Targets {
    nodes: Vec<Node>,
    /// For each node, the weight of its symbol.
    weights: Vec<f32>,
    buckets: Vec<Vec<Target>>,
    pub count: u16,
    pub bit_count: u32,
}

fn bucket(head: Head) -> usize {
    match head {
        Head::Symbol(symbol) => 1 + symbol.index() % (BUCKETS - 1),
        _ => 0,
    }
}

impl Targets {
    pub fn empty() -> Self {
        let buckets = vec![Vec::new(); BUCKETS];
        Self { nodes: Vec::new(), weights: Vec::new(), buckets, count: 0, bit_count: 0 }
    }

    pub fn new(goal: &Goal) -> Self {
        let (knowledge, mut targets) = (goal.knowledge, Self::empty());
        for &formula in goal.formulas.iter().take(MOST_LITERALS) {
            let is_assumed = knowledge.is_assumed(formula);
            let outlines = [knowledge.canonical_outline(formula), knowledge.outline(formula)];
            for literal in outlines.into_iter().flat_map(literals) {
                let signs = signs_in_goal(goal, formula, literal);
                let within = if literal.is_guard { 0 } else { signs };
                let template = Target { signs, within, ..Target::default() };
                // Assuming a formula swaps its universal and existential variables.
                let nodes = literal.atom.nodes().iter().map(|&node| match node.head() {
                    Head::Variable(variable) if is_assumed => {
                        Node::new(Head::Variable(variable ^ 1), node.size())
                    }
                    _ => node,
                });
                let mut nodes: Vec<Node> = nodes.collect();
                targets.add(knowledge, &nodes, template, |_| true);
                if literal.atom.head() == EQUAL {
                    let left_size = nodes[1].size();
                    nodes[1..].rotate_left(left_size);
                    targets.add(knowledge, &nodes, template, |_| true);
                }
            }
        }
        targets
    }

    /// Makes targets from a template for an atom and its subterms. Returns the atom's, unless its bucket is full.
    /// Only terms that are wanted become targets.
    pub fn add(
        &mut self,
        knowledge: &Knowledge,
        atom: &[Node],
        template: Target,
        is_wanted: impl Fn(Term) -> bool,
    ) -> Option<Target> {
        if !is_wanted(Term::new(atom)) {
            return None;
        }
        let first = self.nodes.len();
        self.nodes.extend(atom);
        self.weights.extend(atom.iter().map(|node| match node.head() {
            Head::Symbol(symbol) => {
                let weight = knowledge
                    .symbol_number(symbol)
                    .map_or(0.0, |it| knowledge.symbols().weight(it));
                if template.depth == 0 { weight } else { 0.25 * weight }
            }
            _ => 0.5,
        }));
        for start in first + 1..self.nodes.len() {
            if is_wanted(Term::new(&self.nodes[start..])) {
                self.enter(start, Target { signs: 0, ..template });
            }
        }
        self.enter(first, template)
    }

    fn enter(&mut self, start: usize, template: Target) -> Option<Target> {
        let term = Term::new(&self.nodes[start..]);
        if is_variable(term) {
            return None;
        }
        let targets = &mut self.buckets[bucket(term.head())];
        let is_same = |it: &Target| self.nodes[it.start as usize..].starts_with(term.nodes());
        let place = targets.iter().position(is_same).unwrap_or(targets.len());
        if place == targets.len() && place < MOST_IN_BUCKET {
            targets.push(Target { start: start as u32, number: self.count, ..template });
            self.count += 1;
        }
        let target = targets.get_mut(place)?;
        target.signs |= template.signs;
        target.within |= template.within;
        if target.within != 0 && target.bit == 0 {
            target.bit = 1 << (self.bit_count % u64::BITS);
            self.bit_count += 1;
        }
        Some(*target)
    }

    /// The target of exactly this term.
    pub fn find(&self, term: Term) -> Option<Target> {
        let is_same = |it: &Target| self.nodes[it.start as usize..].starts_with(term.nodes());
        self.with_head_of(term).iter().copied().find(is_same)
    }

    /// The targets that a pattern may match.
    #[inline]
    pub fn with_head_of(&self, pattern: Term) -> &[Target] {
        if is_variable(pattern) { &[] } else { &self.buckets[bucket(pattern.head())] }
    }

    /// The term to which a variable is bound.
    #[inline]
    pub fn value(&self, variable: u32, bindings: &Bindings) -> Option<Term<'_>> {
        let is_bound = bindings.bound >> slot(variable) & 1 == 1;
        is_bound.then(|| Term::new(&self.nodes[bindings.starts[slot(variable)] as usize..]))
    }

    /// The first target with which the atom closes, and the weight of that match.
    pub fn close(&self, atom: Term, signs: u8, bindings: &mut Bindings) -> Option<(&Target, f32)> {
        let mut closing = self.with_head_of(atom).iter().filter(|target| target.signs & signs != 0);
        closing.find_map(|target| Some((target, self.match_against(atom, target, bindings)?)))
    }

    /// The weight of the match, if `pattern` matches the target. The bindings are extended only then.
    #[inline]
    pub fn match_against(
        &self,
        pattern: Term,
        target: &Target,
        bindings: &mut Bindings,
    ) -> Option<f32> {
        let bound_before = bindings.bound;
        let weight = self.walk(pattern.nodes(), target.start as usize, bindings);
        if weight.is_none() {
            bindings.bound = bound_before;
        }
        weight
    }

    fn walk(&self, pattern: &[Node], mut at: usize, bindings: &mut Bindings) -> Option<f32> {
        let nodes = &self.nodes[..at + self.nodes[at].size()];
        let (mut weight, mut next) = (0.0, 0);
        while let Some(wanted) = pattern.get(next) {
            let found = *nodes.get(at)?;
            match (wanted.head(), found.head()) {
                (Head::Variable(variable), _)
                    if !is_existential(variable) && bindings.bound >> slot(variable) & 1 == 0 =>
                {
                    bindings.bound |= 1 << slot(variable);
                    bindings.starts[slot(variable)] = at as u32;
                }
                (_, Head::Variable(variable)) if is_existential(variable) => {}
                (Head::Variable(variable), _) => {
                    if self.value(variable, bindings)? != Term::new(&nodes[at..]) {
                        return None;
                    }
                    weight += 1.0;
                }
                (wanted, found) if wanted == found => {
                    weight += self.weights[at];
                    (next, at) = (next + 1, at + 1);
                    continue;
                }
                _ => return None,
            }
            (next, at) = (next + wanted.size(), at + found.size());
        }
        (at == nodes.len()).then_some(weight)
    }

    /// Appends the instance of a premise's pattern, and tells whether all its variables were bound. An unbound
    /// universal variable becomes existential, so that it still matches any term once it is part of a target.
    pub fn instantiate(&self, pattern: Term, bindings: &Bindings, out: &mut Vec<Node>) -> bool {
        if let Head::Variable(variable) = pattern.head() {
            let value = self.value(variable, bindings);
            let unbound = [Node::new(Head::Variable((variable ^ 1) | FRESH), 1)];
            out.extend(value.map_or(&unbound[..], Term::nodes));
            return value.is_some();
        }
        Node::write(out, pattern.head(), |out| {
            pattern.children().filter(|&child| !self.instantiate(child, bindings, out)).count() == 0
        })
    }
}
