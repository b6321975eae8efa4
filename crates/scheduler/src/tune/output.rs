//! What tuning has found, as a configuration.

use std::collections::BTreeMap;
use std::fmt;

use premisa_provers::Strategy;
use serde::Serialize;

use crate::config::Member;
use crate::toolkit::Toolkit;

/// A comparison on the held-out problems.
#[derive(Clone, Copy, Debug)]
pub struct Check {
    /// How many the baseline solves.
    pub before: usize,
    /// How many the result solves.
    pub after: usize,
    /// How many there are.
    pub of: usize,
}

/// The result of tuning. Displayed, it is a few lines on how it did.
#[derive(Debug, Serialize)]
pub struct Tuning {
    search: Search,
    #[serde(rename = "strategy")]
    strategies: Vec<Strategy>,
    prior: BTreeMap<String, f64>,
    /// The strategies against as many of those that tuning began with.
    #[serde(skip)]
    pub strategy_check: Check,
    /// The ensemble against its first member.
    #[serde(skip)]
    pub ensemble_check: Check,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
struct Search {
    builtin_strategies: bool,
    ensemble: Vec<Member>,
}

impl Tuning {
    pub(super) fn new(
        toolkit: &Toolkit,
        tools: &[usize],
        strategy_check: Check,
        (ensemble, ensemble_check): (Vec<Member>, Check),
        prior: BTreeMap<String, f32>,
    ) -> Self {
        // Each prover brings its automatic strategy along.
        let is_own = |&&tool: &&usize| {
            toolkit.tools()[tool].strategy != toolkit.prover_of(tool).automatic_strategy()
        };
        let strategies =
            tools.iter().filter(is_own).map(|&tool| toolkit.tools()[tool].strategy.clone());
        // The provers that took no part keep what they have.
        let is_untuned = |it: &Strategy| toolkit.provers().iter().all(|prover| !prover.runs(it));
        let strategies = strategies.chain(Strategy::builtin().into_iter().filter(is_untuned));
        let rounded = |(name, weight)| (name, (f64::from(weight) * 100.0).round() / 100.0 + 0.0);
        Self {
            // Strategies that did worse on held-out problems only join the built-in ones.
            search: Search {
                builtin_strategies: strategy_check.after < strategy_check.before,
                ensemble,
            },
            strategies: strategies.collect(),
            prior: prior.into_iter().map(rounded).collect(),
            strategy_check,
            ensemble_check,
        }
    }

    /// The configuration, for `--config`.
    pub fn to_toml(&self) -> String {
        let comment: String = self.to_string().lines().map(|line| format!("# {line}\n")).collect();
        comment + "\n" + &toml::to_string(self).expect("a tuning is plain data")
    }
}

impl fmt::Display for Tuning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Check { before, after, of } = self.strategy_check;
        write!(
            out,
            "Of {of} held-out problems, the tuned strategies solve {after}, and the earlier ones {before}."
        )?;
        let (members, Check { before, after, .. }) =
            (self.search.ensemble.len(), self.ensemble_check);
        if members > 0 {
            write!(
                out,
                "\nThe ensemble of {members} solves {after}, and its first member {before}."
            )?;
        }
        Ok(())
    }
}
