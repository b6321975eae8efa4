//! The passive set: queues that take turns at choosing the given clause.
//!
//! Every clause is in every queue. One that has left the set stays in the others until it comes up there.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::clause::{ClauseId, Clauses, State};
use crate::features::{Context, Summary};
use crate::model::Model;
use crate::strategy::{Measure, Queue};
use crate::terms::Terms;

pub(crate) struct Passive<'a> {
    /// A heap's entry is a key in the high half, and the clause in the low half.
    queues: Vec<(Queue, BinaryHeap<Reverse<u64>>)>,
    /// These go before all others.
    urgent: VecDeque<ClauseId>,
    current: usize,
    turns_taken: u32,
    model: &'a Model,
    pub context: Context,
}

/// Thirty-one bits that sort as `number` does.
fn key(number: f32) -> u32 {
    let bits = number.to_bits();
    (if number.is_sign_negative() { !bits } else { bits | 1 << 31 }) >> 1
}

impl<'a> Passive<'a> {
    pub fn new(queues: &[Queue], model: &'a Model) -> Self {
        let queues = queues.iter().map(|&queue| (queue, BinaryHeap::new())).collect();
        let (urgent, context) = Default::default();
        Self { queues, urgent, current: 0, turns_taken: 0, model, context }
    }

    pub fn bytes(&self) -> usize {
        8 * self.queues.iter().map(|(_, heap)| heap.len()).sum::<usize>()
    }

    pub fn push_urgent(&mut self, clause: ClauseId) {
        self.urgent.push_back(clause);
    }

    pub fn push(&mut self, terms: &Terms, clause: ClauseId, summary: &Summary) {
        for (queue, heap) in &mut self.queues {
            let (key, work) = match &queue.measure {
                Measure::Age => (0, 10),
                Measure::Weight(weight) => (key(summary.weight(weight)), 50),
                Measure::Model => (key(-self.model.score(&summary.features(&self.context))), 280),
            };
            terms.spend(work);
            let key = key | u32::from(!summary.has(queue.priority)) << 31;
            heap.push(Reverse(u64::from(key) << 32 | u64::from(clause.0)));
        }
    }

    pub fn pop(&mut self, terms: &Terms, clauses: &Clauses) -> Option<ClauseId> {
        if let Some(clause) = self.urgent.pop_front() {
            return Some(clause);
        }
        if self.turns_taken == self.queues[self.current].0.turns {
            (self.current, self.turns_taken) = ((self.current + 1) % self.queues.len(), 0);
        }
        self.turns_taken += 1;
        let heap = &mut self.queues[self.current].1;
        std::iter::from_fn(|| heap.pop())
            .map(|Reverse(entry)| ClauseId(entry as u32))
            .inspect(|_| terms.spend(150))
            .find(|&clause| clauses[clause].state == State::Passive)
    }
}
