//! Rewriting with the active unit clauses, innermost first, with results kept in the shared terms.
//!
//! A unit equation rewrites terms. Any other unit rewrites atoms to true or false, which deletes the clauses that it
//! subsumes and cuts the literals that it contradicts. Each term notes either the step that rewrites it, or the date
//! at which no rule did.

use std::cmp::Ordering;

use crate::clause::Literal;
use crate::index::{Activation, DiscriminationTree, Walk};
use crate::matching::substitute;
use crate::order::Order;
use crate::terms::{Term, Terms, descend};

/// A note with this bit is the number of a step. Any other is a date.
const STEP: u32 = 1 << 31;
const END_OF_LOG: u32 = u32::MAX;

/// Normal forms can take any time to reach, so one clause gets only this much work.
const MOST_WORK: u64 = 20_000_000;

#[derive(Clone, Copy)]
pub(crate) struct Rule {
    pub left: Term,
    pub right: Term,
    /// Whether every instance of the rule is decreasing.
    pub oriented: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub from: Term,
    pub to: Term,
    pub by: Activation,
    /// The left side of the rule.
    pattern: Term,
}

pub(crate) struct Rewriter {
    order: Order,
    rules: DiscriminationTree<Rule>,
    walk: Walk<Rule>,
    /// The number of rules so far, and that number when each symbol last got one.
    date: u32,
    dates: Vec<u32>,
    steps: Vec<Step>,
    /// The steps taken on each rewritten clause, in order.
    log: Vec<u32>,
    deadline: u64,
    largest: u32,
    depth: u32,
}

/// The rules that a unit clause gives.
pub(crate) fn rules_of(terms: &Terms, order: Order, unit: Literal) -> Vec<Rule> {
    let value = if unit.is_positive() { Term::TRUE } else { Term::FALSE };
    let whole = Rule { left: unit.atom(), right: value, oriented: true };
    let Some([s, t]) = terms.sides(unit.atom()).filter(|_| unit.is_positive()) else {
        return vec![whole];
    };
    match order.compare(terms, s, t) {
        Some(Ordering::Greater) => vec![Rule { left: s, right: t, oriented: true }],
        Some(_) => vec![Rule { left: t, right: s, oriented: true }],
        None => {
            let binds_all = |&[left, right]: &[Term; 2]| {
                let mut all = !left.is_variable();
                terms.each_variable(right, &mut |it| all = all && terms.contains(left, it));
                all
            };
            let directions = [[s, t], [t, s]].into_iter().filter(binds_all);
            let rules = directions.map(|[left, right]| Rule { left, right, oriented: false });
            rules.chain([whole]).collect()
        }
    }
}

/// Whether `step` may rewrite one whole side of a unit equation whose other side is `other`. Completeness needs the
/// rule to be smaller than that equation. It is if the side is a proper instance, or if the result is below `other`.
pub(crate) fn may_rewrite_side(
    terms: &Terms,
    order: Order,
    [pattern, from, to]: [Term; 3],
    other: Term,
) -> bool {
    terms.size(from) > terms.size(pattern)
        || terms.is_ground(from) && !terms.is_ground(pattern)
        || order.at_least(terms, other, to)
}

/// The substitution that numbers the variables of `term` in the order of first occurrence.
fn renumbering(terms: &Terms, term: Term) -> Vec<Term> {
    let (mut numbers, mut count) = (Vec::new(), 0);
    terms.each_variable(term, &mut |variable| {
        numbers.resize(numbers.len().max(variable.number() + 1), Term::NONE);
        if numbers[variable.number()] == Term::NONE {
            numbers[variable.number()] = Term::variable(count);
            count += 1;
        }
    });
    numbers
}

impl Rewriter {
    pub fn new(order: Order) -> Self {
        let (walk, dates, steps, log) = Default::default();
        let rules = DiscriminationTree::new();
        Self { order, rules, walk, date: 0, dates, steps, log, deadline: 0, largest: 0, depth: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.rules.bytes() + size_of_val(&self.steps[..]) + size_of_val(&self.log[..])
    }

    pub fn add(&mut self, terms: &mut Terms, rule: Rule, by: Activation) {
        let right = substitute(terms, rule.right, &renumbering(terms, rule.left));
        self.rules.insert(terms, rule.left, by, Rule { right, ..rule });
        self.date += 1;
        self.dates.resize(terms.operators.len(), 0);
        self.dates[terms.symbol(rule.left) as usize] = self.date;
    }

    /// The steps that were taken on the clause whose log starts at `start`.
    pub fn logged(&self, start: u32) -> impl Iterator<Item = Step> {
        let numbers = self.log[start as usize..].iter().take_while(|&&it| it != END_OF_LOG);
        numbers.map(|&number| self.steps[number as usize])
    }

    pub fn log_length(&self) -> u32 {
        self.log.len() as u32
    }

    /// Ends the log of the last clause, so that it stays.
    pub fn keep_log(&mut self) {
        self.log.push(END_OF_LOG);
    }

    pub fn drop_log(&mut self, start: u32) {
        self.log.truncate(start as usize);
    }

    /// Rewrites the literals until they are normal or one is true. The result is `false` if that takes too long, or
    /// leads to a term of more than `largest` symbols.
    pub fn normalize(
        &mut self,
        terms: &mut Terms,
        lasts: &[bool],
        literals: &mut [Literal],
        largest: u32,
    ) -> bool {
        (self.deadline, self.largest) = (terms.work() + MOST_WORK, largest);
        let is_unit = literals.len() == 1;
        for literal in literals {
            let mut atom = literal.atom();
            if is_unit
                && literal.is_positive()
                && let Some([left, right]) = terms.sides(atom)
            {
                let right = self.normal_side(terms, lasts, right, left);
                let left = self.normal_side(terms, lasts, left, right);
                atom = terms.apply(terms.symbol(atom), &[left, right]);
                atom = self.step(terms, lasts, atom).map_or(atom, |step| self.take(step));
            } else {
                atom = self.normal(terms, lasts, atom);
            }
            *literal = literal.with_atom(atom);
            if literal.value(terms) == Some(true) {
                break;
            }
        }
        terms.work() <= self.deadline
    }

    #[inline]
    fn normal(&mut self, terms: &mut Terms, lasts: &[bool], term: Term) -> Term {
        if term.is_variable() || terms.note(term) == self.date {
            return term;
        }
        self.normal_side(terms, lasts, term, Term::NONE)
    }

    /// `other` is the other side if `term` is a side of a unit equation.
    fn normal_side(
        &mut self,
        terms: &mut Terms,
        lasts: &[bool],
        mut term: Term,
        other: Term,
    ) -> Term {
        while !term.is_variable() && terms.note(term) != self.date {
            if terms.work() > self.deadline {
                break;
            }
            // Steps can nest without end on small terms, so the depth so far decides, not the size.
            self.depth += 1;
            term = descend(self.depth, || {
                terms.map_arguments(term, |terms, argument| self.normal(terms, lasts, argument))
            });
            self.depth -= 1;
            if terms.size(term) > self.largest {
                self.deadline = 0;
                break;
            }
            let Some(number) = self.step(terms, lasts, term) else {
                if terms.work() <= self.deadline {
                    terms.set_note(term, self.date);
                }
                break;
            };
            let Step { pattern, to, .. } = self.steps[number as usize];
            if other != Term::NONE
                && !may_rewrite_side(terms, self.order, [pattern, term, to], other)
            {
                break;
            }
            term = self.take(number);
        }
        term
    }

    fn take(&mut self, step: u32) -> Term {
        self.log.push(step);
        self.steps[step as usize].to
    }

    /// The number of a step that rewrites `term` at the top.
    #[inline]
    fn step(&mut self, terms: &mut Terms, lasts: &[bool], term: Term) -> Option<u32> {
        terms.spend(12);
        let note = terms.note(term);
        if note >= STEP {
            if lasts[self.steps[(note - STEP) as usize].by.index()] {
                return Some(note - STEP);
            }
        } else if self.dates.get(terms.symbol(term) as usize).is_none_or(|&date| date <= note) {
            return None;
        }
        self.find_step(terms, lasts, term)
    }

    fn find_step(&mut self, terms: &mut Terms, lasts: &[bool], from: Term) -> Option<u32> {
        self.rules.start(&mut self.walk, terms, from);
        while self.rules.advance(&mut self.walk, terms, lasts) {
            for &(by, rule) in &self.walk.entries {
                let to = substitute(terms, rule.right, &self.walk.bindings);
                if rule.oriented
                    || terms.size(to) <= self.largest && self.order.greater(terms, from, to)
                {
                    let number = self.steps.len() as u32;
                    self.steps.push(Step { from, to, by, pattern: rule.left });
                    terms.set_note(from, STEP | number);
                    return Some(number);
                }
            }
        }
        None
    }
}
