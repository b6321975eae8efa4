//! The proofs learned so far: for each goal, the premise sets that count as examples.

use premisa_tptp::FormulaId;
use serde::{Deserialize, Serialize};

use crate::util::sorted_set;

/// What to learn from when a goal has several proofs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProofChoice {
    /// The first of those with the fewest premises.
    #[default]
    Shortest,
    /// All their premises, as one proof.
    Union,
    /// Each different proof.
    All,
}

/// Premise sets by goal, and goals by premise.
#[derive(Clone, Debug, Default)]
pub struct Proofs {
    by_goal: Vec<Vec<Vec<FormulaId>>>,
    users: Vec<Vec<FormulaId>>,
    goals: Vec<FormulaId>,
    changed_goals: Vec<FormulaId>,
    changed_premises: Vec<FormulaId>,
}

impl Proofs {
    pub(crate) fn grow(&mut self, formula_count: usize) {
        self.by_goal.resize(formula_count, Vec::new());
        self.users.resize(formula_count, Vec::new());
    }

    /// Takes in a proof whose premises are sorted and distinct. Returns whether anything changed.
    pub(crate) fn add(
        &mut self,
        goal: FormulaId,
        mut premises: Vec<FormulaId>,
        choice: ProofChoice,
    ) -> bool {
        let known = &mut self.by_goal[goal.index()];
        match (choice, known.first()) {
            (_, None) => self.goals.push(goal),
            (ProofChoice::Shortest, Some(old)) if old.len() <= premises.len() => return false,
            (ProofChoice::Union, Some(old)) => premises = sorted_set([old, &premises[..]].concat()),
            _ => {}
        }
        if known.contains(&premises) {
            return false;
        }
        if choice != ProofChoice::All {
            for premise in known.pop().unwrap_or_default() {
                self.users[premise.index()].retain(|&user| user != goal);
                self.changed_premises.push(premise);
            }
        }
        premises.iter().for_each(|premise| self.users[premise.index()].push(goal));
        self.changed_premises.extend(&premises);
        self.changed_goals.push(goal);
        known.push(premises);
        true
    }

    /// Removes every proof of a goal, and returns whether it had any. The logs of changes do not show this.
    pub(crate) fn remove(&mut self, goal: FormulaId) -> bool {
        let proofs = std::mem::take(&mut self.by_goal[goal.index()]);
        for &premise in proofs.iter().flatten() {
            self.users[premise.index()].retain(|&user| user != goal);
        }
        self.goals.retain(|&proved| proved != goal);
        !proofs.is_empty()
    }

    /// The goal's premise sets, each in ascending order: at most one, unless the choice is [`ProofChoice::All`].
    pub fn of(&self, goal: FormulaId) -> &[Vec<FormulaId>] {
        &self.by_goal[goal.index()]
    }

    /// The goals that use a premise, once for each of their proofs that does.
    pub fn users(&self, premise: FormulaId) -> &[FormulaId] {
        &self.users[premise.index()]
    }

    /// The proved goals, in the order of their first proofs.
    pub fn goals(&self) -> &[FormulaId] {
        &self.goals
    }

    /// A log that gains a goal whenever its premise sets change. A model remembers how far it has read.
    pub fn changed_goals(&self) -> &[FormulaId] {
        &self.changed_goals
    }

    /// A log that gains a premise whenever its users change.
    pub fn changed_premises(&self) -> &[FormulaId] {
        &self.changed_premises
    }
}
