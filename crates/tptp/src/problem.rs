//! Problems: goals, and the units that their proofs may use.

use std::ops::Range;
use std::path::Path;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use crate::corpus::{Corpus, units_of};
use crate::error::Error;
use crate::formula::FormulaId;
use crate::sources::Expansion;
use crate::unit::{Role, UnitId};

/// A problem of a corpus. Numbers are dense, in order of loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProblemId(pub u32);

impl ProblemId {
    /// The problem's number, for indexing.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) struct Problem {
    name: String,
    goals: Vec<UnitId>,
    /// A library's problems all share one expansion, and each sees the first `length` units of it.
    expansion: Expansion,
    pub length: usize,
    pub in_library: bool,
}

impl Corpus {
    /// Reads a problem file. The problem is named by `path`.
    pub fn load_problem(&mut self, path: &Path) -> Result<ProblemId, Error> {
        let expansion = self.expand(path, None)?;
        self.add_problem(path.to_string_lossy().into_owned(), expansion)
    }

    /// Reads a problem from `text`, as if it followed the whole library, if there is one. `origin` stands for its
    /// file. The problem is named by its first goal.
    pub fn load_query(&mut self, origin: &Path, text: &[u8]) -> Result<ProblemId, Error> {
        let own = self.expand(origin, Some(text))?;
        let expansion: Expansion = self.library.iter().chain(own.iter()).cloned().collect();
        self.check_arities(&expansion)?;
        let goals = self.goals_among(&own)?;
        let name = goals
            .first()
            .map_or_else(|| origin.to_string_lossy(), |&goal| self.name(goal).into())
            .into_owned();
        let length = expansion.iter().map(ExactSizeIterator::len).sum();
        Ok(self.push(Problem { name, goals, expansion, length, in_library: false }))
    }

    /// Reads an ordered library. Each theorem, lemma, corollary and conjecture becomes a problem with the units
    /// before it. So does any other premise for whose name `is_extra_goal` holds.
    pub fn load_library(
        &mut self,
        path: &Path,
        is_extra_goal: impl Fn(&str) -> bool,
    ) -> Result<Vec<ProblemId>, Error> {
        let library = self.expand(path, None)?;
        self.check_arities(&library)?;
        if let Some(&negated) =
            self.goals_among(&library)?.iter().find(|&&goal| self.is_negated(goal))
        {
            let message = "a library cannot hold a `negated_conjecture`, which would be assumed for all later goals";
            return Err(self.error_at(negated, message.into()));
        }
        let mut problems = Vec::new();
        let mut seen = FixedBitSet::with_capacity(self.units().len());
        for (length, unit) in units_of(&library).enumerate() {
            let role = self.unit(unit).role;
            if !seen.put(unit.0 as usize)
                && (role.is_claim() || role.is_premise() && is_extra_goal(self.name(unit)))
            {
                let (name, expansion) = (self.name(unit).to_owned(), library.clone());
                problems.push(self.push(Problem {
                    name,
                    goals: vec![unit],
                    expansion,
                    length,
                    in_library: true,
                }));
            }
        }
        self.library = library;
        Ok(problems)
    }

    fn add_problem(&mut self, name: String, expansion: Expansion) -> Result<ProblemId, Error> {
        self.check_arities(&expansion)?;
        let goals = self.goals_among(&expansion)?;
        let length = expansion.iter().map(ExactSizeIterator::len).sum();
        Ok(self.push(Problem { name, goals, expansion, length, in_library: false }))
    }

    fn goals_among(&self, expansion: &Expansion) -> Result<Vec<UnitId>, Error> {
        let mut goals = Vec::new();
        for unit in units_of(expansion) {
            match self.unit(unit).role {
                Role::Conjecture | Role::Question | Role::NegatedConjecture => goals.push(unit),
                Role::Unknown => {
                    let message = format!(
                        "`{}` has the role `unknown`: say if it is an axiom",
                        self.name(unit)
                    );
                    return Err(self.error_at(unit, message));
                }
                _ => {}
            }
        }
        Ok(goals)
    }

    fn push(&mut self, problem: Problem) -> ProblemId {
        self.problems.push(problem);
        ProblemId(self.problems.len() as u32 - 1)
    }

    /// Every problem.
    pub fn problems(&self) -> impl ExactSizeIterator<Item = ProblemId> + use<> {
        (0..self.problems.len() as u32).map(ProblemId)
    }

    /// The path of a problem file, or the name of a library's goal.
    pub fn problem_name(&self, problem: ProblemId) -> &str {
        &self.problems[problem.index()].name
    }

    /// Whether the problem is a goal of the library.
    pub fn is_in_library(&self, problem: ProblemId) -> bool {
        self.problems[problem.index()].in_library
    }

    /// The problem's conjectures, which must all be proved, and its negated conjectures, which are assumed.
    /// A problem without either asks whether its premises are satisfiable.
    pub fn goals(&self, problem: ProblemId) -> &[UnitId] {
        &self.problems[problem.index()].goals
    }

    /// Whether a goal is given already negated.
    pub fn is_negated(&self, goal: UnitId) -> bool {
        self.unit(goal).role == Role::NegatedConjecture
    }

    /// How many units the problem holds, of any role.
    pub fn problem_size(&self, problem: ProblemId) -> usize {
        self.problems[problem.index()].length
    }

    /// The problem's units of any role, in order. For a library's goal, those before it.
    pub fn problem_units(&self, problem: ProblemId) -> impl Iterator<Item = UnitId> + Clone {
        let problem = &self.problems[problem.index()];
        units_of(&problem.expansion).take(problem.length)
    }

    /// Whether `unit` is among [`Corpus::problem_units`].
    pub(crate) fn contains(&self, problem: ProblemId, unit: UnitId) -> bool {
        self.ranges(problem).any(|range| range.contains(&unit.0))
    }

    fn ranges(&self, problem: ProblemId) -> impl Iterator<Item = Range<u32>> + Clone {
        let problem = &self.problems[problem.index()];
        problem.expansion.iter().scan(problem.length, |left, range| {
            let length = range.len().min(*left);
            *left -= length;
            (length > 0).then_some(range.start..range.start + length as u32)
        })
    }

    /// The units that a proof of the problem may use, in order.
    pub fn premises(&self, problem: ProblemId) -> impl Iterator<Item = UnitId> + Clone {
        self.problem_units(problem).filter(|&unit| {
            self.unit(unit).role.is_premise() || self.admitted.contains(unit.0 as usize)
        })
    }

    /// The formulas of [`Corpus::premises`], as a set of formula numbers.
    pub fn allowed(&self, problem: ProblemId) -> FixedBitSet {
        let mut allowed = FixedBitSet::with_capacity(self.formula_count());
        self.premises(problem).for_each(|unit| allowed.insert(self.unit(unit).formula.index()));
        allowed
    }

    /// Notes that a problem is proved. If it is a library's `conjecture`, later goals may now use it, and the
    /// result is `true`.
    pub fn admit(&mut self, proved: ProblemId) -> bool {
        let &[goal] = self.goals(proved) else { return false };
        let admitted = self.is_in_library(proved) && self.unit(goal).role.is_conjecture();
        if admitted {
            self.admitted.grow_and_insert(goal.0 as usize);
        }
        admitted
    }

    /// The problem's type declarations that `formulas` need, directly or not: each once, in their original order.
    pub fn declarations(
        &self,
        problem: ProblemId,
        formulas: impl IntoIterator<Item = FormulaId>,
    ) -> Vec<UnitId> {
        let typed = formulas.into_iter().filter(|&formula| self.language(formula).is_typed());
        let mut needed: FxHashSet<_> =
            typed.flat_map(|formula| self.term(formula).symbols()).collect();
        if needed.is_empty() {
            return Vec::new();
        }
        let mut declarations: Vec<_> = self
            .problem_units(problem)
            .filter(|&unit| self.unit(unit).role == Role::Type)
            .collect();
        let symbols = |unit: UnitId| self.term(self.unit(unit).formula).symbols();
        // A declaration precedes its uses, so one pass from the end finds the types that declarations need.
        for &declaration in declarations.iter().rev() {
            if symbols(declaration).next().is_some_and(|declared| needed.contains(&declared)) {
                needed.extend(symbols(declaration));
            }
        }
        let mut seen = FxHashSet::default();
        declarations.retain(|&unit| {
            symbols(unit).next().is_some_and(|declared| needed.contains(&declared))
                && seen.insert(self.unit(unit).formula)
        });
        declarations
    }
}
