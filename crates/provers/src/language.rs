//! The languages that backends read, and the constructs that some of them lack.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A construct of FOF that a backend may skip or refuse, although it reads FOF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Construct {
    /// A formula, rather than a clause, with the role `negated_conjecture`.
    NegatedConjecture,
    /// The role `question`.
    Question,
    /// CNF and FOF units in one problem.
    MixedClauses,
    /// Distinct objects, such as `"apple"`.
    DistinctObjects,
}

/// A TPTP language, or a feature of one that not every prover has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// Clauses.
    Cnf,
    /// Untyped first-order formulas.
    Fof,
    /// Monomorphic typed first-order formulas.
    Tf0,
    /// Interpreted numbers.
    Arithmetic,
    /// Polymorphic typed first-order formulas.
    Tf1,
    /// Typed first-order formulas with Boolean terms.
    Txf,
    /// Monomorphic higher-order formulas.
    Th0,
    /// Polymorphic higher-order formulas.
    Th1,
}

impl Language {
    /// Every language.
    pub const ALL: [Self; 8] = [
        Self::Cnf,
        Self::Fof,
        Self::Tf0,
        Self::Arithmetic,
        Self::Tf1,
        Self::Txf,
        Self::Th0,
        Self::Th1,
    ];

    /// A problem that any prover for this language solves at once.
    pub fn toy_problem(self) -> &'static str {
        match self {
            Self::Cnf => {
                "cnf(rule, axiom, ~p(X) | q(X)). cnf(fact, axiom, p(a)).
                 cnf(goal, negated_conjecture, ~q(a)).\n"
            }
            Self::Fof => {
                "fof(rule, axiom, ![X]: (p(X) => q(X))). fof(fact, axiom, p(a)).
                 fof(goal, conjecture, q(a)).\n"
            }
            Self::Tf0 => {
                "tff(t, type, t: $tType). tff(p, type, p: t > $o). tff(a, type, a: t).
                 tff(fact, axiom, ![X: t]: p(X)). tff(goal, conjecture, p(a)).\n"
            }
            Self::Arithmetic => "tff(goal, conjecture, $less($sum(1, 2), 4)).\n",
            Self::Tf1 => {
                "tff(p, type, p: !>[T: $tType]: (T > $o)). tff(a, type, a: $i).
                 tff(fact, axiom, ![T: $tType, X: T]: p(T, X)). tff(goal, conjecture, p($i, a)).\n"
            }
            Self::Txf => {
                "tff(p, type, p: $o > $o). tff(q, type, q: $o).
                 tff(fact, axiom, ![X: $o]: p(X)). tff(goal, conjecture, p(q & q)).\n"
            }
            Self::Th0 => {
                "thf(p, type, p: ($i > $i) > $o). thf(fact, axiom, ![F: $i > $i]: (p @ F)).
                 thf(goal, conjecture, p @ (^[X: $i]: X)).\n"
            }
            Self::Th1 => {
                "thf(p, type, p: !>[T: $tType]: (T > $o)).
                 thf(fact, axiom, ![T: $tType, X: T]: (p @ T @ X)).
                 thf(goal, conjecture, p @ ($i > $i) @ (^[X: $i]: X)).\n"
            }
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}
