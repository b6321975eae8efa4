//! A problem that is being worked on, and the account of its attempts and its time.

use std::sync::Arc;
use std::time::Duration;

use premisa_proof::Verdict;
use premisa_provers::StrategyId;
use premisa_store::{Credit, Ending};
use premisa_tptp::FormulaId;

use super::Terms;
use crate::job::Job;

#[derive(Default)]
pub(super) struct Active {
    pub tools: Arc<[StrategyId]>,
    pub terms: Terms,
    pub is_started: bool,
    /// Whether the store has had its ranking.
    pub is_noted: bool,
    /// Why it gets no more attempts: `GaveUp` if none is left, or `Timeout` if its time is used up.
    pub end: Option<Ending>,
    /// The sorted premises that each tool saturated.
    pub saturated: Vec<(StrategyId, Vec<FormulaId>)>,
    /// A proof in another format, until it has been repeated in TSTP or has to do.
    pub foreign: Option<(Job, Verdict, Credit)>,
    /// Its attempts that are running or waiting to.
    pending: usize,
    /// The time that its attempts took, and the limits of those that are running.
    spent: Duration,
    promised: Duration,
    /// Whether it waits to see what its pending attempts leave of its time.
    is_parked: bool,
}

impl Active {
    pub fn new(tools: Arc<[StrategyId]>, terms: Terms) -> Self {
        Self { tools, terms, ..Self::default() }
    }

    /// Its time that has not been spent, if it has a limit.
    pub fn time_left(&self) -> Option<Duration> {
        self.terms.prover_time.map(|time| time.saturating_sub(self.spent))
    }

    /// What its running attempts leave of that.
    pub fn allowance(&self) -> Option<Duration> {
        self.time_left().map(|left| left.saturating_sub(self.promised))
    }

    pub fn note_planned(&mut self) {
        self.pending += 1;
    }

    /// Returns whether this attempt is its first.
    pub fn note_submitted(&mut self, limit: Duration) -> bool {
        self.promised += limit;
        !std::mem::replace(&mut self.is_started, true)
    }

    /// Returns whether it was waiting for this.
    pub fn note_outcome(&mut self, limit: Duration, taken: Duration) -> bool {
        self.pending = self.pending.saturating_sub(1);
        self.promised = self.promised.saturating_sub(limit);
        self.spent += taken;
        std::mem::take(&mut self.is_parked)
    }

    /// With no allowance left, it waits for what its pending attempts give back, or else has timed out.
    pub fn park(&mut self) {
        self.is_parked = self.is_waiting();
        self.end = (!self.is_parked).then_some(Ending::Timeout);
    }

    pub fn is_waiting(&self) -> bool {
        self.pending > 0
    }

    /// Whether it has nothing left to try or to wait for.
    pub fn is_done(&self) -> bool {
        self.end.is_some() && !self.is_waiting()
    }
}
