//! The queue of the fixed policies: the problem that has had fewest turns is next.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use premisa_tptp::ProblemId;

#[derive(Default)]
pub(super) struct Turns {
    /// By turns, and then in order of opening.
    queue: BTreeSet<(usize, usize, ProblemId)>,
    open: BTreeMap<ProblemId, Seat>,
    opened: usize,
    banned: Vec<usize>,
}

struct Seat {
    turn: usize,
    place: usize,
    tools: Arc<[usize]>,
}

impl Turns {
    pub fn open(&mut self, problem: ProblemId, tools: Arc<[usize]>, turn: usize) {
        self.opened += 1;
        self.open.insert(problem, Seat { turn, place: self.opened, tools });
        self.queue.insert((turn, self.opened, problem));
    }

    pub fn close(&mut self, problem: ProblemId) {
        if let Some(seat) = self.open.remove(&problem) {
            self.queue.remove(&(seat.turn, seat.place, problem));
        }
    }

    pub fn next_problem(&mut self) -> Option<ProblemId> {
        self.queue.pop_first().map(|(.., problem)| problem)
    }

    /// The number of an open problem's turn, and the tools that are left to it.
    pub fn of(&self, problem: ProblemId) -> (usize, Vec<usize>) {
        let Seat { turn, tools, .. } = &self.open[&problem];
        (*turn, tools.iter().copied().filter(|it| !self.banned.contains(it)).collect())
    }

    /// Queues a problem that has taken its turn.
    pub fn advance(&mut self, problem: ProblemId) {
        let seat = self.open.get_mut(&problem).expect("only open problems are queued");
        seat.turn += 1;
        self.queue.insert((seat.turn, seat.place, problem));
    }

    pub fn ban(&mut self, tool: usize) {
        self.banned.push(tool);
    }
}
