//! What the provers' rule names say about how a clause came from its parents.
//!
//! A plan only guides the search. A wrong one costs time, and can never make a wrong step pass.

use premisa_kernel::{Record, Step};

/// A kind of inference on the clause at hand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Move {
    /// Resolution or superposition with this premise.
    Infer(usize),
    /// Resolution with this premise.
    Resolve(usize),
    /// Rewriting by this premise, or deletion of a literal that it contradicts.
    Simplify(usize),
    /// Subsumption resolution with this premise.
    Subsume(usize),
    /// Equality resolution.
    Reflect,
    /// Factoring or equality factoring.
    Factor,
}

pub(crate) struct Plan {
    /// The premises from which to start.
    pub starts: Vec<usize>,
    pub moves: Vec<Move>,
    /// Whether the moves may be made in any order and any number of times, and not just once each.
    pub is_free: bool,
}

impl Plan {
    /// The moves that a step's record names, innermost first. E nests each inference in the first parent of the next.
    pub fn of(step: &Step<'_>) -> Option<Self> {
        let (mut chain, mut record) = (Vec::new(), step.source?);
        while !record.is_name() {
            let mut parents = record.parents();
            let (rule, first) = (record.arguments().next()?.word(), parents.next()?);
            let sides =
                parents.try_fold(0, |count, it| Record::is_name(it).then_some(count + 1))?;
            chain.push((rule, sides));
            record = first;
        }
        let (mut moves, mut next) = (Vec::new(), 1);
        for (rule, count) in chain.into_iter().rev() {
            let sides = next..next + count;
            next = sides.end;
            match rule {
                "spm" | "pm" | "superposition" => moves.extend(sides.map(Move::Infer)),
                "resolution"
                | "unit_resolution"
                | "unit_resulting_resolution"
                | "subsumption_resolution"
                | "forward_subsumption_resolution"
                | "backward_subsumption_resolution"
                | "extensionality_resolution"
                | "forward_literal_rewriting"
                | "pred_elim_resolve" => moves.extend(sides.map(Move::Resolve)),
                "rw"
                | "sr"
                | "rewriting"
                | "forward_demodulation"
                | "backward_demodulation"
                | "forward_subsumption_demodulation"
                | "backward_subsumption_demodulation" => moves.extend(sides.map(Move::Simplify)),
                "csr" => moves.extend(sides.map(Move::Subsume)),
                "er" | "equality_resolution" | "equality_resolution_with_deletion" => {
                    moves.push(Move::Reflect);
                }
                "ef" | "of" | "condense" | "factoring" | "equality_factoring" => {
                    moves.push(Move::Factor);
                }
                "cn" | "evalgc" | "apply_def" | "split_equiv" | "eval_answer_literal" => {}
                "definition_unfolding" => return Some(Self::rewriting(step.parents.len())),
                _ => return None,
            }
        }
        (!moves.is_empty()).then_some(Self { starts: vec![0], moves, is_free: false })
    }

    /// Rewrites the first premise by the others, in any order.
    pub fn rewriting(premises: usize) -> Self {
        Self { starts: vec![0], moves: (1..premises).map(Move::Simplify).collect(), is_free: true }
    }

    /// Any inferences at all, one after another.
    pub fn any(premises: usize) -> Self {
        let moves = (0..premises).map(Move::Infer).chain([Move::Reflect, Move::Factor]).collect();
        Self { starts: (0..premises).collect(), moves, is_free: true }
    }
}
