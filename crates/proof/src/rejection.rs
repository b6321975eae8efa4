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
    /// This step has no parents, and is neither a leaf nor a definition.
    #[error("the step `{0}` comes from nowhere")]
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
}
