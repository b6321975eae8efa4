//! Which formulas are searched for a contradiction, and when.

use std::collections::VecDeque;
use std::time::Duration;

use premisa_proof::Verdict;
use premisa_store::Unchecked;
use premisa_tptp::{FormulaId, ProblemId, Theory};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::state::State;

/// The limit of each check.
pub(super) const LIMIT: Duration = Duration::from_millis(30);
/// While there are goals to prove, these shares of the CPU time may go to later formulas and to original ones.
const LATER_SHARE: f64 = 0.25;
const ORIGINAL_SHARE: f64 = 0.01;

/// One search for a contradiction with a formula.
#[derive(Clone, Copy)]
pub(super) struct Check {
    pub formula: FormulaId,
    /// If the formula is this problem's goal, only what stands before it goes with it. Otherwise any premise may.
    pub theorem: Option<ProblemId>,
    /// Whether the formula counts as checked after this.
    pub is_last: bool,
}

impl Check {
    fn of_premise(formula: FormulaId) -> Self {
        Self { formula, theorem: None, is_last: true }
    }
}

/// The formulas that wait for their check.
#[derive(Default)]
pub(super) struct Checks {
    /// The library's theorems and conjectures, by what they state.
    theorems: FxHashMap<FormulaId, Vec<ProblemId>>,
    later: Queue,
    original: Queue,
    /// The original formulas that no proof has used yet, and the original theorems that have not resisted proof yet.
    unused: FxHashSet<FormulaId>,
    untested: FxHashSet<ProblemId>,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Check>,
    started: u32,
}

impl Queue {
    /// The next check, unless this queue's checks have had their `share` of the `run`'s time.
    fn take(&mut self, share: f64, run: Option<Duration>) -> Option<Check> {
        let is_due = run.is_none_or(|run| LIMIT * self.started <= run.mul_f64(share));
        self.waiting.pop_front_if(|_| is_due).inspect(|_| self.started += 1)
    }
}

impl Checks {
    /// `last` is a problem with all the premises that are to be checked.
    pub fn new(state: &State, last: ProblemId, Unchecked { original, later }: Unchecked) -> Self {
        let (mut checks, State { theory, store, .. }) = (Self::default(), state);
        for problem in theory.library_goals() {
            let goal = theory.unit(theory.goals(problem)[0]);
            if goal.role.is_claim() {
                checks.theorems.entry(goal.formula).or_default().push(problem);
            }
        }
        let allowed = theory.allowed(last);
        for formula in later {
            let is_premise = allowed.contains(formula.index());
            let theorem = checks.theorems(formula).first().copied();
            let waiting = &mut checks.later.waiting;
            waiting.extend(theorem.map(|_| Check { formula, theorem, is_last: !is_premise }));
            waiting.extend(is_premise.then(|| Check::of_premise(formula)));
        }
        checks.untested = original.iter().flat_map(|&it| checks.theorems(it)).copied().collect();
        checks.unused = original.into_iter().collect();
        for problem in theory.library_goals() {
            match store.proofs.verdict(problem) {
                Some(proof) if proof.is_learnable() => checks.note_verdict(theory, problem, proof),
                Some(_) => checks.note_resistance(theory, problem),
                None => {}
            }
        }
        checks
    }

    /// The problems whose goal is this formula.
    pub fn theorems(&self, formula: FormulaId) -> &[ProblemId] {
        self.theorems.get(&formula).map_or(&[], Vec::as_slice)
    }

    pub fn note_verdict(&mut self, theory: &Theory, problem: ProblemId, verdict: &Verdict) {
        if verdict.is_learnable() {
            self.untested.remove(&problem);
            let premises = verdict.premises().iter().filter(|it| self.unused.remove(it));
            self.original.waiting.extend(premises.copied().map(Check::of_premise));
        } else if !verdict.status().has_derivation() {
            // A theorem that does not follow may well be false.
            self.untested.remove(&problem);
            self.later.waiting.extend(self.of_theorem(theory, problem));
        }
    }

    /// Notes that no proof of a problem has been found so far.
    pub fn note_resistance(&mut self, theory: &Theory, problem: ProblemId) {
        if self.untested.remove(&problem) {
            self.original.waiting.extend(self.of_theorem(theory, problem));
        }
    }

    fn of_theorem(&self, theory: &Theory, problem: ProblemId) -> Option<Check> {
        let formula = theory.unit(theory.claim(problem)?).formula;
        let check = Check { formula, theorem: Some(problem), is_last: true };
        self.theorems(formula).contains(&problem).then_some(check)
    }

    pub fn repeat(&mut self, check: Check) {
        self.later.waiting.push_back(check);
    }

    pub fn next_due(&mut self, state: &mut State) -> Option<Check> {
        let State { theory, store, active, executor, .. } = state;
        // A theorem that is proved is false only if one of its premises is, and one that is refuted is no premise.
        let is_decided = |problem: &ProblemId| {
            store.proofs.verdict(*problem).is_some_and(|it| it.is_learnable() || it.is_refutation())
        };
        let is_needless = |check: &mut Check| {
            self.theorems.get(&check.formula).is_some_and(|it| it.iter().all(is_decided))
        };
        while self.original.waiting.pop_front_if(is_needless).is_some() {}
        while let Some(check) =
            self.later.waiting.pop_front_if(|it| it.theorem.as_ref().is_some_and(is_decided))
        {
            if check.is_last {
                store.consistency.note_checked(theory, check.formula);
            }
        }
        let run = (!active.is_empty()).then(|| executor.usage().total());
        self.later.take(LATER_SHARE, run).or_else(|| self.original.take(ORIGINAL_SHARE, run))
    }
}
