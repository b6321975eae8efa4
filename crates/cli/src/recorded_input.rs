//! Finds and reads again the input of an earlier run, from what its summary says.

use std::path::{Path, PathBuf};

use anyhow::Context;
use premisa_store::{ProblemResult, RESULTS, STORE, SUMMARY, Summary, read_summary};
use premisa_tptp::{ProblemId, Theory};
use serde::Deserialize;

use crate::input::InputOptions;

/// The part of a summary's `input` that says where problems are. Problem files go by their own paths.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Paths {
    library: Option<PathBuf>,
    include_roots: Vec<PathBuf>,
}

/// Today's version of some of a run's problems.
#[derive(Default)]
pub struct RecordedInput {
    pub theory: Theory,
    /// The problems in order, each with its name in the run. A library's other goals are among them.
    pub problems: Vec<(ProblemId, String)>,
    /// The problem files that cannot be read, each with the cause.
    pub failures: Vec<(String, String)>,
    /// Where the run's store is today.
    pub store: PathBuf,
}

impl RecordedInput {
    /// Reads the problems with these sorted `names`. `out` is where the run's folder is today, and `library` is where
    /// its library is, if that has moved.
    pub fn load(
        summary: &Summary,
        out: &Path,
        library: Option<&Path>,
        names: &[&str],
    ) -> anyhow::Result<Self> {
        let paths: Option<Paths> =
            serde_json::from_value(summary.facts.input.clone()).context(SUMMARY)?;
        let paths = paths.unwrap_or_default();
        let sample = paths.library.as_deref().or(names.first().map(Path::new));
        let base = working_directory(summary, out, sample.unwrap_or(Path::new("")));
        let mut input = Self { store: store_of(summary, out, &base), ..Self::default() };
        let theory = &mut input.theory;
        // The run may have left out ill-typed premises. A proof that uses one does not hold.
        theory.skip_ill_typed_premises();
        paths.include_roots.iter().for_each(|root| theory.add_include_root(base.join(root)));
        if let Some(library) = library.map(Path::to_owned).or(paths.library.map(|it| base.join(it)))
        {
            let goals = theory.load_library(&library, |name| names.binary_search(&name).is_ok())?;
            input
                .problems
                .extend(goals.into_iter().map(|it| (it, theory.problem_name(it).to_owned())));
            return Ok(input);
        }
        for &name in names {
            match theory.load_problem(&base.join(name)) {
                Ok(problem) => input.problems.push((problem, name.to_owned())),
                Err(error) => input.failures.push((name.to_owned(), error.to_string())),
            }
        }
        Ok(input)
    }
}

/// What the output folder of a run says of that run. The folder may have been copied from another machine.
pub struct RecordedRun {
    pub out: PathBuf,
    pub summary: Summary,
    /// The options that named its input. Their paths count from `directory`.
    pub input: InputOptions,
    pub directory: PathBuf,
    /// Where its store is today.
    pub store: PathBuf,
}

impl RecordedRun {
    /// `store` is where the run's store is, if the user has named it.
    pub fn read(out: &Path, store: Option<&Path>) -> anyhow::Result<Self> {
        let summary = read_summary(out).with_context(|| {
            format!("{} is no output folder of premisa: it has no {SUMMARY}", out.display())
        })?;
        let input = InputOptions::deserialize(&summary.facts.input).unwrap_or_default();
        let sample = input.library.iter().chain(&input.problems).chain(&input.inputs).next();
        let directory = working_directory(&summary, out, sample.map_or("".as_ref(), |it| it));
        let store = store.map_or_else(|| store_of(&summary, out, &directory), Path::to_owned);
        anyhow::ensure!(
            store.is_file(),
            "the store of {} is not at {}",
            out.display(),
            store.display()
        );
        Ok(Self { out: out.to_owned(), summary, input, directory, store })
    }

    /// The lines of its `results.jsonl`.
    pub fn results(&self) -> anyhow::Result<Vec<ProblemResult>> {
        let path = self.out.join(RESULTS);
        let read = || -> anyhow::Result<_> {
            let text = std::fs::read_to_string(&path)?;
            let lines = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
            Ok(lines.into_iter().collect::<Result<_, _>>()?)
        };
        read().with_context(|| path.display().to_string())
    }

    /// The names of its goals, if it had a list of goals. Such a list can make axioms goals.
    pub fn listed_goals(&self) -> anyhow::Result<Vec<String>> {
        let results = self.input.goals.as_ref().map(|_| self.results()).transpose()?;
        Ok(results.into_iter().flatten().map(|it| it.problem).collect())
    }
}

/// Where the run's relative paths count from today. A project that was copied or moved whole has its own input.
fn working_directory(summary: &Summary, out: &Path, input: &Path) -> PathBuf {
    let beside = || {
        let depth = summary.folder.strip_prefix(&summary.directory).ok()?.components().count();
        Some(out.canonicalize().ok()?.ancestors().nth(depth)?.to_owned())
    };
    let mut places = beside().into_iter().chain([summary.directory.clone()]);
    places.find(|place| place.join(input).exists()).unwrap_or_default()
}

/// A store moves with the folder or the project that it is in. Older summaries do not name theirs.
pub fn store_of(summary: &Summary, out: &Path, base: &Path) -> PathBuf {
    let store = &summary.store;
    match (store.strip_prefix(&summary.folder), store.strip_prefix(&summary.directory)) {
        _ if store == "" => out.join(STORE),
        (Ok(inside), _) => out.join(inside),
        (_, Ok(inside)) if base.join(inside).exists() => base.join(inside),
        _ => store.clone(),
    }
}
