//! MaLARea 0.4's policy: passes over all open problems.
//!
//! Each pass takes the next premise count, strategy and selector. After the largest count the round starts
//! again with the smallest, and with a longer time limit if it brought no proof.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use premisa_provers::StrategyId;
use premisa_tptp::ProblemId;

use super::interface::{Arm, Choice, Feedback, Policy, Profile, RankingStatistics, WHOLE};
use super::round_robin::RoundRobin;
use crate::config::Search;

/// The run ends after this many rounds at the longest limit have brought no proof.
const LAST_ROUNDS: usize = 4;

pub(super) struct Passes {
    counts: Vec<usize>,
    limits: Vec<Duration>,
    selectors: usize,
    queue: RoundRobin,
    open: BTreeMap<ProblemId, Progress>,
    proofs: usize,
}

struct Progress {
    fruitless_rounds: usize,
    /// The number of proofs when its round began.
    proofs: usize,
}

impl Passes {
    pub fn new(search: &Search) -> Self {
        Self {
            counts: search.premise_counts.clone(),
            limits: search.time_limits(),
            selectors: search.selectors.len(),
            queue: RoundRobin::default(),
            open: BTreeMap::new(),
            proofs: 0,
        }
    }
}

impl Policy for Passes {
    fn open(&mut self, problem: ProblemId, profile: Profile, past: &[Feedback]) {
        self.queue.open(problem, profile.strategies, past.len());
        self.open.insert(problem, Progress { fruitless_rounds: 0, proofs: self.proofs });
    }

    fn close(&mut self, problem: ProblemId, is_proved: bool) {
        self.queue.close(problem);
        self.proofs += usize::from(self.open.remove(&problem).is_some() && is_proved);
    }

    fn next_problem(&mut self) -> Option<ProblemId> {
        self.queue.next_problem()
    }

    fn choose(&mut self, problem: ProblemId, _: &Arc<RankingStatistics>) -> Choice {
        let progress = self.open.get_mut(&problem).expect("only open problems are queued");
        let ((pass, strategies), rounds) = (self.queue.of(problem), progress.fruitless_rounds);
        if strategies.is_empty() || rounds + 1 >= self.limits.len() + LAST_ROUNDS {
            return Choice::Exhausted;
        }
        let is_last = rounds + 2 == self.limits.len() + LAST_ROUNDS;
        let arm = Arm {
            selector: pass % self.selectors,
            count: if is_last { WHOLE } else { self.counts[pass % self.counts.len()] },
            strategy: strategies[(pass + pass / strategies.len()) % strategies.len()],
            limit: self.limits[rounds.min(self.limits.len() - 1)],
        };
        if (pass + 1).is_multiple_of(self.counts.len()) {
            progress.fruitless_rounds += usize::from(progress.proofs == self.proofs);
            progress.proofs = self.proofs;
        }
        self.queue.advance(problem);
        Choice::Attempt { arm, ticket: pass }
    }

    fn ban(&mut self, strategy: StrategyId) {
        self.queue.ban(strategy);
    }
}
