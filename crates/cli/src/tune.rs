//! `premisa tune`: evolves strategies and an ensemble on the user's own problems.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail};
use clap::builder::RangedU64ValueParser;
use premisa_scheduler::ledger::replace_file;
use premisa_scheduler::tune::{FEWEST_TASKS, Settings, proved_among, tune};
use premisa_scheduler::{Agenda, Budget, Stop};

use crate::budget::{parse_time, show_default_budget};
use crate::drive::{block_on, cut_short, enter, finish, work_through};
use crate::input::{Input, InputArgs};
use crate::progress::Progress;
use crate::run::{DEFAULT_OUT, RunArgs};

const DEFAULT_CPU: Duration = Duration::from_secs(1800);
/// If too few problems have a proof, one part in this many of the budget goes to finding some.
const SEARCH_PARTS: u32 = 4;

/// Evolve strategies for E and Vampire on your own problems, and write them as a configuration
///
/// It tunes on the problems that have a proof in the store or in --proofs, and first looks for proofs if there are
/// few. The same command again goes on from where it stopped.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  premisa tune --library problems/library.p --cpu 5m --out run\n  \
                        premisa prove --library problems/library.p --config run/tuned.toml"
)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// The folder for tuned.toml and the store
    #[arg(long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
    #[command(flatten)]
    run: RunArgs,
    /// The CPU limit of each attempt
    #[arg(long, value_name = "TIME", default_value = "60ms", value_parser = parse_time)]
    limit: Duration,
    /// The most problems to tune on, of which a quarter is held out
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = RangedU64ValueParser::<usize>::new().range(FEWEST_TASKS as u64..))]
    tasks: usize,
    /// The most strategies to choose for each prover. Those that there was no time to try are kept too
    #[arg(long, value_name = "N", default_value_t = 24, value_parser = clap::value_parser!(u16).range(1..))]
    strategies: u16,
    /// The most members of the ensemble, which the policy `ensemble` runs
    #[arg(long, value_name = "N", default_value_t = 40)]
    members: u16,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    block_on(tune_and_write(args))
}

async fn tune_and_write(args: Args) -> anyhow::Result<ExitCode> {
    let mut preparation = args.run.prepare(Some(args.out.clone()))?;
    if (args.run.cpu, args.run.wall) == (None, None) {
        preparation.budget.cpu = Some(DEFAULT_CPU);
        show_default_budget(DEFAULT_CPU);
    }
    let input = args.input.load()?;
    let exit = input.report_failures();
    let Input { theory, problems, proofs, .. } = input;
    let mut session = args.run.start(preparation, theory, args.input.record()).await?;
    let settings = Settings {
        limit: args.limit,
        tasks: args.tasks,
        strategies: args.strategies.into(),
        members: args.members.into(),
        seed: args.run.seed,
    };
    let mut tuning = None;
    let work = async {
        enter(&mut session, &problems, &proofs)?;
        // New proofs would change the tasks, and with them the course that an interrupted tuning has cached.
        let is_resumed = session.ledger_mut().blob("tuning").is_some();
        let proved = proved_among(&mut session, &problems);
        if proved < problems.len().min(args.tasks) / 2 && !(is_resumed && proved >= FEWEST_TASKS) {
            let whole = session.budget();
            let part = |time: Option<Duration>| time.map(|time| time / SEARCH_PARTS);
            session.set_budget(Budget { cpu: part(whole.cpu), wall: part(whole.wall), ..whole });
            let (agenda, progress) =
                (Agenda::new(&session, None), Progress::new(&session, problems.len(), false));
            work_through(&mut session, agenda, &problems, progress, false).await?;
            session.set_budget(whole);
        }
        session.ledger_mut().set_blob("tuning", &[]);
        tuning = Some(tune(&mut session, &problems, &settings).await?);
        Ok(Stop::Done)
    };
    let stop = cut_short(work).await;
    finish(&mut session, stop).await?;
    let Some(tuning) = tuning else { bail!("interrupted. The same command goes on from here") };
    let path = args.out.join("tuned.toml");
    replace_file(&path, &args.out.join(".tuned.toml"), tuning.to_toml().as_bytes())
        .context("cannot write the result")?;
    writeln!(std::io::stdout(), "{tuning}\nUse it with --config {}", path.display())?;
    Ok(exit)
}
