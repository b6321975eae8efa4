//! Why a proof does not count.

/// What is wrong with a proof.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    /// It is cut short, or is no derivation.
    #[error("line {line} of the proof is cut short or is not TSTP")]
    Malformed {
        /// The line, from 1.
        line: usize,
    },
    /// Two steps have this name.
    #[error("the proof has two steps named `{0}`")]
    DuplicateStep(String),
    /// A step has this parent, which is not there.
    #[error("the proof cites the step `{0}`, which it does not contain")]
    MissingStep(String),
    /// This step is among its own ancestors.
    #[error("the step `{0}` is derived from itself")]
    Circular(String),
    /// No last step is `$false`.
    #[error("the proof does not end in `$false`")]
    NoRefutation,
    /// This step has no parents, and is not a leaf, a definition of a fresh symbol or a true axiom of a theory.
    #[error("the step `{0}` has no parents, and is neither a definition nor an axiom of a theory")]
    Unfounded(String),
    /// It uses nothing of the problem.
    #[error("the proof names no formula of the problem")]
    NoLeaves,
    /// The prover cites this name, which it was not given.
    #[error("the proof uses `{0}`, which the prover was not given")]
    NotGiven(String),
    /// This leaf is not among the problem's premises.
    #[error("the proof uses `{0}`, which the problem does not allow")]
    NotAllowed(String),
    /// This leaf is not the formula that it claims to be.
    #[error(
        "the leaf `{0}` differs from the problem's formula, or the problem has none of that name"
    )]
    Altered(String),
    /// A proof file lacks its status line, or a line around its derivation.
    #[error("the proof lacks its `SZS status` line, or an `SZS output` line")]
    Undelimited,
    /// A proof file's leaves give this status, and it claims another.
    #[error("the proof's leaves show {0}, which is not the status that it claims")]
    WrongStatus(crate::Status),
    /// A proof file has only some of its problem's conjectures.
    #[error("the proof leaves out a conjecture of the problem")]
    PartialGoal,
    /// A proof file's symbols have other types in the problem.
    #[error("the proof's type declarations are not those of the problem")]
    Retyped,
    /// A stored proof was found when provers were still sent this symbol.
    #[error("the prover was sent `{0}`, which it may have read otherwise than TPTP defines it")]
    Misread(String),
    /// A stored disproof is of a problem that was not sent whole.
    #[error("the disproof ignores a part of the problem: {0}")]
    Incomplete(String),
    /// A stored proof does not match its checksum.
    #[error("the stored proof is damaged")]
    Damaged,
}

impl Rejection {
    /// The same, with another name for the formula that it is about.
    pub(crate) fn renamed(self, rename: impl Fn(&str) -> String) -> Self {
        match self {
            Self::NotGiven(name) => Self::NotGiven(rename(&name)),
            Self::NotAllowed(name) => Self::NotAllowed(rename(&name)),
            Self::Altered(name) => Self::Altered(rename(&name)),
            other => other,
        }
    }
}
