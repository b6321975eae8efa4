//! Every input of the trees, by name. A row describes one premise for one goal, with a column for each input.
//!
//! No input depends on the spelling of a symbol or formula, so what the trees learn on one library holds for another.
//! A model file carries a hash of the names in this order. To add an input, append it at the end, and existing models
//! stay valid. To change what an input means, rename it, and the models that were trained on the old one are refused.

use std::ops::Range;

use crate::trees::forest::{Row, WIDTH, quantise};

/// Declares a struct with an `f32` field for each input of a group, and gives the groups consecutive columns.
macro_rules! input_groups {
    ($($(#[$doc:meta])* $group:ident $prefix:literal { $($input:ident),* $(,)? })*) => {
        #[expect(clippy::enum_variant_names)]
        enum Group { $($group),* }
        const GROUPS: &[&[&str]] = &[$(&[$(concat!($prefix, ".", stringify!($input))),*]),*];
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Default)]
            pub struct $group { $(pub $input: f32),* }

            impl Inputs for $group {
                #[inline]
                fn write_to(&self, row: &mut Row) {
                    let codes = [$(self.$input),*].map(quantise);
                    row[Self::COLUMNS].copy_from_slice(&codes);
                }

                const COLUMNS: Range<usize> = columns(Group::$group as usize);
            }
        )*
    };
}

/// A group of inputs.
pub trait Inputs {
    const COLUMNS: Range<usize>;

    fn write_to(&self, row: &mut Row);
}

input_groups! {
    /// The goal alone. This and the next two groups are what the first stage sees.
    GoalInputs "goal" {
        allowed_premises, proved_share, first_neighbour_similarity, ninth_neighbour_similarity, neighbour_proof_sizes,
        local_vote_weight, has_proved_analogue, best_similarity, seventeenth_similarity, preceding_similarity,
        symbols, literals, guards,
    }
    /// The premise alone.
    PremiseInputs "premise" {
        earlier_mentions, newest_symbol_age, trigger_mentions, trigger_frequency, trigger_weight, symbol_weight,
        is_renaming, symbols, size, size_without_guards, guards, positive_literals, negative_literals,
        bipolar_literals, equations, unary_literals, variables, existential_occurrences, conclusion_size,
        conclusion_symbols, same_shape_so_far,
    }
    /// What is cheap to compute for a premise and a goal.
    PairInputs "pair" {
        similarity, relative_similarity, premise_coverage, goal_coverage, goal_symbol_coverage,
        premise_symbol_coverage, missing_symbol_weight, trigger_in_goal, distance, relative_position, uses, use_share,
        triggered_rate, broad_votes, sharp_votes, symbol_votes, nearest_user_similarity, local_votes,
        best_feature_votes, mean_feature_votes, analogy, used_with_goal, typing_depth, new_typing_facts,
        known_typing_facts, typing_refutations, best_basic_fact, basic_fact_sum, newest_symbol_in_goal,
    }
    /// Shared and missing symbols and features. The second stage adds this and the next three groups.
    OverlapInputs "overlap" {
        missing_symbols, rarest_missing_symbol, rarest_shared_symbol, weight_in_conclusion, shared_feature_share,
        missing_features, rarest_feature_frequency, rarest_feature_before, rarest_feature_between,
        adjacent_similarity, has_goal_shape,
    }
    /// How known proofs have used the premise, and others of its shape.
    UsageInputs "usage" {
        times_triggered, times_covered_by_goal, times_covered_by_proof, covered_by_goal_rate, covered_by_proof_rate,
        shape_triggered_rate, shape_covered_by_goal_rate, shape_covered_by_proof_rate, triggered_share_of_uses,
        mean_user_similarity, best_user_similarity, nearest_user_distance, later_voter_share, later_voter_rate,
        shape_votes, offset_votes, own_proof_size, own_proof_votes,
    }
    /// How the premise's terms and literals match the goal's.
    MatchInputs "match" {
        term_share, unmatched_terms, best_term, nested_terms, unmatched_nested_terms, atom_share, unmatched_atoms,
        best_conclusion, open_conclusions, best_assumption, open_assumptions, best_wrong_sign, best_equation_side,
        equation_side_share, best_whole_equation, best_in_conclusion, total_weight, target_share, closed_literals,
        open_literals, guard_share, open_guards, arguments, unmatched_arguments, failed_guards, typing_facts,
        typing_depth, all_open, bound_variables,
    }
    /// What the previous stage made of the premise.
    EstimateInputs "estimate" { probability }
    /// The premise among the other likely premises. The later stages add this and all that follows.
    ContextInputs "context" {
        relative_probability, rank, total_probability, best_probability, co_use, relative_co_use, best_co_use,
        best_proof, all_proofs, in_likely_proofs, basic_fact, newest_symbol_mass, own_proof_mass, mean_own_proof_mass,
        adjacent_mass, same_shape_mass, same_trigger_mass, trigger_mass, least_supplied_symbol, expected_use_rate,
        supplied_symbols, unsupplied_symbols, unsupplied_symbol_share, unique_symbols, best_unique_symbol,
        least_supplied_feature, supplied_features, best_supplied_feature, unsupplied_features,
        unsupplied_feature_share, unique_features, best_unique_feature, unique_targets, best_unique_target,
    }
    /// How far the other likely premises need the premise's open conclusions, and supply its open assumptions.
    LinkInputs "link" {
        demand, exact_demand, unmet_demand, unmet_exact_demand, best_exact_supply, least_supply, least_exact_supply,
        unsupplied,
    }
    /// How far the likely premises need what a typing rule derives: shared among the rules that derive the same
    /// fact, and as if this rule were the only one.
    DemandInputs "demand" { shared, whole }
    /// How the premise matches what the likeliest premises make of the goal in one inference.
    LookaheadInputs "lookahead" { best_term, all_terms, best_atom, all_atoms, best_nested_term, weight_by_size }
}

const fn columns(group: usize) -> Range<usize> {
    let start = if group == 0 { 0 } else { columns(group - 1).end };
    start..start + GROUPS[group].len()
}

/// The number of inputs.
pub const COUNT: usize = columns(GROUPS.len() - 1).end;
const _: () = assert!(COUNT <= WIDTH);

/// A hash of the names of the first `count` inputs, or of all if there are fewer.
pub fn hash_of_names(count: usize) -> u64 {
    let names = GROUPS.concat()[..count.min(COUNT)].join(" ");
    u64::from_le_bytes(blake3::hash(names.as_bytes()).as_bytes().as_chunks().0[0])
}
