//! The options of the commands that run provers, and the session that they make.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use premisa_learner::RankerName;
use premisa_provers::{Pool, Portfolio, PortfolioError, WorkerCommand};
use premisa_scheduler::ledger::{Ledger, Location};
use premisa_scheduler::{Budget, Config, Dispatcher, Session};
use premisa_tptp::Theory;
use tokio::time::Instant;

use crate::budget::parse_time;

pub const DEFAULT_OUT: &str = "premisa-out";

#[derive(Clone, Debug, clap::Args)]
pub struct ProverArgs {
    /// The provers to use, such as e,vampire [default: all that are found]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    provers: Vec<String>,
    /// How many provers run at once [default: the number of cores]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The memory that all provers together may use, in MiB [default: 2048 for each]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u64).range(1..1 << 40))]
    memory: Option<u64>,
}

impl ProverArgs {
    pub fn portfolio(&self, config: &Config) -> Result<Portfolio, PortfolioError> {
        config.portfolio(&self.provers)
    }

    /// Starts a worker on this machine.
    pub async fn start(&self, portfolio: Portfolio, nice: i32) -> anyhow::Result<Dispatcher> {
        let slots = self.jobs.map_or_else(std::thread::available_parallelism, Ok)?;
        Ok(self.dispatcher(portfolio, Pool::local(slots.get(), nice).await?))
    }

    fn dispatcher(&self, portfolio: Portfolio, pool: Pool) -> Dispatcher {
        Dispatcher::new(portfolio, pool, self.memory.map(|mebibytes| mebibytes << 20))
    }
}

#[derive(Clone, Debug, clap::Args)]
pub struct RunArgs {
    /// The CPU time of premisa and all its provers, such as 90, 90s, 15m or 8h
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub cpu: Option<Duration>,
    /// The wall-clock time of the run
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub wall: Option<Duration>,
    #[command(flatten)]
    provers: ProverArgs,
    /// Run provers on every CPU of the Slurm allocation that this command runs in
    #[arg(long, conflicts_with = "jobs")]
    pub slurm: bool,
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
    /// Run provers at a lower priority, from 0 to 19
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(i32).range(0..=19))]
    pub nice: i32,
}

/// What a run needs before it reads its input, so that mistakes show at once.
pub struct Preparation {
    pub config: Config,
    pub budget: Budget,
    portfolio: Portfolio,
    ledger: Ledger,
}

impl RunArgs {
    /// Reads the configuration, finds the provers and locks the output. The budget counts from here.
    pub fn prepare(&self, out: Option<PathBuf>) -> anyhow::Result<Preparation> {
        let preparation = self.prepare_with(out, |config| self.provers.portfolio(config))?;
        let Preparation { portfolio, ledger, .. } = &preparation;
        // cron's PATH is short, and a run that quietly lacks a prover wastes the night.
        for name in ledger.previous_provers().iter().filter(|_| self.provers.provers.is_empty()) {
            ensure!(
                portfolio.backends().any(|(_, prover)| prover.name() == name),
                "the last run used the prover {name}, which is not found now. Put it on PATH, or name the \
                 provers to use with --provers"
            );
        }
        Ok(preparation)
    }

    /// The same for a run that will start no prover.
    pub fn prepare_without_provers(&self, out: Option<PathBuf>) -> anyhow::Result<Preparation> {
        self.prepare_with(out, |_| Ok(Portfolio::default()))
    }

    fn prepare_with(
        &self,
        out: Option<PathBuf>,
        find: impl FnOnce(&Config) -> Result<Portfolio, PortfolioError>,
    ) -> anyhow::Result<Preparation> {
        let budget = Budget { start: Instant::now(), cpu: self.cpu, wall: self.wall };
        let mut config = Config::load(self.config.as_deref())?;
        self.ranker.iter().for_each(|ranker| config.search.use_only(ranker));
        let portfolio = find(&config)?;
        let ledger = Ledger::open(Location { out, store: self.store.clone() })?;
        let portfolio = if ledger.is_kept() { portfolio } else { portfolio.unversioned() };
        Ok(Preparation { config, budget, portfolio, ledger })
    }

    /// Starts the workers and the session. `input` says how to read the input again.
    pub async fn start(
        &self,
        preparation: Preparation,
        theory: Theory,
        input: serde_json::Value,
    ) -> anyhow::Result<Session> {
        let Preparation { config, budget, portfolio, ledger } = preparation;
        let dispatcher = if self.slurm {
            let programs: Vec<_> = portfolio.programs();
            let workers = WorkerCommand::slurm(&std::env::current_exe()?)?;
            self.provers.dispatcher(portfolio, Pool::start(&workers, self.nice, &programs).await?)
        } else {
            self.provers.start(portfolio, self.nice).await?
        };
        let mut session = Session::new(theory, config, dispatcher, ledger, budget, self.seed);
        session.set_input(input);
        Ok(session)
    }
}
