//! Derives `results.jsonl` and `summary.json` from the books.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use premisa_tptp::{FormulaId, Theory, UnitId};
use rustc_hash::FxHashMap;

use super::folder::{RESULTS, SUMMARY};
use super::records::{RunFacts, Summary, to_json};
use super::{Ledger, LedgerError};

/// How many open theorems a result names. Late in a library, a proof can rest on thousands.
const NAMED_OPEN_THEOREMS: usize = 8;

impl Ledger {
    /// Commits everything, replaces `results.jsonl` and `summary.json`, and removes stale proof files. A run counts
    /// as finished once `facts` has a reason for stopping.
    pub fn publish(&mut self, theory: &Theory, facts: &RunFacts) -> Result<Summary, LedgerError> {
        let (clashes, newest) = self.named_clashes(theory);
        self.mark_results(theory, &newest);
        let mut summary = Summary {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            run: self.run,
            time: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            directory: as_text(Path::new(".")),
            folder: self.folder.as_ref().map(|it| as_text(&it.root)).unwrap_or_default(),
            clashes,
            facts: facts.clone(),
            ..Summary::default()
        };
        summary.count(self.entries.iter().filter(|it| it.is_listed).map(|it| &it.record.result));
        self.keep_ages(facts.is_final());
        summary.removed = self.review_absent(theory, facts.is_final());
        self.unsaved.summary = Some(to_json(&summary));
        self.flush()?;
        let Some(folder) = &self.folder else { return Ok(summary) };
        folder.write(RESULTS, |out| {
            self.entries.iter().filter(|entry| entry.is_listed).try_for_each(|entry| {
                serde_json::to_writer(&mut *out, &entry.record.result)?;
                writeln!(out)
            })
        })?;
        folder
            .write(SUMMARY, |out| writeln!(out, "{}", serde_json::to_string_pretty(&summary)?))?;
        folder.sweep(
            &self.entries.iter().filter_map(|it| it.record.result.proof.as_deref()).collect(),
        )?;
        Ok(summary)
    }

    /// Marks the proofs that rest on open theorems, and those that use one of `suspects`.
    fn mark_results(&mut self, theory: &Theory, suspects: &[FormulaId]) {
        let open_below = self.open_theorems(theory);
        let name = |&unit: &UnitId| theory.name(unit).to_owned();
        for (index, entry) in self.entries.iter_mut().enumerate() {
            let Some(verdict) = &entry.verdict else { continue };
            let units = verdict.premise_units();
            let rests_on = nearest_open(&open_below, units).iter().map(name).collect::<Vec<_>>();
            let is_suspect = |&&unit: &&UnitId| suspects.contains(&theory.unit(unit).formula);
            let suspect = units.iter().filter(is_suspect).map(name).collect::<Vec<_>>();
            let result = &mut entry.record.result;
            if (&result.rests_on, &result.suspect) != (&rests_on, &suspect) {
                (result.rests_on, result.suspect) = (rests_on, suspect);
                self.unsaved.entries.push(index);
            }
        }
    }

    /// For each claim of the library, the open theorems that using it brings in: itself, or those under its proof.
    /// A theorem that follows only from a clash counts as open.
    fn open_theorems(&self, theory: &Theory) -> FxHashMap<UnitId, Vec<UnitId>> {
        let mut open_below = FxHashMap::default();
        for problem in theory.problems().filter(|&problem| theory.is_in_library(problem)) {
            let goal = theory.goals(problem)[0];
            if theory.unit(goal).role.is_claim() {
                let open = match self.verdict(problem) {
                    Some(verdict) if verdict.is_learnable() => {
                        nearest_open(&open_below, verdict.premise_units())
                    }
                    _ => vec![goal],
                };
                open_below.insert(goal, open);
            }
        }
        open_below
    }
}

/// The real path of a folder, as JSON can hold it.
fn as_text(folder: &Path) -> PathBuf {
    folder.canonicalize().unwrap_or_default().to_string_lossy().as_ref().into()
}

fn nearest_open(open_below: &FxHashMap<UnitId, Vec<UnitId>>, premises: &[UnitId]) -> Vec<UnitId> {
    let lists: Vec<_> =
        premises.iter().filter_map(|premise| Some((premise, open_below.get(premise)?))).collect();
    let direct =
        lists.iter().filter(|(premise, list)| list.first() == Some(premise)).map(|it| it.0);
    let mut nearest = Vec::new();
    for &theorem in direct.chain(lists.iter().flat_map(|it| it.1)) {
        if nearest.len() < NAMED_OPEN_THEOREMS && !nearest.contains(&theorem) {
            nearest.push(theorem);
        }
    }
    nearest
}
