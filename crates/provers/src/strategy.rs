//! Strategies: named arguments for a prover, kept in TOML files of `[[strategy]]` tables.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A value for each parameter of a prover's space that matters for a strategy.
pub type Point = BTreeMap<String, String>;

/// A way to run a prover.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Strategy {
    /// What reports and ensembles call it.
    pub name: String,
    /// The prover that it is written for.
    pub prover: String,
    /// The arguments that steer the search. Those for input, output and limits are the prover's.
    pub arguments: Vec<String>,
    /// Whether it is only for THF problems.
    #[serde(default, rename = "higher-order", skip_serializing_if = "std::ops::Not::not")]
    pub is_higher_order: bool,
    /// Where in the prover's space the arguments come from, so that tuning can go on from there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub point: Option<Point>,
}
