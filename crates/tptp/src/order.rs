//! The order of the library behind a theory.
//!
//! A library file states it. Among problem files it is inferred from what they contain: smaller problems come
//! first, and a problem comes after those whose goals it takes as premises.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::formula::FormulaId;
use crate::problem::ProblemId;
use crate::term::with_stack;
use crate::theory::{Theory, units_of};
use crate::unit::UnitId;

impl Theory {
    /// Every formula once, in library order.
    pub fn library_order(&self) -> Vec<FormulaId> {
        Walk::over(self).formulas
    }

    /// Every problem once, in library order.
    pub fn problem_order(&self) -> Vec<ProblemId> {
        Walk::over(self).problems
    }
}

struct Walk<'a> {
    theory: &'a Theory,
    /// For each formula, the smallest problem that has it as its only goal and not as a premise.
    introducers: FxHashMap<FormulaId, ProblemId>,
    placed: FixedBitSet,
    visited: FixedBitSet,
    /// The ranges whose premises are all placed. Thousands of problems share those of their includes.
    finished: FxHashSet<Range<u32>>,
    formulas: Vec<FormulaId>,
    problems: Vec<ProblemId>,
}

impl<'a> Walk<'a> {
    fn over(theory: &'a Theory) -> Self {
        let (problems, mut files): (Vec<_>, Vec<_>) =
            theory.problems().partition(|&it| theory.claim(it).is_some());
        files.sort_by_key(|&problem| theory.problem_size(problem));
        let mut introducers = FxHashMap::default();
        for &problem in &files {
            if let Some(goal) = theory.introduced(problem) {
                introducers.entry(goal).or_insert(problem);
            }
        }
        let placed = FixedBitSet::with_capacity(theory.formula_count());
        let visited = FixedBitSet::with_capacity(theory.problems().len());
        let mut walk = Self {
            theory,
            introducers,
            placed,
            visited,
            finished: FxHashSet::default(),
            formulas: Vec::new(),
            problems,
        };
        let libraries = theory.libraries.iter();
        libraries
            .flat_map(|library| units_of(&library.expansion))
            .for_each(|unit| walk.place(unit));
        files.into_iter().for_each(|problem| walk.visit(problem));
        if !walk.placed.is_full() {
            theory.units().for_each(|unit| walk.place(unit));
        }
        // A file that failed to parse leaves formulas without units.
        walk.formulas.extend(walk.placed.zeroes().map(|index| FormulaId(index as u32)));
        walk
    }

    fn visit(&mut self, problem: ProblemId) {
        if self.visited.put(problem.index()) {
            return;
        }
        let theory = self.theory;
        for range in theory.ranges(problem) {
            if self.finished.contains(&range) {
                continue;
            }
            for premise in range.clone().map(UnitId).filter(|&unit| theory.is_usable(unit)) {
                let formula = theory.unit(premise).formula;
                if !self.placed.contains(formula.index()) {
                    if let Some(&earlier) = self.introducers.get(&formula) {
                        with_stack(|| self.visit(earlier));
                    }
                    self.place(premise);
                }
            }
            self.finished.insert(range);
        }
        theory.goals(problem).iter().for_each(|&goal| self.place(goal));
        self.problems.push(problem);
    }

    fn place(&mut self, unit: UnitId) {
        let formula = self.theory.unit(unit).formula;
        if !self.placed.put(formula.index()) {
            self.formulas.push(formula);
        }
    }
}
