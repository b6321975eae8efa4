//! The types of the symbols of one problem or library.

use super::types::TypeId;
use crate::symbol::Symbol;
use crate::unit::UnitId;

/// A symbol in one of its two uses. Provers let a sort and a function share a name, and so do we.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Name(u32);

impl Name {
    pub fn of_term(symbol: Symbol) -> Self {
        Self(2 * symbol.0)
    }

    pub fn of_sort(symbol: Symbol) -> Self {
        Self(2 * symbol.0 + 1)
    }
}

/// A name's type, and the unit that gave it: by a declaration, or else by being the first to use the name.
#[derive(Clone, Copy)]
pub(super) struct Typing {
    pub type_id: TypeId,
    pub unit: UnitId,
    pub is_declared: bool,
}

/// What a well-typed formula needs of a signature. A formula is well typed under every signature that meets all its
/// requirements, so it is checked only once however many problems hold it.
#[derive(Clone, Copy)]
pub(super) struct Requirement {
    pub name: Name,
    pub typing: Typing,
    /// Whether the formula itself gives the name this type if it has none yet.
    pub is_given: bool,
}

#[derive(Clone, Default)]
pub(super) struct Signature {
    typings: Vec<Option<Typing>>,
    /// Each change in order: the name, and the typing that it had before.
    trail: Vec<(Name, Option<Typing>)>,
}

impl Signature {
    #[inline]
    pub fn get(&self, name: Name) -> Option<Typing> {
        *self.typings.get(name.0 as usize)?
    }

    /// The name's typing. It becomes `typing` if the name has none, or if `typing` declares what was a default.
    pub fn give(&mut self, name: Name, typing: Typing) -> Typing {
        let (index, known) = (name.0 as usize, self.get(name));
        let confirms = |known: &Typing| {
            typing.is_declared && !known.is_declared && known.type_id == typing.type_id
        };
        if let Some(known) = known.filter(|it| !confirms(it)) {
            return known;
        }
        if self.typings.len() <= index {
            self.typings.resize(index + 1, None);
        }
        self.typings[index] = Some(typing);
        self.trail.push((name, known));
        typing
    }

    /// Whether all requirements are met, once the types that they give are added. If not, nothing is added.
    pub fn meet(&mut self, mut requirements: impl Iterator<Item = Requirement>) -> bool {
        let mark = self.mark();
        let are_met = requirements.all(|Requirement { name, typing, is_given }| {
            let found = if is_given { Some(self.give(name, typing)) } else { self.get(name) };
            found.is_some_and(|it| {
                it.type_id == typing.type_id && (it.is_declared || !typing.is_declared)
            })
        });
        if !are_met {
            self.return_to(mark);
        }
        are_met
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// Forgets the types that were added since [`Signature::mark`] gave `mark`.
    pub fn return_to(&mut self, mark: usize) {
        self.trail.drain(mark..).rev().for_each(|(name, old)| self.typings[name.0 as usize] = old);
    }

    /// The units that gave the names their types.
    pub fn units(&self) -> impl Iterator<Item = UnitId> {
        self.trail.iter().filter_map(|&(name, _)| Some(self.get(name)?.unit))
    }
}
