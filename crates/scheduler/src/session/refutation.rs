//! Tries briefly to refute a library's formulas. One false statement could make all that follows it provable.
//!
//! Each new or changed formula is checked. Those of the first run are too many, so each waits until a proof uses it.

use std::collections::VecDeque;
use std::time::Duration;

use premisa_learner::Query;
use premisa_proof::Verdict;
use premisa_provers::StrategyId;
use premisa_store::Unchecked;
use premisa_tptp::{FormulaId, ProblemId, Theory};
use rustc_hash::FxHashSet;

use super::Session;
use super::errand::Errand;
use super::launch::break_clashes;
use crate::job::Job;

/// The limit for each formula, and how many of its nearest premises go with it.
const LIMIT: Duration = Duration::from_millis(30);
const PREMISES: usize = 24;
/// While there are goals to prove, these shares of the CPU time may go to later formulas, and to original ones.
const LATER_SHARE: f64 = 0.25;
const ORIGINAL_SHARE: f64 = 0.01;

/// The formulas that wait for their check.
pub(super) struct Refutations {
    /// The library's last goal, which has all the premises that any goal can use.
    problem: ProblemId,
    tool: StrategyId,
    later: Queue,
    original: Queue,
    /// The original formulas that no proof has used yet.
    unused: FxHashSet<FormulaId>,
    /// Theorems that are proved, and so are false only if one of their premises is.
    proved: FxHashSet<FormulaId>,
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

impl Refutations {
    pub fn note_proof(&mut self, theory: &Theory, problem: ProblemId, verdict: &Verdict) {
        if verdict.is_learnable() {
            self.proved.extend(theory.goal_formulas(problem));
            let premises = verdict.premises().iter().filter(|it| self.unused.remove(it));
            self.original.waiting.extend(premises);
        }
    }

    fn take(&mut self, run: Option<Duration>) -> Option<FormulaId> {
        while self.original.waiting.pop_front_if(|it| self.proved.contains(it)).is_some() {}
        self.later.take(LATER_SHARE, run).or_else(|| self.original.take(ORIGINAL_SHARE, run))
    }
}

impl Session {
    /// Has the library's formulas checked as the run goes. One that no goal can use yet, or for which no time is left,
    /// waits for a later run.
    pub fn plan_refutations(&mut self) {
        let theory = &self.theory;
        let Unchecked { original, mut later } = self.store.consistency.unchecked_formulas(theory);
        if original.is_empty() && later.is_empty() {
            return;
        }
        let library = theory.problems().filter(|&it| theory.is_in_library(it));
        let Some(problem) = library.last() else { return };
        let languages = crate::languages(&self.logics.of(theory, problem));
        // The last tool of a prover is its automatic strategy, which does not count on a goal.
        let tools = self.tstp_tools(&self.dispatcher.portfolio().searching(&languages));
        let Some(&tool) = tools.last() else { return };
        let allowed = theory.allowed(problem);
        later.retain(|it| allowed.contains(it.index()));
        let refutations = self.refutations.insert(Refutations {
            problem,
            tool,
            later: Queue { waiting: later.into(), started: 0 },
            original: Queue::default(),
            unused: original.into_iter().collect(),
            proved: FxHashSet::default(),
        });
        for problem in theory.problems() {
            self.store
                .proofs
                .verdict(problem)
                .inspect(|it| refutations.note_proof(theory, problem, it));
        }
    }

    /// The next check, if one is due.
    pub(super) fn next_refutation(&mut self) -> Option<(Job, Errand)> {
        let refutations = self.refutations.as_mut().filter(|it| !self.faults.is_banned(it.tool))?;
        let run = (!self.active.is_empty()).then(|| self.dispatcher.usage().total());
        let subject = refutations.take(run)?;
        self.selection.learner.sync(&self.theory);
        let allowed = &self.theory.allowed(refutations.problem);
        let query = Query { goal: &[subject], allowed, hide_own_proof: false };
        let nearest =
            self.selection.learner.rank(&self.config.search.selectors[0].ranker, query, PREMISES);
        let others = nearest.into_iter().map(|(premise, _)| premise).filter(|&it| it != subject);
        let premises = others.chain([subject]).collect();
        let mut job = Job::new(refutations.problem, premises, refutations.tool, LIMIT);
        job.problem.has_goal = false;
        break_clashes(&mut job, &self.clashes, 0);
        Some((job, Errand::Refute { subject: Some(subject) }))
    }

    /// Takes in a check that has run its course, or the minimisation of what one found.
    pub(super) fn conclude_refutation(
        &mut self,
        subject: Option<FormulaId>,
        job: &Job,
        verdict: Option<Verdict>,
        cpu_ms: u32,
    ) {
        let clash = verdict.filter(|it| it.is_inconsistent_set() && self.note_clash(job, it));
        if let Some(clash) = &clash {
            self.plan_minimisation(job, clash, cpu_ms, Errand::Refute { subject: None });
        }
        match (subject, &mut self.refutations) {
            // A clash of its neighbours may have hidden its own.
            (Some(subject), Some(refutations))
                if clash.is_some_and(|it| !it.premises().contains(&subject)) =>
            {
                refutations.later.waiting.push_back(subject);
            }
            (Some(subject), _) => self.store.consistency.note_checked(&self.theory, subject),
            (None, _) => {}
        }
    }
}
