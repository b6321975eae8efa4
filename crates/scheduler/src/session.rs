//! The learn–select–prove loop.
//!
//! A driver [activates](Session::activate) problems and takes [`Event`]s. Between two events the session
//! keeps every core busy: it asks the policy for attempts, and learns from their outcomes.

mod absorb;
mod draft;
mod errand;
mod faults;
mod guidance;
mod launch;
mod pressure;
mod refutation;
mod roster;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use premisa_proof::{Status, Verdict};
use premisa_provers::PoolError;
use premisa_tptp::{Corpus, FormulaId, KnownProof, ProblemId};
use rustc_hash::FxHashMap;
use tokio::time::{Instant, timeout_at};

use self::errand::Errand;
use self::faults::Faults;
use self::pressure::Pressure;
use self::refutation::Refutations;
use crate::config::Config;
use crate::dispatcher::{Dispatcher, Usage};
use crate::job::Job;
use crate::languages::Languages;
use crate::ledger::{Ending, Ledger, LedgerError, RunFacts, Standing, Summary};
use crate::policy::{self, Arm, Policy};
use crate::selection::Selection;
use crate::trials::Trials;
use crate::unfolding::Unfolder;

const TICK: Duration = Duration::from_millis(250);
/// Failed attempts are committed at every so many ticks.
const TICKS_PER_FLUSH: u64 = 4;
/// The name under which the store keeps what the policy has learned.
const BELIEFS: &str = "prior";
/// What is kept back from a budget to write the results: a fixed part, one for each problem and one for each proof.
const CLOSING_TIME: [Duration; 3] =
    [Duration::from_millis(30), Duration::from_micros(15), Duration::from_micros(60)];

/// What a run may use.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// When the run began, loading included.
    pub start: Instant,
    /// The CPU time of this process and all its descendants.
    pub cpu: Option<Duration>,
    /// The time from the start.
    pub wall: Option<Duration>,
}

/// What one problem may use.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    /// When work on it ends.
    pub deadline: Option<Instant>,
    /// The sum of its attempts' times.
    pub prover_time: Option<Duration>,
    /// Which of several encodings of a task it is. The policy learns what each label is worth.
    pub variant: Option<Arc<str>>,
}

/// What a driver or a display hears from a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The problem's first attempt has been queued.
    Started(ProblemId),
    /// Work on an activated problem is over. A solution is committed by now, and [`Session::verdict`] has it.
    Ended {
        /// The problem.
        problem: ProblemId,
        /// What is known of it.
        status: Status,
    },
    /// A quarter of a second has passed.
    Tick,
    /// No problem is active and no attempt runs.
    Idle,
    /// The budget is used up.
    Stopped(Stop),
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Nothing was left to try.
    Done,
    /// Nothing was to be tried.
    Rechecked,
    /// The CPU budget was used up.
    Cpu,
    /// The wall-clock budget was used up.
    Wall,
    /// A signal asked for it.
    Interrupted,
    /// An error ended it.
    Failed,
}

/// Why a run cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Results cannot be kept.
    #[error(transparent)]
    Ledger(#[from] LedgerError),
    /// Provers cannot be run.
    #[error(transparent)]
    Pool(#[from] PoolError),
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

/// A problem that is being worked on.
struct Active {
    tools: Arc<[usize]>,
    /// Those of them that read only its first-order part.
    partial: Vec<usize>,
    terms: Terms,
    is_started: bool,
    /// Whether the ledger has had its ranking.
    is_noted: bool,
    /// Why it gets no more attempts: `GaveUp` if none is left, or `Timeout` if its time is used up.
    end: Option<Ending>,
    /// Its attempts that are running or waiting to.
    pending: usize,
    /// The time that its attempts took, and the limits of those that are pending.
    spent: Duration,
    promised: Duration,
    /// Whether it waits to see what its pending attempts leave of its time.
    is_parked: bool,
    /// The sorted premises that each tool saturated.
    saturated: Vec<(usize, Vec<FormulaId>)>,
}

impl Active {
    /// Its time that has not been spent, if it has a limit.
    fn time_left(&self) -> Option<Duration> {
        self.terms.prover_time.map(|time| time.saturating_sub(self.spent))
    }
}

/// An attempt in the pool.
struct Running {
    job: Job,
    key: [u8; 16],
    purpose: Purpose,
}

enum Purpose {
    Search { arm: Arm, ticket: usize },
    Draft { arm: Arm, ticket: usize },
    Errand(Errand),
}

impl Purpose {
    fn is_afterthought(&self) -> bool {
        matches!(self, Self::Errand(errand) if errand.is_afterthought())
    }
}

/// One run's state.
pub struct Session {
    corpus: Corpus,
    config: Config,
    seed: u64,
    budget: Budget,
    dispatcher: Dispatcher,
    ledger: Ledger,
    selection: Selection,
    unfolder: Unfolder,
    policy: Box<dyn Policy>,
    languages: Languages,
    faults: Faults,
    pressure: Pressure,
    /// What the store knew of each problem that has been entered, until it is activated.
    entered: FxHashMap<ProblemId, Option<Standing>>,
    active: FxHashMap<ProblemId, Active>,
    deadlines: BTreeSet<(Instant, ProblemId)>,
    /// Active problems, in the order in which spare time ranks them again.
    rota: VecDeque<ProblemId>,
    /// Parked problems that have had an outcome.
    woken: VecDeque<ProblemId>,
    errands: VecDeque<(Job, Errand)>,
    refutations: Option<Refutations>,
    running: FxHashMap<u64, Running>,
    /// The sum of the running attempts' limits.
    reserved: Duration,
    /// Sets of a library's premises that contradict each other, each with its newest member last.
    clashes: Vec<Vec<FormulaId>>,
    /// How to read the input again.
    input: serde_json::Value,
    events: VecDeque<Event>,
    ticks: u64,
    next_tick: Instant,
    solved: usize,
}

impl Session {
    /// A session with no active problem.
    pub fn new(
        corpus: Corpus,
        mut config: Config,
        mut dispatcher: Dispatcher,
        ledger: Ledger,
        budget: Budget,
        seed: u64,
    ) -> Self {
        // Beliefs only speed a run up, so ones that cannot be read are done without.
        let stored = ledger.blob(BELIEFS).and_then(|blob| serde_json::from_slice(&blob).ok());
        config.prior.append(&mut stored.unwrap_or_default());
        dispatcher.toolkit.has_passing_keys = !ledger.is_kept();
        Self {
            clashes: ledger.clashes(&corpus),
            selection: Selection::new(&config, seed),
            policy: policy::configured(&config, &policy::tool_names(dispatcher.toolkit()), seed),
            corpus,
            config,
            seed,
            budget,
            dispatcher,
            ledger,
            unfolder: Unfolder::default(),
            languages: Languages::default(),
            faults: Faults::default(),
            pressure: Pressure::new(Instant::now()),
            entered: FxHashMap::default(),
            active: FxHashMap::default(),
            deadlines: BTreeSet::new(),
            rota: VecDeque::new(),
            woken: VecDeque::new(),
            errands: VecDeque::new(),
            refutations: None,
            running: FxHashMap::default(),
            reserved: Duration::ZERO,
            input: serde_json::Value::Null,
            events: VecDeque::new(),
            ticks: 0,
            next_tick: Instant::now() + TICK,
            solved: 0,
        }
    }

    /// Works until there is something to tell. It is cancel-safe.
    pub async fn next_event(&mut self) -> Result<Event, Error> {
        loop {
            while let Some(outcome) = self.dispatcher.try_next_outcome()? {
                self.absorb(outcome)?;
            }
            self.keep_time()?;
            if let Some(event) = self.events.pop_front() {
                return Ok(event);
            }
            if let Some(stop) = self.spent_budget() {
                return Ok(Event::Stopped(stop));
            }
            if self.launch() || !self.events.is_empty() {
                tokio::task::yield_now().await;
            } else if self.running.is_empty() && self.active.is_empty() {
                return Ok(Event::Idle);
            } else {
                let start = Instant::now();
                let outcome = timeout_at(self.next_alarm(), self.dispatcher.next_outcome()).await;
                self.pressure.note_slack(start.elapsed());
                outcome.map_or(Ok(()), |outcome| self.absorb(outcome?))?;
            }
        }
    }

    fn keep_time(&mut self) -> Result<(), Error> {
        let now = Instant::now();
        while let Some(&(_, problem)) = self.deadlines.first().filter(|&&(end, _)| end <= now) {
            self.keep_foreign_proofs(Some(problem))?;
            self.retire(problem);
        }
        if now >= self.next_tick {
            (self.ticks, self.next_tick) = (self.ticks + 1, now + TICK);
            if self.ticks.is_multiple_of(TICKS_PER_FLUSH) {
                self.ledger.flush()?;
                self.selection.retrain(self.usage().total(), self.cpu_left());
            }
            self.policy.set_toll(self.pressure.review(now, self.dispatcher.slots()));
            self.events.push_back(Event::Tick);
        }
        Ok(())
    }

    fn next_alarm(&self) -> Instant {
        let deadline = self.deadlines.first().map(|&(end, _)| end);
        let end = self.wall_left().and_then(|left| Instant::now().checked_add(left));
        deadline.into_iter().chain(end).fold(self.next_tick, Instant::min)
    }

    fn closing_time(&self) -> Duration {
        CLOSING_TIME[0]
            + CLOSING_TIME[1] * self.entered.len() as u32
            + CLOSING_TIME[2] * self.solved as u32
    }

    /// The CPU time that is left for work, if there is such a limit.
    pub fn cpu_left(&self) -> Option<Duration> {
        Some(self.budget.cpu?.saturating_sub(self.usage().total() + self.closing_time()))
    }

    /// The wall-clock time that is left for work, if there is such a limit.
    pub fn wall_left(&self) -> Option<Duration> {
        Some(self.budget.wall?.saturating_sub(self.budget.start.elapsed() + self.closing_time()))
    }

    fn spent_budget(&self) -> Option<Stop> {
        if self.wall_left() == Some(Duration::ZERO) {
            return Some(Stop::Wall);
        }
        (self.running.is_empty() && self.affordable().is_none()).then_some(Stop::Cpu)
    }

    /// Replaces the budget, as for the next batch of a competition.
    pub fn set_budget(&mut self, budget: Budget) {
        self.budget = budget;
    }

    /// Says how to read the input again, for `summary.json`.
    pub fn set_input(&mut self, input: serde_json::Value) {
        self.input = input;
    }

    /// The budget.
    pub fn budget(&self) -> Budget {
        self.budget
    }

    /// Everything that has been read.
    pub fn corpus(&self) -> &Corpus {
        &self.corpus
    }

    /// The corpus, to load further problems into.
    pub fn corpus_mut(&mut self) -> &mut Corpus {
        &mut self.corpus
    }

    /// The ledger, for problems that could not be loaded.
    pub fn ledger_mut(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    /// The configuration.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The solution of a problem that has been entered.
    pub fn verdict(&self, problem: ProblemId) -> Option<&Verdict> {
        self.ledger.verdict(problem)
    }

    /// How many entered problems are solved, in this run or an earlier one.
    pub fn solved(&self) -> usize {
        self.solved
    }

    /// How many provers run at once.
    pub fn slots(&self) -> usize {
        self.dispatcher.slots()
    }

    /// The CPU time so far.
    pub fn usage(&self) -> Usage {
        self.dispatcher.usage()
    }

    /// Takes in what has been read now, and not when the next problem is activated.
    pub fn study(&mut self) {
        self.selection.learner.sync(&self.corpus);
    }

    /// Learns from a known proof. It is also the first guess for its goal, if that is activated later.
    pub fn teach(&mut self, proof: &KnownProof) {
        self.selection.learner.sync(&self.corpus);
        self.selection.learn(proof.goal, &proof.premises);
    }

    /// The learner, and a runner of fixed jobs on this session's provers and cache. Running attempts are dropped.
    pub fn trials(&mut self) -> (&premisa_learner::Learner, Trials<'_>) {
        self.running.drain().for_each(|(id, _)| self.dispatcher.cancel(id));
        self.reserved = Duration::ZERO;
        self.selection.learner.sync(&self.corpus);
        (&self.selection.learner, Trials::new(&self.corpus, &mut self.dispatcher, &mut self.ledger))
    }

    /// What the policy has learned about arms, as a configuration's `[prior]`.
    pub fn beliefs(&self) -> BTreeMap<String, f32> {
        self.policy.beliefs()
    }

    /// Writes the results so far.
    pub fn publish(&mut self, stop: Option<Stop>) -> Result<Summary, Error> {
        let beliefs = self.policy.beliefs();
        if !beliefs.is_empty() {
            let text = serde_json::to_vec(&beliefs).expect("names and numbers are JSON");
            self.ledger.set_blob(BELIEFS, &text);
        }
        self.note_first_rankings();
        let facts = self.facts(stop);
        Ok(self.ledger.publish(&self.corpus, &facts)?)
    }

    /// Ends all attempts, keeps the proofs that came in time, and writes the results. Events that arise from this
    /// are left for [`Session::take_events`].
    pub async fn finish(&mut self, stop: Stop) -> Result<Closing, Error> {
        for outcome in self.dispatcher.shutdown().await {
            self.absorb(outcome)?;
        }
        self.keep_foreign_proofs(None)?;
        let mut open: Vec<_> = self.active.keys().copied().collect();
        open.sort_unstable();
        open.into_iter().for_each(|problem| self.retire(problem));
        let summary = self.publish(Some(stop))?;
        Ok(Closing { summary, usage: self.usage(), had_errors: self.faults.had_errors })
    }

    /// Whether the next event is there already.
    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    /// The events that have not been taken, without doing any more work.
    pub fn take_events(&mut self) -> impl Iterator<Item = Event> + use<> {
        std::mem::take(&mut self.events).into_iter()
    }

    fn facts(&self, stop: Option<Stop>) -> RunFacts {
        let (usage, provers) = (self.usage(), self.dispatcher.toolkit().provers().iter());
        RunFacts {
            seed: self.seed,
            // Asking for a version costs a run of the prover.
            provers: provers
                .filter(|_| self.ledger.is_kept())
                .map(|prover| (prover.name().into(), prover.version().into()))
                .collect(),
            cpu_seconds: usage.total().as_secs_f64(),
            own_cpu_seconds: usage.own.as_secs_f64(),
            wall_seconds: self.budget.start.elapsed().as_secs_f64(),
            attempts: usage.attempts,
            stop_reason: stop.map(|stop| format!("{stop:?}").to_lowercase()),
            input: self.input.clone(),
        }
    }
}
