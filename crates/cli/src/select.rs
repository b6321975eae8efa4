//! `premisa select`: ranks premises for goals without proving them.

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use premisa_learner::{Config, Learner, Query, RankerName, Ranking};
use premisa_scheduler::ledger::stored_proofs;
use premisa_tptp::{Corpus, ProblemId, Role, UnitId, write_proof_line};
use rayon::prelude::*;

use crate::input::{Input, InputArgs};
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
    /// A ranker such as knn, bayes, mor or sine, or a combination such as 'harmonic(2*knn,sine)'
    #[arg(long, value_name = "NAME", default_value_t)]
    ranker: RankerName,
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
    let config = Config::default();
    let input = args.input.load()?;
    let status = input.report_failures();
    let Input { mut corpus, problems, mut proofs, .. } = input;
    if let Some(store) = &args.store {
        proofs.extend(stored_proofs(store, &mut corpus)?);
    }
    let mut learner = Learner::new(config, args.seed);
    learner.sync(&corpus);
    for proof in proofs {
        learner.learn(proof.goal, &proof.premises);
    }
    if args.stdin {
        return args.answer_queries(&mut corpus, &mut learner);
    }
    for batch in problems.chunks(BATCH_SIZE) {
        let answers: String =
            batch.par_iter().map(|&problem| args.answer(&corpus, &learner, problem)).collect();
        std::io::stdout().write_all(answers.as_bytes())?;
    }
    Ok(status)
}

impl Args {
    /// Every query gets an answer, so that a caller who waits for one stays in step.
    fn answer_queries(
        &self,
        corpus: &mut Corpus,
        learner: &mut Learner,
    ) -> anyhow::Result<ExitCode> {
        let mut status = ExitCode::SUCCESS;
        for query in Queries::new(std::io::stdin().lock()) {
            let answer = match corpus.load_query(ORIGIN.as_ref(), &query?) {
                Ok(problem) => {
                    learner.sync(corpus);
                    self.answer(corpus, learner, problem)
                }
                Err(error) => {
                    eprintln!("error: {error}");
                    status = ExitCode::FAILURE;
                    format!("% SZS status InputError for {ORIGIN}\n")
                }
            };
            std::io::stdout().write_all(answer.as_bytes())?;
        }
        Ok(status)
    }

    fn answer(&self, corpus: &Corpus, learner: &Learner, problem: ProblemId) -> String {
        let mut goal = corpus.goals(problem).to_vec();
        if !corpus.is_in_library(problem) {
            goal.extend(
                corpus.premises(problem).filter(|&unit| corpus.unit(unit).role == Role::Hypothesis),
            );
        }
        let goal: Vec<_> = goal.into_iter().map(|unit| corpus.unit(unit).formula).collect();
        let query = Query { goal: &goal, allowed: &corpus.allowed(problem), hide_own_proof: true };
        let premises = units_of(corpus, problem, &learner.rank(&self.ranker, query, self.top));
        let mut answer = String::new();
        match self.format {
            Format::Names => {
                let name = corpus
                    .goals(problem)
                    .first()
                    .map_or(corpus.problem_name(problem), |&goal| corpus.name(goal));
                write_proof_line(&mut answer, name, premises.iter().map(|&unit| corpus.name(unit)));
            }
            Format::Tptp => write_problem(&mut answer, corpus, problem, &premises),
        }
        answer
    }
}

/// For each ranked formula, the first of the problem's premises that states it.
fn units_of(corpus: &Corpus, problem: ProblemId, ranking: &Ranking) -> Vec<UnitId> {
    let mut wanted = premisa_tptp::FixedBitSet::with_capacity(corpus.formula_count());
    wanted.extend(ranking.iter().map(|(formula, _)| formula.index()));
    let mut units = HashMap::new();
    for unit in corpus.premises(problem) {
        let formula = corpus.unit(unit).formula;
        if wanted.contains(formula.index()) {
            units.entry(formula).or_insert(unit);
        }
    }
    ranking.iter().map(|(formula, _)| units[formula]).collect()
}

fn write_problem(out: &mut String, corpus: &Corpus, problem: ProblemId, premises: &[UnitId]) {
    let name = corpus.problem_name(problem).replace(char::is_control, " ");
    let goals = corpus.goals(problem);
    out.extend(["% SZS output start ListOfFormulae for ", &name, "\n"]);
    let formulas = premises.iter().chain(goals).map(|&unit| corpus.unit(unit).formula);
    for declaration in corpus.declarations(problem, formulas) {
        corpus.write_unit(out, declaration, Role::Type);
    }
    for &premise in premises {
        let role = corpus.unit(premise).role;
        corpus.write_unit(out, premise, if role.is_claim() { Role::Axiom } else { role });
    }
    for &goal in goals {
        let role = corpus.unit(goal).role;
        corpus.write_unit(out, goal, if role.is_premise() { Role::Conjecture } else { role });
    }
    out.extend(["% SZS output end ListOfFormulae for ", &name, "\n"]);
}
