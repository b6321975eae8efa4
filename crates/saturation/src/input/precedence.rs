//! Each symbol's precedence, weight and counts, from its use in the attempt.
//!
//! Symbols are introduced as premises enter, so a precedence is a key to compare and not a rank.

use super::problem::Usage;
use crate::features::log2;
use crate::signature::{Operator, Origin, Sort};
use crate::strategy::{Boost, Precedence, Strategy, Weights};
use crate::terms::{Count, Counts};

/// Completes the operator with this number. `commonest` is the greatest number of occurrences of any symbol.
pub(super) fn place(
    operator: &mut Operator,
    number: u32,
    usage: &Usage,
    commonest: u32,
    strategy: &Strategy,
) {
    const FIELD: u32 = (1 << 16) - 1;
    let is_introduced = matches!(operator.origin, Origin::Introduced { .. });
    let (arity, count) = (operator.arity.min(FIELD), usage.occurrences.min(FIELD));
    let (first, second) = match strategy.precedence {
        Precedence::Rarity => (FIELD - count, arity),
        Precedence::Frequency => (count, arity),
        Precedence::Arity => (arity, FIELD - count),
        Precedence::ReverseArity => (FIELD - arity, FIELD - count),
        Precedence::ConstantsLow => (arity.min(1), FIELD - count),
        Precedence::UnaryHigh => (if arity == 1 { 2 } else { arity.min(1) }, FIELD - count),
        Precedence::Remoteness => (usage.rank.min(FIELD), FIELD - count),
    };
    let boost = |boost: Boost, applies: bool| match boost {
        Boost::Low if applies => 0,
        Boost::High if applies => 2,
        _ => 1,
    };
    let unfolds = strategy.unfolding && usage.definition > 0;
    let fields = [
        (u32::from(operator.sort == Sort::Boolean), 1),
        (if unfolds { 3 } else { boost(strategy.introduced_symbols, is_introduced) }, 2),
        (boost(strategy.goal_symbols, usage.rank == 0), 2),
        (first, 16),
        (second, 16),
        (number, 27),
    ];
    operator.precedence =
        fields.iter().fold(0, |key, &(field, bits)| key << bits | u64::from(field));
    operator.premises = usage.premises;
    operator.weight = match strategy.weights {
        _ if unfolds => usage.definition,
        _ if arity == 0 && operator.sort != Sort::Boolean => 1,
        Weights::One => 1,
        Weights::Arity => 1 + arity,
        Weights::Rarity => 1 + (2.0 * log2(commonest as f32 / count.max(1) as f32)) as u32,
        Weights::Remoteness => 1 + log2(1.0 + usage.rank as f32) as u32,
    };
    operator.counts = Counts::default()
        .with(Count::Foreign, u32::from(usage.rank > 0))
        .with(Count::Introduced, u32::from(usage.rank > 0 && is_introduced))
        .with(Count::Remoteness, (usage.rank.saturating_mul(2).max(1).ilog2().div_ceil(2)).min(4));
}
