//! The problems that are being worked on, each with its pending attempts and the time that it has left.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use premisa_provers::StrategyId;
use premisa_store::Ending;
use premisa_tptp::{FormulaId, ProblemId};
use rustc_hash::FxHashMap;
use tokio::time::Instant;

use crate::attempt::{AttemptId, Finished};
use crate::budget::Limits;

/// One problem that is being worked on.
#[derive(Default)]
pub(crate) struct Active {
    /// The strategies that may search for its proof.
    pub strategies: Arc<[StrategyId]>,
    /// Its attempts that are running or waiting to, without background attempts.
    pub pending: Vec<AttemptId>,
    pub is_started: bool,
    /// Whether the report has its best premises.
    pub is_ranking_reported: bool,
    /// Why it gets no more attempts: `GaveUp` if none is left, or `Timeout` if its time is used up.
    pub end: Option<Ending>,
    limits: Limits,
    /// Each strategy that saturated some premises, with those premises in ascending order.
    saturated: Vec<(StrategyId, Vec<FormulaId>)>,
    /// The time that its attempts took, and the limits of those that are running.
    spent: Duration,
    reserved: Duration,
    /// Whether it waits to see how much time its pending attempts leave.
    is_parked: bool,
}

impl Active {
    /// Its time that has not been spent, if it has a limit.
    pub fn time_left(&self) -> Option<Duration> {
        self.limits.prover_time.map(|time| time.saturating_sub(self.spent))
    }

    /// The part of that which its running attempts cannot take.
    pub fn unreserved_time(&self) -> Option<Duration> {
        self.time_left().map(|left| left.saturating_sub(self.reserved))
    }

    pub fn reserve(&mut self, limit: Duration) {
        self.reserved += limit;
    }

    /// With no unreserved time, it waits for what its pending attempts give back. If there are none, it has timed out.
    pub fn park(&mut self) {
        self.is_parked = !self.pending.is_empty();
        self.end = (!self.is_parked).then_some(Ending::Timeout);
    }

    /// Whether it has nothing left to try or to wait for.
    pub fn is_done(&self) -> bool {
        self.end.is_some() && self.pending.is_empty()
    }

    pub fn note_saturation(
        &mut self,
        strategy: StrategyId,
        premises: impl Iterator<Item = FormulaId>,
    ) {
        let mut premises: Vec<_> = premises.collect();
        premises.sort_unstable();
        self.saturated.push((strategy, premises));
    }

    /// Whether one of the `accepted` strategies has saturated these premises or more.
    pub fn has_saturated(
        &self,
        accepted: impl Fn(StrategyId) -> bool,
        premises: impl Iterator<Item = FormulaId> + Clone,
    ) -> bool {
        self.saturated.iter().any(|(strategy, saturated)| {
            accepted(*strategy) && premises.clone().all(|it| saturated.binary_search(&it).is_ok())
        })
    }
}

/// All problems that are being worked on.
#[derive(Default)]
pub(crate) struct ActiveProblems {
    problems: FxHashMap<ProblemId, Active>,
    deadlines: BTreeSet<(Instant, ProblemId)>,
    /// The order in which spare time ranks them again. It may hold problems that have ended.
    rotation: VecDeque<ProblemId>,
    /// Parked problems whose attempt has ended since.
    woken: VecDeque<ProblemId>,
}

impl ActiveProblems {
    pub fn insert(&mut self, problem: ProblemId, strategies: Arc<[StrategyId]>, limits: Limits) {
        self.deadlines.extend(limits.deadline.map(|deadline| (deadline, problem)));
        self.rotation.push_back(problem);
        self.problems.insert(problem, Active { strategies, limits, ..Active::default() });
    }

    pub fn remove(&mut self, problem: ProblemId) -> Option<Active> {
        let active = self.problems.remove(&problem)?;
        if let Some(deadline) = active.limits.deadline {
            self.deadlines.remove(&(deadline, problem));
        }
        Some(active)
    }

    pub fn get(&self, problem: ProblemId) -> Option<&Active> {
        self.problems.get(&problem)
    }

    pub fn get_mut(&mut self, problem: ProblemId) -> Option<&mut Active> {
        self.problems.get_mut(&problem)
    }

    pub fn contains(&self, problem: ProblemId) -> bool {
        self.problems.contains_key(&problem)
    }

    pub fn is_empty(&self) -> bool {
        self.problems.is_empty()
    }

    /// The problems, in ascending order.
    pub fn ids(&self) -> Vec<ProblemId> {
        let mut ids: Vec<_> = self.problems.keys().copied().collect();
        ids.sort_unstable();
        ids
    }

    /// The problem whose deadline comes first.
    pub fn next_deadline(&self) -> Option<(Instant, ProblemId)> {
        self.deadlines.first().copied()
    }

    /// Goes through the problems in a circle.
    pub fn next_in_rotation(&mut self) -> Option<ProblemId> {
        while self.rotation.pop_front_if(|it| !self.problems.contains_key(it)).is_some() {}
        let next = self.rotation.pop_front()?;
        self.rotation.push_back(next);
        Some(next)
    }

    pub fn next_woken(&mut self) -> Option<ProblemId> {
        self.woken.pop_front()
    }

    /// Charges an attempt to its problem, if the problem was waiting for it.
    pub fn charge(&mut self, finished: &Finished) {
        let problem = finished.attempt.problem.id;
        let Some(active) = self.problems.get_mut(&problem) else { return };
        let Some(index) = active.pending.iter().position(|&id| id == finished.id) else { return };
        active.pending.swap_remove(index);
        active.reserved = active.reserved.saturating_sub(finished.attempt.limit);
        active.spent += finished.wall;
        if std::mem::take(&mut active.is_parked) {
            self.woken.push_back(problem);
        }
    }
}
