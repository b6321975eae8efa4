//! `premisa prove`: proves problem files, a library, or conjectures from standard input.

mod answers;

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use premisa_proof::Status;
use premisa_scheduler::{Agenda, Event, Session, Stop, Terms};
use premisa_tptp::{KnownProof, ProblemId};
use tokio::time::Instant;

use crate::input::{Input, InputArgs};
use crate::progress::Progress;
use crate::run::{Interrupts, RunArgs, block_on, finish, parse_time, show_default_budget};

pub const DEFAULT_OUT: &str = "premisa-out";
/// With no limit, a run gets this much CPU time for each problem, and at least the second figure.
const DEFAULT_CPU: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(60)];
/// The results are written again after this time, or after a hundred times as long as that took.
const PUBLISHING_PAUSE: Duration = Duration::from_secs(60);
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

/// The budget of a run that is given no limit.
pub fn default_cpu(problems: usize) -> Duration {
    DEFAULT_CPU[1].max(DEFAULT_CPU[0] * problems as u32)
}

async fn prove(args: Args) -> anyhow::Result<ExitCode> {
    let is_single =
        args.input.problems.is_none() && matches!(&args.input.inputs[..], [path] if !path.is_dir());
    let out = args.out.clone().or((!is_single && !args.stdin).then(|| DEFAULT_OUT.into()));
    let mut preparation = match args.recheck && !is_single {
        true => args.run.prepare_without_provers(out.clone())?,
        false => args.run.prepare(out.clone())?,
    };
    preparation.config.search.ordered |= args.ordered;
    let input = args.input.load()?;
    let mut exit = input.report_failures();
    let Input { corpus, mut problems, failures, proofs } = input;
    // A library that was cut short must not wipe out the last run's results.
    anyhow::ensure!(
        args.stdin || !problems.is_empty() || !failures.is_empty(),
        "the library has no theorem, lemma, corollary or conjecture to prove"
    );
    if args.stdin {
        problems.clear();
    } else if (args.run.cpu, args.run.wall, args.problem_wall) == (None, None, None) {
        let cpu = default_cpu(problems.len());
        preparation.budget.cpu = Some(cpu);
        if !args.recheck {
            show_default_budget(cpu);
        }
    }
    let mut interrupts = Interrupts::listen()?;
    let mut session = args.run.start(preparation, corpus).await?;
    session.set_input(serde_json::to_value(&args.input).unwrap_or_default());
    for (name, error) in &failures {
        session.ledger_mut().enter_error(name, Status::InputError, &error.to_string());
    }
    let work = async {
        enter(&mut session, &problems, &proofs)?;
        if args.input.library.is_some() && !args.stdin {
            session.plan_refutations();
        }
        if args.recheck {
            // A single problem is announced when the session ends it.
            for &problem in problems.iter().filter(|_| is_single) {
                session.activate(problem, Terms::default())?;
            }
            return Ok(Stop::Rechecked);
        }
        if args.stdin {
            return answers::answer_queries(&mut session, args.problem_wall, &mut exit).await;
        }
        let agenda = Agenda::new(&session, args.problem_wall);
        let progress = Progress::new(&session, problems.len(), args.quiet);
        work_through(&mut session, agenda, &problems, progress, is_single).await
    };
    let stop = interrupts.cut_short(work).await;
    let (stop, closing) = finish(&mut session, stop).await?;
    if closing.usage.attempts == 0 && matches!(stop, Stop::Cpu | Stop::Wall) {
        tracing::warn!("the budget was used up before the first attempt");
    }
    out.map(|out| crate::report::write(&out, args.run.store.as_deref())).transpose()?;
    let mut stdout = std::io::stdout().lock();
    if is_single || args.stdin {
        session.take_events().try_for_each(|event| answers::announce(&session, &event))?;
        for (name, _) in &failures {
            writeln!(stdout, "% SZS status {} for {name}", Status::InputError)?;
        }
    } else {
        writeln!(stdout, "{}", closing.summary)?;
    }
    Ok(match () {
        () if closing.had_errors => ExitCode::FAILURE,
        () if exit == ExitCode::SUCCESS && args.fail_on_lost && closing.summary.lost > 0 => {
            LOST.into()
        }
        () => exit,
    })
}

/// Gives the session all that is known: the stored results, also of a library's other goals, and known proofs.
pub fn enter(
    session: &mut Session,
    problems: &[ProblemId],
    proofs: &[KnownProof],
) -> anyhow::Result<()> {
    let wanted: HashSet<_> = problems.iter().collect();
    for problem in session.corpus().problems() {
        if session.corpus().is_in_library(problem) && wanted.contains(&problem) {
            session.enter(problem)?;
        } else if !wanted.contains(&problem) {
            session.recall(problem)?;
        }
    }
    problems.iter().try_for_each(|&problem| session.enter(problem))?;
    proofs.iter().for_each(|proof| session.teach(proof));
    Ok(())
}

pub async fn work_through(
    session: &mut Session,
    mut agenda: Agenda,
    problems: &[ProblemId],
    mut progress: Progress,
    announces: bool,
) -> anyhow::Result<Stop> {
    agenda.extend(problems.iter().copied());
    let mut next_publishing = Instant::now();
    loop {
        match agenda.next_event(session).await? {
            Event::Idle => return Ok(Stop::Done),
            Event::Stopped(stop) => return Ok(stop),
            Event::Tick => progress.show(session),
            // Minimisation may still bring a shorter proof, but whoever asked for one is waiting.
            event @ Event::Ended { .. } if announces => {
                answers::announce(session, &event)?;
                return Ok(Stop::Done);
            }
            Event::Ended { .. } => progress.note_ended(),
            Event::Started(_) => {}
        }
        let now = Instant::now();
        if now >= next_publishing {
            session.publish(None)?;
            next_publishing = now + PUBLISHING_PAUSE.max(now.elapsed() * 100);
        }
    }
}
