//! The consistency check: a short search for a contradiction between each of a library's formulas and its nearest
//! premises. One false statement could make everything after it provable.
//!
//! Each new or changed formula is checked. The formulas of a store's first run are too many for that, so each of them
//! waits until a proof uses it. Once a set is known to be inconsistent, no attempt gets all its members.

use std::collections::VecDeque;
use std::time::Duration;

use premisa_learner::Query;
use premisa_proof::{Problem, Verdict};
use premisa_provers::StrategyId;
use premisa_store::Unchecked;
use premisa_tptp::{FormulaId, ProblemId, Theory};
use rustc_hash::{FxHashMap, FxHashSet};

use super::interface::Technique;
use crate::attempt::{Attempt, AttemptId, Finished, Outcome};
use crate::state::State;

/// The limit for each formula, and how many of its nearest premises go with it.
const LIMIT: Duration = Duration::from_millis(30);
const PREMISES: usize = 24;
/// While there are goals to prove, these shares of the CPU time may go to later formulas and to original ones.
const LATER_SHARE: f64 = 0.25;
const ORIGINAL_SHARE: f64 = 0.01;

#[derive(Default)]
pub(super) struct Consistency {
    checks: Option<Checks>,
    /// The known inconsistent sets, each with its newest member last, and the store's revision that they are of.
    sets: Option<(u64, Vec<Vec<FormulaId>>)>,
}

/// The formulas that wait for their check.
struct Checks {
    /// The library's last goal, which has all the premises that any goal can use.
    problem: ProblemId,
    strategy: StrategyId,
    later: Queue,
    original: Queue,
    /// The original formulas that no proof has used yet.
    unused: FxHashSet<FormulaId>,
    /// Theorems that are proved, and so are false only if one of their premises is.
    proved: FxHashSet<FormulaId>,
    running: FxHashMap<AttemptId, FormulaId>,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<FormulaId>,
    started: u32,
}

impl Queue {
    /// The next formula, unless this queue's checks have had their `share` of the `run`'s time.
    fn take(&mut self, share: f64, run: Option<Duration>) -> Option<FormulaId> {
        let is_due = run.is_none_or(|run| LIMIT * self.started <= run.mul_f64(share));
        self.waiting.pop_front_if(|_| is_due).inspect(|_| self.started += 1)
    }
}

impl Checks {
    fn note_verdict(&mut self, theory: &Theory, problem: ProblemId, verdict: &Verdict) {
        if verdict.is_learnable() {
            self.proved.extend(theory.goal_formulas(problem));
            let premises = verdict.premises().iter().filter(|it| self.unused.remove(it));
            self.original.waiting.extend(premises);
        }
    }

    fn next_due(&mut self, state: &State) -> Option<FormulaId> {
        while self.original.waiting.pop_front_if(|it| self.proved.contains(it)).is_some() {}
        let run = (!state.active.is_empty()).then(|| state.executor.usage().total());
        self.later.take(LATER_SHARE, run).or_else(|| self.original.take(ORIGINAL_SHARE, run))
    }
}

impl Technique for Consistency {
    fn maintain(&mut self, state: &mut State) {
        let Unchecked { original, mut later } =
            state.store.consistency.unchecked_formulas(&state.theory);
        let last = state.theory.library_goals().last();
        let Some(problem) = last.filter(|_| !original.is_empty() || !later.is_empty()) else {
            return;
        };
        // An automatic strategy does not count on there being a goal.
        let (strategies, portfolio) = (state.searching(problem), state.portfolio());
        let suits = |&it: &StrategyId| portfolio.writes_tstp(it) && portfolio.is_automatic(it);
        let Some(strategy) = strategies.into_iter().rfind(suits) else { return };
        let allowed = state.theory.allowed(problem);
        later.retain(|it| allowed.contains(it.index()));
        let checks = self.checks.insert(Checks {
            problem,
            strategy,
            later: Queue { waiting: later.into(), started: 0 },
            original: Queue::default(),
            unused: original.into_iter().collect(),
            proved: FxHashSet::default(),
            running: FxHashMap::default(),
        });
        for problem in state.theory.problems() {
            let verdict = state.store.proofs.verdict(problem);
            verdict.inspect(|it| checks.note_verdict(&state.theory, problem, it));
        }
    }

    fn note_verdict(&mut self, problem: ProblemId, verdict: &Verdict, state: &State) {
        self.checks.iter_mut().for_each(|it| it.note_verdict(&state.theory, problem, verdict));
    }

    fn work_in_background(&mut self, state: &mut State) -> bool {
        let checks = self.checks.as_mut().filter(|it| !state.faults.is_banned(it.strategy));
        let Some((subject, last_goal, strategy)) =
            checks.and_then(|it| Some((it.next_due(state)?, it.problem, it.strategy)))
        else {
            return false;
        };
        state.selection.learner.sync(&state.theory);
        let allowed = &state.theory.allowed(last_goal);
        let query = Query { goal: &[subject], allowed, hide_own_proof: false };
        let nearest = state.selection.learner.rank(state.selection.main_ranker(), query, PREMISES);
        let others = nearest.into_iter().map(|(premise, _)| premise).filter(|&it| it != subject);
        let mut problem = Problem::new(last_goal, others.chain([subject]));
        problem.has_goal = false;
        self.amend(&mut problem, 0, state);
        let id = state.in_background(Attempt::new(problem, strategy, LIMIT));
        self.checks.iter_mut().for_each(|it| _ = it.running.insert(id, subject));
        true
    }

    fn review(&mut self, finished: Finished, state: &mut State) -> Option<Finished> {
        if finished.attempt.problem.has_goal {
            return Some(finished);
        }
        let consistency = &mut state.store.consistency;
        let found = (finished.verdict()).filter(|it| {
            it.is_inconsistent_set() && consistency.note_inconsistent(&state.theory, it)
        });
        let checks = self.checks.as_mut()?;
        let subject = checks.running.remove(&finished.id)?;
        // A contradiction among its neighbours may have hidden one of its own.
        if found.is_some_and(|it| !it.premises().contains(&subject)) {
            checks.later.waiting.push_back(subject);
        } else if !matches!(finished.outcome, Outcome::Cancelled | Outcome::Failed(_)) {
            consistency.note_checked(&state.theory, subject);
        }
        None
    }

    /// Leaves out a member of each inconsistent set that is there whole: the newest at first, and then the others.
    fn amend(&mut self, problem: &mut Problem, turn: usize, state: &State) {
        if state.theory.claim(problem.id).is_none() {
            return;
        }
        let (consistency, revision) =
            (&state.store.consistency, state.store.consistency.revision());
        self.sets.take_if(|(known, _)| *known != revision);
        let (_, sets) = self
            .sets
            .get_or_insert_with(|| (revision, consistency.inconsistent_sets(&state.theory)));
        for set in sets.iter().filter(|it| !it.is_empty()) {
            if set.iter().all(|&member| problem.uses(member)) {
                problem.leave_out(set[set.len() - 1 - turn % set.len()]);
            }
        }
    }
}
