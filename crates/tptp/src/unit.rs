//! Units: the named occurrences of formulas in files.

use std::num::NonZeroU32;

use crate::formula::FormulaId;

/// A unit of a theory. Numbers are dense.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitId(pub u32);

/// One occurrence of a formula. [`crate::Theory`] gives its name and its file.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    /// What the unit says.
    pub formula: FormulaId,
    /// What it is there for.
    pub role: Role,
    /// The line on which it starts, from 1.
    pub line: u32,
    pub(crate) name: u32,
    pub(crate) source: u32,
    /// The number of the sub-role, counted from 1.
    pub(crate) subrole: Option<NonZeroU32>,
}

/// The role of a unit. [`crate::Theory::subrole`] gives what follows it, as in `type-datatype`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are TPTP's")]
pub enum Role {
    Axiom,
    Hypothesis,
    Definition,
    Assumption,
    Lemma,
    Theorem,
    Corollary,
    Plain,
    Conjecture,
    Question,
    NegatedConjecture,
    Type,
    Interpretation,
    Unknown,
}

const ROLES: [(Role, &str); 17] = [
    (Role::Axiom, "axiom"),
    (Role::Hypothesis, "hypothesis"),
    (Role::Definition, "definition"),
    (Role::Assumption, "assumption"),
    (Role::Lemma, "lemma"),
    (Role::Theorem, "theorem"),
    (Role::Corollary, "corollary"),
    (Role::Plain, "plain"),
    (Role::Conjecture, "conjecture"),
    (Role::Question, "question"),
    (Role::NegatedConjecture, "negated_conjecture"),
    (Role::Type, "type"),
    (Role::Interpretation, "interpretation"),
    (Role::Unknown, "unknown"),
    (Role::Interpretation, "fi_domain"),
    (Role::Interpretation, "fi_functors"),
    (Role::Interpretation, "fi_predicates"),
];

impl Role {
    pub(crate) fn parse(word: &[u8]) -> Option<Self> {
        ROLES.iter().find(|(_, name)| name.as_bytes() == word).map(|&(role, _)| role)
    }

    /// The role as TPTP spells it.
    pub fn name(self) -> &'static str {
        ROLES[self as usize].1
    }

    /// Whether a unit with this role may be used in proofs as it stands.
    pub fn is_premise(self) -> bool {
        self as u8 <= Self::Plain as u8
    }

    /// Whether a unit with this role is to be proved, and may not be assumed until then.
    pub fn is_conjecture(self) -> bool {
        matches!(self, Self::Conjecture | Self::Question)
    }

    /// Whether a problem's unit with this role is among its goals: a conjecture, negated or not.
    pub fn is_goal(self) -> bool {
        self.is_conjecture() || self == Self::NegatedConjecture
    }

    /// Whether a library's unit with this role is a goal.
    pub fn is_claim(self) -> bool {
        self.is_conjecture() || matches!(self, Self::Lemma | Self::Theorem | Self::Corollary)
    }
}
