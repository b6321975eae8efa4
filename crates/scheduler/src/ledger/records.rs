//! What the ledger writes as JSON: in `results.jsonl`, in `summary.json` and in the store.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use premisa_proof::Status;
use premisa_tptp::{FormulaId, Theory};
use serde::{Deserialize, Serialize};

/// How many lost proofs and clashes a summary names.
const SHOWN: usize = 5;

/// The attempt that found a verdict.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Credit {
    /// The prover.
    pub prover: String,
    /// Its strategy.
    pub strategy: String,
    /// The ranker that chose the premises.
    pub ranker: String,
    /// How many premises were asked of it.
    pub count: u32,
    /// The attempt's CPU time.
    pub cpu_ms: u32,
    /// The whole run's CPU time up to then.
    pub elapsed_cpu_s: f64,
}

/// Where a stored verdict came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The run that solved the problem.
    pub run: u32,
    /// The attempt that solved it. Later, shorter proofs do not take the credit.
    pub first: Credit,
    /// The prover of the derivation that is kept.
    pub prover: String,
    /// Its strategy.
    pub strategy: String,
}

/// How a problem differs from the last run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// It is proved for the first time.
    New,
    /// Its proof had fallen, and it has one again.
    Repaired,
    /// Its proof has fallen, and it has no other.
    Lost,
}

/// A line of `results.jsonl`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProblemResult {
    /// The path of a problem file, or the name of a library's goal.
    pub problem: String,
    /// What is known of it.
    pub status: Status,
    /// The names of the premises that its proof uses.
    pub premises: Vec<String>,
    /// The proof's file, from the output folder.
    pub proof: Option<String>,
    /// The prover of that proof or disproof.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prover: Option<String>,
    /// Its strategy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strategy: Option<String>,
    /// How it differs from the last run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    /// The answers to a question.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<String>,
    /// The nearest few of the library's unproved theorems that the proof rests on, directly or not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rests_on: Vec<String>,
    /// Its premises that are the newest member of a clash, and so may be false.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suspect: Vec<String>,
    /// Why it could not be tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// All that the store keeps of a problem, apart from its proof and its attempts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProblemRecord {
    /// What is reported.
    pub result: ProblemResult,
    /// Where its verdict came from.
    pub origin: Option<Origin>,
    /// The name of its goal, if the verdict's premises say something about it.
    pub learned_goal: Option<String>,
    /// The premises of a proof that has fallen, under the names that they had.
    pub former_premises: Option<Vec<String>>,
    /// The best-ranked premises of an open problem.
    pub best_premises: Vec<String>,
    /// The best premises that were last tried on it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tried: Vec<Mark>,
    /// Whether a run has reported that the library no longer has a goal of this name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_gone: bool,
}

/// Stands for a formula from run to run, where a rare confusion does no harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark(u16);

impl Mark {
    /// The mark of a formula's content.
    pub fn of(theory: &Theory, formula: FormulaId) -> Self {
        let [low, high, ..] = theory.content_hash(formula).0;
        Self(u16::from_le_bytes([low, high]))
    }
}

impl ProblemRecord {
    /// Whether it has a proof that does not just come from contradictory premises.
    pub(super) fn has_real_proof(&self) -> bool {
        let status = self.result.status;
        status.is_proof() && (status != Status::ContradictoryAxioms || self.learned_goal.is_some())
    }

    pub(super) fn untried(name: &str) -> Self {
        let result = ProblemResult {
            problem: name.to_owned(),
            status: Status::NotTried,
            premises: Vec::new(),
            proof: None,
            prover: None,
            strategy: None,
            change: None,
            answers: Vec::new(),
            rests_on: Vec::new(),
            suspect: Vec::new(),
            error: None,
        };
        let (best_premises, tried) = Default::default();
        Self {
            result,
            origin: None,
            learned_goal: None,
            former_premises: None,
            best_premises,
            tried,
            is_gone: false,
        }
    }
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stop {
    /// Nothing was left to try.
    Done,
    /// Nothing was to be tried. Such a run leaves its news to the next one too.
    Rechecked,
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
}

impl RunFacts {
    /// Whether the run has ended, and was more than a recheck.
    pub(super) fn is_final(&self) -> bool {
        self.stop_reason.is_some_and(|it| it != Stop::Rechecked)
    }
}

/// Premises that contradict each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clash {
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
    /// The number of problems.
    pub problems: usize,
    /// How many have a proof.
    pub proved: usize,
    /// How many have each status.
    pub statuses: BTreeMap<Status, usize>,
    /// How many are proved for the first time.
    pub new: usize,
    /// How many have a proof again.
    pub repaired: usize,
    /// How many have lost their proof.
    pub lost: usize,
    /// The first few of those.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost_names: Vec<String>,
    /// How many proved theorems have left the library since the last run.
    pub removed: usize,
    /// How many more are still open.
    pub open: usize,
    /// How many proofs rest on a theorem that is not proved.
    pub resting_on_open: usize,
    /// How many proofs use the newest member of a clash.
    pub suspect: usize,
    /// The known clashes among today's premises.
    pub clashes: Vec<Clash>,
    /// Times, versions and the seed.
    #[serde(flatten)]
    pub facts: RunFacts,
}

impl Summary {
    /// Takes the counts from `results`.
    pub(super) fn count<'a>(&mut self, results: impl Iterator<Item = &'a ProblemResult> + Clone) {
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
        self.statuses.clear();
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
        if self.removed > 0 {
            write!(out, "\nProved theorems that have left the library: {}.", self.removed)?;
        }
        if self.resting_on_open > 0 {
            write!(out, "\nProofs that rest on an unproved theorem: {}.", self.resting_on_open)?;
        }
        for Clash { premises, newest } in self.clashes.iter().take(SHOWN) {
            write!(out, "\nContradictory premises: {} (newest: {newest}).", premises.join(", "))?;
        }
        if self.clashes.len() > SHOWN {
            write!(out, "\nMore sets of contradictory premises: {}.", self.clashes.len() - SHOWN)?;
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

pub(super) fn to_json(record: &impl Serialize) -> String {
    serde_json::to_string(record).expect("records have only text for keys and paths")
}

pub(super) fn to_bytes(record: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(record).expect("plain data serialises")
}
