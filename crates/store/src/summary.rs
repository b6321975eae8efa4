//! The summary of a run: `summary.json`, and the lines that end the run.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use premisa_proof::{Checked, Status};
use serde::{Deserialize, Serialize};

use crate::records::{Change, ProblemResult};

/// How many lost proofs and inconsistent sets a summary names.
pub(crate) const SHOWN: usize = 5;

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stop {
    /// Nothing was left to try.
    Done,
    /// The run was a `--recheck`. The next run reports its changes again.
    Rechecked,
    /// The run was a `merge`. As after a recheck, the next run reports its changes again.
    Merged,
    /// The CPU budget was used up.
    Cpu,
    /// The wall-clock budget was used up.
    Wall,
    /// A signal asked for it.
    Interrupted,
    /// An error ended it.
    Failed,
}

/// What only the loop knows of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunFacts {
    /// The seed of premisa's own choices.
    pub seed: u64,
    /// The name and the version of each prover.
    pub provers: Vec<(String, String)>,
    /// CPU time of premisa and its descendants.
    pub cpu_seconds: f64,
    /// CPU time of premisa itself.
    pub own_cpu_seconds: f64,
    /// Time since the start.
    pub wall_seconds: f64,
    /// Runs of provers.
    pub attempts: u64,
    /// Why the run ended. `None` while it goes on.
    pub stop_reason: Option<Stop>,
    /// What `premisa verify` needs to read the input again.
    pub input: serde_json::Value,
    /// The counted work that the run has used, if that was its budget.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort_seconds: Option<f64>,
    /// What it takes to repeat the run.
    #[serde(flatten)]
    pub provenance: Provenance,
}

/// What a run was given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// A hash of the formulas, the goals and the known proofs, which does not depend on where their files are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_hash: Option<String>,
    /// The budgets and resources.
    pub options: serde_json::Value,
    /// The whole configuration, with every default.
    pub config: serde_json::Value,
}

impl RunFacts {
    /// The length of the run, by the clock that says when its proofs were found.
    pub fn search_seconds(&self) -> f64 {
        self.effort_seconds.unwrap_or(self.cpu_seconds)
    }

    /// Whether the run has ended, and was more than a recheck or a merge.
    pub fn is_final(&self) -> bool {
        self.stop_reason.is_some_and(|it| !matches!(it, Stop::Rechecked | Stop::Merged))
    }

    /// Whether the run has ended, and has called a prover. No other run ages the store's records.
    pub(crate) fn has_searched(&self) -> bool {
        self.is_final() && self.attempts > 0
    }

    /// Whether the run has ended, and not by an error.
    pub(crate) fn has_ended_in_order(&self) -> bool {
        self.stop_reason.is_some_and(|it| it != Stop::Failed)
    }
}

/// Premises that contradict each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InconsistentSet {
    /// Their names.
    pub premises: Vec<String>,
    /// The one that was added or changed last.
    pub newest: String,
}

/// The content of `summary.json`. Displayed, it is the few lines that end a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// The version of premisa.
    pub version: String,
    /// The run's number on its store, from 1.
    pub run: u32,
    /// When this was written.
    pub time: String,
    /// The working directory, from which relative paths of the input count.
    pub directory: PathBuf,
    /// The output folder.
    pub folder: PathBuf,
    /// The store.
    pub store: PathBuf,
    /// The number of problems.
    pub problems: usize,
    /// How many have a proof.
    pub proved: usize,
    /// How many have each status.
    pub statuses: BTreeMap<Status, usize>,
    /// How many proofs have been checked how far.
    pub checked: BTreeMap<Checked, usize>,
    /// How many are proved for the first time.
    pub new: usize,
    /// How many have a proof again.
    pub repaired: usize,
    /// How many have lost their proof.
    pub lost: usize,
    /// The first few of those.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost_names: Vec<String>,
    /// How many of the library's theorems are refuted, also among those that are not listed.
    pub refuted: usize,
    /// The first few of those.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refuted_names: Vec<String>,
    /// How many proved theorems have left the library since the last run.
    pub removed: usize,
    /// Up to a hundred of those.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removed_names: Vec<String>,
    /// How many proofs have been lost or removed, in this run or an earlier one, and are neither back nor accepted as
    /// lost. `--fail-on-lost` fails unless this is 0.
    pub missing: usize,
    /// The first few of those.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_names: Vec<String>,
    /// How many stored results were found to be wrong or unreliable, and have not been replaced.
    pub invalidated: usize,
    /// How many problems are open, apart from those that this run lost.
    pub open: usize,
    /// How many proofs rest on a theorem that is not proved.
    pub resting_on_open: usize,
    /// How many proofs use the newest member of an inconsistent set.
    pub suspect: usize,
    /// The known inconsistent sets among today's premises: one for each newest member.
    #[serde(rename = "clashes")]
    pub inconsistent_sets: Vec<InconsistentSet>,
    /// The proof files in the folder that belong to another library or set of problems.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_proofs: Vec<String>,
    /// The family of each prover that is a variant of another, from this and earlier runs.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub families: BTreeMap<String, String>,
    /// Times, versions and the seed.
    #[serde(flatten)]
    pub facts: RunFacts,
}

impl Summary {
    /// Takes the counts from `results`.
    pub(crate) fn count<'a>(&mut self, results: impl Iterator<Item = &'a ProblemResult> + Clone) {
        let count =
            |test: fn(&ProblemResult) -> bool| results.clone().filter(|it| test(it)).count();
        self.problems = count(|_| true);
        self.proved = count(|it| it.status.is_proof());
        self.new = count(|it| it.change == Some(Change::New));
        self.repaired = count(|it| it.change == Some(Change::Repaired));
        self.lost = count(|it| it.change == Some(Change::Lost));
        let lost = results.clone().filter(|it| it.change == Some(Change::Lost));
        self.lost_names = lost.take(SHOWN).map(|it| it.problem.clone()).collect();
        self.open = count(|it| it.status.is_open() && it.change.is_none());
        self.resting_on_open = count(|it| !it.rests_on.is_empty());
        self.suspect = count(|it| !it.suspect.is_empty());
        self.invalidated = count(|it| it.invalidated.is_some());
        (self.statuses, self.checked) = Default::default();
        for result in results.clone().filter(|it| it.status.is_proof()) {
            // The results of a store of format 1 do not say it.
            *self.checked.entry(result.checked.unwrap_or(Checked::Leaves)).or_default() += 1;
        }
        results.for_each(|result| *self.statuses.entry(result.status).or_default() += 1);
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { proved, problems, new, repaired, lost, open, .. } = self;
        write!(
            out,
            "Proved {proved} of {problems}: {new} new, {repaired} repaired, {lost} lost, {open} still open."
        )?;
        if *lost > 0 {
            let more = if *lost > SHOWN { ", and more" } else { "" };
            write!(out, "\nLost: {}{more}.", self.lost_names.join(", "))?;
        }
        for (status, count) in &self.statuses {
            if !status.is_open() && !matches!(status, Status::Theorem | Status::Unsatisfiable) {
                write!(out, "\n{status}: {count}.")?;
            }
        }
        if self.refuted > 0 {
            let more = if self.refuted > SHOWN { ", and more" } else { "" };
            write!(
                out,
                "\nRefuted, and no longer premises: {}{more}.",
                self.refuted_names.join(", ")
            )?;
        }
        if self.removed > 0 {
            write!(out, "\nProved theorems that have left the library: {}.", self.removed)?;
        }
        if self.missing > lost + self.removed {
            let more = if self.missing > SHOWN { ", and more" } else { "" };
            let (count, names) = (self.missing, self.missing_names.join(", "));
            write!(out, "\nProofs missing since this or an earlier run: {count} ({names}{more}).")?;
        }
        if self.invalidated > 0 {
            let count = self.invalidated;
            write!(
                out,
                "\nStored results that are wrong or unreliable: {count}. results.jsonl has the causes."
            )?;
        }
        if self.resting_on_open > 0 {
            write!(out, "\nProofs that rest on an unproved theorem: {}.", self.resting_on_open)?;
        }
        for InconsistentSet { premises, newest } in self.inconsistent_sets.iter().take(SHOWN) {
            write!(out, "\nContradictory premises: {} (newest: {newest}).", premises.join(", "))?;
        }
        if self.inconsistent_sets.len() > SHOWN {
            write!(
                out,
                "\nMore sets of contradictory premises: {}.",
                self.inconsistent_sets.len() - SHOWN
            )?;
        }
        if self.suspect > 0 {
            write!(
                out,
                "\nProofs that use the newest of contradictory premises: {}.",
                self.suspect
            )?;
        }
        Ok(())
    }
}
