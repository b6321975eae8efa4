//! `premisa train`: trains the trees of the default ranker.

use std::collections::HashSet;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use premisa_learner::training::{Validation, train, validate};
use premisa_learner::{Config, Learner, Model};
use premisa_tptp::{ContentHash, FormulaId};

use crate::goals::GoalList;
use crate::input::{Input, InputOptions};

/// What to train on.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// An ordered library file or a folder of problems, and its known proofs. Repeatable
    #[arg(long, required = true, num_args = 2, value_names = ["LIBRARY", "PROOFS"])]
    pub data: Vec<PathBuf>,
    /// Train only on the proofs of the goals named in this file, one a line
    #[arg(long, value_name = "FILE")]
    pub goals: Option<PathBuf>,
    /// Leave out the goals named in this file, and all that equal them in content
    #[arg(long, value_name = "FILE")]
    pub exclude: Option<PathBuf>,
    /// Leave out the goals named in this file too, and then score the model on them
    #[arg(long, value_name = "FILE")]
    pub check: Option<PathBuf>,
    /// How many training queries to make for each stage. Time and memory grow in proportion
    #[arg(long, value_name = "N", default_value = "40000")]
    pub rehearsals: NonZeroUsize,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Where to write the model
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
}

/// The contents of the formulas that a file names in any of the inputs, if it was given.
fn named_in(path: Option<&Path>, inputs: &[Input]) -> anyhow::Result<Option<HashSet<ContentHash>>> {
    let Some(path) = path else { return Ok(None) };
    let (mut goals, mut contents) = (GoalList::read(path)?, HashSet::new());
    for Input { theory, .. } in inputs {
        let units = theory.units().filter(|&unit| goals.has_any([theory.name(unit)]));
        contents.extend(units.map(|unit| theory.content_hash(theory.unit(unit).formula)));
    }
    goals.finish("goal of the input")?;
    Ok(Some(contents))
}

/// How a model ranks for one library's held-out goals. Displayed, it is a table.
pub struct Scores {
    /// The library.
    pub library: PathBuf,
    /// A row for each scenario.
    pub rows: Vec<Validation>,
}

struct Library<'a> {
    path: &'a Path,
    learner: Learner,
    held_out: Vec<(FormulaId, Vec<FormulaId>)>,
}

/// Trains a model and writes it. Returns its scores on each library that has held-out goals.
pub fn run(options: &Options) -> anyhow::Result<Vec<Scores>> {
    // A folder that cannot be written should fail before the training, not after it.
    tempfile::tempfile_in(std::path::absolute(&options.out)?.with_file_name(""))
        .with_context(|| format!("cannot write {}", options.out.display()))?;
    let data = options.data.as_chunks().0;
    let inputs: Vec<Input> =
        data.iter().map(|[path, proofs]| load(path, proofs)).collect::<Result<_, _>>()?;
    let wanted = named_in(options.goals.as_deref(), &inputs)?;
    let excluded = named_in(options.exclude.as_deref(), &inputs)?.unwrap_or_default();
    let checked = named_in(options.check.as_deref(), &inputs)?.unwrap_or_default();
    let mut libraries = Vec::new();
    for ([path, _], input) in data.iter().zip(inputs) {
        let mut library = Library {
            path,
            learner: Learner::new(Config::default(), options.seed),
            held_out: Vec::new(),
        };
        library.learner.sync(&input.theory);
        for proof in input.proofs {
            let content = input.theory.content_hash(proof.goal);
            if excluded.contains(&content) {
                continue;
            }
            if checked.contains(&content) {
                library.held_out.push((proof.goal, proof.premises));
            } else if wanted.as_ref().is_none_or(|wanted| wanted.contains(&content)) {
                library.learner.learn(proof.goal, &proof.premises);
            }
        }
        let count = library.learner.knowledge().proofs().goals().len();
        tracing::info!("{}: training on {count} proofs", path.display());
        libraries.push(library);
    }
    let can_check = libraries.iter().any(|library| !library.held_out.is_empty());
    ensure!(can_check || options.check.is_none(), "--check names no goal with a known proof");

    let knowledge: Vec<_> = libraries.iter().map(|library| library.learner.knowledge()).collect();
    tracing::info!(
        "Making {} training queries for each stage. The default number takes minutes.",
        options.rehearsals
    );
    let model = train(&knowledge, options.rehearsals.get(), options.seed)?;
    std::fs::write(&options.out, model.to_bytes())
        .with_context(|| format!("cannot write {}", options.out.display()))?;
    libraries.retain(|library| !library.held_out.is_empty());
    libraries.into_iter().map(|library| library.score(&model)).collect()
}

fn load(path: &Path, proofs: &Path) -> anyhow::Result<Input> {
    let mut options = InputOptions { proofs: vec![proofs.into()], ..InputOptions::default() };
    if path.is_dir() {
        options.inputs.push(path.into());
    } else {
        options.library = Some(path.into());
    }
    let input = options.load()?;
    ensure!(input.failures.is_empty(), "{}: not all of it can be read", path.display());
    Ok(input)
}

impl Library<'_> {
    fn score(mut self, model: &Model) -> anyhow::Result<Scores> {
        for (goal, premises) in &self.held_out {
            self.learner.learn(*goal, premises);
        }
        let goals: HashSet<FormulaId> = self.held_out.into_iter().map(|(goal, _)| goal).collect();
        let rows = validate(model, self.learner.knowledge(), |goal| goals.contains(&goal))?;
        Ok(Scores { library: self.path.into(), rows })
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}: goals with all their premises among the top n", self.library.display())?;
        writeln!(
            out,
            "{:28} goals{}   mass",
            "",
            Validation::CUTS.map(|cut| format!("{cut:7}")).concat()
        )?;
        self.rows.iter().try_for_each(|row| {
            let shares = row.full_recall.map(|share| format!("{share:7.3}")).concat();
            writeln!(out, "{:28}{:6}{shares}{:7.2}", row.scenario, row.goals, row.mass_ratio)
        })
    }
}
