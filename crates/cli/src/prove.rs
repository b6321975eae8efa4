//! `premisa prove`: proves problem files, a library, or a stream of conjectures about a library.

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufWriter};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use premisa_proof::Status;
use premisa_scheduler::{Closing, Event, ExternalRankers, Limits, Session, Stop};
use premisa_store::Summary;
use premisa_tptp::{ProblemId, Theory};

use crate::input::{Input, InputOptions};
use crate::observer::{Answer, Observer};
use crate::options::{DEFAULT_OUT, RunOptions, default_cpu, parse_time, show_default_budget};
use crate::queries::{ORIGIN, Queries};
use crate::run::{block_on, enter, finish, interruptibly, search, with_earlier_results};
use crate::serve::{News, QUERY_TIME, Server, in_background};

/// What to prove, and how.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The problems and the known proofs
    #[command(flatten)]
    pub input: InputOptions,
    /// The folder for results, proofs and the store [default: premisa-out]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The budget and the provers
    #[command(flatten)]
    pub run: RunOptions,
    /// The time for each problem. Unless problems are taken in order, it is the sum of its attempts' times
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub problem_wall: Option<Duration>,
    /// A budget in counted work, of which 1 s takes one to two CPU seconds. It needs --provers builtin, and makes the run repeat
    /// exactly
    #[arg(long, value_name = "TIME", value_parser = parse_time, conflicts_with_all = ["cpu", "wall", "problem_wall", "slurm"])]
    pub effort: Option<Duration>,
    /// Append a line of JSON for each attempt to this file, with its premises, strategy, time and outcome
    #[arg(long, value_name = "FILE")]
    pub attempts: Option<PathBuf>,
    /// Take the problems in library order, or that of --problems, and never return to one
    #[arg(long)]
    pub ordered: bool,
    /// Only check the stored results against today's input, and write them out
    #[arg(long)]
    pub recheck: bool,
    /// Accept the loss of the proofs that are missing when this run ends, so that they fail no --fail-on-lost
    #[arg(long)]
    pub accept_lost: bool,
}

impl Options {
    /// Whether the input is one problem file. Its answer goes to the observer, and no folder is written unless
    /// `out` names one.
    pub fn is_single(&self) -> bool {
        self.input.problems.is_none() && matches!(&self.input.inputs[..], [path] if !path.is_dir())
    }
}

/// What a run achieved. Displayed, it gives the time used, why the run stopped, and where the report is.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The counts and times, as in `summary.json`.
    pub summary: Summary,
    /// The report, if the run has an output folder.
    pub report: Option<PathBuf>,
    /// Whether some input could not be read, or a prover was broken. The causes have been logged.
    pub had_errors: bool,
}

/// Proves as many of the problems as the budget allows.
pub fn run(options: &Options, observer: &mut dyn Observer) -> anyhow::Result<Outcome> {
    let is_single = options.is_single();
    let out = options.out.clone().or((!is_single).then(|| DEFAULT_OUT.into()));
    let mut preparation = match options.recheck && !is_single {
        true => options.run.prepare_without_provers(out.clone())?,
        false => options.run.prepare(out.clone())?,
    };
    preparation.config.search.ordered |= options.ordered;
    options.effort.map(|effort| preparation.count_work(effort)).transpose()?;
    let input = options.input.load()?;
    let input_hash = out.is_some().then(|| input.hash());
    let Input { theory, problems, failures, proofs } = input;
    // A library that was cut short must not wipe out the last run's results.
    ensure!(
        !problems.is_empty() || !failures.is_empty(),
        "the library has no theorem, lemma, corollary or conjecture to prove"
    );
    if is_single && problems.iter().any(|&problem| looks_like_library(&theory, problem)) {
        tracing::warn!(
            "the file has no conjecture, so it is refuted whole. To prove its theorems, use --library"
        );
    }
    if (preparation.budget.cpu, options.run.wall, options.problem_wall) == (None, None, None) {
        let cpu = *preparation.budget.cpu.insert(default_cpu(problems.len()));
        if !options.recheck {
            show_default_budget(cpu);
        }
    }
    let rankers = preparation.config.search.rankers();
    preparation.external = Some(ExternalRankers::start(rankers, &theory, &problems)?);
    let open_log = |path: &PathBuf| {
        let file = File::options().create(true).append(true).open(path);
        file.with_context(|| format!("cannot write to {}", path.display()))
    };
    let attempt_log = options.attempts.as_ref().map(open_log).transpose()?;
    block_on(async {
        let mut session = options
            .run
            .start(preparation, theory, options.input.library.as_deref(), options.input.record())
            .await?;
        session.provenance.input_hash = input_hash;
        session.provenance.options["problem_wall"] =
            options.problem_wall.map(|it| it.as_secs_f64()).into();
        attempt_log.into_iter().for_each(|file| session.log_attempts(BufWriter::new(file)));
        if options.accept_lost {
            session.store_mut().report.accept_losses();
        }
        for (name, error) in &failures {
            session.store_mut().report.note_unreadable(
                name,
                Status::InputError,
                &error.to_string(),
            );
        }
        let stop = interruptibly(observer, async |observer| {
            let listed = with_earlier_results(&session, &problems);
            enter(&mut session, &listed, &proofs)?;
            if !options.recheck {
                session.maintain();
                let wall = options.problem_wall;
                return search(&mut session, &problems, wall, is_single, observer).await;
            }
            // A single problem is answered when the session ends it.
            for &problem in problems.iter().filter(|_| is_single) {
                session.activate(problem, Limits::default())?;
            }
            Ok(Stop::Rechecked)
        });
        let stop = stop.await;
        let mut outcome = Outcome::of(finish(&mut session, stop).await?, !failures.is_empty());
        let store = options.run.store.as_deref();
        outcome.report = out.map(|out| crate::report::write_after_run(&out, store)).transpose()?;
        if is_single {
            answer_remaining(&mut session, observer)?;
            for (name, _) in &failures {
                observer.answer(&Answer::without_proof(Status::InputError, name))?;
            }
        }
        Ok(outcome)
    })
}

/// Answers the conjectures in `queries` one after another, each as if it followed the library.
pub fn answer_queries(
    options: &Options,
    queries: impl BufRead + Send + 'static,
    observer: &mut dyn Observer,
) -> anyhow::Result<Outcome> {
    let (time, mut had_errors) = (options.problem_wall.unwrap_or(QUERY_TIME), false);
    block_on(async {
        let mut server = Server::start(&options.input, &options.run, ORIGIN, 0, None).await?;
        let stop = interruptibly(observer, async |observer| {
            take_queries(&mut server, queries, time, &mut had_errors, observer).await
        });
        let stop = stop.await;
        let closing = server.finish(stop).await?;
        server.take_answers().iter().try_for_each(|(_, answer)| observer.answer(answer))?;
        Ok(Outcome::of(closing, had_errors))
    })
}

/// Whether the problem has theorems but no conjecture, as a library has.
fn looks_like_library(theory: &Theory, problem: ProblemId) -> bool {
    theory.goals(problem).is_empty()
        && theory.premises(problem).any(|unit| theory.unit(unit).role.is_claim())
}

/// Answers each query before it takes the next. One that cannot be read sets `had_errors`.
async fn take_queries(
    server: &mut Server<()>,
    reader: impl BufRead + Send + 'static,
    time: Duration,
    had_errors: &mut bool,
    observer: &mut dyn Observer,
) -> anyhow::Result<Stop> {
    let mut queries = in_background(Queries::new(reader));
    loop {
        server.tidy().await?;
        tokio::select! {
            query = queries.recv(), if server.unanswered() == 0 => {
                let Some(query) = query else { return Ok(Stop::Done) };
                if let Err(error) = server.prove((), &query?, time) {
                    tracing::error!("{error}");
                    observer.answer(&Answer::without_proof(Status::InputError, ORIGIN))?;
                    *had_errors = true;
                }
            }
            news = server.work() => if let News::Stopped(stop) = news? {
                return Ok(stop);
            },
        }
        server.take_answers().iter().try_for_each(|(_, answer)| observer.answer(answer))?;
    }
}

impl Outcome {
    fn of(closing: Closing, had_errors: bool) -> Self {
        let facts = &closing.summary.facts;
        if facts.attempts == 0 && matches!(facts.stop_reason, Some(Stop::Cpu | Stop::Wall)) {
            tracing::warn!("the budget was used up before the first attempt");
        }
        let had_errors = had_errors || closing.had_errors;
        Self { summary: closing.summary, report: None, had_errors }
    }
}

/// Answers the problems that were still active when the run stopped.
fn answer_remaining(session: &mut Session, observer: &mut dyn Observer) -> anyhow::Result<()> {
    Ok(session.take_events()?.into_iter().try_for_each(|event| match event {
        Event::Ended { problem, status } => observer.answer(&Answer::of(session, problem, status)),
        _ => Ok(()),
    })?)
}

/// Why a run stopped, as a clause that follows "because".
pub(crate) fn reason(stop: Stop) -> &'static str {
    match stop {
        Stop::Done => "nothing was left to try",
        Stop::Rechecked => "only a recheck was asked for",
        Stop::Merged => "only a merge was asked for",
        Stop::Cpu => "the CPU budget was used up",
        Stop::Wall => "the wall-clock budget was used up",
        Stop::Interrupted => "it was interrupted",
        Stop::Failed => "an error occurred",
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let facts = &self.summary.facts;
        let (cpu, wall) = (facts.cpu_seconds, facts.wall_seconds);
        write!(out, "The run took {cpu:.1} s of CPU time in {wall:.1} s")?;
        if let Some(stop) = facts.stop_reason {
            write!(out, ", and stopped because {}", reason(stop))?;
        }
        write!(out, ".")?;
        self.report.iter().try_for_each(|path| write!(out, "\nReport: {}", path.display()))
    }
}
