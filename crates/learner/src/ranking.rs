//! Rankings, and the selection of the best n formulas in linear time.

use premisa_tptp::FormulaId;

/// Premises with their scores, best first.
pub type Ranking = Vec<(FormulaId, f32)>;

/// The `top` best of some scored formulas. Of two with equal scores, the one with the higher id comes first.
pub fn best_of(scored: impl IntoIterator<Item = (FormulaId, f32)>, top: usize) -> Ranking {
    let mut keys: Vec<i64> = Vec::new();
    let mut cutoff = i64::MAX;
    let keep_top = |keys: &mut Vec<i64>| {
        let first_dropped = *keys.select_nth_unstable(top).1;
        keys.truncate(top);
        first_dropped
    };
    let buffer_size = top.saturating_mul(4).max(256);
    scored.into_iter().map(pack).for_each(|key| {
        if key < cutoff {
            keys.push(key);
            if keys.len() == buffer_size {
                cutoff = keep_top(&mut keys);
            }
        }
    });
    if keys.len() > top {
        keep_top(&mut keys);
    }
    keys.sort_unstable();
    keys.into_iter().map(unpack).collect()
}

/// One integer that is lower for a better entry. Adding zero turns -0.0 into 0.0.
fn pack((formula, score): (FormulaId, f32)) -> i64 {
    !(i64::from(flip((score + 0.0).to_bits() as i32)) << 32 | formula.index() as i64)
}

fn unpack(key: i64) -> (FormulaId, f32) {
    (FormulaId::from_index(!key as u32 as usize), f32::from_bits(flip((!key >> 32) as i32) as u32))
}

/// Makes the bits of floats sort as the floats do. It is its own inverse.
fn flip(bits: i32) -> i32 {
    bits ^ ((bits >> 31) as u32 >> 1) as i32
}
