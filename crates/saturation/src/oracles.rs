//! Tests of unification, the orderings, the indexes and subsumption against textbook versions, on random terms.

use std::collections::BTreeSet;

use rand::prelude::*;

use crate::clause::Literal;
use crate::index::{Activation, DiscriminationTree, FingerprintIndex, Relation, Walk};
use crate::matching::{Matcher, Outline, Subsumption, substitute};
use crate::order::Order;
use crate::signature::{Operator, Origin, Sort};
use crate::strategy::{Equations, TermOrdering};
use crate::terms::{Term, Terms};
use crate::unify::Unifier;

const VARIABLES: u32 = 3;
const FIRST_SYMBOL: u32 = 2;
const ARITIES: [u32; 6] = [0, 0, 1, 1, 2, 3];

struct World {
    terms: Terms,
    random: StdRng,
}

impl World {
    fn new() -> Self {
        let mut terms = Terms::new();
        for (index, arity) in (0..).zip(ARITIES) {
            let operator = Operator::new(Origin::Truth, arity, Sort::Individual);
            let (weight, precedence) = (1 + index % 2, u64::from(5 * index % 6));
            terms.operators.push(Operator { weight, precedence, ..operator });
        }
        Self { terms, random: StdRng::seed_from_u64(1) }
    }

    fn term(&mut self, depth: u32) -> Term {
        match self.random.random_bool(0.4) {
            true => Term::variable(self.random.random_range(0..VARIABLES)),
            false => self.compound(depth),
        }
    }

    fn compound(&mut self, depth: u32) -> Term {
        let symbol = self.random.random_range(0..if depth == 0 { 2 } else { ARITIES.len() });
        let arguments: Vec<_> = (0..ARITIES[symbol]).map(|_| self.term(depth - 1)).collect();
        self.terms.apply(FIRST_SYMBOL + symbol as u32, &arguments)
    }

    fn compounds(&mut self, count: usize) -> Vec<Term> {
        (0..count).map(|_| self.compound(3)).collect()
    }

    /// The term with variables that no other has.
    fn apart(&mut self, term: Term) -> Term {
        let fresh: Vec<_> = (VARIABLES..2 * VARIABLES).map(Term::variable).collect();
        substitute(&mut self.terms, term, &fresh)
    }

    /// Robinson's algorithm. With `fixed`, the variables from that number on are constants.
    fn solvable(&mut self, mut pairs: Vec<[Term; 2]>, fixed: u32) -> bool {
        let is_free = |term: Term| term.is_variable() && term.number() < fixed as usize;
        while let Some([s, t]) = pairs.pop() {
            let [s, t] = if is_free(s) { [s, t] } else { [t, s] };
            if s == t {
                continue;
            } else if is_free(s) && !self.subterms(t).contains(&s) {
                pairs.iter_mut().flatten().for_each(|it| *it = self.terms.replace(*it, s, t));
            } else if s.is_variable()
                || t.is_variable()
                || self.terms.symbol(s) != self.terms.symbol(t)
            {
                return false;
            } else {
                let arguments = self.terms.arguments(s).iter().zip(self.terms.arguments(t));
                pairs.extend(arguments.map(|(&a, &b)| [a, b]));
            }
        }
        true
    }

    fn unifiable(&mut self, left: Term, right: Term) -> bool {
        let right = self.apart(right);
        self.solvable(vec![[left, right]], 2 * VARIABLES)
    }

    fn generalises(&mut self, general: Term, special: Term) -> bool {
        let special = self.apart(special);
        self.solvable(vec![[general, special]], VARIABLES)
    }

    fn subterms(&self, term: Term) -> Vec<Term> {
        let arguments = if term.is_variable() { &[] } else { self.terms.arguments(term) };
        arguments.iter().flat_map(|&it| self.subterms(it)).chain([term]).collect()
    }

    fn greater(&self, ordering: TermOrdering, s: Term, t: Term) -> bool {
        if s.is_variable() || t.is_variable() {
            return s != t && self.subterms(s).contains(&t);
        }
        let (ours, theirs) = (self.terms.arguments(s), self.terms.arguments(t));
        let first_difference = ours.iter().zip(theirs).find(|(a, b)| a != b);
        let by_symbols = match self.terms.symbol(s) == self.terms.symbol(t) {
            true => first_difference.is_some_and(|(&a, &b)| self.greater(ordering, a, b)),
            false => self.terms.operator(s).precedence > self.terms.operator(t).precedence,
        };
        if ordering == TermOrdering::Lpo {
            return ours.iter().any(|&a| a == t || self.greater(ordering, a, t))
                || by_symbols && theirs.iter().all(|&b| self.greater(ordering, s, b));
        }
        let own_weight =
            |it: Term| if it.is_variable() { 1 } else { self.terms.operator(it).weight };
        let weight = |term| self.subterms(term).into_iter().map(own_weight).sum::<u32>();
        let count =
            |term, variable| self.subterms(term).iter().filter(|&&it| it == variable).count();
        (0..VARIABLES).map(Term::variable).all(|it| count(s, it) >= count(t, it))
            && (weight(s) > weight(t) || weight(s) == weight(t) && by_symbols)
    }

    fn clause(&mut self, length: usize) -> Vec<Literal> {
        let literal = |_| {
            let (arguments, sign) = ([self.term(0), self.term(1)], self.random.random());
            let symbol = if self.random.random() {
                FIRST_SYMBOL + 4
            } else {
                self.terms.equality(Sort::Individual)
            };
            Literal::new(self.terms.apply(symbol, &arguments), sign)
        };
        (0..length).map(literal).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Tries every assignment of literals, with each equation both ways round.
    fn subsumes(&mut self, general: &[Literal], special: &[Literal], pairs: &[[Term; 2]]) -> bool {
        let Some((&first, rest)) = general.split_first() else {
            return self.solvable(pairs.to_vec(), VARIABLES);
        };
        (0..special.len()).any(|index| {
            let mut others = special.to_vec();
            let (pattern, target) = (first.atom(), others.remove(index));
            let [a, b] = [0, 1].map(|it| self.terms.argument(pattern, it));
            let [c, d] = [0, 1].map(|it| self.apart(self.terms.argument(target.atom(), it)));
            let ways = &[[[a, c], [b, d]], [[a, d], [b, c]]]
                [..1 + usize::from(self.terms.is_equation(pattern))];
            first.is_positive() == target.is_positive()
                && self.terms.symbol(pattern) == self.terms.symbol(target.atom())
                && ways.iter().any(|way| self.subsumes(rest, &others, &[pairs, way].concat()))
        })
    }
}

#[test]
fn unifiers_exist_when_robinson_says_so_and_make_the_terms_equal() {
    let (mut world, mut unifier, mut unified) = (World::new(), Unifier::new(), 0);
    for _ in 0..5000 {
        let (s, t) = (world.compound(3), world.compound(3));
        let found = unifier.unify(&world.terms, (s, 0), (t, 1));
        assert_eq!(found, world.unifiable(s, t));
        if found {
            assert_eq!(
                unifier.instance(&mut world.terms, s, 0),
                unifier.instance(&mut world.terms, t, 1)
            );
            unified += 1;
        }
    }
    assert!(unified > 300);
}

#[test]
fn the_orderings_agree_with_their_definitions() {
    let mut world = World::new();
    for ordering in [TermOrdering::Kbo, TermOrdering::Lpo] {
        let order = Order { terms: ordering, equations: Equations::Lowest };
        for _ in 0..5000 {
            let (s, t) = (world.term(3), world.term(3));
            assert_eq!(order.greater(&world.terms, s, t), world.greater(ordering, s, t));
        }
    }
}

#[test]
fn the_tree_finds_exactly_the_generalisations_that_last() {
    let (mut world, mut tree, mut walk) =
        (World::new(), DiscriminationTree::new(), Walk::default());
    let stored = world.compounds(200);
    (0..)
        .zip(&stored)
        .for_each(|(index, &it)| tree.insert(&world.terms, it, Activation(index), ()));
    let mut lasts = vec![true; stored.len()];
    for (round, query) in world.compounds(150).into_iter().enumerate() {
        lasts[round] = round % 2 == 0;
        let mut found = Vec::new();
        tree.start(&mut walk, &world.terms, query);
        while tree.advance(&mut walk, &world.terms, &lasts) {
            found.extend(walk.entries.iter().map(|it| it.0.index()));
        }
        found.sort_unstable();
        let expected =
            (0..stored.len()).filter(|&it| lasts[it] && world.generalises(stored[it], query));
        assert_eq!(found, expected.collect::<Vec<_>>());
    }
}

#[test]
fn fingerprints_miss_no_partner_and_rule_out_most_others() {
    let (mut world, mut index, mut places) = (World::new(), FingerprintIndex::new(), Vec::new());
    let stored: BTreeSet<_> = (0..400).map(|_| world.term(3)).collect();
    stored.iter().for_each(|&it| index.push(&world.terms, it, Activation(0), ()));
    let (mut candidates, mut partners) = (0, 0);
    for query in world.compounds(100) {
        for relation in [Relation::Unifiable, Relation::Instance] {
            index.candidates(&world.terms, query, relation, &mut places);
            let found: BTreeSet<_> = places.iter().filter_map(|&it| index.term(it)).collect();
            let is_partner = |it: &Term| match relation {
                Relation::Unifiable => world.unifiable(query, *it),
                Relation::Instance => world.generalises(query, *it),
            };
            let expected: BTreeSet<_> = stored.iter().copied().filter(is_partner).collect();
            assert!(expected.is_subset(&found));
            (candidates, partners) = (candidates + found.len(), partners + expected.len());
        }
    }
    assert!(candidates < 2 * partners, "{candidates} candidates for {partners} partners");
}

#[test]
fn subsumption_finds_what_trying_everything_finds() {
    let (mut world, mut matcher, mut simplified) = (World::new(), Matcher::default(), 0);
    for _ in 0..2000 {
        let (general, special) = (world.clause(2), world.clause(4));
        let mut holds = |found| {
            let flipped =
                |&it: &Literal| if found == Subsumption::Cuts(it) { it.negated() } else { it };
            world.subsumes(&general, &special.iter().map(flipped).collect::<Vec<_>>(), &[])
        };
        let possible = special.iter().map(|&it| Subsumption::Cuts(it)).chain([Subsumption::Whole]);
        let expected: Vec<_> = possible.filter(|&it| holds(it)).collect();
        let found = matcher.subsumption(&world.terms, &general, &special);
        assert!(found.map_or(expected.is_empty(), |it| expected.contains(&it)));
        if found.is_some() {
            assert!(
                Outline::of(&world.terms, &general)
                    .may_subsume(&Outline::of(&world.terms, &special))
            );
            simplified += 1;
        }
    }
    assert!(simplified > 50);
}
