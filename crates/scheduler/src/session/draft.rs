//! Searches with type tags erased. The premises that a draft's proof uses go to a second attempt on the original
//! formulas, and only that one's proof counts.

use std::time::Duration;

use premisa_learner::has_naked_variable;
use premisa_proof::{Verdict, draft_premises, draft_text, plain_goal};
use premisa_provers::{Ending, Outcome, StrategyId};
use premisa_store::{AttemptRecord, Hash};
use premisa_tptp::{ContentHash, ProblemId, Term};

use super::absorb::fate_without_proof;
use super::errand::Errand;
use super::{Error, Session};
use crate::job::Job;
use crate::policy::{Arm, Fate, Report};

/// The second attempt gets this many times the draft's CPU time, and at least the second figure.
const RESTORING: (u32, Duration) = (4, Duration::from_millis(80));

/// A draft that has ended. The policy and the store hear of it only when it is known whether a proof came of it.
pub(super) struct Draft {
    ticket: usize,
    report: Report,
    record: Option<AttemptRecord>,
    /// The tools that have yet to try.
    spare_tools: Vec<StrategyId>,
}

/// The key of the draft of the job with this key.
pub(super) fn draft_key(key: Hash) -> Hash {
    ContentHash::of(&[&key[..], b"erased"].concat()).0
}

impl Session {
    /// Whether there are tags to erase in this problem.
    pub(super) fn may_erase(&self, problem: ProblemId) -> bool {
        self.selection.learner.knowledge().has_tags() && plain_goal(&self.theory, problem).is_some()
    }

    /// Whether an arm is a draft. The whole problem never is, since its saturation may settle it.
    pub(super) fn is_draft(&self, problem: ProblemId, arm: Arm) -> bool {
        self.config.search.selectors[arm.selector].erase
            && arm.count < self.selection.outlook(problem).size
            && self.may_erase(problem)
    }

    /// The text of a job's draft.
    pub(super) fn draft_of(&self, job: &Job) -> String {
        let (theory, knowledge) = (&self.theory, self.selection.learner.knowledge());
        let untyped = job.premises.iter().filter(|&&it| !theory.language(it).is_typed());
        let mut premises: Vec<_> =
            untyped.map(|&it| (it, knowledge.erase_tags(theory.term(it)))).collect();
        premises.retain(|(_, nodes)| !has_naked_variable(Term::new(nodes)));
        let goal = theory.term(theory.unit(theory.goals(job.problem)[0]).formula);
        let goal = knowledge.erase_tags(job.reduction.as_ref().map_or(goal, |it| it.term()));
        draft_text(theory, &premises, &goal)
    }

    pub(super) fn absorb_draft(
        &mut self,
        job: &Job,
        key: Hash,
        arm: Arm,
        ticket: usize,
        outcome: &Outcome,
    ) {
        let fate = fate_without_proof(&outcome.ending);
        // The text is ours, so neither a proof, nor a saturation, nor a prover's failure says anything of the problem.
        let ending = if fate == Fate::TimedOut {
            premisa_store::Ending::Timeout
        } else {
            premisa_store::Ending::GaveUp
        };
        let ranker = self.selection.names[arm.selector].clone();
        let record = self.dispatcher.record(job, key, outcome).map(|it| AttemptRecord {
            ranker,
            ending,
            ..it
        });
        let report = Report { arm, fate, cpu: outcome.cpu };
        let mut draft = Draft { ticket, report, record, spare_tools: Vec::new() };
        if let Ending::Proof { text, .. } = &outcome.ending
            && let Some(active) = self.active.get(&job.problem)
            && let Some(mut premises) = draft_premises(text)
        {
            premises.retain(|premise| job.premises.contains(premise));
            let tools = self.tstp_tools(&active.tools);
            let spare_tools = [tools.last(), tools.get(ticket % tools.len().max(1))];
            draft.spare_tools = spare_tools.into_iter().flatten().copied().collect();
            let limit = RESTORING.1.max(outcome.cpu * RESTORING.0);
            self.plan(Job { premises, limit, seed: 0, ..job.clone() }, Errand::Restore(draft));
        } else {
            self.report_draft(job.problem, draft);
        }
    }

    pub(super) fn conclude_restoring(
        &mut self,
        mut draft: Draft,
        job: &Job,
        verdict: Option<Verdict>,
        is_saturated: bool,
    ) -> Result<(), Error> {
        if let Some(verdict) = verdict {
            let report = draft.report;
            draft.report.fate = Fate::Proved;
            draft.record.iter_mut().for_each(|record| record.ending = premisa_store::Ending::Proof);
            self.report_draft(job.problem, draft);
            let credit = self.credit(job, &self.selection.names[report.arm.selector], report.cpu);
            return self.accept(job, verdict, credit);
        }
        match draft
            .spare_tools
            .pop()
            .filter(|_| !is_saturated && self.active.contains_key(&job.problem))
        {
            Some(tool) => self.plan(Job { tool, ..job.clone() }, Errand::Restore(draft)),
            None => self.report_draft(job.problem, draft),
        }
        Ok(())
    }

    fn report_draft(&mut self, problem: ProblemId, draft: Draft) {
        draft.record.into_iter().for_each(|record| self.store.record(problem, record));
        self.policy.observe(problem, draft.ticket, draft.report);
    }
}
