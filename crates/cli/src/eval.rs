//! `premisa eval`: compares rankers on known proofs.

mod measurement;
mod page;
mod table;

use std::io::Write;
use std::num::{NonZeroU16, NonZeroUsize};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use premisa_learner::evaluation::{Dataset, Splitting};
use premisa_learner::{Config, Learner, RankerName};

use self::measurement::{Experiment, Measurement};
use crate::input::{InputArgs, Purpose};

/// Compare rankers on known proofs: AUC, recall, and whether the differences are significant
#[derive(clap::Args)]
#[command(after_help = "Examples:
  premisa eval --library problems/library.p --proofs problems/library.deps --ranker knn --ranker bayes
  premisa eval --library problems/library.p --proofs problems/library.deps --protocol mor-paper --html page.html")]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// A ranker to measure. Repeatable [default: default, knn, bayes and sine; for mor-paper, the paper's four]
    #[arg(long = "ranker", value_name = "NAME")]
    rankers: Vec<RankerName>,
    /// Which proofs to learn from and which goals to score [default: held-out with --goals or --only, else random]
    #[arg(long)]
    protocol: Option<Protocol>,
    /// The number of splits [default: 10; 100 for mor-paper]
    #[arg(long, value_name = "N")]
    splits: Option<NonZeroU16>,
    /// The premise counts at which to measure
    #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "16,32,64,128")]
    at: Vec<NonZeroUsize>,
    /// Rank only this many premises, as a run would. The others count as following in random order
    #[arg(long, value_name = "N")]
    top: Option<NonZeroUsize>,
    /// Print one JSON object a line for each ranker
    #[arg(long)]
    json: bool,
    /// Write a page with the tables and plots to this file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Let the default ranker fit more trees to the proofs that it learns, as it does in a run
    #[arg(long)]
    retrain: bool,
    /// The seed of the splits and of the rankers' random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Protocol {
    /// Each split scores a random tenth of the goals, and learns from all other proofs
    Random,
    /// Each goal is scored with the proofs before it; a split is a stretch of the library
    Chronological,
    /// Score the goals of --goals or --only, and learn from all other proofs
    HeldOut,
    /// Random splits, bags of symbols, and as candidates all premises that any proof uses, in any order
    MorPaper,
}

impl Args {
    fn protocol(&self) -> Protocol {
        let picks_goals = self.input.goals.is_some() || !self.input.only.is_empty();
        self.protocol.unwrap_or(if picks_goals { Protocol::HeldOut } else { Protocol::Random })
    }

    fn rankers(&self) -> anyhow::Result<Vec<RankerName>> {
        let names = match self.protocol() {
            _ if !self.rankers.is_empty() => return Ok(self.rankers.clone()),
            Protocol::MorPaper => ["mor", "mor-allpairs", "bayes", "aprils"],
            _ => ["default", "knn", "bayes", "sine"],
        };
        Ok(names.into_iter().map(str::parse).collect::<Result<_, _>>()?)
    }

    fn experiment<'a>(&self, dataset: &'a Dataset) -> Experiment<'a> {
        let (splitting, splits) = match self.protocol() {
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
            depth: self.top.map_or(usize::MAX, NonZeroUsize::get),
        }
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(
        !args.input.proofs.is_empty(),
        "rankings are scored against known proofs: give --proofs"
    );
    let mut counts: Vec<usize> = args.at.iter().map(|count| count.get()).collect();
    counts.sort_unstable();
    counts.dedup();
    ensure!(
        args.top.is_none_or(|top| counts.iter().all(|&count| count <= top.get())),
        "--top must be at least the largest count of --at"
    );
    let config = Config::default();
    let follows_paper = args.protocol() == Protocol::MorPaper;
    let input = args.input.load_for(if follows_paper {
        Purpose::ScoringByName
    } else {
        Purpose::Scoring
    })?;
    let status = input.report_failures();
    let mut dataset = Dataset::new(&input.corpus, &input.proofs, &input.problems);
    if follows_paper {
        dataset.ignore_order();
    }
    let experiment = args.experiment(&dataset);

    let mut learner = Learner::new(config.clone(), args.seed);
    let mut measurements: Vec<Measurement> = Vec::new();
    for ranker in args.rankers()? {
        // The default ranker's features are part of its trained model.
        let config = match follows_paper && ranker != RankerName::default() {
            true => config.for_mor_paper(),
            false => config.clone(),
        };
        if *learner.knowledge().config() != config {
            learner = Learner::new(config, args.seed);
        }
        learner.sync(&input.corpus);
        measurements.push(experiment.measure(&mut learner, ranker)?);
    }

    let tables = table::tables(&measurements, &counts);
    let text = match args.json {
        true => table::json_lines(&measurements, &counts),
        false => table::text(&tables),
    };
    std::io::stdout().write_all(text.as_bytes())?;
    if let Some(path) = &args.html {
        let sources: Vec<_> = args.input.proofs.iter().map(|path| path.to_string_lossy()).collect();
        let page = page::render(&sources.join(", "), &measurements, &tables)?;
        std::fs::write(path, page).with_context(|| path.display().to_string())?;
    }
    Ok(status)
}
