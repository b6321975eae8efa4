//! The queue of the fixed policies: the problem that has had fewest turns is next.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use premisa_provers::StrategyId;
use premisa_tptp::ProblemId;

#[derive(Default)]
pub(super) struct RoundRobin {
    /// By turns, and then in order of opening.
    queue: BTreeSet<(usize, usize, ProblemId)>,
    open: BTreeMap<ProblemId, Entry>,
    opened: usize,
    banned: Vec<StrategyId>,
}

struct Entry {
    turn: usize,
    place: usize,
    strategies: Arc<[StrategyId]>,
}

impl RoundRobin {
    pub fn open(&mut self, problem: ProblemId, strategies: Arc<[StrategyId]>, turn: usize) {
        self.opened += 1;
        self.open.insert(problem, Entry { turn, place: self.opened, strategies });
        self.queue.insert((turn, self.opened, problem));
    }

    pub fn close(&mut self, problem: ProblemId) {
        if let Some(entry) = self.open.remove(&problem) {
            self.queue.remove(&(entry.turn, entry.place, problem));
        }
    }

    pub fn next_problem(&mut self) -> Option<ProblemId> {
        self.queue.pop_first().map(|(.., problem)| problem)
    }

    /// The number of an open problem's turn, and the strategies that are left to it.
    pub fn of(&self, problem: ProblemId) -> (usize, Vec<StrategyId>) {
        let Entry { turn, strategies, .. } = &self.open[&problem];
        (*turn, strategies.iter().copied().filter(|it| !self.banned.contains(it)).collect())
    }

    /// Queues a problem that has taken its turn.
    pub fn advance(&mut self, problem: ProblemId) {
        let entry = self.open.get_mut(&problem).expect("only open problems are queued");
        entry.turn += 1;
        self.queue.insert((entry.turn, entry.place, problem));
    }

    pub fn ban(&mut self, strategy: StrategyId) {
        self.banned.push(strategy);
    }
}
