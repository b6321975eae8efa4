//! The consistency check: a short search for a contradiction between each of a library's formulas and its nearest
//! premises. One false statement could make everything after it provable.
//!
//! Each new or changed formula is checked. The formulas of a store's first run are too many for that, so each of them
//! waits until a proof uses it, or it is a theorem that resists proof. Once a set is known to be inconsistent, no attempt
//! gets all its members, and the [`Refuter`] finds out whether it shows a theorem false.

mod checks;
mod refuter;

use premisa_learner::Query;
use premisa_proof::{Problem, Verdict};
use premisa_provers::StrategyId;
use premisa_store::Unchecked;
use premisa_tptp::{FixedBitSet, FormulaId, ProblemId};
use rustc_hash::FxHashMap;

use self::checks::{Check, Checks, LIMIT};
use self::refuter::Refuter;
use super::interface::Technique;
use crate::attempt::{Attempt, AttemptId, Finished, Outcome};
use crate::state::State;

/// How many of a formula's nearest premises go with it.
const PREMISES: usize = 24;
/// A theorem resists proof once it has had this many attempts.
const RESISTED_ATTEMPTS: usize = 4;
/// A goal that stands after the library, for the formulas that follow its last theorem.
const END: &str = "fof('the end of the library', conjecture, $false).";

#[derive(Default)]
pub(super) struct Consistency {
    search: Option<Search>,
    sets: KnownSets,
}

/// The search for contradictions, in a run that makes one.
struct Search {
    /// A problem that has all the premises which are to be checked.
    last: ProblemId,
    strategy: StrategyId,
    checks: Checks,
    running: FxHashMap<AttemptId, Check>,
    refuter: Refuter,
    /// The store's revision of the sets that the refuter has been told.
    revision: Option<u64>,
}

/// The known inconsistent sets, each with its newest member last, and the store's revision that they are of.
#[derive(Default)]
struct KnownSets(Option<(u64, Vec<Vec<FormulaId>>)>);

impl KnownSets {
    fn get(&mut self, state: &State) -> &[Vec<FormulaId>] {
        let (consistency, revision) =
            (&state.store.consistency, state.store.consistency.revision());
        self.0.take_if(|(known, _)| *known != revision);
        &self.0.get_or_insert_with(|| (revision, consistency.inconsistent_sets(&state.theory))).1
    }

    /// Leaves out a member of each set that is there whole: the newest at first, and then the others.
    fn break_up(&mut self, problem: &mut Problem, turn: usize, state: &State) {
        for set in self.get(state).iter().filter(|it| !it.is_empty()) {
            if set.iter().all(|&member| problem.uses(member)) {
                problem.leave_out(set[set.len() - 1 - turn % set.len()]);
            }
        }
    }
}

impl Search {
    fn new(state: &mut State, unchecked: Unchecked) -> Option<Self> {
        let mut last = state.theory.library_goals().last()?;
        let theory = &state.theory;
        let is_due = |it| {
            theory.is_usable(it) && unchecked.later.binary_search(&theory.unit(it).formula).is_ok()
        };
        if theory.library_units().skip(theory.problem_size(last) + 1).any(is_due) {
            last = state.theory.load_query("premisa".as_ref(), END.as_bytes()).unwrap_or(last);
        }
        // Tuned strategies steer by the goal, and these problems have none.
        let mut strategies = state.searching(last);
        let portfolio = state.portfolio();
        strategies.retain(|&it| portfolio.writes_tstp(it) && portfolio.is_automatic(it));
        Some(Self {
            last,
            strategy: *strategies.last()?,
            checks: Checks::new(state, last, unchecked),
            running: FxHashMap::default(),
            refuter: Refuter::new(strategies),
            revision: None,
        })
    }

    /// Tells the refuter of each set that has a theorem as its last member in the library.
    fn pass_on(&mut self, sets: &mut KnownSets, state: &State) {
        let revision = state.store.consistency.revision();
        if self.revision.replace(revision) == Some(revision) {
            return;
        }
        for set in sets.get(state) {
            for member in set {
                for &theorem in self.checks.theorems(*member) {
                    let others = set.iter().copied().filter(|it| it != member).collect();
                    self.refuter.suspect(theorem, others, state);
                }
            }
        }
    }

    fn problem(&self, check: Check, state: &mut State) -> Problem {
        let allowed = state.theory.allowed(check.theorem.unwrap_or(self.last));
        let others = nearest(state, check.formula, &allowed, PREMISES);
        if let Some(theorem) = check.theorem {
            return Problem::refuting(theorem, others);
        }
        let subject = allowed.contains(check.formula.index()).then_some(check.formula);
        let mut problem = Problem::new(self.last, others.into_iter().chain(subject));
        problem.has_goal = false;
        problem
    }
}

/// The allowed premises that are nearest to a formula, without itself.
fn nearest(
    state: &mut State,
    formula: FormulaId,
    allowed: &FixedBitSet,
    count: usize,
) -> Vec<FormulaId> {
    state.selection.learner.sync(&state.theory);
    let query = Query { goal: &[formula], allowed, hide_own_proof: false };
    let ranking = state.selection.learner.rank(state.selection.main_ranker(), query, count);
    ranking.into_iter().map(|(premise, _)| premise).filter(|&it| it != formula).collect()
}

impl Technique for Consistency {
    fn maintain(&mut self, state: &mut State) {
        self.search = Search::new(state, state.store.consistency.unchecked_formulas(&state.theory));
    }

    fn check_new_formulas(&mut self, state: &mut State) {
        let State { theory, store, .. } = &*state;
        let later = theory.formulas().filter(|&it| store.consistency.is_new(theory, it)).collect();
        self.search = Search::new(state, Unchecked { original: Vec::new(), later });
    }

    fn note_verdict(&mut self, problem: ProblemId, verdict: &Verdict, state: &State) {
        if let Some(search) = &mut self.search {
            search.checks.note_verdict(&state.theory, problem, verdict);
            search.refuter.note_news();
        }
    }

    fn release(&mut self, problem: ProblemId, state: &mut State) -> Vec<Finished> {
        self.search.iter_mut().for_each(|it| it.checks.note_resistance(&state.theory, problem));
        Vec::new()
    }

    fn work_in_background(&mut self, state: &mut State) -> bool {
        let search = self.search.as_mut().filter(|it| !state.faults.is_banned(it.strategy));
        let Some(search) = search else { return false };
        search.pass_on(&mut self.sets, state);
        if search.refuter.follow_leads(state) {
            return true;
        }
        let Some(check) = search.checks.next_due(state) else { return false };
        let mut problem = search.problem(check, state);
        self.sets.break_up(&mut problem, 0, state);
        let id = state.in_background(Attempt::new(problem, search.strategy, LIMIT));
        search.running.insert(id, check);
        true
    }

    fn review(&mut self, finished: Finished, state: &mut State) -> Option<Finished> {
        let (problem, verdict) = (&finished.attempt.problem, finished.verdict());
        let is_refuters = self.search.as_ref().is_some_and(|it| it.refuter.awaits(finished.id));
        if problem.has_goal && !is_refuters {
            return Some(finished);
        }
        let consistency = &mut state.store.consistency;
        let new_set =
            verdict.filter(|it| consistency.note_inconsistent(&state.theory, problem.id, it));
        let search = self.search.as_mut()?;
        if is_refuters {
            return search.refuter.review(finished, state);
        }
        let check = search.running.remove(&finished.id)?;
        if let Some(refutation) = verdict.filter(|it| it.is_refutation()) {
            search.refuter.suspect(problem.id, refutation.premises().to_vec(), state);
        } else if new_set.is_some_and(|it| !it.premises().contains(&check.formula)) {
            // The prover stopped at a contradiction among the other premises, so the formula is still unchecked.
            search.checks.repeat(check);
        } else if check.is_last
            && !matches!(finished.outcome, Outcome::Cancelled | Outcome::Failed(_))
        {
            consistency.note_checked(&state.theory, check.formula);
        }
        None
    }

    fn amend(&mut self, problem: &mut Problem, turn: usize, state: &State) {
        if state.theory.claim(problem.id).is_some() {
            self.sets.break_up(problem, turn, state);
            if let Some(search) = self.search.as_mut().filter(|_| turn >= RESISTED_ATTEMPTS) {
                search.checks.note_resistance(&state.theory, problem.id);
            }
        }
    }
}
