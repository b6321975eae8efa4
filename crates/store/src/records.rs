//! What is recorded of each problem, in `results.jsonl` and in the store.

use premisa_proof::{Checked, Status};
use premisa_tptp::{FormulaId, Theory};
use serde::{Deserialize, Serialize};

/// The cause for a stored proof that once counted as one of its goal, and now shows an inconsistent set.
pub(crate) const ONLY_A_CONTRADICTION: &str =
    "it shows only that its premises contradict each other";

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
    /// Its proof had been invalidated, and it has one again.
    Repaired,
    /// Its proof has been invalidated, and it has no other.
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
    /// How far that proof has been checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked: Option<Checked>,
    /// The prover of that proof or disproof.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prover: Option<String>,
    /// Its strategy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strategy: Option<String>,
    /// How it differs from the last run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    /// Why it has lost its proof, until it has another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// Why its last proof or disproof was found to be wrong, until it has another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invalidated: Option<String>,
    /// The answers to a question.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<String>,
    /// The nearest few of the library's unproved theorems that the proof rests on, directly or not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rests_on: Vec<String>,
    /// Its premises that are the newest member of an inconsistent set, and so may be false.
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
    /// The premises of an invalidated proof, under the names that they had.
    pub former_premises: Option<Vec<String>>,
    /// The best-ranked premises of an open problem.
    pub best_premises: Vec<String>,
    /// Some symbols of an unproved goal that none of its premises has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unknown_symbols: Vec<UnknownSymbol>,
    /// The best premises that were last tried on it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tried: Vec<Fingerprint>,
    /// Whether a run has reported that the library no longer has a goal of this name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_gone: bool,
    /// Whether the user has accepted that its proof is lost, or it goes on under another name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_loss_accepted: bool,
    /// Whether it is a library's `conjecture`, which is a premise only while it is proved.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_conjecture: bool,
}

/// A symbol of a goal that none of its premises has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnknownSymbol {
    /// Its spelling.
    pub symbol: String,
    /// Another symbol that is spelt almost the same.
    pub near_miss: Option<String>,
}

/// A short hash that stands for a formula from run to run, where a rare collision does no harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(u16);

impl Fingerprint {
    /// The fingerprint of a formula's content.
    pub fn of(theory: &Theory, formula: FormulaId) -> Self {
        let [low, high, ..] = theory.content_hash(formula).0;
        Self(u16::from_le_bytes([low, high]))
    }
}

impl ProblemRecord {
    /// Whether it has a proof that does not just come from contradictory premises.
    pub fn has_real_proof(&self) -> bool {
        let status = self.result.status;
        status.is_proof() && (status != Status::ContradictoryAxioms || self.learned_goal.is_some())
    }

    /// Whether it once had a real proof, has none now, and the user has not accepted that.
    pub(crate) fn is_missing(&self) -> bool {
        self.former_premises.is_some() && !self.has_real_proof() && !self.is_loss_accepted
    }

    /// The record of the same problem without its verdict. A real proof counts as lost.
    pub(crate) fn without_verdict(&self, name: &str) -> Self {
        let mut record = Self::untried(name);
        record.former_premises = match self.has_real_proof() {
            true => Some(self.result.premises.clone()),
            false => self.former_premises.clone(),
        };
        record.result.change = self.has_real_proof().then_some(Change::Lost);
        record.result.cause.clone_from(&self.result.cause);
        record.result.invalidated.clone_from(&self.result.invalidated);
        record.best_premises.clone_from(&self.best_premises);
        record.tried.clone_from(&self.tried);
        record.is_loss_accepted = self.is_loss_accepted;
        record
    }

    pub(crate) fn untried(name: &str) -> Self {
        let result = ProblemResult {
            problem: name.to_owned(),
            status: Status::NotTried,
            premises: Vec::new(),
            proof: None,
            checked: None,
            prover: None,
            strategy: None,
            change: None,
            cause: None,
            invalidated: None,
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
            unknown_symbols: Vec::new(),
            tried,
            is_gone: false,
            is_loss_accepted: false,
            is_conjecture: false,
        }
    }
}
