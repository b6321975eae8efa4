//! One problem of the run report.

use premisa_proof::Status;
use premisa_tptp::{ProblemId, Theory};

use super::history::PastProblem;
use super::statements::goal_statement;
use crate::database::{Database, Ending, Hash, to_json};
use crate::error::Result;
use crate::input::Run;
use crate::proof_store::Held;
use crate::records::{Change, ProblemRecord};

pub(crate) struct Entry {
    /// `None` if it could not be read.
    pub problem: Option<ProblemId>,
    /// Whether it is among this run's results. The others only lend their verdicts.
    pub is_listed: bool,
    /// Its name, made unique.
    pub key: String,
    pub identity: Hash,
    /// Its latest stored proof, which may be invalidated.
    pub proof: Option<i64>,
    pub record: ProblemRecord,
    /// Its goal as text, until the store has that.
    pub statement: Option<String>,
}

impl Entry {
    /// A problem without a verdict. If it had a proof in the `past`, that counts as lost until one is accepted.
    pub(super) fn new(name: &str, key: String, identity: Hash, past: Option<&PastProblem>) -> Self {
        let mut record =
            past.map_or_else(|| ProblemRecord::untried(name), |it| it.record.without_verdict(name));
        if past.is_some_and(|it| it.unreported_change() == Some(Change::Lost)) {
            record.result.change = Some(Change::Lost);
        }
        let proof = past.and_then(|it| it.proof);
        Self { problem: None, is_listed: true, key, identity, proof, record, statement: None }
    }

    pub(super) fn describe(
        &mut self,
        theory: &Theory,
        problem: ProblemId,
        is_listed: bool,
        needs_statement: bool,
    ) {
        (self.problem, self.is_listed) = (Some(problem), is_listed);
        self.statement = (is_listed && needs_statement).then(|| goal_statement(theory, problem));
        self.record.is_conjecture =
            theory.claim(problem).is_some_and(|it| theory.unit(it).role.is_conjecture());
    }

    /// Takes a verdict. Only a proof of the goal is new, or makes good a loss.
    pub(super) fn accept(&mut self, theory: &Theory, problem: ProblemId, held: &Held) {
        let (record, Held { id, verdict, origin }) = (&mut self.record, held);
        if verdict.status().is_proof() && !verdict.is_inconsistent_set() {
            if record.former_premises.take().is_some() {
                record.result.change = Some(Change::Repaired);
            } else if !record.has_real_proof() {
                record.result.change = Some(Change::New);
            }
            (record.is_loss_accepted, record.result.cause) = (false, None);
            record.unknown_symbols.clear();
        }
        let (result, units) = (&mut record.result, verdict.premise_units());
        result.status = verdict.status();
        result.premises = units.iter().map(|&unit| theory.name(unit).to_owned()).collect();
        result.prover = Some(origin.prover.clone());
        result.strategy = Some(origin.strategy.clone());
        result.answers = verdict.answers().to_vec();
        result.checked = verdict.status().has_derivation().then(|| verdict.checked());
        result.error = None;
        result.invalidated.take_if(|_| !verdict.is_inconsistent_set());
        record.origin = Some(origin.clone());
        let goal = theory.goals(problem).first().filter(|_| verdict.is_learnable());
        record.learned_goal = goal.map(|&it| theory.name(it).into());
        (record.best_premises, record.tried) = Default::default();
        self.proof = Some(*id);
    }

    /// Lets an attempt bear on the status of an open problem, and tells if that changed.
    pub(super) fn note_ending(&mut self, ending: Ending) -> bool {
        let status = &mut self.record.result.status;
        let next = match (*status, ending) {
            (Status::NotTried | Status::GaveUp, Ending::Timeout) => Status::Timeout,
            (Status::NotTried, Ending::Saturated | Ending::GaveUp) => Status::GaveUp,
            (same, _) => same,
        };
        std::mem::replace(status, next) != next
    }

    pub(super) fn write(&self, database: &Database, run: Run, position: usize) -> Result<()> {
        let Self { key, identity, proof, record, statement, .. } = self;
        database.execute(
            "INSERT INTO problems VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE SET
             identity = ?3, run = ?4, position = ?5, proof = ?6, record = ?7, statement = coalesce(?8, statement)",
            (run.input, key, identity, run.number, position, proof, to_json(record), statement),
        )
    }
}
