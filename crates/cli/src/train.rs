//! `premisa train`: trains the trees of the default ranker.

use std::collections::HashSet;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use premisa_learner::reranker::{Check, Model, check, train};
use premisa_learner::{Config, Learner};
use premisa_tptp::{ContentHash, FormulaId};

use crate::goals::GoalList;
use crate::input::{Input, InputArgs};

/// Train a model for the default ranker on libraries with known proofs
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  premisa train --data problems/library.p problems/library.deps \\\n    --rehearsals 1000 --out my.model\n\n\
                        To use the model, set `model = \"my.model\"` in the [learner] table of a configuration."
)]
pub struct Args {
    /// An ordered library file or a folder of problems, and its known proofs. Repeatable
    #[arg(long, required = true, num_args = 2, value_names = ["LIBRARY", "PROOFS"])]
    data: Vec<PathBuf>,
    /// Train only on the proofs of the goals named in this file, one a line
    #[arg(long, value_name = "FILE")]
    goals: Option<PathBuf>,
    /// Leave out the goals named in this file, and all that equal them in content
    #[arg(long, value_name = "FILE")]
    exclude: Option<PathBuf>,
    /// Leave out the goals named in this file too, and then score the model on them
    #[arg(long, value_name = "FILE")]
    check: Option<PathBuf>,
    /// How many goals to rehearse for each stage. Time and memory grow in proportion
    #[arg(long, value_name = "N", default_value = "40000")]
    rehearsals: NonZeroUsize,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where to write the model
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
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

struct Library<'a> {
    path: &'a Path,
    learner: Learner,
    held_out: Vec<(FormulaId, Vec<FormulaId>)>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // A folder that cannot be written should fail before the training, not after it.
    tempfile::tempfile_in(std::path::absolute(&args.out)?.with_file_name(""))
        .with_context(|| format!("cannot write {}", args.out.display()))?;
    let data = args.data.as_chunks().0;
    let inputs: Vec<Input> =
        data.iter().map(|[path, proofs]| load(path, proofs)).collect::<Result<_, _>>()?;
    let wanted = named_in(args.goals.as_deref(), &inputs)?;
    let excluded = named_in(args.exclude.as_deref(), &inputs)?.unwrap_or_default();
    let checked = named_in(args.check.as_deref(), &inputs)?.unwrap_or_default();
    let mut libraries = Vec::new();
    for ([path, _], input) in data.iter().zip(inputs) {
        let mut library = Library {
            path,
            learner: Learner::new(Config::default(), args.seed),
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
    ensure!(can_check || args.check.is_none(), "--check names no goal with a known proof");

    let knowledge: Vec<_> = libraries.iter().map(|library| library.learner.knowledge()).collect();
    tracing::info!(
        "Rehearsing {} goals for each stage. The default number takes minutes.",
        args.rehearsals
    );
    let model = train(&knowledge, args.rehearsals.get(), args.seed)?;
    std::fs::write(&args.out, model.to_bytes())
        .with_context(|| format!("cannot write {}", args.out.display()))?;
    for library in libraries.into_iter().filter(|library| !library.held_out.is_empty()) {
        print_check(&model, library)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn load(path: &Path, proofs: &Path) -> anyhow::Result<Input> {
    let mut args = InputArgs { proofs: vec![proofs.into()], ..InputArgs::default() };
    if path.is_dir() {
        args.inputs.push(path.into());
    } else {
        args.library = Some(path.into());
    }
    let input = args.load()?;
    ensure!(
        input.report_failures() == ExitCode::SUCCESS,
        "{}: not all of it can be read",
        path.display()
    );
    Ok(input)
}

fn print_check(
    model: &Model,
    Library { path, mut learner, held_out }: Library,
) -> anyhow::Result<()> {
    for (goal, premises) in &held_out {
        learner.learn(*goal, premises);
    }
    let goals: HashSet<FormulaId> = held_out.into_iter().map(|(goal, _)| goal).collect();
    writeln!(
        std::io::stdout(),
        "{}: goals with all their premises among the top n",
        path.display()
    )?;
    writeln!(
        std::io::stdout(),
        "{:28} goals{}   mass",
        "",
        Check::CUTS.map(|cut| format!("{cut:7}")).concat()
    )?;
    for row in check(model, learner.knowledge(), |goal| goals.contains(&goal))? {
        let shares = row.full_recall.map(|share| format!("{share:7.3}")).concat();
        writeln!(
            std::io::stdout(),
            "{:28}{:6}{shares}{:7.2}",
            row.regime,
            row.goals,
            row.mass_ratio
        )?;
    }
    Ok(())
}
