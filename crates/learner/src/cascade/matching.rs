//! Matches a premise's terms and literals against the goal's targets, as the first steps of a proof would.

use premisa_tptp::Head;

use super::inputs::MatchInputs;
use super::targets::{
    Bindings, EQUAL, POSITIVE, Targets, core_literals, literals, patterns, signs,
};
use crate::formula::outline::{Literal, Outline};
use crate::util::{hash, raise};

/// The keys of links are hashes below this number.
pub const LINK_SLOTS: usize = 2048;

/// A literal of a premise that does not close with any target, and so would have to resolve with another premise.
#[derive(Clone, Copy)]
pub struct Link {
    /// A hash of its predicate.
    pub coarse: u16,
    /// A hash of its predicate with the head of an instantiated argument.
    pub fine: Option<u16>,
    pub signs: u8,
}

pub struct Match {
    pub inputs: MatchInputs,
    /// The targets that the premise matches, as a set of bits.
    pub matched_targets: u64,
    pub links: Vec<Link>,
    /// The inferred facts with which its literals close.
    pub facts: Vec<u16>,
    /// The substitution under which it matches best.
    pub bindings: Bindings,
}

/// How many of some things matched, and the weight of the best match.
#[derive(Clone, Copy, Default)]
struct Tally {
    tried: f32,
    matched: f32,
    best: f32,
}

impl Tally {
    fn add(&mut self, weight: Option<f32>) {
        self.tried += 1.0;
        self.matched += f32::from(weight.is_some());
        raise(&mut self.best, weight.unwrap_or(0.0));
    }

    fn missed(self) -> f32 {
        self.tried - self.matched
    }

    fn share(self) -> f32 {
        (self.matched + 0.01) / (self.tried + 0.01)
    }
}

impl Match {
    /// Matches each term and atom by itself, and then all literals under the best substitution found.
    pub fn new(premise: &Outline, goal: &Targets) -> Self {
        let [mut terms, mut nested, mut atoms, mut sides] = [Tally::default(); _];
        let [mut conclusions, mut assumptions, mut wrong_sign] = [Tally::default(); _];
        let (mut targets, [mut in_conclusion, mut total, mut whole_equation]) = (0u64, [0.0; _]);
        let (mut best_preference, mut best_bindings) = (0.0, Bindings::default());
        let mut bindings = Bindings::default();
        for literal in core_literals(premise) {
            let (signs, nodes) = (signs(literal.polarity), literal.atom.nodes());
            let is_equation = literal.atom.head() == EQUAL;
            let mut equation = Tally::default();
            for (offset, pattern) in patterns(literal.atom) {
                let (mut best, mut closing, mut other) = (None, None, None);
                for target in goal.with_head_of(pattern).iter().filter(|target| target.depth == 0) {
                    bindings.bound = 0;
                    let Some(weight) = goal.match_against(pattern, target, &mut bindings) else {
                        continue;
                    };
                    let by_sign = if target.signs & signs != 0 { &mut closing } else { &mut other };
                    raise(by_sign.get_or_insert(0.0), weight);
                    raise(best.get_or_insert(0.0), weight);
                    targets |= target.bit;
                    if target.within & POSITIVE != 0 {
                        raise(&mut in_conclusion, weight);
                    }
                    let preference = weight + f32::from(target.signs & signs);
                    if preference > best_preference && bindings.bound != 0 {
                        (best_preference, best_bindings) = (preference, bindings);
                    }
                }
                total += best.unwrap_or(0.0);
                if offset == 0 {
                    atoms.add(best);
                    wrong_sign.add(other);
                    if signs & POSITIVE != 0 { &mut conclusions } else { &mut assumptions }
                        .add(closing);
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
                raise(&mut whole_equation, equation.best);
            }
        }
        let Application { links, facts, deepest, core, guards, arguments, failed_guards } =
            apply(premise, goal, &mut best_bindings);
        let inputs = MatchInputs {
            term_share: terms.share(),
            unmatched_terms: terms.missed(),
            best_term: terms.best,
            nested_terms: nested.matched,
            unmatched_nested_terms: nested.missed(),
            atom_share: atoms.share(),
            unmatched_atoms: atoms.missed(),
            best_conclusion: conclusions.best,
            open_conclusions: conclusions.missed(),
            best_assumption: assumptions.best,
            open_assumptions: assumptions.missed(),
            best_wrong_sign: wrong_sign.best,
            best_equation_side: sides.best,
            equation_side_share: sides.share(),
            best_whole_equation: whole_equation,
            best_in_conclusion: in_conclusion,
            total_weight: total,
            target_share: targets.count_ones() as f32 / goal.bit_count.clamp(1, u64::BITS) as f32,
            closed_literals: core.matched,
            open_literals: core.missed(),
            guard_share: guards.share(),
            open_guards: guards.missed(),
            arguments: arguments.matched,
            unmatched_arguments: arguments.missed(),
            failed_guards,
            typing_facts: facts.len() as f32,
            typing_depth: deepest,
            all_open: core.missed() + guards.missed(),
            bound_variables: best_bindings.bound.count_ones() as f32,
        };
        Self { inputs, matched_targets: targets, links, facts, bindings: best_bindings }
    }
}

/// Extends one substitution greedily over all literals.
fn apply(premise: &Outline, goal: &Targets, bindings: &mut Bindings) -> Application {
    let mut result = Application::default();
    let ordered = core_literals(premise).chain(literals(premise).filter(|it| it.is_guard));
    for Literal { atom, polarity, is_guard } in ordered {
        let signs = signs(polarity);
        let closed = goal.close(atom, signs, bindings);
        if is_guard { &mut result.guards } else { &mut result.core }
            .add(closed.map(|(_, weight)| weight));
        if let Some((target, _)) = closed {
            if target.depth > 0 {
                result.facts.push(target.number);
                raise(&mut result.deepest, target.depth.into());
            }
            continue;
        }
        let key = |hash: u64| (hash % LINK_SLOTS as u64) as u16;
        let (coarse, first_link) = (key(hash(atom.head())), result.links.len());
        for (place, argument) in atom.children().take(if is_guard { 1 } else { 2 }).enumerate() {
            let head = match argument.head() {
                Head::Variable(variable) => goal.value(variable, bindings).map(|term| term.head()),
                head => {
                    let found = goal
                        .with_head_of(argument)
                        .iter()
                        .find_map(|target| goal.match_against(argument, target, bindings));
                    result.arguments.add(found);
                    Some(head)
                }
            };
            let Some(head) = head else { continue };
            result.failed_guards += f32::from(is_guard);
            let place = if atom.head() == EQUAL { 0 } else { place };
            result.links.push(Link { coarse, fine: Some(key(hash((coarse, place, head)))), signs });
        }
        if result.links.len() == first_link {
            result.links.push(Link { coarse, fine: None, signs });
        }
    }
    result
}

/// How a premise matches under one substitution.
#[derive(Default)]
struct Application {
    links: Vec<Link>,
    facts: Vec<u16>,
    /// The greatest depth among `facts`.
    deepest: f32,
    core: Tally,
    guards: Tally,
    /// The arguments of open literals.
    arguments: Tally,
    /// The number of guards that fail on a term of the goal.
    failed_guards: f32,
}
