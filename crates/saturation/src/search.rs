//! The given-clause loop, in the DISCOUNT form: passive clauses take no part in simplification.

mod active;
mod backward;
mod derivation;
mod forward;
mod generate;
mod selection;
mod split;

use std::convert::Infallible;

use self::active::Active;
use crate::assumptions::{AssumptionSets, Assumptions};
use crate::budget::{Budget, Limits, Stop};
use crate::clause::{Ancestry, ClauseId, Clauses, Inference, Literal, State, tidy};
use crate::features::{Summary, log2};
use crate::input::{Cache, Problem};
use crate::matching::Matcher;
use crate::model::Model;
use crate::order::Order;
use crate::passive::Passive;
use crate::prover::{Input, Statistics};
use crate::rewrite::Rewriter;
use crate::splitter::Splitter;
use crate::strategy::Strategy;
use crate::table::Table;
use crate::terms::Terms;
use crate::unify::Unifier;

/// A literal is dropped with its clause if it is this much larger than twice the largest of the input.
const SIZE_MARGIN: u32 = 2000;

pub(crate) struct Search<'a> {
    pub cache: &'a mut Cache,
    pub strategy: &'a Strategy,
    pub problem: Problem,
    pub terms: Terms,
    pub clauses: Clauses,
    pub sets: AssumptionSets,
    pub rewriter: Rewriter,
    pub splitter: Splitter,
    pub active: Active,
    passive: Passive<'a>,
    order: Order,
    budget: Budget<'a>,
    unifier: Unifier,
    /// Simplifies a conclusion while the other unifier is still needed for the next one.
    eliminator: Unifier,
    matcher: Matcher,
    /// The generated clauses, to recognise repeats.
    generated: Table,
    /// The clauses that were chosen from the passive set.
    given: Vec<ClauseId>,
    /// The clause being built, and the one being simplified.
    conclusion: Vec<Literal>,
    simplified: Vec<Literal>,
    largest: u32,
    /// How many terms there were before the conclusion being built.
    known_terms: usize,
    dropped_clauses: bool,
    /// How many premises should have entered by now.
    due: f64,
    statistics: Statistics,
}

impl<'a> Search<'a> {
    pub fn new(
        cache: &'a mut Cache,
        strategy: &'a Strategy,
        model: &'a Model,
        limits: Limits<'a>,
    ) -> Self {
        let order = Order { terms: strategy.ordering, equations: strategy.equations };
        Self {
            cache,
            strategy,
            budget: Budget::new(limits),
            problem: Problem::default(),
            terms: Terms::new(),
            clauses: Clauses::default(),
            sets: AssumptionSets::new(),
            rewriter: Rewriter::new(order),
            splitter: Splitter::default(),
            active: Active::new(),
            passive: Passive::new(&strategy.queues, model),
            order,
            unifier: Unifier::new(),
            eliminator: Unifier::new(),
            matcher: Matcher::default(),
            generated: Table::with_slots(1 << 10),
            given: Vec::new(),
            conclusion: Vec::new(),
            simplified: Vec::new(),
            largest: SIZE_MARGIN,
            known_terms: 0,
            dropped_clauses: false,
            due: 0.0,
            statistics: Statistics::default(),
        }
    }

    pub fn run(&mut self, inputs: &[Input<'_>]) -> Result<Infallible, Stop> {
        self.read(inputs)?;
        loop {
            self.admit_premises()?;
            self.update_assumptions()?;
            self.check_limits()?;
            let Some(given) = self.next_given()? else { continue };
            let Some(given) = self.simplify_given(given)? else { continue };
            if self.split(given) {
                continue;
            }
            let eligible = self.select_literals(given);
            let activation = self.activate(given, &eligible);
            self.simplify_others(activation)?;
            self.generate(activation, &eligible)?;
        }
    }

    fn read(&mut self, inputs: &[Input<'_>]) -> Result<(), Stop> {
        self.problem.read(inputs, self.cache, &mut self.terms, self.strategy, &mut self.budget)?;
        let ([size, equations, goal], premises) =
            (self.problem.character(), &self.problem.premises);
        self.passive.context = [size, equations, goal, premises.len().min(256) as f32];
        let goals = premises.iter().take_while(|it| it.is_goal).count();
        self.due = goals as f64 + f64::from(self.strategy.first);
        Ok(())
    }

    fn admit_premises(&mut self) -> Result<(), Stop> {
        while self.statistics.premises < (self.due as u64).min(self.problem.premises.len() as u64) {
            let (premise, cached) = (self.statistics.premises as u32, self.cache.bytes);
            self.statistics.premises += 1;
            let rank = self.problem.premises[premise as usize].rank;
            let ancestry = Ancestry::leaf(rank == 0, log2(1.0 + rank as f32));
            let first = self.clauses.next_id();
            self.terms.in_goal = rank == 0;
            let take = |terms: &mut Terms, part, literals: &mut Vec<Literal>| {
                if tidy(terms, literals) {
                    let size = literals.iter().map(|it| terms.size(it.atom())).max().unwrap_or(0);
                    self.largest = self.largest.max(2 * size + SIZE_MARGIN);
                    let inference = Inference::Input { premise, part };
                    self.clauses.add(literals, Assumptions::NONE, inference, ancestry);
                }
            };
            self.problem.load(premise, self.cache, &mut self.terms, self.strategy, take)?;
            self.terms.in_goal = false;
            (first.0..self.clauses.next_id().0)
                .for_each(|clause| self.make_passive(ClauseId(clause)));
            self.budget.notice_reading(self.cache.bytes - cached)?;
            self.check_limits()?;
        }
        Ok(())
    }

    /// The next clause whose assumptions hold, or `None` if the loop has to go round again first.
    fn next_given(&mut self) -> Result<Option<ClauseId>, Stop> {
        let Some(given) = self.passive.pop(&self.terms, &self.clauses) else {
            if self.statistics.premises == self.problem.premises.len() as u64 {
                return Err(Stop::Saturated);
            }
            self.due = 1.0 + 1.1 * self.due;
            return Ok(None);
        };
        self.clauses[given].state = State::Aside;
        if self.set_aside(given) {
            return Ok(None);
        }
        if self.statistics.given == 0 {
            self.statistics.preparation = self.terms.work();
        }
        self.statistics.given += 1;
        self.given.push(given);
        Ok(Some(given))
    }

    fn make_passive(&mut self, id: ClauseId) {
        self.clauses[id].state = State::Passive;
        match self.is_urgent(id) {
            true => self.passive.push_urgent(id),
            false => self.passive.push(&self.terms, id, &self.summary(id)),
        }
    }

    /// Whether the clause goes before those that the queues choose.
    fn is_urgent(&self, id: ClauseId) -> bool {
        match self.clauses[id].inference {
            Inference::Component => true,
            Inference::Input { .. } => self.strategy.inputs_first,
            _ => false,
        }
    }

    #[inline]
    fn summary(&self, id: ClauseId) -> Summary {
        let (clause, literals) = (&self.clauses[id], self.clauses.literals(id));
        self.terms.spend(20 + 8 * literals.len() as u64);
        Summary::of(
            &self.terms,
            literals,
            self.sets.members(clause.assumptions).len(),
            clause.ancestry,
        )
    }

    #[inline]
    fn check_limits(&mut self) -> Result<(), Stop> {
        match self.budget.is_due(self.terms.work()) {
            true => self.budget.check(self.terms.work(), self.bytes()),
            false => Ok(()),
        }
    }

    fn bytes(&self) -> usize {
        self.terms.bytes()
            + self.clauses.bytes()
            + self.sets.bytes()
            + self.rewriter.bytes()
            + self.splitter.bytes()
            + self.active.bytes()
            + self.passive.bytes()
            + self.generated.bytes()
    }

    /// Whether running out of clauses shows that there is a model.
    pub fn is_complete(&self) -> bool {
        self.strategy.is_complete()
            && !(self.problem.interpreted || self.dropped_clauses || self.unifier.gave_up)
    }

    pub fn statistics(&self) -> Statistics {
        Statistics { work: self.terms.work(), bytes: self.bytes(), ..self.statistics }
    }
}
