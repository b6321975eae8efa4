//! The generating inferences of the superposition calculus, between a new active clause and the active set.
//!
//! The new clause has its variables in bank 0, and its partner in bank 1.

use super::Search;
use super::active::Place;
use super::selection::Eligible;
use crate::budget::Stop;
use crate::clause::{Ancestry, ClauseId, Inference, Literal};
use crate::index::{Activation, FingerprintIndex, Relation};
use crate::signature::Origin;
use crate::terms::Term;
use crate::unify::Bank;

/// A parent of an inference.
#[derive(Clone, Copy)]
struct Parent {
    member: Activation,
    bank: Bank,
}

impl Search<'_> {
    pub(super) fn generate(&mut self, new: Activation, eligible: &Eligible) -> Result<(), Stop> {
        let given = Parent { member: new, bank: 0 };
        self.known_terms = self.terms.count();
        for (index, &place) in eligible.places.iter().enumerate() {
            let literal = place.literal;
            match (self.terms.is_equation(literal.atom()), literal.is_positive()) {
                (false, _) => {
                    self.resolve(given, literal)?;
                    self.factor(given, literal)?;
                }
                (true, true) => {
                    self.superpose_from(given, place)?;
                    self.factor_equations(given, place)?;
                }
                (true, false) if index > 0 && eligible.places[index - 1].literal == literal => {}
                (true, false) => self.resolve_equation(given, literal)?,
            }
        }
        (0..self.active.newest_targets.len()).try_for_each(|index| {
            let (target, place) = self.active.newest_targets[index];
            self.superpose_into(given, target, place)
        })
    }

    /// Calls `infer` for each occurrence of a term of the index that unifies with `query`, under that unifier.
    #[inline]
    fn each_partner<T: Copy>(
        &mut self,
        index: impl Fn(&mut super::Active) -> (&mut FingerprintIndex<T>, &[bool]),
        query: Term,
        mut infer: impl FnMut(&mut Self, Term, Parent, T) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (mut places, mut partners) = (std::mem::take(&mut self.active.candidates), Vec::new());
        index(&mut self.active).0.candidates(&self.terms, query, Relation::Unifiable, &mut places);
        for &place in &places {
            let (index, lasts) = index(&mut self.active);
            let Some(term) = index.term(place) else { continue };
            if !self.unifier.unify(&self.terms, (query, 0), (term, 1)) {
                self.check_limits()?;
                continue;
            }
            index.occurrences(place, lasts, &mut partners);
            for &(member, value) in &partners {
                self.terms.spend(30);
                self.unifier.start_conclusion();
                infer(self, term, Parent { member, bank: 1 }, value)?;
            }
        }
        self.active.candidates = places;
        Ok(())
    }

    fn resolve(&mut self, given: Parent, literal: Literal) -> Result<(), Stop> {
        let sign = !literal.is_positive();
        self.each_partner(
            |active| (&mut active.atoms[usize::from(sign)], &active.lasts),
            literal.atom(),
            |search, atom, partner, ()| {
                search.conclusion.clear();
                if !(search.add_rest(given, literal)
                    && search.add_rest(partner, Literal::new(atom, sign)))
                {
                    return Ok(());
                }
                search.conclude_from_two(given, partner, Inference::Resolution)
            },
        )
    }

    fn superpose_from(&mut self, given: Parent, source: Place) -> Result<(), Stop> {
        self.each_partner(
            |active| (&mut active.targets, &active.lasts),
            source.side,
            |search, target, partner, place| {
                search.superpose(given, source, partner, target, place)
            },
        )
    }

    fn superpose_into(
        &mut self,
        given: Parent,
        target: Term,
        place: Option<Place>,
    ) -> Result<(), Stop> {
        self.each_partner(
            |active| (&mut active.sources, &active.lasts),
            target,
            |search, _, partner, source| match partner.member == given.member {
                true => Ok(()),
                false => search.superpose(partner, source, given, target, place),
            },
        )
    }

    /// Simultaneous superposition: replaces every occurrence of `target` in the clause `into`.
    fn superpose(
        &mut self,
        from: Parent,
        source: Place,
        into: Parent,
        target: Term,
        place: Option<Place>,
    ) -> Result<(), Stop> {
        let (terms, equation) = (&self.terms, source.literal.atom());
        // A variable unifies with terms of any sort.
        if source.side.is_variable()
            && terms.operator(equation).origin != Origin::Equality(terms.operator(target).sort)
        {
            return Ok(());
        }
        let other =
            terms.argument(equation, usize::from(terms.argument(equation, 0) == source.side));
        if !self.may_be_greater(from, source)
            || place.is_some_and(|it| !self.may_be_greater(into, it))
        {
            return Ok(());
        }
        self.conclusion.clear();
        if !self.add_rest(from, source.literal) {
            return Ok(());
        }
        let swap = [target, self.unifier.instance(&mut self.terms, other, from.bank)];
        for &literal in self.clauses.literals(self.active.clause(into.member)) {
            let atom = self.unifier.replaced(&mut self.terms, literal.atom(), into.bank, swap);
            self.conclusion.push(literal.with_atom(atom));
        }
        self.conclude_from_two(into, from, Inference::Superposition)
    }

    /// Whether the side can be the greater one under the unifier.
    #[inline]
    fn may_be_greater(&mut self, parent: Parent, place: Place) -> bool {
        place.rival == Term::NONE || {
            let side = self.unifier.instance(&mut self.terms, place.side, parent.bank);
            let rival = self.unifier.instance(&mut self.terms, place.rival, parent.bank);
            self.terms.size(side).max(self.terms.size(rival)) > self.largest
                || !self.order.at_least(&self.terms, rival, side)
        }
    }

    /// Adds the instances of the parent's other literals to the conclusion. The result is `false` if `used` had to be
    /// maximal, and the unifier has made another literal greater.
    #[inline]
    fn add_rest(&mut self, parent: Parent, used: Literal) -> bool {
        let (terms, member) = (&mut self.terms, &self.active.members[parent.member.index()]);
        let start = self.conclusion.len();
        for &literal in self.clauses.literals(member.clause).iter().filter(|&&it| it != used) {
            self.conclusion.push(self.unifier.literal(terms, literal, parent.bank));
        }
        !member.by_maximality || {
            let (instance, rest) =
                (self.unifier.literal(terms, used, parent.bank), &self.conclusion[start..]);
            rest.iter().chain([&instance]).any(|it| terms.size(it.atom()) > self.largest)
                || self.order.is_maximal(terms, instance, rest)
        }
    }

    /// The other positive literals of the parent that have the predicate of `literal`.
    fn fellows(&self, parent: Parent, literal: Literal) -> Vec<Literal> {
        let symbol = |literal: Literal| self.terms.symbol(literal.atom());
        let literals = self.active.literals(parent.member);
        self.terms.spend(4 * literals.len() as u64);
        let is_fellow =
            |it: &Literal| *it != literal && it.is_positive() && symbol(*it) == symbol(literal);
        literals.iter().copied().filter(is_fellow).collect()
    }

    fn factor(&mut self, given: Parent, literal: Literal) -> Result<(), Stop> {
        if !literal.is_positive() || self.terms.is_ground(literal.atom()) && self.is_ground(given) {
            return Ok(());
        }
        for other in self.fellows(given, literal) {
            self.conclusion.clear();
            if self.unifier.unify(&self.terms, (literal.atom(), 0), (other.atom(), 0))
                && self.add_rest(given, literal)
            {
                self.conclude_from_one(given, Inference::Factoring)?;
            }
            self.check_limits()?;
        }
        Ok(())
    }

    fn is_ground(&self, parent: Parent) -> bool {
        self.active.literals(parent.member).iter().all(|it| self.terms.is_ground(it.atom()))
    }

    /// From `s = t | s = u | C` to `t != u | s = u | C`.
    fn factor_equations(&mut self, given: Parent, place: Place) -> Result<(), Stop> {
        let equation = place.literal.atom();
        let t = self
            .terms
            .argument(equation, usize::from(self.terms.argument(equation, 0) == place.side));
        for other in self.fellows(given, place.literal) {
            for side in 0..2 {
                let [s, u] = [side, 1 - side].map(|index| self.terms.argument(other.atom(), index));
                self.conclusion.clear();
                if self.unifier.unify(&self.terms, (place.side, 0), (s, 0))
                    && self.may_be_greater(given, place)
                    && self.add_rest(given, place.literal)
                {
                    let sides = [t, u].map(|it| self.unifier.instance(&mut self.terms, it, 0));
                    let atom = self.terms.apply(self.terms.symbol(equation), &sides);
                    self.conclusion.push(Literal::new(atom, false));
                    self.conclude_from_one(given, Inference::EqualityFactoring)?;
                }
                self.check_limits()?;
            }
        }
        Ok(())
    }

    fn resolve_equation(&mut self, given: Parent, literal: Literal) -> Result<(), Stop> {
        let [left, right] = [0, 1].map(|index| (self.terms.argument(literal.atom(), index), 0));
        self.conclusion.clear();
        if self.unifier.unify(&self.terms, left, right) && self.add_rest(given, literal) {
            self.conclude_from_one(given, Inference::EqualityResolution)?;
        }
        Ok(())
    }

    #[inline]
    fn next_child(&mut self, parent: Parent) -> (ClauseId, Ancestry) {
        let member = &mut self.active.members[parent.member.index()];
        let ancestry = self.clauses[member.clause].ancestry.child(
            member.children,
            member.literals.len(),
            member.size,
        );
        member.children = member.children.saturating_add(1);
        (member.clause, ancestry)
    }

    fn conclude_from_one(
        &mut self,
        parent: Parent,
        rule: fn(ClauseId) -> Inference,
    ) -> Result<(), Stop> {
        let (clause, ancestry) = self.next_child(parent);
        self.conclude(self.clauses[clause].assumptions, rule(clause), ancestry)
    }

    #[inline]
    fn conclude_from_two(
        &mut self,
        main: Parent,
        side: Parent,
        rule: fn(ClauseId, ClauseId) -> Inference,
    ) -> Result<(), Stop> {
        let ((main, ours), (side, theirs)) = (self.next_child(main), self.next_child(side));
        let assumptions =
            self.sets.union(self.clauses[main].assumptions, self.clauses[side].assumptions);
        let inference = rule(main, side);
        let ancestry = ours.join(theirs, matches!(inference, Inference::Superposition(..)));
        self.conclude(assumptions, inference, ancestry)
    }
}
