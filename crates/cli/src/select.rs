//! `premisa select`: ranks premises for goals without proving them.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use premisa_learner::{Learner, RankerName};
use premisa_proof::{Status, status_line};
use premisa_scheduler::ledger::stored_proofs;
use premisa_scheduler::{Config, Question};
use premisa_tptp::{ProblemId, Theory, write_proof_line};
use rayon::prelude::*;

use crate::input::{Input, InputArgs};
use crate::listing::listing;
use crate::queries::{ORIGIN, Queries};

/// Goals are ranked in parallel this many at a time, and printed in order.
const BATCH_SIZE: usize = 256;

/// Rank the premises of each goal, and print the best as names or as a pruned problem
#[derive(clap::Args)]
#[command(after_help = "Examples:
  premisa select --library problems/library.p --proofs problems/library.deps --top 8
  premisa select problems/examples/selection.p --top 16 --format tptp | eprover --auto
  premisa select --library problems/library.p --stdin < conjectures.p")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// A ranker such as knn, bayes, mor or sine, or a combination such as 'harmonic(2*knn,sine)' [default: the
    /// first of the configuration]
    #[arg(long, value_name = "NAME")]
    ranker: Option<RankerName>,
    /// How many premises to print for each goal
    #[arg(long, value_name = "N", default_value_t = 128)]
    top: usize,
    /// What to print for each goal
    #[arg(long, default_value = "names")]
    format: Format,
    /// Answer the conjectures on standard input, one after another, as if each followed the library
    #[arg(long, conflicts_with_all = ["inputs", "problems", "goals", "only"], requires = "library")]
    stdin: bool,
    /// Learn also from the proofs in this store of `premisa prove`, which is only read
    #[arg(long, value_name = "FILE")]
    store: Option<PathBuf>,
    /// A TOML file or a preset, as for `prove`
    #[arg(long, value_name = "FILE_OR_PRESET")]
    config: Option<String>,
    /// The seed of the rankers' random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// `goal:premise premise`, best first
    Names,
    /// A problem with the goal, its best premises and the type declarations that they need
    Tptp,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let config = Config::load(args.config.as_deref())?;
    let input = args.input.load()?;
    let status = input.report_failures();
    let Input { mut theory, problems, mut proofs, .. } = input;
    if let Some(store) = &args.store {
        proofs.extend(stored_proofs(store, &mut theory)?);
    }
    let mut learner = Learner::new(config.learner, args.seed);
    learner.sync(&theory);
    for proof in proofs {
        learner.learn(proof.goal, &proof.premises);
    }
    let ranker = args.ranker.unwrap_or_else(|| config.search.selectors[0].ranker.clone());
    let mut selector = Selector { learner, ranker, top: args.top, format: args.format };
    if args.stdin {
        return selector.answer_queries(&mut theory);
    }
    for batch in problems.chunks(BATCH_SIZE) {
        let answers: String =
            batch.par_iter().map(|&problem| selector.answer(&theory, problem)).collect();
        std::io::stdout().write_all(answers.as_bytes())?;
    }
    Ok(status)
}

struct Selector {
    learner: Learner,
    ranker: RankerName,
    top: usize,
    format: Format,
}

impl Selector {
    /// Every query gets an answer, so that a caller who waits for one stays in step.
    fn answer_queries(&mut self, theory: &mut Theory) -> anyhow::Result<ExitCode> {
        let mut status = ExitCode::SUCCESS;
        for query in Queries::new(std::io::stdin().lock()) {
            let answer = match theory.load_query(ORIGIN.as_ref(), &query?) {
                Ok(problem) => {
                    self.learner.sync(theory);
                    self.answer(theory, problem)
                }
                Err(error) => {
                    tracing::error!("{error}");
                    status = ExitCode::FAILURE;
                    status_line(Status::InputError, ORIGIN)
                }
            };
            std::io::stdout().write_all(answer.as_bytes())?;
        }
        Ok(status)
    }

    fn answer(&self, theory: &Theory, problem: ProblemId) -> String {
        let ranking =
            self.learner.rank(&self.ranker, Question::of(theory, problem).query(true), self.top);
        let formulas: Vec<_> = ranking.into_iter().map(|(formula, _)| formula).collect();
        let premises: Vec<_> =
            theory.premise_units(problem, &formulas).into_iter().flatten().collect();
        let mut answer = String::new();
        match self.format {
            Format::Names => {
                let name = theory
                    .goals(problem)
                    .first()
                    .map_or(theory.problem_name(problem), |&goal| theory.name(goal));
                write_proof_line(
                    &mut answer,
                    name,
                    premises.iter().map(|&unit| theory.name(unit)),
                    None,
                );
            }
            Format::Tptp => {
                answer = listing(
                    theory,
                    problem,
                    &premises,
                    "ListOfFormulae",
                    theory.problem_name(problem),
                )
            }
        }
        answer
    }
}
