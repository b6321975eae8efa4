//! `premisa prove`: proves problem files, a library, or conjectures from standard input.

mod answers;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use premisa_proof::{Status, status_line};
use premisa_scheduler::{Agenda, Session, Stop, Terms};
use premisa_tptp::ProblemId;

use crate::budget::{default_cpu, parse_time, show_default_budget};
use crate::drive::{announce, block_on, cut_short, enter, finish, print, work_through};
use crate::input::{Input, InputArgs};
use crate::progress::Progress;
use crate::run::{DEFAULT_OUT, RunArgs};

/// The exit status of `--fail-on-lost`.
const LOST: u8 = 3;

/// Prove as many theorems as the budget allows, learning from each proof
///
/// The same command again continues the work. With one problem file, premisa acts as a prover does: it prints the
/// SZS status and the proof, and writes no files unless --out is given.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  premisa prove problems/examples --cpu 30\n  \
                        premisa prove --library problems/library.p --wall 8h --out nightly\n  \
                        premisa prove problems/examples/grandparent.p")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// The folder for results, proofs and the store [default: premisa-out]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    run: RunArgs,
    /// The time for each problem. Unless problems are taken in order, it is that of its attempts together
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    problem_wall: Option<Duration>,
    /// Take the problems in library order, or that of --problems, and never return to one
    #[arg(long)]
    ordered: bool,
    /// Only check the stored results against today's input, and write them out
    #[arg(long, conflicts_with = "stdin")]
    recheck: bool,
    /// Answer conjectures from standard input one after another, as if each followed the library
    #[arg(long, requires = "library", conflicts_with_all = ["goals", "only", "out"])]
    stdin: bool,
    /// Exit with status 3 if a proof of the last run has fallen and was not repaired
    #[arg(long)]
    fail_on_lost: bool,
    /// Show no progress, only warnings and the summary
    #[arg(long, short)]
    quiet: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    block_on(prove(args))
}

/// What is asked, and so what is printed.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// One problem file, which gets a prover's answer.
    Single,
    /// Conjectures from standard input, each of which does.
    Queries,
    /// Anything else, which gets a summary.
    Many,
}

impl Args {
    fn mode(&self) -> Mode {
        match &self.input.inputs[..] {
            _ if self.stdin => Mode::Queries,
            [path] if self.input.problems.is_none() && !path.is_dir() => Mode::Single,
            _ => Mode::Many,
        }
    }
}

async fn prove(args: Args) -> anyhow::Result<ExitCode> {
    let mode = args.mode();
    let out = args.out.clone().or((mode == Mode::Many).then(|| DEFAULT_OUT.into()));
    let mut preparation = match args.recheck && mode == Mode::Many {
        true => args.run.prepare_without_provers(out.clone())?,
        false => args.run.prepare(out.clone())?,
    };
    preparation.config.search.ordered |= args.ordered;
    let input = args.input.load()?;
    let mut exit = input.report_failures();
    let Input { theory, mut problems, failures, proofs } = input;
    // A library that was cut short must not wipe out the last run's results.
    anyhow::ensure!(
        args.stdin || !problems.is_empty() || !failures.is_empty(),
        "the library has no theorem, lemma, corollary or conjecture to prove"
    );
    if let (Mode::Single, &[problem]) = (mode, &problems[..])
        && theory.goals(problem).is_empty()
        && theory.premises(problem).any(|unit| theory.unit(unit).role.is_claim())
    {
        tracing::warn!(
            "the file has no conjecture, so it is refuted whole. To prove its theorems, use --library"
        );
    }
    if args.stdin {
        problems.clear();
    } else if (args.run.cpu, args.run.wall, args.problem_wall) == (None, None, None) {
        let cpu = default_cpu(problems.len());
        preparation.budget.cpu = Some(cpu);
        if !args.recheck {
            show_default_budget(cpu);
        }
    }
    let mut session = args.run.start(preparation, theory, args.input.record()).await?;
    for (name, error) in &failures {
        session.ledger_mut().enter_error(name, Status::InputError, &error.to_string());
    }
    let work = async {
        enter(&mut session, &problems, &proofs)?;
        match mode {
            Mode::Queries => {
                answers::answer_queries(&mut session, args.problem_wall, &mut exit).await
            }
            _ => work_on(&mut session, &problems, &args).await,
        }
    };
    let stop = cut_short(work).await;
    let (stop, closing) = finish(&mut session, stop).await?;
    if closing.usage.attempts == 0 && matches!(stop, Stop::Cpu | Stop::Wall) {
        tracing::warn!("the budget was used up before the first attempt");
    }
    out.map(|out| crate::report::write(&out, args.run.store.as_deref())).transpose()?;
    if mode == Mode::Many {
        writeln!(std::io::stdout(), "{}", closing.summary)?;
    } else {
        session.take_events().try_for_each(|event| announce(&session, &event))?;
        failures.iter().try_for_each(|(name, _)| print(&status_line(Status::InputError, name)))?;
    }
    Ok(match () {
        () if closing.had_errors => ExitCode::FAILURE,
        () if exit == ExitCode::SUCCESS && args.fail_on_lost && closing.summary.lost > 0 => {
            LOST.into()
        }
        () => exit,
    })
}

async fn work_on(
    session: &mut Session,
    problems: &[ProblemId],
    args: &Args,
) -> anyhow::Result<Stop> {
    let is_single = args.mode() == Mode::Single;
    if args.input.library.is_some() {
        session.plan_refutations();
    }
    if args.recheck {
        // A single problem is announced when the session ends it.
        for &problem in problems.iter().filter(|_| is_single) {
            session.activate(problem, Terms::default())?;
        }
        return Ok(Stop::Rechecked);
    }
    let agenda = Agenda::new(session, args.problem_wall);
    let progress = Progress::new(session, problems.len(), args.quiet);
    work_through(session, agenda, problems, progress, is_single).await
}
