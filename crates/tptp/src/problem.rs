//! Problems: goals, and the units that their proofs may use.

use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use fixedbitset::FixedBitSet;

use crate::error::Error;
use crate::formula::FormulaId;
use crate::omission::Omission;
use crate::sorts::WellSorted;
use crate::sources::{Expansion, length};
use crate::term::{Binder, Head};
use crate::theory::{Theory, units_of};
use crate::unit::{Role, Unit, UnitId};

/// A problem of a theory. Numbers are dense, in order of loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProblemId(pub u32);

impl ProblemId {
    /// The problem's number, for indexing.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What poses a problem.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    File,
    Library,
    Query,
}

/// The units at the start of a problem that are the first `length` units of a library.
#[derive(Clone, Copy)]
pub(crate) struct Shared {
    pub library: usize,
    pub length: usize,
}

#[derive(Clone)]
pub(crate) struct Problem {
    origin: Origin,
    name: String,
    goals: Vec<UnitId>,
    /// A library's problems all share one expansion, and each sees the first `length` units of it.
    expansion: Expansion,
    pub length: usize,
    pub shared: Option<Shared>,
    /// The first of its own premises that was left out because it is ill typed.
    pub skipped: Option<Box<Omission>>,
    introduced: OnceLock<Option<FormulaId>>,
}

impl Problem {
    /// A problem that holds all of `expansion`.
    pub fn new(origin: Origin, name: String, goals: Vec<UnitId>, expansion: Expansion) -> Self {
        let (length, introduced) = (length(&expansion), OnceLock::new());
        Self { origin, name, goals, expansion, length, shared: None, skipped: None, introduced }
    }
}

impl Theory {
    /// Reads a problem file. The problem is named by `path`.
    pub fn load_problem(&mut self, path: &Path) -> Result<ProblemId, Error> {
        let written = self.read(path, None)?;
        let WellSorted { expansion, skipped } = self.check_problem_sorts(written)?;
        self.check_arities(&expansion)?;
        let goals = self.goals_among(&expansion)?;
        let problem = Problem::new(Origin::File, path.to_string_lossy().into(), goals, expansion);
        Ok(self.push(Problem { skipped: skipped.map(Box::new), ..problem }))
    }

    /// Reads a problem from `text`, as if it followed the whole library, if there is one. `origin` stands for its
    /// file. The problem is named by its first goal.
    pub fn load_query(&mut self, origin: &Path, text: &[u8]) -> Result<ProblemId, Error> {
        let written = self.read(origin, Some(text))?;
        let WellSorted { expansion: own, skipped } = self.check_sorts_after_library(written)?;
        let expansion = self.after_library(&own);
        self.check_arities(&expansion)?;
        let goals = self.goals_among(&own)?;
        let name =
            goals.first().map_or_else(|| origin.to_string_lossy(), |&goal| self.name(goal).into());
        let shared = (self.libraries.iter().enumerate().next_back())
            .map(|(library, it)| Shared { library, length: length(&it.expansion) });
        let problem = Problem::new(Origin::Query, name.into(), goals, expansion);
        Ok(self.push(Problem { shared, skipped: skipped.map(Box::new), ..problem }))
    }

    pub(crate) fn goals_among(&self, expansion: &Expansion) -> Result<Vec<UnitId>, Error> {
        let mut goals = Vec::new();
        for unit in units_of(expansion) {
            match self.unit(unit).role {
                role if role.is_goal() => goals.push(unit),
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

    pub(crate) fn push(&mut self, problem: Problem) -> ProblemId {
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

    /// The unit of the library that the problem is to prove, and on which later goals may rest. Nothing rests on the
    /// goal of a problem file or a query.
    pub fn claim(&self, problem: ProblemId) -> Option<UnitId> {
        let Problem { origin, goals, .. } = &self.problems[problem.index()];
        (*origin == Origin::Library).then(|| goals[0])
    }

    /// The file that poses the problem. A library's goal and a query have none of their own.
    pub fn problem_file(&self, problem: ProblemId) -> Option<&Path> {
        let Problem { origin, name, .. } = &self.problems[problem.index()];
        (*origin == Origin::File).then(|| Path::new(name))
    }

    /// The name of the problem's file without its folder and `.p`, or else the name of the problem.
    pub fn short_name(&self, problem: ProblemId) -> &str {
        let file = self.problem_file(problem).and_then(|path| path.file_name()?.to_str());
        file.map_or(self.problem_name(problem), |file| file.trim_end_matches(".p"))
    }

    /// The name that tells the problem from others with the same goal. A library's goal needs none: it stays the same
    /// theorem when it is renamed.
    pub fn distinguishing_name(&self, problem: ProblemId) -> Option<&str> {
        self.claim(problem).is_none().then(|| self.problem_name(problem))
    }

    /// How many of the first [`Theory::problem_units`] are the library's, and so belong to other problems too.
    pub fn shared_units(&self, problem: ProblemId) -> usize {
        self.problems[problem.index()].shared.map_or(0, |shared| shared.length)
    }

    /// The hypotheses that hold for this problem alone. They may contradict its axioms on purpose, as in a proof by
    /// cases. A library's hypothesis holds for all later goals, and is never among them.
    pub fn own_hypotheses(&self, problem: ProblemId) -> impl Iterator<Item = UnitId> + Clone {
        let own = self.ranges(problem).flatten().skip(self.shared_units(problem)).map(UnitId);
        own.filter(|&unit| self.unit(unit).role == Role::Hypothesis)
    }

    /// The problem's conjectures, which must all be proved, and its negated conjectures, which are assumed.
    /// A problem without either asks whether its premises are satisfiable.
    pub fn goals(&self, problem: ProblemId) -> &[UnitId] {
        &self.problems[problem.index()].goals
    }

    /// The problem's only goal, unless that is also among its premises.
    pub(crate) fn introduced(&self, problem: ProblemId) -> Option<FormulaId> {
        *self.problems[problem.index()].introduced.get_or_init(|| {
            let &[goal] = self.goals(problem) else { return None };
            let goal = self.unit(goal).formula;
            let states_goal = |unit| self.unit(unit).formula == goal && self.is_usable(unit);
            (!self.problem_units(problem).any(states_goal)).then_some(goal)
        })
    }

    /// The formulas of [`Theory::goals`].
    pub fn goal_formulas(&self, problem: ProblemId) -> impl Iterator<Item = FormulaId> + Clone {
        self.goals(problem).iter().map(|&goal| self.unit(goal).formula)
    }

    /// Makes the problem's only conjecture a `question` if it starts with `?`, so that a proof names witnesses.
    pub fn ask_for_answers(&mut self, problem: ProblemId) {
        let &[goal] = self.goals(problem) else { return };
        let Unit { role, formula, .. } = self.unit(goal);
        if role == Role::Conjecture && self.term(formula).head() == Head::Binder(Binder::Exists) {
            self.sources.units[goal.0 as usize].role = Role::Question;
        }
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
        self.ranges(problem).flatten().map(UnitId)
    }

    /// Whether `unit` is among [`Theory::problem_units`].
    pub fn contains(&self, problem: ProblemId, unit: UnitId) -> bool {
        self.ranges(problem).any(|range| range.contains(&unit.0))
    }

    pub(crate) fn ranges(&self, problem: ProblemId) -> impl Iterator<Item = Range<u32>> + Clone {
        let problem = &self.problems[problem.index()];
        problem.expansion.iter().scan(problem.length, |left, range| {
            let length = range.len().min(*left);
            *left -= length;
            (length > 0).then_some(range.start..range.start + length as u32)
        })
    }

    /// The units that a proof of the problem may use, in order.
    pub fn premises(&self, problem: ProblemId) -> impl Iterator<Item = UnitId> + Clone {
        self.problem_units(problem).filter(|&unit| self.is_usable(unit))
    }

    /// Whether proofs may use the unit: it is a premise, or a conjecture that has been admitted, and it has been
    /// neither retracted nor refuted.
    #[inline]
    pub fn is_usable(&self, unit: UnitId) -> bool {
        (self.unit(unit).role.is_premise() || self.admitted.contains(unit.0 as usize))
            && !self.is_retracted(unit)
            && !self.refuted.contains(unit.0 as usize)
    }

    /// The formulas of [`Theory::premises`], as a set of formula numbers.
    pub fn allowed(&self, problem: ProblemId) -> FixedBitSet {
        let shared = self.problems[problem.index()].shared;
        let (mut allowed, covered) =
            shared.map(|it| self.libraries[it.library].snapshot(it.length)).unwrap_or_default();
        allowed.grow(self.formula_count());
        // Skipping passes over whole ranges at once.
        let rest = self.ranges(problem).flatten().skip(covered).map(UnitId);
        rest.filter(|&unit| self.is_usable(unit))
            .for_each(|unit| allowed.insert(self.unit(unit).formula.index()));
        allowed
    }
}
