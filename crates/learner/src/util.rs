//! Small helpers that every layer uses.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// A fast hash. Those of terms depend on how a theory numbers its symbols, so they are never stored.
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

/// The different items, in ascending order.
pub fn sorted_set<Item: Ord>(items: impl IntoIterator<Item = Item>) -> Vec<Item> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items
}

/// Keeps a running maximum.
#[inline]
pub fn raise(maximum: &mut f32, value: f32) {
    *maximum = maximum.max(value);
}
