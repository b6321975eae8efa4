//! Reads the latest run from a store, for the report and the export. The run may still be going on.

use std::path::Path;

use premisa_store::{AttemptRecord, Store};
use rustc_hash::FxHashMap;

use super::LedgerError;
use super::attempts::{Tag, tag};
use super::past::from_json;
use super::records::{ProblemRecord, Summary};

/// A store's latest run, at one moment.
pub struct Snapshot {
    /// The run's last summary, with the counts of this moment.
    pub summary: Summary,
    /// The last summaries of the earlier runs that are kept, oldest first.
    pub earlier: Vec<Summary>,
    /// The run's problems, in order, each with its statement.
    pub problems: Vec<(ProblemRecord, String)>,
    places: FxHashMap<Tag, usize>,
    store: Store,
}

impl Snapshot {
    /// Reads the store at `path`, with no lock and no change.
    pub fn read(path: &Path) -> Result<Self, LedgerError> {
        let store = Store::snapshot(path)?;
        let mut earlier = Vec::new();
        let mut summary = Summary::default();
        // Tuning makes runs that have no problems of their own.
        let latest = store.latest_run_with_problems()?;
        for (run, text) in store.runs()?.into_iter().take_while(|&(run, _)| run <= latest) {
            let next = text.map(|text| from_json(&store, &text)).transpose()?.unwrap_or_default();
            let before = std::mem::replace(&mut summary, Summary { run, ..next });
            earlier.extend((before.problems > 0).then_some(before));
        }
        let (mut problems, mut places) = (Vec::new(), FxHashMap::default());
        for row in store.problems_of(summary.run)? {
            places.entry(tag(&row.identity)).or_insert(problems.len());
            let record: ProblemRecord = from_json(&store, &row.record)?;
            problems.push((record, row.statement.unwrap_or_default()));
        }
        summary.count(problems.iter().map(|(record, _)| &record.result));
        Ok(Self { summary, earlier, problems, places, store })
    }

    /// Calls `visit` with each kept attempt on one of the problems, after its run and the problem's place.
    pub fn visit_attempts(
        &self,
        mut visit: impl FnMut(u32, usize, &AttemptRecord),
    ) -> Result<(), LedgerError> {
        Ok(self.store.visit_attempts(|_, run, attempts| {
            for attempt in &attempts {
                if let Some(&place) = attempt.problem.and_then(|tag| self.places.get(&tag)) {
                    visit(run, place, &attempt.record);
                }
            }
        })?)
    }
}
