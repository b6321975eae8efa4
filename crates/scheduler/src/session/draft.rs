//! Searches with type tags erased. The premises that a draft's proof uses go to a second attempt on the original
//! formulas, and only that one's proof counts.

use std::time::Duration;

use premisa_proof::{Finding, Verdict};
use premisa_provers::{Outcome, StrategyId};
use premisa_store::{AttemptRecord, Hash};
use premisa_tptp::ProblemId;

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

impl Session {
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
        if let Some(active) = self.active.get(&job.problem.id)
            && let Ok(Finding::Premises(premises)) = job.finding(&self.theory, &outcome.ending)
        {
            let tools = self.tstp_tools(&active.tools);
            let spare_tools = [tools.last(), tools.get(ticket % tools.len().max(1))];
            draft.spare_tools = spare_tools.into_iter().flatten().copied().collect();
            let limit = RESTORING.1.max(outcome.cpu * RESTORING.0);
            self.plan(job.restricted_to(&premises, limit), Errand::Restore(draft));
        } else {
            self.report_draft(job.problem.id, draft);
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
            self.report_draft(job.problem.id, draft);
            let credit = self.credit(job, &self.selection.names[report.arm.selector], report.cpu);
            return self.accept(job, verdict, credit);
        }
        match draft
            .spare_tools
            .pop()
            .filter(|_| !is_saturated && self.active.contains_key(&job.problem.id))
        {
            Some(tool) => self.plan(Job { tool, ..job.clone() }, Errand::Restore(draft)),
            None => self.report_draft(job.problem.id, draft),
        }
        Ok(())
    }

    fn report_draft(&mut self, problem: ProblemId, draft: Draft) {
        draft.record.into_iter().for_each(|record| self.store.record(problem, record));
        self.policy.observe(problem, draft.ticket, draft.report);
    }
}
