//! `premisa select`: ranks premises for goals without proving them.

use std::io::{BufRead, Write};
use std::path::PathBuf;

use premisa_learner::{Learner, RankerName, Ranking};
use premisa_proof::{Status, status_line};
use premisa_scheduler::{Config, Question};
use premisa_store::stored_proofs;
use premisa_tptp::{ProblemId, Theory, UnitId, write_proof_line};
use rayon::prelude::*;

use crate::input::{Input, InputOptions};
use crate::listing::listing;
use crate::options::defaults;
use crate::queries::{ORIGIN, Queries};

/// Goals are ranked in parallel this many at a time, and printed in order.
const BATCH_SIZE: usize = 256;
/// How many premises a goal gets, unless the caller says.
pub(crate) const DEFAULT_TOP: usize = 128;

/// What to rank, and how.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The goals and the known proofs
    #[command(flatten)]
    pub input: InputOptions,
    /// A ranker such as knn, bayes, mor or sine, or a combination such as 'harmonic(2*knn,sine)' [default: the
    /// first of the configuration]
    #[arg(long, value_name = "NAME")]
    pub ranker: Option<RankerName>,
    /// How many premises to print for each goal
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TOP)]
    pub top: usize,
    /// What to print for each goal
    #[arg(long, default_value = "names")]
    pub format: Format,
    /// Learn also from the proofs in this store of `premisa prove`, which is only read
    #[arg(long, value_name = "FILE")]
    pub store: Option<PathBuf>,
    /// A TOML file or a preset, as for `prove`
    #[arg(long, value_name = "FILE_OR_PRESET")]
    pub config: Option<String>,
    /// The seed of the rankers' random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        defaults()
    }
}

/// How a goal's best premises are written.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Format {
    /// `goal:premise premise`, best first
    Names,
    /// A problem with the goal, its best premises and the type declarations that they need
    Tptp,
}

/// The loaded input, and a ranker that has learned from the known proofs.
pub struct Selector {
    /// Everything that was read.
    pub theory: Theory,
    /// The wanted problems.
    pub problems: Vec<ProblemId>,
    /// Whether a problem file or a query could not be read. The causes have been logged.
    pub had_errors: bool,
    learner: Learner,
    ranker: RankerName,
    top: usize,
    format: Format,
}

impl Selector {
    /// Reads the input, and learns from the known proofs and from those in the store.
    pub fn new(options: &Options) -> anyhow::Result<Self> {
        let config = Config::load(options.config.as_deref())?;
        let Input { mut theory, problems, mut proofs, failures } = options.input.load()?;
        if let Some(store) = &options.store {
            proofs.extend(stored_proofs(store, &mut theory)?);
        }
        let mut learner = Learner::new(config.learner, options.seed);
        learner.sync(&theory);
        for proof in proofs {
            learner.learn(proof.goal, &proof.premises);
        }
        let ranker = options.ranker.as_ref().unwrap_or(&config.search.selectors[0].ranker).clone();
        let &Options { top, format, .. } = options;
        Ok(Self {
            theory,
            problems,
            had_errors: !failures.is_empty(),
            learner,
            ranker,
            top,
            format,
        })
    }

    /// The problem's best premises, best first.
    pub fn rank(&self, problem: ProblemId) -> Vec<UnitId> {
        let question = Question::of(&self.theory, problem);
        let ranking = self.learner.rank(&self.ranker, question.query(true), self.top);
        let formulas: Vec<_> = ranking.into_iter().map(|(formula, _)| formula).collect();
        self.theory.premise_units(problem, &formulas).into_iter().flatten().collect()
    }

    /// Writes the best premises of each wanted problem.
    pub fn write_all(&self, mut out: impl Write) -> std::io::Result<()> {
        self.problems.chunks(BATCH_SIZE).try_for_each(|batch| {
            let answers: String = batch.par_iter().map(|&problem| self.answer(problem)).collect();
            out.write_all(answers.as_bytes())
        })
    }

    /// Writes the best premises of each conjecture in `queries`, as if it followed the library. A query that cannot
    /// be read gets an answer too, so that a caller who waits for one stays in step.
    pub fn answer_queries(
        &mut self,
        queries: impl BufRead,
        mut out: impl Write,
    ) -> std::io::Result<()> {
        for query in Queries::new(queries) {
            let answer = match self.theory.load_query(ORIGIN.as_ref(), &query?) {
                Ok(problem) => {
                    self.learner.sync(&self.theory);
                    self.answer(problem)
                }
                Err(error) => {
                    tracing::error!("{error}");
                    self.had_errors = true;
                    status_line(Status::InputError, ORIGIN)
                }
            };
            out.write_all(answer.as_bytes())?;
        }
        Ok(())
    }

    fn answer(&self, problem: ProblemId) -> String {
        let (theory, premises) = (&self.theory, self.rank(problem));
        let name = theory.problem_name(problem);
        match self.format {
            Format::Tptp => listing(theory, problem, &premises, "ListOfFormulae", name),
            Format::Names => {
                let goal = theory.goals(problem).first().map_or(name, |&goal| theory.name(goal));
                let mut line = String::new();
                write_proof_line(&mut line, goal, premises.iter().map(|&it| theory.name(it)), None);
                line
            }
        }
    }
}

/// The names that a problem has for the premises of a ranking, and their scores.
pub(crate) fn named<'a>(
    theory: &'a Theory,
    problem: ProblemId,
    ranking: &Ranking,
) -> (Vec<&'a str>, Vec<f32>) {
    let formulas = Vec::from_iter(ranking.iter().map(|&(formula, _)| formula));
    let units = theory.premise_units(problem, &formulas).into_iter().zip(ranking);
    units.filter_map(|(unit, &(_, score))| Some((theory.name(unit?), score))).unzip()
}
