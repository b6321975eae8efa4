//! Matches a premise's terms and literals against the goal's sites, as the first steps of a proof would.

use premisa_tptp::Head;

use super::sites::{Bindings, EQUAL, POSITIVE, Sites, core_literals, is_variable, literals, signs};
use crate::features::hash;
use crate::outline::{Literal, Outline};

pub(super) const MATCH_INPUTS: usize = 29;
pub(super) const LINK_SLOTS: usize = 2048;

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
    /// The inferred facts with which its literals close.
    pub facts: Vec<u16>,
    /// The substitution under which it matches best.
    pub bindings: Bindings,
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
        self.matched += f32::from(weight.is_some());
        self.best = self.best.max(weight.unwrap_or(0.0));
    }

    fn missed(self) -> f32 {
        self.tried - self.matched
    }

    fn share(self) -> f32 {
        (self.matched + 0.01) / (self.tried + 0.01)
    }
}

impl Sites {
    pub fn compare(&self, premise: &Outline) -> Match {
        let [mut terms, mut nested, mut atoms, mut concluded, mut assumed, mut opposed, mut sides] =
            [Score::default(); 7];
        let (mut sites, mut in_conclusion, mut total, mut whole_equation) =
            (0u64, 0.0f32, 0.0, 0.0f32);
        let (mut anchor_weight, mut anchor) = (0.0, Bindings::default());
        let mut bindings = Bindings::default();
        for literal in core_literals(premise) {
            let (signs, nodes) = (signs(literal.polarity), literal.atom.nodes());
            let is_equation = literal.atom.head() == EQUAL;
            let mut equation = Score::default();
            for (offset, pattern) in
                literal.atom.subterms().enumerate().filter(|(_, it)| !is_variable(*it))
            {
                let (mut best, mut closing, mut opposing) = (None, None, None);
                for site in self.like(pattern).iter().filter(|site| site.depth == 0) {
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
        let Application { links, facts, deepest, core, guards, arguments, stranded } =
            self.apply(premise, &mut anchor);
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
            sites.count_ones() as f32 / self.bit_count.clamp(1, u64::BITS) as f32,
            core.matched,
            core.missed(),
            guards.share(),
            guards.missed(),
            arguments.matched,
            arguments.missed(),
            stranded,
            facts.len() as f32,
            deepest,
            core.missed() + guards.missed(),
            anchor.bound.count_ones() as f32,
        ];
        Match { inputs, sites, links, facts, bindings: anchor }
    }

    /// Extends one substitution greedily over all literals.
    fn apply(&self, premise: &Outline, bindings: &mut Bindings) -> Application {
        let mut result = Application::default();
        let ordered = core_literals(premise).chain(literals(premise).filter(|it| it.is_guard));
        for Literal { atom, polarity, is_guard } in ordered {
            let signs = signs(polarity);
            let closed = self.close(atom, signs, bindings);
            if is_guard { &mut result.guards } else { &mut result.core }
                .add(closed.map(|(_, weight)| weight));
            if let Some((site, _)) = closed {
                if site.depth > 0 {
                    result.facts.push(site.number);
                    result.deepest = result.deepest.max(site.depth.into());
                }
                continue;
            }
            let key = |hash: u64| (hash % LINK_SLOTS as u64) as u16;
            let (coarse, first_link) = (key(hash(atom.head())), result.links.len());
            for (place, argument) in atom.children().take(if is_guard { 1 } else { 2 }).enumerate()
            {
                let head = match argument.head() {
                    Head::Variable(variable) => {
                        self.value(variable, bindings).map(|term| term.head())
                    }
                    head => {
                        let found = self
                            .like(argument)
                            .iter()
                            .find_map(|site| self.fit(argument, site, bindings));
                        result.arguments.add(found);
                        Some(head)
                    }
                };
                let Some(head) = head else { continue };
                result.stranded += f32::from(is_guard);
                let place = if atom.head() == EQUAL { 0 } else { place };
                result.links.push(Link {
                    coarse,
                    fine: Some(key(hash((coarse, place, head)))),
                    signs,
                });
            }
            if result.links.len() == first_link {
                result.links.push(Link { coarse, fine: None, signs });
            }
        }
        result
    }
}

/// How a premise fares under one substitution.
#[derive(Default)]
struct Application {
    links: Vec<Link>,
    facts: Vec<u16>,
    /// The greatest depth among `facts`.
    deepest: f32,
    core: Score,
    guards: Score,
    /// The arguments of open literals.
    arguments: Score,
    /// The number of guards that fail on a term of the goal.
    stranded: f32,
}
