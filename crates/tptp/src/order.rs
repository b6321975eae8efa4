//! The order of the library behind a corpus.
//!
//! A library file states it. Among problem files it is inferred from what they contain: smaller problems come
//! first, and a problem comes after those whose goals it takes as premises.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::corpus::{Corpus, units_of};
use crate::formula::FormulaId;
use crate::problem::ProblemId;
use crate::term::with_stack;
use crate::unit::UnitId;

impl Corpus {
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
    corpus: &'a Corpus,
    /// The smallest problem that has the formula as a goal, and not also as a premise.
    introducers: FxHashMap<FormulaId, ProblemId>,
    placed: FixedBitSet,
    visited: FixedBitSet,
    formulas: Vec<FormulaId>,
    problems: Vec<ProblemId>,
}

impl<'a> Walk<'a> {
    fn over(corpus: &'a Corpus) -> Self {
        let (problems, mut files): (Vec<_>, Vec<_>) =
            corpus.problems().partition(|&it| corpus.is_in_library(it));
        files.sort_by_key(|&problem| corpus.problem_size(problem));
        let mut introducers = FxHashMap::default();
        for &problem in &files {
            if let &[goal] = corpus.goals(problem) {
                let goal = corpus.unit(goal).formula;
                if !corpus.premises(problem).any(|premise| corpus.unit(premise).formula == goal) {
                    introducers.entry(goal).or_insert(problem);
                }
            }
        }
        let placed = FixedBitSet::with_capacity(corpus.formula_count());
        let visited = FixedBitSet::with_capacity(corpus.problems().len());
        let mut walk =
            Self { corpus, introducers, placed, visited, formulas: Vec::new(), problems };
        units_of(&corpus.library).for_each(|unit| walk.place(unit));
        files.into_iter().for_each(|problem| walk.visit(problem));
        corpus.units().for_each(|unit| walk.place(unit));
        // A file that failed to parse leaves formulas without units.
        walk.formulas.extend(walk.placed.zeroes().map(|index| FormulaId(index as u32)));
        walk
    }

    fn visit(&mut self, problem: ProblemId) {
        if self.visited.put(problem.index()) {
            return;
        }
        let corpus = self.corpus;
        for premise in corpus.premises(problem) {
            let formula = corpus.unit(premise).formula;
            if !self.placed.contains(formula.index()) {
                if let Some(&earlier) = self.introducers.get(&formula) {
                    with_stack(|| self.visit(earlier));
                }
                self.place(premise);
            }
        }
        corpus.goals(problem).iter().for_each(|&goal| self.place(goal));
        self.problems.push(problem);
    }

    fn place(&mut self, unit: UnitId) {
        let formula = self.corpus.unit(unit).formula;
        if !self.placed.put(formula.index()) {
            self.formulas.push(formula);
        }
    }
}
