//! Sums up the run report, and writes `results.jsonl` and `summary.json`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use premisa_tptp::{FormulaId, Theory, UnitId};

use super::RunReport;
use crate::consistency::Consistency;
use crate::error::Result;
use crate::folder::{DRAFT, RESULTS, SUMMARY, replace_file_with};
use crate::input::{Run, is_gone};
use crate::proof_store::ProofStore;
use crate::records::ProblemResult;
use crate::summary::{RunFacts, SHOWN, Summary};

impl RunReport {
    /// The result of each listed problem, in the order of entering.
    pub fn results(&self) -> impl Iterator<Item = &ProblemResult> + Clone {
        self.entries.iter().filter(|it| it.is_listed).map(|it| &it.record.result)
    }

    pub(crate) fn summarise(
        &mut self,
        theory: &Theory,
        proofs: &mut ProofStore,
        consistency: &Consistency,
        run: Run,
        store: Option<&Path>,
        facts: &RunFacts,
    ) -> Summary {
        let (inconsistent_sets, suspects) = consistency.named_sets(theory);
        self.mark_doubtful_proofs(theory, proofs, &suspects);
        let mut summary = Summary {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            run: run.number.max(1),
            time: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            directory: as_text(Path::new(".")),
            folder: self.files.as_ref().map(|it| as_text(it.out())).unwrap_or_default(),
            store: store.map(as_text).unwrap_or_default(),
            refuted: theory.refuted_units().count(),
            refuted_names: (theory.refuted_units().take(SHOWN))
                .map(|it| theory.name(it).into())
                .collect(),
            inconsistent_sets,
            families: self.families.clone(),
            other_proofs: self.files.as_ref().map(|it| it.of_others()).unwrap_or_default(),
            facts: facts.clone(),
            ..Summary::default()
        };
        summary.count(self.results());
        self.count_losses(theory, &mut proofs.formulas, run, &mut summary);
        summary
    }

    /// Marks the proofs that rest on unproved theorems, and those that use one of `suspects`.
    fn mark_doubtful_proofs(
        &mut self,
        theory: &Theory,
        proofs: &ProofStore,
        suspects: &[FormulaId],
    ) {
        let name = |&unit: &UnitId| theory.name(unit).to_owned();
        for (place, entry) in self.entries.iter_mut().enumerate() {
            let Some(verdict) = entry.problem.and_then(|it| proofs.verdict(it)) else { continue };
            let rests_on = Vec::from_iter(
                proofs
                    .open_theorems_under(theory, verdict)
                    .iter()
                    .map(|&it| theory.problem_name(it).to_owned()),
            );
            let is_suspect = |&&unit: &&UnitId| suspects.contains(&theory.unit(unit).formula);
            let suspect =
                Vec::from_iter(verdict.premise_units().iter().filter(is_suspect).map(name));
            let result = &mut entry.record.result;
            if (&result.rests_on, &result.suspect) != (&rests_on, &suspect) {
                (result.rests_on, result.suspect) = (rests_on, suspect);
                self.uncommitted.push(place);
            }
        }
    }

    /// Replaces the two files, and removes the files of proofs that no longer hold.
    pub(crate) fn write_results(&self, summary: &Summary) -> Result<()> {
        let Some(files) = &self.files else { return Ok(()) };
        let (out, draft) = (files.out(), files.out().join(DRAFT));
        replace_file_with(&out.join(RESULTS), &draft, |file| {
            self.results().try_for_each(|result| {
                serde_json::to_writer(&mut *file, result)?;
                writeln!(file)
            })
        })?;
        replace_file_with(&out.join(SUMMARY), &draft, |file| {
            writeln!(file, "{}", serde_json::to_string_pretty(summary)?)
        })?;
        // A run reads a library whole, but it may read only some of a folder's problem files.
        files.remove_stale(|key| {
            self.is_library || self.by_key.contains_key(key) || is_gone(key.as_ref())
        })
    }
}

/// The real path of a file, as JSON can hold it.
fn as_text(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_default().to_string_lossy().as_ref().into()
}
