//! `premisa select`: ranks premises for goals without proving them.

mod clauses;

use std::io::{BufRead, Write};
use std::path::PathBuf;

use anyhow::ensure;
use premisa_learner::{Learner, RankerName, Ranking, Source};
use premisa_proof::{Status, status_line};
use premisa_scheduler::{Config, ExternalRankers, Question, with_probabilities};
use premisa_store::stored_proofs;
use premisa_tptp::{FormulaId, KnownProof, ProblemId, Theory, write_proof_line};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::json;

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
    /// A ranker such as knn, bayes, sine, file:PATH or command:PROGRAM, or a combination such as
    /// 'harmonic(2*knn,sine)' [default: the first of the configuration]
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
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// `goal:premise premise`, best first
    Names,
    /// A problem with the goal, its best premises and the type declarations that they need
    Tptp,
    /// A line of JSON with the premises and their scores
    Json,
    /// For each goal with a known proof, a line of JSON with the premises of its proofs and the best of the others
    Examples,
    /// For each goal that the built-in prover soon proves from them, a line of JSON with labelled clauses of that search
    Clauses,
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
    external: ExternalRankers,
    /// The premises of all known proofs of each goal.
    positives: FxHashMap<FormulaId, Vec<FormulaId>>,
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
        let ranker = options.ranker.as_ref().unwrap_or(&config.search.selectors[0].ranker).clone();
        let mut external = ExternalRankers::start([&ranker], &theory, &problems)?;
        let mut positives = FxHashMap::<_, Vec<_>>::default();
        for KnownProof { goal, premises } in proofs {
            learner.learn(goal, &premises);
            external.learn(goal, &premises);
            let known = positives.entry(goal).or_default();
            known.extend(premises);
            known.sort_unstable();
            known.dedup();
        }
        let &Options { top, format, .. } = options;
        Ok(Self {
            theory,
            problems,
            had_errors: !failures.is_empty(),
            learner,
            external,
            positives,
            ranker,
            top,
            format,
        })
    }

    /// The best premises of each of these problems, best first.
    pub fn rank(&mut self, problems: &[ProblemId]) -> anyhow::Result<Vec<Ranking>> {
        self.external.fetch(&self.theory, problems, self.ranker.depth_of_parts(self.top), true)?;
        let rank = |&problem: &ProblemId| {
            let question = Question::of(&self.theory, problem);
            self.external.rank(&self.learner, &self.ranker, problem, question.query(true), self.top)
        };
        Ok(problems.par_iter().map(rank).collect())
    }

    /// Writes the best premises of each wanted problem.
    pub fn write_all(&mut self, mut out: impl Write) -> anyhow::Result<()> {
        let mut problems = self.problems.clone();
        if self.format == Format::Examples {
            problems.retain(|&problem| self.positives(problem).is_some());
            ensure!(
                !problems.is_empty(),
                "examples come from known proofs: give --proofs or --store"
            );
        }
        problems.chunks(BATCH_SIZE).try_for_each(|batch| self.write(batch, &mut out))
    }

    fn write(&mut self, problems: &[ProblemId], out: &mut impl Write) -> anyhow::Result<()> {
        let ranked = problems.par_iter().zip(self.rank(problems)?);
        let answers: String = ranked.map(|(&problem, it)| self.answer(problem, it)).collect();
        Ok(out.write_all(answers.as_bytes())?)
    }

    /// Writes the best premises of each conjecture in `queries`, as if it followed the library. A query that cannot
    /// be read gets an answer too, so that a caller who waits for one stays in step.
    pub fn answer_queries(
        &mut self,
        queries: impl BufRead,
        mut out: impl Write,
    ) -> anyhow::Result<()> {
        ensure!(
            !self.ranker.sources().iter().any(|it| matches!(it, Source::File(_))),
            "a file of rankings has no lines for the queries of --stdin"
        );
        ensure!(
            self.format != Format::Clauses,
            "--format clauses would leave some queries of --stdin unanswered"
        );
        for query in Queries::new(queries) {
            match self.theory.load_query(ORIGIN.as_ref(), &query?) {
                Ok(problem) => {
                    self.learner.sync(&self.theory);
                    self.write(&[problem], &mut out)?;
                }
                Err(error) => {
                    tracing::error!("{error}");
                    self.had_errors = true;
                    let answer = match self.format {
                        Format::Names | Format::Tptp => status_line(Status::InputError, ORIGIN),
                        _ => format!(
                            "{}\n",
                            json!({ "problem": ORIGIN, "error": error.to_string() })
                        ),
                    };
                    out.write_all(answer.as_bytes())?;
                }
            }
        }
        Ok(())
    }

    fn positives(&self, problem: ProblemId) -> Option<&[FormulaId]> {
        Some(self.positives.get(&self.theory.goal_formulas(problem).next()?)?)
    }

    fn answer(&self, problem: ProblemId, mut ranking: Ranking) -> String {
        let (theory, name) = (&self.theory, self.theory.problem_name(problem));
        let goal = theory.goals(problem).first().map_or(name, |&goal| theory.name(goal));
        match self.format {
            Format::Tptp => {
                let formulas = Vec::from_iter(ranking.iter().map(|&(formula, _)| formula));
                let units = theory.premise_units(problem, &formulas).into_iter().flatten();
                listing(theory, problem, &Vec::from_iter(units), "ListOfFormulae", name)
            }
            Format::Names => {
                let mut line = String::new();
                write_proof_line(&mut line, goal, named(theory, problem, &ranking).0, None);
                line
            }
            Format::Json => {
                let (premises, scores) = named(theory, problem, &ranking);
                let line = json!({ "problem": name, "goal": goal, "premises": premises, "scores": scores });
                format!("{line}\n")
            }
            Format::Clauses => {
                with_probabilities(&mut ranking, &self.ranker);
                let examples = clauses::examples(theory, problem, ranking);
                examples.map_or(String::new(), |line| format!("{line}\n"))
            }
            Format::Examples => {
                let used = self.positives(problem).unwrap_or_default();
                ranking.retain(|(formula, _)| !used.contains(formula));
                let [positives, negatives] = [used.iter().map(|&it| (it, 1.0)).collect(), ranking]
                    .map(|premises| named(theory, problem, &premises).0);
                let line = json!({ "problem": name, "goal": goal, "positives": positives, "negatives": negatives });
                format!("{line}\n")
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
