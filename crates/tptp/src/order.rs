//! The order of the library behind a corpus.
//!
//! A library file states it. Among problem files it is inferred from what they contain: smaller problems come
//! first, and a problem comes after those whose goals it takes as premises.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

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
    /// The smallest problem that introduces the formula.
    introducers: FxHashMap<FormulaId, ProblemId>,
    placed: FixedBitSet,
    visited: FixedBitSet,
    /// The ranges whose premises are all placed. Thousands of problems share those of their includes.
    finished: FxHashSet<Range<u32>>,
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
            if let Some(goal) = corpus.introduced(problem) {
                introducers.entry(goal).or_insert(problem);
            }
        }
        let placed = FixedBitSet::with_capacity(corpus.formula_count());
        let visited = FixedBitSet::with_capacity(corpus.problems().len());
        let mut walk = Self {
            corpus,
            introducers,
            placed,
            visited,
            finished: FxHashSet::default(),
            formulas: Vec::new(),
            problems,
        };
        let libraries = corpus.libraries.iter();
        libraries
            .flat_map(|library| units_of(&library.expansion))
            .for_each(|unit| walk.place(unit));
        files.into_iter().for_each(|problem| walk.visit(problem));
        if !walk.placed.is_full() {
            corpus.units().for_each(|unit| walk.place(unit));
        }
        // A file that failed to parse leaves formulas without units.
        walk.formulas.extend(walk.placed.zeroes().map(|index| FormulaId(index as u32)));
        walk
    }

    fn visit(&mut self, problem: ProblemId) {
        if self.visited.put(problem.index()) {
            return;
        }
        let corpus = self.corpus;
        for range in corpus.ranges(problem) {
            if self.finished.contains(&range) {
                continue;
            }
            for premise in range.clone().map(UnitId).filter(|&unit| corpus.is_usable(unit)) {
                let formula = corpus.unit(premise).formula;
                if !self.placed.contains(formula.index()) {
                    if let Some(&earlier) = self.introducers.get(&formula) {
                        with_stack(|| self.visit(earlier));
                    }
                    self.place(premise);
                }
            }
            self.finished.insert(range);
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
