//! What earlier runs on the same input knew of each problem.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::database::{Database, Hash, to_json};
use crate::error::Result;
use crate::records::{Change, ProblemRecord};
use crate::summary::Summary;

/// A problem as the last run that listed it left it.
pub(super) struct PastProblem {
    pub key: String,
    pub identity: Hash,
    pub run: u32,
    /// Whether that run got as far as its last summary, and was more than a recheck.
    was_reported: bool,
    /// Whether it had left the input before this run.
    pub was_gone: bool,
    pub proof: Option<i64>,
    pub record: ProblemRecord,
}

impl PastProblem {
    /// The change that a killed run or a recheck has left for the next run to report.
    pub fn unreported_change(&self) -> Option<Change> {
        self.record.result.change.filter(|_| !self.was_reported)
    }

    /// The change to report if the problem has a proof today.
    pub fn change_if_proved(&self) -> Option<Change> {
        match self.record.has_real_proof() {
            true => self.unreported_change(),
            false if self.record.former_premises.is_some() => Some(Change::Repaired),
            false => Some(Change::New),
        }
    }
}

#[derive(Default)]
pub(super) struct History {
    pub problems: Vec<PastProblem>,
    by_key: FxHashMap<String, usize>,
    /// The latest problem of each identity.
    by_identity: FxHashMap<Hash, usize>,
    /// The places of problems that this run does not list, but whose records it has changed.
    pub revised: Vec<usize>,
    /// The places of problems that are to be deleted.
    pub expired: Vec<usize>,
}

impl History {
    pub fn read(database: &Database, input: i64) -> Result<Self> {
        let mut unreported = FxHashSet::default();
        for (run, summary) in
            database.rows::<(u32, Option<String>)>("SELECT id, summary FROM runs", [])?
        {
            let summary = summary.map(|it| database.decode_json::<Summary>(&it)).transpose()?;
            if !summary.is_some_and(|it| it.facts.is_final()) {
                unreported.insert(run);
            }
        }
        let query = "SELECT key, identity, run, proof, record FROM problems WHERE input = ?";
        let mut rows: Vec<(String, Hash, u32, Option<i64>, String)> =
            database.rows(query, [input])?;
        rows.sort_by_key(|row| row.2);
        let mut history = Self::default();
        for (place, (key, identity, run, proof, record)) in rows.into_iter().enumerate() {
            history.by_key.insert(key.clone(), place);
            history.by_identity.insert(identity, place);
            let record: ProblemRecord = database.decode_json(&record)?;
            let (was_reported, was_gone) = (!unreported.contains(&run), record.is_gone);
            let past = PastProblem { key, identity, run, was_reported, was_gone, proof, record };
            history.problems.push(past);
        }
        Ok(history)
    }

    pub fn named(&self, key: &str) -> Option<&PastProblem> {
        Some(&self.problems[*self.by_key.get(key)?])
    }

    pub fn of(&self, key: &str, identity: &Hash) -> Option<&PastProblem> {
        Some(&self.problems[self.place_of(key, identity)?])
    }

    /// The latest problem with this very goal.
    pub fn same(&self, identity: &Hash) -> Option<&PastProblem> {
        Some(&self.problems[*self.by_identity.get(identity)?])
    }

    /// What a problem was last time: the same goal under any name, or else another goal under the same name.
    pub fn place_of(&self, key: &str, identity: &Hash) -> Option<usize> {
        let named = self.by_key.get(key).copied();
        let Some(&same) = self.by_identity.get(identity) else { return named };
        let is_later = |&named: &usize| {
            let (named, same) = (&self.problems[named], &self.problems[same]);
            named.run > same.run || (named.run, &named.identity) == (same.run, identity)
        };
        named.filter(is_later).or(Some(same))
    }

    pub fn write(&self, database: &Database, input: i64) -> Result<()> {
        for PastProblem { key, run, record, .. } in
            self.revised.iter().map(|&it| &self.problems[it])
        {
            let statement =
                "UPDATE problems SET record = ? WHERE input = ? AND key = ? AND run = ?";
            database.execute(statement, (to_json(record), input, key, run))?;
        }
        for key in self.expired.iter().map(|&it| &self.problems[it].key) {
            database.execute("DELETE FROM problems WHERE input = ? AND key = ?", (input, key))?;
            database
                .execute("DELETE FROM proof_files WHERE input = ? AND key = ?", (input, key))?;
        }
        Ok(())
    }

    pub fn note_committed(&mut self) {
        (self.revised, self.expired) = Default::default();
    }
}
