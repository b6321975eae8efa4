//! What tuning has found, as a configuration.

use std::collections::BTreeMap;
use std::fmt;

use premisa_provers::Strategy;
use serde::Serialize;
use toml::{Table, Value};

use crate::config::Member;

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
#[derive(Debug)]
pub struct Tuning {
    pub(super) strategies: Vec<Strategy>,
    pub(super) ensemble: Vec<Member>,
    pub(super) prior: BTreeMap<String, f32>,
    /// How many of the strategies are new, and how many were taken over unexamined.
    pub(super) origins: (usize, usize),
    /// The strategies against as many of those that tuning began with.
    pub strategy_check: Check,
    /// The ensemble against its first member.
    pub ensemble_check: Check,
}

impl Tuning {
    /// The configuration, for `--config`. Each member, point and list of arguments takes one line.
    pub fn to_toml(&self) -> String {
        let mut lines: Vec<_> = self.to_string().lines().map(|line| format!("# {line}")).collect();
        // Strategies that did worse on held-out problems only join the built-in ones.
        let is_worse = self.strategy_check.after < self.strategy_check.before;
        lines.push(format!("\n[search]\nbuiltin-strategies = {is_worse}"));
        if !self.ensemble.is_empty() {
            lines.push("ensemble = [".into());
            lines
                .extend(self.ensemble.iter().map(|it| format!("    {},", Value::Table(table(it)))));
            lines.push("]".into());
        }
        for strategy in &self.strategies {
            lines.push("\n[[strategy]]".into());
            lines.extend(table(strategy).iter().map(|(key, value)| format!("{key} = {value}")));
        }
        let rounded = |(name, &weight)| (name, (f64::from(weight) * 100.0).round() / 100.0 + 0.0);
        let prior: BTreeMap<_, _> = self.prior.iter().map(rounded).collect();
        format!("{}\n\n[prior]\n{}", lines.join("\n"), table(&prior))
    }
}

fn table(data: &impl Serialize) -> Table {
    Table::try_from(data).expect("a tuning is plain data")
}

impl fmt::Display for Tuning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (all, (new, unexamined)) = (self.strategies.len(), self.origins);
        writeln!(
            out,
            "Of {all} strategies, {new} are new, and {unexamined} were kept without a trial."
        )?;
        let Check { before, after, of } = self.strategy_check;
        write!(
            out,
            "Of {of} held-out problems, the tuned strategies solve {after}, and the earlier ones {before}."
        )?;
        let (members, Check { before, after, .. }) = (self.ensemble.len(), self.ensemble_check);
        if members > 0 {
            write!(
                out,
                "\nThe ensemble of {members} solves {after}, and its first member {before}."
            )?;
        }
        Ok(())
    }
}
