//! The order in which premises enter the search: by probability, and among equals by distance from the goal.
//!
//! Distance generalises SInE. A symbol leads to a premise at the cost of one step, plus the logarithm of how much
//! more common the symbol is than the premise's rarest one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::problem::{Premise, Usage};
use crate::features::log2;

const STEP: f32 = 16.0;

/// Sorts `premises`, goals first, and gives each its rank. The result is the work done.
pub(super) fn rank(
    premises: &mut [Premise],
    symbols: &[u32],
    usage: &[Usage],
    tolerance: f32,
) -> u64 {
    let key = |premise: &Premise| (!premise.is_goal, Reverse(premise.probability.to_bits()));
    premises.sort_by_key(key);
    let has_ties = premises.windows(2).any(|it| !it[0].is_goal && key(&it[0]) == key(&it[1]));
    if has_ties {
        measure_distances(premises, symbols, usage, tolerance);
        premises.sort_by_key(|premise| (key(premise), premise.distance));
    }
    for (rank, premise) in (1..).zip(premises.iter_mut().filter(|it| !it.is_goal)) {
        premise.rank = rank;
    }
    u64::from(has_ties) * (40 * symbols.len() as u64 + 200 * premises.len() as u64)
}

fn measure_distances(premises: &mut [Premise], symbols: &[u32], usage: &[Usage], tolerance: f32) {
    let mut leads_to = vec![Vec::new(); usage.len()];
    let mut nearest = BinaryHeap::new();
    let commonness = |symbol: u32| log2(usage[symbol as usize].premises as f32);
    for (index, premise) in premises.iter_mut().enumerate() {
        let own = &symbols[premise.symbols.clone()];
        let rarest = own.iter().map(|&it| commonness(it)).fold(f32::MAX, f32::min);
        for &symbol in own {
            let cost = STEP * (1.0 + (commonness(symbol) - rarest) / tolerance);
            leads_to[symbol as usize].push((cost as u32, index));
        }
        premise.distance = u32::MAX;
        if premise.is_goal || premise.is_hypothesis || own.is_empty() {
            nearest.push(Reverse((0, index)));
        }
    }
    while let Some(Reverse((distance, index))) = nearest.pop() {
        if premises[index].distance == u32::MAX {
            premises[index].distance = distance;
            for &symbol in &symbols[premises[index].symbols.clone()] {
                let next = std::mem::take(&mut leads_to[symbol as usize]).into_iter();
                nearest.extend(
                    next.map(|(cost, index)| Reverse((distance.saturating_add(cost), index))),
                );
            }
        }
    }
}
