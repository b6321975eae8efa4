//! `premisa eval`: compares rankers on known proofs.

mod measurement;
mod page;
mod proving;
mod table;

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::BufWriter;
use std::num::{NonZeroU16, NonZeroUsize};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use premisa_learner::evaluation::{Dataset, Splitting};
use premisa_learner::{Learner, RankerName};
use premisa_scheduler::Config;

use self::measurement::Experiment;
pub use self::measurement::{Measurement, Proved};
pub use self::proving::ProvingOptions;
use crate::input::{InputOptions, Purpose};
use crate::options::defaults;

const PAPER_RANKERS: [&str; 4] = ["mor", "mor-allpairs", "bayes", "aprils"];

/// Which rankers to compare, and on what.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The problems and the known proofs
    #[command(flatten)]
    pub input: InputOptions,
    /// A ranker to measure, also file:PATH or command:PROGRAM. Repeatable
    /// [default: those of the configuration; for mor-paper, the paper's four]
    #[arg(long = "ranker", value_name = "NAME")]
    pub rankers: Vec<RankerName>,
    /// Which proofs to learn from and which goals to score [default: held-out with --goals or --only, else random]
    #[arg(long)]
    pub protocol: Option<Protocol>,
    /// The number of splits [default: 10; 100 for mor-paper; 1 for random with --prove]
    #[arg(long, value_name = "N")]
    pub splits: Option<NonZeroU16>,
    /// The premise counts at which to measure
    #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "16,32,64,128")]
    pub at: Vec<NonZeroUsize>,
    /// Rank only this many premises, as a run would. The others count as following in random order
    #[arg(long, value_name = "N")]
    pub top: Option<NonZeroUsize>,
    /// Let the default ranker fit more trees to the proofs that it learns, as it does in a run
    #[arg(long)]
    pub retrain: bool,
    /// A TOML file or a preset, as for `prove`
    #[arg(long, value_name = "FILE_OR_PRESET")]
    pub config: Option<String>,
    /// The seed of the splits and of the rankers' random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Write a line of JSON for each ranker and scored goal to this file
    #[arg(long, value_name = "FILE")]
    pub rows: Option<PathBuf>,
    /// Whether and how the rankings are tried with a prover
    #[command(flatten)]
    pub proving: ProvingOptions,
}

impl Default for Options {
    fn default() -> Self {
        defaults()
    }
}

/// How the known proofs are divided into training and test data.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Protocol {
    /// Each split scores a random tenth of the goals, and learns from all other proofs
    Random,
    /// Each goal is scored with the proofs before it; a split is a stretch of the library
    Chronological,
    /// Score the goals of --goals or --only, and learn from all other proofs
    HeldOut,
    /// Random splits, bags of symbols, and as candidates all premises that any proof uses, in any order
    MorPaper,
}

impl Options {
    fn protocol(&self) -> Protocol {
        let picks_goals = self.input.goals.is_some() || !self.input.only.is_empty();
        self.protocol.unwrap_or(if picks_goals { Protocol::HeldOut } else { Protocol::Random })
    }

    /// The rankers to measure, each once.
    fn rankers(&self, config: &Config) -> anyhow::Result<Vec<RankerName>> {
        let mut rankers = match self.protocol() {
            _ if !self.rankers.is_empty() => self.rankers.clone(),
            Protocol::MorPaper => {
                PAPER_RANKERS.into_iter().map(str::parse).collect::<Result<_, _>>()?
            }
            _ => config.search.selectors.iter().map(|selector| selector.ranker.clone()).collect(),
        };
        let mut seen = HashSet::new();
        rankers.retain(|ranker| seen.insert(ranker.clone()));
        Ok(rankers)
    }

    /// The premise counts, ascending.
    fn counts(&self) -> Vec<usize> {
        BTreeSet::from_iter(self.at.iter().map(|count| count.get())).into_iter().collect()
    }

    fn check(&self) -> anyhow::Result<()> {
        ensure!(
            !self.input.proofs.is_empty(),
            "rankings are scored against known proofs: give --proofs"
        );
        ensure!(
            self.top.is_none_or(|top| self.at.iter().all(|&count| count <= top)),
            "--top must be at least the largest count of --at"
        );
        ensure!(
            self.protocol() != Protocol::HeldOut
                || self.splits.is_none_or(|splits| splits.get() == 1),
            "holding out the chosen goals is one split. For several, add --protocol random or chronological"
        );
        ensure!(
            self.protocol() != Protocol::MorPaper || !self.proving.prove,
            "--prove cannot follow mor-paper, whose candidates include premises after the goal"
        );
        Ok(())
    }

    fn experiment<'a>(&self, dataset: &'a Dataset) -> Experiment<'a> {
        let (splitting, splits) = match self.protocol() {
            Protocol::Random if self.proving.prove => (Splitting::Random, 1),
            Protocol::Random => (Splitting::Random, 10),
            Protocol::Chronological => (Splitting::Chronological, 10),
            Protocol::HeldOut => (Splitting::HeldOut, 1),
            Protocol::MorPaper => (Splitting::Random, 100),
        };
        Experiment {
            dataset,
            splitting,
            splits: self.splits.map_or(splits, NonZeroU16::get).into(),
            seed: self.seed,
            retrain: self.retrain,
            kept: self.counts().pop().filter(|_| self.proving.prove).unwrap_or(0),
            depth: self.top.map_or(usize::MAX, NonZeroUsize::get),
        }
    }
}

/// The scores of all rankers.
pub struct Evaluation {
    /// One for each ranker.
    pub measurements: Vec<Measurement>,
    /// The premise counts at which recall is shown, ascending.
    pub counts: Vec<usize>,
    /// Whether a problem file could not be read. The cause has been logged.
    pub had_errors: bool,
    /// The files of known proofs, as the page's title names them.
    subject: String,
}

impl Evaluation {
    /// The tables as plain text, followed by the name of the best ranker.
    pub fn text(&self) -> String {
        let tables = table::tables(&self.measurements, &self.counts);
        let conclusion = measurement::conclusion(&self.measurements).map(|it| it + "\n");
        Vec::from_iter(tables.iter().map(table::Table::text).chain(conclusion)).join("\n")
    }

    /// One JSON object a line for each ranker.
    pub fn json_lines(&self) -> String {
        table::json_lines(&self.measurements, &self.counts)
    }

    /// A page with the tables and plots.
    pub fn html(&self) -> anyhow::Result<String> {
        let tables = table::tables(&self.measurements, &self.counts);
        Ok(page::render(&self.subject, &self.measurements, &tables)?)
    }
}

/// Scores each ranker against the known proofs.
pub fn run(options: &Options) -> anyhow::Result<Evaluation> {
    options.check()?;
    let (config, counts) = (Config::load(options.config.as_deref())?, options.counts());
    let follows_paper = options.protocol() == Protocol::MorPaper;
    let input = options.input.load_for(if follows_paper {
        Purpose::ScoringByName
    } else {
        Purpose::Scoring
    })?;
    let find_prover = || options.proving.judge(&config, &input.theory, &input.problems);
    let judge = options.proving.prove.then(find_prover).transpose()?;
    let mut dataset = Dataset::new(&input.theory, &input.proofs, &input.problems);
    if follows_paper {
        dataset.ignore_order();
    }
    let experiment = options.experiment(&dataset);

    let mut learner = Learner::new(config.learner.clone(), options.seed);
    let mut measurements: Vec<Measurement> = Vec::new();
    for ranker in options.rankers(&config)? {
        ensure!(
            !follows_paper || ranker.sources().is_empty(),
            "{ranker} cannot follow mor-paper, whose candidates include premises after the goal"
        );
        // The default ranker's features are part of its trained model.
        let config = match follows_paper && ranker != RankerName::default() {
            true => config.learner.for_mor_paper(),
            false => config.learner.clone(),
        };
        if *learner.config() != config {
            learner = Learner::new(config, options.seed);
        }
        learner.sync(&input.theory);
        measurements.push(experiment.measure(&mut learner, ranker)?);
    }
    if let Some(judge) = judge {
        judge.prove(&input.theory, &mut measurements, &counts)?;
    }
    if let Some(path) = &options.rows {
        let write =
            |file| table::write_rows(BufWriter::new(file), &input.theory, &measurements, &counts);
        File::create(path).and_then(write).with_context(|| path.display().to_string())?;
    }
    let sources: Vec<_> = options.input.proofs.iter().map(|path| path.to_string_lossy()).collect();
    let had_errors = !input.failures.is_empty();
    Ok(Evaluation { measurements, counts, had_errors, subject: sources.join(", ") })
}
