//! Decides whether a contradiction shows a library's theorem false, which makes it `CounterTheorem`.
//!
//! The refutation must use the theorem and earlier premises alone, rest on no open theorem, and pass the step check.
//! Then two more attempts must fail: one to refute its other premises without the theorem, and one to prove the theorem.
//! If either succeeds, the fault lies before the theorem. The contradiction then stays an inconsistent set.

use std::collections::BTreeMap;
use std::time::Duration;

use premisa_proof::{Checked, Problem};
use premisa_provers::StrategyId;
use premisa_tptp::{FormulaId, ProblemId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::nearest;
use crate::attempt::{Attempt, AttemptId, Finished, Outcome, Solution};
use crate::state::State;

/// The limit for finding a contradiction again among its own members, and that for any other attempt.
const REPLAY_LIMIT: Duration = Duration::from_secs(1);
const LIMIT: Duration = Duration::from_millis(300);
/// How many of a theorem's nearest premises go with it.
const PREMISES: usize = 48;
/// While there are goals to prove, leads that wait for an open theorem are looked at after this much CPU time.
const PAUSE: Duration = Duration::from_secs(1);

pub(super) struct Refuter {
    /// Those that may be used, the best last.
    strategies: Vec<StrategyId>,
    /// For each theorem, the sets of earlier premises that it is known to contradict, until they have been followed.
    leads: BTreeMap<ProblemId, Vec<Vec<FormulaId>>>,
    seen: FxHashSet<(ProblemId, Vec<FormulaId>)>,
    /// The theorems that have had a search among the premises which rest on nothing open.
    searched: FxHashSet<ProblemId>,
    running: FxHashMap<AttemptId, (ProblemId, Stage)>,
    /// The run's CPU time from which the leads are worth another look, if anything has happened since the last.
    due: Option<Duration>,
    last_look: Duration,
}

/// What an attempt is to find out.
enum Stage {
    /// Whether there is a checked refutation. These strategies are tried next.
    Refuting { spare: Vec<StrategyId> },
    /// Whether the other premises of this refutation contradict each other.
    RefutingPremises(Solution),
    /// Whether the theorem can be proved in spite of this refutation.
    Proving(Solution),
}

impl Refuter {
    pub fn new(strategies: Vec<StrategyId>) -> Self {
        let (leads, seen, searched, running) = Default::default();
        Self { strategies, leads, seen, searched, running, due: None, last_look: Duration::ZERO }
    }

    /// Notes that a theorem contradicts these formulas. That is a lead if they are all among its premises.
    pub fn suspect(&mut self, theorem: ProblemId, mut others: Vec<FormulaId>, state: &State) {
        others.sort_unstable();
        if !state.theory.premise_units(theorem, &others).contains(&None)
            && self.seen.insert((theorem, others.clone()))
        {
            self.leads.entry(theorem).or_default().push(others);
            self.due = Some(Duration::ZERO);
        }
    }

    /// Notes that there is a new verdict, for which a lead may have been waiting.
    pub fn note_news(&mut self) {
        self.due.get_or_insert(self.last_look + PAUSE);
    }

    pub fn awaits(&self, id: AttemptId) -> bool {
        self.running.contains_key(&id)
    }

    /// Starts an attempt for each theorem whose leads can be followed now. Returns whether there was any.
    pub fn follow_leads(&mut self, state: &mut State) -> bool {
        let Some(due) = self.due.filter(|_| !self.leads.is_empty()) else { return false };
        let now = state.executor.usage().total();
        if now < due && !state.active.is_empty() {
            return false;
        }
        (self.due, self.last_look) = (None, now);
        let running = self.running.len();
        for theorem in Vec::from_iter(self.leads.keys().copied()) {
            let verdict = state.store.proofs.verdict(theorem);
            if verdict.is_none_or(|it| !it.status().has_derivation())
                && !self.running.values().any(|(other, _)| *other == theorem)
            {
                self.follow(theorem, state);
            }
        }
        self.running.len() > running
    }

    fn follow(&mut self, theorem: ProblemId, state: &mut State) {
        let leads = self.leads.entry(theorem).or_default();
        let is_sound = |premises: &Vec<FormulaId>| {
            let mut units = state.theory.premise_units(theorem, premises).into_iter();
            units.all(|unit| {
                unit.is_some_and(|it| !state.store.proofs.is_or_rests_on_open(&state.theory, it))
            })
        };
        if let Some(place) = leads.iter().position(is_sound) {
            let problem = Problem::refuting(theorem, leads.swap_remove(place));
            let mut spare = self.strategies.clone();
            spare.pop();
            self.start(problem, REPLAY_LIMIT, Stage::Refuting { spare }, state);
        } else if !leads.is_empty() && self.searched.insert(theorem) {
            let problem = Problem::refuting(theorem, sound_premises(theorem, &leads[0], state));
            self.start(problem, LIMIT, Stage::Refuting { spare: Vec::new() }, state);
        }
    }

    fn start(&mut self, problem: Problem, limit: Duration, stage: Stage, state: &mut State) {
        let strategy = *self.strategies.last().expect("there is no search without a strategy");
        self.submit(Attempt::new(problem, strategy, limit), stage, state);
    }

    fn submit(&mut self, attempt: Attempt, stage: Stage, state: &mut State) {
        let theorem = attempt.problem.id;
        self.running.insert(state.in_background(attempt), (theorem, stage));
    }

    /// Takes an attempt that it [awaits](Refuter::awaits), and returns it if it settles its theorem.
    pub fn review(&mut self, finished: Finished, state: &mut State) -> Option<Finished> {
        let (theorem, stage) = self.running.remove(&finished.id)?;
        self.due = Some(Duration::ZERO);
        let has_failed =
            matches!(finished.outcome, Outcome::Saturated(_) | Outcome::GaveUp | Outcome::Timeout);
        let verdict = state.store.proofs.verdict(theorem);
        let is_disproved = verdict.is_some_and(|it| !it.status().has_derivation());
        match (stage, &finished.outcome) {
            (Stage::Refuting { .. }, Outcome::Solved(it)) if !it.verdict.is_refutation() => {}
            (Stage::Refuting { .. }, Outcome::Solved(it))
                if it.verdict.checked() == Checked::Steps =>
            {
                let refutation = Solution::clone(it);
                // A disproof has shown that all the earlier formulas have a model.
                if is_disproved {
                    return Some(conclude(finished, refutation, state));
                }
                let mut others =
                    Problem::new(theorem, refutation.verdict.premises().iter().copied());
                others.has_goal = false;
                match others.premises.is_empty() {
                    true => self.try_to_prove(theorem, refutation, state),
                    false => self.start(others, LIMIT, Stage::RefutingPremises(refutation), state),
                }
            }
            (Stage::Refuting { .. }, Outcome::Cancelled) => {}
            (Stage::Refuting { mut spare }, _) => {
                let attempt = Attempt { strategy: spare.pop()?, ..finished.attempt };
                self.submit(attempt, Stage::Refuting { spare }, state);
            }
            (Stage::RefutingPremises(refutation), _) if has_failed => {
                self.try_to_prove(theorem, refutation, state);
            }
            (Stage::Proving(refutation), _) if has_failed => {
                return Some(conclude(finished, refutation, state));
            }
            (Stage::Proving(_), Outcome::Solved(it)) if it.verdict.is_learnable() => {
                return Some(finished);
            }
            _ => {}
        }
        None
    }

    fn try_to_prove(&mut self, theorem: ProblemId, refutation: Solution, state: &mut State) {
        let premises = sound_premises(theorem, refutation.verdict.premises(), state);
        self.start(Problem::new(theorem, premises), LIMIT, Stage::Proving(refutation), state);
    }
}

/// The `known` premises of a theorem and its nearest others, without those that rest on an open theorem.
fn sound_premises(theorem: ProblemId, known: &[FormulaId], state: &mut State) -> Vec<FormulaId> {
    let State { theory, store, .. } = &*state;
    let mut allowed = theory.allowed(theorem);
    let doubtful =
        theory.premises(theorem).filter(|&it| store.proofs.is_or_rests_on_open(theory, it));
    doubtful.for_each(|unit| allowed.remove(theory.unit(unit).formula.index()));
    let goal = theory.unit(theory.goals(theorem)[0]).formula;
    let mut premises = nearest(state, goal, &allowed, PREMISES);
    premises.retain(|it| !known.contains(it));
    premises.splice(..0, known.iter().copied().filter(|it| allowed.contains(it.index())));
    premises
}

/// Lets an attempt carry a refutation to the store.
fn conclude(finished: Finished, refutation: Solution, state: &mut State) -> Finished {
    let (theory, theorem) = (&state.theory, finished.attempt.problem.id);
    let mut names = vec![theory.problem_name(theorem)];
    names.extend(refutation.verdict.premise_units().iter().map(|&it| theory.name(it)));
    match &names[..] {
        [name] => state.faults.warn(format_args!("{name} contradicts itself")),
        _ => state.faults.warn(format_args!("{} contradicts {}", names[0], names[1..].join(", "))),
    }
    Finished { outcome: Outcome::Solved(refutation.into()), ..finished }
}
