//! Tries briefly to refute each new or changed formula of a library. One false statement could make all that follows
//! it provable.

use std::collections::VecDeque;
use std::time::Duration;

use premisa_learner::Query;
use premisa_proof::Verdict;
use premisa_tptp::{FormulaId, ProblemId};

use super::Session;
use super::errand::Errand;
use super::launch::break_clashes;
use crate::job::Job;

/// The limit for each formula, and how many of its nearest premises go with it.
const LIMIT: Duration = Duration::from_millis(30);
const PREMISES: usize = 24;
/// While there are goals to prove, one part in this many of the CPU time may go to refuting.
const PARTS: u32 = 4;

/// The formulas that wait for their check.
pub(super) struct Refutations {
    /// The library's last goal, which has all the premises that any goal can use.
    problem: ProblemId,
    tool: usize,
    waiting: VecDeque<FormulaId>,
    started: u32,
}

impl Session {
    /// Has the library's new and changed formulas checked as the run goes. One that no goal can use yet, or for which
    /// no time is left, waits for a later run.
    pub fn plan_refutations(&mut self) {
        let (corpus, unchecked) = (&self.corpus, self.ledger.unchecked_formulas(&self.corpus));
        let last = corpus.problems().filter(|&it| corpus.is_in_library(it)).last();
        let Some(problem) = last.filter(|_| !unchecked.is_empty()) else { return };
        let languages = self.languages.of(corpus, problem);
        let tools = self.tstp_tools(&self.dispatcher.toolkit().searching(&languages));
        let allowed = corpus.allowed(problem);
        let waiting = unchecked.into_iter().filter(|it| allowed.contains(it.index())).collect();
        // The last tool of a prover is its automatic strategy, which does not count on a goal.
        self.refutations =
            tools.last().map(|&tool| Refutations { problem, tool, waiting, started: 0 });
    }

    /// The next check, if one is due.
    pub(super) fn next_refutation(&mut self) -> Option<(Job, Errand)> {
        let refutations = self.refutations.as_mut().filter(|it| !it.waiting.is_empty())?;
        let run = self.dispatcher.usage().total();
        let is_due = self.active.is_empty() || LIMIT * refutations.started <= run / PARTS;
        let subject = refutations.waiting.pop_front_if(|_| is_due)?;
        refutations.started += 1;
        self.selection.learner.sync(&self.corpus);
        let allowed = &self.corpus.allowed(refutations.problem);
        let query = Query { goal: &[subject], allowed, hide_own_proof: false };
        let nearest =
            self.selection.learner.rank(&self.config.search.selectors[0].ranker, query, PREMISES);
        let others = nearest.into_iter().map(|(premise, _)| premise).filter(|&it| it != subject);
        let premises = others.chain([subject]).collect();
        let mut job = Job {
            has_goal: false,
            ..Job::new(refutations.problem, premises, refutations.tool, LIMIT)
        };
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
        let clash = verdict.filter(|it| it.is_clash() && self.note_clash(job, it));
        if let Some(clash) = &clash {
            self.plan_minimisation(job, clash, cpu_ms, Errand::Refute { subject: None });
        }
        match (subject, &mut self.refutations) {
            // A clash of its neighbours may have hidden its own.
            (Some(subject), Some(refutations))
                if clash.is_some_and(|it| !it.premises().contains(&subject)) =>
            {
                refutations.waiting.push_back(subject);
            }
            (Some(subject), _) => self.ledger.note_checked(&self.corpus, subject),
            (None, _) => {}
        }
    }
}
