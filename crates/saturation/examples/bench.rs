//! Runs the prover on problem files, once for each strategy on standard input. `scripts/bench-builtin` calls it.

mod problems;

use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use premisa_saturation::{Limits, Outcome, Prover, Strategy};
use rustix::time::{ClockId, clock_gettime};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Reads strategies from standard input, one a line, and says what each proves. An empty line is the default strategy.
#[derive(Parser)]
struct Options {
    /// A file that names one problem a line.
    list: PathBuf,
    /// Take each problem's premises to stand best first.
    #[arg(long)]
    ranked: bool,
    /// The limit on counted work, in millions of units.
    #[arg(long, default_value_t = 1e6)]
    work_ms: f64,
    /// The limit on CPU time.
    #[arg(long, default_value_t = 1000)]
    cpu_ms: u64,
    /// Start each attempt with an empty cache.
    #[arg(long)]
    cold: bool,
    /// Print a line for each attempt: problem, outcome, CPU ms, work ms, given, activated and generated clauses, MB.
    #[arg(long)]
    each: bool,
    /// Time only the way to the first given clause, with all premises in the cache.
    #[arg(long)]
    preparation: bool,
    /// Check each proof, outside the measured time.
    #[arg(long)]
    check: bool,
    /// Write the proofs to this folder.
    #[arg(long)]
    proofs: Option<PathBuf>,
    /// A clause model, in the place of the shipped one.
    #[arg(long)]
    model: Option<PathBuf>,
}

fn cpu_ms() -> f64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6
}

fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let problems = problems::read_list(&options.list, options.ranked)?;
    let model = options.model.map(std::fs::read_to_string).transpose()?;
    let model = model.map(|text| text.parse()).transpose().map_err(anyhow::Error::msg::<String>)?;
    let new_prover = || {
        let mut prover = Prover::new();
        model.clone().into_iter().for_each(|model| prover.set_model(model));
        prover
    };
    let (work, cpu) = ((options.work_ms * 1e6) as u64, Duration::from_millis(options.cpu_ms));
    let limits = Limits { work, cpu: Some(cpu), ..Limits::default() };
    let (mut prover, mut unchecked) = (new_prover(), 0);
    for line in std::io::stdin().lines() {
        let line = line?;
        let strategy = Strategy::parse(line.split_whitespace())?;
        let (mut proved, mut total_cpu, mut total_work) = (0, 0.0, 0.0);
        for problem in &problems {
            if options.cold {
                prover = new_prover();
            }
            let (inputs, mut limits) = (problem.inputs(), limits);
            if options.preparation {
                limits.work = prover.prove(&inputs, &strategy, &limits).statistics.preparation;
            }
            let start = cpu_ms();
            let report = prover.prove(&inputs, &strategy, &limits);
            let (cpu, counts) = (cpu_ms() - start, report.statistics);
            let work = counts.work as f64 / 1e6;
            (total_cpu, total_work) = (total_cpu + cpu, total_work + work);
            let outcome = match report.outcome {
                Outcome::Refutation(proof) => {
                    if options.check {
                        let text: String = inputs.iter().map(|input| input.text).collect();
                        let checked =
                            premisa_checker::check_text(&text, &proof, Default::default());
                        if checked != premisa_checker::Outcome::Checked {
                            eprintln!("{}: {checked:?}", problem.path.display());
                            unchecked += 1;
                        }
                    }
                    if let (Some(folder), Some(name)) = (&options.proofs, problem.path.file_name())
                    {
                        std::fs::write(folder.join(name), proof)?;
                    }
                    // The time to print the proof counts too.
                    proved += usize::from(cpu <= options.cpu_ms as f64);
                    "Refutation".into()
                }
                other => format!("{other:?}"),
            };
            if options.each {
                let (path, megabytes) = (problem.path.display(), counts.bytes >> 20);
                let clauses =
                    format!("{}\t{}\t{}", counts.given, counts.activated, counts.generated);
                println!("{path}\t{outcome}\t{cpu:.3}\t{work:.3}\t{clauses}\t{megabytes}");
            }
        }
        let count = problems.len();
        println!(
            "% {proved} of {count} in {total_cpu:.0} CPU ms, {total_work:.0} ms of work: {line}"
        );
    }
    anyhow::ensure!(unchecked == 0, "{unchecked} proofs did not pass the checker");
    Ok(())
}
