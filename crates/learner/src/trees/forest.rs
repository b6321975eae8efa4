//! Sums of oblivious decision trees on one-byte inputs, and their evaluation.
//!
//! All nodes on one level of an oblivious tree make the same test. So a tree is evaluated on a block of rows with a
//! few vector comparisons and no branch, which lets a ranking afford a thousand trees.

#[cfg(test)]
mod tests;

pub const DEPTH: usize = 7;
pub(super) const LEAVES: usize = 1 << DEPTH;
/// The number of inputs in a row.
pub const WIDTH: usize = 192;
pub(super) const BLOCK_ROWS: usize = 64;
/// Leaves hold log odds in units of this size.
pub(super) const LEAF_UNIT: f32 = 1.0 / 4096.0;

/// The [`quantise`]d value of each input.
pub type Row = [u8; WIDTH];
/// Some rows, column by column.
pub(super) type Block = [[u8; BLOCK_ROWS]; WIDTH];

/// The code of a value: its logarithm, with eight steps for each doubling from 2^-14 to 2^18. Anything lower is 0.
pub fn quantise(value: f32) -> u8 {
    ((value.to_bits() as i32 >> 20) - ((127 - 14) << 3)).clamp(0, 255) as u8
}

pub fn probability(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// Whether an input's code is above a threshold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Test {
    pub input: u8,
    pub threshold: u8,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Tree {
    /// The first test gives the highest bit of the leaf's number.
    pub tests: [Test; DEPTH],
    pub leaves: [i16; LEAVES],
}

pub(super) fn leaves_reached(tests: &[Test; DEPTH], block: &Block) -> [u8; BLOCK_ROWS] {
    let mut leaves = [0u8; BLOCK_ROWS];
    for test in tests {
        for (leaf, &code) in leaves.iter_mut().zip(&block[usize::from(test.input)]) {
            *leaf = *leaf + *leaf + u8::from(code > test.threshold);
        }
    }
    leaves
}

pub(super) fn transpose(rows: &[Row], width: usize, block: &mut Block) {
    for (lane, row) in rows.iter().enumerate().take(BLOCK_ROWS) {
        for (column, &code) in block.iter_mut().zip(&row[..width]) {
            column[lane] = code;
        }
    }
}

/// A sum of trees.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Forest {
    trees: Vec<Tree>,
    /// One more than the highest input that a test reads.
    width: usize,
}

const TREE_BYTES: usize = 2 * DEPTH + 2 * LEAVES;

impl Forest {
    pub(super) fn new(trees: Vec<Tree>) -> Self {
        let inputs = trees.iter().flat_map(|tree| tree.tests).map(|test| usize::from(test.input));
        Self { width: inputs.max().map_or(0, |last| last + 1), trees }
    }

    /// Adds the forest's output for each row to its log odds.
    pub fn add_to(&self, rows: &[Row], log_odds: &mut [f32]) {
        let mut block = [[0; BLOCK_ROWS]; WIDTH];
        for (rows, log_odds) in rows.chunks(BLOCK_ROWS).zip(log_odds.chunks_mut(BLOCK_ROWS)) {
            transpose(rows, self.width, &mut block);
            let mut sums = [0i32; BLOCK_ROWS];
            // Four trees at a time save three loads and stores of each sum.
            let (fours, rest) = self.trees.as_chunks::<4>();
            fours.iter().for_each(|trees| add_trees(trees, &block, &mut sums));
            rest.iter().for_each(|tree| add_trees(std::array::from_ref(tree), &block, &mut sums));
            for (log_odds, sum) in log_odds.iter_mut().zip(sums) {
                *log_odds += sum as f32 * LEAF_UNIT;
            }
        }
    }

    /// Appends the number of trees, then each tree's tests and leaves, in little-endian order.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend((self.trees.len() as u16).to_le_bytes());
        for tree in &self.trees {
            out.extend(tree.tests.iter().flat_map(|test| [test.input, test.threshold]));
            out.extend(tree.leaves.iter().flat_map(|leaf| leaf.to_le_bytes()));
        }
    }

    /// Takes a forest off the front of `bytes`.
    pub fn read(bytes: &mut &[u8]) -> Option<Self> {
        let count = u16::from_le_bytes(bytes.split_off(..2)?.try_into().ok()?);
        let records = bytes.split_off(..usize::from(count) * TREE_BYTES)?;
        let trees = records.as_chunks::<TREE_BYTES>().0.iter().map(|record| {
            let pairs = record.as_chunks::<2>().0;
            Tree {
                tests: std::array::from_fn(|at| Test {
                    input: pairs[at][0],
                    threshold: pairs[at][1],
                }),
                leaves: std::array::from_fn(|at| i16::from_le_bytes(pairs[DEPTH + at])),
            }
        });
        Some(Self::new(trees.collect())).filter(|forest| forest.width <= WIDTH)
    }
}

fn add_trees<const N: usize>(trees: &[Tree; N], block: &Block, sums: &mut [i32; BLOCK_ROWS]) {
    let reached = trees.each_ref().map(|tree| leaves_reached(&tree.tests, block));
    for (lane, sum) in sums.iter_mut().enumerate() {
        for (tree, reached) in trees.iter().zip(&reached) {
            *sum += i32::from(tree.leaves[usize::from(reached[lane]) % LEAVES]);
        }
    }
}
