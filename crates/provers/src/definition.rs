//! Provers as data. The built-in ones are in `strategies/provers.toml`.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ProofFormat;

/// How to call a prover that reads TPTP from its standard input.
///
/// In any argument, `{seconds}`, `{deciseconds}` and `{milliseconds}` stand for the CPU limit,
/// rounded up, `{megabytes}` for the memory limit, and `{seed}` for the seed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Definition {
    /// A path, or a name to look for on `PATH`. The default is the prover's name.
    pub program: Option<String>,
    /// Arguments for every run, before the strategy's.
    pub arguments: Option<Vec<String>>,
    /// Groups of arguments that only some versions know. Each is used if a toy proof works with it.
    pub optional_arguments: Option<Vec<Vec<String>>>,
    /// Arguments for a seed other than 0.
    pub seed_arguments: Option<Vec<String>>,
    /// Arguments for every run, after the strategy's, such as `/dev/stdin`.
    pub last_arguments: Option<Vec<String>>,
    /// Arguments that make it print its version.
    pub version_arguments: Option<Vec<String>>,
    /// Variables to add to its environment.
    pub environment: Option<BTreeMap<String, String>>,
    /// What its proofs look like. The default is TSTP.
    pub proofs: Option<ProofFormat>,
    /// The languages that some version of it reads. The default is CNF and FOF.
    pub languages: Option<Vec<Language>>,
    /// Another prover whose strategies it also runs.
    pub family: Option<String>,
    /// The strategy in which it chooses for itself.
    pub automatic: Option<Vec<String>>,
    /// A strategy whose saturation shows that there is a model. With none, it confirms nothing.
    pub complete: Option<Vec<String>>,
    /// A strategy that prints finite models as Vampire does.
    pub model_finding: Option<Vec<String>>,
    /// How to install it.
    pub install: Option<String>,
}

impl Definition {
    /// The built-in definitions, by name, with the user's laid over them key by key.
    pub fn all(configured: &BTreeMap<String, Self>) -> BTreeMap<String, Self> {
        let mut all: BTreeMap<String, Self> =
            toml::from_str(include_str!("../strategies/provers.toml"))
                .expect("the built-in definitions are valid");
        for (name, changes) in configured {
            // Names such as `e3` and `vampire4` are meant to be new.
            let is_near = |known: &&String| {
                !name.starts_with(*known)
                    && known.len() > 3
                    && strsim::osa_distance(name, known) == 1
            };
            if let Some(known) = all
                .keys()
                .find(is_near)
                .filter(|it| changes.family.is_none() && !configured.contains_key(*it))
            {
                tracing::warn!("`[provers.{name}]` defines a new prover. Did you mean `{known}`?");
            }
            let definition = all.entry(name.clone()).or_default();
            let table = |source| toml::Table::try_from(source).expect("a definition is a table");
            let mut keys = table(&*definition);
            keys.extend(table(changes));
            *definition = keys.try_into().expect("the keys come from definitions");
        }
        all
    }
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
