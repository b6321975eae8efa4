//! Attempts that the policy does not choose: they follow from an outcome, or from a change of the library.

use std::time::Duration;

use premisa_proof::{Verdict, may_disprove};
use premisa_provers::StrategyId;
use premisa_store::Credit;
use premisa_tptp::{FormulaId, ProblemId};

use super::draft::Draft;
use super::{Error, Session};
use crate::job::Job;

/// The least time for the complete strategy to repeat a saturation.
const CONFIRMATION: Duration = Duration::from_secs(2);
/// The limits for getting a TSTP proof of what another prover has proved, each with the next tool.
const REPROOFS: [Duration; 4] = [
    Duration::from_millis(100),
    Duration::from_millis(100),
    Duration::from_millis(300),
    Duration::from_secs(1),
];

pub(super) enum Errand {
    /// Proves a theorem again from the premises that its proof used, in the hope of using fewer.
    Minimise,
    /// Repeats a saturation of the whole problem with a complete strategy.
    Confirm,
    /// Gets a TSTP proof for a proof in another format.
    Reprove { round: usize },
    /// Looks for a contradiction among premises, without the goal. `subject` is the one that is being checked.
    Refute { subject: Option<FormulaId> },
    /// Gets a finite model of a saturated slice.
    FindModel,
    /// Proves from the original formulas what a draft proved without their type tags.
    Restore(Draft),
}

impl Errand {
    /// Whether its problem need not wait for it.
    pub fn is_afterthought(&self) -> bool {
        matches!(self, Self::Minimise | Self::Refute { .. } | Self::FindModel)
    }
}

impl Session {
    pub(super) fn conclude(
        &mut self,
        errand: Errand,
        job: &Job,
        verdict: Option<Verdict>,
        is_saturated: bool,
        cpu: Duration,
    ) -> Result<(), Error> {
        let credit = self.credit(job, "", cpu);
        match (errand, verdict) {
            (Errand::Minimise | Errand::Confirm, Some(verdict)) => {
                self.accept(job, verdict, credit)
            }
            (Errand::Confirm, None) if is_saturated => {
                let verdict = job.problem.disproof(&self.theory);
                verdict.map_or(Ok(()), |verdict| self.settle(job, &verdict, &credit))
            }
            (Errand::Reprove { .. }, Some(verdict)) if !verdict.is_foreign() => {
                // The search that found it keeps the credit.
                let first = self.take_foreign(job.problem.id).map(|(.., first)| first);
                let prover = credit.prover.clone();
                self.accept(job, verdict, Credit { prover, ..first.unwrap_or(credit) })
            }
            (Errand::Reprove { round }, _) => self.plan_reproof(
                job.problem.id,
                &job.problem.formulas().collect::<Vec<_>>(),
                round + 1,
            ),
            (Errand::Restore(draft), verdict) => {
                self.conclude_restoring(draft, job, verdict, is_saturated)
            }
            (Errand::Refute { subject }, verdict) => {
                self.conclude_refutation(subject, job, verdict, credit.cpu_ms);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn plan_minimisation(
        &mut self,
        job: &Job,
        verdict: &Verdict,
        cpu_ms: u32,
        errand: Errand,
    ) {
        let mut premises = verdict.premises().to_vec();
        premises.retain(|premise| job.problem.formulas().any(|it| it == *premise));
        if self.config.search.minimise && (2..job.problem.premises.len()).contains(&premises.len())
        {
            let limit = Duration::from_millis(u64::from(cpu_ms) + 10);
            self.plan(job.restricted_to(&premises, limit), errand);
        }
    }

    /// After a saturation: if it was of the whole problem, has a complete strategy repeat it.
    pub(super) fn plan_confirmation(&mut self, job: &Job) {
        let Some(active) = self.active.get(&job.problem.id) else { return };
        let is_whole = job.problem.premises.len() >= self.selection.outlook(job.problem.id).size;
        if !is_whole || !may_disprove(&self.theory, job.problem.id) {
            return;
        }
        let portfolio = self.dispatcher.portfolio();
        let reads =
            |backend| active.tools.iter().any(|&tool| portfolio.backend_id(tool) == backend);
        let complete = (portfolio.with_role(premisa_provers::Role::Complete))
            .filter(|&it| !self.faults.is_banned(it) && reads(portfolio.backend_id(it)));
        for tool in complete.collect::<Vec<_>>() {
            let mut job = Job::new(
                job.problem.id,
                job.problem.formulas().collect(),
                tool,
                CONFIRMATION.max(job.limit),
            );
            let key = self.dispatcher.key(&self.theory, &mut job);
            // The complete strategy's own saturation may be cached without its verdict, if a run was killed.
            let is_settled = self.store.attempts.is_saturated(&key);
            let is_planned = self
                .errands
                .iter()
                .any(|(it, _)| (it.problem.id, it.tool) == (job.problem.id, tool))
                || self
                    .running
                    .values()
                    .any(|it| (it.job.problem.id, it.job.tool) == (job.problem.id, tool));
            if !is_planned && (is_settled || !self.is_known_to_fail(&job, &key)) {
                self.plan(job, Errand::Confirm);
            }
        }
    }

    /// After the last round, the foreign proof has to do.
    pub(super) fn plan_reproof(
        &mut self,
        problem: ProblemId,
        premises: &[FormulaId],
        round: usize,
    ) -> Result<(), Error> {
        let tools = self.active.get(&problem).map(|active| self.tstp_tools(&active.tools));
        if let (Some(tools), Some(&limit)) =
            (tools.filter(|it| !it.is_empty()), REPROOFS.get(round))
        {
            let tool = tools[round * tools.len() / REPROOFS.len()];
            self.plan(Job::new(problem, premises.to_vec(), tool, limit), Errand::Reprove { round });
        } else if let Some((job, verdict, credit)) = self.take_foreign(problem) {
            self.settle(&job, &verdict, &credit)?;
        }
        Ok(())
    }

    pub(super) fn take_foreign(&mut self, problem: ProblemId) -> Option<(Job, Verdict, Credit)> {
        self.active.get_mut(&problem)?.foreign.take()
    }

    pub(super) fn tstp_tools(&self, tools: &[StrategyId]) -> Vec<StrategyId> {
        let writes_tstp = |&tool: &StrategyId| {
            !self.faults.is_banned(tool) && self.dispatcher.portfolio().writes_tstp(tool)
        };
        tools.iter().copied().filter(writes_tstp).collect()
    }
}
