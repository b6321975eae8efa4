//! Trains a clause model in rounds of proving and fitting. `scripts/train-clause-model` calls it.

mod problems;

use std::collections::HashSet;
use std::path::PathBuf;

use clap::Parser;
use premisa_saturation::{Example, Limits, Model, Outcome, Prover, Strategy};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How many of a search's other given clauses are kept, and how many of its passive ones.
const SAMPLES: usize = 100;
/// Every sixteenth problem is not trained on, and shows the loss on unseen problems.
const HELD_OUT: usize = 16;
const OPEN_FACTOR: usize = 4;

/// Each line of standard input is a round: `WORK_MS ARGUMENTS...`. It attempts every problem with that strategy and
/// the latest model, and fits a new model to the searches of all rounds so far. A round that starts with `open` attempts
/// only the problems that no round has proved, and its searches count more.
#[derive(Parser)]
struct Options {
    /// Where the model is written after each round.
    model: PathBuf,
    /// Lists of problems whose premises stand best first.
    #[arg(long)]
    ranked: Vec<PathBuf>,
    /// Lists of whole problems. They are larger and fewer, so they get more work and count more.
    #[arg(long)]
    whole: Vec<PathBuf>,
    /// How much more.
    #[arg(long, default_value_t = 4)]
    whole_factor: usize,
    /// The passes over the searches in each fit.
    #[arg(long, default_value_t = 10)]
    epochs: usize,
}

fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let mut families = Vec::new();
    for (lists, ranked) in [(&options.ranked, true), (&options.whole, false)] {
        for list in lists {
            let factor = if ranked { 1 } else { options.whole_factor };
            families.push((list, problems::read_list(list, ranked)?, factor));
        }
    }
    let (mut prover, mut ever_proved) = (Prover::new(), HashSet::new());
    let (mut training, mut held_out): (Vec<Vec<Example>>, Vec<_>) = Default::default();
    for line in std::io::stdin().lines() {
        let line = line?;
        let mut words = line.split_whitespace().peekable();
        let only_open = words.next_if_eq(&"open").is_some();
        let work_ms: f64 = words.next().unwrap_or_default().parse()?;
        let strategy = Strategy::parse(words)?;
        for (list, problems, factor) in &families {
            let limits =
                Limits { work: (work_ms * 1e6) as u64 * *factor as u64, ..Limits::default() };
            let mut proved = 0;
            for (index, problem) in problems.iter().enumerate() {
                if only_open && ever_proved.contains(&problem.path) {
                    continue;
                }
                let (report, examples) =
                    prover.prove_and_teach(&problem.inputs(), &strategy, &limits, SAMPLES);
                match report.outcome {
                    Outcome::Refutation(_) => {
                        proved += 1;
                        ever_proved.insert(&problem.path);
                    }
                    Outcome::Inappropriate(cause) | Outcome::Panicked(cause) => {
                        anyhow::bail!("{}: {cause}", problem.path.display())
                    }
                    _ => {}
                }
                if examples.iter().any(|it| it.in_proof) && examples.iter().any(|it| !it.in_proof) {
                    let searches =
                        if index % HELD_OUT == 0 { &mut held_out } else { &mut training };
                    searches.extend(std::iter::repeat_n(
                        examples,
                        factor * if only_open { OPEN_FACTOR } else { 1 },
                    ));
                }
            }
            println!("{}: {proved} of {} proved", list.display(), problems.len());
        }
        anyhow::ensure!(!training.is_empty(), "no proof was found to learn from");
        let model = Model::train(&training, options.epochs);
        let [seen, unseen] = [&training, &held_out].map(|searches| model.loss(searches));
        println!("{} searches, loss {seen:.3}, held out {unseen:.3}", training.len());
        std::fs::write(&options.model, model.to_string())?;
        prover.set_model(model);
    }
    Ok(())
}
