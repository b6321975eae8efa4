//! `premisa completions` and `premisa man`: the options, for shells and for `man`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Command;
use clap_complete::Shell;

/// Print a script with which a shell completes commands and options
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    source <(premisa completions bash)")]
pub struct CompletionArgs {
    /// The shell
    shell: Shell,
}

/// Print the main man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  premisa man ~/.local/share/man/man1")]
pub struct ManArgs {
    /// The folder for all pages
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub fn completions(args: CompletionArgs, mut command: Command) -> anyhow::Result<ExitCode> {
    // The generator panics if its reader has left.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "premisa", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

pub fn man(args: ManArgs, command: Command) -> anyhow::Result<ExitCode> {
    match args.folder {
        None => clap_mangen::Man::new(command).render(&mut std::io::stdout())?,
        Some(folder) => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder))
            .with_context(|| format!("cannot write to {}", folder.display()))?,
    }
    Ok(ExitCode::SUCCESS)
}
