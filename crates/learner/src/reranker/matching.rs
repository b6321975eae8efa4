//! Matches a premise's terms and literals against the goal's, as the first steps of a proof would.
//!
//! A premise's universal variables take any term of the goal. The goal's existential variables take any term of the
//! premise. A literal is *closed* if it matches one of the goal's with which it would resolve.

use premisa_tptp::{Head, Node, Operator, Term};

use crate::features::hash;
use crate::goal::Goal;
use crate::outline::{Literal, Outline, Polarity, is_existential};

/// Bounds on the work for large formulas.
const MOST_LITERALS: usize = 48;
const LARGEST_ATOM: usize = 128;
const MOST_SITES_IN_BUCKET: usize = 24;
const BUCKETS: usize = 512;
const VARIABLES: usize = 32;

pub(super) const MATCH_INPUTS: usize = 26;
pub(super) const LINK_SLOTS: usize = 2048;
const EQUAL: Head = Head::Operator(Operator::Equal);

/// A polarity as a set.
pub(super) const POSITIVE: u8 = 1;
pub(super) const NEGATIVE: u8 = 2;

fn signs(polarity: Polarity) -> u8 {
    match polarity {
        Polarity::Positive => POSITIVE,
        Polarity::Negative => NEGATIVE,
        Polarity::Both => POSITIVE | NEGATIVE,
    }
}

/// A distinct subterm or atom of the goal.
#[derive(Clone, Copy)]
struct Site {
    start: u32,
    /// The polarities that it has as an atom.
    signs: u8,
    /// The polarities of the literals, other than guards, in which it occurs.
    within: u8,
    /// Its bit in a set of sites; none if it occurs only in guards.
    bit: u64,
}

/// A literal that the goal leaves open, so that another premise would have to close it.
#[derive(Clone, Copy)]
pub(super) struct Link {
    /// A hash of its predicate.
    pub coarse: u16,
    /// A hash of its predicate with the head of an instantiated argument.
    pub fine: Option<u16>,
    pub signs: u8,
}

pub(super) struct Match {
    pub inputs: [f32; MATCH_INPUTS],
    /// The sites that the premise matches.
    pub sites: u64,
    pub links: Vec<Link>,
}

/// For each bound variable of a premise, where its term starts.
#[derive(Clone, Copy, Default)]
struct Bindings {
    bound: u32,
    starts: [u32; VARIABLES],
}

fn slot(variable: u32) -> usize {
    variable as usize / 2 % VARIABLES
}

impl Bindings {
    fn get(&self, variable: u32) -> Option<usize> {
        (self.bound >> slot(variable) & 1 == 1).then(|| self.starts[slot(variable)] as usize)
    }
}

/// The goal's terms, indexed by their heads.
pub(super) struct Matcher {
    nodes: Vec<Node>,
    /// For each node, the weight of its symbol.
    weights: Vec<f32>,
    buckets: Vec<Vec<Site>>,
    site_count: u32,
}

fn bucket(head: Head) -> usize {
    match head {
        Head::Symbol(symbol) => 1 + symbol.index() % (BUCKETS - 1),
        _ => 0,
    }
}

fn is_variable(term: Term) -> bool {
    matches!(term.head(), Head::Variable(_))
}

/// Conclusions come last, so those are the literals to keep.
fn literals(outline: &Outline) -> impl Iterator<Item = Literal<'_>> + Clone {
    outline.literals().rev().take(MOST_LITERALS).filter(|it| it.atom.nodes().len() <= LARGEST_ATOM)
}

/// How many of some things matched, and the weight of the best match.
#[derive(Clone, Copy, Default)]
struct Score {
    tried: f32,
    matched: f32,
    best: f32,
}

impl Score {
    fn add(&mut self, weight: Option<f32>) {
        self.tried += 1.0;
        self.matched += f32::from(u8::from(weight.is_some()));
        self.best = self.best.max(weight.unwrap_or(0.0));
    }

    fn missed(self) -> f32 {
        self.tried - self.matched
    }

    fn share(self) -> f32 {
        (self.matched + 0.01) / (self.tried + 0.01)
    }
}

impl Matcher {
    pub fn new(goal: &Goal) -> Self {
        let mut matcher = Self {
            nodes: Vec::new(),
            weights: Vec::new(),
            buckets: vec![Vec::new(); BUCKETS],
            site_count: 0,
        };
        for &formula in goal.formulas.iter().take(MOST_LITERALS) {
            let is_assumed = goal.knowledge.is_assumed(formula);
            for literal in literals(goal.knowledge.outline(formula)) {
                let signs =
                    signs(if is_assumed { literal.polarity.flipped() } else { literal.polarity });
                let within = if literal.is_guard { 0 } else { signs };
                let mut nodes = literal.atom.nodes().to_vec();
                matcher.add_atom(goal, &nodes, is_assumed, (signs, within));
                if literal.atom.head() == EQUAL {
                    let left_size = nodes[1].size();
                    nodes[1..].rotate_left(left_size);
                    matcher.add_atom(goal, &nodes, is_assumed, (signs, within));
                }
            }
        }
        matcher
    }

    fn add_atom(
        &mut self,
        goal: &Goal,
        atom: &[Node],
        is_assumed: bool,
        (signs, within): (u8, u8),
    ) {
        let (knowledge, first) = (goal.knowledge, self.nodes.len());
        for &node in atom {
            self.nodes.push(match node.head() {
                Head::Variable(variable) if is_assumed => {
                    Node::new(Head::Variable(variable ^ 1), node.size())
                }
                _ => node,
            });
            self.weights.push(match node.head() {
                Head::Symbol(symbol) => {
                    knowledge.symbol_number(symbol).map_or(0.0, |it| knowledge.symbols().weight(it))
                }
                _ => 0.5,
            });
        }
        for start in first..self.nodes.len() {
            let term = Term::new(&self.nodes[start..]);
            let sites = &mut self.buckets[bucket(term.head())];
            let known =
                sites.iter().position(|site| Term::new(&self.nodes[site.start as usize..]) == term);
            if known.is_none() {
                if is_variable(term) || sites.len() == MOST_SITES_IN_BUCKET {
                    continue;
                }
                sites.push(Site { start: start as u32, signs: 0, within: 0, bit: 0 });
            }
            let last = sites.len() - 1;
            let site = &mut sites[known.unwrap_or(last)];
            site.signs |= if start == first { signs } else { 0 };
            site.within |= within;
            if within != 0 && site.bit == 0 {
                site.bit = 1 << (self.site_count % u64::BITS);
                self.site_count += 1;
            }
        }
    }

    /// The weight of the goal's nodes that `pattern` spells out, if it matches at `site`. Extends the bindings if so.
    fn fit(&self, pattern: Term, site: &Site, bindings: &mut Bindings) -> Option<f32> {
        let bound_before = bindings.bound;
        let weight = self.walk(pattern.nodes(), site.start as usize, bindings);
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
                    if !is_existential(variable) && bindings.get(variable).is_none() =>
                {
                    bindings.bound |= 1 << slot(variable);
                    bindings.starts[slot(variable)] = at as u32;
                }
                (_, Head::Variable(variable)) if is_existential(variable) => {}
                (Head::Variable(variable), _) => {
                    if Term::new(&self.nodes[bindings.get(variable)?..]) != Term::new(&nodes[at..])
                    {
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

    fn sites(&self, pattern: Term) -> &[Site] {
        if is_variable(pattern) { &[] } else { &self.buckets[bucket(pattern.head())] }
    }

    pub fn compare(&self, premise: &Outline) -> Match {
        let [mut terms, mut nested, mut atoms, mut concluded, mut assumed, mut opposed, mut sides] =
            [Score::default(); 7];
        let (mut sites, mut in_conclusion, mut total, mut whole_equation) =
            (0u64, 0.0f32, 0.0, 0.0f32);
        let (mut anchor_weight, mut anchor) = (0.0, Bindings::default());
        let mut bindings = Bindings::default();
        for literal in literals(premise).filter(|literal| !literal.is_guard) {
            let (signs, nodes) = (signs(literal.polarity), literal.atom.nodes());
            let is_equation = literal.atom.head() == EQUAL;
            let mut equation = Score::default();
            for (offset, pattern) in
                literal.atom.subterms().enumerate().filter(|(_, it)| !is_variable(*it))
            {
                let (mut best, mut closing, mut opposing) = (None, None, None);
                for site in self.sites(pattern) {
                    bindings.bound = 0;
                    let Some(weight) = self.fit(pattern, site, &mut bindings) else { continue };
                    let raise =
                        |best: &mut Option<f32>| *best = Some(best.unwrap_or(0.0).max(weight));
                    raise(&mut best);
                    if site.signs & signs != 0 {
                        raise(&mut closing);
                    } else {
                        raise(&mut opposing);
                    }
                    sites |= site.bit;
                    if site.within & POSITIVE != 0 {
                        in_conclusion = in_conclusion.max(weight);
                    }
                    let preference = weight + f32::from(site.signs & signs);
                    if preference > anchor_weight && bindings.bound != 0 {
                        (anchor_weight, anchor) = (preference, bindings);
                    }
                }
                total += best.unwrap_or(0.0);
                if offset == 0 {
                    atoms.add(best);
                    opposed.add(opposing);
                    if signs & POSITIVE != 0 { &mut concluded } else { &mut assumed }.add(closing);
                    continue;
                }
                terms.add(best);
                if pattern.symbols().nth(1).is_some() {
                    nested.add(best);
                }
                if is_equation && (offset == 1 || offset == 1 + nodes[1].size()) {
                    sides.add(best);
                    equation.add(best);
                }
            }
            if equation.matched == 2.0 {
                whole_equation = whole_equation.max(equation.best);
            }
        }
        let (links, [core, guards, instances], stranded) = self.instantiate(premise, &mut anchor);
        let inputs = [
            terms.share(),
            terms.missed(),
            terms.best,
            nested.matched,
            nested.missed(),
            atoms.share(),
            atoms.missed(),
            concluded.best,
            concluded.missed(),
            assumed.best,
            assumed.missed(),
            opposed.best,
            sides.best,
            sides.share(),
            whole_equation,
            in_conclusion,
            total,
            sites.count_ones() as f32 / self.site_count.clamp(1, u64::BITS) as f32,
            core.matched,
            core.missed(),
            guards.share(),
            guards.missed(),
            instances.matched,
            instances.missed(),
            stranded,
            anchor.bound.count_ones() as f32,
        ];
        Match { inputs, sites, links }
    }

    /// Extends one substitution greedily over all literals. Returns the open literals; the scores of the core, of the
    /// guards, and of the arguments of open literals; and the number of open guards on a variable of the goal.
    fn instantiate(
        &self,
        premise: &Outline,
        bindings: &mut Bindings,
    ) -> (Vec<Link>, [Score; 3], f32) {
        let [mut core, mut guards, mut arguments] = [Score::default(); 3];
        let (mut links, mut stranded) = (Vec::new(), 0.0);
        let ordered = literals(premise)
            .filter(|it| !it.is_guard)
            .chain(literals(premise).filter(|it| it.is_guard));
        for Literal { atom, polarity, is_guard } in ordered {
            let signs = signs(polarity);
            let mut closing = self.sites(atom).iter().filter(|site| site.signs & signs != 0);
            let closed = closing.find_map(|site| self.fit(atom, site, bindings));
            if is_guard { &mut guards } else { &mut core }.add(closed);
            if closed.is_some() {
                continue;
            }
            let key = |hash: u64| (hash % LINK_SLOTS as u64) as u16;
            let (coarse, first_link) = (key(hash(atom.head())), links.len());
            for (place, argument) in atom.children().take(if is_guard { 1 } else { 2 }).enumerate()
            {
                let head = match argument.head() {
                    Head::Variable(variable) => {
                        bindings.get(variable).map(|start| self.nodes[start].head())
                    }
                    head => {
                        arguments.add(
                            self.sites(argument)
                                .iter()
                                .find_map(|site| self.fit(argument, site, bindings)),
                        );
                        Some(head)
                    }
                };
                let Some(head) = head else { continue };
                stranded += f32::from(u8::from(is_guard && matches!(head, Head::Variable(_))));
                let place = if atom.head() == EQUAL { 0 } else { place };
                links.push(Link { coarse, fine: Some(key(hash((coarse, place, head)))), signs });
            }
            if links.len() == first_link {
                links.push(Link { coarse, fine: None, signs });
            }
        }
        (links, [core, guards, arguments], stranded)
    }
}
