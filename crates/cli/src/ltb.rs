//! `premisa ltb`: runs a batch file of CASC's Large Theory Batch division.

mod contest;
mod limits;
mod outputs;
mod protocol;
mod tasks;
mod training;

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use premisa_scheduler::Stop;
use premisa_store::{PROOFS, REPORT, RESULTS, STORE, SUMMARY};
use premisa_tptp::{BatchFile, Theory, read_proofs, read_training};

use self::contest::Contest;
use self::limits::Limits;
pub use self::protocol::Console;
use self::protocol::Protocol;
use self::tasks::Tasks;
use self::training::Training;
use crate::goals::{GoalList, warn_of_names};
use crate::observer::Observer;
use crate::options::RunOptions;
use crate::options::parse_time;
use crate::run::{block_on, finish, interruptibly};

/// Which batch to run, and how.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The batch file
    pub batch: PathBuf,
    /// The folder for solutions [default: that of --out, or else the batch's paths as they are written]
    pub outdir: Option<PathBuf>,
    /// The budget and the provers
    #[command(flatten)]
    pub run: RunOptions,
    /// The wall-clock time for each problem
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub problem_wall: Option<Duration>,
    /// Take the problems in order and never return to one, even if the batch allows it
    #[arg(long)]
    pub ordered: bool,
    /// Known proofs to learn from, beside the batch's training data. Repeatable
    #[arg(long, value_name = "PATH")]
    pub proofs: Vec<PathBuf>,
    /// Take only the problems named in this file, one a line, by their input or their output
    #[arg(long, value_name = "FILE")]
    pub goals: Option<PathBuf>,
    /// Also keep a store, results and a report in this folder, as `prove` does
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
}

/// What came of a batch file.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    /// The number of problem lines.
    pub problems: usize,
    /// How many have their solution file.
    pub solved: usize,
    /// Whether some input could not be read, a solution could not be written, or a prover was broken.
    pub had_errors: bool,
}

/// Runs all batches of the file. The competition's lines go to the console.
pub fn run(
    options: &Options,
    console: Console,
    observer: &mut dyn Observer,
) -> anyhow::Result<Outcome> {
    let mut file = read(options)?;
    file.batches.retain(|batch| !batch.problems.is_empty());
    block_on(compete(options, &file, console, observer))
}

/// Reads the batch file, with the limits and the goals of the options applied.
fn read(options: &Options) -> anyhow::Result<BatchFile> {
    let mut file = BatchFile::read(&options.batch)?;
    file.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    for batch in &mut file.batches {
        batch.problem_limit = batch.problem_limit.into_iter().chain(options.problem_wall).min();
    }
    if let Some(mut goals) = options.goals.as_deref().map(GoalList::read).transpose()? {
        for batch in &mut file.batches {
            batch.problems.retain(|problem| tasks::is_named(problem, &mut goals));
        }
        goals.finish("problem of the batch")?;
    }
    Ok(file)
}

impl Options {
    fn tasks(&self, file: &BatchFile) -> anyhow::Result<Tasks> {
        let outdir = self.outdir.as_deref().or(self.out.as_deref());
        Ok(Tasks::new(&self.batch, file, outdir, &self.reserved_paths())?)
    }

    /// The paths that no solution may replace, in addition to the batch's own files.
    fn reserved_paths(&self) -> Vec<PathBuf> {
        let results = [RESULTS, SUMMARY, STORE, PROOFS, REPORT];
        let results = self.out.iter().flat_map(|out| results.map(|name| out.join(name)));
        let config = self.run.config.iter().map(PathBuf::from);
        let given =
            self.proofs.iter().chain(&self.goals).cloned().chain(config).filter(|it| it.is_file());
        results.chain(given).chain(self.run.store.clone()).collect()
    }
}

async fn compete(
    options: &Options,
    file: &BatchFile,
    console: Console,
    observer: &mut dyn Observer,
) -> anyhow::Result<Outcome> {
    let tasks = options.tasks(file)?;
    let preparation = options.run.prepare(options.out.clone())?;
    let is_ordered = options.ordered || preparation.config.search.ordered;
    let mut limits = Limits::new(preparation.budget, file)?;
    tasks.make_folders()?;
    let mut contest = Contest::new(
        tasks,
        Training::new(&options.proofs),
        Protocol::new(console, options.out.is_some()),
    );
    let mut theory = Theory::new();
    theory.add_include_root(file.folder.clone());
    // Nobody can mend the files during a batch, and published ones do have ill-typed axioms.
    theory.skip_ill_typed_premises();
    let input = serde_json::json!({ "batch": options.batch.to_str(), "include_roots": [file.folder.to_string_lossy()] });
    let mut session = options.run.start(preparation, theory, None, input).await?;
    let stop = interruptibly(observer, async |observer| {
        let mut stop = Stop::Done;
        for (number, batch) in file.batches.iter().enumerate() {
            let allowance = limits.start(batch, session.usage().total());
            let rules = contest::Rules { number, batch, is_ordered: is_ordered || batch.ordered };
            stop = contest.run(&mut session, rules, allowance, observer).await?;
        }
        anyhow::Ok(stop)
    });
    let stop = stop.await;
    // A kill may follow a signal at once, so what is solved goes out before anything else is done.
    let closed = contest.close(&mut session);
    contest.stop_watching_cpu();
    let closing = finish(&mut session, stop.and_then(|stop| closed.map(|()| stop))).await?;
    if let Some(out) = &options.out {
        crate::report::write_after_run(out, options.run.store.as_deref())?;
    }
    Ok(contest.conclude(closing.had_errors))
}

/// Reads the batch file and its training data, and describes them. No prover runs.
pub fn check(options: &Options) -> anyhow::Result<String> {
    let file = read(options)?;
    let (mut tasks, mut out) = (options.tasks(&file)?, String::new());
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
    let inputs = file.batches.iter().flat_map(|it| &it.problems).map(|problem| &problem.input);
    let missing: Vec<_> = inputs.filter(|input| tasks.files(input).is_empty()).collect();
    warn_of_names("problems without a file", &missing);
    let mut sources: Vec<_> = file.batches.iter().flat_map(|batch| &batch.training).collect();
    sources.dedup();
    let mut all: Vec<_> =
        options.proofs.iter().map(|path| read_proofs(path)).collect::<Result<_, _>>()?;
    for (proofs, errors) in sources.into_iter().map(|path| read_training(path, || false)) {
        training::warn_of(&errors);
        all.push(proofs);
    }
    for proofs in all {
        let premises: usize = proofs.named().iter().map(|proof| proof.premises.len()).sum();
        writeln!(out, "{} training proofs, with {premises} premises.", proofs.named().len())?;
    }
    Ok(out)
}
