//! A policy chooses the next attempt. Each is a synchronous state machine that takes feedback and gives arms.

mod adaptive;
mod ensemble;
mod features;
mod hazard;
mod interface;
mod passes;
mod posterior;
mod round_robin;
#[cfg(test)]
mod tests;

use premisa_provers::Portfolio;

pub(crate) use self::interface::{
    Arm, ArmOutcome, Choice, Feedback, Policy, Profile, RankingStatistics, WHOLE,
};
use crate::config::{Config, PolicyKind};

/// The policy that a configuration names.
pub(crate) fn configured(config: &Config, portfolio: &Portfolio, seed: u64) -> Box<dyn Policy> {
    match config.search.policy {
        PolicyKind::Adaptive => Box::new(adaptive::Adaptive::new(config, portfolio, seed)),
        PolicyKind::Passes => Box::new(passes::Passes::new(&config.search)),
        PolicyKind::Ensemble => Box::new(ensemble::Ensemble::new(&config.search, portfolio)),
    }
}
