//! What a problem says that provers are not told.
//!
//! A proof from part of a problem is a proof of the whole. A model of part of a problem shows nothing, so a problem
//! with an omission is never disproved.

use std::fmt;

use crate::problem::{Problem, ProblemId};
use crate::sources::Expansion;
use crate::term::{Head, Operator};
use crate::theory::{Theory, units_of};
use crate::unit::{Role, UnitId};

/// A unit that is left out of its problem, in whole or in part. Displayed, it gives the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Omission {
    /// The unit.
    pub unit: UnitId,
    description: String,
}

impl Omission {
    pub(crate) fn new(unit: UnitId, description: String) -> Self {
        Self { unit, description }
    }

    pub(crate) fn warn(&self) {
        tracing::warn!("{self}. Proofs still hold, but no disproof will be reported");
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.description)
    }
}

impl Theory {
    /// The first thing in the problem that its goals, premises and declarations do not express. If there is one,
    /// the problem must not be reported as `Satisfiable` or `CounterSatisfiable`.
    pub fn omission(&self, problem: ProblemId) -> Option<Omission> {
        let goals = self.goals(problem).iter().copied();
        let written =
            self.problem_units(problem).chain(goals).find_map(|unit| self.omission_of(unit));
        let Problem { skipped, shared, .. } = &self.problems[problem.index()];
        let of_library = shared.and_then(|it| self.libraries[it.library].skipped.as_ref());
        written.or_else(|| skipped.as_deref().or(of_library).cloned())
    }

    fn omission_of(&self, id: UnitId) -> Option<Omission> {
        let unit = self.unit(id);
        let cause = if unit.role == Role::Interpretation {
            "is left out, since it describes an interpretation".into()
        } else if let Some(subrole) = self.subrole(id) {
            format!("has the sub-role `{subrole}`, which is ignored")
        } else if unit.role == Role::Type
            && self.term(unit.formula).head() == Head::Operator(Operator::Subtype)
        {
            "declares a subtype, which is ignored".into()
        } else {
            return None;
        };
        let description = self.error_at(id, format!("`{}` {cause}", self.name(id))).to_string();
        Some(Omission { unit: id, description })
    }

    /// Warns of the first omission among those of these units that are numbered from `first_new`. So a file that
    /// many problems include is mentioned once.
    pub(crate) fn warn_of_omission(&self, units: &Expansion, first_new: usize) {
        let new = units.iter().map(|range| range.start.max(first_new as u32)..range.end).collect();
        if let Some(omission) = units_of(&new).find_map(|unit| self.omission_of(unit)) {
            omission.warn();
        }
    }
}
