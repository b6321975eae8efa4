//! The learn–select–prove loop.
//!
//! A driver [activates](Session::activate) problems and takes [`Event`]s. Between two events the session
//! keeps every core busy: it asks the policy for attempts, and learns from their outcomes.

mod absorb;
mod active;
mod budget;
mod closing;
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

use premisa_proof::{Logics, Status, Verdict};
use premisa_provers::{PoolError, Usage};
use premisa_store::{Hash, Standing, Stop, Store, StoreError};
use premisa_tptp::{FormulaId, KnownProof, ProblemId, Theory};
use rustc_hash::FxHashMap;
use tokio::time::{Instant, timeout_at};

use self::active::Active;
pub use self::budget::Budget;
pub use self::closing::Closing;
use self::errand::Errand;
use self::faults::Faults;
use self::pressure::Pressure;
use self::refutation::Refutations;
use crate::config::Config;
use crate::dispatcher::Dispatcher;
use crate::job::Job;
use crate::policy::{self, Arm, Policy};
use crate::selection::Selection;
use crate::transforms::Transforms;
use crate::trials::Trials;

const TICK: Duration = Duration::from_millis(250);
/// Failed attempts are committed at every so many ticks.
const TICKS_PER_FLUSH: u64 = 4;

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

/// Why a run cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Results cannot be kept.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Provers cannot be run.
    #[error(transparent)]
    Pool(#[from] PoolError),
}

/// An attempt in the pool.
struct Running {
    job: Job,
    key: Hash,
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
    theory: Theory,
    config: Config,
    seed: u64,
    budget: Budget,
    dispatcher: Dispatcher,
    store: Store,
    selection: Selection,
    transforms: Transforms,
    policy: Box<dyn Policy>,
    logics: Logics,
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
    /// An error in retiring a problem, which the next call returns.
    failure: Option<Error>,
    ticks: u64,
    next_tick: Instant,
    solved: usize,
}

impl Session {
    /// A session with no active problem.
    pub fn new(
        theory: Theory,
        mut config: Config,
        dispatcher: Dispatcher,
        store: Store,
        budget: Budget,
        seed: u64,
    ) -> Self {
        config.prior.extend(store.learned.posterior.clone());
        Self {
            clashes: store.consistency.inconsistent_sets(&theory),
            selection: Selection::new(&config, seed),
            policy: policy::configured(&config, &policy::tool_names(dispatcher.portfolio()), seed),
            theory,
            config,
            seed,
            budget,
            dispatcher,
            store,
            transforms: Transforms::default(),
            logics: Logics::default(),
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
            failure: None,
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
            self.failure.take().map_or(Ok(()), Err)?;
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
            self.retire(problem);
        }
        if now >= self.next_tick {
            (self.ticks, self.next_tick) = (self.ticks + 1, now + TICK);
            if self.ticks.is_multiple_of(TICKS_PER_FLUSH) {
                self.store.commit(&self.theory)?;
                self.selection.retrain(self.usage().total(), self.cpu_left());
            }
            self.policy.set_toll(self.pressure.review(now, self.dispatcher.slots()));
            self.events.push_back(Event::Tick);
        }
        Ok(())
    }

    /// The problem whose time an attempt takes, if it is active.
    fn account(&mut self, job: &Job, is_afterthought: bool) -> Option<&mut Active> {
        self.active.get_mut(&job.problem.id).filter(|_| !is_afterthought)
    }

    fn next_alarm(&self) -> Instant {
        let deadline = self.deadlines.first().map(|&(end, _)| end);
        let end = self.wall_left().and_then(|left| Instant::now().checked_add(left));
        deadline.into_iter().chain(end).fold(self.next_tick, Instant::min)
    }

    /// Says how to read the input again, for `summary.json`.
    pub fn set_input(&mut self, input: serde_json::Value) {
        self.input = input;
    }

    /// Everything that has been read.
    pub fn theory(&self) -> &Theory {
        &self.theory
    }

    /// The theory, to load further problems into.
    pub fn theory_mut(&mut self) -> &mut Theory {
        &mut self.theory
    }

    /// What is known of the problems.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// The store, for problems that could not be loaded.
    pub fn store_mut(&mut self) -> &mut Store {
        &mut self.store
    }

    /// The configuration.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The solution of a problem that has been entered.
    pub fn verdict(&self, problem: ProblemId) -> Option<&Verdict> {
        self.store.proofs.verdict(problem)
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
        self.selection.learner.sync(&self.theory);
    }

    /// Learns from a known proof. It is also the first guess for its goal, if that is activated later.
    pub fn teach(&mut self, proof: &KnownProof) {
        self.selection.learner.sync(&self.theory);
        self.selection.learn(proof.goal, &proof.premises);
    }

    /// The learner, and a runner of fixed jobs on this session's provers and cache. Running attempts are dropped.
    pub(crate) fn trials(&mut self) -> (&premisa_learner::Learner, Trials<'_>) {
        self.running.drain().for_each(|(id, _)| self.dispatcher.cancel(id));
        self.reserved = Duration::ZERO;
        self.selection.learner.sync(&self.theory);
        (&self.selection.learner, Trials::new(&self.theory, &mut self.dispatcher, &mut self.store))
    }

    /// What the policy has learned about arms, as a configuration's `[prior]`.
    pub(crate) fn beliefs(&self) -> BTreeMap<String, f32> {
        self.policy.beliefs()
    }

    /// Whether the next event is there already.
    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    /// The events that have not been taken, without doing any more work.
    pub fn take_events(&mut self) -> impl Iterator<Item = Event> + use<> {
        std::mem::take(&mut self.events).into_iter()
    }
}
