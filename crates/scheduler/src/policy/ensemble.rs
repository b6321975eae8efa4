//! MaLARea 0.5's policy: a fixed list of attempts for each problem. When all have failed, the list starts
//! again with doubled limits, up to the longest of `time-limits-ms`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use premisa_tptp::ProblemId;

use super::{Arm, Choice, Outlook, Policy, Profile, Report, ToolNames};
use crate::config::{Search, Selector};

pub(super) struct Ensemble {
    /// The arms. One without a tool of its own gets one in turn.
    members: Vec<(usize, usize, Option<usize>, Duration)>,
    longest: Duration,
    /// The open problems by their next turn.
    queue: BTreeSet<(usize, ProblemId)>,
    open: BTreeMap<ProblemId, (usize, Arc<[usize]>)>,
    banned: Vec<usize>,
}

impl Ensemble {
    pub fn new(search: &Search, tools: &ToolNames) -> Self {
        let limits = search.time_limits();
        let members = search.ensemble.iter().map(|member| {
            let mut selectors = search.selectors.iter();
            let selector = selectors.position(|it| *it == Selector::plain(member.ranker.clone()));
            let tool = tools.iter().position(|(name, _)| Some(name) == member.strategy.as_ref());
            let limit = member.limit_ms.map_or(limits[0], Duration::from_millis);
            (selector.expect("each member's ranker is a selector"), member.count, tool, limit)
        });
        Self {
            members: members.collect(),
            longest: limits[limits.len() - 1],
            queue: BTreeSet::new(),
            open: BTreeMap::new(),
            banned: Vec::new(),
        }
    }
}

impl Policy for Ensemble {
    fn open(&mut self, problem: ProblemId, profile: Profile, past: &[Report]) {
        self.open.insert(problem, (past.len(), profile.tools));
        self.queue.insert((past.len(), problem));
    }

    fn close(&mut self, problem: ProblemId, _: bool) {
        if let Some((turn, _)) = self.open.remove(&problem) {
            self.queue.remove(&(turn, problem));
        }
    }

    fn next_problem(&mut self) -> Option<ProblemId> {
        self.queue.pop_first().map(|(_, problem)| problem)
    }

    fn choose(&mut self, problem: ProblemId, _: &Arc<Outlook>) -> Choice {
        let (turn, tools) = self.open.get_mut(&problem).expect("only open problems are queued");
        let tools: Vec<_> = tools.iter().copied().filter(|it| !self.banned.contains(it)).collect();
        let (round, member) = (*turn / self.members.len(), *turn % self.members.len());
        let doubled = |limit: Duration| limit.saturating_mul(1 << round.min(30));
        let shortest = self.members.iter().map(|&(.., limit)| limit).min().unwrap_or_default();
        if tools.is_empty() || round > 0 && doubled(shortest) > self.longest {
            return Choice::Exhausted;
        }
        let (selector, count, tool, limit) = self.members[member];
        let tool = tool.filter(|tool| tools.contains(tool)).unwrap_or(tools[member % tools.len()]);
        let arm = Arm { selector, count, tool, limit: doubled(limit).min(self.longest.max(limit)) };
        *turn += 1;
        self.queue.insert((*turn, problem));
        Choice::Attempt { arm, ticket: *turn }
    }

    fn ban(&mut self, tool: usize) {
        self.banned.push(tool);
    }
}
