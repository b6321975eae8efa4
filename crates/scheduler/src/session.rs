//! The learn, select and prove loop.
//!
//! A driver [activates](Session::activate) problems and takes [`Event`]s. The loop itself is the synchronous
//! [`Session::step`], which [`launch`]es attempts and [`receive`]s those that have finished. Only
//! [`Session::next_event`] and [`Session::finish`] ever wait.

mod external;
mod launch;
mod problems;
mod receive;
mod sharing;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Duration;

use premisa_proof::Verdict;
use premisa_provers::Usage;
use premisa_store::{Provenance, RunFacts, Standing, Stop, Store, Summary};
use premisa_tptp::{KnownProof, ProblemId, Theory};
use rustc_hash::FxHashMap;
use tokio::time::{Instant, timeout_at};

use crate::attempt_log::AttemptLog;
use crate::budget::{Budget, TimeLeft};
use crate::config::Config;
use crate::error::Error;
use crate::events::{Event, Events};
use crate::executor::Executor;
use crate::load::Load;
use crate::policy::{self, Feedback, Policy, Profile};
use crate::selection::Selection;
use crate::state::State;
use crate::technique::{self, Technique};
use crate::trials::Trials;

/// The time that is kept back to write the results: a fixed part, one for each problem and one for each proof.
const CLOSING_TIME: [Duration; 3] =
    [Duration::from_millis(30), Duration::from_micros(15), Duration::from_micros(60)];

/// What a run is told at its start.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The configuration.
    pub config: Config,
    /// What the run may use.
    pub budget: Budget,
    /// Fixes the run's random choices.
    pub seed: u64,
    /// How to read the input again, for `summary.json`.
    pub input: serde_json::Value,
}

/// What a finished run leaves.
pub struct Closing {
    /// The counts that were published.
    pub summary: Summary,
    /// The CPU time that was used.
    pub usage: Usage,
    /// Whether a prover was broken, or failed on every attempt at some problem.
    pub had_errors: bool,
}

/// One run of the loop.
pub struct Session {
    settings: Settings,
    state: State,
    policy: Box<dyn Policy>,
    techniques: Vec<Box<dyn Technique>>,
    /// The problems of the run. Until one is activated, this holds what earlier runs left of it.
    entered: FxHashMap<ProblemId, Option<Standing>>,
    /// The problems whose verdicts have ceased to hold, until the driver takes them.
    reopened: Vec<ProblemId>,
    events: Events,
    load: Load,
    sharing: Option<sharing::Sharing>,
    /// The active problems that wait for their first answer from a live ranker, with what the policy is then told.
    unranked: FxHashMap<ProblemId, (Profile, Vec<Feedback>)>,
    attempt_log: Option<AttemptLog>,
    /// What the summary says of the run's input and settings.
    pub provenance: Provenance,
}

/// What the loop wants after a step.
enum Step {
    Tell(Event),
    /// It has done something, and may have more to do.
    Continue,
    /// It has nothing to do until this time, or until an attempt finishes.
    Wait(Instant),
}

impl Session {
    /// A session with no active problem.
    pub fn new(theory: Theory, executor: Executor, store: Store, mut settings: Settings) -> Self {
        let Settings { config, seed, budget, .. } = &mut settings;
        config.prior.extend(store.learned.posterior.clone());
        let mut selection = Selection::new(config, *seed);
        selection.is_counted = executor.is_counted();
        let now = if selection.is_counted { budget.start } else { Instant::now() };
        Self {
            policy: policy::configured(config, executor.portfolio(), *seed),
            techniques: technique::configured(&config.search),
            state: State {
                theory,
                logics: Default::default(),
                active: Default::default(),
                selection,
                requested: VecDeque::new(),
                executor,
                faults: Default::default(),
                store,
                solved: 0,
            },
            settings,
            entered: FxHashMap::default(),
            reopened: Vec::new(),
            events: Events::new(now),
            load: Load::new(Instant::now()),
            sharing: None,
            unranked: FxHashMap::default(),
            attempt_log: None,
            provenance: Provenance::default(),
        }
    }

    /// Works until there is something to tell. It is cancel-safe.
    pub async fn next_event(&mut self) -> Result<Event, Error> {
        loop {
            match self.step()? {
                Step::Tell(event) => return Ok(event),
                Step::Continue => tokio::task::yield_now().await,
                // Counted time passes only when an attempt finishes.
                Step::Wait(_) if self.state.executor.is_counted() => {
                    let finished = self.state.executor.next(&self.state.theory).await?;
                    self.receive(finished);
                }
                Step::Wait(alarm) => {
                    let (start, State { executor, theory, .. }) = (Instant::now(), &mut self.state);
                    let finished = timeout_at(alarm, executor.next(theory)).await;
                    self.load.note_slack(start.elapsed());
                    if let Ok(finished) = finished {
                        self.receive(finished?);
                    }
                }
            }
        }
    }

    fn step(&mut self) -> Result<Step, Error> {
        while let Some(finished) = self.state.executor.try_next(&self.state.theory)? {
            self.receive(finished);
        }
        self.take_implied_proofs()?;
        self.hear_rankers()?;
        let now = self.now();
        while let Some((_, problem)) = self.state.active.next_deadline().filter(|it| it.0 <= now) {
            self.retire(problem);
        }
        if self.events.tick(now) {
            self.tick(now)?;
        }
        let left = self.time_left();
        let stop = self.spent_budget(left);
        // Nothing is gained by waiting for more proofs to share the commit if the driver has to act first.
        let is_urgent = stop.is_some() || self.state.active.is_empty();
        let is_due = || !self.state.executor.is_counted() && self.state.store.is_commit_due();
        if self.events.awaits_commit() && (is_urgent || is_due()) {
            self.commit()?;
        }
        if let Some(event) = self.events.pop().or(stop.map(Event::Stopped)) {
            return Ok(Step::Tell(event));
        }
        let launch = if self.sharing.is_some() { Self::launch_in_shares } else { Self::launch };
        if launch(self, left) {
            return Ok(Step::Continue);
        }
        if self.state.executor.outstanding() == 0 && self.state.active.is_empty() {
            return Ok(Step::Tell(Event::Idle));
        }
        let deadline = self.state.active.next_deadline().map(|(deadline, _)| deadline);
        let end = left.wall.and_then(|wall| now.checked_add(wall));
        let poll = self.state.selection.external.is_busy().then(|| now + external::RANKER_POLL);
        let alarms = [deadline, end, poll].into_iter().flatten();
        Ok(Step::Wait(alarms.fold(self.events.alarm(now), Instant::min)))
    }

    fn tick(&mut self, now: Instant) -> Result<(), Error> {
        self.state.selection.external.read_clocks();
        if self.events.is_whole_second() {
            self.flush_attempt_log()?;
            self.commit()?;
            self.state.selection.retrain(self.usage().total(), self.time_left().cpu);
        }
        // A server is often not polled at all, which would look like a lack of time. Counted work ignores the load.
        if self.sharing.is_none() && !self.state.executor.is_counted() {
            self.policy.set_overhead(self.load.review(now, self.slots()));
        }
        Ok(())
    }

    /// From now on, writes a line of JSON for each attempt that ends.
    pub fn log_attempts(&mut self, out: impl std::io::Write + 'static) {
        self.attempt_log = Some(AttemptLog::new(Box::new(out)));
    }

    fn flush_attempt_log(&mut self) -> Result<(), Error> {
        self.attempt_log.iter_mut().try_for_each(AttemptLog::flush).map_err(Error::AttemptLog)
    }

    fn commit(&mut self) -> Result<(), Error> {
        self.state.store.commit(&self.state.theory)?;
        self.events.note_commit();
        Ok(())
    }

    fn spent_budget(&self, left: TimeLeft) -> Option<Stop> {
        if left.wall == Some(Duration::ZERO) {
            return Some(Stop::Wall);
        }
        let is_spent =
            self.state.executor.outstanding() == 0 && self.longest_attempt(left).is_none();
        is_spent.then_some(Stop::Cpu)
    }

    /// Whether there are events that have not been taken.
    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    /// Takes those events without doing any more work.
    pub fn take_events(&mut self) -> Result<Vec<Event>, Error> {
        if self.events.awaits_commit() {
            self.commit()?;
        }
        Ok(std::iter::from_fn(|| self.events.pop()).collect())
    }

    /// Writes the results so far.
    pub fn publish(&mut self, stop: Option<Stop>) -> Result<Summary, Error> {
        self.state.store.learned.posterior.extend(self.policy.posterior());
        self.report_first_rankings();
        self.state.selection.external.read_clocks();
        let effort = self.state.executor.is_counted().then(|| self.usage().total());
        let (usage, State { theory, executor, store, .. }) = (self.real_usage(), &mut self.state);
        // Asking for a version costs a run of the prover.
        let backends = executor.portfolio().backends().filter(|_| store.is_persistent());
        let facts = RunFacts {
            seed: self.settings.seed,
            provers: backends.map(|(_, it)| (it.name().into(), it.version().into())).collect(),
            cpu_seconds: usage.total().as_secs_f64(),
            own_cpu_seconds: usage.own.as_secs_f64(),
            wall_seconds: self.settings.budget.start.elapsed().as_secs_f64(),
            attempts: usage.attempts,
            stop_reason: stop,
            input: self.settings.input.clone(),
            effort_seconds: effort.map(|it| it.as_secs_f64()),
            provenance: self.provenance.clone(),
        };
        let summary = store.publish(theory, &facts)?;
        self.events.note_commit();
        Ok(summary)
    }

    /// Ends all attempts, keeps the proofs that came in time, and writes the results. The events that arise from this
    /// are left for [`Session::take_events`].
    pub async fn finish(&mut self, stop: Stop) -> Result<Closing, Error> {
        for finished in self.state.executor.shutdown(&self.state.theory).await {
            self.receive(finished);
        }
        self.take_implied_proofs()?;
        self.state.active.ids().into_iter().for_each(|problem| self.retire(problem));
        self.take_implied_proofs()?;
        let summary = self.publish(Some(stop))?;
        self.flush_attempt_log()?;
        Ok(Closing { summary, usage: self.usage(), had_errors: self.state.faults.had_errors })
    }

    /// Everything that has been read.
    pub fn theory(&self) -> &Theory {
        &self.state.theory
    }

    /// The theory, to load further problems into.
    pub fn theory_mut(&mut self) -> &mut Theory {
        &mut self.state.theory
    }

    /// The results so far.
    pub fn store(&self) -> &Store {
        &self.state.store
    }

    /// The store, for what only the driver knows, such as a file that could not be read.
    pub fn store_mut(&mut self) -> &mut Store {
        &mut self.state.store
    }

    /// The configuration.
    pub fn config(&self) -> &Config {
        &self.settings.config
    }

    /// The solution of a problem that has been entered.
    pub fn verdict(&self, problem: ProblemId) -> Option<&Verdict> {
        self.state.store.proofs.verdict(problem)
    }

    /// How many entered problems are solved, in this run or an earlier one.
    pub fn solved(&self) -> usize {
        self.state.solved
    }

    /// How many attempts run at once.
    pub fn slots(&self) -> usize {
        self.state.executor.slots()
    }

    /// The CPU time so far, or the counted work if that is the run's clock.
    pub fn usage(&self) -> Usage {
        let usage = self.state.executor.usage();
        Usage { provers: usage.provers + self.state.selection.unseen_time(), ..usage }
    }

    fn real_usage(&self) -> Usage {
        let usage = self.state.executor.real_usage();
        Usage { provers: usage.provers + self.state.selection.external.cpu(), ..usage }
    }

    /// The time by the run's clock. Whatever may change the course of a run must go by this.
    pub fn now(&self) -> Instant {
        match self.state.executor.is_counted() {
            true => self.settings.budget.start + self.usage().total() / self.slots().max(1) as u32,
            false => Instant::now(),
        }
    }

    /// The budget.
    pub fn budget(&self) -> Budget {
        self.settings.budget
    }

    /// Replaces the budget, as for the next batch of a competition.
    pub fn set_budget(&mut self, budget: Budget) {
        self.settings.budget = budget;
    }

    /// What is left of the budget for work.
    pub fn time_left(&self) -> TimeLeft {
        self.settings.budget.left(self.usage().total(), self.closing_time())
    }

    pub(crate) fn closing_time(&self) -> Duration {
        let [fixed, per_problem, per_proof] = CLOSING_TIME;
        fixed + per_problem * self.entered.len() as u32 + per_proof * self.state.solved as u32
    }

    /// Has the learner index what has been read now, and not when the next problem is activated.
    pub fn index_theory(&mut self) {
        self.state.selection.learner.sync(&self.state.theory);
    }

    /// Also brings the main ranker's model up to date, so that the next problem does not wait for that.
    pub fn warm_up(&mut self) {
        self.index_theory();
        self.learner().prepare(self.state.selection.main_ranker());
    }

    /// What has been learned, as of the last [`Session::index_theory`].
    pub fn learner(&self) -> &premisa_learner::Learner {
        &self.state.selection.learner
    }

    /// Learns from a known proof. Its premises are also the first guess for its goal, if that is activated later.
    pub fn learn(&mut self, proof: &KnownProof) {
        self.index_theory();
        self.state.selection.learn(proof.goal, &proof.premises);
    }

    /// Lets the techniques look after the results in the background: they check a library's consistency, and the steps
    /// of proofs that are only weakly checked.
    pub fn maintain(&mut self) {
        self.techniques.iter_mut().for_each(|it| it.maintain(&mut self.state));
    }

    /// In place of [`Session::maintain`], checks only the consistency of the formulas that the last run did not have.
    pub fn check_new_formulas(&mut self) {
        self.techniques.iter_mut().for_each(|it| it.check_new_formulas(&mut self.state));
    }

    /// The learner, and a runner of fixed attempts on this session's workers and cache. Running attempts are dropped.
    pub(crate) fn trials(&mut self) -> (&premisa_learner::Learner, Trials<'_>) {
        self.index_theory();
        let State { theory, selection, executor, store, .. } = &mut self.state;
        executor.abandon_all();
        (&selection.learner, Trials::new(theory, executor, store))
    }

    /// What the policy has learned, in the form of a configuration's `[prior]`.
    pub(crate) fn posterior(&self) -> std::collections::BTreeMap<String, f32> {
        self.policy.posterior()
    }
}
