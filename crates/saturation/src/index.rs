//! Term indexes over the active clauses.
//!
//! Nothing is removed when a clause leaves the active set. Its [`Activation`] ends, and each list drops the
//! clause's entries the next time that it is walked.

mod discrimination;
mod fingerprint;

pub(crate) use discrimination::{DiscriminationTree, Walk};
pub(crate) use fingerprint::{FingerprintIndex, Relation};

/// One stay of a clause in the active set. A clause that returns gets a new number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Activation(pub u32);

impl Activation {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

const END: u32 = u32::MAX;

/// Linked lists in one arena. A list is the place of its first cell, or `END`.
struct Lists<T> {
    cells: Vec<(Activation, T, u32)>,
}

impl<T: Copy> Lists<T> {
    fn new() -> Self {
        Self { cells: Vec::new() }
    }

    fn push(&mut self, list: &mut u32, activation: Activation, value: T) {
        self.cells.push((activation, value, *list));
        *list = self.cells.len() as u32 - 1;
    }

    /// Replaces `out` by the entries whose activation lasts, and unlinks the others.
    #[inline]
    fn collect(&mut self, list: &mut u32, lasts: &[bool], out: &mut Vec<(Activation, T)>) {
        out.clear();
        let (mut previous, mut place) = (END, *list);
        while place != END {
            let (activation, value, next) = self.cells[place as usize];
            if lasts[activation.index()] {
                out.push((activation, value));
                previous = place;
            } else if previous == END {
                *list = next;
            } else {
                self.cells[previous as usize].2 = next;
            }
            place = next;
        }
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.cells[..])
    }
}
