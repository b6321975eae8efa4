//! Literals, clauses, and the store that keeps every clause of an attempt with its derivation.

use crate::assumptions::Assumptions;
use crate::terms::{Term, Terms};

/// An atom and a sign. In sorted order, complementary literals are neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal(pub u32);

impl Literal {
    #[inline]
    pub fn new(atom: Term, is_positive: bool) -> Self {
        Self(atom.0 << 1 | u32::from(is_positive))
    }

    #[inline]
    pub fn atom(self) -> Term {
        Term(self.0 >> 1)
    }

    #[inline]
    pub fn is_positive(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub fn with_atom(self, atom: Term) -> Self {
        Self::new(atom, self.is_positive())
    }

    pub fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }

    /// The literal's value, if it is a truth value or an equation with equal sides.
    #[inline]
    pub fn value(self, terms: &Terms) -> Option<bool> {
        let atom = match self.atom() {
            Term::TRUE => true,
            Term::FALSE => false,
            atom if terms.sides(atom).is_some_and(|[left, right]| left == right) => true,
            _ => return None,
        };
        Some(atom == self.is_positive())
    }
}

/// Sorts the literals and merges equal ones. The result is `false` if the clause is a tautology.
#[inline]
pub(crate) fn tidy(terms: &Terms, literals: &mut Vec<Literal>) -> bool {
    terms.spend(20 + 10 * literals.len() as u64);
    literals.sort_unstable();
    literals.dedup();
    literals.iter().all(|literal| literal.value(terms) != Some(true))
        && literals.windows(2).all(|pair| pair[0].atom() != pair[1].atom())
}

/// A clause's place in the store. Parents come before their children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ClauseId(pub u32);

/// How a clause was derived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inference {
    /// A clause of this part of this premise's clausal form.
    Input {
        premise: u32,
        part: u32,
    },
    Resolution(ClauseId, ClauseId),
    /// Into the first parent, with an equation of the second.
    Superposition(ClauseId, ClauseId),
    Factoring(ClauseId),
    EqualityFactoring(ClauseId),
    EqualityResolution(ClauseId),
    /// The steps that the rewriter's log has from this place on, and then the removal of false literals.
    Rewriting(ClauseId, u32),
    SubsumptionResolution(ClauseId, ClauseId),
    /// What its one assumption stands for.
    Component,
    /// The parent, with names for these components of it.
    Split(ClauseId, Assumptions),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    /// In no set: being worked on, redundant, or waiting for its assumptions.
    Aside,
    Passive,
    Active,
    /// Redundant for as long as some assumptions hold.
    Frozen,
}

/// What a clause's derivation says about it. Leaves are counted as in a tree, not a graph.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ancestry {
    pub leaves: f32,
    pub goal_leaves: f32,
    /// The sum over the leaves of the logarithm of their premise's rank.
    pub doubt: f32,
    pub worst_doubt: f32,
    /// The number of generating inferences on the longest path from a leaf.
    pub depth: u16,
    /// How many children each parent had before this one, the smaller number first.
    pub siblings: [u16; 2],
    /// The same for the parents' numbers of literals, and the size of the larger parent.
    pub parent_literals: [u8; 2],
    pub parent_size: u8,
    /// The number of generating inferences on the shortest path from the goal, if there is one.
    pub goal_distance: u8,
    /// How many of its terms the search had never met.
    pub new_terms: u8,
    /// Whether the last generating inference was a superposition.
    pub by_superposition: bool,
    pub simplified: bool,
}

impl Ancestry {
    pub fn leaf(is_goal: bool, doubt: f32) -> Self {
        Self {
            leaves: 1.0,
            goal_leaves: f32::from(is_goal),
            doubt,
            worst_doubt: doubt,
            depth: 0,
            siblings: [0; 2],
            parent_literals: [0; 2],
            parent_size: 0,
            goal_distance: 0,
            new_terms: 0,
            by_superposition: false,
            simplified: false,
        }
    }

    /// The ancestry of a child of one parent, which has so many children, literals and symbols.
    pub fn child(self, siblings: u16, literals: usize, size: u8) -> Self {
        Self {
            depth: self.depth.saturating_add(1),
            siblings: [siblings; 2],
            parent_literals: [literals.min(255) as u8; 2],
            parent_size: size,
            goal_distance: self.goal_distance.saturating_add(u8::from(self.goal_leaves > 0.0)),
            by_superposition: false,
            simplified: false,
            ..self
        }
    }

    /// The ancestry of a child of two parents, from what [`Ancestry::child`] gives for each.
    pub fn join(self, other: Self, by_superposition: bool) -> Self {
        let sum = |left: f32, right: f32| (left + right).min(1e30);
        fn sorted<T: Ord + Copy>(ours: [T; 2], theirs: [T; 2]) -> [T; 2] {
            [ours[0].min(theirs[0]), ours[0].max(theirs[0])]
        }
        let distances = [self.goal_distance, other.goal_distance].into_iter();
        Self {
            leaves: sum(self.leaves, other.leaves),
            goal_leaves: sum(self.goal_leaves, other.goal_leaves),
            doubt: sum(self.doubt, other.doubt),
            worst_doubt: self.worst_doubt.max(other.worst_doubt),
            depth: self.depth.max(other.depth),
            siblings: sorted(self.siblings, other.siblings),
            parent_literals: sorted(self.parent_literals, other.parent_literals),
            parent_size: self.parent_size.max(other.parent_size),
            goal_distance: distances.filter(|&it| it > 0).min().unwrap_or(0),
            new_terms: 0,
            by_superposition,
            simplified: false,
        }
    }

    /// The ancestry after a simplification. If the goal helped, the clause now comes from the goal.
    pub fn simplified_by(self, helper: &Self) -> Self {
        let goal_leaves = self.goal_leaves.max(helper.goal_leaves.min(0.5));
        Self { goal_leaves, simplified: true, ..self }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Clause {
    start: u32,
    end: u32,
    pub assumptions: Assumptions,
    pub inference: Inference,
    pub ancestry: Ancestry,
    pub state: State,
}

#[derive(Default)]
pub(crate) struct Clauses {
    clauses: Vec<Clause>,
    literals: Vec<Literal>,
}

impl Clauses {
    pub fn next_id(&self) -> ClauseId {
        ClauseId(self.clauses.len() as u32)
    }

    #[inline]
    pub fn add(
        &mut self,
        literals: &[Literal],
        assumptions: Assumptions,
        inference: Inference,
        ancestry: Ancestry,
    ) -> ClauseId {
        let (id, start) = (self.next_id(), self.literals.len() as u32);
        self.literals.extend_from_slice(literals);
        let (end, state) = (self.literals.len() as u32, State::Aside);
        self.clauses.push(Clause { start, end, assumptions, inference, ancestry, state });
        id
    }

    #[inline]
    pub fn literals(&self, id: ClauseId) -> &[Literal] {
        &self.literals[self[id].start as usize..self[id].end as usize]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.clauses[..]) + size_of_val(&self.literals[..])
    }
}

impl std::ops::Index<ClauseId> for Clauses {
    type Output = Clause;

    #[inline]
    fn index(&self, id: ClauseId) -> &Clause {
        &self.clauses[id.0 as usize]
    }
}

impl std::ops::IndexMut<ClauseId> for Clauses {
    #[inline]
    fn index_mut(&mut self, id: ClauseId) -> &mut Clause {
        &mut self.clauses[id.0 as usize]
    }
}
