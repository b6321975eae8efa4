//! MaLARea 0.4's policy: passes over all open problems.
//!
//! Each pass takes the next premise count, strategy and selector. After the largest count the round starts
//! again with the smallest, and with a longer time limit if it brought no proof.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use premisa_tptp::ProblemId;

use super::{Arm, Choice, Outlook, Policy, Profile, Report, WHOLE};
use crate::config::Search;

/// The run ends after this many rounds at the longest limit have brought no proof.
const LAST_ROUNDS: usize = 4;

pub(super) struct Passes {
    counts: Vec<usize>,
    limits: Vec<Duration>,
    selectors: usize,
    /// The open problems by their next pass, and in order of opening.
    queue: BTreeSet<(usize, usize, ProblemId)>,
    open: BTreeMap<ProblemId, Progress>,
    opened: usize,
    proofs: usize,
    banned: Vec<usize>,
}

struct Progress {
    tools: Arc<[usize]>,
    place: usize,
    pass: usize,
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
            queue: BTreeSet::new(),
            open: BTreeMap::new(),
            opened: 0,
            proofs: 0,
            banned: Vec::new(),
        }
    }
}

impl Policy for Passes {
    fn open(&mut self, problem: ProblemId, profile: Profile, past: &[Report]) {
        self.opened += 1;
        let (tools, place, pass) = (profile.tools, self.opened, past.len());
        let progress = Progress { tools, place, pass, fruitless_rounds: 0, proofs: self.proofs };
        self.open.insert(problem, progress);
        self.queue.insert((pass, place, problem));
    }

    fn close(&mut self, problem: ProblemId, is_proved: bool) {
        if let Some(progress) = self.open.remove(&problem) {
            self.queue.remove(&(progress.pass, progress.place, problem));
            self.proofs += usize::from(is_proved);
        }
    }

    fn next_problem(&mut self) -> Option<ProblemId> {
        self.queue.pop_first().map(|(.., problem)| problem)
    }

    fn choose(&mut self, problem: ProblemId, _: &Arc<Outlook>) -> Choice {
        let progress = self.open.get_mut(&problem).expect("only open problems are queued");
        let tools: Vec<_> = progress.tools.iter().filter(|it| !self.banned.contains(it)).collect();
        let (pass, rounds) = (progress.pass, progress.fruitless_rounds);
        if tools.is_empty() || rounds + 1 >= self.limits.len() + LAST_ROUNDS {
            return Choice::Exhausted;
        }
        let is_last = rounds + 2 == self.limits.len() + LAST_ROUNDS;
        let arm = Arm {
            selector: pass % self.selectors,
            count: if is_last { WHOLE } else { self.counts[pass % self.counts.len()] },
            tool: *tools[(pass + pass / tools.len()) % tools.len()],
            limit: self.limits[rounds.min(self.limits.len() - 1)],
        };
        progress.pass += 1;
        if progress.pass.is_multiple_of(self.counts.len()) {
            progress.fruitless_rounds += usize::from(progress.proofs == self.proofs);
            progress.proofs = self.proofs;
        }
        self.queue.insert((progress.pass, progress.place, problem));
        Choice::Attempt { arm, ticket: pass }
    }

    fn ban(&mut self, tool: usize) {
        self.banned.push(tool);
    }
}
