//! Reads a store's latest run for the commands that only read. The run may still be going on.

use std::collections::BTreeMap;
use std::path::Path;

use premisa_proof::Status;
use premisa_tptp::{ProblemId, Theory};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::database::{ALL_INPUTS, AttemptRecord, Database, Hash, Tag, tag};
use crate::error::Result;
use crate::folder::read_summary;
use crate::formula_index::FormulaIndex;
use crate::input::input_of;
use crate::learned::STRATEGIES;
use crate::proof_store::{NAMED_OPEN_THEOREMS, StoredProof, withdrawn_conjecture};
use crate::records::{ONLY_A_CONTRADICTION, ProblemRecord};
use crate::refutation::Refutation;
use crate::report::{PREMISE_STATEMENTS, PremiseStatements};
use crate::summary::Summary;

/// A run at one moment. Proofs that have been refuted since do not count.
pub struct Snapshot {
    /// The run's last summary, with the counts of this moment.
    pub summary: Summary,
    /// The last summaries of the earlier runs on the same input that are kept, oldest first.
    pub earlier: Vec<Summary>,
    /// The run's problems, in order, each with its statement.
    pub problems: Vec<(ProblemRecord, String)>,
    /// The stored proof of each problem, until it has been reviewed.
    proofs: Vec<Option<i64>>,
    places: FxHashMap<Tag, usize>,
    needs_review: bool,
    is_library: bool,
    input: i64,
    database: Database,
}

type ProblemRow = (Hash, Option<i64>, String, Option<String>, Option<String>);

impl Snapshot {
    /// Reads the store at `path`, with no lock and no change. If several inputs share it, the run is the latest on the
    /// input of the folder `out`.
    pub fn read(path: &Path, out: Option<&Path>) -> Result<Self> {
        let (database, own) = (Database::read(path)?, out.and_then(read_summary));
        let (input, is_library, runs, rows) = database.at_one_moment(|| {
            let input = own.map(|summary| input_of(&database, &summary)).transpose()?.flatten();
            // Tuning makes runs that have no problems of their own.
            let query = "SELECT input, run FROM problems WHERE input = ifnull(?, input) ORDER BY run DESC, input DESC LIMIT 1";
            let (input, run): (i64, u32) = database.rows(query, [input])?.pop().unwrap_or_default();
            let query = "SELECT id, summary, format FROM runs WHERE input = ? AND id <= ? ORDER BY id";
            let runs: Vec<(u32, Option<String>, u32)> = database.rows(query, (input, run))?;
            let query = "SELECT identity, proof, record, statement, refutation FROM problems
                         LEFT JOIN refutations USING (proof) WHERE input = ? AND run = ? ORDER BY position";
            let rows = database.rows::<ProblemRow>(query, (input, run))?;
            let query = "SELECT count(*) FROM inputs WHERE id = ? AND is_library";
            Ok((input, database.value(query, [input])?, runs, rows))
        })?;
        let needs_review = runs.last().is_some_and(|run| run.2 == 1);
        let (mut earlier, mut summary) = (Vec::new(), Summary::default());
        for (run, text, _) in runs {
            let next = text.map(|it| database.decode_json(&it)).transpose()?.unwrap_or_default();
            let before = std::mem::replace(&mut summary, Summary { run, ..next });
            earlier.extend((before.problems > 0).then_some(before));
        }
        let (problems, proofs, places) = Default::default();
        let mut snapshot = Self {
            summary,
            earlier,
            problems,
            proofs,
            places,
            needs_review,
            is_library,
            input,
            database,
        };
        let mut refuted = FxHashMap::default();
        for (place, (identity, proof, record, statement, refutation)) in
            rows.into_iter().enumerate()
        {
            snapshot.places.entry(tag(&identity)).or_insert(place);
            snapshot
                .problems
                .push((snapshot.database.decode_json(&record)?, statement.unwrap_or_default()));
            snapshot.proofs.push(proof);
            if let Some(refutation) = refutation {
                refuted
                    .insert(place, snapshot.database.decode_json::<Refutation>(&refutation)?.cause);
            }
        }
        snapshot.withdraw(refuted);
        Ok(snapshot)
    }

    /// Whether the run is one of a premisa with weaker checks, so that its results need a [`Snapshot::review`].
    pub fn needs_review(&self) -> bool {
        self.needs_review
    }

    /// Withdraws the results that the next run on `theory` would find to be wrong. `problems` are today's problems in
    /// order, each with the name under which the run would have listed it.
    pub fn review(&mut self, theory: &mut Theory, problems: &[(ProblemId, String)]) -> Result<()> {
        let mut places = FxHashMap::<&str, Vec<usize>>::default();
        for (place, (record, _)) in self.problems.iter().enumerate().rev() {
            places.entry(&record.result.problem).or_default().push(place);
        }
        let (mut formulas, mut wrong) = (FormulaIndex::default(), FxHashMap::default());
        for (problem, name) in problems {
            let Some(place) = places.get_mut(&**name).and_then(Vec::pop) else {
                // A conjecture that this run did not list may have been proved by an earlier one.
                theory.admit(*problem);
                continue;
            };
            let record = &self.problems[place].0;
            let id = self.proofs[place].take().filter(|_| record.result.status.is_solved());
            let proof = id.map(|id| StoredProof::read(&self.database, id)).transpose()?.flatten();
            let Some(proof) = proof else { continue };
            let cause = match proof.bind(theory, *problem, &mut formulas) {
                Some(verdict) if verdict.is_inconsistent_set() && record.learned_goal.is_some() => {
                    ONLY_A_CONTRADICTION.into()
                }
                Some(verdict) => {
                    _ = verdict.is_learnable() && theory.admit(*problem);
                    continue;
                }
                None => (proof.fault(theory, *problem, &mut formulas))
                    .unwrap_or_else(|| "it does not hold for today's input".into()),
            };
            wrong.insert(place, cause);
        }
        self.withdraw(wrong);
        Ok(())
    }

    /// For the problems that no [`Snapshot::review`] has had: withdraws the results that may be of a faulty kind, as
    /// far as the store alone shows.
    pub fn review_without_input(&mut self) -> Result<()> {
        let mut doubtful = FxHashMap::default();
        for (place, (record, statement)) in self.problems.iter().enumerate() {
            let (result, Some(id)) = (&record.result, self.proofs[place]) else { continue };
            let query =
                "SELECT instr(verdict, CAST('distinct' AS BLOB)) > 0 FROM proofs WHERE id = ?";
            if statement.contains("$distinct")
                || self.database.column::<bool>(query, [id])? == [true]
                || !result.status.is_proof()
                || self.is_library && result.status == Status::ContradictoryAxioms
                || StoredProof::read(&self.database, id)?
                    .is_some_and(|it| it.doubt(|| statement.contains("$let")).is_some())
            {
                doubtful
                    .insert(place, "it may be of a kind that an earlier premisa got wrong".into());
            }
        }
        self.withdraw(doubtful);
        Ok(())
    }

    /// Takes the verdicts from the problems at some places, and counts again. In a library, the proofs that use such a
    /// goal rest on it now, or are withdrawn with it if it is a conjecture.
    fn withdraw(&mut self, mut causes: FxHashMap<usize, String>) {
        let mut open_under = FxHashMap::<String, Vec<String>>::default();
        let mut conjectures = FxHashSet::default();
        for (place, (record, _)) in self.problems.iter_mut().enumerate() {
            let (name, premises) = (record.result.problem.clone(), &record.result.premises);
            let conjecture = premises.iter().find(|it| conjectures.contains(*it));
            let cause = (causes.remove(&place).filter(|_| record.result.status.is_solved()))
                .or(conjecture.map(|it| withdrawn_conjecture(it)));
            let mut open = Vec::from_iter(
                premises.iter().flat_map(|it| open_under.get(it)).flatten().cloned(),
            );
            if let Some(cause) = cause {
                self.summary.inconsistent_sets.retain(|set| {
                    record.has_real_proof() || !set.premises.iter().all(|it| premises.contains(it))
                });
                conjectures.extend(record.is_conjecture.then(|| name.clone()));
                *record = record.without_verdict(&name);
                record.result.invalidated = Some(cause);
                open = vec![name.clone()];
            } else {
                open.sort_unstable();
                open.dedup();
                open.truncate(NAMED_OPEN_THEOREMS);
                let rests_on = &mut record.result.rests_on;
                rests_on.retain(|it| !open.contains(it));
                rests_on.splice(..0, open.iter().cloned());
            }
            if self.is_library && !open.is_empty() {
                open_under.insert(name, open);
            }
        }
        self.summary.count(self.problems.iter().map(|(record, _)| &record.result));
    }

    /// The description of each strategy, by name. Older stores have none.
    pub fn strategies(&self) -> Result<BTreeMap<String, String>> {
        Ok(self.database.list(ALL_INPUTS, STRATEGIES)?.into_iter().collect())
    }

    /// The statements of the premises that the results name and that are not listed as problems themselves.
    pub fn premise_statements(&self) -> Result<PremiseStatements> {
        self.database.list(self.input, PREMISE_STATEMENTS)
    }

    /// Calls `visit` with each kept attempt on one of the problems, after its run and the problem's place.
    pub fn visit_attempts(&self, mut visit: impl FnMut(u32, usize, &AttemptRecord)) -> Result<()> {
        self.database.visit_attempts(|_, run, attempts| {
            for attempt in &attempts {
                if let Some(&place) = attempt.problem.and_then(|tag| self.places.get(&tag)) {
                    visit(run, place, &attempt.record);
                }
            }
        })
    }
}
