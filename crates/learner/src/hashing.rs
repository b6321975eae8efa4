//! Hashes of terms and features. They depend on how a theory numbers its symbols, so none is ever stored.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

pub fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// The position of `item` in `seen`, to which it is appended if it is new. Hashing these numbers in place of the
/// items makes a hash invariant under renaming.
pub fn number_in_order<Item: PartialEq>(seen: &mut Vec<Item>, item: Item) -> usize {
    seen.iter().position(|known| *known == item).unwrap_or_else(|| {
        seen.push(item);
        seen.len() - 1
    })
}
