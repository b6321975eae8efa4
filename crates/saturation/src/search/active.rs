//! The active set, and the indexes through which a given clause finds its partners in it.

use std::cmp::{Ordering, Reverse};
use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::Search;
use super::selection::Eligible;
use crate::clause::{ClauseId, Literal, State};
use crate::index::{Activation, DiscriminationTree, FingerprintIndex, Walk};
use crate::matching::{LONGEST_SUBSUMED, Outline};
use crate::rewrite::rules_of;
use crate::terms::{Count, Term, Terms};

pub(crate) struct Member {
    pub clause: ClauseId,
    pub outline: Outline,
    /// Where its literals are in the active set's list, the most specific first.
    pub literals: Range<usize>,
    pub children: u16,
    pub size: u8,
    /// Whether its literals are eligible for being maximal, which an instance need not stay.
    pub by_maximality: bool,
}

/// A side of an eligible equation, or an eligible atom.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    pub literal: Literal,
    pub side: Term,
    /// The other side, if an instance could make it the greater one, and else `NONE`.
    pub rival: Term,
}

pub(crate) struct Active {
    pub members: Vec<Member>,
    pub lasts: Vec<bool>,
    pub(super) literals: Vec<Literal>,
    /// Eligible atoms other than equations: the negated ones, then the plain ones.
    pub(super) atoms: [FingerprintIndex<()>; 2],
    /// The sides of eligible positive equations that may be the greater one.
    pub(super) sources: FingerprintIndex<Place>,
    /// The subterms that superposition may replace. One that a clause has in several places gets no `Place`.
    pub(super) targets: FingerprintIndex<Option<Place>>,
    /// All atoms and subterms, for backward simplification.
    pub(super) subterms: FingerprintIndex<()>,
    /// Each clause of several literals, under its most specific atom.
    pub(super) subsumers: DiscriminationTree<()>,
    pub(super) walk: Walk<()>,
    /// The targets in the newest member.
    pub(super) newest_targets: Vec<(Term, Option<Place>)>,
    pub(super) candidates: Vec<u32>,
    unvisited: Vec<Term>,
}

impl Active {
    pub(super) fn new() -> Self {
        Self {
            members: Vec::new(),
            lasts: Vec::new(),
            literals: Vec::new(),
            atoms: [FingerprintIndex::new(), FingerprintIndex::new()],
            sources: FingerprintIndex::new(),
            targets: FingerprintIndex::new(),
            subterms: FingerprintIndex::new(),
            subsumers: DiscriminationTree::new(),
            walk: Walk::default(),
            newest_targets: Vec::new(),
            candidates: Vec::new(),
            unvisited: Vec::new(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.members[..])
            + size_of_val(&self.literals[..])
            + self.atoms.iter().map(FingerprintIndex::bytes).sum::<usize>()
            + self.sources.bytes()
            + self.targets.bytes()
            + self.subterms.bytes()
            + self.subsumers.bytes()
    }

    #[inline]
    pub fn clause(&self, activation: Activation) -> ClauseId {
        self.members[activation.index()].clause
    }

    pub(super) fn literals(&self, activation: Activation) -> &[Literal] {
        &self.literals[self.members[activation.index()].literals.clone()]
    }

    fn add_subterms(&mut self, terms: &Terms, activation: Activation, atom: Term) {
        self.unvisited.push(atom);
        while let Some(term) = self.unvisited.pop() {
            if self.subterms.insert(terms, term, activation, ()).is_none() {
                self.unvisited.extend(terms.arguments(term).iter().filter(|it| !it.is_variable()));
            }
        }
    }

    fn add_targets(&mut self, terms: &Terms, activation: Activation, place: Place) {
        match place.side == place.literal.atom() {
            true => self.unvisited.extend(terms.arguments(place.side)),
            false => self.unvisited.push(place.side),
        }
        while let Some(term) = self.unvisited.pop() {
            if term.is_variable() {
                continue;
            }
            match self.targets.insert(terms, term, activation, Some(place)) {
                None => self.newest_targets.push((term, Some(place))),
                Some(known) if known.is_some_and(|known| known != place) => *known = None,
                Some(_) => continue,
            }
            self.unvisited.extend(terms.arguments(term));
        }
    }
}

/// The number of symbols in an atom.
pub(super) fn specificity(terms: &Terms, atom: Term) -> u32 {
    terms.size(atom).saturating_sub(terms.counts(atom).get(Count::Variables))
}

impl Search<'_> {
    /// The parts of an eligible literal that inferences may work on.
    pub(super) fn places(&self, literal: Literal) -> SmallVec<[Place; 2]> {
        let place = |side, rival| Place { literal, side, rival };
        let Some([left, right]) = self.terms.sides(literal.atom()) else {
            return smallvec![place(literal.atom(), Term::NONE)];
        };
        match self.order.compare(&self.terms, left, right) {
            Some(Ordering::Less) => smallvec![place(right, Term::NONE)],
            Some(_) => smallvec![place(left, Term::NONE)],
            None => smallvec![place(left, right), place(right, left)],
        }
    }

    pub(super) fn activate(&mut self, clause: ClauseId, eligible: &Eligible) -> Activation {
        self.statistics.activated += 1;
        self.terms.spend(400);
        if self.clauses[clause].ancestry.depth > 0 {
            self.due += f64::from(self.strategy.pace);
        }
        self.clauses[clause].state = State::Active;
        let activation = self.add_member(clause, eligible.by_maximality);
        for &assumption in self.sets.members(self.clauses[clause].assumptions) {
            self.splitter[assumption].dependents.push(activation);
        }
        let (terms, active) = (&self.terms, &mut self.active);
        active.newest_targets.clear();
        for &place in &eligible.places {
            let (atom, is_positive) = (place.literal.atom(), place.literal.is_positive());
            if !terms.is_equation(atom) {
                active.atoms[usize::from(is_positive)].push(terms, atom, activation, ());
            } else if is_positive {
                active.sources.push(terms, place.side, activation, place);
            }
            active.add_targets(terms, activation, place);
        }
        if eligible.places.len() > 1 {
            for (term, place) in &mut active.newest_targets {
                *place = active.targets.insert(terms, *term, activation, None).and_then(|it| *it);
            }
        }
        activation
    }

    /// Enters the clause in all that serves simplification.
    fn add_member(&mut self, clause: ClauseId, by_maximality: bool) -> Activation {
        let (terms, active, literals) =
            (&mut self.terms, &mut self.active, self.clauses.literals(clause));
        let (activation, start) = (Activation(active.members.len() as u32), active.literals.len());
        active.literals.extend_from_slice(literals);
        active.literals[start..].sort_by_key(|it| Reverse(specificity(terms, it.atom())));
        let (outline, range) = (Outline::of(terms, literals), start..active.literals.len());
        let size =
            literals.iter().map(|it| u64::from(terms.size(it.atom()))).sum::<u64>().min(255) as u8;
        active.members.push(Member {
            clause,
            size,
            outline,
            literals: range,
            children: 0,
            by_maximality,
        });
        active.lasts.push(true);
        literals.iter().for_each(|it| active.add_subterms(terms, activation, it.atom()));
        if let &[unit] = literals {
            for rule in rules_of(terms, self.order, unit) {
                self.rewriter.add(terms, rule, activation);
            }
        } else if literals.len() <= LONGEST_SUBSUMED {
            active.subsumers.insert(terms, active.literals[start].atom(), activation, ());
        }
        activation
    }

    pub(super) fn deactivate(&mut self, activation: Activation) -> ClauseId {
        self.active.lasts[activation.index()] = false;
        let clause = self.active.clause(activation);
        self.clauses[clause].state = State::Aside;
        clause
    }
}
