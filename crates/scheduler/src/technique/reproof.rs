//! Reproof: a theorem whose proof could not be checked step by step is proved again from the same premises.
//!
//! A proof whose steps all check replaces the first. Any other proof by a prover of another family at least confirms
//! it. If a prover saturates those premises instead, the first proof is not believed.
//!
//! A new first-order proof is held back until this is over. Other proofs are reported at once, and go through the same
//! rounds in the background, as do the weakly checked proofs of earlier runs.

use std::collections::VecDeque;
use std::time::Duration;

use premisa_proof::{
    Checked, Problem, Verdict, is_first_order, is_plain_first_order, may_disprove,
};
use premisa_provers::{Role, StrategyId};
use premisa_tptp::{ProblemId, Theory};
use rustc_hash::{FxHashMap, FxHashSet};

use super::interface::Technique;
use crate::attempt::{Attempt, AttemptId, Finished, Origin, Outcome, Solution};
use crate::checking::check_steps;
use crate::logics::interleaved;
use crate::state::State;

/// The limits of the rounds that search, and of the last round, which has a complete strategy.
const LIMITS: [Duration; 4] = [
    Duration::from_millis(200),
    Duration::from_millis(100),
    Duration::from_millis(100),
    Duration::from_millis(300),
];
const COMPLETE_LIMIT: Duration = Duration::from_secs(1);
/// While there are goals to prove, this share of the CPU time may go to proofs that have been reported.
const BACKGROUND_SHARE: f64 = 0.03;

#[derive(Default)]
pub(super) struct Reproof {
    /// By the id of the attempt that runs for it.
    candidates: FxHashMap<AttemptId, Candidate>,
    /// The problems whose stored proofs are weakly checked, if the run looks after those.
    waiting: VecDeque<ProblemId>,
    seen: FxHashSet<ProblemId>,
    is_maintaining: bool,
    background_cpu: Duration,
}

/// A proof that waits to be confirmed.
struct Candidate {
    solution: Solution,
    /// The attempt that found it, unless it is already in the store.
    held: Option<Finished>,
    /// The attempts that have yet to be made, last first.
    rounds: Vec<Attempt>,
    /// Whether a saturation of its premises would contradict it.
    is_refutable: bool,
    /// The strategy that has saturated its premises, if one has.
    saturated_by: Option<StrategyId>,
}

impl Technique for Reproof {
    fn review(&mut self, finished: Finished, state: &mut State) -> Option<Finished> {
        if let Some(candidate) = self.candidates.remove(&finished.id) {
            return self.take_round(candidate, finished, state);
        }
        let problem = &finished.attempt.problem;
        let Outcome::Solved(solution) = &finished.outcome else { return Some(finished) };
        let verdict = &solution.verdict;
        let is_due = verdict.checked() == Checked::Leaves
            && problem.has_goal
            && (verdict.is_foreign() || is_checkable(state, problem.id, verdict));
        if !is_due {
            return Some(finished);
        }
        let Some(active) = state.active.get(problem.id) else {
            // A prover's bare word that comes too late to be tested is dropped.
            return Some(match verdict.is_foreign() {
                true => Finished { outcome: Outcome::Cancelled, record: None, ..finished },
                false => finished,
            });
        };
        let is_refutable = is_plain(&state.theory, problem);
        let saturated_by = (state.portfolio().strategies())
            .find(|&it| {
                active.has_saturated(|other| other == it, verdict.premises().iter().copied())
            })
            .filter(|_| is_refutable);
        let rounds = rounds(state, problem.id, solution, is_refutable);
        self.advance(
            Candidate {
                solution: (**solution).clone(),
                held: Some(finished),
                rounds,
                is_refutable,
                saturated_by,
            },
            state,
        )
    }

    fn release(&mut self, problem: ProblemId, state: &mut State) -> Vec<Finished> {
        let is_own = |candidate: &Candidate| {
            candidate.held.as_ref().is_some_and(|it| it.attempt.problem.id == problem)
        };
        let candidates = self.candidates.extract_if(|_, candidate| is_own(candidate));
        candidates.filter_map(|(_, candidate)| candidate.conclude(state)).collect()
    }

    fn maintain(&mut self, _: &mut State) {
        self.is_maintaining = true;
    }

    fn note_verdict(&mut self, problem: ProblemId, verdict: &Verdict, _: &State) {
        if verdict.status().is_proof()
            && verdict.checked() < Checked::Steps
            && self.seen.insert(problem)
        {
            self.waiting.push_back(problem);
        }
    }

    fn work_in_background(&mut self, state: &mut State) -> bool {
        let is_due = |_: &mut ProblemId| {
            self.is_maintaining
                && (state.active.is_empty()
                    || self.background_cpu
                        <= state.executor.usage().total().mul_f64(BACKGROUND_SHARE))
        };
        let Some(problem) = self.waiting.pop_front_if(is_due) else { return false };
        let start = state.executor.usage().own;
        self.raise_stored(problem, state);
        self.background_cpu += state.executor.usage().own - start;
        true
    }
}

impl Reproof {
    fn raise_stored(&mut self, problem: ProblemId, state: &mut State) {
        let Some(mut solution) = state.stored_solution(problem) else { return };
        if let Err(cause) = check_steps(state, problem, &mut solution) {
            return state.withdraw(problem, cause, false);
        }
        if solution.verdict.checked() == Checked::Steps {
            state.store.settle(&state.theory, problem, &solution.verdict, &solution.credit);
        } else if solution.verdict.checked() == Checked::Leaves
            || is_checkable(state, problem, &solution.verdict)
        {
            let is_refutable = may_disprove(&state.theory, problem);
            let mut rounds = rounds(state, problem, &solution, is_refutable);
            rounds
                .retain(|it| !state.is_futile(&state.executor.prepare(&state.theory, it.clone())));
            self.advance(
                Candidate { solution, held: None, rounds, is_refutable, saturated_by: None },
                state,
            );
        }
    }

    /// Starts a candidate's next round, or concludes it if there is none.
    fn advance(&mut self, mut candidate: Candidate, state: &mut State) -> Option<Finished> {
        let Some(attempt) = candidate.rounds.pop() else { return candidate.conclude(state) };
        let id = if candidate.held.is_some() {
            state.follow_up(attempt)
        } else {
            self.background_cpu += attempt.limit;
            state.in_background(attempt)
        };
        self.candidates.insert(id, candidate);
        None
    }

    fn take_round(
        &mut self,
        mut candidate: Candidate,
        round: Finished,
        state: &mut State,
    ) -> Option<Finished> {
        let Attempt { problem, strategy, limit, origin, .. } = &round.attempt;
        if *origin == Origin::Background {
            self.background_cpu = (self.background_cpu + round.cpu).saturating_sub(*limit);
        }
        match round.outcome {
            Outcome::Solved(ref second) => {
                let is_independent = !is_same_family(state, *strategy, &candidate.solution);
                if candidate.take_second_proof(second, is_independent) {
                    return match candidate.held.is_some() {
                        true => candidate.conclude(state),
                        false => Some(Finished {
                            outcome: Outcome::Solved(candidate.solution.into()),
                            ..round
                        }),
                    };
                }
            }
            Outcome::Saturated(_) if problem.preserves_disproofs() && candidate.is_refutable => {
                let is_complete = state.portfolio().role(*strategy).is_complete();
                // A reported proof is withdrawn only on the word of a complete strategy.
                if is_complete || candidate.held.is_some() {
                    candidate.saturated_by = Some(*strategy);
                }
                if is_complete && candidate.held.is_none() {
                    state.withdraw(problem.id, doubt(state, *strategy), true);
                    return None;
                }
                candidate
                    .rounds
                    .retain(|it| !is_complete && state.portfolio().role(it.strategy).is_complete());
            }
            Outcome::Cancelled => candidate.rounds.clear(),
            _ => {}
        }
        self.advance(candidate, state)
    }
}

impl Candidate {
    /// Returns whether the second proof settles the candidate.
    fn take_second_proof(&mut self, second: &Solution, is_independent: bool) -> bool {
        let Solution { verdict, credit } = &mut self.solution;
        // A proof from an inconsistent set says nothing of one that uses the goal.
        if second.verdict.status() != verdict.status() && !verdict.is_foreign() {
            return false;
        }
        let is_checked = second.verdict.checked() == Checked::Steps;
        let confirms = is_independent && !(verdict.is_foreign() && second.verdict.is_foreign());
        let keeps_answers = verdict.answers().is_empty() || !second.verdict.answers().is_empty();
        if keeps_answers && (is_checked || verdict.is_foreign() && !second.verdict.is_foreign()) {
            let has_same_premises = second.verdict.premises().len() == verdict.premises().len();
            // The search that found the first proof keeps the rest of the credit.
            (*verdict, credit.prover) = (second.verdict.clone(), second.credit.prover.clone());
            if confirms && has_same_premises {
                verdict.raise(Checked::SecondProver);
            }
        } else if is_independent {
            verdict.raise(Checked::SecondProver);
        } else {
            return false;
        }
        self.saturated_by.take_if(|_| is_checked);
        true
    }

    /// The attempt that was held back, with the best proof that there is now, or as a failure.
    fn conclude(self, state: &mut State) -> Option<Finished> {
        let mut held = self.held?;
        let (portfolio, strategy) = (state.executor.portfolio(), held.attempt.strategy);
        let is_unchecked = self.solution.verdict.checked() == Checked::Leaves;
        if let Some(saturated_by) = self.saturated_by {
            let cause = doubt(state, saturated_by);
            // If all that the prover was given has a model, the prover is wrong, and not just its list of premises.
            let cites_all =
                self.solution.verdict.premises().len() == held.attempt.problem.premises.len();
            if portfolio.role(saturated_by).is_complete()
                && cites_all
                && !state.faults.is_banned(strategy)
            {
                let backend = portfolio.backend_of(strategy).name();
                let cause = format!("the prover {backend} claims false theorems: {cause}");
                tracing::error!("{cause}. It is left out");
                state.faults.ban_backend(portfolio, portfolio.backend_id(strategy), &cause);
            }
            held.reject(&cause);
        } else if is_unchecked && state.faults.is_banned(strategy) {
            held.reject("the prover has been left out");
        } else if is_unchecked && state.store.proofs.verdict(held.attempt.problem.id).is_some() {
            // Whatever settled the problem meanwhile is more trustworthy.
            (held.outcome, held.record) = (Outcome::Cancelled, None);
        } else {
            held.outcome = Outcome::Solved(self.solution.into());
        }
        Some(held)
    }
}

fn doubt(state: &State, saturated_by: StrategyId) -> String {
    format!("{} has saturated the same premises", state.portfolio().name(saturated_by))
}

/// The goal with just the premises of its proof.
fn from_premises(problem: ProblemId, verdict: &Verdict) -> Problem {
    Problem::new(problem, verdict.premises().iter().copied())
}

/// Whether a proof is in first-order logic without arithmetic, so that the kernel can check one like it.
fn is_checkable(state: &State, problem: ProblemId, verdict: &Verdict) -> bool {
    let problem = from_premises(problem, verdict);
    let has_numbers = |it| state.theory.traits(it).arithmetic;
    !problem.statements(&state.theory).any(has_numbers) && is_first_order(&state.theory, &problem)
}

/// Whether a problem has no interpreted symbol. Otherwise a proof can rest on a fact such as `1 != 2` without citing the
/// premise that has those numerals, and then its premises may well be saturated.
fn is_plain(theory: &Theory, problem: &Problem) -> bool {
    let mut formulas = problem.statements(theory).chain(problem.declarations(theory));
    formulas.all(|formula| is_plain_first_order(theory, formula))
}

fn is_same_family(state: &State, strategy: StrategyId, solution: &Solution) -> bool {
    let (portfolio, name) = (state.portfolio(), solution.credit.prover.as_str());
    let first = portfolio.backends().find(|(_, it)| it.name() == name);
    portfolio.backend_of(strategy).family() == first.map_or(name, |(_, it)| it.family())
}

/// The attempts that may confirm a proof, last first: the built-in prover, then the backends of other families in turn,
/// those with derivations first, and at last a complete strategy.
fn rounds(
    state: &mut State,
    problem: ProblemId,
    solution: &Solution,
    is_refutable: bool,
) -> Vec<Attempt> {
    let verdict = &solution.verdict;
    let (mut searching, mut complete) = (state.searching(problem), state.complete(problem));
    let portfolio = state.portfolio();
    let checking = portfolio.with_role(Role::Checking).next();
    let checking =
        checking.filter(|&it| !state.faults.is_banned(it) && is_checkable(state, problem, verdict));
    let helps = |&it: &StrategyId| !is_same_family(state, it, solution);
    searching.retain(helps);
    complete.retain(|it| is_refutable && helps(it));
    let mut ordered = interleaved(portfolio, &searching);
    ordered.sort_by_key(|&it| !portfolio.writes_tstp(it));
    let strategies = (checking.into_iter().chain(ordered).zip(LIMITS))
        .chain(complete.first().map(|&it| (it, COMPLETE_LIMIT)));
    let attempt =
        |(strategy, limit)| Attempt::new(from_premises(problem, verdict), strategy, limit);
    let mut rounds: Vec<_> = strategies.map(attempt).collect();
    rounds.reverse();
    rounds
}
