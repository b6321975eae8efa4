//! How problems join and leave a session.

use std::sync::Arc;
use std::time::Duration;

use premisa_proof::{Status, Verdict, has_first_order_goal, has_rare_features};
use premisa_provers::{Language, StrategyId};
use premisa_store::{AttemptRecord, Standing};
use premisa_tptp::{FormulaId, ProblemId};

use super::{Active, Error, Event, Session, Terms};
use crate::languages::languages;
use crate::policy::{Arm, Fate, Profile, Report};
use crate::transforms::has_tags;

impl Session {
    /// Makes a problem part of the run's results, and learns from its stored proof if that still holds. A library's
    /// problems enter in order.
    pub fn enter(&mut self, problem: ProblemId) -> Result<(), Error> {
        if !self.entered.contains_key(&problem) {
            let mut standing = self.store.enter(&self.theory, problem)?;
            if let Some(verdict) = standing.verdict.take() {
                self.solved += 1;
                self.take_in(problem, &verdict);
            }
            self.entered.insert(problem, Some(standing));
        }
        Ok(())
    }

    /// Learns from the stored proof of a problem that is not part of the run's results.
    pub fn recall(&mut self, problem: ProblemId) -> Result<(), Error> {
        if let Some(verdict) = self.store.recall(&self.theory, problem)? {
            self.take_in(problem, &verdict);
        }
        Ok(())
    }

    pub(super) fn take_in(&mut self, problem: ProblemId, verdict: &Verdict) {
        if verdict.is_learnable() {
            self.theory.admit(problem);
            self.selection.learner.sync(&self.theory);
            let goal = self.theory.goal_formulas(problem).next();
            goal.into_iter().for_each(|goal| self.selection.learn(goal, verdict.premises()));
        }
        if let Some(refutations) = &mut self.refutations {
            refutations.note_proof(&self.theory, problem, verdict);
        }
    }

    /// Starts work on a problem. An [`Event::Ended`] follows, at once if it is solved already. A problem that has
    /// ended may be activated again.
    pub fn activate(&mut self, problem: ProblemId, terms: Terms) -> Result<(), Error> {
        self.enter(problem)?;
        if self.active.contains_key(&problem) {
            return Ok(());
        }
        let standing = self.entered.insert(problem, None).flatten().unwrap_or_default();
        if let Some(status) =
            self.verdict(problem).map(Verdict::status).filter(|_| self.is_settled(problem))
        {
            self.policy.note_solved(problem, status.is_proof());
            self.events.push_back(Event::Ended { problem, status });
            return Ok(());
        }
        let languages = languages(&self.logics.of(&self.theory, problem));
        let mut tools = self.dispatcher.portfolio().searching(&languages);
        if tools.is_empty() {
            let names: Vec<_> = languages.iter().map(|it| it.to_string().to_uppercase()).collect();
            let reason = format!("no prover of this run reads {}", names.join(" with "));
            self.refuse(problem, Status::Inappropriate, &reason);
            return Ok(());
        }
        // Finding out who reads TF0 costs a run of each prover.
        let partial = if languages == [Language::Fof] {
            Vec::new()
        } else {
            self.partial_readers(problem, &tools)
        };
        tools.extend(&partial);
        let tools: Arc<[StrategyId]> = tools.into();
        self.selection.learner.sync(&self.theory);
        let hints = self.hints(problem, &standing);
        let goals = self.theory.goal_formulas(problem);
        let profile = Profile {
            tools: tools.iter().map(|it| it.index()).collect(),
            size: self.theory.problem_size(problem),
            goal_size: goals.map(|goal| self.theory.term(goal).nodes().len()).sum(),
            has_hint: !hints.is_empty(),
            has_tags: has_tags(&self.theory, self.selection.learner.knowledge(), problem),
            variant: terms.variant.clone(),
        };
        let past: Vec<_> = standing.attempts.iter().filter_map(|it| self.report_of(it)).collect();
        self.policy.open(problem, profile, &past);
        self.selection.open(problem, hints, standing.tried);
        self.deadlines.extend(terms.deadline.map(|deadline| (deadline, problem)));
        self.rota.push_back(problem);
        self.active.insert(problem, Active::new(tools, terms));
        Ok(())
    }

    /// The tools beside `whole` that can be given the problem's goal and its first-order premises.
    fn partial_readers(&self, problem: ProblemId, whole: &[StrategyId]) -> Vec<StrategyId> {
        let is_first_order = has_first_order_goal(&self.theory, problem);
        let mut tools = self.dispatcher.portfolio().searching(&[Language::Fof, Language::Tf0]);
        tools.retain(|tool| is_first_order && !whole.contains(tool));
        tools
    }

    /// The premises of the goal's known and fallen proofs.
    fn hints(&self, problem: ProblemId, standing: &Standing) -> Vec<FormulaId> {
        let proofs = self.selection.learner.knowledge().proofs();
        let known =
            self.theory.goal_formulas(problem).next().map_or(&[][..], |goal| proofs.of(goal));
        standing.hint.iter().chain(known.iter().flatten()).copied().collect()
    }

    /// An attempt of an earlier run, if today's tools and selectors include its own.
    fn report_of(&self, record: &AttemptRecord) -> Option<Report> {
        let arm = Arm {
            selector: self.selection.names.iter().position(|name| *name == record.ranker)?,
            count: record.count as usize,
            tool: self.dispatcher.portfolio().named(&record.strategy)?.index(),
            limit: Duration::from_millis(record.limit_ms.into()),
        };
        let fate = if record.ending == premisa_store::Ending::Timeout {
            Fate::TimedOut
        } else {
            Fate::RanDry
        };
        Some(Report { arm, fate, cpu: Duration::from_millis(record.cpu_ms.into()) })
    }

    fn refuse(&mut self, problem: ProblemId, status: Status, reason: &str) {
        let name = self.theory.problem_name(problem);
        if self.faults.may_warn() {
            tracing::warn!("{name}: {status}: {reason}");
        }
        self.store.report.refuse(problem, status, reason);
        self.events.push_back(Event::Ended { problem, status });
    }

    /// Ends work on a problem, if it is active. An [`Event::Ended`] follows.
    pub fn retire(&mut self, problem: ProblemId) {
        if let Some((job, verdict, credit)) = self.take_foreign(problem)
            && !self.is_settled(problem)
            && let Err(error) = self.commit(&job, &verdict, &credit)
        {
            self.failure = Some(error);
        }
        let Some(active) = self.active.remove(&problem) else { return };
        if let Some(deadline) = active.terms.deadline {
            self.deadlines.remove(&(deadline, problem));
        }
        if active.is_waiting() {
            self.errands
                .retain(|(job, errand)| job.problem.id != problem || errand.is_afterthought());
            for (&id, running) in self.running.iter().filter(|(_, it)| it.job.problem.id == problem)
            {
                if !running.purpose.is_afterthought() {
                    self.dispatcher.cancel(id);
                }
            }
        }
        let solution = self.store.proofs.verdict(problem).map(Verdict::status);
        self.policy.close(problem, solution.is_some_and(Status::is_proof));
        self.note_ranking(problem);
        self.selection.close(problem);
        let status = match (solution, self.faults.take_cause(problem, &active.tools)) {
            (Some(status), _) => status,
            (None, Some(cause))
                if !active.tools.iter().all(|&tool| self.faults.is_banned(tool))
                    && has_rare_features(&self.theory, problem) =>
            {
                return self.refuse(problem, Status::Inappropriate, &cause);
            }
            (None, Some(cause)) => {
                self.faults.had_errors = true;
                return self.refuse(problem, Status::Error, &cause);
            }
            (None, None) => {
                let is_cut_short = active.is_started && !active.is_done();
                self.store.report.close(
                    problem,
                    if is_cut_short { Some(premisa_store::Ending::Timeout) } else { active.end },
                )
            }
        };
        self.events.push_back(Event::Ended { problem, status });
    }

    fn note_ranking(&mut self, problem: ProblemId) {
        let tried = self.selection.tried(&self.theory, problem);
        self.store.report.note_ranking(&self.theory, problem, self.selection.best(problem), tried);
    }

    /// Gives a report that is written during the run the best premises of each problem that has been started.
    pub(super) fn note_first_rankings(&mut self) {
        let is_new = |active: &mut Active| {
            active.is_started && !std::mem::replace(&mut active.is_noted, true)
        };
        let problems =
            self.active.iter_mut().filter_map(|(&problem, it)| is_new(it).then_some(problem));
        problems.collect::<Vec<_>>().into_iter().for_each(|problem| self.note_ranking(problem));
    }

    /// Retires a problem that no longer matters, so that a prover's failure on it is no error.
    pub fn withdraw(&mut self, problem: ProblemId) {
        self.faults.note_answer(problem);
        self.retire(problem);
    }

    /// Retires a problem that has nothing left to try or to wait for.
    pub(super) fn retire_if_done(&mut self, problem: ProblemId) {
        if self.active.get(&problem).is_some_and(Active::is_done) {
            self.retire(problem);
        }
    }
}
