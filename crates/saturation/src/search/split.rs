//! The first-order side of AVATAR: clauses are split into components that share no variable, and clauses come and
//! go with the assumptions that they rest on.

use smallvec::SmallVec;

use super::Search;
use crate::assumptions::{Assumption, Assumptions};
use crate::budget::Stop;
use crate::clause::{Ancestry, ClauseId, Inference, Literal, State};
use crate::splitter::Solution;
use crate::strategy::Splitting;

type Component = SmallVec<[Literal; 4]>;

impl Search<'_> {
    /// Replaces the clause by a choice between its components, if it has several and the strategy allows it.
    pub(super) fn split(&mut self, clause: ClauseId) -> bool {
        let (parent, splitting) = (self.clauses[clause], self.strategy.splitting);
        if splitting == Splitting::Off
            || splitting == Splitting::Goal && parent.ancestry.goal_leaves == 0.0
        {
            return false;
        }
        let mut components = self.components(clause);
        let is_case = |component: &Component| component.iter().any(|it| it.is_positive());
        if components.len() < 2
            || splitting == Splitting::Cases
                && components.iter().filter(|it| is_case(it)).count() < 2
        {
            return false;
        }
        self.statistics.splits += 1;
        self.terms.spend(600 * components.len() as u64);
        components.sort_by_key(is_case);
        let names: Vec<_> =
            components.into_iter().map(|it| self.name(it, parent.ancestry)).collect();
        let negations: Vec<_> = names.iter().map(|it| it.negated()).collect();
        let assumptions = self.sets.with(parent.assumptions, &negations);
        let inference = Inference::Split(clause, self.sets.with(Assumptions::NONE, &names));
        let choice = self.clauses.add(&[], assumptions, inference, parent.ancestry);
        if let Some(chosen) = self.splitter.forbid(choice, self.sets.members(assumptions), &names) {
            self.follow(chosen);
        }
        true
    }

    /// Variables whose numbers differ by a multiple of 32 count as one, which only ever splits less.
    fn components(&self, clause: ClauseId) -> SmallVec<[Component; 4]> {
        let mut open: SmallVec<[(u32, Component); 4]> = SmallVec::new();
        let mut components = SmallVec::new();
        for &literal in self.clauses.literals(clause) {
            self.terms.spend(25);
            let mut merged =
                (self.terms.variables(literal.atom()), Component::from_slice(&[literal]));
            if merged.0 == 0 {
                components.push(merged.1);
                continue;
            }
            while let Some(index) = open.iter().position(|it| it.0 & merged.0 != 0) {
                let (variables, mut literals) = open.remove(index);
                literals.append(&mut merged.1);
                merged = (merged.0 | variables, literals);
            }
            open.push(merged);
        }
        components.extend(open.into_iter().map(|it| it.1));
        components
    }

    /// The assumption that stands for a component. A ground literal and its negation share a name.
    fn name(&mut self, mut component: Component, ancestry: Ancestry) -> Assumption {
        let terms = &mut self.terms;
        component
            .sort_by_key(|it| (terms.symbol(it.atom()), it.is_positive(), terms.size(it.atom())));
        self.unifier.clear();
        component.iter_mut().for_each(|it| *it = self.unifier.literal(terms, *it, 0));
        component.sort_unstable();
        let is_ground = terms.is_ground(component[0].atom());
        if is_ground && !component[0].is_positive() {
            component[0] = component[0].negated();
            return self.name(component, ancestry).negated();
        }
        if let Some(&known) = self.splitter.names.get(&component[..]) {
            return known;
        }
        let name = self.splitter.new_name();
        self.splitter.names.insert(component[..].into(), name);
        self.add_component(name, &component, ancestry);
        if is_ground {
            self.add_component(name.negated(), &[component[0].negated()], ancestry);
        }
        name
    }

    fn add_component(&mut self, name: Assumption, literals: &[Literal], ancestry: Ancestry) {
        let assumptions = self.sets.with(Assumptions::NONE, &[name]);
        let clause = self.clauses.add(literals, assumptions, Inference::Component, ancestry);
        self.splitter[name].component = Some(clause);
        self.splitter[name].waiting.push(clause);
    }

    /// Takes in a clause without literals.
    pub(super) fn contradict(&mut self, clause: ClauseId) -> Result<(), Stop> {
        match self.sets.members(self.clauses[clause].assumptions) {
            [] => return Err(Stop::Refuted(vec![clause])),
            set => self.splitter.forbid(clause, set, &[]),
        };
        self.terms.spend(300);
        Ok(())
    }

    pub(super) fn update_assumptions(&mut self) -> Result<(), Stop> {
        while self.splitter.is_stale {
            match self.splitter.solve(&self.terms, &self.clauses, &self.sets) {
                Solution::Changes(changes) => changes.into_iter().for_each(|it| self.follow(it)),
                Solution::Unfinished => self.check_limits()?,
                Solution::None => {
                    return Err(Stop::Refuted(self.splitter.core(&self.clauses, &self.sets)));
                }
            }
        }
        Ok(())
    }

    /// Moves the clauses that hang on an assumption that has just come to hold, or ceased to.
    fn follow(&mut self, assumption: Assumption) {
        let assumed = &mut self.splitter[assumption];
        if assumed.holds {
            for clause in std::mem::take(&mut assumed.waiting) {
                self.restore(clause);
            }
            return;
        }
        let frozen = std::mem::take(&mut assumed.frozen);
        for member in std::mem::take(&mut assumed.dependents) {
            if self.active.lasts[member.index()] {
                let clause = self.deactivate(member);
                self.splitter[assumption].waiting.push(clause);
            }
        }
        for clause in frozen {
            if self.clauses[clause].state == State::Frozen {
                self.restore(clause);
            }
        }
    }

    fn restore(&mut self, clause: ClauseId) {
        self.terms.spend(60);
        self.clauses[clause].state = State::Aside;
        if !self.set_aside(clause) {
            self.make_passive(clause);
        }
    }

    /// Lets the clause wait, if one of its assumptions does not hold.
    pub(super) fn set_aside(&mut self, clause: ClauseId) -> bool {
        let assumptions = self.sets.members(self.clauses[clause].assumptions);
        let lacking = assumptions.iter().find(|&&it| !self.splitter[it].holds);
        lacking.map(|&it| self.splitter[it].waiting.push(clause)).is_some()
    }

    /// Notes that a clause is redundant for as long as `conditions` hold.
    #[inline]
    pub(super) fn freeze(&mut self, clause: ClauseId, conditions: Assumptions) {
        let own = self.sets.members(self.clauses[clause].assumptions);
        for condition in self.sets.members(conditions).iter().filter(|it| !own.contains(it)) {
            self.terms.spend(20);
            self.splitter[*condition].frozen.push(clause);
            self.clauses[clause].state = State::Frozen;
        }
    }
}
