//! MaLARea 0.5's policy: a fixed list of attempts for each problem. When all have failed, the list starts
//! again with doubled limits, up to the longest of `time-limits-ms`.

use std::sync::Arc;
use std::time::Duration;

use premisa_provers::{Portfolio, StrategyId};
use premisa_tptp::ProblemId;

use super::interface::{Arm, Choice, Feedback, Policy, Profile, RankingStatistics};
use super::round_robin::RoundRobin;
use crate::config::{Search, Selector};

pub(super) struct Ensemble {
    members: Vec<Member>,
    longest: Duration,
    queue: RoundRobin,
}

#[derive(Clone, Copy)]
struct Member {
    selector: usize,
    count: usize,
    /// Members without a strategy of their own go through all strategies in turn.
    strategy: Option<StrategyId>,
    limit: Duration,
}

impl Ensemble {
    pub fn new(search: &Search, portfolio: &Portfolio) -> Self {
        let limits = search.time_limits();
        let members = search.ensemble.iter().map(|member| {
            let mut selectors = search.selectors.iter();
            let selector = selectors.position(|it| *it == Selector::plain(member.ranker.clone()));
            let strategy = member.strategy.as_deref().and_then(|name| portfolio.named(name));
            let limit = member.limit_ms.map_or(limits[0], Duration::from_millis);
            let selector = selector.expect("each member's ranker is a selector");
            Member { selector, count: member.count, strategy, limit }
        });
        Self {
            members: members.collect(),
            longest: limits[limits.len() - 1],
            queue: RoundRobin::default(),
        }
    }
}

impl Policy for Ensemble {
    fn open(&mut self, problem: ProblemId, profile: Profile, past: &[Feedback]) {
        self.queue.open(problem, profile.strategies, past.len());
    }

    fn close(&mut self, problem: ProblemId, _: bool) {
        self.queue.close(problem);
    }

    fn next_problem(&mut self) -> Option<ProblemId> {
        self.queue.next_problem()
    }

    fn choose(&mut self, problem: ProblemId, _: &Arc<RankingStatistics>) -> Choice {
        let (turn, strategies) = self.queue.of(problem);
        let (round, member) = (turn / self.members.len(), turn % self.members.len());
        let doubled = |limit: Duration| limit.saturating_mul(1 << round.min(30));
        let shortest = self.members.iter().map(|member| member.limit).min().unwrap_or_default();
        if strategies.is_empty() || round > 0 && doubled(shortest) > self.longest {
            return Choice::Exhausted;
        }
        let Member { selector, count, strategy, limit } = self.members[member];
        let strategy = strategy
            .filter(|strategy| strategies.contains(strategy))
            .unwrap_or(strategies[member % strategies.len()]);
        let arm =
            Arm { selector, count, strategy, limit: doubled(limit).min(self.longest.max(limit)) };
        self.queue.advance(problem);
        Choice::Attempt { arm, ticket: turn + 1 }
    }

    fn ban(&mut self, strategy: StrategyId) {
        self.queue.ban(strategy);
    }
}
