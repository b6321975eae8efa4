//! Literal selection: which literals of a clause take part in generating inferences.
//!
//! The calculus is complete if those are one negative literal, or all the maximal ones.

use smallvec::{SmallVec, smallvec};

use super::Search;
use super::active::{Place, specificity};
use crate::clause::{ClauseId, Literal};
use crate::index::Relation;
use crate::strategy::{Preference, Selection};
use crate::terms::Count;

type Literals = SmallVec<[Literal; 8]>;

/// In a longer clause, comparing all pairs of literals would cost more than it saves.
const LONGEST_COMPARED: usize = 200;

pub(super) struct Eligible {
    pub places: SmallVec<[Place; 4]>,
    pub by_maximality: bool,
}

impl Search<'_> {
    pub(super) fn select_literals(&mut self, clause: ClauseId) -> Eligible {
        let literals = Literals::from_slice(self.clauses.literals(clause));
        let (selected, by_maximality) = match literals.len() {
            1 => (literals, false),
            _ => self.select_among(&literals),
        };
        Eligible {
            places: selected.iter().flat_map(|&it| self.places(it)).collect(),
            by_maximality,
        }
    }

    fn select_among(&mut self, literals: &[Literal]) -> (Literals, bool) {
        let is_long = literals.len() > LONGEST_COMPARED;
        let is_maximal =
            |it: &Literal| is_long || self.order.is_maximal(&self.terms, *it, literals);
        let maximal: Literals = literals.iter().copied().filter(is_maximal).collect();
        let positives = literals.iter().filter(|it| it.is_positive()).count();
        let is_rule = positives == 1 && maximal.len() == 1 && maximal[0].is_positive();
        let (selection, is_complete) = (self.strategy.selection, self.strategy.is_complete());
        let equations: Literals =
            literals.iter().copied().filter(|it| self.terms.is_equation(it.atom())).collect();
        let may_be_selected = |literal: &&Literal| match selection {
            Selection::Never => false,
            Selection::Negative => !literal.is_positive(),
            Selection::UnlessRule => !literal.is_positive() && !is_rule,
            Selection::Best => !literal.is_positive() || is_long || maximal.contains(literal),
            Selection::Atoms => {
                !literal.is_positive()
                    || positives == literals.len()
                    || !equations.contains(literal)
            }
            Selection::Always => true,
        };
        let mut ranked: SmallVec<[_; 8]> = (literals.iter().filter(may_be_selected))
            .map(|&it| (self.demerit(it, is_long || maximal.contains(&it)), it))
            .collect();
        ranked.sort_unstable();
        let chosen = match ranked.first() {
            Some(&(_, best)) if !best.is_positive() || !is_complete => Some(best),
            // A maximal negative literal would be eligible anyway, and alone it makes fewer inferences.
            _ => ranked.iter().map(|it| it.1).find(|it| !it.is_positive() && maximal.contains(it)),
        };
        chosen.map_or((maximal, !is_long), |literal| (smallvec![literal], false))
    }

    /// The literal with the least demerit is selected.
    fn demerit(&mut self, literal: Literal, is_maximal: bool) -> [i64; 4] {
        let partners = match self.strategy.preference {
            Preference::FewPartners => self.partners(literal),
            _ => 0,
        };
        let (terms, atom) = (&self.terms, literal.atom());
        terms.spend(30);
        let (size, symbols) = (i64::from(terms.size(atom)), i64::from(specificity(terms, atom)));
        let occurrences = i64::from(terms.counts(atom).get(Count::Variables));
        let variables = i64::from(terms.variables(atom).count_ones());
        let top_variables =
            terms.arguments(atom).iter().filter(|it| it.is_variable()).count() as i64;
        let (open, positive) = (i64::from(variables > 0), i64::from(literal.is_positive()));
        let weight = |term| i64::from(terms.size(term) + specificity(terms, term));
        let imbalance =
            terms.sides(atom).map_or(weight(atom), |[s, t]| (weight(s) - weight(t)).abs());
        match self.strategy.preference {
            Preference::Maximal => [i64::from(!is_maximal), open, -imbalance, -size],
            Preference::Large => [-size, positive, occurrences, 0],
            Preference::Specific => [top_variables, variables, -symbols, positive],
            Preference::Ground => [open, -imbalance, -size, positive],
            Preference::Precedence => {
                let is_equation = i64::from(terms.is_equation(atom));
                [is_equation, -((terms.operator(atom).precedence >> 2) as i64), -symbols, positive]
            }
            Preference::FewPartners => [partners as i64, -symbols, top_variables, positive],
        }
    }

    /// About how many inferences the literal would have with the active set.
    fn partners(&mut self, literal: Literal) -> usize {
        let mut count = 0;
        for place in self.places(literal) {
            let (terms, active) = (&self.terms, &mut self.active);
            let found = &mut active.candidates;
            if !terms.is_equation(literal.atom()) {
                let atoms = &active.atoms[usize::from(!literal.is_positive())];
                atoms.candidates(terms, place.side, Relation::Unifiable, found);
            } else if literal.is_positive() {
                active.targets.candidates(terms, place.side, Relation::Unifiable, found);
            } else if place.side.is_variable() {
                found.clear();
            } else {
                active.sources.candidates(terms, place.side, Relation::Unifiable, found);
            }
            count += found.len();
        }
        count
    }
}
