//! `premisa tune`: evolves strategies and an ensemble on the user's own problems.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use clap::builder::RangedU64ValueParser;
use premisa_scheduler::tune::{FEWEST_TASKS, Settings, Tuning, proved_among, tune};
use premisa_scheduler::{Budget, Stop};
use premisa_store::{DRAFT, check_replaceable, replace_file};

use crate::input::{Input, InputOptions};
use crate::observer::Observer;
use crate::options::{DEFAULT_OUT, RunOptions, defaults, parse_time, show_default_budget};
use crate::run::{block_on, enter, finish, interruptibly, search};

const DEFAULT_CPU: Duration = Duration::from_secs(1800);
/// If too few problems have a proof, one part in this many of the budget goes to finding some.
const SEARCH_PARTS: u32 = 4;

/// What to tune on, and how much.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The problems and the known proofs
    #[command(flatten)]
    pub input: InputOptions,
    /// The folder for tuned.toml and the store
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    pub out: PathBuf,
    /// The budget and the provers
    #[command(flatten)]
    pub run: RunOptions,
    /// The CPU limit of each attempt
    #[arg(long, value_name = "TIME", default_value = "60ms", value_parser = parse_time)]
    pub limit: Duration,
    /// The most problems to tune on, of which a quarter is held out
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = RangedU64ValueParser::<usize>::new().range(FEWEST_TASKS as u64..))]
    pub tasks: usize,
    /// The most strategies to choose for each prover. Those that there was no time to try are kept too
    #[arg(long, value_name = "N", default_value_t = 24, value_parser = clap::value_parser!(u16).range(1..))]
    pub strategies: u16,
    /// The most members of the ensemble, which the policy `ensemble` runs
    #[arg(long, value_name = "N", default_value_t = 40)]
    pub members: u16,
}

impl Default for Options {
    fn default() -> Self {
        defaults()
    }
}

/// The result of tuning.
pub struct Outcome {
    /// The chosen strategies and ensemble. Displayed, it says how they fare on the held-out problems.
    pub tuning: Tuning,
    /// The configuration file that was written.
    pub config: PathBuf,
    /// Whether a problem file could not be read. The cause has been logged.
    pub had_errors: bool,
}

/// Evolves strategies, and writes them to `tuned.toml` in the output folder.
pub fn run(options: &Options, observer: &mut dyn Observer) -> anyhow::Result<Outcome> {
    block_on(tune_and_write(options, observer))
}

async fn tune_and_write(options: &Options, observer: &mut dyn Observer) -> anyhow::Result<Outcome> {
    let path = options.out.join("tuned.toml");
    check_replaceable(&path, |start| {
        start.starts_with("# Of ") && start.contains(" strategies, ")
    })?;
    let mut preparation = options.run.prepare(Some(options.out.clone()))?;
    if (options.run.cpu, options.run.wall) == (None, None) {
        preparation.budget.cpu = Some(DEFAULT_CPU);
        show_default_budget(DEFAULT_CPU);
    }
    let Input { theory, problems, proofs, failures } = options.input.load()?;
    let mut session = options
        .run
        .start(preparation, theory, options.input.library.as_deref(), options.input.record())
        .await?;
    let settings = Settings {
        limit: options.limit,
        tasks: options.tasks,
        strategies: options.strategies.into(),
        members: options.members.into(),
        seed: options.run.seed,
    };
    let mut tuning = None;
    let stop = interruptibly(observer, async |observer| {
        enter(&mut session, &problems, &proofs)?;
        // A resumed tuning looks for no more proofs: other tasks would make its cached attempts useless.
        let is_resumed = session.store_mut().learned.has_started_tuning;
        let proved = proved_among(&mut session, &problems);
        if proved < problems.len().min(options.tasks) / 2 && !(is_resumed && proved >= FEWEST_TASKS)
        {
            let whole = session.budget();
            let part = |time: Option<Duration>| time.map(|time| time / SEARCH_PARTS);
            session.set_budget(Budget { cpu: part(whole.cpu), wall: part(whole.wall), ..whole });
            search(&mut session, &problems, None, false, observer).await?;
            session.set_budget(whole);
        }
        session.store_mut().learned.has_started_tuning = true;
        tuning = Some(tune(&mut session, &problems, &settings).await?);
        Ok(Stop::Done)
    });
    let stop = stop.await;
    finish(&mut session, stop).await?;
    let Some(tuning) = tuning else { bail!("interrupted. The same command goes on from here") };
    replace_file(&path, &options.out.join(DRAFT), tuning.to_toml().as_bytes())
        .context("cannot write the result")?;
    Ok(Outcome { tuning, config: path, had_errors: !failures.is_empty() })
}
