//! Takes in the outcome of an attempt: checks it, commits it and learns from it.

use std::time::Duration;

use premisa_proof::Verdict;
use premisa_provers::{Ending, Outcome};
use premisa_store::{AttemptRecord, Credit, Hash, Settlement, milliseconds};
use premisa_tptp::ProblemId;

use super::errand::Errand;
use super::{Error, Purpose, Running, Session};
use crate::job::Job;
use crate::policy::{Arm, Fate, Report};

/// What the policy hears of an attempt that gave no verdict.
pub(super) fn fate_without_proof(ending: &Ending) -> Fate {
    match ending {
        Ending::Timeout => Fate::TimedOut,
        Ending::Cancelled => Fate::Cancelled,
        _ => Fate::RanDry,
    }
}

impl Session {
    pub(super) fn absorb(&mut self, outcome: Outcome) -> Result<(), Error> {
        // An attempt that is not ours is a trial's.
        let Some(Running { job, key, purpose }) = self.running.remove(&outcome.id) else {
            return Ok(());
        };
        self.reserved -= job.limit;
        self.watch_for_hangs(&job, &outcome);
        let active = self.account(&job, purpose.is_afterthought());
        if active.is_some_and(|it| it.note_outcome(job.limit, outcome.wall)) {
            self.woken.push_back(job.problem.id);
        }
        match purpose {
            Purpose::Search { arm, ticket } => {
                self.absorb_search(&job, key, arm, ticket, &outcome)?
            }
            Purpose::Draft { arm, ticket } => self.absorb_draft(&job, key, arm, ticket, &outcome),
            Purpose::Errand(errand) => self.absorb_errand(&job, key, errand, &outcome)?,
        }
        self.retire_if_done(job.problem.id);
        Ok(())
    }

    fn absorb_search(
        &mut self,
        job: &Job,
        key: Hash,
        arm: Arm,
        ticket: usize,
        outcome: &Outcome,
    ) -> Result<(), Error> {
        let (judgement, record) = self.dispatcher.assess(&self.theory, job, key, outcome);
        let ranker = self.selection.names[arm.selector].clone();
        if let Some(record) = record {
            self.faults.note_answer(job.problem.id);
            self.store.record(job.problem.id, AttemptRecord { ranker: ranker.clone(), ..record });
        }
        let is_proof = matches!(judgement, Ok(Some(_)));
        let fate = if is_proof { Fate::Proved } else { fate_without_proof(&outcome.ending) };
        self.policy.observe(job.problem.id, ticket, Report { arm, fate, cpu: outcome.cpu });
        match judgement {
            Ok(Some(verdict)) => {
                self.accept(job, verdict, self.credit(job, &ranker, outcome.cpu))?
            }
            Ok(None) if matches!(outcome.ending, Ending::Saturated { .. }) => {
                self.note_saturation(job)
            }
            Ok(None) => {}
            Err(cause) => self.note_fault(job, &cause),
        }
        Ok(())
    }

    fn absorb_errand(
        &mut self,
        job: &Job,
        key: Hash,
        errand: Errand,
        outcome: &Outcome,
    ) -> Result<(), Error> {
        if errand.is_afterthought() && matches!(outcome.ending, Ending::Cancelled) {
            return Ok(());
        }
        let (judgement, record) = self.dispatcher.assess(&self.theory, job, key, outcome);
        record.into_iter().for_each(|record| self.store.attempts.insert(record));
        if let Ending::Saturated { model: Some(text) } = &outcome.ending {
            self.note_model(job, text);
        }
        let is_saturated = matches!(outcome.ending, Ending::Saturated { .. });
        let verdict = match judgement {
            Ok(verdict) => verdict,
            Err(cause) => {
                self.examine_tool(job, &cause);
                // A check that failed is left for the next run.
                if errand.is_afterthought() {
                    return Ok(());
                }
                None
            }
        };
        self.conclude(errand, job, verdict, is_saturated, outcome.cpu)
    }

    fn note_saturation(&mut self, job: &Job) {
        // A reduced goal may be false although the goal is true.
        let active = self.active.get_mut(&job.problem.id).filter(|_| job.problem.is_as_stated());
        let Some(active) = active else { return };
        let mut premises: Vec<_> = job.problem.formulas().collect();
        premises.sort_unstable();
        active.saturated.push((job.tool, premises));
        self.plan_confirmation(job);
        self.plan_model(job);
    }

    pub(super) fn credit(&self, job: &Job, ranker: &str, cpu: Duration) -> Credit {
        let portfolio = self.dispatcher.portfolio();
        Credit {
            prover: portfolio.backend_of(job.tool).name().into(),
            strategy: portfolio.name(job.tool).to_owned(),
            ranker: ranker.into(),
            count: job.problem.premises.len() as u32,
            cpu_ms: milliseconds(cpu),
            elapsed_cpu_s: self.usage().total().as_secs_f64(),
        }
    }

    /// Takes a proof. One that is not in TSTP first goes to a prover that can write it.
    pub(super) fn accept(
        &mut self,
        job: &Job,
        verdict: Verdict,
        credit: Credit,
    ) -> Result<(), Error> {
        if let Some(active) = self.active.get_mut(&job.problem.id).filter(|_| verdict.is_foreign())
        {
            let premises = verdict.premises().to_vec();
            active.foreign = Some((job.clone(), verdict, credit));
            return self.plan_reproof(job.problem.id, &premises, 0);
        }
        let is_best =
            self.verdict(job.problem.id).is_none_or(|known| verdict.is_better_than(known));
        self.settle(job, &verdict, &credit)?;
        if is_best && !verdict.is_foreign() {
            self.plan_minimisation(job, &verdict, credit.cpu_ms, Errand::Minimise);
        }
        Ok(())
    }

    /// Commits a verdict, and ends the search.
    pub(super) fn settle(
        &mut self,
        job: &Job,
        verdict: &Verdict,
        credit: &Credit,
    ) -> Result<(), Error> {
        self.commit(job, verdict, credit)?;
        if self.is_settled(job.problem.id) {
            self.retire(job.problem.id);
        }
        Ok(())
    }

    /// Stores a verdict, and learns from it.
    pub(super) fn commit(
        &mut self,
        job: &Job,
        verdict: &Verdict,
        credit: &Credit,
    ) -> Result<(), Error> {
        let was_open = self.verdict(job.problem.id).is_none();
        if let Settlement::Refuted(cause) =
            self.store.settle(&self.theory, job.problem.id, verdict, credit)
        {
            self.note_fault(job, &cause);
            return Ok(());
        }
        self.solved += usize::from(was_open);
        self.note_clash(job, verdict);
        self.take_in(job.problem.id, verdict);
        let mut implied = Vec::new();
        while let Some(problem) = self.store.next_implied(&self.theory)? {
            self.verdict(problem).cloned().inspect(|verdict| self.take_in(problem, verdict));
            implied.push(problem);
        }
        self.store.commit(&self.theory)?;
        self.solved += implied.len();
        implied.retain(|&problem| self.is_settled(problem));
        implied.into_iter().for_each(|problem| self.retire(problem));
        Ok(())
    }

    /// Whether a problem needs no more work. A library's theorem may well have a proof that does without a clash.
    pub(super) fn is_settled(&self, problem: ProblemId) -> bool {
        self.verdict(problem)
            .is_some_and(|it| !it.is_inconsistent_set() || !self.theory.is_in_library(problem))
    }

    /// Returns whether the clash is news.
    pub(super) fn note_clash(&mut self, job: &Job, verdict: &Verdict) -> bool {
        let is_new = self.store.consistency.note_inconsistent(&self.theory, verdict);
        if verdict.is_inconsistent_set() && self.theory.is_in_library(job.problem.id) {
            self.clashes = self.store.consistency.inconsistent_sets(&self.theory);
        }
        is_new
    }
}
