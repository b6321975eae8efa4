//! Forward simplification. A new clause gets the cheap kinds, and a given clause gets subsumption too.

use super::Search;
use crate::assumptions::Assumptions;
use crate::budget::Stop;
use crate::clause::{Ancestry, ClauseId, Inference, Literal, tidy};
use crate::index::Activation;
use crate::matching::{LONGEST_SUBSUMED, Outline, Subsumption};
use crate::table::hash;

impl Search<'_> {
    /// Takes in the conclusion that has just been built.
    pub(super) fn conclude(
        &mut self,
        assumptions: Assumptions,
        inference: Inference,
        mut ancestry: Ancestry,
    ) -> Result<(), Stop> {
        self.statistics.generated += 1;
        ancestry.new_terms = (self.terms.count() - self.known_terms).min(255) as u8;
        self.terms.spend(80);
        if self.conclusion.iter().any(|it| self.terms.size(it.atom()) > self.largest) {
            self.dropped_clauses = true;
        } else if tidy(&self.terms, &mut self.conclusion) {
            let (clauses, literals) = (&self.clauses, &self.conclusion[..]);
            let is_it = |known| {
                let known = ClauseId(known);
                clauses[known].assumptions == assumptions && clauses.literals(known) == literals
            };
            let hash = hash(assumptions.0, literals.iter().map(|it| it.0));
            if self.generated.find_or_add(hash, clauses.next_id().0, is_it).is_none() {
                let clause = self.clauses.add(literals, assumptions, inference, ancestry);
                self.keep(clause)?;
            }
        }
        self.known_terms = self.terms.count();
        self.check_limits()
    }

    /// Simplifies a clause that is in no set, and makes what is left of it passive.
    pub(super) fn keep(&mut self, clause: ClauseId) -> Result<(), Stop> {
        if let Some(clause) = self.simplify_cheaply(clause)? {
            self.make_passive(clause);
        }
        Ok(())
    }

    pub(super) fn simplify_given(
        &mut self,
        mut clause: ClauseId,
    ) -> Result<Option<ClauseId>, Stop> {
        loop {
            let Some(simpler) = self.simplify_cheaply(clause)? else { return Ok(None) };
            clause = match self.find_subsumer(simpler) {
                None => return Ok(Some(simpler)),
                Some((by, Subsumption::Cuts(literal))) => self.cut(simpler, literal, by),
                Some((by, Subsumption::Whole)) => {
                    self.freeze(simpler, self.clauses[self.active.clause(by)].assumptions);
                    return Ok(None);
                }
            };
        }
    }

    fn simplify_cheaply(&mut self, mut clause: ClauseId) -> Result<Option<ClauseId>, Stop> {
        loop {
            let Some(rewritten) = self.rewrite(clause) else { return Ok(None) };
            if self.clauses.literals(rewritten).is_empty() {
                return self.contradict(rewritten).map(|()| None);
            }
            if !self.eliminate_variable(rewritten) {
                return Ok(Some(rewritten));
            }
            if !tidy(&self.terms, &mut self.simplified) {
                return Ok(None);
            }
            let (parent, inference) =
                (self.clauses[rewritten], Inference::EqualityResolution(rewritten));
            clause =
                self.clauses.add(&self.simplified, parent.assumptions, inference, parent.ancestry);
            self.check_limits()?;
        }
    }

    /// The clause in normal form and without false literals, unless it is redundant.
    fn rewrite(&mut self, clause: ClauseId) -> Option<ClauseId> {
        let (terms, literals, log) =
            (&mut self.terms, &mut self.simplified, self.rewriter.log_length());
        literals.clear();
        literals.extend_from_slice(self.clauses.literals(clause));
        if !self.rewriter.normalize(terms, &self.active.lasts, literals, self.largest)
            || literals.iter().any(|it| terms.size(it.atom()) > self.largest)
        {
            self.rewriter.drop_log(log);
            self.dropped_clauses = true;
            return None;
        }
        literals.retain(|it| it.value(terms) != Some(false));
        if log == self.rewriter.log_length()
            && literals.len() == self.clauses.literals(clause).len()
        {
            return Some(clause);
        }
        let (mut used, mut ancestry) = (Assumptions::NONE, self.clauses[clause].ancestry);
        for step in self.rewriter.logged(log) {
            terms.spend(25);
            let rule = &self.clauses[self.active.clause(step.by)];
            used = self.sets.union(used, rule.assumptions);
            ancestry = ancestry.simplified_by(&rule.ancestry);
        }
        self.freeze(clause, used);
        if !tidy(&self.terms, &mut self.simplified) {
            self.rewriter.drop_log(log);
            return None;
        }
        self.rewriter.keep_log();
        let assumptions = self.sets.union(self.clauses[clause].assumptions, used);
        Some(self.clauses.add(
            &self.simplified,
            assumptions,
            Inference::Rewriting(clause, log),
            ancestry,
        ))
    }

    /// Destructive equality resolution: if the clause is `X != t | C` and `t` lacks `X`, builds `C` with `t` for `X`.
    fn eliminate_variable(&mut self, clause: ClauseId) -> bool {
        let (terms, literals) = (&mut self.terms, self.clauses.literals(clause));
        let solved = literals.iter().filter(|it| !it.is_positive()).find(|it| {
            // The sides are sorted, and variables come first.
            terms.sides(it.atom()).is_some_and(|[left, right]| {
                left.is_variable() && self.eliminator.unify(terms, (left, 0), (right, 0))
            })
        });
        let Some(solved) = solved else { return false };
        self.simplified.clear();
        let others = literals.iter().filter(|&it| it != solved);
        self.simplified.extend(others.map(|&it| self.eliminator.literal(terms, it, 0)));
        true
    }

    fn find_subsumer(&mut self, clause: ClauseId) -> Option<(Activation, Subsumption)> {
        let (terms, active, literals) =
            (&self.terms, &mut self.active, self.clauses.literals(clause));
        if !(2..=LONGEST_SUBSUMED).contains(&literals.len()) {
            return None;
        }
        let (outline, mut cutter) = (Outline::of(terms, literals), None);
        for literal in literals {
            active.subsumers.start(&mut active.walk, terms, literal.atom());
            while active.subsumers.advance(&mut active.walk, terms, &active.lasts) {
                terms.spend(6 * active.walk.entries.len() as u64);
                for &(by, ()) in &active.walk.entries {
                    if active.members[by.index()].outline.may_subsume(&outline) {
                        match self.matcher.subsumption(terms, active.literals(by), literals) {
                            Some(Subsumption::Whole) => return Some((by, Subsumption::Whole)),
                            Some(cut) => cutter = cutter.or(Some((by, cut))),
                            None => {}
                        }
                    }
                }
            }
        }
        cutter
    }

    /// Subsumption resolution: replaces a clause that is in no set by one without `literal`.
    pub(super) fn cut(&mut self, clause: ClauseId, literal: Literal, by: Activation) -> ClauseId {
        let by = self.active.clause(by);
        let (parent, helper) = (self.clauses[clause], self.clauses[by]);
        self.freeze(clause, helper.assumptions);
        self.simplified.clear();
        self.simplified.extend(self.clauses.literals(clause).iter().filter(|&&it| it != literal));
        self.clauses.add(
            &self.simplified,
            self.sets.union(parent.assumptions, helper.assumptions),
            Inference::SubsumptionResolution(clause, by),
            parent.ancestry.simplified_by(&helper.ancestry),
        )
    }
}
