//! `premisa ltb`: runs a batch file of CASC's Large Theory Batch division.

mod contest;
mod limits;
mod outputs;
mod protocol;
mod tasks;
mod training;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use premisa_scheduler::Stop;
use premisa_scheduler::ledger::{PROOFS, RESULTS, STORE, SUMMARY};
use premisa_tptp::{BatchFile, Theory, VariantFinder, read_proofs, read_training};

use self::contest::Contest;
use self::limits::Limits;
use self::tasks::Tasks;
use self::training::Training;
use crate::budget::parse_time;
use crate::drive::{block_on, cut_short, finish};
use crate::goals::{GoalList, warn_of_names};
use crate::run::RunArgs;

/// Run a CASC LTB batch file of any year
///
/// Standard output has the competition's Started, result and Ended lines, and each solution goes to the file that
/// the batch names. Where the batch and the command line both give a limit, the smaller one holds.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  premisa ltb problems/examples/batch solutions\n  \
                        premisa ltb BatchSpec.MZR solutions --wall 1600 --proofs training.proved_by")]
pub struct Args {
    /// The batch file
    batch: PathBuf,
    /// The folder for solutions [default: that of --out, or else the batch's paths as they are written]
    outdir: Option<PathBuf>,
    #[command(flatten)]
    run: RunArgs,
    /// The wall-clock time for each problem
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    problem_wall: Option<Duration>,
    /// Take the problems in order and never return to one, even if the batch allows it
    #[arg(long)]
    ordered: bool,
    /// Known proofs to learn from, beside the batch's training data. Repeatable
    #[arg(long, value_name = "PATH")]
    proofs: Vec<PathBuf>,
    /// Take only the problems named in this file, one a line, by their input or their output
    #[arg(long, value_name = "FILE")]
    goals: Option<PathBuf>,
    /// Also keep a store, results and a report in this folder, as `prove` does
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Only read the batch file and its training data, and say what is in them
    #[arg(long)]
    check: bool,
    /// Show no progress, only warnings and the summary
    #[arg(long, short)]
    quiet: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut file = BatchFile::read(&args.batch)?;
    file.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    for batch in &mut file.batches {
        batch.problem_limit = batch.problem_limit.into_iter().chain(args.problem_wall).min();
    }
    if let Some(mut goals) = args.goals.as_deref().map(GoalList::read).transpose()? {
        for batch in &mut file.batches {
            batch.problems.retain(|problem| tasks::is_named(problem, &mut goals));
        }
        goals.finish("problem of the batch")?;
    }
    if !args.check {
        file.batches.retain(|batch| !batch.problems.is_empty());
    }
    let outdir = args.outdir.as_deref().or(args.out.as_deref());
    let tasks = Tasks::new(&args.batch, &file, outdir, &args.reserved_paths())?;
    if args.check { describe(&file, &args.proofs) } else { block_on(compete(&args, &file, tasks)) }
}

impl Args {
    /// What no solution may replace, beside the batch's own files.
    fn reserved_paths(&self) -> Vec<PathBuf> {
        let books = [RESULTS, SUMMARY, STORE, PROOFS, crate::report::REPORT];
        let books = self.out.iter().flat_map(|out| books.map(|name| out.join(name)));
        let config = self.run.config.iter().map(PathBuf::from);
        let given =
            self.proofs.iter().chain(&self.goals).cloned().chain(config).filter(|it| it.is_file());
        books.chain(given).chain(self.run.store.clone()).collect()
    }
}

async fn compete(args: &Args, file: &BatchFile, tasks: Tasks) -> anyhow::Result<ExitCode> {
    let preparation = args.run.prepare(args.out.clone())?;
    let is_ordered = args.ordered || preparation.config.search.ordered;
    let mut limits = Limits::new(preparation.budget, file)?;
    tasks.make_folders()?;
    let mut contest = Contest::new(tasks, Training::new(&args.proofs), args.out.is_some());
    let mut theory = Theory::new();
    theory.add_include_root(file.folder.clone());
    let input = serde_json::json!({ "batch": args.batch.to_str(), "include_roots": [file.folder.to_string_lossy()] });
    let mut session = args.run.start(preparation, theory, input).await?;
    let work = async {
        let mut stop = Stop::Done;
        for (number, batch) in file.batches.iter().enumerate() {
            let allowance = limits.start(batch, session.usage().total());
            let rules = contest::Rules { number, batch, is_ordered: is_ordered || batch.ordered };
            stop = contest.run(&mut session, rules, allowance, args.quiet).await?;
        }
        anyhow::Ok(stop)
    };
    let stop = cut_short(work).await;
    // A kill may follow a signal at once, so what is solved goes out before anything else is done.
    let closed = contest.close(&mut session);
    contest.stop_watching_cpu();
    let (_, closing) = finish(&mut session, stop.and_then(|stop| closed.map(|()| stop))).await?;
    args.out
        .as_ref()
        .map(|out| crate::report::write(out, args.run.store.as_deref()))
        .transpose()?;
    let is_faultless = contest.conclude() && !closing.had_errors;
    Ok(if is_faultless { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn describe(file: &BatchFile, given: &[PathBuf]) -> anyhow::Result<ExitCode> {
    let mut out = std::io::stdout().lock();
    let seconds = |limit: Option<Duration>| {
        limit.map_or("no limit".into(), |limit| format!("{} s", limit.as_secs_f64()))
    };
    for batch in &file.batches {
        writeln!(
            out,
            "{} problems, {}, {} for each, {} overall.",
            batch.problems.len(),
            if batch.ordered { "ordered" } else { "unordered" },
            seconds(batch.problem_limit),
            seconds(batch.overall_limit),
        )?;
    }
    let (mut finder, problems) =
        (VariantFinder::default(), file.batches.iter().flat_map(|it| &it.problems));
    let inputs = problems.map(|problem| &problem.input);
    let missing: Vec<_> = inputs.filter(|it| finder.find(&file.folder, it).is_empty()).collect();
    warn_of_names("problems without a file", &missing);
    let mut sources: Vec<_> = file.batches.iter().flat_map(|batch| &batch.training).collect();
    sources.dedup();
    let mut all: Vec<_> = given.iter().map(|path| read_proofs(path)).collect::<Result<_, _>>()?;
    for (proofs, errors) in sources.into_iter().map(|path| read_training(path, || false)) {
        training::warn_of(&errors);
        all.push(proofs);
    }
    for proofs in all {
        let premises: usize = proofs.named().iter().map(|proof| proof.premises.len()).sum();
        writeln!(out, "{} training proofs, with {premises} premises.", proofs.named().len())?;
    }
    Ok(ExitCode::SUCCESS)
}
