//! Backward simplification: a new active clause rewrites, subsumes or shortens the older ones.

use super::Search;
use crate::budget::Stop;
use crate::clause::Literal;
use crate::index::{Activation, Relation};
use crate::matching::{LONGEST_SUBSUMED, Subsumption, substitute};
use crate::rewrite::{Rule, may_rewrite_side, rules_of};
use crate::terms::Term;

impl Search<'_> {
    pub(super) fn simplify_others(&mut self, new: Activation) -> Result<(), Stop> {
        match *self.active.literals(new) {
            [unit] => (rules_of(&self.terms, self.order, unit).into_iter())
                .try_for_each(|rule| self.rewrite_others(new, rule)),
            ref literals
                if self.strategy.backward_subsumption && literals.len() <= LONGEST_SUBSUMED =>
            {
                self.subsume_others(new, literals[0])
            }
            _ => Ok(()),
        }
    }

    /// Calls `visit` for each stored instance of `pattern`, while the matcher holds the substitution.
    fn each_instance(
        &mut self,
        pattern: Term,
        mut visit: impl FnMut(&mut Self, Term, &[(Activation, ())]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (mut places, mut holders) = (std::mem::take(&mut self.active.candidates), Vec::new());
        self.active.subterms.candidates(&self.terms, pattern, Relation::Instance, &mut places);
        for &place in &places {
            let Some(term) = self.active.subterms.term(place) else { continue };
            self.matcher.clear();
            if self.matcher.extend(&self.terms, pattern, term) || {
                self.matcher.clear();
                self.matcher.extend_swapped(&self.terms, pattern, term)
            } {
                self.active.subterms.occurrences(place, &self.active.lasts, &mut holders);
                self.terms.spend(20 + 10 * holders.len() as u64);
                visit(self, term, &holders)?;
            }
            self.check_limits()?;
        }
        self.active.candidates = places;
        Ok(())
    }

    fn rewrite_others(&mut self, new: Activation, rule: Rule) -> Result<(), Stop> {
        self.each_instance(rule.left, |search, from, holders| {
            if holders.iter().all(|it| it.0 == new) {
                return Ok(());
            }
            let to = substitute(&mut search.terms, rule.right, search.matcher.bindings());
            if search.terms.size(to) > search.largest
                || !rule.oriented && !search.order.greater(&search.terms, from, to)
            {
                return Ok(());
            }
            for &(old, ()) in holders {
                if old != new && search.may_rewrite(old, [rule.left, from, to]) {
                    let clause = search.deactivate(old);
                    search.keep(clause)?;
                }
            }
            Ok(())
        })
    }

    fn may_rewrite(&self, member: Activation, step @ [_, from, _]: [Term; 3]) -> bool {
        let sides = match *self.active.literals(member) {
            [unit] if unit.is_positive() => self.terms.sides(unit.atom()),
            _ => None,
        };
        match sides {
            Some([side, other] | [other, side]) if side == from => {
                may_rewrite_side(&self.terms, self.order, step, other)
            }
            _ => true,
        }
    }

    fn subsume_others(&mut self, new: Activation, most_specific: Literal) -> Result<(), Stop> {
        let outline = self.active.members[new.index()].outline;
        let assumptions = self.clauses[self.active.clause(new)].assumptions;
        self.each_instance(most_specific.atom(), |search, _, holders| {
            for &(old, ()) in holders {
                let active = &search.active;
                if old == new || !outline.may_subsume(&active.members[old.index()].outline) {
                    continue;
                }
                let (general, special) = (active.literals(new), active.literals(old));
                let Some(found) = search.matcher.subsumption(&search.terms, general, special)
                else {
                    continue;
                };
                let clause = search.deactivate(old);
                match found {
                    Subsumption::Whole => search.freeze(clause, assumptions),
                    Subsumption::Cuts(literal) => {
                        let shorter = search.cut(clause, literal, new);
                        search.keep(shorter)?;
                    }
                }
            }
            Ok(())
        })
    }
}
