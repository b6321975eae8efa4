//! The split assumptions that a clause depends on, as shared sets.

use crate::table::{Table, hash};

/// A propositional literal: twice the number of a component's name, plus 1 if the name is to be true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Assumption(pub u32);

impl Assumption {
    pub fn name(self) -> u32 {
        self.0 >> 1
    }

    pub fn is_positive(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A set of assumptions. Equal sets have equal numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Assumptions(pub u32);

impl Assumptions {
    pub const NONE: Self = Self(0);
}

pub(crate) struct AssumptionSets {
    members: Vec<Assumption>,
    /// Where each set starts in `members`, and where the last one ends.
    starts: Vec<u32>,
    shared: Table,
    scratch: Vec<Assumption>,
}

impl AssumptionSets {
    pub fn new() -> Self {
        let shared = Table::with_slots(64);
        Self { members: Vec::new(), starts: vec![0, 0], shared, scratch: Vec::new() }
    }

    #[inline]
    pub fn members(&self, set: Assumptions) -> &[Assumption] {
        members(&self.members, &self.starts, set.0)
    }

    /// `set` and `more` together.
    pub fn with(&mut self, set: Assumptions, more: &[Assumption]) -> Assumptions {
        self.scratch.clear();
        self.scratch.extend_from_slice(more);
        self.share(set)
    }

    #[inline]
    pub fn union(&mut self, left: Assumptions, right: Assumptions) -> Assumptions {
        if left == right || right == Assumptions::NONE {
            return left;
        }
        if left == Assumptions::NONE {
            return right;
        }
        self.scratch.clear();
        self.scratch.extend_from_slice(members(&self.members, &self.starts, right.0));
        self.share(left)
    }

    /// The number of the union of `set` and the scratch list.
    fn share(&mut self, set: Assumptions) -> Assumptions {
        self.scratch.extend_from_slice(members(&self.members, &self.starts, set.0));
        if self.scratch.is_empty() {
            return Assumptions::NONE;
        }
        self.scratch.sort_unstable();
        self.scratch.dedup();
        let new = self.starts.len() as u32 - 1;
        let is_it = |known| members(&self.members, &self.starts, known) == self.scratch;
        let hash = hash(0, self.scratch.iter().map(|it| it.0));
        Assumptions(self.shared.find_or_add(hash, new, is_it).unwrap_or_else(|| {
            self.members.extend_from_slice(&self.scratch);
            self.starts.push(self.members.len() as u32);
            new
        }))
    }

    pub fn bytes(&self) -> usize {
        4 * (self.members.len() + self.starts.len()) + self.shared.bytes()
    }
}

#[inline]
fn members<'a>(members: &'a [Assumption], starts: &[u32], set: u32) -> &'a [Assumption] {
    &members[starts[set as usize] as usize..starts[set as usize + 1] as usize]
}
