//! The SZS values that premisa reports.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What is known of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Status {
    /// The conjecture follows from the premises.
    Theorem,
    /// The premises are contradictory by themselves, so the conjecture follows too.
    ContradictoryAxioms,
    /// There is no conjecture, and no model.
    Unsatisfiable,
    /// The negation of a library's theorem follows from the premises.
    CounterTheorem,
    /// The conjecture does not follow from all the premises.
    CounterSatisfiable,
    /// There is no conjecture, and there is a model.
    Satisfiable,
    /// Open, and some attempt ran out of time.
    Timeout,
    /// Open, and every attempt ended by itself.
    GaveUp,
    /// Open, with no attempt so far.
    NotTried,
    /// No prover at hand reads the problem's language.
    Inappropriate,
    /// The problem could not be read.
    InputError,
    /// The provers failed on it.
    Error,
}

impl Status {
    /// Whether there is a proof.
    pub fn is_proof(self) -> bool {
        matches!(self, Self::Theorem | Self::ContradictoryAxioms | Self::Unsatisfiable)
    }

    /// Whether there is a proof or a refutation, and so a proof file.
    pub fn has_derivation(self) -> bool {
        self.is_proof() || self == Self::CounterTheorem
    }

    /// Whether there is a proof, a refutation or a disproof.
    pub fn is_solved(self) -> bool {
        self.has_derivation() || matches!(self, Self::CounterSatisfiable | Self::Satisfiable)
    }

    /// Whether more time might solve the problem.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Timeout | Self::GaveUp | Self::NotTried)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, out)
    }
}
