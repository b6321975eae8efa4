//! The stages of a run that `prove`, `tune` and `ltb` share: prepare, start, enter what is known, search, finish.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, ensure};
use premisa_learner::{RankerName, Source};
use premisa_provers::{Counted, Definition, Pool, Portfolio, WorkerCommand, Workers};
use premisa_scheduler::{
    Agenda, Budget, Closing, Config, Event, Executor, ExternalRankers, Session, Settings, Stop,
};
use premisa_store::{Location, Reservation};
use premisa_tptp::{KnownProof, ProblemId, Theory};
use serde_json::json;
use tokio::time::Instant;

use crate::observer::{Answer, Meter, Observer};
use crate::options::{ProverOptions, RunOptions};

/// A run rewrites its results this often, unless that would take more than a hundredth of its time.
const PUBLISHING_PAUSE: Duration = Duration::from_secs(60);

/// Whether this program has called [`init`].
static CAN_BE_WORKER: AtomicBool = AtomicBool::new(false);

/// Makes this program fit to run provers. Call it first in `main`, before any thread is started.
///
/// Provers run under workers, and a worker is the running executable, started again with the one argument `worker`.
/// In such a process this function does the worker's job and exits. In any other it returns at once.
pub fn init() {
    if std::env::args_os().skip(1).eq(["worker"]) {
        let result = crate::worker::run(crate::worker::Args {});
        std::process::exit(result.inspect_err(|it| eprintln!("error: {it:#}")).is_err().into());
    }
    CAN_BE_WORKER.store(true, Ordering::Relaxed);
}

/// Runs a command's work, which needs only one thread.
pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}

impl ProverOptions {
    pub(crate) fn portfolio(&self, config: &Config) -> anyhow::Result<Portfolio> {
        // Otherwise each worker would run the program's own `main`, and start further workers.
        ensure!(CAN_BE_WORKER.load(Ordering::Relaxed), "call premisa::init() first in main");
        Ok(config.portfolio(&self.provers)?)
    }

    /// Starts a worker on this machine.
    pub(crate) async fn start(&self, portfolio: Portfolio, nice: i32) -> anyhow::Result<Executor> {
        Ok(self.executor(portfolio, self.pool(nice).await?))
    }

    async fn pool(&self, nice: i32) -> anyhow::Result<Pool> {
        let slots = self.jobs.map_or_else(std::thread::available_parallelism, Ok)?;
        Ok(Pool::local(slots.get(), nice).await?)
    }

    fn executor(&self, portfolio: Portfolio, pool: impl Workers + 'static) -> Executor {
        Executor::new(portfolio, pool, self.memory.map(|mebibytes| mebibytes << 20))
    }
}

/// What a run needs before it reads its input, so that mistakes show at once.
pub struct Preparation {
    pub config: Config,
    pub budget: Budget,
    portfolio: Portfolio,
    pub store: Reservation,
    /// The external rankers, if the command can use any.
    pub external: Option<ExternalRankers>,
    is_counted: bool,
}

impl Preparation {
    /// Makes the budget one of counted work, so that the run repeats exactly.
    pub fn count_work(&mut self, effort: Duration) -> anyhow::Result<()> {
        ensure!(
            self.portfolio.programs().is_empty(),
            "--effort counts the built-in prover's work: give --provers builtin, and do not set `models`"
        );
        let mut sources = self.config.search.rankers().flat_map(RankerName::sources);
        ensure!(
            sources.all(|it| matches!(it, Source::File(_))),
            "--effort cannot count a live ranker's work: save its rankings with `select`, and use --ranker file:PATH"
        );
        (self.budget.cpu, self.is_counted) = (Some(effort), true);
        Ok(())
    }
}

impl RunOptions {
    /// Reads the configuration, finds the provers and locks the output. The budget counts from here.
    pub(crate) fn prepare(&self, out: Option<PathBuf>) -> anyhow::Result<Preparation> {
        let preparation =
            self.prepare_with(self.location(out), |config| self.provers.portfolio(config))?;
        let Preparation { portfolio, store, .. } = &preparation;
        // Under cron, PATH is short. A run that went on without one of its provers would waste the night.
        for name in store.previous_provers().iter().filter(|_| self.provers.provers.is_empty()) {
            ensure!(
                portfolio.backends().any(|(_, prover)| prover.name() == name),
                "the last run used the prover {name}, which is not found now. Put it on PATH, or name the \
                 provers to use with --provers"
            );
        }
        Ok(preparation)
    }

    /// The same for a run that will start no prover.
    pub(crate) fn prepare_without_provers(
        &self,
        out: Option<PathBuf>,
    ) -> anyhow::Result<Preparation> {
        self.prepare_with(self.location(out), |_| Ok(Portfolio::default()))
    }

    /// The same for a run that only reads the store, and so may go on beside one that writes it.
    pub(crate) fn prepare_read_only(&self) -> anyhow::Result<Preparation> {
        let mut location = Location { read_only: true, ..self.location(None) };
        if let Some(path) = location.store.take_if(|path| !path.exists()) {
            tracing::warn!(
                "there is no store at {}, so no earlier proofs are known",
                path.display()
            );
        }
        self.prepare_with(location, |config| self.provers.portfolio(config))
    }

    fn location(&self, out: Option<PathBuf>) -> Location {
        Location { out, store: self.store.clone(), read_only: false }
    }

    fn prepare_with(
        &self,
        location: Location,
        find: impl FnOnce(&Config) -> anyhow::Result<Portfolio>,
    ) -> anyhow::Result<Preparation> {
        let budget = Budget { start: Instant::now(), cpu: self.cpu, wall: self.wall };
        let mut config = Config::load(self.config.as_deref())?;
        self.ranker.iter().for_each(|ranker| config.search.use_only(ranker));
        let portfolio = find(&config)?;
        let store = location.reserve()?;
        let portfolio = if store.has_store() { portfolio } else { portfolio.unversioned() };
        Ok(Preparation { config, budget, portfolio, store, external: None, is_counted: false })
    }

    /// Starts the workers and the session. `input` says how to read the input again.
    pub(crate) async fn start(
        &self,
        preparation: Preparation,
        theory: Theory,
        library: Option<&Path>,
        input: serde_json::Value,
    ) -> anyhow::Result<Session> {
        let Preparation { config, budget, portfolio, store, external, is_counted } = preparation;
        ensure!(
            external.is_some() || config.search.rankers().all(|it| it.sources().is_empty()),
            "only `select`, `eval`, and `prove` without --stdin can use a ranker from a file or a command"
        );
        let mut store = store.open(&theory, library)?;
        store.report.families.extend(families(&config));
        if store.is_persistent() {
            store.learned.strategies.extend(portfolio.strategies().map(|id| {
                let (backend, strategy) = (portfolio.backend_of(id).name(), portfolio.strategy(id));
                (portfolio.name(id).into(), format!("{backend} ({})", strategy.description()))
            }));
        }
        let executor = if self.slurm {
            let programs: Vec<_> = portfolio.programs();
            let workers = WorkerCommand::slurm(&std::env::current_exe()?)?;
            self.provers.executor(portfolio, Pool::start(&workers, self.nice, &programs).await?)
        } else if is_counted {
            self.provers.executor(portfolio, Counted::new(self.provers.pool(self.nice).await?))
        } else {
            self.provers.start(portfolio, self.nice).await?
        };
        let seconds = |time: Option<Duration>| time.map(|it| it.as_secs_f64());
        let options = json!({
            "cpu": seconds(budget.cpu.filter(|_| !is_counted)),
            "effort": seconds(budget.cpu.filter(|_| is_counted)),
            "wall": seconds(budget.wall),
            "jobs": executor.slots(),
            "memory": self.provers.memory,
            "provers": self.provers.provers,
        });
        // By way of text, so that each weight keeps its shortest spelling.
        let whole_config = serde_json::from_str(&serde_json::to_string(&config)?)?;
        let settings = Settings { config, budget, seed: self.seed, input };
        let mut session = Session::new(theory, executor, store, settings);
        (session.provenance.options, session.provenance.config) = (options, whole_config);
        session.use_rankers(external.unwrap_or_default());
        Ok(session)
    }
}

/// The family of each prover that is a variant of another: it says so, or it runs the program of a shipped one.
pub(crate) fn families(config: &Config) -> BTreeMap<String, String> {
    let program = |it: &Definition| Some(Path::new(it.program.as_ref()?).file_name()?.to_owned());
    let shipped = Definition::all(&BTreeMap::new());
    let family = |(name, definition): (String, Definition)| {
        let twin = shipped
            .iter()
            .find(|it| program(it.1).is_some_and(|it| Some(it) == program(&definition)));
        let twins_family = twin.map(|(name, twin)| twin.family.as_ref().unwrap_or(name).clone());
        let family = definition.family.or(twins_family).filter(|family| *family != name)?;
        Some((name, family))
    };
    Definition::all(&config.provers).into_iter().filter_map(family).collect()
}

/// The problems that a run lists: its own, and those that the results in its folder have. So a run on a few goals adds
/// to those results.
pub fn with_earlier_results(session: &Session, problems: &[ProblemId]) -> Vec<ProblemId> {
    let (theory, wanted) = (session.theory(), HashSet::<_>::from_iter(problems));
    let is_listed = |it: &_| wanted.contains(it) || session.store().report.was_listed(theory, *it);
    let listed = Vec::from_iter(theory.problems().filter(is_listed));
    if listed.len() == problems.len() { problems.to_vec() } else { listed }
}

/// Tells the session what is known: the stored results, also of a library's other goals, and the known proofs.
pub fn enter(
    session: &mut Session,
    problems: &[ProblemId],
    proofs: &[KnownProof],
) -> anyhow::Result<()> {
    let wanted: HashSet<_> = problems.iter().collect();
    for problem in session.theory().problems() {
        if session.theory().claim(problem).is_some() && wanted.contains(&problem) {
            session.enter(problem)?;
        } else if !wanted.contains(&problem) {
            session.recall(problem)?;
        }
    }
    problems.iter().try_for_each(|&problem| session.enter(problem))?;
    proofs.iter().for_each(|proof| session.learn(proof));
    Ok(())
}

/// Searches until the run stops. With `is_single`, the first problem to end is answered and ends the search.
pub async fn search(
    session: &mut Session,
    problems: &[ProblemId],
    problem_wall: Option<Duration>,
    is_single: bool,
    observer: &mut dyn Observer,
) -> anyhow::Result<Stop> {
    let mut agenda = Agenda::new(session, problem_wall);
    agenda.extend(problems.iter().copied());
    let solved = problems.iter().filter(|&&it| session.verdict(it).is_some()).count();
    let (mut meter, others) =
        (Meter::new(problems.len(), solved), session.solved().saturating_sub(solved));
    let mut next_publishing = session.now();
    loop {
        match agenda.next_event(session).await? {
            Event::Idle => return Ok(Stop::Done),
            Event::Stopped(stop) => return Ok(stop),
            Event::Tick => {
                observer.progress(&meter.read(session, session.solved().saturating_sub(others)));
            }
            // Minimisation might still shorten the proof, but the caller is waiting for the answer.
            Event::Ended { problem, status } if is_single => {
                observer.answer(&Answer::of(session, problem, status))?;
                return Ok(Stop::Done);
            }
            Event::Ended { .. } => meter.ended += 1,
            Event::Started(_) => {}
        }
        let now = session.now();
        if now >= next_publishing {
            session.publish(None)?;
            next_publishing = now + PUBLISHING_PAUSE.max((session.now() - now) * 100);
        }
    }
}

/// Does the work until it ends or the observer interrupts it.
pub async fn interruptibly(
    observer: &mut dyn Observer,
    work: impl AsyncFnOnce(&mut dyn Observer) -> anyhow::Result<Stop>,
) -> anyhow::Result<Stop> {
    let interruption = observer.interruption().context("cannot listen for signals")?;
    tokio::select! {
        stop = work(observer) => stop,
        () = interruption => Ok(Stop::Interrupted),
    }
}

/// Ends the provers and writes the results so far, also after an error. If both fail, the work's error is returned.
pub async fn finish(session: &mut Session, stop: anyhow::Result<Stop>) -> anyhow::Result<Closing> {
    let closing = session.finish(*stop.as_ref().unwrap_or(&Stop::Failed)).await;
    stop.and(closing.map_err(Into::into))
}
