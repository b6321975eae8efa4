//! MaLARea 0.5's policy: a fixed list of attempts for each problem. When all have failed, the list starts
//! again with doubled limits, up to the longest of `time-limits-ms`.

use std::sync::Arc;
use std::time::Duration;

use premisa_tptp::ProblemId;

use super::turns::Turns;
use super::{Arm, Choice, Outlook, Policy, Profile, Report, ToolNames};
use crate::config::{Search, Selector};

pub(super) struct Ensemble {
    members: Vec<Member>,
    longest: Duration,
    turns: Turns,
}

#[derive(Clone, Copy)]
struct Member {
    selector: usize,
    count: usize,
    /// A member without a tool of its own gets one in turn.
    tool: Option<usize>,
    limit: Duration,
}

impl Ensemble {
    pub fn new(search: &Search, tools: &ToolNames) -> Self {
        let limits = search.time_limits();
        let members = search.ensemble.iter().map(|member| {
            let mut selectors = search.selectors.iter();
            let selector = selectors.position(|it| *it == Selector::plain(member.ranker.clone()));
            let tool = tools.iter().position(|(name, _)| Some(name) == member.strategy.as_ref());
            let limit = member.limit_ms.map_or(limits[0], Duration::from_millis);
            let selector = selector.expect("each member's ranker is a selector");
            Member { selector, count: member.count, tool, limit }
        });
        Self {
            members: members.collect(),
            longest: limits[limits.len() - 1],
            turns: Turns::default(),
        }
    }
}

impl Policy for Ensemble {
    fn open(&mut self, problem: ProblemId, profile: Profile, past: &[Report]) {
        self.turns.open(problem, profile.tools, past.len());
    }

    fn close(&mut self, problem: ProblemId, _: bool) {
        self.turns.close(problem);
    }

    fn next_problem(&mut self) -> Option<ProblemId> {
        self.turns.next_problem()
    }

    fn choose(&mut self, problem: ProblemId, _: &Arc<Outlook>) -> Choice {
        let (turn, tools) = self.turns.of(problem);
        let (round, member) = (turn / self.members.len(), turn % self.members.len());
        let doubled = |limit: Duration| limit.saturating_mul(1 << round.min(30));
        let shortest = self.members.iter().map(|member| member.limit).min().unwrap_or_default();
        if tools.is_empty() || round > 0 && doubled(shortest) > self.longest {
            return Choice::Exhausted;
        }
        let Member { selector, count, tool, limit } = self.members[member];
        let tool = tool.filter(|tool| tools.contains(tool)).unwrap_or(tools[member % tools.len()]);
        let arm = Arm { selector, count, tool, limit: doubled(limit).min(self.longest.max(limit)) };
        self.turns.advance(problem);
        Choice::Attempt { arm, ticket: turn + 1 }
    }

    fn ban(&mut self, tool: usize) {
        self.turns.ban(tool);
    }
}
