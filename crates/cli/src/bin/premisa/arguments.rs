//! The command line: each command's help, and the options that concern only printing and the exit status.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use clap_complete::Shell;
use premisa::{
    InputOptions, compare, doctor, eval, explain, gate, lint, ltb, merge, prove, report, select,
    serve, train, tune, verify, worker,
};

use crate::progress::Terminal;

/// Proves theorems in large TPTP libraries, learning which premises matter.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:\n  premisa doctor\n  \
    premisa prove --library problems/library.p --wall 1m --out run"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Prove as many theorems as the budget allows, learning from each proof
    ///
    /// The same command again continues the work. With one problem file, premisa acts as a prover does: it prints the
    /// SZS status and the proof, and writes no files unless --out is given.
    #[command(after_help = "Examples:\n  premisa prove problems/examples --cpu 30\n  \
                        premisa prove --library problems/library.p --wall 8h --out nightly\n  \
                        premisa prove problems/examples/grandparent.p")]
    Prove {
        #[command(flatten)]
        options: Box<prove::Options>,
        /// Answer conjectures from standard input one after another, as if each followed the library
        #[arg(long, requires = "library", conflicts_with_all = ["goals", "only", "out", "recheck", "accept_lost", "effort", "attempts"])]
        stdin: bool,
        /// Exit with status 3 while a proof of an earlier run is missing, until it is back or its loss is accepted
        #[arg(long)]
        fail_on_lost: bool,
        #[command(flatten)]
        terminal: Terminal,
    },
    /// Keep a library loaded, and answer JSON-RPC 2.0 requests on standard input and output
    ///
    /// Each message is one line. The methods are prove, select, add, retract and cancel. The store of --store is only read.
    #[command(after_help = r#"Example:
  echo '{"jsonrpc": "2.0", "id": 1, "method": "prove", "params": {"text": "fof(g, conjecture, ![A]: subset(A,A))."}}' |
    premisa serve --library problems/library.p"#)]
    Serve(Box<serve::Options>),
    /// Run a CASC LTB batch file of any year
    ///
    /// Standard output has the competition's Started, result and Ended lines, and each solution goes to the file that
    /// the batch names. Where the batch and the command line both give a limit, the smaller one holds.
    #[command(after_help = "Examples:\n  premisa ltb problems/examples/batch solutions\n  \
                        premisa ltb BatchSpec.MZR solutions --wall 1600 --proofs training.proved_by")]
    Ltb {
        #[command(flatten)]
        options: Box<ltb::Options>,
        /// Only read the batch file and its training data, and say what is in them
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        terminal: Terminal,
    },
    /// Rank the premises of each goal, and print the best as names or as a pruned problem
    #[command(after_help = "Examples:
  premisa select --library problems/library.p --proofs problems/library.deps --top 8
  premisa select problems/examples/selection.p --top 16 --format tptp | eprover --auto
  premisa select --library problems/library.p --stdin < conjectures.p")]
    Select {
        #[command(flatten)]
        options: select::Options,
        /// Answer the conjectures on standard input, one after another, as if each followed the library
        #[arg(long, conflicts_with_all = ["inputs", "problems", "goals", "only"], requires = "library")]
        stdin: bool,
    },
    /// Compare rankers on known proofs: AUC, recall, and whether the differences are significant
    #[command(after_help = "Examples:
  premisa eval --library problems/library.p --proofs problems/library.deps \\
    --ranker knn --ranker bayes
  premisa eval --library problems/library.p --proofs problems/library.deps \\
    --protocol mor-paper --html page.html
  premisa eval --library problems/library.p --proofs problems/library.deps \\
    --at 4,16 --prove")]
    Eval {
        /// Print one JSON object a line for each ranker
        #[arg(long)]
        json: bool,
        /// Write a page with the tables and plots to this file
        #[arg(long, value_name = "FILE")]
        html: Option<PathBuf>,
        #[command(flatten)]
        options: Box<eval::Options>,
    },
    /// Compare runs: their proofs, unique proofs, union, greedy cover, and a test of each pair
    #[command(after_help = "Example:\n  premisa compare run-knn run-bayes --plot proofs.svg")]
    Compare {
        #[command(flatten)]
        options: compare::Options,
        /// Print one JSON object, which also names the unique proofs
        #[arg(long)]
        json: bool,
    },
    /// Evolve strategies for the built-in prover, E and Vampire on your own problems, and write them as a configuration
    ///
    /// It tunes on the problems that have a proof in the store or in --proofs, and first looks for proofs if there are
    /// few. The same command again goes on from where it stopped.
    #[command(
        after_help = "Example:\n  premisa tune --library problems/library.p --cpu 5m --out run\n  \
                        premisa prove --library problems/library.p --config run/tuned.toml"
    )]
    Tune(Box<tune::Options>),
    /// Train a model for the default ranker on libraries with known proofs
    #[command(
        after_help = "Example:\n  premisa train --data problems/library.p problems/library.deps \\\n    --rehearsals 1000 --out my.model\n\n\
                        To use the model, set `model = \"my.model\"` in the [learner] table of a configuration."
    )]
    Train(train::Options),
    /// Check every step of a run's proofs against today's input, or of one TSTP proof against its problem.
    ///
    /// A proof's leaves must be its problem's own formulas, and each step must follow. Steps that the built-in checker leaves
    /// open go to another prover. The exit status is 0 if every proof holds, 1 if one is wrong, and 3 if none is wrong but
    /// one is not confirmed.
    #[command(
        after_help = "Examples:\n  premisa verify nightly\n  premisa verify run --sample 100 --limit 10s\n  \
        premisa verify proof.tstp --problem problem.p"
    )]
    Verify(verify::Options),
    /// Write DIR/report.html from the store, also while a run is going on, and print its path
    #[command(after_help = "Example:\n  premisa report nightly")]
    Report(report::Source),
    /// Show a formula's statement, its proof and the proofs that use it, or why it is open and what to try next
    #[command(after_help = "Example:\n  premisa explain nightly subset_transitive")]
    Explain(explain::Options),
    /// Judge a changed library against a nightly run, which stays as it is
    ///
    /// Only new and changed theorems, invalidated proofs and new formulas are worked on. The exit status is 3 if a proof
    /// is lost, a new or changed theorem is open or refuted, or the library has become inconsistent. The summary is
    /// in Markdown.
    #[command(after_help = "Example:\n  premisa gate --library library.p --baseline nightly")]
    Gate {
        #[command(flatten)]
        options: Box<gate::Options>,
        /// Print one JSON object instead of Markdown
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        terminal: Terminal,
    },
    /// Find duplicates, instances, needless hypotheses, stray symbols, and the open theorems that most proofs rest on
    ///
    /// A count or a checked proof backs each finding. The findings are also added to DIR/report.html.
    #[command(after_help = "Example:\n  premisa lint nightly")]
    Lint {
        #[command(flatten)]
        options: lint::Options,
        /// Print one JSON object a line for each finding, with its proof
        #[arg(long)]
        json: bool,
    },
    /// Add the results of other runs to DIR, after checking them
    ///
    /// A proof is taken if it fits today's input and all its steps check. Any other result must be found again by a
    /// prover. The exit status is 1 if a proof is wrong, and the others are still taken.
    #[command(after_help = "Example:\n  premisa merge nightly machine-2 machine-3")]
    Merge {
        #[command(flatten)]
        options: Box<merge::Options>,
        #[command(flatten)]
        terminal: Terminal,
    },
    /// Print the proofs of the latest run as `goal:premise premise` lines, which --proofs reads back.
    ///
    /// Proofs from contradictory premises say nothing about their goals, and are left out. If problem files share a goal's
    /// name, its lines end in `% in FILE`.
    #[command(after_help = "Example:\n  premisa export nightly > library.deps")]
    Export(report::Source),
    /// Print a problem with its includes expanded, one unit a line, without comments or annotations
    #[command(after_help = "Example:\n  premisa normalize problems/library.p")]
    Normalize {
        /// A TPTP file in any language
        file: PathBuf,
    },
    /// Read problems or a library, show what is wrong with them, and print counts. No prover runs
    #[command(after_help = "Example:\n  \
    premisa check --library problems/library.p --proofs problems/library.deps")]
    Check(InputOptions),
    Doctor(doctor::Args),
    /// Print a script with which a shell completes commands and options
    #[command(after_help = "Example:\n  \
    source <(premisa completions bash)")]
    Completions {
        /// The shell
        shell: Shell,
    },
    /// Print the main man page, or write one for each command
    #[command(after_help = "Example:\n  premisa man ~/.local/share/man/man1")]
    Man {
        /// The folder for all pages
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },
    Worker(worker::Args),
}
