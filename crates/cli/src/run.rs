//! The options of the commands that run provers, and the session that they make.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use premisa_learner::RankerName;
use premisa_provers::{Pool, WorkerCommand};
use premisa_scheduler::ledger::{Ledger, Location};
use premisa_scheduler::{
    Budget, Closing, Config, Dispatcher, Session, Stop, Toolkit, ToolkitError,
};
use premisa_tptp::Corpus;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::Instant;

/// Longer times would overflow the clocks.
const LONGEST_TIME: Duration = Duration::from_secs(100 * 365 * 86_400);

#[derive(Clone, Debug, clap::Args)]
pub struct RunArgs {
    /// The CPU time of premisa and all its provers, such as 90, 90s, 15m or 8h
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub cpu: Option<Duration>,
    /// The wall-clock time of the run
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub wall: Option<Duration>,
    /// How many provers run at once [default: the number of cores]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Run provers on every CPU of the Slurm allocation that this command runs in
    #[arg(long, conflicts_with = "jobs")]
    pub slurm: bool,
    /// The provers to use, such as e,vampire [default: all that are found]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub provers: Vec<String>,
    /// A TOML file, or a preset: default, malarea-0.4 or malarea-0.5
    #[arg(long, value_name = "FILE_OR_PRESET")]
    pub config: Option<String>,
    /// Select premises with this ranker alone
    #[arg(long, value_name = "NAME")]
    pub ranker: Option<RankerName>,
    /// Fixes premisa's own choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The store of results and attempts [default: store.db in the output folder]
    #[arg(long, value_name = "FILE")]
    pub store: Option<PathBuf>,
    /// The memory that all provers together may use, in MiB [default: 2048 for each]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u64).range(1..1 << 40))]
    pub memory: Option<u64>,
    /// Run provers at a lower priority, from 0 to 19
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(i32).range(0..=19))]
    pub nice: i32,
}

/// What a run needs before it reads its input, so that mistakes show at once.
pub struct Preparation {
    pub config: Config,
    pub budget: Budget,
    toolkit: Toolkit,
    ledger: Ledger,
}

impl RunArgs {
    /// Reads the configuration, finds the provers and locks the output. The budget counts from here.
    pub fn prepare(&self, out: Option<PathBuf>) -> anyhow::Result<Preparation> {
        let preparation = self.prepare_with(out, |config| Toolkit::find(config, &self.provers))?;
        let Preparation { toolkit, ledger, .. } = &preparation;
        // cron's PATH is short, and a run that quietly lacks a prover wastes the night.
        for name in ledger.previous_provers().iter().filter(|_| self.provers.is_empty()) {
            ensure!(
                toolkit.provers().iter().any(|prover| prover.name() == name),
                "the last run used the prover {name}, which is not found now. Put it on PATH, or name the \
                 provers to use with --provers"
            );
        }
        Ok(preparation)
    }

    /// The same for a run that will start no prover.
    pub fn prepare_without_provers(&self, out: Option<PathBuf>) -> anyhow::Result<Preparation> {
        self.prepare_with(out, |_| Ok(Toolkit::default()))
    }

    fn prepare_with(
        &self,
        out: Option<PathBuf>,
        find: impl FnOnce(&Config) -> Result<Toolkit, ToolkitError>,
    ) -> anyhow::Result<Preparation> {
        let budget = Budget { start: Instant::now(), cpu: self.cpu, wall: self.wall };
        let mut config = Config::load(self.config.as_deref())?;
        self.ranker.iter().for_each(|ranker| config.search.use_only(ranker));
        let toolkit = find(&config)?;
        let ledger = Ledger::open(Location { out, store: self.store.clone() })?;
        Ok(Preparation { config, budget, toolkit, ledger })
    }

    /// Starts the workers.
    pub async fn dispatcher(&self, toolkit: Toolkit) -> anyhow::Result<Dispatcher> {
        let pool = if self.slurm {
            let programs: Vec<_> = toolkit.provers().iter().map(|it| it.program().into()).collect();
            Pool::start(&WorkerCommand::slurm(&std::env::current_exe()?)?, self.nice, &programs)
                .await?
        } else {
            Pool::local(slots(self.jobs)?, self.nice).await?
        };
        Ok(Dispatcher::new(toolkit, pool, self.memory.map(|mebibytes| mebibytes << 20)))
    }

    pub async fn start(&self, preparation: Preparation, corpus: Corpus) -> anyhow::Result<Session> {
        let Preparation { config, budget, toolkit, ledger } = preparation;
        Ok(Session::new(corpus, config, self.dispatcher(toolkit).await?, ledger, budget, self.seed))
    }
}

/// How many provers run at once: as many as `--jobs` says, or one for each core.
pub fn slots(jobs: Option<NonZeroUsize>) -> std::io::Result<usize> {
    Ok(jobs.map_or_else(std::thread::available_parallelism, Ok)?.get())
}

/// Runs a command's work on the one thread that it needs.
pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}

/// The signals that ask a run to finish: from a terminal, a batch system or a competition.
pub struct Interrupts(Vec<Signal>);

impl Interrupts {
    pub fn listen() -> anyhow::Result<Self> {
        let kinds = [
            SignalKind::interrupt(),
            SignalKind::terminate(),
            SignalKind::hangup(),
            SignalKind::alarm(),
            SignalKind::from_raw(libc::SIGXCPU),
        ];
        let signals = kinds.into_iter().map(signal).collect::<Result<_, _>>();
        Ok(Self(signals.context("cannot listen for signals")?))
    }

    /// Works until the work is done or a signal comes.
    pub async fn cut_short(
        &mut self,
        work: impl Future<Output = anyhow::Result<Stop>>,
    ) -> anyhow::Result<Stop> {
        tokio::select! {
            stop = work => stop,
            () = self.next() => Ok(Stop::Interrupted),
        }
    }

    async fn next(&mut self) {
        std::future::poll_fn(|context| {
            let has_come = self.0.iter_mut().any(|signal| signal.poll_recv(context).is_ready());
            if has_come { std::task::Poll::Ready(()) } else { std::task::Poll::Pending }
        })
        .await;
    }
}

/// Whatever stopped the work, ends the provers and writes the results so far. The work's own error comes first.
pub async fn finish(
    session: &mut Session,
    stop: anyhow::Result<Stop>,
) -> anyhow::Result<(Stop, Closing)> {
    let closing = session.finish(*stop.as_ref().unwrap_or(&Stop::Failed)).await;
    Ok((stop?, closing?))
}

/// Says which budget a run got for want of a limit.
pub fn show_default_budget(cpu: Duration) {
    let cpu = humantime::format_duration(cpu);
    tracing::info!("No limit was given, so the budget is {cpu} of CPU time.");
}

pub fn parse_time(text: &str) -> Result<Duration, String> {
    let time = match text.trim().parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    time.filter(|time| !time.is_zero() && *time <= LONGEST_TIME)
        .ok_or_else(|| "a time is positive, and looks like 90, 90s, 15m or 8h".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_seconds_or_have_a_unit() {
        let seconds = |text| parse_time(text).map(|time| time.as_secs_f64()).ok();
        assert_eq!(
            ["90", "0.5", "90s", "15m", "8h"].map(seconds),
            [90.0, 0.5, 90.0, 900.0, 28_800.0].map(Some)
        );
        assert_eq!(["0", "-1", "inf", "nan", "1e30", "soon", ""].map(seconds), [None; 7]);
    }
}
