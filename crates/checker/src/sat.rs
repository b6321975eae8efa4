//! A conflict-driven SAT solver over the kernel's facts, which has the kernel check each clause that it learns.
//!
//! Most calls have a dozen clauses and need no decision, so what counts is that a call allocates next to nothing.
//! Quantified formulas are atoms here. Other connectives are unpacked as they are met.

use premisa_kernel::{Fact, Head, Id, Ids, Kernel};

/// Twice a variable's number, plus one if it is negated.
type Literal = usize;

const NONE: usize = usize::MAX;
/// Restarts come after this many conflicts, times a term of Luby's sequence.
const RESTART_UNIT: u64 = 64;

/// What the solver found.
pub(crate) enum Answer {
    /// The fact whose only literal is the goal.
    Proved(Fact),
    /// The facts hold and the goal does not, under the assignment that [`Solver::is_true`] tells.
    Satisfied,
}

struct Variable {
    formula: Id,
    value: Option<bool>,
    saved: bool,
    level: usize,
    reason: usize,
    activity: f32,
    is_seen: bool,
    is_unpacked: [bool; 2],
}

struct Clause {
    start: usize,
    end: usize,
    /// `None` for the negated goal.
    fact: Option<Fact>,
}

#[derive(Default)]
pub(crate) struct Solver {
    /// By [`Id::index`].
    numbers: Vec<usize>,
    variables: Vec<Variable>,
    literals: Vec<Literal>,
    clauses: Vec<Clause>,
    watches: Vec<Vec<usize>>,
    trail: Vec<Literal>,
    /// Where each decision is on the trail.
    decisions: Vec<usize>,
    propagated: usize,
    packed: Vec<Id>,
}

impl Solver {
    /// Decides whether `facts` entail `goal` propositionally. `None` if the work runs out.
    pub fn solve(&mut self, kernel: &mut Kernel, facts: &[Fact], goal: Id) -> Option<Answer> {
        self.clear();
        let truth = self.literal(Id::TRUE);
        self.assign(truth, NONE);
        let mut conflict = self.add(&[!goal], None);
        for &fact in facts {
            conflict = conflict.or_else(|| self.add_fact(kernel, fact));
        }
        // Formulas that are identical on both sides often clash before anything is unpacked.
        conflict = conflict.or_else(|| self.propagate(&mut 0));
        while let Some(formula) = self.packed.pop().filter(|_| conflict.is_none()) {
            if matches!(kernel.bank.head(formula), Head::And | Head::Iff) {
                for fact in kernel.unpack(formula)? {
                    conflict = conflict.or_else(|| self.add_fact(kernel, fact));
                }
            }
        }
        let (mut conflicts, mut restarts, mut run) = (0, 1u64, 1);
        let mut increment = 1.0;
        loop {
            let mut work = 1;
            let found = conflict.take().or_else(|| self.propagate(&mut work));
            kernel.bank.spend(work)?;
            if let Some(clause) = found {
                if self.decisions.is_empty() {
                    return self.certify(kernel, clause, &[], goal).map(Answer::Proved);
                }
                self.learn(kernel, clause, goal, increment)?;
                (conflicts, increment) = (conflicts + 1, increment * 1.05);
                if increment > 1e20 {
                    self.variables.iter_mut().for_each(|it| it.activity /= increment);
                    increment = 1.0;
                }
            } else if conflicts >= run * RESTART_UNIT {
                // Knuth's reluctant doubling.
                let is_longest = restarts & restarts.wrapping_neg() == run;
                (restarts, run) = if is_longest { (restarts + 1, 1) } else { (restarts, 2 * run) };
                conflicts = 0;
                self.backtrack(0);
            } else {
                kernel.bank.spend(self.variables.len() / 16)?;
                let open = self.variables.iter().enumerate().filter(|it| it.1.value.is_none());
                let best = open.reduce(|a, b| if b.1.activity > a.1.activity { b } else { a });
                let Some((number, variable)) = best else { return Some(Answer::Satisfied) };
                let literal = 2 * number + usize::from(!variable.saved);
                self.decisions.push(self.trail.len());
                self.assign(literal, NONE);
            }
        }
    }

    /// Whether the last assignment makes an atom true.
    pub fn is_true(&self, atom: Id) -> bool {
        let number = self.numbers.get(atom.index()).filter(|&&it| it != NONE);
        number.is_some_and(|&it| self.variables[it].value == Some(true))
    }

    fn clear(&mut self) {
        self.watches.iter_mut().take(2 * self.variables.len()).for_each(Vec::clear);
        self.variables.drain(..).for_each(|it| self.numbers[it.formula.index()] = NONE);
        self.literals.clear();
        self.clauses.clear();
        self.trail.clear();
        self.decisions.clear();
        self.packed.clear();
        self.propagated = 0;
    }

    fn literal(&mut self, formula: Id) -> Literal {
        if self.numbers.len() <= formula.index() {
            self.numbers.resize(2 * formula.index() + 1, NONE);
        }
        if self.numbers[formula.index()] == NONE {
            self.numbers[formula.index()] = self.variables.len();
            self.variables.push(Variable {
                formula: formula.positive(),
                value: None,
                saved: formula.is_negated(),
                level: 0,
                reason: NONE,
                activity: 0.0,
                is_seen: false,
                is_unpacked: [false; 2],
            });
            self.watches.resize_with(self.watches.len().max(2 * self.variables.len()), Vec::new);
        }
        2 * self.numbers[formula.index()] + usize::from(formula.is_negated())
    }

    fn value(&self, literal: Literal) -> Option<bool> {
        self.variables[literal / 2].value.map(|it| it == literal.is_multiple_of(2))
    }

    fn assign(&mut self, literal: Literal, reason: usize) {
        let variable = &mut self.variables[literal / 2];
        variable.value = Some(literal.is_multiple_of(2));
        (variable.level, variable.reason) = (self.decisions.len(), reason);
        self.trail.push(literal);
    }

    fn add_fact(&mut self, kernel: &Kernel, fact: Fact) -> Option<usize> {
        self.add(kernel.clause(fact), Some(fact))
    }

    /// Adds a clause before any decision, and returns it if it is false.
    fn add(&mut self, formulas: &[Id], fact: Option<Fact>) -> Option<usize> {
        let start = self.literals.len();
        let mut open = start;
        for &formula in formulas {
            let literal = self.literal(formula);
            self.literals.push(literal);
        }
        if self.literals[start..].iter().any(|&it| self.value(it) == Some(true)) {
            self.literals.truncate(start);
            return None;
        }
        for position in start..self.literals.len() {
            let literal = self.literals[position];
            let is_repeat = open == start + 1 && self.literals[start] == literal;
            if self.value(literal).is_none() && !is_repeat {
                self.literals.swap(open, position);
                open += 1;
                let variable = &mut self.variables[literal / 2];
                if !std::mem::replace(&mut variable.is_unpacked[literal % 2], true) {
                    self.packed.push(variable.formula.negated_if(literal % 2 == 1));
                }
            }
        }
        let clause = self.clauses.len();
        self.clauses.push(Clause { start, end: self.literals.len(), fact });
        match open - start {
            0 => return Some(clause),
            1 => self.assign(self.literals[start], clause),
            _ => self.watch(clause),
        }
        None
    }

    fn watch(&mut self, clause: usize) {
        let start = self.clauses[clause].start;
        self.literals[start..start + 2].iter().for_each(|&it| self.watches[it].push(clause));
    }

    /// Returns a false clause, if there is one.
    fn propagate(&mut self, work: &mut usize) -> Option<usize> {
        while let Some(&assigned) = self.trail.get(self.propagated) {
            self.propagated += 1;
            let mut position = 0;
            while let Some(&clause) = self.watches[assigned ^ 1].get(position) {
                *work += 1;
                let Clause { start, end, .. } = self.clauses[clause];
                if self.literals[start] == assigned ^ 1 {
                    self.literals.swap(start, start + 1);
                }
                let other = self.literals[start];
                let is_open = |&at: &usize| {
                    self.literals[at] != other && self.value(self.literals[at]) != Some(false)
                };
                if self.value(other) == Some(true) {
                    position += 1;
                } else if let Some(next) = (start + 2..end).find(is_open) {
                    self.literals.swap(start + 1, next);
                    self.watches[assigned ^ 1].swap_remove(position);
                    self.watches[self.literals[start + 1]].push(clause);
                } else if self.value(other).is_none() {
                    self.assign(other, clause);
                    position += 1;
                } else {
                    return Some(clause);
                }
            }
        }
        None
    }

    fn backtrack(&mut self, level: usize) {
        let Some(&length) = self.decisions.get(level) else { return };
        for literal in self.trail.drain(length..) {
            let variable = &mut self.variables[literal / 2];
            variable.saved = variable.value.take() == Some(true);
        }
        self.decisions.truncate(level);
        self.propagated = length;
    }

    /// Learns the clause of the first unique implication point, and jumps back to where it propagates.
    fn learn(&mut self, kernel: &mut Kernel, conflict: usize, goal: Id, bump: f32) -> Option<()> {
        let (mut learned, mut seen) = (vec![NONE], Vec::new());
        let (mut clause, mut position, mut open) = (conflict, self.trail.len(), 0);
        while learned[0] == NONE {
            let Clause { start, end, .. } = self.clauses[clause];
            for &literal in &self.literals[start..end] {
                let variable = &mut self.variables[literal / 2];
                if variable.level > 0 && !std::mem::replace(&mut variable.is_seen, true) {
                    seen.push(literal / 2);
                    variable.activity += bump;
                    match variable.level == self.decisions.len() {
                        true => open += 1,
                        false => learned.push(literal),
                    }
                }
            }
            position =
                self.trail[..position].iter().rposition(|it| self.variables[it / 2].is_seen)?;
            (clause, open) = (self.variables[self.trail[position] / 2].reason, open - 1);
            if open == 0 {
                learned[0] = self.trail[position] ^ 1;
            }
        }
        seen.into_iter().for_each(|it| self.variables[it].is_seen = false);
        let fact = self.certify(kernel, conflict, &learned, goal)?;
        learned[1..].sort_by_key(|it| std::cmp::Reverse(self.variables[it / 2].level));
        self.backtrack(learned.get(1).map_or(0, |it| self.variables[it / 2].level));
        let (clause, start) = (self.clauses.len(), self.literals.len());
        self.literals.extend(&learned);
        self.clauses.push(Clause { start, end: self.literals.len(), fact: Some(fact) });
        if learned.len() > 1 {
            self.watch(clause);
        }
        self.assign(learned[0], clause);
        Some(())
    }

    /// Has the kernel derive `learned | goal` from the clauses that lead from its negation to the conflict.
    fn certify(
        &mut self,
        kernel: &mut Kernel,
        conflict: usize,
        learned: &[Literal],
        goal: Id,
    ) -> Option<Fact> {
        let (mut facts, mut next) = (Vec::new(), Some(conflict));
        let mut trail = self.trail.iter().rev();
        kernel.bank.spend(self.trail.len() / 4)?;
        while let Some(clause) = next {
            let Clause { start, end, fact } = self.clauses[clause];
            facts.extend(fact);
            self.literals[start..end].iter().for_each(|it| self.variables[it / 2].is_seen = true);
            let needed = trail.find(|&&literal| {
                let variable = &self.variables[literal / 2];
                variable.is_seen && variable.reason != NONE && !learned.contains(&(literal ^ 1))
            });
            next = needed.map(|it| self.variables[it / 2].reason);
        }
        self.trail.iter().for_each(|it| self.variables[it / 2].is_seen = false);
        facts.reverse();
        let formula = |&it: &Literal| self.variables[it / 2].formula.negated_if(it % 2 == 1);
        let clause: Ids = learned.iter().map(formula).chain([goal]).collect();
        kernel.resolve(&clause, &facts)
    }
}
