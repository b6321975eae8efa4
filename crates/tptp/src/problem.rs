//! Problems: goals, and the units that their proofs may use.

use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use fixedbitset::FixedBitSet;

use crate::error::Error;
use crate::formula::FormulaId;
use crate::library::Library;
use crate::sources::{Expansion, without_repeats};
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

pub(crate) struct Problem {
    name: String,
    goals: Vec<UnitId>,
    /// A library's problems all share one expansion, and each sees the first `length` units of it.
    expansion: Expansion,
    pub length: usize,
    pub in_library: bool,
    introduced: OnceLock<Option<FormulaId>>,
    /// The library that `expansion` starts with.
    pub library: Option<usize>,
}

impl Problem {
    fn whole(name: String, goals: Vec<UnitId>, expansion: Expansion) -> Self {
        let (length, introduced) =
            (expansion.iter().map(ExactSizeIterator::len).sum(), OnceLock::new());
        Self { name, goals, expansion, length, in_library: false, introduced, library: None }
    }
}

impl Theory {
    /// Reads a problem file. The problem is named by `path`.
    pub fn load_problem(&mut self, path: &Path) -> Result<ProblemId, Error> {
        let expansion = self.expand(path, None)?;
        self.check_arities(&expansion)?;
        let goals = self.goals_among(&expansion)?;
        Ok(self.push(Problem::whole(path.to_string_lossy().into_owned(), goals, expansion)))
    }

    /// Reads a problem from `text`, as if it followed the whole library, if there is one. `origin` stands for its
    /// file. The problem is named by its first goal.
    pub fn load_query(&mut self, origin: &Path, text: &[u8]) -> Result<ProblemId, Error> {
        let own = self.expand(origin, Some(text))?;
        let library = self.libraries.len().checked_sub(1);
        let before = self.libraries.last().map_or(&[][..], |library| &library.expansion);
        let expansion = without_repeats([before, &own].concat());
        self.check_arities(&expansion)?;
        let goals = self.goals_among(&own)?;
        let name = goals
            .first()
            .map_or_else(|| origin.to_string_lossy(), |&goal| self.name(goal).into())
            .into_owned();
        Ok(self.push(Problem { library, ..Problem::whole(name, goals, expansion) }))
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
        for (length, unit) in units_of(&library).enumerate() {
            let role = self.unit(unit).role;
            if role.is_claim() || role.is_premise() && is_extra_goal(self.name(unit)) {
                let (name, expansion) = (self.name(unit).to_owned(), library.clone());
                problems.push(self.push(Problem {
                    name,
                    goals: vec![unit],
                    expansion,
                    length,
                    in_library: true,
                    introduced: OnceLock::new(),
                    library: Some(self.libraries.len()),
                }));
            }
        }
        self.libraries.push(Library::new(self, library));
        Ok(problems)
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
    pub(crate) fn contains(&self, problem: ProblemId, unit: UnitId) -> bool {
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

    /// Whether proofs may use the unit: it is a premise, or a conjecture that has been admitted.
    #[inline]
    pub fn is_usable(&self, unit: UnitId) -> bool {
        self.unit(unit).role.is_premise() || self.admitted.contains(unit.0 as usize)
    }

    /// The formulas of [`Theory::premises`], as a set of formula numbers.
    pub fn allowed(&self, problem: ProblemId) -> FixedBitSet {
        let Problem { library, length, .. } = self.problems[problem.index()];
        let (mut allowed, covered) =
            library.map(|library| self.libraries[library].snapshot(length)).unwrap_or_default();
        allowed.grow(self.formula_count());
        // Skipping passes over whole ranges at once.
        let rest = self.ranges(problem).flatten().skip(covered).map(UnitId);
        rest.filter(|&unit| self.is_usable(unit))
            .for_each(|unit| allowed.insert(self.unit(unit).formula.index()));
        allowed
    }

    /// Notes that a problem is proved. If it is a library's `conjecture`, later goals may now use it, and the
    /// result is `true`.
    pub fn admit(&mut self, proved: ProblemId) -> bool {
        let &[goal] = self.goals(proved) else { return false };
        let Problem { library, length, in_library, .. } = self.problems[proved.index()];
        let Unit { formula, role, .. } = self.unit(goal);
        let admitted = in_library && role.is_conjecture();
        if let Some(library) = library.filter(|_| admitted) {
            self.admitted.grow_and_insert(goal.0 as usize);
            self.libraries[library].admit(formula, length);
        }
        admitted
    }
}
