//! The `premisa` command.

mod budget;
mod check;
mod doctor;
mod drive;
mod eval;
mod export;
mod goals;
mod input;
mod listing;
mod ltb;
mod manual;
mod normalize;
mod progress;
mod prove;
mod queries;
mod report;
mod run;
mod select;
mod train;
mod tune;
mod verify;
mod worker;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Reading and ranking make many small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Proves theorems in large TPTP libraries, learning which premises matter.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:\n  premisa doctor\n  \
    premisa prove --library problems/library.p --wall 1m --out run"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Prove(Box<prove::Args>),
    Ltb(Box<ltb::Args>),
    Select(select::Args),
    Eval(eval::Args),
    Tune(Box<tune::Args>),
    Train(train::Args),
    Verify(verify::Args),
    Report(report::Args),
    Export(export::Args),
    Normalize(normalize::Args),
    Check(check::Args),
    Doctor(doctor::Args),
    Completions(manual::CompletionArgs),
    Man(manual::ManArgs),
    Worker(worker::Args),
}

fn main() -> ExitCode {
    progress::start_logging();
    let result = match Cli::parse().command {
        Command::Prove(args) => prove::run(*args),
        Command::Ltb(args) => ltb::run(*args),
        Command::Select(args) => select::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Tune(args) => tune::run(*args),
        Command::Train(args) => train::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Report(args) => report::run(args),
        Command::Export(args) => export::run(args),
        Command::Normalize(args) => normalize::run(args),
        Command::Check(args) => check::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Completions(args) => manual::completions(args, Cli::command()),
        Command::Man(args) => manual::man(args, Cli::command()),
        Command::Worker(args) => worker::run(args),
    };
    result.unwrap_or_else(|error| {
        // A reader that has seen enough, such as `head`, needs no message.
        if error
            .downcast_ref::<std::io::Error>()
            .is_none_or(|error| error.kind() != ErrorKind::BrokenPipe)
        {
            eprintln!("error: {error:#}");
        }
        ExitCode::FAILURE
    })
}
