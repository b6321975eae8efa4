//! What earlier runs knew of each problem.

use premisa_store::{Hash, Store, StoreError};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;

use super::records::{ProblemRecord, Summary};

pub(super) struct PastProblem {
    pub key: String,
    pub identity: Hash,
    pub run: u32,
    /// Whether that run got as far as its last summary, and was more than a recheck.
    pub was_reported: bool,
    pub proof: Option<i64>,
    pub record: ProblemRecord,
}

#[derive(Default)]
pub(super) struct Past {
    pub last_run: u32,
    pub provers: Vec<String>,
    pub problems: Vec<PastProblem>,
    by_key: FxHashMap<String, usize>,
    /// The latest problem of each identity.
    by_identity: FxHashMap<Hash, usize>,
}

impl Past {
    pub fn read(store: &Store) -> Result<Self, StoreError> {
        let mut past = Self::default();
        let mut finished = FxHashSet::default();
        for (run, summary) in store.runs()? {
            past.last_run = run;
            let Some(summary) = summary else { continue };
            let facts = from_json::<Summary>(store, &summary)?.facts;
            finished.extend(facts.is_final().then_some(run));
            if !facts.provers.is_empty() {
                past.provers = facts.provers.into_iter().map(|(name, _)| name).collect();
            }
        }
        let mut rows = store.problems()?;
        rows.sort_by_key(|row| row.run);
        for (index, row) in rows.into_iter().enumerate() {
            past.by_key.insert(row.key.clone(), index);
            past.by_identity.insert(row.identity, index);
            past.problems.push(PastProblem {
                key: row.key,
                identity: row.identity,
                run: row.run,
                was_reported: finished.contains(&row.run),
                proof: row.proof,
                record: from_json(store, &row.record)?,
            });
        }
        Ok(past)
    }

    pub fn named(&self, key: &str) -> Option<&PastProblem> {
        Some(&self.problems[*self.by_key.get(key)?])
    }

    /// What a problem was last time: the same goal under any name, or else another goal under the same name.
    pub fn of(&self, key: &str, identity: &Hash) -> Option<&PastProblem> {
        let named = self.named(key);
        let Some(&same) = self.by_identity.get(identity) else { return named };
        let same = &self.problems[same];
        named
            .filter(|named| {
                named.run > same.run || (named.run, &named.identity) == (same.run, identity)
            })
            .or(Some(same))
    }
}

pub(super) fn from_json<T: DeserializeOwned>(store: &Store, text: &str) -> Result<T, StoreError> {
    serde_json::from_str(text).map_err(|error| store.damaged(error))
}
