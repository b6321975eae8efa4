//! `premisa compare`: sets the results of several runs side by side.

mod plot;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use premisa_learner::evaluation::sign_test;
use premisa_store::{ProblemResult, RESULTS, SUMMARY, Summary, read_summary};
use serde::Serialize;

/// Which runs to compare.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// The output folders of the runs
    #[arg(value_name = "DIR", num_args = 2.., required = true)]
    pub folders: Vec<PathBuf>,
    /// Draw each run's proofs against CPU time in this SVG file
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
}

/// Several runs on the problems that they all have. Displayed, it is a few tables.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// How many problems those are.
    pub problems: usize,
    /// How many of them some run has proved.
    pub union: usize,
    /// The runs, in the order given.
    pub runs: Vec<Counts>,
    /// The greedy cover: each run is the one that adds most proofs to those before it.
    pub cover: Vec<Gain>,
    /// Each pair of runs.
    pub pairs: Vec<Pair>,
}

/// What one run has proved.
#[derive(Clone, Debug, Serialize)]
pub struct Counts {
    /// Its folder.
    pub run: String,
    /// How many problems it has proved.
    pub proved: usize,
    /// The problems that no other run has proved.
    pub unique: Vec<String>,
    /// Its CPU time.
    pub cpu_seconds: f64,
}

/// A step of the greedy cover.
#[derive(Clone, Debug, Serialize)]
pub struct Gain {
    /// The run's folder.
    pub run: String,
    /// How many proofs it adds.
    pub adds: usize,
}

/// Where two runs differ.
#[derive(Clone, Debug, Serialize)]
pub struct Pair {
    /// Their folders.
    pub runs: [String; 2],
    /// How many problems each has proved that the other has not.
    pub only: [usize; 2],
    /// The two-sided p-value of McNemar's exact test.
    pub p_value: f64,
}

/// A problem's name, and how many before it have the same.
type Key = (String, usize);

struct Run {
    folder: PathBuf,
    name: String,
    summary: Summary,
    /// Whether each problem is proved.
    problems: BTreeMap<Key, bool>,
}

/// Tells apart the problems of a library that repeats a name.
fn keys() -> impl FnMut(&str) -> Key {
    let mut counts = HashMap::<String, usize>::new();
    move |name| (name.into(), *counts.entry(name.into()).and_modify(|it| *it += 1).or_default())
}

impl Run {
    fn read(folder: &Path) -> anyhow::Result<Self> {
        let (name, path) = (folder.display().to_string(), folder.join(RESULTS));
        let summary = read_summary(folder)
            .with_context(|| format!("{name} has no {SUMMARY} of a run that can be read"))?;
        let text = std::fs::read(&path).with_context(|| path.display().to_string())?;
        let (mut key, mut problems) = (keys(), BTreeMap::new());
        for result in serde_json::Deserializer::from_slice(&text).into_iter::<ProblemResult>() {
            let result = result.with_context(|| path.display().to_string())?;
            problems.insert(key(&result.problem), result.status.is_proof());
        }
        if summary.proved > summary.new + summary.repaired {
            tracing::warn!("{name} has proofs of earlier runs, whose time is not counted");
        }
        Ok(Self { folder: folder.into(), name, summary, problems })
    }
}

/// Compares the runs, and writes the plot if one is wanted.
pub fn run(options: &Options) -> anyhow::Result<Comparison> {
    let runs: Vec<_> = options.folders.iter().map(|it| Run::read(it)).collect::<Result<_, _>>()?;
    let first = runs.first().context("name the runs to compare")?;
    let is_common = |key: &&Key| runs.iter().all(|run| run.problems.contains_key(key));
    let common = BTreeSet::from_iter(first.problems.keys().filter(is_common));
    ensure!(!common.is_empty(), "the runs have no problem in common");
    let hashes = runs.iter().filter_map(|it| it.summary.facts.provenance.input_hash.as_ref());
    if runs.iter().any(|run| run.problems.len() > common.len()) {
        tracing::warn!("only the {} problems that every run has are compared", common.len());
    } else if BTreeSet::from_iter(hashes).len() > 1 {
        tracing::warn!("the runs differ in their formulas or in their known proofs");
    }
    let proved_by = |run: &Run| common.iter().copied().filter(|key| run.problems[key]).collect();
    let proved: Vec<BTreeSet<&Key>> = runs.iter().map(proved_by).collect();
    if let Some(path) = &options.plot {
        std::fs::write(path, plot::draw(&runs, &proved)?)
            .with_context(|| path.display().to_string())?;
    }
    let is_unique = |key: &&&Key| proved.iter().filter(|it| it.contains(*key)).count() == 1;
    let counts = |(run, proved): (&Run, &BTreeSet<&Key>)| Counts {
        run: run.name.clone(),
        proved: proved.len(),
        unique: proved.iter().filter(is_unique).map(|key| key.0.clone()).collect(),
        cpu_seconds: run.summary.facts.cpu_seconds,
    };
    let pair = |(left, right): (usize, usize)| {
        let only = [(left, right), (right, left)].map(|(a, b)| (&proved[a] - &proved[b]).len());
        let names = [left, right].map(|it| runs[it].name.clone());
        Pair { runs: names, only, p_value: sign_test(only[0], only[1]) }
    };
    let pairs = (0..runs.len()).flat_map(|left| (left + 1..runs.len()).map(move |it| (left, it)));
    let cover = greedy_cover(&runs, proved.clone());
    Ok(Comparison {
        problems: common.len(),
        union: cover.iter().map(|it| it.adds).sum(),
        runs: runs.iter().zip(&proved).map(counts).collect(),
        cover,
        pairs: pairs.map(pair).collect(),
    })
}

fn greedy_cover(runs: &[Run], mut uncovered: Vec<BTreeSet<&Key>>) -> Vec<Gain> {
    let next = || {
        let best = (0..runs.len()).min_by_key(|&it| Reverse(uncovered[it].len()))?;
        let added = std::mem::take(&mut uncovered[best]);
        uncovered.iter_mut().for_each(|it| it.retain(|key| !added.contains(key)));
        (!added.is_empty()).then(|| Gain { run: runs[best].name.clone(), adds: added.len() })
    };
    std::iter::from_fn(next).collect()
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.runs.iter().map(|it| it.run.chars().count()).fold(5, usize::max);
        writeln!(out, "{:width$}  Proved  Unique     CPU s", "Run")?;
        for Counts { run, proved, unique, cpu_seconds } in &self.runs {
            writeln!(out, "{run:width$}  {proved:6}  {:6}  {cpu_seconds:8.1}", unique.len())?;
        }
        writeln!(out, "{:width$}  {:6}  of {}", "Union", self.union, self.problems)?;
        writeln!(out, "\n{:width$}    Adds   Total", "Cover")?;
        let mut total = 0;
        for Gain { run, adds } in &self.cover {
            total += adds;
            writeln!(out, "{run:width$}  {adds:6}  {total:6}")?;
        }
        writeln!(out, "\n{:width$}  {:width$}  Only A  Only B  p (McNemar)", "A", "B")?;
        for Pair { runs: [a, b], only: [only_a, only_b], p_value } in &self.pairs {
            let p =
                if *p_value < 1e-4 { format!("{p_value:.1e}") } else { format!("{p_value:.4}") };
            writeln!(out, "{a:width$}  {b:width$}  {only_a:6}  {only_b:6}  {p}")?;
        }
        Ok(())
    }
}
