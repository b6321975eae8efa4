//! The problem lines of a batch file. Each is a task, which any one of its variants solves.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Context;
use premisa_tptp::{BatchFile, BatchProblem, Error, ProblemId, Variant, VariantFinder};

use super::outputs::outputs;
use crate::goals::{GoalList, names_of_file};

/// A suffix is skipped once this many of its files were in a language that no prover reads, and none could be tried.
const PATIENCE: usize = 4;

pub struct Tasks {
    pub all: Vec<Task>,
    batches: Vec<Range<usize>>,
    folder: PathBuf,
    finder: VariantFinder,
    records: HashMap<String, Record>,
}

pub struct Task {
    pub input: String,
    pub output: PathBuf,
    /// The variants that have not been read, once the folder has been looked at.
    unread: Option<Vec<Variant>>,
    pub loaded: Vec<(ProblemId, Variant)>,
    pub is_delivered: bool,
}

/// Counts of the variants that have one suffix.
#[derive(Default)]
pub struct Record {
    read: usize,
    pub started: usize,
    pub refused: usize,
    pub solved: usize,
}

impl Record {
    /// Estimates the chance that a variant is solved. One that is read but not yet solved counts as a failure, so
    /// the suffixes take turns until some have succeeded.
    fn success_rate(&self) -> f64 {
        (self.solved + 1) as f64 / (self.read + 2) as f64
    }

    fn is_hopeless(&self) -> bool {
        self.started == 0 && self.refused >= PATIENCE
    }
}

impl Tasks {
    /// The arguments are those of [`outputs`].
    pub fn new(
        path: &Path,
        file: &BatchFile,
        outdir: Option<&Path>,
        reserved: &[PathBuf],
    ) -> Result<Self, Error> {
        let (mut all, mut batches, mut finder) = (Vec::new(), Vec::new(), VariantFinder::default());
        let mut outputs = outputs(path, file, outdir, reserved, &mut finder)?.into_iter();
        for batch in &file.batches {
            batches.push(all.len()..all.len() + batch.problems.len());
            for (problem, output) in batch.problems.iter().zip(&mut outputs) {
                let input = problem.input.clone();
                all.push(Task { input, output, unread: None, loaded: vec![], is_delivered: false });
            }
        }
        Ok(Self { all, batches, folder: file.folder.clone(), finder, records: HashMap::new() })
    }

    pub fn make_folders(&self) -> anyhow::Result<()> {
        let folders: BTreeSet<_> = self.all.iter().flat_map(|task| task.output.parent()).collect();
        folders.into_iter().try_for_each(|folder| {
            std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())
        })
    }

    pub fn delivered(&self) -> usize {
        self.all.iter().filter(|task| task.is_delivered).count()
    }

    /// The tasks of a batch.
    pub fn of(&self, batch: usize) -> Range<usize> {
        self.batches[batch].clone()
    }

    /// The files behind a path of the batch file.
    pub fn files(&mut self, input: &str) -> Vec<Variant> {
        self.finder.find(&self.folder, input)
    }

    pub fn record(&mut self, variant: &Variant) -> &mut Record {
        self.records.entry(variant.suffix.clone()).or_default()
    }

    /// Takes the most promising variant that has not been read. If no file matches, this is the path as the batch
    /// writes it, so that the error from reading it names the missing file.
    pub fn next_variant(&mut self, task: usize) -> Option<Variant> {
        if self.all[task].unread.is_none() {
            let name = self.all[task].input.clone();
            let mut variants = self.files(&name);
            if variants.is_empty() {
                variants.push(Variant { path: self.folder.join(&name), suffix: "".into(), name });
            }
            self.all[task].unread = Some(variants);
        }
        let Task { unread: Some(unread), loaded, .. } = &mut self.all[task] else { return None };
        let unknown = Record::default();
        let record = |place: usize| self.records.get(&unread[place].suffix).unwrap_or(&unknown);
        let best = (0..unread.len())
            .filter(|&place| loaded.is_empty() || !record(place).is_hopeless())
            .min_by(|&first, &second| {
                record(second).success_rate().total_cmp(&record(first).success_rate())
            })?;
        let variant = unread.remove(best);
        self.record(&variant).read += 1;
        Some(variant)
    }
}

/// Whether the list has the problem's input or output, as written or without folder, `*` and extension.
pub fn is_named(problem: &BatchProblem, goals: &mut GoalList) -> bool {
    let (input, output) = (problem.input.replace('*', ""), problem.output.to_string_lossy());
    goals.has_any([&*problem.input, &input, &output].into_iter().flat_map(names_of_file))
}
