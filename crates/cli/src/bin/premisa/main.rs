//! The `premisa` program: it parses the arguments, calls the library, prints the result and picks the exit status.

mod arguments;
mod progress;
mod signals;

use std::fmt::Display;
use std::io::{self, BufReader, ErrorKind, Write, stdin, stdout};
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, Parser};
use premisa::{
    check, compare, doctor, eval, explain, export, gate, lint, ltb, merge, normalize, prove,
    report, select, serve, train, tune, verify, worker,
};

use self::arguments::{Cli, Command};
use self::progress::Terminal;

/// Reading and ranking make many small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit status of `--fail-on-lost`. Any error gives 1, and a usage error 2.
const LOST: u8 = 3;
/// The exit status of `verify` when no proof is wrong, but some are not confirmed.
const UNCONFIRMED: u8 = 3;
/// The exit status of `gate` when the change does not pass.
const REFUSED: u8 = 3;

fn main() -> ExitCode {
    progress::start_logging();
    premisa::init();
    execute(Cli::parse().command).unwrap_or_else(|error| {
        progress::clear();
        // A reader that has seen enough, such as `head`, needs no message.
        if error.downcast_ref::<io::Error>().is_none_or(|it| it.kind() != ErrorKind::BrokenPipe) {
            eprintln!("error: {error:#}");
        }
        ExitCode::FAILURE
    })
}

fn execute(command: Command) -> anyhow::Result<ExitCode> {
    let mut had_errors = false;
    match command {
        Command::Prove { options, stdin: has_queries, fail_on_lost, mut terminal } => {
            let outcome = match has_queries {
                true => prove::answer_queries(&options, BufReader::new(stdin()), &mut terminal)?,
                false => prove::run(&options, &mut terminal)?,
            };
            progress::clear();
            if !has_queries && !options.is_single() {
                print_line(&outcome.summary)?;
                if !terminal.quiet {
                    tracing::info!("{outcome}");
                }
            }
            had_errors = outcome.had_errors;
            if !had_errors && fail_on_lost && !has_queries && outcome.summary.missing > 0 {
                return Ok(LOST.into());
            }
        }
        Command::Serve(options) => {
            serve::run(&options, BufReader::new(stdin()), stdout(), &mut Terminal::default())?
        }
        Command::Ltb { options, check: true, .. } => print(&ltb::check(&options)?)?,
        Command::Ltb { options, mut terminal, .. } => {
            let exit = |has_failed: bool| std::process::exit(has_failed.into());
            let console = ltb::Console { out: Box::new(stdout()), exit };
            let outcome = ltb::run(&options, console, &mut terminal)?;
            progress::clear();
            tracing::info!("Solved {} of {}.", outcome.solved, outcome.problems);
            had_errors = outcome.had_errors;
        }
        Command::Select { options, stdin: has_queries } => {
            let mut selector = select::Selector::new(&options)?;
            match has_queries {
                true => selector.answer_queries(stdin().lock(), stdout())?,
                false => selector.write_all(stdout())?,
            }
            had_errors = selector.had_errors;
        }
        Command::Eval { options, json, html } => {
            let evaluation = eval::run(&options)?;
            print(&if json { evaluation.json_lines() } else { evaluation.text() })?;
            if let Some(path) = html {
                std::fs::write(&path, evaluation.html()?)
                    .with_context(|| path.display().to_string())?;
            }
            had_errors = evaluation.had_errors;
        }
        Command::Compare { options, json: false } => print(&compare::run(&options)?.to_string())?,
        Command::Compare { options, json: true } => {
            print_line(serde_json::to_string(&compare::run(&options)?)?)?
        }
        Command::Tune(options) => {
            let outcome = tune::run(&options, &mut Terminal::default())?;
            progress::clear();
            print_line(format!(
                "{}\nUse it with --config {}",
                outcome.tuning,
                outcome.config.display()
            ))?;
            had_errors = outcome.had_errors;
        }
        Command::Train(options) => {
            train::run(&options)?.iter().try_for_each(|it| print(&it.to_string()))?
        }
        Command::Verify(ref options @ verify::Options { problem: Some(ref problem), .. }) => {
            let status = verify::run_on_proof(options, problem)?;
            print_line(&status)?;
            had_errors = matches!(status, verify::Status::FailedVerified(_));
            if matches!(status, verify::Status::NotVerified(_)) {
                return Ok(UNCONFIRMED.into());
            }
        }
        Command::Verify(options) => {
            let outcome = verify::run(&options)?;
            print_line(&outcome)?;
            had_errors = !outcome.wrong.is_empty();
            if !had_errors && !outcome.unconfirmed.is_empty() {
                return Ok(UNCONFIRMED.into());
            }
        }
        Command::Report(source) => print_line(report::run(&source)?.display())?,
        Command::Explain(options) => print(&explain::run(&options)?.to_string())?,
        Command::Gate { options, json, mut terminal } => {
            let judgement = gate::run(&options, &mut terminal)?;
            progress::clear();
            match json {
                true => print_line(serde_json::to_string(&judgement)?)?,
                false => print(&judgement.to_string())?,
            }
            if !judgement.passed {
                return Ok(REFUSED.into());
            }
        }
        Command::Lint { options, json: true } => print(&lint::run(&options)?.json_lines())?,
        Command::Lint { options, .. } => print_line(lint::run(&options)?)?,
        Command::Merge { options, mut terminal } => {
            let outcome = merge::run(&options, &mut terminal)?;
            progress::clear();
            print_line(&outcome)?;
            had_errors = outcome.had_errors;
        }
        Command::Export(source) => print(&export::run(&source)?)?,
        Command::Normalize { file } => normalize::run(&file, stdout().lock())?,
        Command::Check(options) => {
            let counts = check::run(&options)?;
            print_line(counts)?;
            had_errors = counts.unreadable > 0;
        }
        Command::Doctor(args) => {
            let diagnosis = doctor::run(&args)?;
            print(&diagnosis.to_string())?;
            diagnosis.require_health()?;
        }
        Command::Completions { shell } => {
            // The generator would panic if it wrote to a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "premisa", &mut script);
            stdout().write_all(&script)?;
        }
        Command::Man { folder: None } => {
            clap_mangen::Man::new(Cli::command()).render(&mut stdout())?
        }
        Command::Man { folder: Some(folder) } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .with_context(|| format!("cannot write to {}", folder.display()))?,
        Command::Worker(args) => worker::run(args)?,
    }
    Ok(u8::from(had_errors).into())
}

/// Unlike `print!`, this returns an error if standard output is closed.
fn print(text: &str) -> io::Result<()> {
    let mut out = stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

fn print_line(line: impl Display) -> io::Result<()> {
    print(&format!("{line}\n"))
}
