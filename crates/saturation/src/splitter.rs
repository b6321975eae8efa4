//! The propositional side of AVATAR: the names of components, and the assumptions that hold at present.
//!
//! A clause without literals forbids its set of assumptions. Those that hold form a partial model: each forbidden
//! set has a member whose negation holds. Most new sets are met by one more assumption, without the SAT solver.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, Var, lbool};
use rustc_hash::FxHashMap;

use crate::assumptions::{Assumption, AssumptionSets};
use crate::clause::{ClauseId, Clauses, Literal};
use crate::index::Activation;
use crate::terms::Terms;

/// The solver hands back control after this many conflicts, so that limits can be checked.
const CONFLICTS_AT_A_TIME: u32 = 300;

#[derive(Default)]
struct Conflicts(u32);

impl Callbacks for Conflicts {
    fn on_start(&mut self) {
        self.0 = 0;
    }

    fn on_new_clause(&mut self, _: &[Lit], _: ClauseKind) {
        self.0 += 1;
    }

    fn stop(&self) -> bool {
        self.0 > CONFLICTS_AT_A_TIME
    }
}

/// What hangs on one assumption.
#[derive(Default)]
pub(crate) struct Assumed {
    pub holds: bool,
    /// The clause that it stands for. The negated name of a component with variables stands for none.
    pub component: Option<ClauseId>,
    /// Clauses that return when it comes to hold.
    pub waiting: Vec<ClauseId>,
    /// Active clauses that leave, and redundant ones that return, when it no longer does.
    pub dependents: Vec<Activation>,
    pub frozen: Vec<ClauseId>,
}

pub(crate) enum Solution {
    /// These assumptions have come to hold, or ceased to.
    Changes(Vec<Assumption>),
    Unfinished,
    None,
}

#[derive(Default)]
pub(crate) struct Splitter {
    solver: Option<Box<Solver<Conflicts>>>,
    pub names: FxHashMap<Box<[Literal]>, Assumption>,
    assumed: Vec<Assumed>,
    forbidden: Vec<ClauseId>,
    /// What has been assumed behind the solver's back. It keeps to these where it can.
    choices: Vec<Lit>,
    /// Whether what holds breaks a forbidden set.
    pub is_stale: bool,
}

fn literal(assumption: Assumption) -> Lit {
    Lit::new(Var::unsafe_from_idx(assumption.name()), assumption.is_positive())
}

fn new_solver() -> Box<Solver<Conflicts>> {
    Box::new(Solver::new(SolverOpts::default(), Conflicts::default()))
}

impl std::ops::Index<Assumption> for Splitter {
    type Output = Assumed;

    fn index(&self, assumption: Assumption) -> &Assumed {
        &self.assumed[assumption.index()]
    }
}

impl std::ops::IndexMut<Assumption> for Splitter {
    fn index_mut(&mut self, assumption: Assumption) -> &mut Assumed {
        &mut self.assumed[assumption.index()]
    }
}

impl Splitter {
    pub fn bytes(&self) -> usize {
        300 * self.assumed.len() + 80 * self.forbidden.len()
    }

    pub fn new_name(&mut self) -> Assumption {
        self.solver.get_or_insert_with(new_solver).new_var_default();
        self.assumed.extend([Assumed::default(), Assumed::default()]);
        Assumption(self.assumed.len() as u32 - 1)
    }

    /// Forbids `set`, the assumptions of `clause`. Returns an assumption that has come to hold for that, if any: the
    /// first of `preferred` that can.
    pub fn forbid(
        &mut self,
        clause: ClauseId,
        set: &[Assumption],
        preferred: &[Assumption],
    ) -> Option<Assumption> {
        self.forbidden.push(clause);
        let mut literals = set.iter().map(|it| literal(it.negated())).collect();
        self.solver.get_or_insert_with(new_solver).add_clause_reuse(&mut literals);
        if set.iter().any(|it| self[it.negated()].holds) {
            return None;
        }
        let choice = preferred.iter().copied().find(|it| !self[it.negated()].holds);
        match choice {
            Some(choice) => {
                self[choice].holds = true;
                self.choices.push(literal(choice));
            }
            None => self.is_stale = true,
        }
        choice
    }

    /// Looks for a new model, close to the old one.
    pub fn solve(&mut self, terms: &Terms, clauses: &Clauses, sets: &AssumptionSets) -> Solution {
        let solver = self.solver.get_or_insert_with(new_solver);
        let before = solver.num_propagations();
        let result = solver.solve_limited(&self.choices);
        terms.spend(
            1000 + 70 * (solver.num_propagations() - before) + 5 * self.assumed.len() as u64,
        );
        if result == lbool::FALSE {
            let in_core = |it: &Lit| solver.unsat_core_contains_var(it.var());
            let Some(last) = self.choices.iter().rposition(in_core) else { return Solution::None };
            self.choices.remove(last);
        }
        if result != lbool::TRUE {
            return Solution::Unfinished;
        }
        self.choices.clear();
        self.is_stale = false;
        let is_true = |it: &Assumption| solver.value_lit(literal(*it)) == lbool::TRUE;
        let mut changes = Vec::new();
        for (assumption, assumed) in (0..).map(Assumption).zip(&mut self.assumed) {
            if assumed.holds && !is_true(&assumption) {
                assumed.holds = false;
                changes.push(assumption);
            }
        }
        terms.spend(12 * self.forbidden.len() as u64);
        for &clause in &self.forbidden {
            let escapes = sets.members(clauses[clause].assumptions).iter().map(|it| it.negated());
            if escapes.clone().any(|it| self.assumed[it.index()].holds) {
                continue;
            }
            let cheapest = |it: &Assumption| self.assumed[it.index()].component.is_some();
            let choice =
                escapes.filter(is_true).min_by_key(cheapest).expect("a model meets each clause");
            self.assumed[choice.index()].holds = true;
            changes.push(choice);
        }
        Solution::Changes(changes)
    }

    /// After [`Solution::None`], some of the clauses that leave no model. All of them, if fewer are hard to find.
    pub fn core(&self, clauses: &Clauses, sets: &AssumptionSets) -> Vec<ClauseId> {
        let mut core = self.forbidden.clone();
        // A second round usually drops a few more.
        for _ in 0..2 {
            let mut solver = new_solver();
            solver.var_of_int(self.assumed.len() as u32 / 2);
            let mut selectors = Vec::new();
            for &clause in &core {
                let selector = Lit::new(solver.new_var_default(), true);
                let set = sets.members(clauses[clause].assumptions).iter();
                solver.add_clause_reuse(
                    &mut set.map(|&it| !literal(it)).chain([!selector]).collect(),
                );
                selectors.push(selector);
            }
            let mut results = (0..10).map(|_| solver.solve_limited(&selectors));
            if results.find(|&it| it != lbool::UNDEF) != Some(lbool::FALSE) {
                break;
            }
            let mut needed = selectors.iter().map(|it| solver.unsat_core_contains_var(it.var()));
            core.retain(|_| needed.next() == Some(true));
        }
        core
    }
}
